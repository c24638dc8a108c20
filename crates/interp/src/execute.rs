//! Runs a group of lanes for as long as they stay together and nobody has to wait.

use std::sync::atomic::{Ordering, fence};

use warploom_ir::{EntityRef, Op, Service, Special, WARP_SIZE, eval};

use crate::launch::coordinates;
use crate::marks;
use crate::memory::Spaces;
use crate::observer::{Observer, Step, Undefined};
use crate::program::{Edge, Instr, Kind, Pc, Program};
use crate::progress::{Activity, Patience, Progress};
use crate::registers::{LANES, Mask, Reg, Registers, lanes_of};
use crate::{FaultKind, Launch, Supervisor, services};

/// What all warps of a run use.
pub struct Context<'a> {
    pub program: &'a Program,
    pub launch: &'a Launch<'a>,
    pub supervisor: &'a mut dyn Supervisor,
    pub progress: &'a mut Progress,
    pub observer: Option<&'a mut dyn Observer>,
    /// Of the latest access.
    pub undefined: Undefined,
}

impl Context<'_> {
    #[inline(always)]
    pub fn tell(&mut self, event: impl FnOnce(&mut dyn Observer)) {
        if let Some(observer) = &mut self.observer {
            event(*observer);
        }
    }

    #[inline]
    pub fn poll(&mut self) -> Result<(), FaultKind> {
        let may_continue = !self.progress.is_time_to_ask()
            || (self.supervisor.may_continue(self.progress.work)
                && self.observer.as_mut().is_none_or(|observer| observer.may_continue()));
        if may_continue { Ok(()) } else { Err(FaultKind::Interrupted) }
    }
}

/// Why lanes have stopped.
pub enum Stop {
    /// They have caught up with other lanes.
    Horizon,
    /// These lanes have branched elsewhere.
    Split(Mask, Pc),
    /// They have looped for long enough that the rest of the warp should run.
    YieldToLanes(Activity),
    YieldToWarps(Activity),
    Call,
    Return,
    Exit,
    Exchange,
    Barrier,
}

/// A warp's patience with its running lanes, and with itself.
#[derive(Clone, Copy, Default)]
pub struct WarpPatience {
    pub lanes: Patience,
    pub warp: Patience,
}

pub struct Executor<'a, 'c> {
    pub context: &'a mut Context<'c>,
    pub spaces: &'a Spaces,
    pub registers: Registers<'a>,
    pub patience: &'a mut WarpPatience,
    pub private_start: u64,
    /// The rank of lane 0 in its block.
    pub first_rank: u32,
    pub lanes: Mask,
    pub pc: Pc,
}

impl Executor<'_, '_> {
    pub fn run(&mut self, horizon: Pc) -> Result<Stop, FaultKind> {
        let code = &self.context.program.code;
        self.mark(self.lanes.trailing_zeros() as usize);
        loop {
            let instr = &code[self.pc as usize];
            self.context.progress.pc = self.pc;
            self.context.progress.work += 1;
            self.pc += 1;
            if !self.registers.marks.is_unused() {
                self.trace(instr);
            }
            // Most instructions are formulas, which need not pass a result through memory.
            if let Kind::Formula(_, formula) = instr.kind {
                formula.apply(&mut self.registers, &instr.args, instr.results[0], self.lanes);
            } else if let Some(stop) = self.step(instr)? {
                return Ok(stop);
            }
            if self.pc >= horizon {
                return Ok(Stop::Horizon);
            }
        }
    }

    #[inline(always)]
    fn step(&mut self, instr: &Instr) -> Result<Option<Stop>, FaultKind> {
        match &instr.kind {
            Kind::Formula(..) => unreachable!("`run` applies formulas itself"),
            Kind::Shared(offset) => self.fill(instr, (*offset).into()),
            Kind::Private(offset) => self.fill(instr, self.private_start + u64::from(*offset)),
            Kind::Op(op) => return self.operation(*op, instr),
            Kind::Jump(edge) => return self.leave().jump(edge),
            Kind::Branch(edges) => return Ok(self.branch(instr.args[0], edges)),
            Kind::Return => return Ok(self.leave().stay(Stop::Return)),
            Kind::Exit => return Ok(self.leave().stay(Stop::Exit)),
            Kind::Trap => return Err(FaultKind::Trap),
        }
        Ok(None)
    }

    /// The instruction that is being carried out.
    pub fn here(&self) -> Step {
        Step { site: self.pc - 1, warp: self.first_rank / WARP_SIZE, lanes: self.lanes }
    }

