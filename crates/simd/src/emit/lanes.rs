//! Loops over the active lanes.

use warploom_ir::*;

use super::Emitter;
use super::values::Held;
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

    /// All lanes of a vector. A load from a buffer is cheaper than an extraction, and `volatile` keeps it a load.
    pub fn take_apart(&mut self, vector: Val, buffer: usize) -> Vec<Val> {
        if vector.ty.lanes == 1 {
            return vec![vector; self.width as usize];
        }
        let (buffer, element) = (self.frame.buffer(self.code, buffer), vector.ty.scalar());
        self.code.store(vector, buffer);
        let load = |lane: u32| {
            let pointer = self.code.offset(buffer, (lane * element.bytes()).into());
            self.code.reading(element, format!("load volatile {element}, {pointer}"))
        };
        (0..self.width).map(load).collect()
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
