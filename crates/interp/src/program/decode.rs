//! Turns a kernel's IR into a [`Program`].

use std::collections::HashMap;
use std::ops::Range;

use bytemuck::Zeroable;
use warploom_ir::cfg::Cfg;
use warploom_ir::{
    self as ir, Block, FuncId, Function, InstData, Kernel, Location, Module, Op, SecondaryMap, SharedLayout, Slot,
    Space, Terminator, Type, Value,
};

use super::allocate::Allocation;
use super::order::{self, Item};
use super::{Edge, Instr, Kind, Layout, Pc, Program, Regs, Routine};
use crate::formulas::Formula;
use crate::marks::Marks;
use crate::registers::{Class, Reg, Registers, Row};

impl Program {
    /// The kernel must have no [`Module::refusal`].
    pub fn new(module: &Module, kernel: &Kernel) -> Program {
        Program::with_layout(module, kernel, &Layout { shared: module.shared_layout(kernel), slot_gap: 0 })
    }

    pub fn with_layout(module: &Module, kernel: &Kernel, Layout { shared, slot_gap }: &Layout) -> Program {
        let mut program = Program { dynamic_shared_offset: shared.dynamic_offset, ..Program::default() };
        let mut constants = HashMap::new();
        for id in module.reachable(kernel.function) {
            let func = &module.functions[id];
            let cfg = Cfg::new(func);
            let decoder = Decoder {
                allocation: Allocation::new(func, &cfg.order),
                program: &mut program,
                constants: &mut constants,
                module,
                shared,
                id,
                func,
                cfg,
                starts: SecondaryMap::new(),
                latches: SecondaryMap::new(),
                slots: SecondaryMap::new(),
            };
            let routine = decoder.decode(if id == kernel.function { *slot_gap } else { 0 });
            program.private_bytes += routine.private_bytes + routine.private_align;
            program.needs_stack |= id != kernel.function && routine.private_bytes > 0;
            program.address_taken.extend(module.function_at(id.address()));
            program.routines[id] = routine;
        }
        program.kernel = program.routines[kernel.function].clone();
        program
    }
}

struct Decoder<'a> {
    program: &'a mut Program,
    constants: &'a mut HashMap<(Type, u64), Reg>,
    module: &'a Module,
    shared: &'a SharedLayout,
    id: FuncId,
    func: &'a Function,
    cfg: Cfg,
    allocation: Allocation,
    starts: SecondaryMap<Block, Pc>,
    latches: SecondaryMap<Block, Pc>,
    slots: SecondaryMap<Slot, u32>,
}

