//! How the IR's values are held, and the pure instructions that compute them.

use smallvec::SmallVec;
use warploom_ir::*;

use super::{Emitter, arithmetic};
use crate::abi::SHARED_WINDOW_BYTES;
use crate::analysis::{Affine, Trust};
use crate::llvm::{Ty, Val};

/// For an exact shape, the value in the first lane of each run. Otherwise one vector.
pub type Held = SmallVec<[Val; 2]>;

/// A lane of the gang.
#[derive(Clone, Copy)]
pub enum Lane {
    Fixed(u32),
    /// An `i64` known only at run time, in the same run as the fixed lane.
    Near(u32, Val),
}

impl Emitter<'_> {
    /// The type of one lane. Floats stay floats, so that scalars need not move between register files.
    pub fn element_type(&self, value: Value) -> Ty {
        let bits = self.func.ty(value).bits();
        if self.floats.contains(value) { Ty::I32.to_float(bits) } else { Ty::int(bits) }
    }

    /// The types of what holds the value.
    pub fn held_types(&self, value: Value) -> SmallVec<[Ty; 2]> {
        match self.analysis.shape(value).exact() {
            Some(affine) => affine.runs().map(|_| self.element_type(value)).collect(),
            None if self.func.ty(value) == Type::I1 => [self.truth_type()].into_iter().collect(),
            None => [self.element_type(value).with_lanes(self.width)].into_iter().collect(),
        }
    }

    /// `value`, held as `like` is.
    pub fn held_as(&mut self, value: Value, like: Value) -> Held {
        match self.analysis.shape(like).exact() {
            Some(affine) => affine.runs().map(|run| self.lane(value, Lane::Fixed(run.start))).collect(),
            None => [self.vector(value)].into_iter().collect(),
        }
    }

    /// Records a result that was computed as a vector, or as a scalar if it is uniform.
    pub fn bind(&mut self, value: Value, computed: Val) {
        self.held[value] = [computed].into_iter().collect();
    }

    pub fn scalar(&mut self, value: Value) -> Val {
        self.lane(value, Lane::Fixed(0))
    }

    /// A scalar if the value is uniform.
    pub fn operand(&mut self, value: Value) -> Val {
        if self.analysis.is_uniform(value) { self.scalar(value) } else { self.vector(value) }
    }

    /// The true value in one lane. A lane that is not fixed needs an exact or modular shape.
    pub fn lane(&mut self, value: Value, lane: Lane) -> Val {
        let (Lane::Fixed(fixed) | Lane::Near(fixed, _)) = lane;
        let ty = self.func.ty(value);
        if let Some(bits) = self.func.as_constant(value) {
            return self.code.constant(Ty::int(ty.bits()), bits as i64);
        }
        match (self.analysis.shape(value).affine(), self.func.expression(value)) {
            (Some(affine), _) if affine.trust == Trust::Exact => {
                let first = match affine.is_constant() {
                    true => self.code.constant(Ty::int(ty.bits()), affine.offsets[0]),
                    false => self.held[value][(fixed / affine.run) as usize],
                };
                let step = self.step(affine, lane, ty);
                if self.code.as_constant(step) == Some(0) {
                    return first;
                }
                let first = self.code.as_int(first);
                self.code.binary("add", first, step)
            }
            (Some(affine), Some((op, args))) if affine.trust == Trust::Modular && self.spend_on_recomputing() => {
                let args: Held = args.iter().map(|&arg| self.lane(arg, lane)).collect();
                self.compute(op, &args, ty)
            }
            _ => {
                let vector = self.held[value][0];
                let vector = if ty == Type::I1 { self.unpack(vector) } else { vector };
                match lane {
                    Lane::Fixed(lane) => self.code.extract(vector, lane),
                    Lane::Near(_, lane) => {
                        self.code.pure(vector.ty.scalar(), format!("extractelement {vector}, {lane}"))
                    }
                }
            }
        }
    }

    /// An expression that uses its parts twice would take exponential time to compute again.
    fn spend_on_recomputing(&mut self) -> bool {
        self.recomputing_budget = self.recomputing_budget.saturating_sub(1);
        self.recomputing_budget > 0
    }

    /// How much the lane's value exceeds that of its run's first lane.
    pub fn step(&mut self, affine: &Affine, lane: Lane, ty: Type) -> Val {
        let step = match lane {
            Lane::Fixed(lane) => self.code.constant(Ty::I64, affine.step(lane)),
            Lane::Near(..) if affine.span() == 0 => self.code.constant(Ty::I64, 0),
            Lane::Near(start, lane)
                if (0..affine.width())
                    .all(|l| affine.step(l) == affine.step(1).wrapping_mul((l % affine.run).into())) =>
            {
                let within = self.code.binary_with("add", lane, -i64::from(start - start % affine.run));
                self.code.binary_with("mul", within, affine.step(1))
            }
            Lane::Near(_, lane) => {
                let table = self.code.table((0..self.width).map(|lane| affine.step(lane)).collect());
                let entry = self.code.index(table, 8, lane);
                self.code.load(Ty::I64, entry)
            }
        };
        self.code.resize(step, ty.bits(), true)
    }

    /// All lanes. A truth value comes in the form of [`Emitter::truth_type`].
    pub fn vector(&mut self, value: Value) -> Val {
        let Some(affine) = self.analysis.shape(value).exact() else { return self.held[value][0] };
        let ty = self.func.ty(value);
        let element = if ty == Type::I1 { self.truth_type().scalar() } else { Ty::int(ty.bits()) };
        if self.width == 1 {
            return self.scalar(value);
        }
        if affine.is_constant() {
            return self.code.constant_vector(element, affine.offsets.iter().copied());
        }
        let mut firsts = self.held[value].clone();
        if ty == Type::I1 {
            firsts.iter_mut().for_each(|first| *first = self.code.resize(*first, element.bits(), true));
        }
        self.spread(&firsts, affine)
    }

    /// The vector that has the shape's steps, from the first lane of each run.
    pub fn spread(&mut self, firsts: &[Val], affine: &Affine) -> Val {
        let splats: Held = firsts.iter().map(|&first| self.code.splat(first, affine.run)).collect();
        let bases = self.code.concatenate(&splats);
        if affine.span() == 0 {
            return bases;
        }
        let bases = self.code.as_int(bases);
        let steps = self.code.constant_vector(bases.ty.scalar(), (0..self.width).map(|lane| affine.step(lane)));
        self.code.binary("add", bases, steps)
    }

    pub fn pure_inst(&mut self, inst: &InstData) {
        let (result, ty) = (inst.results[0], self.func.ty(inst.results[0]));
        self.held[result] = match self.analysis.shape(result).exact() {
            Some(affine) if affine.is_constant() => Held::new(),
            Some(affine) => {
                let first_of = |run: std::ops::Range<u32>| {
                    let args: Held = inst.args.iter().map(|&arg| self.lane(arg, Lane::Fixed(run.start))).collect();
                    self.compute(inst.op, &args, ty)
                };
                affine.runs().map(first_of).collect()
            }
            None => [self.vector_inst(inst, ty)].into_iter().collect(),
        };
    }

    pub fn vector_inst(&mut self, inst: &InstData, ty: Type) -> Val {
        if let Op::Soft(..) = inst.op {
            let args: Held = inst.args.iter().map(|&arg| self.operand(arg)).collect();
            return self.map_lanes(&args, Ty::int(ty.bits()), |emitter, args| emitter.compute(inst.op, args, ty));
        }
        if let (Op::Select, &[condition, then, otherwise]) = (inst.op, &inst.args[..]) {
            let (condition, then, otherwise) = (self.operand(condition), self.vector(then), self.vector(otherwise));
            return self.blend(condition, then, otherwise);
        }
        let mut args: Held = inst.args.iter().map(|&arg| self.vector(arg)).collect();
        if ty == Type::I1 && matches!(inst.op, Op::Binary(_)) {
            return self.compute(inst.op, &args, ty);
        }
        for (arg, &value) in args.iter_mut().zip(&inst.args) {
            *arg = if self.func.ty(value) == Type::I1 { self.unpack(*arg) } else { *arg };
        }
        let computed = self.compute(inst.op, &args, ty);
        if ty == Type::I1 { self.pack(computed) } else { computed }
    }

    /// A pure operation, on scalars or on vectors.
    pub fn compute(&mut self, op: Op, args: &[Val], ty: Type) -> Val {
        let code = &mut *self.code;
        match op {
            Op::Unary(op) => arithmetic::unary(code, op, args[0]),
            Op::Binary(op) => arithmetic::binary(code, op, args[0], args[1]),
            Op::Fma => arithmetic::fma(code, [args[0], args[1], args[2]]),
            Op::Compare(condition) => arithmetic::compare(code, condition, args[0], args[1]),
            Op::Convert(conversion) => arithmetic::convert(code, conversion, args[0], ty),
            Op::Select => code.select(args[0], args[1], args[2]),
            Op::Soft(op, rounding) => self.frame.soft(code, op, rounding, args, ty),
            Op::Special(Special::ThreadRank) => self.first_rank,
            Op::Special(special) => self.frame.special(code, special),
            Op::VariableAddress(id) => self.frame.variable(code, id),
            Op::ToGeneric(space) => {
                let (base, offset) = (self.space_start(space, args[0].ty.lanes), self.code.resize(args[0], 64, true));
                self.code.binary("add", base, offset)
            }
            Op::FromGeneric(space) => {
                let offset = self.offset_in(space, args[0]);
                self.code.resize(offset, 32, false)
            }
            Op::IsIn(space) => self.is_in(space, args[0]),
            _ => unreachable!("lowering leaves no {op:?}"),
        }
    }

    fn space_start(&mut self, space: Space, lanes: u32) -> Val {
        let start = self.frame.space_start(self.code, space);
        let start = self.code.cast("ptrtoint", start, Ty::I64);
        self.code.splat(start, lanes)
    }

    fn offset_in(&mut self, space: Space, address: Val) -> Val {
        let (address, start) = (self.code.as_int(address), self.space_start(space, address.ty.lanes));
        self.code.binary("sub", address, start)
    }

    fn is_in(&mut self, space: Space, address: Val) -> Val {
        let bytes = match space {
            Space::Generic => return self.code.constant(address.ty.to_int(1), 1),
            Space::Global => {
                let [shared, local, constant] =
                    [Space::Shared, Space::Local, Space::Const].map(|other| self.is_in(other, address));
                let on_chip = self.code.binary("or", shared, local);
                let elsewhere = self.code.binary("or", on_chip, constant);
                return self.code.binary_with("xor", elsewhere, -1);
            }
            Space::Const => self.frame.constants_bytes(self.code),
            Space::Shared => self.code.constant(Ty::I64, SHARED_WINDOW_BYTES as i64),
            Space::Local => self.code.constant(Ty::I64, self.frame.private_bytes as i64),
            Space::Param => self.code.constant(Ty::I64, self.frame.param_bytes.into()),
        };
        let (offset, bytes) = (self.offset_in(space, address), self.code.splat(bytes, address.ty.lanes));
        self.code.compare("icmp ult", offset, bytes)
    }
}

