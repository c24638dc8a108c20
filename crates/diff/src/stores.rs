//! Finds what a kernel stores, and where. PTX moves bits without a type, so this follows each value from the operation
//! that made it, and each address from the parameter or variable that it starts at.

use std::collections::HashMap;

use warploom_ir::{self as ir, AtomicOp, BinaryOp, Conversion, FuncId, Function, InstData, Op, SoftOp, Space};
use warploom_ir::{Terminator, Type, UnaryOp, Value, VariableId, WarpOp};

use crate::element::{Float, Kinds};
use crate::residue::Residue;

/// One value that some instruction writes to global memory.
#[derive(Debug)]
pub struct Store {
    pub base: Base,
    /// In bytes from the base.
    pub offset: Residue,
    pub bytes: u32,
    pub kinds: Kinds,
    /// The file and line.
    pub place: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Base {
    /// The pointer at this offset among the parameters.
    Parameter(usize),
    /// By its name in the PTX text.
    Variable(String),
    /// A pointer that was read from memory.
    Loaded,
}

/// What is known of a value.
#[derive(Clone, Copy, PartialEq, Eq)]
struct Fact {
    kinds: Kinds,
    /// A set of indices into [`Analysis::bases`].
    bases: u128,
    /// The distance from a base, or without one the value itself.
    offset: Residue,
}

impl Fact {
    const LOADED_POINTER: Self = Self::pointer(0, Kinds::COPIED);

    const fn pointer(base: usize, kinds: Kinds) -> Self {
        Self { kinds, bases: 1 << base, offset: Residue::ZERO }
    }

    fn of(kinds: Kinds) -> Self {
        Self { kinds, bases: 0, offset: Residue::ANY }
    }

    fn loaded(ty: Type) -> Self {
        if ty == Type::I64 { Self::LOADED_POINTER } else { Self::of(Kinds::COPIED) }
    }

    fn join(self, other: Self) -> Self {
        Self {
            kinds: self.kinds | other.kinds,
            bases: self.bases | other.bases,
            offset: self.offset.join(other.offset),
        }
    }

    /// Every 64-bit input counts as a base until it is used as a number.
    fn number(self) -> Residue {
        if self.bases == 0 { self.offset } else { Residue::ANY }
    }
}

pub fn of_kernel(module: &ir::Module, kernel: &ir::Kernel) -> Vec<Store> {
    let functions = module.reachable(kernel.function);
    let mut analysis = Analysis { module, bases: vec![Base::Loaded], facts: HashMap::new(), has_changed: true };
    for &id in &module.address_taken {
        let function = &module.functions[id];
        function.params().iter().for_each(|&value| analysis.learn(id, value, Fact::loaded(function.ty(value))));
    }
    loop {
        functions.iter().for_each(|&id| analysis.visit(id));
        if !std::mem::take(&mut analysis.has_changed) {
            return analysis.stores(&functions);
        }
    }
}

struct Analysis<'a> {
    module: &'a ir::Module,
    bases: Vec<Base>,
    /// A value that is absent has not been reached yet.
    facts: HashMap<(FuncId, Value), Fact>,
    has_changed: bool,
}

