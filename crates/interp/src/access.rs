//! Carries out loads, stores and atomics, and shows them to the observer first.

use smallvec::SmallVec;
use warploom_ir::{Access, AtomicOp, Space, Type, eval};

use crate::FaultKind;
use crate::execute::Executor;
use crate::memory;
use crate::observer::{AccessKind, Step, WarpAccess};
use crate::program::Instr;
use crate::registers::{LANES, Mask, Reg, lanes_of, mask_where};

impl Executor<'_, '_> {
    pub fn load(&mut self, access: Access, instr: &Instr) -> Result<(), FaultKind> {
        let (ty, offsets) = element_offsets(&instr.results);
        let mut addresses = self.registers.get_all(instr.args[0]);
        let lanes = self.prepare(&mut addresses, AccessKind::Load, access.space, &instr.results, &[])?;
        let leader = lanes.trailing_zeros() as usize;
        let is_uniform = lanes == self.lanes && instr.args[0].is_constant() && access.space != Space::Local;
        let (progress, first_rank) = (&mut *self.context.progress, self.first_rank);
        progress.has_polled |= access.volatile;
        for (&result, offset) in instr.results.iter().zip(offsets) {
            let mut load = |lane: usize| {
                progress.mark(first_rank + lane as u32);
                // SAFETY: `prepare` has checked all but global addresses, for which the caller of `run` answers.
                unsafe { memory::load(addresses[lane] + offset, ty) }
            };
            if is_uniform {
                self.registers.fill(result, lanes, load(leader));
            } else if lanes == Mask::MAX && ty == Type::I32 && access.space == Space::Shared {
                // SAFETY: `prepare` has checked the addresses.
                let words =
                    std::array::from_fn(
                        |lane| unsafe { memory::load(addresses[lane].wrapping_add(offset), Type::I32) } as u32,
                    );
                self.registers.write(result, &words, lanes);
            } else {
                self.registers.set_each(result, lanes, load);
            }
        }
        self.finish_reading(instr, lanes, access.volatile);
        Ok(())
    }

    pub fn store(&mut self, access: Access, instr: &Instr) -> Result<(), FaultKind> {
        let regs = &instr.args[1..];
        let (ty, offsets) = element_offsets(regs);
        let values: SmallVec<[_; 4]> = regs.iter().map(|&reg| self.registers.get_all(reg)).collect();
        let mut addresses = self.registers.get_all(instr.args[0]);
        let lanes = self.prepare(&mut addresses, AccessKind::Store, access.space, regs, &values)?;
        self.context.progress.has_published |= access.space != Space::Local;
        for (values, offset) in values.iter().zip(offsets) {
            for lane in lanes_of(lanes) {
                self.mark(lane);
                // SAFETY: as for a load.
                unsafe { memory::store(addresses[lane] + offset, ty, values[lane]) };
            }
        }
        Ok(())
    }

    pub fn atomic(&mut self, op: AtomicOp, space: Space, instr: &Instr) -> Result<(), FaultKind> {
        let (operand, new) = (instr.args[1], instr.args[instr.args.len() - 1]);
        let mut addresses = self.registers.get_all(instr.args[0]);
        let lanes = self.prepare(&mut addresses, AccessKind::Atomic(op), space, &[operand], &[])?;
        self.context.progress.has_polled = true;
        for lane in lanes_of(lanes) {
            self.mark(lane);
            let operands = [operand, new].map(|reg| self.registers.get(reg, lane));
            let change = |old| eval::atomic(op, operand.ty, old, operands[0], operands[1]);
            // SAFETY: as for a load.
            let (before, after) = unsafe { memory::update(addresses[lane], operand.ty, change) };
            self.context.progress.has_published |= before != after;
            self.set_results(instr, lane, before);
        }
        self.finish_reading(instr, lanes, true);
        Ok(())
    }

