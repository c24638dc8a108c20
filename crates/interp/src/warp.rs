//! Schedules the lanes of one warp: the earliest run first, and those that meet go on together.

use smallvec::SmallVec;
use warploom_ir::{Op, WARP_SIZE, WarpOp};

use crate::FaultKind;
use crate::exchange::Exchange;
use crate::execute::{Context, Executor, Stop, WarpPatience};
use crate::frames::{FrameId, Frames, Position};
use crate::memory::Spaces;
use crate::observer::Step;
use crate::program::{Instr, Kind, Pc, Program, Routine};
use crate::progress::{Activity, Patience};
use crate::registers::{LANES, Mask, Reg, Registers, lanes_of, mask_where};

/// Calls nest at least this deep, whatever the size of the stack.
const MIN_CALL_DEPTH: u32 = 1024;
/// What a call takes of the stack on a GPU, at the least.
const BYTES_PER_CALL: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
enum State {
    Ready,
    /// Runs again when no other lanes can.
    Yielded,
    AtExchange,
    AtBarrier,
}

/// Lanes that stand at the same instruction of the same call.
#[derive(Clone, Copy)]
struct Group {
    lanes: Mask,
    at: Position,
    state: State,
}

/// How a warp's turn has ended.
pub enum Turn {
    Finished,
    /// It can go on, but others should run first.
    Paused(Activity),
    /// All of its threads are at one barrier.
    Arrived(Arrival),
}

#[derive(Clone, Copy)]
pub struct Arrival {
    pub barrier: u32,
    /// The threads that the barrier expects, or 0 for all.
    pub expected: u32,
    pub waits: bool,
    /// The threads for which the predicate of a counting barrier holds.
    pub votes: u32,
}

pub struct Warp {
    first_rank: u32,
    /// The lanes that have not exited.
    alive: Mask,
    /// Empty until the warp first runs.
    groups: SmallVec<[Group; 4]>,
    patience: WarpPatience,
}

impl Warp {
    pub fn new(first_rank: u32, alive: Mask) -> Warp {
        Warp { first_rank, alive, groups: SmallVec::new(), patience: WarpPatience::default() }
    }

    pub fn take_turn(
        &mut self,
        context: &mut Context,
        frames: &mut Frames,
        spaces: &Spaces,
    ) -> Result<Turn, FaultKind> {
        let program = context.program;
        if self.groups.is_empty() {
            self.add(self.alive, frames.enter(&program.kernel, None, self.alive), State::Ready);
        }
        let mut activity = Activity::Computing;
        loop {
            let Some((group, horizon)) = self.take_earliest(frames) else {
                match self.unblock(context, frames, activity)? {
                    Some(turn) => return Ok(turn),
                    None => continue,
                }
            };
            let (stop, lanes, at) = self.execute(context, frames, spaces, group, horizon)?;
            match stop {
                Stop::Horizon => self.add(lanes, at, State::Ready),
                Stop::Split(others, pc) => {
                    self.add(lanes, at, State::Ready);
                    self.add(others, Position { pc, ..at }, State::Ready);
                }
                Stop::YieldToLanes(reason) => {
                    (activity, self.patience.warp) = (reason, Patience::default());
                    self.add(lanes, at, State::Yielded);
                }
                Stop::YieldToWarps(reason) => {
                    self.add(lanes, at, State::Ready);
                    return Ok(Turn::Paused(reason));
                }
                Stop::Call => self.call(context, frames, spaces, lanes, at)?,
                Stop::Return if frames[at.frame].caller.is_some() => self.finish_call(program, frames, lanes, at),
                Stop::Return | Stop::Exit => {
                    activity = Activity::Computing;
                    self.exit(context, frames, lanes, at.frame);
                }
                Stop::Exchange => {
                    self.add(lanes, at, State::AtExchange);
                    self.exchange(context, frames, self.alive);
                }
                Stop::Barrier => self.add(lanes, at, State::AtBarrier),
            }
        }
    }

    /// Lets the threads leave their barrier, with the count of its votes.
    pub fn pass_barrier(&mut self, program: &Program, frames: &mut Frames, votes: u32) {
        for group in &mut self.groups {
            for &result in &instr_at(program, group.at).results {
                frames.registers(group.at.frame, program).fill(result, group.lanes, votes.into());
            }
            (group.at.pc, group.state) = (group.at.pc + 1, State::Ready);
        }
    }

    fn add(&mut self, lanes: Mask, at: Position, state: State) {
        match self.groups.iter_mut().find(|group| group.at == at && group.state == state) {
            Some(group) => group.lanes |= lanes,
            None => self.groups.push(Group { lanes, at, state }),
        }
    }

    fn step(&self, at: Position, lanes: Mask) -> Step {
        Step { site: at.pc, warp: self.first_rank / WARP_SIZE, lanes }
    }

