//! Operations in which each element of a result comes from the same place in the inputs.

use std::array::from_fn;

use crate::number::{Number, Stored, with_number};
use crate::view::RUN;
use crate::workers::piece;
use crate::{Kind, View, Wide, Workers};

/// An output may also be an input.
pub(crate) fn map<T: Number, const INPUTS: usize, const OUTPUTS: usize>(
    inputs: [View; INPUTS],
    outputs: [View; OUTPUTS],
    workers: Workers,
    apply: impl Fn([T; INPUTS]) -> [T; OUTPUTS] + Sync,
) {
    let [rows, columns] = outputs[0].size();
    // Runs come side by side, so that a transposed input uses the whole of each cache line.
    workers.for_ranges(rows.div_ceil(RUN) * columns, rows.min(RUN), &|runs| {
        let (mut given, mut results) = ([[T::zero(); RUN]; INPUTS], [[T::zero(); RUN]; OUTPUTS]);
        for (rows, column) in runs.map(|run| (piece(run / columns, RUN, rows), run % columns)) {
            let length = rows.len().min(RUN);
            inputs.iter().zip(&mut given).for_each(|(input, run)| input.read(rows.start, column, &mut run[..length]));
            for index in 0..length {
                let values = apply(from_fn(|input| given[input][index]));
                results.iter_mut().zip(values).for_each(|(run, value)| run[index] = value);
            }
            outputs.iter().zip(&results).for_each(|(output, run)| output.write(rows.start, column, &run[..length]));
        }
    });
}

pub fn copy(from: View, to: View, workers: Workers) {
    scale(Wide::ONE, from, to, workers);
}

/// A copy as a plain matrix of another kind.
pub(crate) fn converted<'a>(from: View, kind: Kind, memory: &'a mut Vec<Wide>, workers: Workers) -> View<'a> {
    // The copy keeps the order in memory.
    if from.layout.strides[0].abs() > from.layout.strides[1].abs() && from.layout.is_strided() {
        return converted(from.transposed(), kind, memory, workers).transposed();
    }
    let to = View::zeros(memory, kind, from.size());
    copy(from, to, workers);
    to
}

/// `to = factor * from`. Here and in all sums, what is multiplied by 0 is not read.
pub fn scale(factor: Wide, from: View, to: View, workers: Workers) {
    with_number!(to.kind(), T => match T::narrow(factor) {
        zero if factor == Wide::ZERO => map([], [to], workers, |[]| [zero]),
        factor => map([from], [to], workers, |[value]: [T; 1]| [value.scaled(factor)]),
    });
}

/// `to = alpha * a + beta * b`
pub fn add((alpha, a): (Wide, View), (beta, b): (Wide, View), to: View, workers: Workers) {
    match (alpha, beta) {
        (Wide::ZERO, _) => scale(beta, b, to, workers),
        (_, Wide::ZERO) => scale(alpha, a, to, workers),
        _ => with_number!(to.kind(), T => {
            let [alpha, beta] = [alpha, beta].map(T::narrow);
            map([a, b], [to], workers, |[a, b]: [T; 2]| [a.scaled(alpha) + b.scaled(beta)]);
        }),
    }
}

pub fn multiply_elements(a: View, b: View, to: View, workers: Workers) {
    with_number!(to.kind(), T => map([a, b], [to], workers, |[a, b]: [T; 2]| [a * b]));
}

pub fn swap(x: View, y: View, workers: Workers) {
    with_number!(x.kind(), T => map([x, y], [y, x], workers, |pair: [T; 2]| pair));
}

/// Multiplies each pair of elements by a matrix, which is given by rows.
pub fn rotate(matrix: [[Wide; 2]; 2], x: View, y: View, workers: Workers) {
    with_number!(x.kind(), T => {
        let matrix = matrix.map(|row| row.map(T::narrow));
        map([x, y], [x, y], workers, |[x, y]: [T; 2]| matrix.map(|[left, right]| left * x + right * y));
    });
}