    /// Checks the addresses of an access and turns them into the host's. `moved` are the registers that it moves.
    /// Returns the lanes that take part.
    #[inline(always)]
    fn prepare(
        &mut self,
        addresses: &mut [u64; LANES],
        kind: AccessKind,
        space: Space,
        moved: &[Reg],
        values: &[[u64; LANES]],
    ) -> Result<Mask, FaultKind> {
        let bytes = u64::from(moved[0].ty.bytes()) * moved.len() as u64;
        let is_observed = self.context.observer.is_some();
        let lanes = if is_observed { self.show(kind, space, moved, values, addresses) } else { self.lanes };
        if space == Space::Shared && self.spaces.resolve_shared(addresses, bytes, lanes) {
            return Ok(lanes);
        }
        if kind == AccessKind::Load
            && matches!(space, Space::Generic | Space::Global)
            && self.spaces.are_global(addresses)
            && memory::are_aligned(addresses, bytes)
        {
            return Ok(lanes);
        }
        for lane in lanes_of(lanes) {
            let rank = self.mark(lane);
            let (reached, address) = self.spaces.resolve(space, addresses[lane], bytes, rank)?;
            if kind != AccessKind::Load && matches!(reached, Space::Global | Space::Const) {
                self.context.supervisor.before_write(address, bytes as usize);
            }
            addresses[lane] = address;
        }
        Ok(lanes)
    }

    /// Returns the lanes that the observer lets through.
    fn show(
        &mut self,
        kind: AccessKind,
        named: Space,
        moved: &[Reg],
        values: &[[u64; LANES]],
        addresses: &mut [u64; LANES],
    ) -> Mask {
        let (step, spaces, first_rank) = (self.here(), self.spaces, self.first_rank);
        let Some(observer) = &mut self.context.observer else { return step.lanes };
        let undefined = &mut self.context.undefined;
        undefined.lanes = 0;
        if kind == AccessKind::Store {
            self.registers.marks.store(moved, step.lanes, undefined);
        }
        let (element, bytes) = (moved[0].ty, moved[0].ty.bytes() * moved.len() as u32);
        let mut show = |lanes, space, addresses: &mut [u64; LANES]| {
            let (step, window) = (Step { lanes, ..step }, if space == Space::Shared { spaces.shared.start } else { 0 });
            let mut access = WarpAccess { step, kind, space, element, bytes, addresses, window, values, undefined };
            observer.access(&mut access);
            access.step.lanes
        };
        if named != Space::Generic {
            return show(step.lanes, named, addresses);
        }
        if spaces.are_global(addresses) {
            return show(step.lanes, Space::Global, addresses);
        }
        let (mut pending, mut allowed) = (step.lanes, 0);
        while let Some(leader) = lanes_of(pending).next() {
            let space = spaces.classify(addresses[leader]);
            let lanes = pending & mask_where(|lane| spaces.classify(addresses[lane]) == space);
            let start = |lane: usize| spaces.window(space, first_rank + lane as u32).map_or(0, |window| window.start);
            let mut offsets = std::array::from_fn(|lane| addresses[lane].wrapping_sub(start(lane)));
            allowed |= show(lanes, space, &mut offsets);
            lanes_of(lanes).for_each(|lane| addresses[lane] = offsets[lane].wrapping_add(start(lane)));
            pending &= !lanes;
        }
        allowed
    }

    /// `lanes` are those that have read memory.
    #[inline(always)]
    fn finish_reading(&mut self, instr: &Instr, lanes: Mask, polls: bool) {
        let step = self.here();
        let Some(observer) = &mut self.context.observer else { return };
        if polls {
            observer.polled(step);
        }
        if lanes != self.lanes {
            instr.results.iter().for_each(|&result| self.registers.set_each(result, self.lanes & !lanes, |_| 0));
        }
        self.registers.marks.load(&instr.results, &self.context.undefined);
    }
}

/// The type of the values that an access moves, and where each lies.
fn element_offsets(values: &[Reg]) -> (Type, impl Iterator<Item = u64>) {
    let ty = values[0].ty;
    (ty, (0..).map(move |index| index * u64::from(ty.bytes())))
}
