//! Loads and stores.

use warploom_ir::*;

use super::address::Indexed;
use super::values::{Held, Lane};
use super::{Emitter, Mask};
use crate::Target;
use crate::abi::SLACK_BYTES;
use crate::access::{Method, Transfer, Window};
use crate::analysis::Affine;
use crate::llvm::{Ty, Val};

/// A transfer, with the vectors that it stores or the type that it loads.
pub struct Movement<'a> {
    pub transfer: Transfer,
    pub element: Ty,
    pub stored: &'a [Val],
}

impl Emitter<'_> {
    pub fn load(&mut self, inst: &InstData, transfer: Transfer) {
        let element = self.element_type(inst.results[0]);
        if let Some(shape) = self.analysis.shape(inst.results[0]).exact() {
            return self.load_scalars(inst, transfer, element, shape);
        }
        let loaded = self.move_vectors(&Movement { transfer, element, stored: &[] });
        inst.results.iter().zip(loaded).for_each(|(&result, vector)| self.bind(result, vector));
    }

    fn load_scalars(&mut self, inst: &InstData, transfer: Transfer, element: Ty, shape: &Affine) {
        let space = transfer.access.space;
        inst.results.iter().for_each(|&result| self.held[result].clear());
        for run in shape.runs() {
            let pointer = self.lane_pointer(space, transfer.address, Lane::Fixed(run.start));
            let pointer = self.harmless_if_idle(pointer, run);
            for (part, &result) in (0..).zip(&inst.results) {
                let pointer = self.code.offset(pointer, i64::from(part * element.bytes()));
                let offset =
                    self.func.as_constant(transfer.address).map(|start| start + u64::from(part * element.bytes()));
                let value =
                    match offset.filter(|&offset| space == Space::Param && offset < self.frame.param_bytes.into()) {
                        Some(offset) => self.frame.param(self.code, element, offset as usize),
                        None => self.read(transfer, element, pointer),
                    };
                self.held[result].push(value);
            }
        }
    }

    pub fn store(&mut self, inst: &InstData, transfer: Transfer) {
        if inst.args.iter().all(|&arg| self.analysis.is_uniform(arg)) {
            let pointer = self.lane_pointer(transfer.access.space, transfer.address, Lane::Fixed(0));
            let values: Held = inst.args[1..].iter().map(|&arg| self.scalar(arg)).collect();
            return self.write_parts(transfer, &values, pointer);
        }
        let stored: Held = inst.args[1..].iter().map(|&arg| self.vector(arg)).collect();
        let stored: Held = stored.iter().map(|&vector| self.code.bitcast(vector, stored[0].ty)).collect();
        self.move_vectors(&Movement { transfer, element: stored[0].ty.scalar(), stored: &stored });
    }

    pub fn read(&mut self, transfer: Transfer, ty: Ty, pointer: Val) -> Val {
        match transfer.access.volatile {
            true => self.code.effect_with_result(ty, format!("load volatile {ty}, {pointer}, align 1")),
            false => self.code.load(ty, pointer),
        }
    }

    fn write(&mut self, transfer: Transfer, value: Val, pointer: Val) {
        match transfer.access.volatile {
            true => self.code.effect(format!("store volatile {value}, {pointer}, align 1")),
            false => self.code.store(value, pointer),
        }
    }

    /// Stores one lane's values.
    pub fn write_parts(&mut self, transfer: Transfer, values: &[Val], pointer: Val) {
        for (part, &value) in (0..).zip(values) {
            let pointer = self.code.offset(pointer, i64::from(part * value.ty.bytes()));
            self.write(transfer, value, pointer);
        }
    }

    /// The address of lanes that are all idle may be wild, so they get the stack's.
    fn harmless_if_idle(&mut self, pointer: Val, lanes: std::ops::Range<u32>) -> Val {
        if self.mask == Mask::Full || lanes.len() == self.width as usize {
            return pointer;
        }
        let (is_active, spare) = (self.any_active_in(lanes), self.frame.spare(self.code));
        self.code.select(is_active, pointer, spare)
    }

    /// Returns the vectors loaded, if any.
    fn move_vectors(&mut self, movement: &Movement) -> Held {
        let transfer = movement.transfer;
        let space = transfer.access.space;
        let indexed = Indexed::new(self.func, self.analysis, transfer.address);
        match transfer.method(self.func, self.analysis, self.target.register_lanes()) {
            Method::Windows(shape, windows) if self.can_use(transfer, &windows) => {
                let pointers = self.run_pointers(space, transfer.address, &shape);
                self.move_windows(movement, &shape, &windows, &pointers)
            }
            Method::Tested(shape, windows) if self.can_use(transfer, &windows) => {
                let (base, indices) = self.base_and_indices(space, &indexed);
                let (confirmed, firsts) = self.confirm_steps(indices, &shape);
                let (refuted, done) = (self.code.label(), self.code.label());
                self.code.branch_unless(confirmed, refuted);
                let pointers: Vec<Val> =
                    firsts.iter().map(|&first| self.code.index(base, indexed.scale, first)).collect();
                let loaded = self.move_windows(movement, &shape, &windows, &pointers);
                let results: Vec<_> = loaded.into_iter().map(|vector| self.code.var_with(vector)).collect();
                self.code.jump(done);
                self.code.place(refuted);
                let loaded = self.move_lanes(movement, &indexed);
                results.iter().zip(loaded).for_each(|(&var, vector)| self.code.set(var, vector));
                self.code.place(done);
                results.into_iter().map(|var| self.code.get(var)).collect()
            }
            _ => self.move_lanes(movement, &indexed),
        }
    }

    /// Whether the windows can be moved under the current mask.
    fn can_use(&self, transfer: Transfer, windows: &[Window]) -> bool {
        let is_maskable = |window: &Window| match window.is_broadcast() {
            true => !transfer.is_store,
            false => {
                transfer.is_block_private()
                    || (self.target.can_mask_access(transfer.ty.bytes()) && window.is_disjoint(transfer.count))
            }
        };
        // Before AVX-512, no shuffle takes lanes from all over two registers.
        let is_best_in_pieces =
            |window: &Window| transfer.is_quad() && !window.is_broadcast() && self.target < Target::Avx512;
        match self.mask {
            Mask::Full => !windows.iter().any(is_best_in_pieces),
            Mask::Lanes(_) => windows.iter().all(is_maskable),
        }
    }

    fn move_windows(&mut self, movement: &Movement, shape: &Affine, windows: &[Window], pointers: &[Val]) -> Held {
        let transfer = movement.transfer;
        // With one pointer for the gang, some lane is active and so the rest are within the slack.
        let reach = windows
            .iter()
            .map(|window| window.start.unsigned_abs() + u64::from(window.elements * transfer.ty.bytes()))
            .max();
        let is_near = transfer.is_block_private()
            && pointers.len() == 1
            && reach.is_some_and(|reach| 2 * reach <= SLACK_BYTES as u64);
        let mut parts = vec![Vec::new(); if transfer.is_store { 0 } else { transfer.count as usize }];
        for window in windows {
            let mut pointer = self.code.offset(pointers[(window.lanes.start / shape.run) as usize], window.start);
            if window.is_broadcast() || (transfer.is_block_private() && !is_near) {
                pointer = self.harmless_if_idle(pointer, window.lanes.clone());
            }
            if transfer.is_store {
                self.store_window(movement, window, pointer);
            } else {
                parts
                    .iter_mut()
                    .zip(self.load_window(movement, window, pointer))
                    .for_each(|(parts, part)| parts.push(part));
            }
        }
        parts.iter().map(|parts| self.code.concatenate(parts)).collect()
    }

    fn load_window(&mut self, movement: &Movement, window: &Window, pointer: Val) -> Held {
        let Movement { transfer, element, .. } = *movement;
        if window.is_broadcast() {
            let splat_part = |part: u32| {
                let pointer = self.code.offset(pointer, i64::from(part * element.bytes()));
                let scalar = self.read(transfer, element, pointer);
                self.code.splat(scalar, window.lanes.len() as u32)
            };
            return (0..transfer.count).map(splat_part).collect();
        }
        let ty = element.with_lanes(window.elements);
        let whole = if self.mask == Mask::Full || transfer.is_block_private() {
            self.read(transfer, ty, pointer)
        } else {
            let (wanted, undef) = (self.element_mask(window, transfer.count), self.code.undef(ty));
            let call = self.code.intrinsic_call(
                &format!("masked.load.{}.p0", ty.suffix()),
                Some(ty),
                &[pointer, wanted, undef],
            );
            self.code.reading(ty, call)
        };
        let pick = |part| {
            self.code.shuffle(whole, &window.positions.iter().map(|position| position + part).collect::<Vec<_>>())
        };
        (0..transfer.count).map(pick).collect()
    }

    fn store_window(&mut self, movement: &Movement, window: &Window, pointer: Val) {
        let transfer = movement.transfer;
        if window.is_broadcast() {
            let last: Held =
                movement.stored.iter().map(|&vector| self.code.extract(vector, window.lanes.end - 1)).collect();
            return self.write_parts(transfer, &last, pointer);
        }
        let slices: Held =
            movement.stored.iter().map(|&vector| self.code.slice(vector, window.lanes.clone())).collect();
        let joined = self.code.concatenate(&slices);
        let source =
            |owner: &Option<(u32, u32)>| owner.map_or(0, |(lane, part)| part * window.lanes.len() as u32 + lane);
        let values = self.code.shuffle(joined, &window.owners(transfer.count).iter().map(source).collect::<Vec<_>>());
        if self.mask == Mask::Full && window.is_dense(transfer.count) {
            return self.write(transfer, values, pointer);
        }
        let wanted = self.element_mask(window, transfer.count);
        // Without mask registers a masked store is slow, and no other thread can see this memory rewritten.
        if transfer.is_block_private() && !self.target.has_mask_registers() {
            let old = self.code.load(values.ty, pointer);
            let blended = self.code.select(wanted, values, old);
            return self.write(transfer, blended, pointer);
        }
        let call = self.code.intrinsic_call(
            &format!("masked.store.{}.p0", values.ty.suffix()),
            None,
            &[values, pointer, wanted],
        );
        self.code.effect(call);
    }

    /// Which of the window's elements belong to an active lane.
    fn element_mask(&mut self, window: &Window, count: u32) -> Val {
        let (active, nobody) = (self.lanes_of(self.mask), self.code.constant(self.truth_type(), 0));
        let source = |owner: &Option<(u32, u32)>| owner.map_or(self.width, |(lane, _)| window.lanes.start + lane);
        let sources: Vec<u32> = window.owners(count).iter().map(source).collect();
        let wanted = self.code.shuffle_two(active, nobody, &sources);
        self.unpack(wanted)
    }
}
