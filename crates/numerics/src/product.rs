//! Products of matrices and vectors.

use std::ops::Range;

use gemm_common::Parallelism;
use matrixmultiply::CGemmOption::Standard;
use matrixmultiply::{cgemm, dgemm, zgemm};

use crate::elementwise::{converted, scale};
use crate::layout::within;
use crate::number::{Number, with_number};
use crate::reduction::{dot_of_runs, runs};
use crate::view::RUN;
use crate::workers::piece;
use crate::{Kind, View, Wide, Workers};

/// Each tile packs its own part of both factors, which a large tile hardly notices.
const TILE_SIDE: usize = 1024;
/// Half of a tile on the diagonal of a triangle is wasted.
const TRIANGLE_TILE_SIDE: usize = 256;
/// A multiple of the kernels' own tiles.
const TILE_STEP: usize = 16;
/// The multiplications that take as long as one of the workers' steps.
const PRODUCTS_A_STEP: usize = 16;

/// `c = alpha * a * b + beta * c`. Either factor may be `c` itself.
pub fn multiply(alpha: Wide, a: View, b: View, beta: Wide, c: View, workers: Workers) {
    match c.size() {
        [0, _] | [_, 0] => {}
        _ if alpha == Wide::ZERO || a.size()[1] == 0 => scale(beta, c, c, workers),
        [_, 1] => with_number!(c.kind(), T => by_vector::<T>(alpha, a, b, beta, c, workers)),
        [1, _] => multiply(alpha, b.transposed(), a.transposed(), beta, c.transposed(), workers),
        _ => by_tiles(alpha, a, b, beta, c, workers),
    }
}

fn by_vector<T: Number>(alpha: Wide, a: View, x: View, beta: Wide, y: View, workers: Workers) {
    let (x, [height, width]) = (x.read_all::<T>(), a.size());
    let length = height.div_ceil(workers.threads as usize).next_multiple_of(TILE_STEP).min(RUN);
    let lies_by_rows = a.layout.strides[0].abs() > a.layout.strides[1].abs() || height == 1;
    workers.for_each(height.div_ceil(length), length * width, &|index| {
        let rows = piece(index, length, height);
        let mut sums = vec![T::zero(); rows.len()];
        (if lies_by_rows { sum_along_rows } else { sum_of_columns })(a, &x, rows.clone(), &mut sums);
        add_run((alpha, &sums), (beta, y), rows.start, 0);
    });
}

fn sum_along_rows<T: Number>(a: View, x: &[T], rows: Range<usize>, sums: &mut [T]) {
    let (a, mut buffer) = (a.transposed(), [T::zero(); RUN]);
    for (row, sum) in rows.zip(sums) {
        let of_run = |columns: Range<usize>| {
            let run = &mut buffer[..columns.len()];
            a.read(columns.start, row, run);
            dot_of_runs(run, &x[columns])
        };
        *sum = T::narrow(runs(a.layout.occupied_rows(row..row + 1)).map(of_run).sum());
    }
}

fn sum_of_columns<T: Number>(a: View, x: &[T], rows: Range<usize>, sums: &mut [T]) {
    let mut buffer = [T::zero(); RUN];
    for column in a.layout.transposed().occupied_rows(rows.clone()) {
        let occupied = within(&rows, a.layout.occupied_rows(column..column + 1));
        let (run, factor) = (&mut buffer[..occupied.len()], x[column]);
        a.read(occupied.start, column, run);
        sums[occupied.start - rows.start..].iter_mut().zip(run).for_each(|(sum, a)| *sum += *a * factor);
    }
}

fn by_tiles(alpha: Wide, a: View, b: View, beta: Wide, c: View, workers: Workers) {
    let working = c.kind().working();
    let is_plain = |view: &View| view.kind() == working && view.layout.is_strided() && !view.layout.is_conjugate;
    let plain = |view, memory| match view {
        _ if is_plain(&view) && !view.starts_with(&c) => view,
        _ => converted(view, working, memory, workers),
    };
    let (mut a_memory, mut b_memory) = (Vec::new(), Vec::new());
    let (a, b) = (plain(a, &mut a_memory), plain(b, &mut b_memory));

    let size = c.size();
    let tile = tile_size(size, workers.threads, if c.layout.is_strided() { TILE_SIDE } else { TRIANGLE_TILE_SIDE });
    let [down, across] = [0, 1].map(|axis| size[axis].div_ceil(tile[axis]));
    workers.for_each(down * across, tile[0] * tile[1] * a.size()[1].div_ceil(PRODUCTS_A_STEP), &|index| {
        let columns = piece(index / down, tile[1], size[1]);
        let rows = within(&piece(index % down, tile[0], size[0]), c.layout.stored_rows(columns.clone()));
        let (a, b) = (a.rows(rows.clone()), b.columns(columns.clone()));
        if is_plain(&c) {
            return multiply_plain(alpha, a, b, beta, c.block(rows, columns));
        }
        let mut memory = Vec::new();
        let product = View::zeros(&mut memory, working, [rows.len(), columns.len()]);
        multiply_plain(Wide::ONE, a, b, Wide::ZERO, product);
        with_number!(working, T => add_tile::<T>((alpha, product), (beta, c), rows, columns));
    });
}

