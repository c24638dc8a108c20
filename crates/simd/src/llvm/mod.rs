//! Builds LLVM functions as text.
//!
//! The builder places phi nodes and drops unused instructions itself, so the text needs none of LLVM's own optimiser.

mod finish;
mod instructions;
mod split;

use std::collections::BTreeSet;
use std::fmt::{self, Display};

use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Element {
    Int(u32),
    Float(u32),
    Pointer,
}

/// A scalar if it has one lane.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Ty {
    pub element: Element,
    pub lanes: u32,
}

impl Ty {
    pub const BOOL: Ty = Ty::int(1);
    pub const I32: Ty = Ty::int(32);
    pub const I64: Ty = Ty::int(64);
    pub const POINTER: Ty = Ty { element: Element::Pointer, lanes: 1 };

    pub const fn int(bits: u32) -> Ty {
        Ty { element: Element::Int(bits), lanes: 1 }
    }

    pub fn bits(self) -> u32 {
        match self.element {
            Element::Int(bits) | Element::Float(bits) => bits,
            Element::Pointer => 64,
        }
    }

    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    pub fn with_lanes(self, lanes: u32) -> Ty {
        Ty { lanes, ..self }
    }

    pub fn scalar(self) -> Ty {
        self.with_lanes(1)
    }

    pub fn to_int(self, bits: u32) -> Ty {
        Ty { element: Element::Int(bits), ..self }
    }

    pub fn to_float(self, bits: u32) -> Ty {
        Ty { element: Element::Float(bits), ..self }
    }

    /// The type as it appears in the name of an intrinsic.
    pub fn suffix(self) -> String {
        let element = match self.element {
            Element::Int(bits) => format!("i{bits}"),
            Element::Float(bits) => format!("f{bits}"),
            Element::Pointer => "p0".into(),
        };
        if self.lanes == 1 { element } else { format!("v{}{element}", self.lanes) }
    }
}

impl Display for Ty {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self.element {
            _ if self.lanes > 1 => write!(f, "<{} x {}>", self.lanes, self.scalar()),
            Element::Int(bits) => write!(f, "i{bits}"),
            Element::Float(16) => f.write_str("half"),
            Element::Float(32) => f.write_str("float"),
            Element::Float(_) => f.write_str("double"),
            Element::Pointer => f.write_str("ptr"),
        }
    }
}

/// Shows as a typed operand, or with `{:#}` as the operand alone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Val {
    pub ty: Ty,
    id: u32,
}

impl Display for Val {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        if f.alternate() { write!(f, "%{}", self.id) } else { write!(f, "{} %{}", self.ty, self.id) }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Label(u32);

impl Display for Label {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "label %b{}", self.0)
    }
}

/// A value that may be assigned many times. It is `undef` before the first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Var {
    pub ty: Ty,
    id: u32,
}

enum Definition {
    /// Text in which `%N` stands for the value with that id.
    Instruction(String),
    Literal(String),
    /// The same number in every lane, sign-extended.
    Integer(i64),
    /// Numbers that are not all the same.
    Integers(Vec<i64>),
    Phi(Vec<(Label, u32)>),
    Alias(u32),
}

#[derive(Default)]
struct BasicBlock {
    phis: Vec<u32>,
    /// Each with whether it has an effect. The last is the terminator.
    instructions: Vec<(u32, bool)>,
    successors: Vec<Label>,
}

#[derive(Default)]
pub struct Code {
    /// An instruction without a result has no type.
    definitions: Vec<(Option<Ty>, Definition)>,
    blocks: Vec<BasicBlock>,
    /// The blocks in the order of their placing.
    layout: Vec<Label>,
    /// The block being filled. After a terminator there is none, and what is built then is unreachable.
    current: Option<Label>,
    var_count: u32,
    assignments: FxHashMap<(Label, Var), u32>,
    open_phis: Vec<(Label, Var, u32)>,
    /// The pure instructions of the current block.
    known: FxHashMap<String, u32>,
    prologue: FxHashMap<String, u32>,
    /// The two halves of each vector that was put together from them.
    halves: FxHashMap<u32, [Val; 2]>,
    splits_masks: bool,
    allocas: Vec<String>,
    module: ModuleText,
}

/// The finished functions, and what they refer to.
#[derive(Default)]
pub struct ModuleText {
    functions: String,
    declarations: BTreeSet<String>,
    tables: Vec<Vec<i64>>,
}

impl Code {
    pub fn new(module: ModuleText, has_mask_registers: bool) -> Code {
        let mut code = Code { module, splits_masks: has_mask_registers, ..Code::default() };
        let (prologue, body) = (code.label(), code.label());
        code.place(prologue);
        code.place(body);
        code
    }

    pub fn label(&mut self) -> Label {
        self.blocks.push(BasicBlock::default());
        Label(self.blocks.len() as u32 - 1)
    }

    /// Goes on in the block. The one before falls into it, unless it has ended.
    pub fn place(&mut self, label: Label) {
        self.jump(label);
        self.layout.push(label);
        self.current = Some(label);
    }

    fn block(&mut self) -> Label {
        self.current.unwrap_or_else(|| {
            let unreachable = self.label();
            self.place(unreachable);
            unreachable
        })
    }

    fn define(&mut self, ty: Option<Ty>, definition: Definition) -> u32 {
        self.definitions.push((ty, definition));
        self.definitions.len() as u32 - 1
    }

    fn append(&mut self, ty: Option<Ty>, text: String, has_effect: bool) -> u32 {
        let (id, block) = (self.define(ty, Definition::Instruction(text)), self.block());
        self.blocks[block.0 as usize].instructions.push((id, has_effect));
        id
    }

