//! A kernel, decoded into one list of instructions over registers.

mod allocate;
mod decode;
mod order;

use smallvec::SmallVec;
use warploom_ir::{FuncId, Location, Op, SecondaryMap, Type};

use crate::formulas::Formula;
use crate::registers::{Reg, Row};

/// An index into [`Program::code`]. Within a function, control only moves to a lower one at the end of a loop.
pub type Pc = u32;

/// A kernel that is ready to be interpreted, on any number of threads at once.
#[derive(Default)]
pub struct Program {
    /// Starts with the kernel's own function.
    pub(crate) code: Vec<Instr>,
    pub(crate) constants: Vec<Row>,
    pub(crate) kernel: Routine,
    pub(crate) routines: SecondaryMap<FuncId, Routine>,
    /// The functions that an indirect call can reach.
    pub(crate) address_taken: Vec<FuncId>,
    pub(crate) dynamic_shared_offset: u32,
    /// Enough private memory for one call of each function.
    pub(crate) private_bytes: u64,
    /// Whether a function that is called, and so might recurse, has private memory.
    pub(crate) needs_stack: bool,
}

/// A decoded function.
#[derive(Clone, Default)]
pub struct Routine {
    pub entry: Pc,
    pub params: Vec<Reg>,
    pub returns: Vec<Type>,
    pub rows: u32,
    pub private_bytes: u64,
    pub private_align: u64,
}

pub type Regs = SmallVec<[Reg; 3]>;

pub struct Instr {
    pub kind: Kind,
    pub args: Regs,
    pub results: Regs,
    pub location: Location,
}

pub enum Kind {
    Formula(Formula),
    /// The address of a shared variable.
    Shared(u32),
    /// The address of private memory, from the start of the frame's.
    Private(u32),
    Op(Op),
    Jump(Edge),
    Branch(Box<[Edge; 2]>),
    Return,
    Exit,
    Trap,
}

pub struct Edge {
    pub target: Pc,
    /// To and from, in an order that overwrites nothing before it is read.
    pub copies: Box<[(Reg, Reg)]>,
}
