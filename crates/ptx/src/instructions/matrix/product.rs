//! The sum of products that `mma` and `wmma.mma` share. Products are added in the order of k, and a GPU's order and
//! rounding are not specified.

use warploom_ir::{Rounding, Type, UnaryOp};

use super::{QUAD, Shape, from_lane, from_quad};
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome};
use crate::instructions::format::{elements, round_to, widen};
use crate::lower::Site;
use crate::scalar::{Kind, Scalar, integer_range};

/// The type of A's or B's elements.
#[derive(Clone, Copy, PartialEq)]
pub enum Factor {
    Short(Kind),
    TensorFloat,
    Double,
    Integer { bits: u64, signed: bool },
    Bit,
}

impl Factor {
    pub const HALF: Factor = Factor::Short(Kind::Half);

    pub fn take(site: &Site) -> Outcome<Factor> {
        site.take(Factor::from_name).ok_or(Failure::Unsupported)
    }

    pub fn from_name(name: &str) -> Option<Factor> {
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

    pub fn per_register(self) -> u64 {
        match self {
            Factor::Short(_) => 2,
            Factor::TensorFloat | Factor::Double => 1,
            Factor::Integer { bits, .. } => 32 / bits,
            Factor::Bit => 32,
        }
    }

    pub fn register(self) -> Scalar {
        Scalar::bits(if self == Factor::Double { Type::I64 } else { Type::I32 })
    }

    /// How many registers of a lane hold one row of A or one column of B.
    pub fn runs(self, depth: u64) -> Outcome<usize> {
        [1, 2, 4]
            .into_iter()
            .find(|&runs| runs as u64 * QUAD * self.per_register() == depth)
            .ok_or(Failure::Unsupported)
    }

    /// Whether the sum may have this type.
    pub fn adds_to(self, sum: Scalar) -> bool {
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

/// Halves travel in pairs.
pub fn sum_register(sum: Scalar) -> Scalar {
    Scalar { ty: sum.ty.max(Type::I32), ..sum }
}

/// The elements of the operand `c`, widened.
pub fn read_addends<'s>(site: &Site<'s, '_>, addend: Scalar, count: usize) -> Outcome<Terms<'s>> {
    let packed = sum_register(addend);
    let registers = site.read_vector(site.operand(3)?, packed, if packed.is_pair() { count / 2 } else { count })?;
    Ok(registers.iter().flat_map(|&it| elements(it, packed)).map(|it| widen(it, addend.kind)).collect())
}

/// Writes floats to the operand `d`.
pub fn write_floats<'s>(site: &Site<'s, '_>, sums: &[Term<'s>], result: Scalar) -> Outcome {
    let rounded: Terms = sums.iter().map(|&sum| round_to(sum, result, Rounding::Nearest)).collect();
    let registers = rounded.chunks(if result.is_short_float() { 2 } else { 1 });
    let registers: Terms = registers.map(|parts| Term::join(parts, sum_register(result).ty)).collect();
    site.write_vector(site.operand(0)?, &registers, false)
}

pub struct Product<'a> {
    pub left: Factor,
    right: Factor,
    addend: Scalar,
    result: Scalar,
    pub bands: usize,
    tiles: usize,
    pub runs: usize,
    /// What takes the place of multiplication for single bits.
    on_bits: &'a str,
}

impl<'a> Product<'a> {
    /// Takes the addend's type, and the modifiers that are about arithmetic.
    pub fn new(site: &Site<'_, 'a>, shape: Shape, [left, right]: [Factor; 2], result: Scalar) -> Outcome<Self> {
        let addend = site.scalar(|sum| [left, right].iter().all(|it| it.adds_to(sum) && it.adds_to(result)))?;
        if left.per_register() != right.per_register() {
            return Err(Failure::Unsupported);
        }
        let on_bits =
            if left == Factor::Bit { site.require(&["popc"]).and(site.require(&["and", "xor"]))? } else { "" };
        site.flag("rn");
        let (bands, tiles) = (shape.rows as usize / 8, shape.columns as usize / 8);
        Ok(Product { left, right, addend, result, bands, tiles, runs: left.runs(shape.depth)?, on_bits })
    }

    /// `registers` is how many each factor lists, if that is more than it needs.
    pub fn dense(&self, site: &Site, registers: Option<usize>) -> Outcome {
        let count = registers.unwrap_or(self.bands * self.runs);
        let a = site.read_vector(site.operand(1)?, self.left.register(), count)?;
        self.compute(site, registers, |band, run, holder| from_quad(a[run * self.bands + band], holder))
    }

    /// `row` gives the register of A that a lane of this quad has, for a band and a run.
    pub fn compute<'s>(
        &self,
        site: &Site<'s, '_>,
        registers: Option<usize>,
        row: impl Fn(usize, usize, u64) -> Term<'s>,
    ) -> Outcome {
        let &Product { left, right, bands, tiles, runs, .. } = self;
        let b = site.read_vector(site.operand(2)?, right.register(), registers.unwrap_or(tiles * runs))?;
        let c = read_addends(site, self.addend, 2 * bands * tiles)?;
        let mut sums = if self.addend.is_float() { c.clone() } else { c.iter().map(|it| it.like(0)).collect() };
        let first_column = (site.emit.lane() & (QUAD - 1)) * 2;
        for (run, holder) in (0..runs).flat_map(|run| (0..QUAD).map(move |holder| (run, holder))) {
            let rows: Vec<_> = (0..bands).map(|band| left.unpack(row(band, run, holder))).collect();
            for (tile, side) in (0..tiles).flat_map(|tile| [(tile, 0), (tile, 1)]) {
                let column = from_lane(b[tile * runs + run], (first_column + side as u64) * QUAD + holder);
                let column = right.unpack(column);
                for (band, row) in rows.iter().enumerate() {
                    let sum = &mut sums[(tile * bands + band) * 2 + side];
                    *sum = row.iter().zip(&column).fold(*sum, |sum, (&x, &y)| self.add_product(sum, x, y));
                }
            }
        }
        if self.result.is_float() { write_floats(site, &sums, self.result) } else { write_integers(site, &sums, &c) }
    }

    fn add_product<'s>(&self, sum: Term<'s>, x: Term<'s>, y: Term<'s>) -> Term<'s> {
        match self.on_bits {
            "and" => sum + (x & y).unary(UnaryOp::Popcount),
            "xor" => sum + (x ^ y).unary(UnaryOp::Popcount),
            _ if self.addend.is_float() => x.fma(y, sum),
            _ => sum + x * y,
        }
    }
}

/// The sums do not hold `c` yet.
fn write_integers<'s>(site: &Site<'s, '_>, sums: &[Term<'s>], c: &[Term<'s>]) -> Outcome {
    let saturates = site.flag("satfinite");
    let wide = |term: Term<'s>| term.resize(Type::I64, true);
    let add = |(&sum, &c)| {
        if saturates { (wide(sum) + wide(c)).clamp(integer_range(32, true)).to(Type::I32) } else { sum + c }
    };
    site.write_vector(site.operand(0)?, &sums.iter().zip(c).map(add).collect::<Terms>(), false)
}
