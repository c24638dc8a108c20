//! Writes a lowered kernel as LLVM IR.

mod address;
mod arithmetic;
mod atomics;
mod calls;
mod control;
mod driver;
mod frame;
mod guards;
mod lanes;
mod mask;
mod memory;
mod scattered;
mod values;
mod warp;
mod yields;

use cranelift_entity::EntitySet;
use smallvec::SmallVec;
use warploom_ir::loops::Loop;
use warploom_ir::*;

pub use address::Indexed;
pub use driver::emit;
pub use values::is_float_arithmetic;

use crate::Target;
use crate::access::Transfer;
use crate::analysis::{Analysis, Structure};
use crate::llvm::{Code, Label, Val, Var};
use crate::plan::Tier;
use control::{Meeting, Rounds};
use driver::Handover;
use frame::Frame;
use mask::Mask;
use values::Held;

/// How many modular operations one instruction may compute again as scalars.
const RECOMPUTING_BUDGET: u32 = 256;

/// Who gets what a function returns.
#[derive(Clone, Copy)]
enum Exit<'a> {
    Driver(&'a Handover),
    /// Through this pointer.
    Caller(Val),
    Variable(Var),
}

/// One version of a region or a callee.
struct Unit<'a> {
    func: &'a Function,
    structure: &'a Structure,
    tier: &'a Tier,
    exit: Exit<'a>,
    done: Label,
}

fn function_attributes(target: Target) -> String {
    format!(r#"nounwind "probe-stack"="inline-asm" {}"#, target.attributes())
}

/// Emits a [`Unit`].
pub struct Emitter<'a> {
    code: &'a mut Code,
    frame: &'a mut Frame,
    exit: Exit<'a>,
    target: Target,
    func: &'a Function,
    structure: &'a Structure,
    analysis: &'a Analysis,
    width: u32,
    first_rank: Val,
    /// Where the gang goes when all its lanes have left the region.
    done: Label,

    floats: EntitySet<Value>,
    used: EntitySet<Value>,
    held: SecondaryMap<Value, Held>,
    params: SecondaryMap<Value, SmallVec<[Var; 2]>>,
    computed_early: EntitySet<Inst>,
    recomputing_budget: u32,

    /// The lanes that run the instruction being emitted.
    mask: Mask,
    meetings: SecondaryMap<Block, Option<Meeting>>,
    rounds: SecondaryMap<Loop, Option<Rounds>>,
    /// Where the lanes that fall through are bound; `None` for those that have left the region.
    departures: Vec<Option<Block>>,
    /// How many more instructions may be emitted a second time.
    copying_budget: usize,
    nested_copies: u32,
}

impl<'a> Emitter<'a> {
    fn new(code: &'a mut Code, frame: &'a mut Frame, target: Target, unit: Unit<'a>, first_rank: Val) -> Emitter<'a> {
        let Unit { func, structure, tier, exit, done } = unit;
        let blocks = || structure.cfg.order.iter().map(|&block| &func.blocks[block]);
        let operands = blocks().flat_map(|data| &data.insts).flat_map(|&inst| func.insts[inst].args.iter().copied());
        Emitter {
            code,
            frame,
            exit,
            target,
            func,
            structure,
            analysis: &tier.analysis,
            width: tier.width,
            first_rank,
            done,
            floats: values::find_floats(func, &structure.cfg.order),
            used: set_of(operands.chain(blocks().flat_map(|data| data.terminator.uses()))),
            held: SecondaryMap::new(),
            params: SecondaryMap::new(),
            computed_early: EntitySet::new(),
            recomputing_budget: 0,
            mask: Mask::Full,
            meetings: SecondaryMap::new(),
            rounds: SecondaryMap::new(),
            departures: Vec::new(),
            copying_budget: tier.copying_budget,
            nested_copies: 0,
        }
    }

    fn bind_params(&mut self, args: &[Val]) {
        self.func.params().iter().zip(args).for_each(|(&param, &arg)| self.bind(param, arg));
    }

    /// A gang that loses a bet jumps to `lost`.
    fn run(mut self, args: &[Val], lost: Label) {
        self.bind_params(args);
        self.settle_bets(lost);
        self.enter(Function::ENTRY, Mask::Full);
        self.code.jump(self.done);
    }

    /// Runs the gang several times, each time for lanes among which all bets hold.
    fn run_in_parties(mut self, args: &[Val]) {
        let (top, party_done, everyone) = (self.code.label(), self.code.label(), self.lanes_of(Mask::Full));
        let (done, waiting) = (std::mem::replace(&mut self.done, party_done), self.code.var_with(everyone));
        self.bind_params(args);
        self.code.place(top);
        let before = self.code.get(waiting);
        let party = self.choose_party(before);
        let after = self.code.binary("xor", before, party);
        self.enter(Function::ENTRY, Mask::Lanes(party));
        self.code.place(party_done);
        self.code.set(waiting, after);
        let any = self.any(after);
        self.code.branch(any, top, done);
    }

    fn inst(&mut self, inst: Inst) {
        if self.computed_early.contains(inst) {
            return;
        }
        self.recomputing_budget = RECOMPUTING_BUDGET;
        let inst = &self.func.insts[inst];
        match inst.op {
            _ if let Some(transfer) = Transfer::of(self.func, inst) => {
                if transfer.is_store {
                    self.store(inst, transfer)
                } else {
                    self.load(inst, transfer)
                }
            }
            Op::Atomic(op, space, _) => self.atomic(op, space, inst),
            Op::Call(callee) => self.call(callee, inst),
            Op::Warp(op) => self.warp(op, inst),
            Op::WarpReduce(op) => self.warp_reduce(op, inst),
            Op::Service(service) => self.service(service, inst),
            Op::Fence(Scope::Block) => self.code.effect(r#"fence syncscope("singlethread") seq_cst"#.into()),
            Op::Fence(_) => self.code.effect("fence seq_cst".into()),
            Op::ActiveMask | Op::Clock => {
                let value = if inst.op == Op::Clock { self.frame.clock(self.code) } else { self.active_mask() };
                self.bind(inst.results[0], value);
            }
            _ => self.pure_inst(inst),
        }
    }
}
