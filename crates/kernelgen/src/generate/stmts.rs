//! Random statements.

use fastrand::Rng;
use warploom_ir::{AtomicOp, BinaryOp, Condition, Op, Space, Special, Type, WarpOp};

use super::exprs::{self, Exprs, INTEGERS, binary, resize};
use super::values::pick;
use crate::script::*;

const MAX_NESTING: usize = 4;
const MAX_LOOP_NESTING: usize = 3;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Feature {
    Assign,
    Load,
    Store,
    Branch,
    Loop,
    Jump,
    Exit,
    Barrier,
    Warp,
    Atomic,
    Poll,
    Call,
    Volatile,
    Irreducible,
    Recursion,
}

/// Where a statement stands.
#[derive(Clone, Default)]
pub struct Context {
    /// Whether threads of a block may differ in reaching it, other than by having exited.
    pub is_divergent: bool,
    pub nesting: usize,
    /// The loops around it, each with whether it is divergent.
    pub loops: Vec<(u32, bool)>,
}

pub struct Stmts<'a> {
    pub rng: &'a mut Rng,
    pub arrays: &'a [Array],
    /// A feature that is listed more often is used more often.
    pub features: &'a [Feature],
    /// For each function, whether it may be called from divergent code.
    pub divergent_functions: &'a [bool],
    pub function: usize,
    /// The statements still to be made.
    pub budget: usize,
}

