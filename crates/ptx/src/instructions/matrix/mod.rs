//! The tensor cores' instructions, as shuffles and arithmetic.
//!
//! A warp holds a matrix in 8 quads of 4 lanes. A quad has one row of A or of the result, or one column of B, and each
//! of its lanes has a run of neighbouring elements in a register. Further registers hold further bands of 8 rows,
//! further runs, and further tiles of 8 columns, in that order.

pub mod fragments;
pub mod moves;
mod product;
mod quad_pairs;
mod sparse;

use warploom_ir::{Op, Type, WarpOp};

use self::product::{Factor, Product};
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome};
use crate::lower::Site;

const QUAD: u64 = 4;

#[derive(Clone, Copy, PartialEq)]
struct Shape {
    rows: u64,
    columns: u64,
    depth: u64,
}

impl Shape {
    /// Reads a modifier such as `m16n8k16`.
    fn take(site: &Site) -> Outcome<Shape> {
        let read = |name: &str| {
            let (rows, rest) = name.strip_prefix('m')?.split_once('n')?;
            let (columns, depth) = rest.split_once('k')?;
            let side = |text: &str| text.parse().ok().filter(|side| matches!(side, 8 | 16 | 32));
            Some(Shape { rows: side(rows)?, columns: side(columns)?, depth: depth.parse().ok()? })
        };
        site.take(read).ok_or(Failure::Unsupported)
    }
}

fn require_all(site: &Site, modifiers: &[&str]) -> Outcome {
    modifiers.iter().try_for_each(|name| site.require(&[name]).map(drop))
}

/// The value that another lane has, of 32 or 64 bits.
fn from_lane<'s>(value: Term<'s>, lane: Term<'s>) -> Term<'s> {
    let shuffle =
        |word| lane.emit.op(Op::Warp(WarpOp::Shuffle), &[lane.like(u64::from(u32::MAX)), word, lane], Type::I32);
    Term::join(&value.split(Type::I32).into_iter().map(shuffle).collect::<Terms>(), value.ty)
}

/// The value that a lane of the same quad has.
fn from_quad(value: Term, holder: u64) -> Term {
    from_lane(value, (value.emit.lane() & !(QUAD - 1)) | holder)
}

/// `mma`
pub fn multiply(site: &Site) -> Outcome {
    require_all(site, &["sync", "aligned"])?;
    let (shape, result) = (Shape::take(site)?, site.scalar(|_| true)?);
    let factors = [Factor::take(site)?, Factor::take(site)?];
    if shape == quad_pairs::SHAPE && factors == [Factor::HALF; 2] {
        return quad_pairs::multiply(site, result);
    }
    require_all(site, &["row", "col"])?;
    let product = Product::new(site, shape, factors, result)?;
    if site.one_of(&["sp", "sp::ordered_metadata"]).is_some() {
        return sparse::multiply(site, &product);
    }
    site.operands::<4>()?;
    product.dense(site, None)
}