    /// Follows undefined values into the instruction.
    #[inline(never)]
    fn trace(&mut self, instr: &Instr) {
        let step = self.here();
        let op = instr.kind.op();
        let (used, moved) = match (op, &instr.kind) {
            (Some(op), _) if op.is_pure() => {
                return marks::propagate(&mut self.registers, step.site, op, &instr.args, instr.results[0], step.lanes);
            }
            (Some(Op::Call(_) | Op::Warp(_) | Op::WarpReduce(_)), _) | (_, Kind::Return) => (&[][..], &[][..]),
            (Some(Op::CallIndirect), _) => (&instr.args[..1], &[][..]),
            (Some(Op::Store(_)), _) => instr.args.split_at(1),
            _ => (&instr.args[..], &[][..]),
        };
        used.iter().for_each(|&arg| self.report_undefined(arg, true));
        moved.iter().for_each(|&arg| self.report_undefined(arg, false));
        instr.results.iter().for_each(|&result| self.registers.marks.clear(result, step.lanes));
    }

    /// A value that is only moved matters if it has been computed with before.
    fn report_undefined(&mut self, arg: Reg, is_used: bool) {
        let step = self.here();
        for lane in lanes_of(self.registers.marks.lanes(arg) & step.lanes) {
            let mark = self.registers.marks.get(arg, lane);
            if let Some(site) = mark.used_at.or(is_used.then_some(step.site)) {
                self.context
                    .tell(|observer| observer.undefined_use(Step { site, lanes: 1 << lane, ..step }, mark.origin));
            }
        }
    }

    /// Tells the observer that a basic block ends here.
    #[inline(always)]
    fn leave(&mut self) -> &mut Self {
        let step = self.here();
        self.context.tell(|observer| observer.leave(step));
        self
    }

    /// Leaves the current instruction to the warp.
    fn stay(&mut self, stop: Stop) -> Option<Stop> {
        self.pc -= 1;
        Some(stop)
    }

    fn follow(&mut self, edge: &Edge, lanes: Mask) -> Pc {
        edge.copies.iter().for_each(|&(to, from)| self.registers.copy(to, from, lanes));
        edge.target
    }

    fn jump(&mut self, edge: &Edge) -> Result<Option<Stop>, FaultKind> {
        let is_back_edge = edge.target < self.pc;
        self.pc = self.follow(edge, self.lanes);
        if !is_back_edge {
            return Ok(None);
        }
        self.context.poll()?;
        let activity = self.context.progress.end_round();
        Ok(if self.patience.lanes.spend(activity, 1) {
            Some(Stop::YieldToLanes(activity))
        } else {
            self.patience.warp.spend(activity, 1).then_some(Stop::YieldToWarps(activity))
        })
    }

    fn branch(&mut self, condition: Reg, [then, otherwise]: &[Edge; 2]) -> Option<Stop> {
        let taken = self.registers.holds(condition) & self.lanes;
        let (rest, step) = (self.lanes & !taken, self.here());
        self.context.tell(|observer| observer.branch(step, taken));
        if taken == 0 || rest == 0 {
            self.pc = self.follow(if rest == 0 { then } else { otherwise }, self.lanes);
            return None;
        }
        (self.lanes, self.pc) = (taken, self.follow(then, taken));
        Some(Stop::Split(rest, self.follow(otherwise, rest)))
    }

    fn operation(&mut self, op: Op, instr: &Instr) -> Result<Option<Stop>, FaultKind> {
        let spaces = self.spaces;
        let start = |space, rank| spaces.window(space, rank).map_or(0, |window| window.start);
        match op {
            Op::Load(access) => self.load(access, instr)?,
            Op::Store(access) => self.store(access, instr)?,
            Op::Atomic(op, space, _) => self.atomic(op, space, instr)?,
            Op::Fence(scope) => {
                let step = self.here();
                self.context.tell(|observer| observer.fence(step, scope));
                self.context.progress.has_polled = true;
                fence(Ordering::SeqCst);
            }
            Op::Special(special) => self.special(special, instr),
            Op::VariableAddress(id) => self.fill(instr, self.context.launch.variables[id.index()]),
            Op::ToGeneric(space) => self.map(instr, |address, rank| address.wrapping_add(start(space, rank))),
            Op::FromGeneric(space) => self.map(instr, |address, rank| address.wrapping_sub(start(space, rank))),
            Op::IsIn(space) => self.map(instr, |address, _| (spaces.classify(address) == space).into()),
            Op::ActiveMask => self.fill(instr, self.lanes.into()),
            Op::Clock => self.fill(instr, services::clock()),
            Op::Yield => {}
            Op::Service(service) => self.service(service, instr)?,
            Op::Call(_) | Op::CallIndirect => return Ok(self.stay(Stop::Call)),
            Op::Warp(_) | Op::WarpReduce(_) => return Ok(self.stay(Stop::Exchange)),
            Op::Barrier | Op::BarrierCount | Op::NamedBarrier { .. } => return Ok(self.stay(Stop::Barrier)),
            _ => self.evaluate(op, instr),
        }
        Ok(None)
    }

