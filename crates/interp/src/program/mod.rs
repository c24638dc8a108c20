//! A kernel, decoded into one list of instructions over registers.

mod allocate;
mod decode;
mod order;

use std::ops::Range;

use smallvec::SmallVec;
use warploom_ir::{FuncId, Inst, Location, Op, SecondaryMap, SharedLayout, Type};

use crate::formulas::Formula;
use crate::observer::Site;
use crate::registers::{Reg, Row};

/// An index into [`Program::code`]. Within a function, control only moves to a lower one at the end of a loop.
pub type Pc = u32;

/// A kernel that is ready to be interpreted, on any number of threads at once.
#[derive(Default)]
pub struct Program {
    /// Starts with the kernel's own function.
    pub(crate) code: Vec<Instr>,
    /// Where each instruction comes from, unless it is a terminator.
    sources: Vec<Option<(FuncId, Inst)>>,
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

impl Program {
    pub fn sites(&self) -> Range<Site> {
        0..self.code.len() as Site
    }

    pub fn location(&self, site: Site) -> Location {
        self.code[site as usize].location
    }

    /// The instruction of the module that stands at the site. A branch has none.
    pub fn source(&self, site: Site) -> Option<(FuncId, Inst)> {
        self.sources[site as usize]
    }

    /// Where the slots of the kernel's own function lie in private memory, in ascending order.
    pub fn slots(&self) -> &[Range<u64>] {
        &self.kernel.slots
    }
}

/// Where a kernel's variables lie.
pub struct Layout {
    pub shared: SharedLayout,
    /// The unused bytes around each slot of the kernel's own function.
    pub slot_gap: u64,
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
    pub slots: Vec<Range<u64>>,
}

pub type Regs = SmallVec<[Reg; 3]>;

pub struct Instr {
    pub kind: Kind,
    pub args: Regs,
    pub results: Regs,
    pub location: Location,
}

pub enum Kind {
    Formula(Op, Formula),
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

impl Kind {
    pub fn op(&self) -> Option<Op> {
        match *self {
            Kind::Formula(op, _) | Kind::Op(op) => Some(op),
            _ => None,
        }
    }
}

pub struct Edge {
    pub target: Pc,
    /// To and from, in an order that overwrites nothing before it is read.
    pub copies: Box<[(Reg, Reg)]>,
}