impl Stmts<'_> {
    pub fn body(&mut self, context: &Context, most: usize) -> Vec<Stmt> {
        let mut body = Vec::new();
        while body.len() < most && self.budget > 0 {
            if let Some(stmt) = self.stmt(context) {
                self.budget = self.budget.saturating_sub(1);
                body.push(stmt);
            }
        }
        body
    }

    /// Sets the variable to a thread's index, or to what it finds in an input.
    pub fn initialise(&mut self, variable: Variable) -> Stmt {
        let (ty, is_uniform) = (VARIABLES[variable], variable < UNIFORM_VARIABLES);
        let fits = |array: &Array| array.role == Role::Input && array.cell_bytes == ty.bytes() && ty != Type::I1;
        match self.access(fits).filter(|_| self.rng.bool()) {
            Some(access) => {
                let access = Access { ty, count: 1, offset: 0, bound: Bound::Mask, ..access };
                Stmt::new(Kind::Load(access, variable), self.place(is_uniform))
            }
            None if ty == Type::I1 => Stmt::new(Kind::Assign(variable), [self.exprs(is_uniform).condition(1)]),
            None => Stmt::new(Kind::Assign(variable), [self.exprs(is_uniform).index(ty, 1)]),
        }
    }

    /// A branch or a load that a little index arithmetic steers, and the variable that shows the outcome.
    pub fn probe(&mut self) -> Option<(Vec<Stmt>, Variable)> {
        let (ty, depth) =
            (pick(self.rng, &[Type::I1, Type::I1, Type::I32, Type::I32, Type::I64]), self.rng.u32(..4) / 3);
        let steering = self.exprs(false).bet(ty, depth);
        let access = self.access(|array| array.role == Role::Input)?;
        let bound = pick(self.rng, &[Bound::Mask, Bound::Mask, Bound::Mask, Bound::Guard(0)]);
        let (access, variable) = (Access { bound, ..access }, self.target(access.ty));
        let load = |index| Stmt::new(Kind::Load(access, variable), [index, Expr::Constant(Type::I1, 0)]);
        let stmt = match ty {
            Type::I1 => {
                let bodies = vec![vec![load(Expr::Special(Special::ThreadRank))], Vec::new()];
                Stmt { kind: Kind::If, exprs: vec![steering], bodies }
            }
            _ => load(steering),
        };
        Some((vec![Stmt::new(Kind::Assign(variable), [Expr::Constant(access.ty, 77)]), stmt], variable))
    }

    fn stmt(&mut self, context: &Context) -> Option<Stmt> {
        let may_nest = context.nesting < MAX_NESTING;
        match pick(self.rng, self.features) {
            Feature::Assign => Some(self.assign(context)),
            Feature::Load => self.load(context),
            Feature::Store => self.store(Role::Owned, Kind::Store),
            Feature::Branch if may_nest => Some(self.branch(context)),
            Feature::Loop if may_nest && context.loops.len() < MAX_LOOP_NESTING => Some(self.repeat(context)),
            Feature::Jump => self.jump(context),
            Feature::Exit => Some(self.exit(context)),
            Feature::Barrier if !context.is_divergent => self.barrier(),
            Feature::Warp if !context.is_divergent => Some(self.warp()),
            Feature::Atomic => self.atomic(),
            Feature::Poll => self.poll(),
            Feature::Call if context.loops.len() < 2 => self.call(context),
            _ => None,
        }
    }

    fn exprs(&mut self, is_uniform: bool) -> Exprs<'_> {
        Exprs { rng: self.rng, is_uniform }
    }

    /// An expression that happens to be uniform now and then.
    fn value(&mut self, ty: Type) -> Expr {
        let (is_uniform, depth) = (self.rng.u8(..5) == 0, self.rng.u32(..3));
        self.exprs(is_uniform).any(ty, depth)
    }

    fn may_be_uniform(&mut self, context: &Context) -> bool {
        !context.is_divergent && self.rng.u8(..3) == 0
    }

    fn target(&mut self, ty: Type) -> Variable {
        exprs::variable(self.rng, ty, false)
    }

    fn assign(&mut self, context: &Context) -> Stmt {
        let is_uniform = self.may_be_uniform(context);
        let ty = if self.rng.u8(..8) == 0 { Type::I1 } else { pick(self.rng, &INTEGERS) };
        let variable = exprs::variable(self.rng, ty, is_uniform);
        let (has_uniform_value, depth) = (is_uniform || self.rng.u8(..4) == 0, self.rng.u32(..4));
        let mut value = self.exprs(has_uniform_value).any(ty, depth);
        if self.rng.bool() {
            // This keeps the old value observable, and makes induction variables.
            value = binary(if ty == Type::I1 { BinaryOp::Xor } else { BinaryOp::Add }, Expr::Variable(variable), value);
        }
        Stmt::new(Kind::Assign(variable), [value])
    }

    fn array(&mut self, suits: impl Fn(&Array) -> bool) -> Option<ArrayId> {
        self.rng.choice((0..self.arrays.len()).filter(|&id| suits(&self.arrays[id])).collect::<Vec<_>>())
    }

    fn access(&mut self, suits: impl Fn(&Array) -> bool) -> Option<Access> {
        let id = self.array(&suits)?;
        let array = self.arrays[id];
        let is_generic = self.rng.u8(..5) == 0;
        let other = match is_generic && array.role == Role::Owned {
            true => {
                self.array(|other| suits(other) && other.role == Role::Owned && other.cell_bytes >= array.cell_bytes)?
            }
            false => id,
        };
        let is_whole = matches!(array.role, Role::Tally(_)) || self.rng.u8(..4) != 0;
        let bytes = if is_whole { array.cell_bytes } else { array.cell_bytes.min(pick(self.rng, &[1, 2, 4, 8])) };
        let count = pick(self.rng, &[1, 1, 1, 1, 2, 4]).clamp(bytes.div_ceil(8), bytes);
        let start = pick(self.rng, &[0, 0, 0, 0, 5, -20, -128, 0x7fff_ffe0, 0xffff_ffe0, -0x8000_0000]);
        Some(Access {
            arrays: [id, other],
            is_generic,
            is_volatile: self.features.contains(&Feature::Volatile)
                && array.space <= Space::Shared
                && self.rng.u8(..4) == 0,
            ty: Type::from_bits(8 * bytes / count)?,
            count,
            offset: bytes * self.rng.u32(..array.cell_bytes / bytes),
            bound: pick(
                self.rng,
                &[Bound::Guard(start), Bound::Guard(start), Bound::Mask, Bound::Remainder, Bound::Clamp],
            ),
            is_signed: self.rng.bool(),
        })
    }

    /// The first two expressions of an access.
    fn place(&mut self, is_uniform: bool) -> Vec<Expr> {
        let ty = if self.rng.bool() { Type::I32 } else { pick(self.rng, &INTEGERS) };
        let (depth, is_scattered) = (self.rng.u32(..3), self.rng.u8(..6) == 0);
        let mut exprs = self.exprs(is_uniform);
        vec![if is_scattered { exprs.any(ty, depth) } else { exprs.index(ty, depth) }, exprs.condition(1)]
    }

    /// Like [`Stmts::place`], but the index suits the access.
    fn place_for(&mut self, access: Access, is_uniform: bool) -> Vec<Expr> {
        let array = self.arrays[access.arrays[0]];
        let picks_row = array.role == Role::Owned;
        let is_uniform = is_uniform || self.rng.u8(..8) < if picks_row { 5 } else { 1 };
        let mut place = self.place(is_uniform);
        if let (Bound::Guard(start), false) = (access.bound, picks_row) {
            // Some lanes then fall off the array's start or its end.
            let end = if array.role == Role::Input { i64::from(array.rows) - 20 } else { 0 };
            let shift = start + pick(self.rng, &[0, 0, -3, -13, end]);
            let ty = place[0].ty();
            place[0] = binary(BinaryOp::Add, place[0].clone(), Expr::Constant(ty, shift as u64 & ty.mask()));
        }
        place
    }

    fn load(&mut self, context: &Context) -> Option<Stmt> {
        let is_uniform = self.may_be_uniform(context) && self.rng.bool();
        let role = pick(self.rng, &[Role::Input, Role::Input, Role::Published, Role::Owned]);
        let access = self.access(|array| array.role == role && !(is_uniform && role == Role::Owned))?;
        let variable = exprs::variable(self.rng, access.ty, is_uniform);
        Some(Stmt::new(Kind::Load(access, variable), self.place_for(access, is_uniform)))
    }

    fn store(&mut self, role: Role, kind: fn(Access) -> Kind) -> Option<Stmt> {
        let access = self.access(|array| array.role == role)?;
        let mut exprs = self.place_for(access, false);
        exprs.extend((0..access.count).map(|_| self.value(access.ty)));
        Some(Stmt::new(kind(access), exprs))
    }

    fn atomic(&mut self) -> Option<Stmt> {
        let is_tally = self.rng.bool();
        let suits = |array: &Array| match array.role {
            Role::Tally(_) => is_tally,
            Role::Owned => !is_tally && array.space != Space::Local && matches!(array.cell_bytes, 4 | 8),
            _ => false,
        };
        let access = self.access(suits)?;
        let ty = Type::from_bits(8 * self.arrays[access.arrays[0]].cell_bytes)?;
        let access = Access { ty, count: 1, offset: 0, ..access };
        let mut exprs = self.place_for(access, false);
        exprs.extend([self.value(ty), self.value(ty)]);
        // A float sum could leave any NaN in memory.
        let op = Some(pick(self.rng, AtomicOp::ALL)).filter(|&op| op != AtomicOp::FAdd)?;
        let kind = match is_tally {
            true => Kind::Tally { access, by_retrying: self.rng.u8(..3) == 0 },
            false => Kind::Update(access, op, self.target(ty)),
        };
        Some(Stmt::new(kind, exprs))
    }

    fn poll(&mut self) -> Option<Stmt> {
        let access = self.access(|array| array.role == Role::Input && array.space == Space::Global)?;
        let mut exprs = self.place_for(access, false);
        exprs.push(self.value(Type::I32));
        Some(Stmt::new(Kind::Poll(access), exprs))
    }

    fn barrier(&mut self) -> Option<Stmt> {
        match self.rng.u8(..6) {
            0 => Some(Stmt::new(Kind::Barrier, [])),
            1 => {
                let is_uniform = self.rng.bool();
                Some(Stmt::new(Kind::Count(exprs::variable(self.rng, Type::I32, is_uniform)), [self.value(Type::I1)]))
            }
            2 => {
                let access =
                    self.access(|array| matches!(array.role, Role::Tally(_)) && array.space == Space::Shared)?;
                Some(Stmt::new(Kind::Collect(access, self.target(access.ty)), self.place_for(access, false)))
            }
            _ => self.store(Role::Published, Kind::Publish),
        }
    }

    fn warp(&mut self) -> Stmt {
        use BinaryOp::*;
        let fold = Op::WarpReduce(pick(self.rng, &[Add, And, Or, Xor, UMin, UMax, SMin, SMax]));
        let [shuffle, ballot, matches, sync] =
            [WarpOp::Shuffle, WarpOp::Ballot, WarpOp::Match, WarpOp::Sync].map(Op::Warp);
        let op = pick(self.rng, &[shuffle, shuffle, shuffle, ballot, ballot, matches, fold, fold, sync]);
        let ty = match op {
            Op::Warp(WarpOp::Ballot) => Type::I1,
            Op::Warp(WarpOp::Match) if self.rng.bool() => Type::I64,
            _ => Type::I32,
        };
        let members = pick(self.rng, &[Members::All, Members::All, Members::Active, Members::Odd, Members::Matching]);
        let selector =
            if self.rng.bool() { resize(self.value(Type::I1), Type::I32, false) } else { self.value(Type::I32) };
        let exprs = [selector, self.value(ty), self.exprs(false).index(Type::I32, 1)];
        Stmt::new(Kind::Warp(op, members, self.target(Type::I32)), exprs)
    }

    /// A condition, and the context of the code that it steers. Divergent code also has conditions that are uniform.
    fn condition(&mut self, context: &Context) -> (Expr, Context) {
        let is_uniform = self.rng.u8(..5) < 2;
        let inner = Context {
            is_divergent: context.is_divergent || !is_uniform,
            nesting: context.nesting + 1,
            ..context.clone()
        };
        (self.exprs(is_uniform).condition(2), inner)
    }

    fn branch(&mut self, context: &Context) -> Stmt {
        let (condition, inner) = self.condition(context);
        let bodies = [self.rng.usize(1..5), self.rng.usize(..3)].map(|most| self.body(&inner, most));
        Stmt { kind: Kind::If, exprs: vec![condition], bodies: bodies.into() }
    }

    fn repeat(&mut self, context: &Context) -> Stmt {
        let (side_entry, mut inner) = self.condition(context);
        let is_uniform = !inner.is_divergent;
        let label = self.rng.u32(..);
        inner.loops.push((label, inner.is_divergent));
        let ty = pick(self.rng, &[Type::I32, Type::I32, Type::I64, Type::I16]);
        let exprs = [ty, Type::I32].map(|ty| {
            let is_uniform = is_uniform || self.rng.bool();
            self.exprs(is_uniform).index(ty, 1)
        });
        let header = Loop {
            label,
            counter: exprs::variable(self.rng, ty, is_uniform),
            step: pick(self.rng, &[1, 1, 2, 3, 32, 100]),
            condition: pick(self.rng, &[Condition::Ne, Condition::SLt, Condition::ULt]),
            tests_first: self.rng.bool(),
        };
        let is_irreducible = self.features.contains(&Feature::Irreducible) && self.rng.bool();
        let side_entry = if is_irreducible { side_entry } else { Expr::Constant(Type::I1, 0) };
        let bodies = [self.rng.usize(1..4), self.rng.usize(..4)].map(|most| self.body(&inner, most));
        Stmt { kind: Kind::Loop(header), exprs: exprs.into_iter().chain([side_entry]).collect(), bodies: bodies.into() }
    }

    /// Runs a statement that leaves, and perhaps another before it, under a condition.
    fn leave_if(&mut self, condition: Expr, inner: &Context, kind: Kind) -> Stmt {
        let most = self.rng.usize(..2);
        let mut then = self.body(inner, most);
        then.push(Stmt::new(kind, []));
        Stmt { kind: Kind::If, exprs: vec![condition], bodies: vec![then, Vec::new()] }
    }

    fn jump(&mut self, context: &Context) -> Option<Stmt> {
        let (condition, inner) = self.condition(context);
        let (label, is_divergent) = *self.rng.choice(&context.loops)?;
        let kind = if self.rng.u8(..3) == 0 { Kind::Continue(label) } else { Kind::Break(label) };
        (is_divergent || !inner.is_divergent).then(|| self.leave_if(condition, &inner, kind))
    }

    fn exit(&mut self, context: &Context) -> Stmt {
        let (condition, mut inner) = self.condition(context);
        let may_return = !inner.is_divergent || self.divergent_functions[self.function];
        if may_return && self.function != 0 {
            return self.leave_if(condition, &inner, Kind::Return);
        }
        // Two conditions, so that most threads stay.
        inner.is_divergent = true;
        let condition = binary(BinaryOp::And, condition, self.exprs(false).condition(1));
        self.leave_if(condition, &inner, Kind::Exit)
    }

    fn call(&mut self, context: &Context) -> Option<Stmt> {
        let (condition, inner) = self.condition(context);
        let first = if self.features.contains(&Feature::Recursion) { 1 } else { self.function + 1 };
        let callable =
            (first..self.divergent_functions.len()).filter(|&id| self.divergent_functions[id] || !inner.is_divergent);
        let callable: Vec<_> = callable.collect();
        let callee = *self.rng.choice(&callable)?;
        let other = if self.rng.u8(..4) == 0 { pick(self.rng, &callable) } else { callee };
        Some(Stmt::new(Kind::Call([callee, other]), [condition]))
    }
}
