//! Accesses that stay within their arrays and cannot race.

use warploom_ir::BinaryOp::*;
use warploom_ir::{
    self as ir, AtomicOp, Axis, Condition, Conversion, Op, Scope, SlotData, Space, Special, Type, Value,
};

use super::Lowering;
use crate::SCALAR_BYTES;
use crate::script::{Access, Array, ArrayId, Bound, Layout, Role, Variable, touches};

/// The operand of all counting atomics on a tally. They commute only if it is the same.
const COUNTER_LIMIT: u64 = 21;

/// The byte that fills a tally at first.
pub fn tally_start(op: AtomicOp) -> u8 {
    if matches!(op, AtomicOp::And | AtomicOp::UMin) { 0xff } else { 0 }
}

struct Pointer {
    space: Space,
    address: Value,
    /// Whether the address is valid, if it need not be.
    guard: Option<Value>,
}

impl Lowering<'_> {
    /// Each function fills its private arrays, and the kernel the shared ones.
    pub fn initialise_arrays(&mut self) {
        let mut has_shared = false;
        for (id, &array) in self.script.arrays.iter().enumerate() {
            if array.space == Space::Local && touches(&self.script.functions[self.index], id) {
                let slot = SlotData { bytes: array.rows * array.cell_bytes, align: array.cell_bytes };
                self.slots[id] = Some(self.b.func.slots.push(slot));
                self.fill(id, array);
            } else if array.space == Space::Shared && self.index == 0 && self.script.uses(id) {
                has_shared |= array.role != Role::Owned;
                self.fill(id, array);
            }
        }
        if has_shared {
            self.barrier();
        }
    }

    fn fill(&mut self, id: ArrayId, array: Array) {
        let ty = Type::from_bits(8 * array.cell_bytes).unwrap_or(Type::I64);
        let rank = self.b.special(Special::ThreadRank);
        let rank = self.b.resize(rank, ty, false);
        for row in 0..u64::from(array.rows) {
            let value = match array.role {
                Role::Tally(op) => self.b.constant(ty, u64::from_le_bytes([tally_start(op); 8])),
                _ => self.b.binary_with(Add, rank, 100 * row),
            };
            let row = self.b.constant(Type::I32, row);
            let cell = self.own_cell(array, row);
            let mut args = vec![self.address(id, array.space, cell, false, 0)];
            args.resize(1 + (array.cell_bytes / ty.bytes()) as usize, value);
            self.b.inst(Op::Store(ir::Access::plain(array.space)), &args, &[]);
        }
    }

    pub fn load(&mut self, access: Access, values: &[Value], variable: Variable) {
        let is_own = self.script.arrays[access.arrays[0]].role == Role::Owned;
        let Pointer { space, address, guard } = self.pointer(access, values, is_own);
        self.guarded(guard, |this| {
            let op = Op::Load(ir::Access { space, volatile: access.is_volatile, atomic: false });
            let elements = this.b.inst(op, &[address], &vec![access.ty; access.count as usize]);
            let mixed = elements[1..].iter().fold(elements[0], |mixed, &element| {
                let scaled = this.b.binary_with(Mul, mixed, 31);
                this.b.binary(Add, scaled, element)
            });
            this.assign(variable, mixed);
        });
    }

    pub fn poll(&mut self, access: Access, values: &[Value]) {
        const ROUNDS_PER_PATIENCE: u64 = 50;
        let Pointer { space, address, guard } = self.pointer(access, values, false);
        self.guarded(guard, |this| {
            let (left, [again, after]) = (this.ssa.declare(Type::I32), this.blocks());
            let patience = this.b.binary_with(And, values[2], 3);
            let rounds = this.b.binary_with(Mul, patience, ROUNDS_PER_PATIENCE);
            this.set(left, rounds);
            this.go_on_in(again);
            let read = Op::Load(ir::Access { space, volatile: true, atomic: false });
            let [first, second] = [(); 2].map(|()| this.b.value(read, &[address], access.ty));
            let before = this.get(left);
            let fewer = this.b.binary_with(Sub, before, 1);
            this.set(left, fewer);
            let tests = [this.b.compare(Condition::Eq, first, second), this.b.compare_with(Condition::Ne, before, 0)];
            let goes_on = this.b.binary(And, tests[0], tests[1]);
            this.b.branch(goes_on, again, after);
            this.b.block = after;
        });
    }

    pub fn store(&mut self, access: Access, values: &[Value]) {
        let Pointer { space, address, guard } = self.pointer(access, values, true);
        let (op, args) = (
            Op::Store(ir::Access { space, volatile: access.is_volatile, atomic: false }),
            [&[address], &values[2..]].concat(),
        );
        self.guarded(guard, |this| _ = this.b.inst(op, &args, &[]));
    }

    pub fn update(&mut self, access: Access, op: AtomicOp, values: &[Value], variable: Variable) {
        let pointer = self.pointer(access, values, true);
        let operands = &values[2..if op == AtomicOp::CompareExchange { 4 } else { 3 }];
        self.guarded(pointer.guard, |this| {
            let old = this.atomic(op, &pointer, operands);
            this.assign(variable, old);
        });
    }

    pub fn tally(&mut self, access: Access, values: &[Value], by_retrying: bool) {
        let Role::Tally(op) = self.script.arrays[access.arrays[0]].role else { return };
        let operand = match op {
            AtomicOp::Increment | AtomicOp::Decrement => self.b.constant(access.ty, COUNTER_LIMIT),
            // Sums of ones and zeros are exact, and so the same in any order.
            AtomicOp::FAdd => {
                let bit = self.b.binary_with(And, values[2], 1);
                self.b.convert(Conversion::UnsignedToFloat, bit, access.ty)
            }
            _ => values[2],
        };
        let pointer = self.pointer(access, values, false);
        self.guarded(pointer.guard, |this| match op.as_binary().filter(|_| by_retrying) {
            Some(op) => this.retry(op, &pointer, operand),
            None => _ = this.atomic(op, &pointer, &[operand]),
        });
    }

    fn atomic(&mut self, op: AtomicOp, pointer: &Pointer, operands: &[Value]) -> Value {
        let (args, ty) = ([&[pointer.address], operands].concat(), self.b.ty(operands[0]));
        self.b.value(Op::Atomic(op, pointer.space, Scope::Device), &args, ty)
    }

    /// Applies the operation in a compare-and-exchange loop.
    fn retry(&mut self, op: ir::BinaryOp, pointer: &Pointer, operand: Value) {
        let ty = self.b.ty(operand);
        let (seen, guess, [again, after]) = (self.ssa.declare(ty), self.b.constant(ty, 0), self.blocks());
        self.set(seen, guess);
        self.go_on_in(again);
        let expected = self.get(seen);
        let new = self.b.binary(op, expected, operand);
        let old = self.atomic(AtomicOp::CompareExchange, pointer, &[expected, new]);
        self.set(seen, old);
        let has_failed = self.b.compare(Condition::Ne, old, expected);
        self.b.branch(has_failed, again, after);
        self.b.block = after;
    }

    /// The values start with the index and the choice of array. With `is_own`, the index picks one of the thread's cells.
    fn pointer(&mut self, access: Access, values: &[Value], is_own: bool) -> Pointer {
        let [first, second] = access.arrays;
        let pointer = self.pointer_into(first, access, values[0], is_own);
        if first == second {
            return pointer;
        }
        let other = self.pointer_into(second, access, values[0], is_own);
        Pointer { address: self.b.select(values[1], pointer.address, other.address), ..pointer }
    }

    fn pointer_into(&mut self, id: ArrayId, access: Access, index: Value, is_own: bool) -> Pointer {
        let array = self.script.arrays[id];
        let space = if access.is_generic { Space::Generic } else { array.space };
        let (cell, is_signed, start, guard) = if is_own {
            let row = self.bounded(index, array.rows, access.bound);
            (self.own_cell(array, row), access.is_signed, 0, None)
        } else if let Bound::Guard(start) = access.bound {
            let guard = self.is_within(index, access.is_signed, start, self.script.cells(array));
            (index, access.is_signed, start, Some(guard))
        } else {
            (self.bounded(index, self.script.cells(array), access.bound), false, 0, None)
        };
        let offset = i64::from(access.offset) - start * i64::from(array.cell_bytes);
        Pointer { space, address: self.address(id, space, cell, is_signed, offset), guard }
    }

    fn is_within(&mut self, index: Value, is_signed: bool, start: i64, cells: u32) -> Value {
        let ty = if start == 0 { self.b.ty(index).max(Type::I32) } else { Type::I64 };
        let index = self.b.resize(index, ty, is_signed);
        let distance = if start == 0 { index } else { self.b.binary_with(Sub, index, start as u64) };
        self.b.compare_with(Condition::ULt, distance, cells.into())
    }

    /// An unsigned number below the limit.
    fn bounded(&mut self, index: Value, limit: u32, bound: Bound) -> Value {
        let (ty, limit) = (self.b.ty(index), u64::from(limit));
        if limit > ty.mask() || self.b.func.as_constant(index).is_some_and(|index| index < limit) {
            return index;
        }
        match bound {
            Bound::Mask => self.b.binary_with(And, index, (1 << limit.ilog2()) - 1),
            Bound::Clamp if limit <= ty.mask() / 2 => {
                let positive = self.b.binary_with(SMax, index, 0);
                self.b.binary_with(SMin, positive, limit - 1)
            }
            _ => self.b.binary_with(URem, index, limit),
        }
    }

    /// The cell in one of the array's rows that belongs to this thread.
    fn own_cell(&mut self, array: Array, row: Value) -> Value {
        let row = self.b.resize(row, Type::I32, false);
        if array.space == Space::Local {
            return row;
        }
        let (number, threads) = self.thread_number(array);
        let column = match array.layout {
            Layout::Contiguous | Layout::Transposed => number,
            Layout::Reversed => {
                let last = self.b.binary_with(Sub, threads, 1);
                self.b.binary(Sub, last, number)
            }
            Layout::Rotated(by) => {
                let shifted = self.b.binary_with(Add, number, by.into());
                self.b.binary(URem, shifted, threads)
            }
            Layout::Strided => {
                let rows = self.b.constant(Type::I32, array.rows.into());
                return self.multiply_add(number, rows, row);
            }
        };
        self.multiply_add(row, threads, column)
    }

    /// The thread's number among those that share the array, and their count.
    fn thread_number(&mut self, array: Array) -> (Value, Value) {
        let axes = if matches!(array.layout, Layout::Transposed) {
            [Axis::X, Axis::Y, Axis::Z]
        } else {
            [Axis::Z, Axis::Y, Axis::X]
        };
        let blocks =
            axes.into_iter().filter(|&axis| array.space == Space::Global && self.script.grid[axis as usize] > 1);
        let threads = axes.into_iter().filter(|&axis| axis == Axis::X || self.script.block[axis as usize] > 1);
        let digits: Vec<_> = (blocks.map(|axis| [Special::BlockIndex(axis), Special::GridSize(axis)]))
            .chain(threads.map(|axis| [Special::ThreadIndex(axis), Special::BlockSize(axis)]))
            .map(|digit| digit.map(|special| self.b.special(special)))
            .collect();
        digits[1..].iter().fold(digits[0].into(), |(number, count), &[digit, base]| {
            (self.multiply_add(number, base, digit), self.b.binary(Mul, count, base))
        })
    }

    fn multiply_add(&mut self, a: Value, b: Value, c: Value) -> Value {
        let product = self.b.binary(Mul, a, b);
        self.b.binary(Add, product, c)
    }

    fn address(&mut self, id: ArrayId, space: Space, cell: Value, is_signed: bool, offset: i64) -> Value {
        let array = self.script.arrays[id];
        let own_type = array.space.address_type();
        let mut base = match (self.array_variables[id], self.slots[id]) {
            (Some(variable), _) => self.b.value(Op::VariableAddress(variable), &[], own_type),
            (_, Some(slot)) => self.b.value(Op::SlotAddress(slot), &[], own_type),
            _ if array.space == Space::Param => self.b.constant(own_type, 0),
            _ => self.param(own_type, (SCALAR_BYTES + 8 * id) as u32),
        };
        let ty = space.address_type();
        if ty != own_type {
            base = self.b.value(Op::ToGeneric(array.space), &[base], ty);
        }
        let (cell, size) = (self.b.resize(cell, ty, is_signed), self.b.constant(ty, array.cell_bytes.into()));
        let address = self.multiply_add(cell, size, base);
        if offset == 0 { address } else { self.b.binary_with(Add, address, offset as u64) }
    }
}
