//! Functions, and the tables of blocks, instructions and values that they own.

use cranelift_entity::{PrimaryMap, entity_impl};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::{Access, BinaryOp, Location, Op, Refusal, Space, Type};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Value(u32);
entity_impl!(Value, "v");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Inst(u32);
entity_impl!(Inst, "inst");

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Block(u32);
entity_impl!(Block, "block");

/// A piece of private memory, of which each call of the function has its own.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Slot(u32);
entity_impl!(Slot, "slot");

pub type Values = SmallVec<[Value; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Definition {
    /// Constants stand in no block. The bits above the type's width are zero.
    Constant(u64),
    Result(Inst),
    Param(Block),
}

#[derive(Clone, Copy, Debug)]
pub struct ValueData {
    pub ty: Type,
    pub definition: Definition,
}

#[derive(Clone, Debug)]
pub struct InstData {
    pub op: Op,
    pub args: Values,
    pub results: Values,
    pub location: Location,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    pub target: Block,
    pub args: Values,
}

impl From<Block> for Edge {
    fn from(target: Block) -> Edge {
        Edge { target, args: Values::new() }
    }
}

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum Terminator {
    Jump(Edge),
    /// Takes the first edge if the `I1` holds.
    Branch(Value, [Edge; 2]),
    /// From a kernel, this ends the thread.
    Return(Values),
    /// Ends the thread from any depth of calls.
    Exit,
    /// Ends the launch with a fault.
    #[default]
    Trap,
}

impl Terminator {
    pub fn edges(&self) -> &[Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_ref(edge),
            Terminator::Branch(_, edges) => edges,
            _ => &[],
        }
    }

    pub fn edges_mut(&mut self) -> &mut [Edge] {
        match self {
            Terminator::Jump(edge) => std::slice::from_mut(edge),
            Terminator::Branch(_, edges) => edges,
            _ => &mut [],
        }
    }

    /// The values that it reads itself, as opposed to those that it passes along an edge.
    pub fn operands(&self) -> &[Value] {
        match self {
            Terminator::Branch(condition, _) => std::slice::from_ref(condition),
            Terminator::Return(values) => values,
            _ => &[],
        }
    }

    pub fn uses(&self) -> impl Iterator<Item = Value> + '_ {
        self.operands().iter().chain(self.edges().iter().flat_map(|edge| &edge.args)).copied()
    }

    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        match self {
            Terminator::Branch(condition, _) => *condition = map(*condition),
            Terminator::Return(values) => values.iter_mut().for_each(|value| *value = map(*value)),
            _ => {}
        }
        self.edges_mut().iter_mut().flat_map(|edge| &mut edge.args).for_each(|value| *value = map(*value));
    }
}

#[derive(Clone, Debug, Default)]
pub struct BlockData {
    pub params: Vec<Value>,
    pub insts: Vec<Inst>,
    pub terminator: Terminator,
    /// Where the terminator comes from.
    pub location: Location,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SlotData {
    pub bytes: u32,
    pub align: u32,
}

/// The tables only grow: blocks that the entry does not reach, and instructions that no block lists, are left-overs
/// without meaning.
#[derive(Clone, Debug)]
pub struct Function {
    pub name: String,
    pub returns: Vec<Type>,
    pub blocks: PrimaryMap<Block, BlockData>,
    pub insts: PrimaryMap<Inst, InstData>,
    pub values: PrimaryMap<Value, ValueData>,
    pub slots: PrimaryMap<Slot, SlotData>,
    /// Why the function cannot run, if so. Its body then means nothing.
    pub refusal: Option<Refusal>,
    /// For a checker: a load stays although nothing uses its result, and bytes are packed as the source has it.
    pub keeps_loads: bool,
    constants: FxHashMap<(Type, u64), Value>,
}

impl Function {
    /// No edge leads to this block, and its parameters are the function's.
    pub const ENTRY: Block = Block(0);

    pub fn new(name: impl Into<String>) -> Function {
        Function {
            name: name.into(),
            returns: Vec::new(),
            blocks: PrimaryMap::from_iter([BlockData::default()]),
            insts: PrimaryMap::new(),
            values: PrimaryMap::new(),
            slots: PrimaryMap::new(),
            refusal: None,
            keeps_loads: false,
            constants: FxHashMap::default(),
        }
    }