    fn lanes_in(&self, state: State) -> Mask {
        self.groups.iter().filter(|group| group.state == state).fold(0, |lanes, group| lanes | group.lanes)
    }

    fn earliest(&self, frames: &Frames) -> Option<usize> {
        let ready = (0..self.groups.len()).filter(|&index| self.groups[index].state == State::Ready);
        ready.reduce(|a, b| if frames.is_earlier(self.groups[b].at, self.groups[a].at) { b } else { a })
    }

    /// Removes the group that runs next, and says where it catches up with another.
    fn take_earliest(&mut self, frames: &Frames) -> Option<(Group, Pc)> {
        let group = self.groups.remove(self.earliest(frames)?);
        let next = self.earliest(frames).map(|index| self.groups[index].at);
        if next.is_none() && self.lanes_in(State::Yielded) == 0 {
            self.patience.lanes = Patience::default();
        }
        Some((group, next.map_or(Pc::MAX, |next| frames.horizon(group.at.frame, next))))
    }

    /// Returns why the lanes stopped, and which of them stand where.
    fn execute(
        &mut self,
        context: &mut Context,
        frames: &mut Frames,
        spaces: &Spaces,
        Group { lanes, at, .. }: Group,
        horizon: Pc,
    ) -> Result<(Stop, Mask, Position), FaultKind> {
        let private_start = frames[at.frame].private_start;
        let registers = frames.registers(at.frame, context.program);
        let (patience, first_rank) = (&mut self.patience, self.first_rank);
        let mut executor =
            Executor { context, spaces, registers, patience, private_start, first_rank, lanes, pc: at.pc };
        let stop = executor.run(horizon)?;
        Ok((stop, executor.lanes, Position { pc: executor.pc, ..at }))
    }

    /// With no lanes ready, ends the turn or makes some ready.
    fn unblock(
        &mut self,
        context: &mut Context,
        frames: &mut Frames,
        activity: Activity,
    ) -> Result<Option<Turn>, FaultKind> {
        if self.alive == 0 {
            return Ok(Some(Turn::Finished));
        }
        if self.lanes_in(State::Yielded) != 0 {
            for group in std::mem::take(&mut self.groups) {
                self.add(group.lanes, group.at, if group.state == State::Yielded { State::Ready } else { group.state });
            }
            return Ok(Some(Turn::Paused(activity)));
        }
        if self.lanes_in(State::AtExchange) != 0 {
            // The masks name lanes that will never come. Much code does that and gets away with it on a GPU.
            self.exchange(context, frames, 0);
            return Ok(None);
        }
        let arrivals: SmallVec<[_; 4]> =
            self.groups.iter().map(|group| arrival(context.program, frames, group)).collect();
        for (group, arrival) in self.groups.iter().zip(&arrivals) {
            context
                .tell(|observer| observer.arrive(self.step(group.at, group.lanes), arrival.barrier, arrival.expected));
        }
        if arrivals.iter().any(|arrival| arrival.barrier != arrivals[0].barrier) {
            return Err(FaultKind::Deadlock);
        }
        Ok(Some(Turn::Arrived(Arrival { votes: arrivals.iter().map(|arrival| arrival.votes).sum(), ..arrivals[0] })))
    }

    fn call(
        &mut self,
        context: &mut Context,
        frames: &mut Frames,
        spaces: &Spaces,
        mut pending: Mask,
        at: Position,
    ) -> Result<(), FaultKind> {
        let program = context.program;
        let max_depth = MIN_CALL_DEPTH.max(context.launch.stack_bytes / BYTES_PER_CALL);
        context.poll()?;
        while let Some(leader) = lanes_of(pending).next() {
            context.progress.mark(self.first_rank + leader as u32);
            let (routine, args, same_target) = callee(program, frames, at, leader)?;
            let lanes = pending & same_target;
            pending &= !lanes;
            let entry = frames.enter(routine, Some(at), lanes);
            if frames[entry.frame].depth > max_depth || frames[entry.frame].private_end > spaces.private.bytes {
                return Err(FaultKind::StackOverflow);
            }
            pass(program, frames, lanes, (at.frame, args), (entry.frame, &routine.params));
            self.add(lanes, entry, State::Ready);
        }
        Ok(())
    }

    fn finish_call(&mut self, program: &Program, frames: &mut Frames, lanes: Mask, at: Position) {
        let Some(call) = frames.leave(at.frame, lanes) else { return };
        let (values, results) = (&instr_at(program, at).args, &instr_at(program, call).results);
        pass(program, frames, lanes, (at.frame, values), (call.frame, results));
        self.add(lanes, Position { pc: call.pc + 1, ..call }, State::Ready);
    }

    fn exit(&mut self, context: &mut Context, frames: &mut Frames, lanes: Mask, mut frame: FrameId) {
        while let Some(call) = frames.leave(frame, lanes) {
            frame = call.frame;
        }
        self.alive &= !lanes;
        if self.lanes_in(State::AtExchange) != 0 {
            self.exchange(context, frames, self.alive);
        }
    }

