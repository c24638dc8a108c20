//! Structured programs that stay valid when parts are removed.
//!
//! Any expression may stand for an index, a trip count or a lane, since lowering bounds it. No statement can race: a
//! thread writes only cells that it owns, and sees those of others only across barriers. The one rule left to the
//! generator is that barriers, warp operations and uniform variables stay where the block's control flow is uniform.

use warploom_ir::{AtomicOp, Condition, Op, Space, Special, Type};
use warploom_simd::Options;

use crate::SCALAR_BYTES;

#[derive(Clone)]
pub struct Script {
    pub(crate) options: Options,
    pub(crate) grid: [u32; 3],
    pub(crate) block: [u32; 3],
    pub(crate) scalars: Vec<[u8; SCALAR_BYTES]>,
    pub(crate) arrays: Vec<Array>,
    /// The kernel, then the functions that it may call.
    pub(crate) functions: Vec<Vec<Stmt>>,
}

/// An index into [`VARIABLES`].
pub type Variable = usize;

/// The variables that each function has. The first [`UNIFORM_VARIABLES`] are the same in all threads of a block.
pub const VARIABLES: [Type; 14] = {
    use Type::*;
    [I1, I8, I16, I32, I32, I64, I1, I8, I16, I32, I32, I32, I64, I64]
};
pub const UNIFORM_VARIABLES: usize = 6;
/// A call passes all variables, and gets these back.
pub const RETURNED_VARIABLES: [Variable; 2] = [9, 12];

/// An index into [`Script::arrays`].
pub type ArrayId = usize;

#[derive(Clone, Copy)]
pub struct Array {
    pub space: Space,
    pub role: Role,
    pub cell_bytes: u32,
    /// The cells that each thread owns. For an input, all of them.
    pub rows: u32,
    pub layout: Layout,
    /// Whether a shared array is the dynamic one, or a global array is a variable and not a parameter.
    pub is_named_otherwise: bool,
    pub seed: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Role {
    /// Never written.
    Input,
    /// Threads touch only their own cells.
    Owned,
    /// Threads read any cell, and write their own between two barriers.
    Published,
    /// Threads apply this one commutative atomic to any cell.
    Tally(AtomicOp),
}

/// Which cells a thread owns.
#[derive(Clone, Copy)]
pub enum Layout {
    Contiguous,
    Reversed,
    /// A thread's cells are adjacent, so those of neighbours are a stride apart.
    Strided,
    Rotated(u32),
    /// Threads are numbered with x running slowest.
    Transposed,
}

/// How an index is kept within its array.
#[derive(Clone, Copy)]
pub enum Bound {
    /// The access is skipped unless the index lies in the array, which starts at this one.
    Guard(i64),
    Mask,
    Remainder,
    Clamp,
}

/// The first two expressions of a statement with an access are its index and an `I1` that picks the array.
#[derive(Clone, Copy)]
pub struct Access {
    /// Two owned arrays may differ, if the access is generic.
    pub arrays: [ArrayId; 2],
    pub is_generic: bool,
    pub is_volatile: bool,
    pub ty: Type,
    pub count: u32,
    /// Within the cell.
    pub offset: u32,
    pub bound: Bound,
    pub is_signed: bool,
}

/// The lanes that take part in a warp operation, given a selector.
#[derive(Clone, Copy)]
pub enum Members {
    All,
    Active,
    /// Those whose selector is odd. The others branch around the operation.
    Odd,
    /// Each set of lanes with the same selector.
    Matching,
}

#[derive(Clone, Copy)]
pub struct Loop {
    pub label: u32,
    /// Takes the loop's index at the start of each round.
    pub counter: Variable,
    pub step: u32,
    /// Holds between the index and its end while the loop goes on.
    pub condition: Condition,
    pub tests_first: bool,
}

/// The comments list each kind's expressions.
#[derive(Clone, Copy)]
pub enum Kind {
    /// The value.
    Assign(Variable),
    Load(Access, Variable),
    /// The values.
    Store(Access),
    /// A store between barriers, by the threads for which the `I1` holds.
    Publish(Access),
    /// An atomic on the thread's own cell: its two operands.
    Update(Access, AtomicOp, Variable),
    /// The operand.
    Tally {
        access: Access,
        by_retrying: bool,
    },
    /// A load from a tally between barriers.
    Collect(Access, Variable),
    /// A loop that polls an input, and gives up after so many rounds that some threads yield: the patience.
    Poll(Access),
    Barrier,
    /// The predicate.
    Count(Variable),
    /// The selector, the value and a shuffle's source.
    Warp(Op, Members, Variable),
    /// The condition. It has two bodies.
    If,
    /// The first index, the trip count, and whether to enter at the second of the two bodies.
    Loop(Loop),
    /// Does nothing outside the loop with that label.
    Break(u32),
    Continue(u32),
    /// Whether to call the first function or the second. Does nothing if either is missing.
    Call([usize; 2]),
    Return,
    Exit,
}

impl Kind {
    pub fn access(self) -> Option<Access> {
        match self {
            Kind::Load(access, _)
            | Kind::Store(access)
            | Kind::Publish(access)
            | Kind::Update(access, ..)
            | Kind::Tally { access, .. }
            | Kind::Poll(access)
            | Kind::Collect(access, _) => Some(access),
            _ => None,
        }
    }

