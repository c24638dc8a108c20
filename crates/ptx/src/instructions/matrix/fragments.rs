//! `wmma`. The manual leaves the order within a fragment open, and it is that of `mma` here.

use warploom_ir::{Access, Op, Space, Type, WarpOp};

use super::product::{Factor, Product, sum_register};
use super::{QUAD, Shape};
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome};
use crate::instructions::memory::{address, space};
use crate::lower::Site;
use crate::scalar::Scalar;

/// A factor of halves repeats its registers up to this many.
const HALF_REGISTERS: usize = 8;

pub fn fragment(site: &Site) -> Outcome {
    site.require(&["sync"])?;
    site.flag("aligned");
    let shape = Shape::take(site)?;
    if shape.rows * shape.columns > 256 {
        return Err(Failure::Unsupported);
    }
    match site.require(&["mma", "load", "store"])? {
        "mma" => multiply(site, shape),
        "load" => Fragment::take(site, shape, site.require(&["a", "b", "c"])?, 1)?.load(site),
        _ => Fragment::take(site, shape, site.require(&["d"])?, 0)?.store(site),
    }
}

fn multiply(site: &Site, shape: Shape) -> Outcome {
    // The loads have undone the layouts.
    site.require(&["row", "col"]).and(site.require(&["row", "col"]))?;
    site.operands::<4>()?;
    let is_type = |name: &&&str| Scalar::from_name(name).is_some() || Factor::from_name(name).is_some();
    let (has_halves, result) = (site.instruction.modifiers.iter().filter(is_type).count() == 2, site.scalar(|_| true)?);
    let factors = if has_halves { [Factor::HALF; 2] } else { [Factor::take(site)?, Factor::take(site)?] };
    let product = Product::new(site, shape, factors, result)?;
    if has_halves && product.runs > 2 {
        return Err(Failure::Unsupported);
    }
    product.dense(site, has_halves.then_some(HALF_REGISTERS))
}

/// A lane's part of a matrix in memory.
struct Fragment<'s> {
    space: Space,
    /// The address of each value that the lane moves. Neighbours make up a register.
    addresses: Terms<'s>,
    value: Type,
    register: Type,
    repeats: bool,
}

/// How a matrix is spread over the registers of a warp.
struct Spread {
    bits: u64,
    per_run: u64,
    register: Type,
    /// The number of rows and their length, or of columns for B.
    size: [u64; 2],
    /// The band and the run of each of a lane's runs.
    places: Vec<(u64, u64)>,
    repeats: bool,
}

impl Spread {
    fn take(site: &Site, Shape { rows, columns, depth }: Shape, matrix: &str) -> Outcome<Spread> {
        let bands_first = |bands, runs| (0..runs).flat_map(move |run| (0..bands).map(move |band| (band, run)));
        if matches!(matrix, "c" | "d") {
            let sum = site.scalar(|sum| sum.ty >= Type::I16 && !sum.is_pair())?;
            let (bits, register, places) =
                (sum.ty.bits().into(), sum_register(sum).ty, bands_first(rows / 8, columns / 8));
            return Ok(Spread {
                bits,
                per_run: 2,
                register,
                size: [rows, columns],
                places: places.collect(),
                repeats: false,
            });
        }
        let factor = Factor::take(site)?;
        let (runs, per_run, register) = (factor.runs(depth)? as u64, factor.per_register(), factor.register().ty);
        let (lines, places) = match matrix {
            "a" => (rows, bands_first(rows / 8, runs).collect()),
            _ => (columns, bands_first(runs, columns / 8).map(|(run, tile)| (tile, run)).collect()),
        };
        let (bits, repeats) = (u64::from(register.bits()) / per_run, factor == Factor::HALF);
        Ok(Spread { bits, per_run, register, size: [lines, depth], places, repeats })
    }
}

impl<'s> Fragment<'s> {
    fn take(site: &Site<'s, '_>, shape: Shape, matrix: &str, address_operand: usize) -> Outcome<Self> {
        let runs_are_whole = site.require(&["row", "col"])? == if matrix == "b" { "col" } else { "row" };
        let (start, space) = address(site, site.operand(address_operand)?, space(site))?;
        let Spread { bits, per_run, register, size, places, repeats } = Spread::take(site, shape, matrix)?;
        let stride = match site.instruction.operands.get(2) {
            Some(stride) => site.read(stride, Scalar::U32)?,
            None => site.emit.word(size[usize::from(runs_are_whole)]),
        };
        let value_bits = if runs_are_whole { register.bits() } else { bits as u32 };
        let value = Type::from_bits(value_bits).filter(|&ty| ty != Type::I1).ok_or(Failure::Unsupported)?;

        let lane = site.emit.lane();
        let locate = |band: u64, run: u64, element: u64| {
            let (across, along) = ((lane >> 2) + band * 8, ((lane & (QUAD - 1)) + run * QUAD) * per_run + element);
            let [line, within] =
                if runs_are_whole { [across, along] } else { [along, across] }.map(|it| it.to(start.ty));
            let index = line * stride.to(start.ty) + within;
            start + if bits < 8 { index >> u64::from((8 / bits).ilog2()) } else { index * (bits / 8) }
        };
        let elements = (0..per_run).step_by((u64::from(value_bits) / bits) as usize);
        let addresses = places.iter().flat_map(|&(band, run)| elements.clone().map(move |at| locate(band, run, at)));
        Ok(Fragment { space, addresses: addresses.collect(), value, register, repeats })
    }

    fn values_per_register(&self) -> usize {
        (self.register.bits() / self.value.bits()) as usize
    }

    fn load(&self, site: &Site<'s, '_>) -> Outcome {
        let load = |&address| site.emit.op(Op::Load(Access::plain(self.space)), &[address], self.value);
        let values: Terms = as_a_warp(site, || self.addresses.iter().map(load).collect());
        let registers = values.chunks(self.values_per_register()).map(|parts| Term::join(parts, self.register));
        let count = if self.repeats { HALF_REGISTERS } else { registers.len() };
        site.write_vector(site.operand(0)?, &registers.cycle().take(count).collect::<Terms>(), false)
    }

    fn store(&self, site: &Site<'s, '_>) -> Outcome {
        if matches!(self.space, Space::Const | Space::Param) {
            return Err(Failure::Unsupported);
        }
        let count = self.addresses.len() / self.values_per_register();
        let registers = site.read_vector(site.operand(1)?, Scalar::bits(self.register), count)?;
        let values = registers.iter().flat_map(|register| register.split(self.value));
        let store =
            |(&address, value)| drop(site.emit.inst(Op::Store(Access::plain(self.space)), &[address, value], &[]));
        as_a_warp(site, || self.addresses.iter().zip(values).for_each(store));
        Ok(())
    }
}

/// A lane reads what other lanes have written.
fn as_a_warp<T>(site: &Site, accesses: impl FnOnce() -> T) -> T {
    let meet = || site.emit.inst(Op::Warp(WarpOp::Sync), &[site.emit.word(u32::MAX.into())], &[]);
    meet();
    let result = accesses();
    meet();
    result
}
