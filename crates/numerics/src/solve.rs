//! Triangular systems, and the LU factorisation.

use std::ops::Range;

use crate::elementwise::{converted, scale, swap};
use crate::number::{Number, with_number};
use crate::workers::piece;
use crate::{Form, Triangle, View, Wide, Workers, multiply};

/// Up to this size, substitution is quicker than a product of blocks.
const SMALL_SIDE: usize = 32;

/// `b = alpha * a⁻¹ * b`, for a triangular `a`.
pub fn solve_triangular(alpha: Wide, a: View, b: View, workers: Workers) {
    if alpha != Wide::ONE {
        scale(alpha, b, b, workers);
    }
    let [side, columns] = b.size();
    if alpha == Wide::ZERO || side == 0 {
        return;
    }
    let width = columns.div_ceil(workers.threads as usize).max(SMALL_SIDE);
    match columns.div_ceil(width) {
        1 => solve_by_halves(a, b, workers),
        shares => workers.for_each(shares, side * side * width, &|index| {
            solve_by_halves(a, b.columns(piece(index, width, columns)), Workers::ALONE);
        }),
    }
}

fn solve_by_halves(a: View, b: View, workers: Workers) {
    let side = a.size()[0];
    if side <= SMALL_SIDE {
        return with_number!(b.kind(), T => substitute::<T>(a, b));
    }
    let (top, bottom) = (0..side / 2, side / 2..side);
    let (first, second) = if a.layout.is_lower() { (top, bottom) } else { (bottom, top) };
    let solve =
        |half: &Range<usize>| solve_by_halves(a.block(half.clone(), half.clone()), b.rows(half.clone()), workers);
    solve(&first);
    let coupling = a.block(second.clone(), first.clone());
    multiply(-Wide::ONE, coupling, b.rows(first), Wide::ONE, b.rows(second.clone()), workers);
    solve(&second);
}

fn substitute<T: Number>(a: View, b: View) {
    let (side, is_lower) = (a.size()[0], a.layout.is_lower());
    let (matrix, mut unknowns) = (a.read_all::<T>(), b.read_all::<T>());
    for x in unknowns.chunks_mut(side) {
        for step in 0..side {
            let (pivot, rest) = if is_lower { (step, step + 1..side) } else { (side - 1 - step, 0..side - 1 - step) };
            let column = &matrix[pivot * side..][..side];
            let known = x[pivot].over(column[pivot]);
            x[pivot] = known;
            x[rest.clone()].iter_mut().zip(&column[rest]).for_each(|(x, &a)| *x -= a * known);
        }
    }
    b.write_all(&unknowns);
}

/// Replaces `a` by L and U. `pivots` gets, for each row, the row that it was exchanged with, counted from 1.
pub fn factorise(a: View, pivots: Option<View>) {
    with_number!(a.kind(), T => eliminate::<T>(a, pivots));
}

fn eliminate<T: Number>(a: View, pivots: Option<View>) {
    let (side, mut matrix) = (a.size()[0], a.read_all::<T>());
    for step in 0..side {
        if let Some(pivots) = pivots {
            let size = |row: usize| matrix[step * side + row].widen().l1_norm();
            let pivot = (step..side).fold(step, |best, row| if size(row) > size(best) { row } else { best });
            pivots.set(step, (pivot + 1) as f64);
            matrix.chunks_mut(side).for_each(|column| column.swap(step, pivot));
        }
        let (column, later) = matrix[step * side..].split_at_mut(side);
        let (pivot, factors) = (column[step], &mut column[step + 1..]);
        if !pivot.is_zero() {
            factors.iter_mut().for_each(|factor| *factor = factor.over(pivot));
        }
        for column in later.chunks_mut(side) {
            let top = column[step];
            column[step + 1..].iter_mut().zip(&*factors).for_each(|(value, &factor)| *value -= factor * top);
        }
    }
    a.write_all(&matrix);
}

/// The first 0 on the diagonal, which makes a factorised matrix singular.
pub fn zero_pivot(lu: View) -> Option<usize> {
    (0..lu.size()[0]).find(|&index| lu.columns(index..index + 1).get(index) == Wide::ZERO)
}

/// `b = a⁻¹ * b`, given what [`factorise`] made of `a`. `is_transposed` says that both have since been transposed.
pub fn solve_factorised(lu: View, is_transposed: bool, pivots: Option<View>, b: View, workers: Workers) {
    let side = lu.size()[0];
    let exchange = |row: usize| {
        let other = pivots.and_then(|pivots| (pivots.get(row).re as usize).checked_sub(1));
        if let Some(other) = other.filter(|&other| other != row && other < side) {
            swap(b.rows(row..row + 1).transposed(), b.rows(other..other + 1).transposed(), workers);
        }
    };
    let solve = |triangle, form| solve_triangular(Wide::ONE, lu.part(triangle, form), b, workers);
    if is_transposed {
        solve(Triangle::Lower, Form::General);
        solve(Triangle::Upper, Form::UnitDiagonal);
        (0..side).rev().for_each(exchange);
    } else {
        (0..side).for_each(exchange);
        solve(Triangle::Lower, Form::UnitDiagonal);
        solve(Triangle::Upper, Form::General);
    }
}

pub fn invert_factorised(lu: View, pivots: Option<View>, inverse: View, workers: Workers) {
    scale(Wide::ZERO, inverse, inverse, workers);
    (0..lu.size()[0]).for_each(|index| inverse.columns(index..index + 1).set(index, 1.0));
    solve_factorised(lu, false, pivots, inverse, workers);
}

/// Gives the [`zero_pivot`].
pub fn invert(a: View, inverse: View, workers: Workers) -> Option<usize> {
    let (mut factors, mut rows) = (Vec::new(), Vec::new());
    let lu = converted(a, a.kind(), &mut factors, workers);
    let pivots = Some(View::zeros(&mut rows, crate::Kind::I32, [a.size()[0], 1]));
    factorise(lu, pivots);
    invert_factorised(lu, pivots, inverse, workers);
    zero_pivot(lu)
}