    fn fill(&mut self, instr: &Instr, bits: u64) {
        self.registers.fill(instr.results[0], self.lanes, bits);
    }

    /// Computes the result from the one operand and the thread's rank.
    fn map(&mut self, instr: &Instr, result: impl Fn(u64, u32) -> u64) {
        let (operands, first_rank) = (self.registers.get_all(instr.args[0]), self.first_rank);
        self.registers.set_each(instr.results[0], self.lanes, |lane| result(operands[lane], first_rank + lane as u32));
    }

    /// Arithmetic that has no formula.
    fn evaluate(&mut self, op: Op, instr: &Instr) {
        let (result, count) = (instr.results[0], instr.args.len());
        let operand = instr.args[count - 1].ty;
        let mut columns = [[0; LANES]; 3];
        columns.iter_mut().zip(&instr.args).for_each(|(column, &arg)| *column = self.registers.get_all(arg));
        self.registers.set_each(result, self.lanes, |lane| {
            let args = [columns[0][lane], columns[1][lane], columns[2][lane]];
            eval::evaluate(op, operand, result.ty, &args[..count]).expect("the verifier checks arithmetic")
        });
    }

    fn special(&mut self, special: Special, instr: &Instr) {
        let (launch, first_rank) = (self.context.launch, self.first_rank);
        let uniform = match special {
            Special::BlockSize(axis) => launch.block[axis as usize],
            Special::BlockIndex(axis) => self.context.progress.block[axis as usize],
            Special::GridSize(axis) => launch.grid[axis as usize],
            Special::DynamicSharedBytes => launch.dynamic_shared_bytes,
            Special::Environment(word) => launch.environment[usize::from(word)],
            Special::ThreadRank => {
                let ranks = std::array::from_fn(|lane| first_rank + lane as u32);
                return self.registers.write(instr.results[0], &ranks, self.lanes);
            }
            Special::ThreadIndex(axis) => {
                let indices = thread_indices(first_rank, launch.block, axis as usize);
                return self.registers.write(instr.results[0], &indices, self.lanes);
            }
        };
        self.fill(instr, uniform.into());
    }

    /// Notes the lane that acts next, and returns its rank.
    #[inline(always)]
    pub fn mark(&mut self, lane: usize) -> u32 {
        let rank = self.first_rank + lane as u32;
        self.context.progress.mark(rank);
        rank
    }

    fn service(&mut self, service: Service, instr: &Instr) -> Result<(), FaultKind> {
        let launch = self.context.launch;
        for lane in lanes_of(self.lanes) {
            let thread = coordinates(self.mark(lane).into(), launch.block);
            let args =
                std::array::from_fn(|index| instr.args.get(index).map_or(0, |&arg| self.registers.get(arg, lane)));
            let step = Step { lanes: 1 << lane, ..self.here() };
            // Once memory is free, another host thread may be given it.
            if service == Service::Free {
                self.context.tell(|observer| observer.service(step, service, args[0], 0));
            }
            // SAFETY: the caller of `run` answers for the kernel's pointers.
            let result = unsafe { launch.services.call(service, args, self.context.progress.block, thread) }?;
            self.set_results(instr, lane, result);
            if service != Service::Free {
                self.context.tell(|observer| observer.service(step, service, args[0], result));
            }
        }
        Ok(())
    }

    pub fn set_results(&mut self, instr: &Instr, lane: usize, bits: u64) {
        instr.results.iter().for_each(|&result| self.registers.set_each(result, 1 << lane, |_| bits));
    }
}

/// One coordinate of each thread of a warp, found by counting, which is cheaper than dividing.
fn thread_indices(first_rank: u32, size: [u32; 3], axis: usize) -> [u32; LANES] {
    let mut index = coordinates(first_rank.into(), size);
    std::array::from_fn(|_| {
        let current = index[axis];
        for (coordinate, size) in index.iter_mut().zip(size) {
            *coordinate += 1;
            if *coordinate < size {
                break;
            }
            *coordinate = 0;
        }
        current
    })
}
