//! The tensor cores' instructions, as shuffles and arithmetic.
//!
//! A warp holds a matrix in 8 quads of 4 lanes. A quad has one row of A or of the result, or one column of B, and each
//! of its lanes has a run of neighbouring elements in a register. Further registers hold the rows from 8 on, and
//! further runs.

use warploom_ir::{Access, Op, Rounding, Space, Type, UnaryOp, WarpOp};

use super::format::{elements, round_to, widen};
use super::memory::{address, space};
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome};
use crate::lower::Site;
use crate::scalar::{Kind, Scalar, integer_range};

const QUAD: u64 = 4;
const WORD: Scalar = Scalar::U32;

/// The type of A's or B's elements.
#[derive(Clone, Copy, PartialEq)]
enum Factor {
    Short(Kind),
    TensorFloat,
    Double,
    Integer { bits: u64, signed: bool },
    Bit,
}

impl Factor {
    fn from_name(name: &str) -> Option<Factor> {
        Some(match name {
            "f16" => Factor::Short(Kind::Half),
            "bf16" => Factor::Short(Kind::Bfloat),
            "tf32" => Factor::TensorFloat,
            "f64" => Factor::Double,
            "s8" | "u8" | "s4" | "u4" => {
                Factor::Integer { bits: name[1..].parse().ok()?, signed: name.starts_with('s') }
            }
            "b1" => Factor::Bit,
            _ => return None,
        })
    }

    fn per_register(self) -> u64 {
        match self {
            Factor::Short(_) => 2,
            Factor::TensorFloat | Factor::Double => 1,
            Factor::Integer { bits, .. } => 32 / bits,
            Factor::Bit => 32,
        }
    }

    fn register(self) -> Scalar {
        Scalar::bits(if self == Factor::Double { Type::I64 } else { Type::I32 })
    }

    /// Whether the sum may have this type.
    fn adds_to(self, sum: Scalar) -> bool {
        match self {
            Factor::Short(Kind::Half) if sum.kind == Kind::Half => !sum.is_pair(),
            Factor::Short(_) | Factor::TensorFloat => sum == Scalar::F32,
            Factor::Double => sum.kind == Kind::Float && sum.ty == Type::I64,
            Factor::Integer { .. } | Factor::Bit => sum.is_signed() && sum.ty == Type::I32,
        }
    }

    /// A register's elements, widened. Bits stay together.
    fn unpack(self, register: Term) -> Terms {
        const TENSOR_FLOAT_BITS: u64 = !((1 << 13) - 1);
        match self {
            Factor::Short(kind) => register.split(Type::I16).into_iter().map(|part| widen(part, kind)).collect(),
            Factor::TensorFloat => Terms::from_slice(&[register & TENSOR_FLOAT_BITS]),
            Factor::Double | Factor::Bit => Terms::from_slice(&[register]),
            Factor::Integer { bits, signed } => {
                let at_top = (1..=32 / bits).map(|place| register << (32 - place * bits));
                at_top.map(|top| if signed { top.ashr(32 - bits) } else { top >> (32 - bits) }).collect()
            }
        }
    }
}

/// The value that another lane has, of 32 or 64 bits.
fn from_lane<'s>(value: Term<'s>, lane: Term<'s>) -> Term<'s> {
    let shuffle =
        |word| lane.emit.op(Op::Warp(WarpOp::Shuffle), &[lane.like(u64::from(u32::MAX)), word, lane], Type::I32);
    Term::join(&value.split(Type::I32).into_iter().map(shuffle).collect::<Terms>(), value.ty)
}

/// M and K of a shape such as `m16n8k16`.
fn shape(name: &str) -> Option<(usize, u64)> {
    let (rows, depth) = name.strip_prefix('m')?.split_once("n8k")?;
    Some((rows.parse().ok().filter(|rows| matches!(rows, 8 | 16))?, depth.parse().ok()?))
}

/// Halves travel in pairs.
fn sum_register(sum: Scalar) -> Scalar {
    Scalar { ty: sum.ty.max(Type::I32), ..sum }
}