impl Analysis<'_> {
    fn fact(&self, id: FuncId, value: Value) -> Option<Fact> {
        let function = &self.module.functions[id];
        let constant = function.as_constant(value).map(|bits| Residue::exactly(function.ty(value).sign_extend(bits)));
        constant
            .map(|offset| Fact { offset, ..Fact::of(Kinds::NONE) })
            .or_else(|| self.facts.get(&(id, value)).copied())
    }

    fn learn(&mut self, id: FuncId, value: Value, fact: Fact) {
        let joined = self.facts.get(&(id, value)).map_or(fact, |known| known.join(fact));
        self.has_changed |= self.facts.insert((id, value), joined) != Some(joined);
    }

    fn pass(&mut self, (from, sources): (FuncId, &[Value]), (to, targets): (FuncId, &[Value])) {
        for (&source, &target) in sources.iter().zip(targets) {
            self.fact(from, source).into_iter().for_each(|fact| self.learn(to, target, fact));
        }
    }

    fn visit(&mut self, id: FuncId) {
        let function = &self.module.functions[id];
        for block in ir::cfg::reverse_postorder(function).into_iter().map(|block| &function.blocks[block]) {
            block.insts.iter().for_each(|&inst| self.visit_instruction(id, &function.insts[inst]));
            for edge in block.terminator.edges() {
                self.pass((id, &edge.args), (id, &function.blocks[edge.target].params));
            }
        }
    }

    fn visit_instruction(&mut self, id: FuncId, inst: &InstData) {
        if let Op::Call(callee) = inst.op {
            let function = &self.module.functions[callee];
            self.pass((id, &inst.args), (callee, function.params()));
            for block in function.blocks.values() {
                if let Terminator::Return(values) = &block.terminator {
                    self.pass((callee, values), (id, &inst.results));
                }
            }
        } else if let Some(operands) = inst.args.iter().map(|&value| self.fact(id, value)).collect::<Option<Vec<_>>>() {
            for (index, &result) in inst.results.iter().enumerate() {
                let fact = self.result(&self.module.functions[id], inst, index, &operands);
                self.learn(id, result, fact);
            }
        }
    }

    fn result(&mut self, function: &Function, inst: &InstData, index: usize, operands: &[Fact]) -> Fact {
        let ty = function.ty(inst.results[index]);
        if let Some(float) = float_made_by(inst.op, ty) {
            return Fact::of(float.into());
        }
        match (inst.op, operands) {
            (Op::VariableAddress(variable), _) if ty == Type::I64 => self.pointer_to(variable),
            (Op::Load(_), _) if ty == Type::I64 && function.is_parameter_load(inst) => {
                let start = function.as_constant(inst.args[0]).unwrap_or_default() as usize;
                self.pointer_from(Base::Parameter(start + index * ty.bytes() as usize))
            }
            (Op::Load(_) | Op::Atomic(..) | Op::CallIndirect, _) => Fact::loaded(ty),
            (Op::Select, &[_, first, second]) => first.join(second),
            (Op::Warp(WarpOp::Shuffle), &[_, value, _]) => value,
            (Op::Convert(Conversion::Truncate), &[value]) if ty == Type::I16 => Fact::of(value.kinds.upper_half()),
            (Op::Convert(Conversion::Truncate), &[value]) => Fact { bases: 0, offset: value.number(), ..value },
            (Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend), &[value]) => value,
            (Op::Binary(op), &[left, right]) => binary(op, left, right),
            _ => Fact::of(Kinds::INTEGER),
        }
    }

    fn pointer_to(&mut self, variable: VariableId) -> Fact {
        self.pointer_from(Base::Variable(self.module.variables[variable].name.clone()))
    }

    fn pointer_from(&mut self, base: Base) -> Fact {
        let index = self.bases.iter().position(|known| *known == base).unwrap_or_else(|| {
            self.bases.push(base);
            self.bases.len() - 1
        });
        if index < u128::BITS as usize { Fact::pointer(index, Kinds::NONE) } else { Fact::LOADED_POINTER }
    }

    fn stores(&self, functions: &[FuncId]) -> Vec<Store> {
        let (mut stores, mut stored_anywhere) = (Vec::new(), Kinds::NONE);
        for (id, function) in functions.iter().map(|&id| (id, &self.module.functions[id])) {
            for inst in function.live_insts().map(|inst| &function.insts[inst]) {
                for (skipped, bytes, kinds) in self.values_written(id, inst) {
                    stored_anywhere = stored_anywhere | kinds;
                    let address = self.fact(id, inst.args[0]).unwrap_or(Fact::LOADED_POINTER);
                    let offset = address.offset.plus(Residue::exactly(skipped.into()));
                    let place = self.module.show_location(inst.location).map(|place| place.to_string());
                    let bases = self.bases.iter().zip(0..u128::BITS).filter(|(_, bit)| address.bases >> bit & 1 == 1);
                    let store = |base: &Base| Store { base: base.clone(), offset, bytes, kinds, place: place.clone() };
                    stores.extend(bases.filter(|_| is_global(inst.op)).map(|(base, _)| store(base)));
                }
            }
        }
        stores.iter_mut().for_each(|store| store.kinds = store.kinds.with_copies_of(stored_anywhere));
        stores
    }

    /// For each: its distance from the instruction's address, its size, and what it is.
    fn values_written(&self, id: FuncId, inst: &InstData) -> Vec<(u32, u32, Kinds)> {
        let ty = |value| self.module.functions[id].ty(value);
        let kinds = |value| self.fact(id, value).map_or(Kinds::COPIED, |fact| fact.kinds);
        match (inst.op, inst.args.as_slice()) {
            (Op::Store(_), [_, values @ ..]) => {
                (0..).zip(values).map(|(index, &it)| (index * ty(it).bytes(), ty(it).bytes(), kinds(it))).collect()
            }
            (Op::Atomic(op, ..), &[.., value]) => {
                let moves = matches!(op, AtomicOp::Exchange | AtomicOp::CompareExchange);
                let otherwise = if moves { kinds(value) } else { kinds(value).after_arithmetic() };
                vec![(0, ty(value).bytes(), float_made_by(inst.op, ty(value)).map_or(otherwise, Kinds::from))]
            }
            _ => Vec::new(),
        }
    }
}