    /// An instruction that depends on its operands alone.
    pub fn pure(&mut self, ty: Ty, text: String) -> Val {
        let id = self.known.get(&text).copied().unwrap_or_else(|| self.append(Some(ty), text.clone(), false));
        self.known.insert(text, id);
        Val { ty, id }
    }

    /// A pure instruction that is done once, at the function's start. Its operands have to be there too.
    pub fn in_prologue(&mut self, ty: Ty, text: String) -> Val {
        let id = self.prologue.get(&text).copied().unwrap_or_else(|| {
            let id = self.define(Some(ty), Definition::Instruction(text.clone()));
            let prologue = &mut self.blocks[0].instructions;
            prologue.insert(prologue.len() - 1, (id, false));
            id
        });
        self.prologue.insert(text, id);
        Val { ty, id }
    }

    /// An instruction that reads memory, and can go if nothing uses it.
    pub fn reading(&mut self, ty: Ty, text: String) -> Val {
        Val { ty, id: self.append(Some(ty), text, false) }
    }

    pub fn effect(&mut self, text: String) {
        self.append(None, text, true);
    }

    pub fn effect_with_result(&mut self, ty: Ty, text: String) -> Val {
        Val { ty, id: self.append(Some(ty), text, true) }
    }

    pub fn terminate(&mut self, text: String, successors: &[Label]) {
        if let Some(block) = self.current {
            self.effect(text);
            self.blocks[block.0 as usize].successors = successors.into();
            self.current = None;
            self.known.clear();
        }
    }

    pub fn literal(&mut self, ty: Ty, text: impl Into<String>) -> Val {
        Val { ty, id: self.define(Some(ty), Definition::Literal(text.into())) }
    }

    pub fn undef(&mut self, ty: Ty) -> Val {
        self.literal(ty, "undef")
    }

    /// The same bits in every lane of an integer or float type.
    pub fn constant(&mut self, ty: Ty, bits: i64) -> Val {
        let unused = 64u32.saturating_sub(ty.bits());
        Val { ty, id: self.define(Some(ty), Definition::Integer(bits << unused >> unused)) }
    }

    pub fn as_constant(&self, value: Val) -> Option<i64> {
        match self.definitions[value.id as usize].1 {
            Definition::Integer(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn constant_vector(&mut self, element: Ty, lanes: impl Iterator<Item = i64>) -> Val {
        let unused = 64 - element.bits();
        let lanes: Vec<i64> = lanes.map(|lane| lane << unused >> unused).collect();
        let ty = element.with_lanes(lanes.len() as u32);
        if lanes.iter().all(|&lane| lane == lanes[0]) {
            return self.constant(ty, lanes[0]);
        }
        Val { ty, id: self.define(Some(ty), Definition::Integers(lanes)) }
    }

    /// Each lane of a constant.
    pub fn as_constant_lanes(&self, value: Val) -> Option<Vec<i64>> {
        match &self.definitions[value.id as usize].1 {
            Definition::Integer(bits) => Some(vec![*bits; value.ty.lanes as usize]),
            Definition::Integers(lanes) => Some(lanes.clone()),
            _ => None,
        }
    }

    /// The address of a constant array of `i64`.
    pub fn table(&mut self, entries: Vec<i64>) -> Val {
        let tables = &mut self.module.tables;
        let number = tables.iter().position(|table| *table == entries).unwrap_or(tables.len());
        tables.extend((number == tables.len()).then_some(entries));
        self.literal(Ty::POINTER, format!("@table{number}"))
    }

    /// Stack memory that lasts for the whole function.
    pub fn stack(&mut self, bytes: u32) -> Val {
        let name = format!("%stack{}", self.allocas.len());
        self.allocas.push(format!("{name} = alloca [{bytes} x i8], align 64"));
        self.literal(Ty::POINTER, name)
    }

    /// A variable that is kept in parts takes an id for each.
    pub fn var(&mut self, ty: Ty) -> Var {
        let var = Var { ty, id: self.var_count };
        self.var_count += self.part_count(ty);
        var
    }

    pub fn var_with(&mut self, value: Val) -> Var {
        let var = self.var(value.ty);
        self.set(var, value);
        var
    }

    fn var_parts(&self, var: Var) -> impl Iterator<Item = Var> + use<> {
        let count = self.part_count(var.ty);
        (0..count).map(move |part| Var { ty: var.ty.with_lanes(var.ty.lanes / count), id: var.id + part })
    }

    pub fn set(&mut self, var: Var, value: Val) {
        let (value, block) = (self.bitcast(value, var.ty), self.block());
        let values = if self.part_count(var.ty) > 1 { self.split(value) } else { vec![value] };
        let assigned = self.var_parts(var).zip(values).map(|(part, value)| ((block, part), value.id));
        self.assignments.extend(assigned);
    }

    pub fn get(&mut self, var: Var) -> Val {
        let block = self.block();
        let parts: Vec<Val> =
            self.var_parts(var).map(|part| Val { ty: part.ty, id: self.value_in(block, part) }).collect();
        self.concatenate(&parts)
    }

    fn value_in(&mut self, block: Label, var: Var) -> u32 {
        if let Some(&id) = self.assignments.get(&(block, var)) {
            return id;
        }
        let id = self.define(Some(var.ty), Definition::Phi(Vec::new()));
        self.assignments.insert((block, var), id);
        self.open_phis.push((block, var, id));
        self.blocks[block.0 as usize].phis.push(id);
        id
    }
}