    pub fn params(&self) -> &[Value] {
        &self.blocks[Function::ENTRY].params
    }

    pub fn add_block(&mut self) -> Block {
        self.blocks.push(BlockData::default())
    }

    pub fn add_param(&mut self, block: Block, ty: Type) -> Value {
        let value = self.values.push(ValueData { ty, definition: Definition::Param(block) });
        self.blocks[block].params.push(value);
        value
    }

    /// Makes an instruction that no block lists yet.
    pub fn add_inst(&mut self, op: Op, args: &[Value], results: &[Type], location: Location) -> Inst {
        let definition = Definition::Result(self.insts.next_key());
        let results = results.iter().map(|&ty| self.values.push(ValueData { ty, definition })).collect();
        self.insts.push(InstData { op, args: args.into(), results, location })
    }

    /// The one value for these bits, cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Value {
        let bits = bits & ty.mask();
        let data = ValueData { ty, definition: Definition::Constant(bits) };
        *self.constants.entry((ty, bits)).or_insert_with(|| self.values.push(data))
    }

    pub fn ty(&self, value: Value) -> Type {
        self.values[value].ty
    }

    pub fn types(&self, values: &[Value]) -> SmallVec<[Type; 8]> {
        values.iter().map(|&value| self.ty(value)).collect()
    }

    pub fn as_constant(&self, value: Value) -> Option<u64> {
        match self.values[value].definition {
            Definition::Constant(bits) => Some(bits),
            _ => None,
        }
    }

    pub fn defining_inst(&self, value: Value) -> Option<Inst> {
        match self.values[value].definition {
            Definition::Result(inst) => Some(inst),
            _ => None,
        }
    }

    /// The operation and operands that give the value, in a form to match on.
    pub fn expression(&self, value: Value) -> Option<(Op, &[Value])> {
        let data = &self.insts[self.defining_inst(value)?];
        Some((data.op, &data.args))
    }

    /// `x` and `c`, if the value is `x op c` with a constant `c`.
    pub fn with_constant(&self, op: BinaryOp, value: Value) -> Option<(Value, u64)> {
        match self.expression(value)? {
            (Op::Binary(found), &[x, c]) if found == op => Some((x, self.as_constant(c)?)),
            _ => None,
        }
    }

    /// Such a load cannot fault, and always gives the same values.
    pub fn is_parameter_load(&self, inst: &InstData) -> bool {
        inst.op == Op::Load(Access::plain(Space::Param)) && self.as_constant(inst.args[0]).is_some()
    }

    pub fn successors(&self, block: Block) -> impl Iterator<Item = Block> + '_ {
        self.blocks[block].terminator.edges().iter().map(|edge| edge.target)
    }

    /// The instructions of the blocks that the entry reaches, each after those that it uses.
    pub fn live_insts(&self) -> impl Iterator<Item = Inst> + '_ {
        crate::cfg::reverse_postorder(self).into_iter().flat_map(|block| self.blocks[block].insts.iter().copied())
    }

    pub fn map_uses(&mut self, mut map: impl FnMut(Value) -> Value) {
        for block in self.blocks.values_mut() {
            for &inst in &block.insts {
                self.insts[inst].args.iter_mut().for_each(|value| *value = map(*value));
            }
            block.terminator.map_uses(&mut map);
        }
    }

    /// Like [`Function::map_uses`] for one block, where `map` may add values to the function.
    pub fn map_block_uses(&mut self, block: Block, mut map: impl FnMut(&mut Function, Value) -> Value) {
        for inst in self.blocks[block].insts.clone() {
            for index in 0..self.insts[inst].args.len() {
                self.insts[inst].args[index] = map(self, self.insts[inst].args[index]);
            }
        }
        let mut terminator = std::mem::take(&mut self.blocks[block].terminator);
        terminator.map_uses(|value| map(self, value));
        self.blocks[block].terminator = terminator;
    }

    /// Moves the block's instructions from `at` on, and its terminator, to a new block. The old one then traps.
    pub fn split_block(&mut self, block: Block, at: usize) -> Block {
        let old = &mut self.blocks[block];
        let (insts, terminator) = (old.insts.split_off(at), std::mem::take(&mut old.terminator));
        let location = old.location;
        self.blocks.push(BlockData { params: Vec::new(), insts, terminator, location })
    }
}