/// `mma`. Products are added in the order of k, and a GPU's order and rounding are not specified.
pub fn multiply(site: &Site) -> Outcome {
    ["sync", "aligned", "row", "col"].iter().try_for_each(|name| site.require(&[name]).map(drop))?;
    let ((rows, depth), result) = (site.take(shape).ok_or(Failure::Unsupported)?, site.scalar(|_| true)?);
    let factor = || site.take(Factor::from_name).ok_or(Failure::Unsupported);
    let (left, right) = (factor()?, factor()?);
    let addend = site.scalar(|sum| [left, right].iter().all(|it| it.adds_to(sum) && it.adds_to(result)))?;
    let (bands, runs) = (rows / 8, (depth / (QUAD * left.per_register())) as usize);
    if left.per_register() != right.per_register() || !matches!(runs, 1 | 2) {
        return Err(Failure::Unsupported);
    }
    let on_bits = if left == Factor::Bit { site.require(&["popc"]).and(site.require(&["and", "xor"]))? } else { "" };
    site.flag("rn");

    let [d, a, b, c] = site.operands()?;
    let (a, b) = (site.read_vector(a, left.register(), bands * runs)?, site.read_vector(b, right.register(), runs)?);
    let packed = sum_register(addend);
    let c = site.read_vector(c, packed, bands * if packed.is_pair() { 1 } else { 2 })?;
    let c: Terms = c.iter().flat_map(|&it| elements(it, packed)).map(|it| widen(it, addend.kind)).collect();
    let mut sums = if addend.is_float() { c.clone() } else { c.iter().map(|it| it.like(0)).collect() };

    let lane = site.emit.lane();
    for (run, holder) in (0..runs).flat_map(|run| (0..QUAD).map(move |holder| (run, holder))) {
        let columns = [0, 1].map(|side| right.unpack(from_lane(b[run], ((lane & 3) * 2 + side) * QUAD + holder)));
        for (band, pair) in sums.chunks_mut(2).enumerate() {
            let row = left.unpack(from_lane(a[run * bands + band], (lane & !3) | holder));
            for (sum, column) in pair.iter_mut().zip(&columns) {
                *sum = row.iter().zip(column).fold(*sum, |sum, (&x, &y)| match on_bits {
                    "and" => sum + (x & y).unary(UnaryOp::Popcount),
                    "xor" => sum + (x ^ y).unary(UnaryOp::Popcount),
                    _ if addend.is_float() => x.fma(y, sum),
                    _ => sum + x * y,
                });
            }
        }
    }
    site.write_vector(d, &finish(site, &sums, &c, result), false)
}

/// The registers of the result. Integer sums do not hold `c` yet.
fn finish<'s>(site: &Site, sums: &[Term<'s>], c: &[Term<'s>], result: Scalar) -> Terms<'s> {
    if result.is_short_float() {
        let halves: Terms = sums.iter().map(|&sum| round_to(sum, result, Rounding::Nearest)).collect();
        return halves.chunks(2).map(|pair| Term::join(pair, Type::I32)).collect();
    }
    if result.is_float() {
        return sums.into();
    }
    let saturates = site.flag("satfinite");
    let wide = |term: Term<'s>| term.resize(Type::I64, true);
    let add = |(&sum, &c)| {
        if saturates { (wide(sum) + wide(c)).clamp(integer_range(32, true)).to(Type::I32) } else { sum + c }
    };
    sums.iter().zip(c).map(add).collect()
}

/// `ldmatrix`. Each lane gives the address of a row of eight 16-bit elements.
pub fn load(site: &Site) -> Outcome {
    ["sync", "aligned", "m8n8", "b16"].iter().try_for_each(|name| site.require(&[name]).map(drop))?;
    let count = site.take(|name| ["x1", "x2", "x4"].iter().position(|it| *it == name)).ok_or(Failure::Unsupported)?;
    let ([target, source], transposes, lane) = (site.operands()?, site.flag("trans"), site.emit.lane());
    let (rows, space): (Term, Space) = address(site, source, space(site))?;
    let read = |row, column: Term, ty| {
        site.emit.op(Op::Load(Access::plain(space)), &[from_lane(rows, row) + (column * 2).to(rows.ty)], ty)
    };
    let (quad, run) = (lane >> 2, (lane & 3) * 2);
    let matrix = |index: u64| match transposes {
        true => Term::join(&[0, 1].map(|side| read(run + side + 8 * index, quad, Type::I16)), Type::I32),
        false => read(quad + 8 * index, run, Type::I32),
    };
    site.write_vector(target, &(0..1 << count).map(matrix).collect::<Terms>(), false)
}

/// `movmatrix`
pub fn transpose(site: &Site) -> Outcome {
    ["sync", "aligned", "m8n8", "trans", "b16"].iter().try_for_each(|name| site.require(&[name]).map(drop))?;
    let ([pair], lane) = (site.sources([WORD])?, site.emit.lane());
    let holder = |side: u64| ((lane & 3) * 2 + side) * QUAD + (lane >> 3);
    let element = |side| (from_lane(pair, holder(side)) >> ((lane & 4) * 4)).to(Type::I16);
    site.set(Term::join(&[0, 1].map(element), Type::I32))
}