    pub fn assigns(self, variable: Variable) -> bool {
        match self {
            Kind::Assign(target)
            | Kind::Load(_, target)
            | Kind::Update(.., target)
            | Kind::Collect(_, target)
            | Kind::Count(target)
            | Kind::Warp(.., target)
            | Kind::Loop(Loop { counter: target, .. }) => target == variable,
            Kind::Call(_) => RETURNED_VARIABLES.contains(&variable),
            _ => false,
        }
    }
}

#[derive(Clone)]
pub struct Stmt {
    pub kind: Kind,
    pub exprs: Vec<Expr>,
    pub bodies: Vec<Vec<Stmt>>,
}

impl Stmt {
    pub fn new(kind: Kind, exprs: impl Into<Vec<Expr>>) -> Stmt {
        Stmt { kind, exprs: exprs.into(), bodies: Vec::new() }
    }
}

#[derive(Clone, PartialEq)]
pub enum Expr {
    Constant(Type, u64),
    Variable(Variable),
    Special(Special),
    /// The scalar parameter at this offset.
    Param(Type, u32),
    Op(Op, Type, Vec<Expr>),
}

impl Expr {
    pub fn ty(&self) -> Type {
        match *self {
            Expr::Constant(ty, _) | Expr::Param(ty, _) | Expr::Op(_, ty, _) => ty,
            Expr::Variable(variable) => VARIABLES[variable],
            Expr::Special(_) => Type::I32,
        }
    }
}

impl Script {
    pub(crate) fn threads_per_block(&self) -> u32 {
        self.block.iter().product()
    }

    pub(crate) fn cells(&self, array: Array) -> u32 {
        match (array.role, array.space) {
            (Role::Input, _) | (_, Space::Local) | (Role::Tally(_), Space::Global) => array.rows,
            (_, Space::Shared) => array.rows * self.threads_per_block(),
            _ => array.rows * self.threads_per_block() * self.grid.iter().product::<u32>(),
        }
    }
}

/// Whether any of the statements, at any depth, passes the test.
pub fn any_stmt(body: &[Stmt], test: &impl Fn(Kind) -> bool) -> bool {
    body.iter().any(|stmt| test(stmt.kind) || stmt.bodies.iter().any(|body| any_stmt(body, test)))
}

pub fn touches(body: &[Stmt], array: ArrayId) -> bool {
    any_stmt(body, &|kind| kind.access().is_some_and(|access| access.arrays.contains(&array)))
}
