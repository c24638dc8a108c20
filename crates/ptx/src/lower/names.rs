//! What the names in a function stand for, scope by scope.

use rustc_hash::FxHashMap;
use warploom_ir::*;

use crate::emit::{Emitter, Term};

#[derive(Clone)]
pub enum Symbol<'a> {
    Register(Var),
    Vector(Vec<Var>),
    Memory(Place),
    Function(FuncId),
    Label(Block),
    BranchTargets(&'a [&'a str]),
    /// The phrase names what any use of it needs.
    Unsupported(String),
}

impl Symbol<'_> {
    pub fn new_register(emit: &Emitter, (ty, components): (Type, u32)) -> Self {
        match components {
            1 => Symbol::Register(emit.declare(ty)),
            _ => Symbol::Vector((0..components).map(|_| emit.declare(ty)).collect()),
        }
    }
}

/// A named piece of memory.
#[derive(Clone, Copy)]
pub struct Place {
    pub space: Space,
    pub origin: Origin,
    pub bytes: u64,
    pub element_bytes: u32,
}

#[derive(Clone, Copy)]
pub enum Origin {
    Variable(VariableId),
    Slot(Slot),
    At(Value),
}

impl Place {
    /// The address in the place's own space.
    pub fn address(self, emit: &Emitter) -> Term<'_> {
        match self.origin {
            Origin::Variable(id) => emit.op(Op::VariableAddress(id), &[], self.space.address_type()),
            Origin::Slot(slot) => emit.op(Op::SlotAddress(slot), &[], Type::I32),
            Origin::At(value) => emit.term(value),
        }
    }
}

#[derive(Default)]
struct Level<'a> {
    symbols: FxHashMap<&'a str, Symbol<'a>>,
    /// The declarations like `%r<100>`, by prefix. Their registers are made at first use, so a count costs nothing.
    families: FxHashMap<&'a str, (u32, (Type, u32))>,
}

#[derive(Default)]
pub struct Names<'a> {
    levels: Vec<Level<'a>>,
}

impl<'a> Names<'a> {
    pub fn open(&mut self) {
        self.levels.push(Level::default());
    }

    pub fn close(&mut self) {
        self.levels.pop();
    }

    /// Gives false if the innermost scope has the name already.
    pub fn define(&mut self, name: &'a str, symbol: Symbol<'a>) -> bool {
        self.levels.last_mut().is_some_and(|level| level.symbols.insert(name, symbol).is_none())
    }

    pub fn define_family(&mut self, prefix: &'a str, count: u32, ty: (Type, u32)) -> bool {
        self.levels.last_mut().is_some_and(|level| level.families.insert(prefix, (count, ty)).is_none())
    }

    pub fn find(&mut self, name: &'a str, emit: &Emitter) -> Option<Symbol<'a>> {
        self.levels.iter_mut().rev().find_map(|level| {
            level.symbols.get(name).cloned().or_else(|| {
                let register = Symbol::new_register(emit, level.family_type(name)?);
                level.symbols.insert(name, register.clone());
                Some(register)
            })
        })
    }
}

impl Level<'_> {
    fn family_type(&self, name: &str) -> Option<(Type, u32)> {
        // The prefix may itself end in digits.
        let digits = name.bytes().rev().take(10).take_while(u8::is_ascii_digit).count();
        (name.len() - digits..name.len()).find_map(|split| {
            let &(count, ty) = self.families.get(&name[..split])?;
            (name[split..].parse::<u32>().ok()? < count).then_some(ty)
        })
    }
}
