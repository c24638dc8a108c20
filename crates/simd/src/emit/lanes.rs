//! What goes lane by lane: gathers, scatters, and loops over the active lanes.

use warploom_ir::*;

use super::address::Indexed;
use super::memory::Movement;
use super::values::Held;
use super::{Emitter, Mask};
use crate::llvm::{Ty, Val};

impl Emitter<'_> {
    /// Runs `body` for each active lane in turn, on that lane's element of each input that is a vector. Gathers what
    /// it returns into vectors.
    pub fn for_each_lane(
        &mut self,
        inputs: &[Val],
        outputs: &[Ty],
        mut body: impl FnMut(&mut Self, &[Val]) -> Held,
    ) -> Held {
        if self.width == 1 {
            return body(self, inputs);
        }
        let buffers: Held =
            (0..inputs.len() + outputs.len()).map(|number| self.frame.buffer(self.code, number)).collect();
        let (input_buffers, output_buffers) = buffers.split_at(inputs.len());
        for (&input, &buffer) in inputs.iter().zip(input_buffers).filter(|(input, _)| input.ty.lanes > 1) {
            self.code.store(input, buffer);
        }
        let (active, top, done) = (self.active_bits(), self.code.label(), self.code.label());
        let waiting = self.code.var_with(active);
        self.code.place(top);
        let left = self.code.get(waiting);
        let lane = self.code.count_zeros("cttz", left);
        let element_of = |(&input, &buffer): (&Val, &Val)| {
            let pointer = self.code.index(buffer, input.ty.bytes(), lane);
            if input.ty.lanes > 1 { self.code.load(input.ty.scalar(), pointer) } else { input }
        };
        let elements: Held = inputs.iter().zip(input_buffers).map(element_of).collect();
        for (result, &buffer) in body(self, &elements).into_iter().zip(output_buffers) {
            let pointer = self.code.index(buffer, result.ty.bytes(), lane);
            self.code.store(result, pointer);
        }
        let below = self.code.binary_with("add", left, -1);
        let left = self.code.binary("and", left, below);
        self.code.set(waiting, left);
        let more = self.code.compare_with("icmp ne", left, 0);
        self.code.branch(more, top, done);
        self.code.place(done);
        let read_back = |(ty, &buffer): (&Ty, &Val)| {
            let vector = self.code.load(ty.with_lanes(self.width), buffer);
            self.code.pure(vector.ty, format!("freeze {vector}"))
        };
        outputs.iter().zip(output_buffers).map(read_back).collect()
    }

    /// [`Emitter::for_each_lane`] with one result.
    pub fn map_lanes(&mut self, inputs: &[Val], output: Ty, mut body: impl FnMut(&mut Self, &[Val]) -> Val) -> Val {
        self.for_each_lane(inputs, &[output], |emitter, elements| [body(emitter, elements)].into_iter().collect())[0]
    }

    pub fn move_lanes(&mut self, movement: &Movement, indexed: &Indexed) -> Held {
        let Movement { transfer, element, stored } = *movement;
        let (base, indices) = self.base_and_indices(transfer.access.space, indexed);
        let in_hardware = match transfer.is_store {
            true => self.target.can_scatter(element.bytes()),
            false => self.target.can_gather(element.bytes()),
        };
        if in_hardware || self.mask == Mask::Full {
            return (0..transfer.count)
                .filter_map(|part| self.move_part(movement, part, base, indices, indexed.scale))
                .collect();
        }
        let outputs = vec![element; if transfer.is_store { 0 } else { transfer.count as usize }];
        self.for_each_lane(&[&[indices], stored].concat(), &outputs, |emitter, elements| {
            let pointer = emitter.code.index(base, indexed.scale, elements[0]);
            emitter.write_parts(transfer, &elements[1..], pointer);
            let read_part = |part: usize| {
                let pointer = emitter.code.offset(pointer, part as i64 * i64::from(element.bytes()));
                emitter.read(transfer, element, pointer)
            };
            (0..outputs.len()).map(read_part).collect()
        })
    }

    /// One gather or scatter. LLVM unrolls it if the machine lacks the instruction.
    fn move_part(&mut self, movement: &Movement, part: u32, base: Val, indices: Val, scale: u32) -> Option<Val> {
        let base = self.code.offset(base, i64::from(part * movement.element.bytes()));
        let pointers = self.code.index(base, scale, indices);
        let active = match self.mask {
            Mask::Full => self.code.constant(Ty::BOOL.with_lanes(self.width), 1),
            Mask::Lanes(lanes) => self.unpack(lanes),
        };
        let ty = movement.element.with_lanes(self.width);
        let name = |kind| format!("masked.{kind}.{}.{}", ty.suffix(), pointers.ty.suffix());
        if let Some(&values) = movement.stored.get(part as usize) {
            let call = self.code.intrinsic_call(&name("scatter"), None, &[values, pointers, active]);
            self.code.effect(call);
            return None;
        }
        let zero = self.code.constant(ty, 0);
        let call = self.code.intrinsic_call(&name("gather"), Some(ty), &[pointers, active, zero]);
        Some(self.code.reading(ty, call))
    }

    pub fn service(&mut self, service: Service, inst: &InstData) {
        let args: Held = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let record = self.frame.spare(self.code);
        let results =
            self.map_lanes(&args, Ty::I64, |emitter, args| emitter.frame.service(emitter.code, service, args, record));
        if let Some(&result) = inst.results.first() {
            let narrowed = self.code.resize(results, self.func.ty(result).bits(), false);
            self.bind(result, narrowed);
        }
    }
}
