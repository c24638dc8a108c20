//! `mma.m8n8k4` with halves, which is four products. Each belongs to a quad in the warp's lower half, which has the first
//! four rows of A and columns of B, and to its twin in the upper half.

use warploom_ir::Type;

use super::product::{Factor, read_addends, write_floats};
use super::{Shape, from_lane};
use crate::emit::{Term, Terms};
use crate::error::Outcome;
use crate::instructions::format::widen;
use crate::lower::Site;
use crate::scalar::{Kind, Scalar};

pub const SHAPE: Shape = Shape { rows: 8, columns: 8, depth: 4 };
const SUMS: u64 = 8;

pub fn multiply<'s>(site: &Site<'s, '_>, result: Scalar) -> Outcome {
    let along_k = [site.require(&["row", "col"])? == "row", site.require(&["row", "col"])? == "col"];
    let is_allowed = |sum| Factor::HALF.adds_to(sum) && Factor::HALF.adds_to(result) && sum.ty <= result.ty;
    let (addend, [_, a, b, _]) = (site.scalar(is_allowed)?, site.operands()?);
    let packed = |operand| site.read_vector(operand, Scalar::U32, 2).map(|words| Term::join(&words, Type::I64));
    let (factors, c, lane) = ([packed(a)?, packed(b)?], read_addends(site, addend, SUMS as usize)?, site.emit.lane());

    // The lane of this pair of quads that has a row of A or a column of B, or else a value of k among them.
    let holder = |line: Term<'s>, within: Term<'s>| (lane & 0b1100) | ((line & 4) << 2) | within;
    let element = |factor: usize, line: Term<'s>, k: u64| {
        let [within, index] = if along_k[factor] { [line & 3, lane.like(k)] } else { [lane.like(k), line & 3] };
        let half = from_lane(factors[factor], holder(line, within)) >> (index * 16).to(Type::I64);
        widen(half.to(Type::I16), Kind::Half)
    };
    let sum = |index: u64| {
        let (row, column) = place(lane, index, result);
        let start = if addend == result {
            c[index as usize]
        } else {
            let fetch = |column: u64| from_lane(c[column as usize], holder(row, row & 3));
            (lane & 2).eq(0).select(fetch(index & 5), fetch(index & 5 | 2))
        };
        (0..SHAPE.depth).fold(start, |sum, k| element(0, row, k).fma(element(1, column, k), sum))
    };
    write_floats(site, &(0..SUMS).map(sum).collect::<Terms>(), result)
}

/// The row and the column of a lane's sum.
fn place(lane: Term, index: u64, sum: Scalar) -> (Term, Term) {
    let upper = (lane >> 2) & 4;
    match sum.kind {
        Kind::Half => (upper | (lane & 3), lane.like(index)),
        _ => (upper | (lane & 1) | (index & 2), (lane & 2) | (index & 5)),
    }
}