    /// Completes the warp operations that lack none of the `awaited` lanes.
    fn exchange(&mut self, context: &mut Context, frames: &mut Frames, awaited: Mask) {
        let (program, mut exchange) = (context.program, Exchange::new());
        for group in self.groups.iter().filter(|group| group.state == State::AtExchange) {
            exchange.join(instr_at(program, group.at), &frames.registers(group.at.frame, program), group.lanes);
        }
        let done = exchange.complete(awaited, |op, team, members| {
            let group = self.groups.iter().find(|group| group.lanes & team != 0).expect("a team's lanes are waiting");
            context.tell(|observer| observer.exchange(self.step(group.at, team | members & !self.alive), op));
        });
        for Group { lanes, at, state } in std::mem::take(&mut self.groups) {
            if lanes & !done != 0 {
                self.add(lanes & !done, at, state);
            }
            if lanes & done != 0 {
                let (instr, mut registers) = (instr_at(program, at), frames.registers(at.frame, program));
                for &result in &instr.results {
                    carry_marks(&mut registers, instr, at.pc, lanes & done);
                    registers.set_each(result, lanes & done, |lane| exchange.results[lane]);
                }
                self.add(lanes & done, Position { pc: at.pc + 1, ..at }, State::Ready);
            }
        }
    }
}

fn instr_at(program: &Program, at: Position) -> &Instr {
    &program.code[at.pc as usize]
}

/// A shuffle moves undefined bits, and a vote or a reduction computes with them.
fn carry_marks(registers: &mut Registers, instr: &Instr, pc: Pc, lanes: Mask) {
    let (value, result) = (instr.args[1], instr.results[0]);
    let Some(marked) = lanes_of(registers.marks.lanes(value) & lanes).next() else { return };
    let first = registers.marks.get(value, marked);
    for lane in lanes_of(lanes) {
        let mark = match instr.kind {
            Kind::Op(Op::Warp(WarpOp::Shuffle)) => {
                registers.marks.get(value, registers.get(instr.args[2], lane) as usize % LANES)
            }
            Kind::Op(Op::Warp(WarpOp::Ballot)) => first.computed(pc, (registers.marks.lanes(value) & lanes).into()),
            _ => first.computed(pc, result.ty.mask()),
        };
        registers.marks.set(result, lane, mark);
    }
}

/// The function that a lane calls, its arguments, and the lanes that call the same one.
fn callee<'p>(
    program: &'p Program,
    frames: &mut Frames,
    at: Position,
    lane: usize,
) -> Result<(&'p Routine, &'p [Reg], Mask), FaultKind> {
    let instr = instr_at(program, at);
    if let Kind::Op(Op::Call(id)) = instr.kind {
        return Ok((&program.routines[id], &instr.args, !0));
    }
    let pointers = frames.registers(at.frame, program).get_all(instr.args[0]);
    let (address, args) = (pointers[lane], &instr.args[1..]);
    let types = |regs: &'p [Reg]| regs.iter().map(|reg| reg.ty);
    let routine = (program.address_taken.iter().find(|id| id.address() == address))
        .map(|&id| &program.routines[id])
        .filter(|routine| types(&routine.params).eq(types(args)))
        .filter(|routine| instr.results.is_empty() || types(&instr.results).eq(routine.returns.iter().copied()));
    Ok((routine.ok_or(FaultKind::BadCall { address })?, args, mask_where(|other| pointers[other] == address)))
}

/// Copies arguments or results from one frame to another.
fn pass(program: &Program, frames: &mut Frames, lanes: Mask, from: (FrameId, &[Reg]), to: (FrameId, &[Reg])) {
    for (&source, &target) in from.1.iter().zip(to.1) {
        let values = frames.registers(from.0, program).get_all(source);
        frames.registers(to.0, program).set_each(target, lanes, |lane| values[lane]);
        for lane in lanes_of(frames.registers(from.0, program).marks.lanes(source) & lanes) {
            let mark = frames.registers(from.0, program).marks.get(source, lane);
            frames.registers(to.0, program).marks.set(target, lane, mark);
        }
    }
}

fn arrival(program: &Program, frames: &mut Frames, group: &Group) -> Arrival {
    let (instr, registers) = (instr_at(program, group.at), frames.registers(group.at.frame, program));
    let operand = |index: usize| registers.get(instr.args[index], group.lanes.trailing_zeros() as usize) as u32;
    let (barrier, expected, waits, predicate) = match instr.kind {
        Kind::Op(Op::NamedBarrier { waits }) => (operand(0), operand(1), waits, instr.args.get(2)),
        _ => (0, 0, true, instr.args.first()),
    };
    let votes = predicate.map_or(0, |&predicate| (registers.holds(predicate) & group.lanes).count_ones());
    Arrival { barrier, expected, waits, votes }
}