fn add_tile<T: Number>((alpha, tile): (Wide, View), c: (Wide, View), rows: Range<usize>, columns: Range<usize>) {
    let mut buffer = vec![T::zero(); rows.len()];
    for (index, column) in columns.enumerate() {
        let stored = within(&rows, c.1.layout.stored_rows(column..column + 1));
        tile.read(stored.start - rows.start, index, &mut buffer[..stored.len()]);
        add_run((alpha, &buffer[..stored.len()]), c, stored.start, column);
    }
}

/// `c = alpha * sums + beta * c`, in one column from row `first` on.
fn add_run<T: Number>((alpha, sums): (Wide, &[T]), (beta, c): (Wide, View), first: usize, column: usize) {
    let ([alpha, beta], mut results) = ([alpha, beta].map(T::narrow), vec![T::zero(); sums.len()]);
    if !beta.is_zero() {
        c.read(first, column, &mut results);
    }
    results.iter_mut().zip(sums).for_each(|(c, sum)| *c = sum.scaled(alpha) + c.scaled(beta));
    c.write(first, column, &results);
}

/// Makes the tiles as square as a multiple of the threads allows.
fn tile_size(size: [usize; 2], threads: u32, most: usize) -> [usize; 2] {
    let threads = threads as usize;
    let grids = (1..=threads).filter(|&down| threads.is_multiple_of(down)).map(|down| [down, threads / down]);
    let grid = grids.min_by_key(|[down, across]| size[0] / down + size[1] / across).unwrap_or([1; 2]);
    let count = |axis: usize| grid[axis] * size[axis].div_ceil(grid[axis] * most);
    [0, 1].map(|axis| size[axis].div_ceil(count(axis)).next_multiple_of(TILE_STEP))
}

/// All three have strides alone, and the same working kind.
fn multiply_plain(alpha: Wide, a: View, b: View, beta: Wide, c: View) {
    let ([m, n], k) = (c.size(), a.size()[1]);
    let [[ar, ac], [br, bc], [cr, cc]] = [a, b, c].map(|view| view.layout.strides);
    macro_rules! call {
        ($kernel:ident($($option:expr),*), $number:expr) => {{
            let [alpha, beta] = [alpha, beta].map($number);
            let [a, b, c] = [a, b, c].map(|view| view.pointer([0, 0]));
            // SAFETY: each view's memory is valid, and has elements of the kernel's type.
            unsafe { $kernel($($option,)* m, k, n, alpha, a, ar, ac, b, br, bc, beta, c, cr, cc) }
        }};
    }
    match c.kind() {
        Kind::F32 => multiply_floats(alpha.re as f32, a, b, beta.re as f32, c),
        Kind::F64 => call!(dgemm(), |x| x.re),
        Kind::C32 => call!(cgemm(Standard, Standard), |x| [x.re as f32, x.im as f32]),
        Kind::C64 => call!(zgemm(Standard, Standard), |x| [x.re, x.im]),
        stored => unreachable!("{stored:?} is not a working kind"),
    }
}

/// `gemm` is faster than `matrixmultiply`, but takes so long to build that only the commonest type has it.
#[rustfmt::skip]
fn multiply_floats(alpha: f32, a: View, b: View, beta: f32, c: View) {
    // Its vectors run down the result's columns.
    let lies_by_rows = c.layout.strides[0].abs() > c.layout.strides[1].abs();
    let [a, b, c] = if lies_by_rows { [b, a, c].map(|view| view.transposed()) } else { [a, b, c] };
    let ([m, n], k) = (c.size(), a.size()[1]);
    let [[ar, ac], [br, bc], [cr, cc]] = [a, b, c].map(|view| view.layout.strides);
    let [a, b, c] = [a, b, c].map(|view| view.pointer([0, 0]));
    // SAFETY: each view's memory is valid, and has floats.
    unsafe {
        gemm_f32::gemm::f32::get_gemm_fn()(
            m, n, k, c, cc, cr, beta != 0.0, a, ac, ar, b, bc, br, beta, alpha, false, false, false, Parallelism::None,
        );
    }
}
