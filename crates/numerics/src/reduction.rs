//! Operations that make one number of a vector. The order of their additions does not depend on the threads.

use std::ops::Range;
use std::sync::OnceLock;

use crate::number::{Number, with_number};
use crate::view::RUN;
use crate::workers::piece;
use crate::{View, Wide, Workers};

/// What one thread takes at a time.
const SHARE: usize = 64 * RUN;
/// Independent sums, which vector instructions keep at once.
const LANES: usize = 16;

/// The results of all shares of `0..length`, in order.
fn of_shares<R: Send + Sync>(length: usize, workers: Workers, reduce: impl Fn(Range<usize>) -> R + Sync) -> Vec<R> {
    let results: Vec<_> = (0..length.div_ceil(SHARE)).map(|_| OnceLock::new()).collect();
    workers.for_each(results.len(), SHARE, &|index| _ = results[index].set(reduce(piece(index, SHARE, length))));
    results.into_iter().filter_map(OnceLock::into_inner).collect()
}

pub(crate) fn runs(rows: Range<usize>) -> impl Iterator<Item = Range<usize>> {
    rows.clone().step_by(RUN).map(move |start| start..rows.end.min(start + RUN))
}

pub(crate) fn dot_of_runs<T: Number>(x: &[T], y: &[T]) -> Wide {
    let ((x_groups, x_rest), (y_groups, y_rest)) = (x.as_chunks::<LANES>(), y.as_chunks::<LANES>());
    let mut sums = [T::zero(); LANES];
    let mut add = |x: &[T], y: &[T]| sums.iter_mut().zip(x).zip(y).for_each(|((sum, &x), &y)| *sum += x * y);
    x_groups.iter().zip(y_groups).for_each(|(x, y)| add(x, y));
    add(x_rest, y_rest);
    sums.into_iter().map(T::widen).sum()
}

pub fn dot(x: View, y: View, workers: Workers) -> Wide {
    fn of_share<T: Number>(x: View, y: View, rows: Range<usize>) -> Wide {
        let mut buffers = [[T::zero(); RUN]; 2];
        let of_run = |rows: Range<usize>| {
            let [x_run, y_run] = buffers.each_mut().map(|buffer| &mut buffer[..rows.len()]);
            x.read(rows.start, 0, x_run);
            y.read(rows.start, 0, y_run);
            dot_of_runs(x_run, y_run)
        };
        runs(rows).map(of_run).sum()
    }
    let of_share = with_number!(x.kind(), T => of_share::<T> as fn(View, View, Range<usize>) -> Wide);
    of_shares(x.size()[0], workers, |rows| of_share(x, y, rows)).into_iter().sum()
}

/// Measures each element, given its index, and combines the measures from the first to the last.
fn fold<R: Send + Sync>(
    x: View,
    workers: Workers,
    measure: impl Fn(usize, Wide) -> R + Sync,
    combine: impl Fn(R, R) -> R + Sync,
) -> Option<R> {
    let shares = of_shares(x.size()[0], workers, |rows| {
        let mut buffer = [Wide::ZERO; RUN];
        let of_run = |rows: Range<usize>| {
            x.read(rows.start, 0, &mut buffer[..rows.len()]);
            rows.zip(&buffer).map(|(index, &value)| measure(index, value)).reduce(&combine)
        };
        runs(rows).filter_map(of_run).reduce(&combine)
    });
    shares.into_iter().flatten().reduce(&combine)
}

/// The sum of the magnitudes of all real and imaginary parts.
pub fn absolute_sum(x: View, workers: Workers) -> f64 {
    fold(x, workers, |_, value| value.l1_norm(), |a, b| a + b).unwrap_or(0.0)
}

/// The Euclidean one, even where squares overflow or underflow.
pub fn norm(x: View, workers: Workers) -> f64 {
    let scaled_by = |scale: f64| {
        let squares = fold(x, workers, |_, value| (value * scale).norm_sqr(), |a, b| a + b);
        squares.unwrap_or(0.0).sqrt() / scale
    };
    match scaled_by(1.0) {
        f64::INFINITY => scaled_by(2f64.powi(-600)),
        ..1e-140 => scaled_by(2f64.powi(600)),
        plain => plain,
    }
}

/// The first element whose `|re| + |im|` no other's `beats`.
pub fn extreme_index(x: View, beats: fn(&f64, &f64) -> bool, workers: Workers) -> Option<usize> {
    let better = |a: (usize, f64), b: (usize, f64)| if beats(&b.1, &a.1) { b } else { a };
    fold(x, workers, |index, value| (index, value.l1_norm()), better).map(|(index, _)| index)
}