/// The values that float arithmetic reads or gives, and those that flow into or out of them unchanged.
pub fn find_floats(func: &Function, order: &[Block]) -> cranelift_entity::EntitySet<Value> {
    let mut floats = cranelift_entity::EntitySet::new();
    let mut links: SecondaryMap<Value, Vec<Value>> = SecondaryMap::new();
    let mut link = |a: Value, b: Value| {
        if func.as_constant(a).is_none() {
            links[a].push(b);
            links[b].push(a);
        }
    };
    let mut pending = Vec::new();
    for data in order.iter().map(|&block| &func.blocks[block]) {
        for edge in data.terminator.edges() {
            edge.args.iter().zip(&func.blocks[edge.target].params).for_each(|(&arg, &param)| link(arg, param));
        }
        for inst in data.insts.iter().map(|&inst| &func.insts[inst]) {
            match inst.op {
                Op::Select => inst.args[1..].iter().for_each(|&arg| link(arg, inst.results[0])),
                op if is_float_arithmetic(op) => pending.extend(inst.args.iter().chain(&inst.results)),
                _ => {}
            }
        }
    }
    while let Some(value) = pending.pop() {
        if func.ty(value) >= Type::I32 && floats.insert(value) {
            pending.extend(&links[value]);
        }
    }
    floats
}

pub fn is_float_arithmetic(op: Op) -> bool {
    match op {
        Op::Binary(op) => op.is_float(),
        Op::Unary(op) => op >= UnaryOp::FNeg,
        Op::Compare(condition) => condition.is_float(),
        _ => op == Op::Fma,
    }
}
