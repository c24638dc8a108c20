//! Chooses the instructions whose shape is worth a bet.
//!
//! A bet is settled by a few scalar tests before the gang has done anything, so a gang that loses can start again in
//! code that assumes less. Only values that can be computed at the function's start qualify.

use cranelift_entity::EntitySet;
use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use super::transfer::{Transfer, is_coarse};
use super::{Affine, Shape, Structure, Trust};

/// Guards cost time in every gang, and one lost bet voids them all.
const MOST_CANDIDATES: usize = 96;

/// A claim about a monotonic operation, which therefore needs testing only at each run's least and greatest lane.
#[derive(Clone, Copy, Debug)]
pub struct Bet {
    /// The operand that differs between the lanes of a run.
    pub sloped: usize,
    /// Whether the result steps as that operand does. Otherwise it is the same throughout a run.
    pub keeps_steps: bool,
}

pub struct Candidates {
    insts: EntitySet<Inst>,
}

impl Candidates {
    pub fn new(func: &Function, structure: &Structure) -> Candidates {
        let uses = Uses::new(func, structure);
        let mut early = set_of(func.params().iter().copied());
        let mut insts = EntitySet::new();
        let mut count = 0;
        let last_loop = structure
            .loops
            .all
            .values()
            .flat_map(|data| &data.blocks)
            .map(|&block| structure.cfg.position(block))
            .max();
        for (position, &block) in structure.cfg.order.iter().enumerate() {
            for &inst in &func.blocks[block].insts {
                let data = &func.insts[inst];
                let is_invariant = data.op.is_pure() || func.is_parameter_load(data);
                if !is_invariant || !data.args.iter().all(|&arg| early.contains(arg) || func.as_constant(arg).is_some())
                {
                    continue;
                }
                data.results.iter().for_each(|&result| _ = early.insert(result));
                // A lost bet on something after the loops would slow the loops down for a small gain.
                let is_in_time = last_loop.is_none_or(|last| position <= last);
                if count < MOST_CANDIDATES && is_in_time && uses.gain_from_bet(data) {
                    count += usize::from(insts.insert(inst));
                }
            }
        }
        Candidates { insts }
    }

    /// The bet on an instruction, and the shape that winning it gives.
    pub fn bet(&self, func: &Function, transfer: &Transfer, inst: Inst, shapes: &[&Shape]) -> Option<(Bet, Shape)> {
        let data = &func.insts[inst];
        let args: Vec<&Affine> =
            shapes.iter().map(|shape| shape.exact().filter(|_| self.insts.contains(inst))).collect::<Option<_>>()?;
        let sloped = (0..args.len()).min_by_key(|&index| args[index].flat_run())?;
        let others = args.iter().enumerate().filter(|&(index, _)| index != sloped);
        let run = others.map(|(_, arg)| arg.flat_run()).fold(args[sloped].run, u32::min);
        let operand = args[sloped].rebased(run);
        let keeps_steps = match data.op {
            // Without a scalar the gang covers the index's whole range, so it is bound to straddle the edge.
            _ if args[sloped].is_constant() || func.ty(data.args[0]) < Type::I32 || operand.span() >= 1 << 24 => {
                return None;
            }
            Op::Compare(_) => false,
            Op::Binary(op @ (UDiv | SDiv | LShr | AShr | URem | SRem))
                if sloped == 0 && is_coarse(op, &operand, args[1]) =>
            {
                matches!(op, URem | SRem)
            }
            Op::Binary(UMin | UMax | SMin | SMax) | Op::Convert(_) => true,
            _ => return None,
        };
        let won = match keeps_steps {
            true => transfer.finish(func.ty(data.results[0]), Affine { zeros: 0, ..operand }),
            false => transfer.flat(run, 0, Trust::Exact),
        };
        won.exact().is_some().then_some((Bet { sloped, keeps_steps }, won))
    }
}

struct Uses {
    /// Values that an address or a branch is computed from.
    steering: EntitySet<Value>,
    /// Those that anything but an address takes in, directly or through sums and multiples.
    beyond_addresses: EntitySet<Value>,
}

impl Uses {
    fn new(func: &Function, structure: &Structure) -> Uses {
        let mut uses = Uses { steering: EntitySet::new(), beyond_addresses: EntitySet::new() };
        for data in structure.cfg.order.iter().rev().map(|&block| &func.blocks[block]) {
            for value in data.terminator.uses() {
                uses.steering.insert(value);
                uses.beyond_addresses.insert(value);
            }
            for inst in data.insts.iter().rev().map(|&inst| &func.insts[inst]) {
                if matches!(inst.op, Op::Load(_) | Op::Store(_) | Op::Atomic(..)) {
                    uses.steering.insert(inst.args[0]);
                } else if inst.op.is_pure() && uses.steering.contains(inst.results[0]) {
                    let is_linear = matches!(inst.op, Op::Binary(Add | Sub | Mul | Shl));
                    for &arg in &inst.args {
                        uses.steering.insert(arg);
                        if !is_linear || uses.beyond_addresses.contains(inst.results[0]) {
                            uses.beyond_addresses.insert(arg);
                        }
                    }
                }
            }
        }
        uses
    }

    fn gain_from_bet(&self, inst: &InstData) -> bool {
        let result = inst.results[0];
        match inst.op {
            Op::Binary(UDiv | SDiv | URem | SRem | LShr | AShr | UMin | UMax | SMin | SMax) => {
                self.steering.contains(result)
            }
            Op::Compare(condition) => !condition.is_float() && self.steering.contains(result),
            Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) => self.beyond_addresses.contains(result),
            _ => false,
        }
    }
}