fn is_global(op: Op) -> bool {
    let (Op::Store(ir::Access { space, .. }) | Op::Atomic(_, space, _)) = op else { return false };
    matches!(space, Space::Global | Space::Generic)
}

fn float_made_by(op: Op, ty: Type) -> Option<Float> {
    let is_float = match op {
        Op::Soft(SoftOp::NarrowToBfloat, _) => return Some(Float::Bfloat),
        Op::Unary(op) => !matches!(op, UnaryOp::Popcount | UnaryOp::LeadingZeros | UnaryOp::BitReverse),
        Op::Binary(op) => op.is_float(),
        Op::Convert(to) => {
            matches!(to, Conversion::SignedToFloat | Conversion::UnsignedToFloat | Conversion::FloatToFloat)
        }
        _ => matches!(op, Op::Fma | Op::Soft(..) | Op::Atomic(AtomicOp::FAdd, ..)),
    };
    Float::of_size(ty.bytes()).filter(|_| is_float)
}

/// Maths libraries build floats with integer operations, so a float's bits stay a float's through most of them.
fn binary(op: BinaryOp, left: Fact, right: Fact) -> Fact {
    let (a, b, both) = (left.number(), right.number(), left.join(right));
    let number = |kinds, offset| Fact { kinds, bases: 0, offset };
    let (sum, product) = (both.kinds.after_arithmetic(), Kinds::INTEGER);
    match op {
        BinaryOp::Add if left.bases == 0 => Fact { kinds: sum, offset: a.plus(right.offset), ..both },
        BinaryOp::Add => Fact { kinds: sum, offset: left.offset.plus(b), ..both },
        BinaryOp::Sub => Fact { kinds: sum, offset: left.offset.plus(b.times(Residue::exactly(-1))), ..left },
        BinaryOp::Mul => number(product, a.times(b)),
        BinaryOp::Shl => number(left.kinds, a.shifted_left(b)),
        BinaryOp::LShr | BinaryOp::AShr => number(left.kinds, a.shifted_right(b)),
        BinaryOp::And => Fact { offset: a.bitwise(b, |a, b| a & b), ..both },
        BinaryOp::Or => Fact { offset: a.bitwise(b, |a, b| a | b), ..both },
        BinaryOp::Xor => Fact { offset: Residue::ANY, ..both },
        BinaryOp::UMin | BinaryOp::UMax | BinaryOp::SMin | BinaryOp::SMax => both,
        _ => Fact::of(Kinds::INTEGER),
    }
}