impl Decoder<'_> {
    fn decode(mut self, slot_gap: u64) -> Routine {
        let func = self.func;
        let (slots, private_align) = self.place_slots(slot_gap);
        let items = order::arrange(&self.cfg);
        self.place_blocks(&items);
        for item in items {
            match item {
                Item::Block(block) => {
                    for &inst in &func.blocks[block].insts {
                        self.inst(&func.insts[inst]);
                        *self.program.sources.last_mut().expect("it has just been emitted") = Some((self.id, inst));
                    }
                    self.terminator(block);
                }
                Item::Latch(header) => {
                    let edge = Edge { target: self.starts[header], copies: Box::default() };
                    self.emit(Kind::Jump(edge), &[], &[], func.blocks[header].location);
                }
            }
        }
        let (entry, params) = (self.starts[Function::ENTRY], self.regs(func.params()).into_vec());
        Routine {
            entry,
            params,
            returns: func.returns.clone(),
            rows: self.allocation.rows,
            private_bytes: slots.last().map_or(0, |last| last.end + slot_gap),
            private_align,
            slots,
        }
    }

    /// Returns their places and their alignment.
    fn place_slots(&mut self, gap: u64) -> (Vec<Range<u64>>, u64) {
        let (mut places, mut align) = (Vec::<Range<u64>>::new(), 1);
        let mut placed: SecondaryMap<Slot, bool> = SecondaryMap::new();
        for inst in self.func.live_insts() {
            if let Op::SlotAddress(slot) = self.func.insts[inst].op
                && !std::mem::replace(&mut placed[slot], true)
            {
                let data = self.func.slots[slot];
                let offset =
                    (places.last().map_or(0, |last| last.end) + gap).next_multiple_of(data.align.max(1).into());
                self.slots[slot] = offset as u32;
                places.push(offset..offset + u64::from(data.bytes));
                align = align.max(data.align.into());
            }
        }
        (places, align)
    }

    fn place_blocks(&mut self, items: &[Item]) {
        let mut pc = self.program.code.len() as Pc;
        for &item in items {
            match item {
                Item::Block(block) => {
                    self.starts[block] = pc;
                    pc += self.func.blocks[block].insts.len() as Pc;
                }
                Item::Latch(header) => self.latches[header] = pc,
            }
            pc += 1;
        }
    }

    fn inst(&mut self, inst: &InstData) {
        let ty = |values: &[Value]| values.last().map(|&value| self.func.ty(value));
        let formula = || Formula::find(inst.op, ty(&inst.args)?, ty(&inst.results)?);
        let kind = match inst.op {
            Op::SlotAddress(slot) => Kind::Private(self.slots[slot]),
            Op::VariableAddress(id) if self.module.variables[id].space == Space::Shared => {
                Kind::Shared(self.shared.offsets[id])
            }
            op => formula().map_or(Kind::Op(op), |formula| Kind::Formula(op, formula)),
        };
        self.emit(kind, &inst.args, &inst.results, inst.location);
    }

    fn terminator(&mut self, block: Block) {
        let data = &self.func.blocks[block];
        let kind = match &data.terminator {
            Terminator::Jump(edge) => Kind::Jump(self.edge(block, edge)),
            Terminator::Branch(_, edges) => Kind::Branch(Box::new(edges.each_ref().map(|edge| self.edge(block, edge)))),
            Terminator::Return(_) => Kind::Return,
            Terminator::Exit => Kind::Exit,
            Terminator::Trap => Kind::Trap,
        };
        self.emit(kind, data.terminator.operands(), &[], data.location);
    }

    fn edge(&mut self, source: Block, edge: &ir::Edge) -> Edge {
        let (mut saves, mut copies) = (Vec::new(), Vec::new());
        for (&param, &arg) in self.func.blocks[edge.target].params.iter().zip(&edge.args) {
            if arg == param {
                continue;
            }
            let mut from = self.reg(arg);
            if self.func.values[arg].definition == ir::Definition::Param(edge.target) {
                let saved = self.allocation.take(from.ty, Class::Lasting);
                saves.push((saved, std::mem::replace(&mut from, saved)));
            }
            copies.push((self.reg(param), from));
        }
        saves.append(&mut copies);
        let places = if order::closes_cycle(&self.cfg, source, edge.target) { &self.latches } else { &self.starts };
        Edge { target: places[edge.target], copies: saves.into() }
    }

    fn emit(&mut self, kind: Kind, args: &[Value], results: &[Value], location: Location) {
        let instr = Instr { kind, args: self.regs(args), results: self.regs(results), location };
        self.program.code.push(instr);
        self.program.sources.push(None);
    }

    fn regs(&mut self, values: &[Value]) -> Regs {
        values.iter().map(|&value| self.reg(value)).collect()
    }

    fn reg(&mut self, value: Value) -> Reg {
        let Some(bits) = self.func.as_constant(value) else {
            return self.allocation.regs[value].expect("a definition dominates its uses");
        };
        let (ty, rows) = (self.func.ty(value), &mut self.program.constants);
        *self.constants.entry((ty, bits)).or_insert_with(|| {
            let reg = Reg { row: rows.len() as u32, ty, class: Class::Constant };
            rows.resize(rows.len() + 1 + usize::from(reg.is_wide()), Row::zeroed());
            Registers { frame: rows, constants: &[], marks: &mut Marks::default(), alive: !0 }.fill(reg, !0, bits);
            reg
        })
    }
}
