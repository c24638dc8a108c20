//! The shape of an operation's result, from those of its operands.

use std::rc::Rc;

use smallvec::SmallVec;
use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use super::{Affine, Gang, Shape, Trust};

/// Below this many lanes for each scalar, or above this many scalars, a vector is cheaper.
const SHORTEST_RUN: u32 = 4;
const MOST_RUNS: u32 = 8;

pub struct Transfer {
    zero_offsets: Rc<[i64]>,
    /// The lanes stand for any threads of the block, so they share no warp and no moment in time.
    whole_block: bool,
    huge_buffers: bool,
}

impl Transfer {
    pub fn for_gang(gang: Gang) -> Transfer {
        Transfer {
            zero_offsets: vec![0; gang.width as usize].into(),
            whole_block: false,
            huge_buffers: gang.huge_buffers,
        }
    }

    pub fn for_block() -> Transfer {
        Transfer { zero_offsets: [0; 2].into(), whole_block: true, huge_buffers: false }
    }

    pub fn is_for_block(&self) -> bool {
        self.whole_block
    }

    fn width(&self) -> u32 {
        self.zero_offsets.len() as u32
    }

    pub fn uniform(&self, zeros: u32) -> Shape {
        self.flat(self.width(), zeros, Trust::Exact)
    }

    pub fn constant(&self, ty: Type, bits: u64) -> Shape {
        self.constants(ty, |_| bits)
    }

    fn constants(&self, ty: Type, lane_bits: impl Fn(usize) -> u64) -> Shape {
        let offsets = (0..self.zero_offsets.len()).map(|lane| ty.sign_extend(lane_bits(lane))).collect();
        Shape::Affine(Affine { offsets, run: self.width(), zeros: Affine::NO_SCALAR, trust: Trust::Exact })
    }

    pub fn flat(&self, run: u32, zeros: u32, trust: Trust) -> Shape {
        self.finish(Type::I64, Affine { offsets: self.zero_offsets.clone(), run, zeros: zeros.min(63), trust })
    }

    /// Wraps the offsets to the type, and gives up on runs that are too short.
    pub fn finish(&self, ty: Type, mut affine: Affine) -> Shape {
        if affine.run < self.width().min(SHORTEST_RUN).max(self.width() / MOST_RUNS) {
            return Shape::Varying;
        }
        if affine.offsets.iter().any(|&offset| offset != ty.sign_extend(offset as u64)) {
            affine.offsets = affine.offsets.iter().map(|&offset| ty.sign_extend(offset as u64)).collect();
        }
        if affine.trust != Trust::Exact {
            affine.zeros = 0;
        } else if affine.zeros >= ty.bits() {
            (affine.zeros, affine.run) = (Affine::NO_SCALAR, self.width());
        }
        Shape::Affine(affine)
    }

    /// The shape of a value that is one of the inputs. If `by_lane`, each lane makes its own choice.
    pub fn merge(&self, ty: Type, inputs: &[&Shape], by_lane: bool) -> Shape {
        let Some(inputs) = inputs.iter().map(|input| input.affine()).collect::<Option<Vec<_>>>() else {
            return Shape::Varying;
        };
        let Some(&first) = inputs.first() else { return Shape::Varying };
        let exact = !by_lane && inputs.iter().all(|input| input.trust == Trust::Exact);
        if exact && inputs.iter().all(|&input| input == first) {
            return Shape::Affine(first.clone());
        }
        let run = inputs.iter().map(|input| input.run).fold(self.width(), u32::min);
        let rebased: Vec<Affine> = inputs.iter().map(|input| input.rebased(run)).collect();
        if exact && rebased.iter().all(|input| input.offsets == rebased[0].offsets) {
            let zeros = rebased.iter().map(|input| input.zeros).fold(ty.bits() - 1, u32::min);
            return self.finish(ty, Affine { zeros, ..rebased[0].clone() });
        }
        // An index that is replaced by a bound in a few lanes mostly keeps its steps.
        let mut sloped = rebased.iter().filter(|input| input.span() > 0);
        match sloped.next() {
            Some(guess) if ty >= Type::I32 && sloped.all(|other| other.offsets == guess.offsets) => {
                self.finish(ty, Affine { trust: Trust::Likely, ..guess.clone() })
            }
            None if ty >= Type::I32 && !by_lane => self.flat(run, 0, Trust::Likely),
            _ => Shape::Varying,
        }
    }

    pub fn apply(&self, op: Op, types: &[Type], ty: Type, args: &[&Shape]) -> Shape {
        if self.width() == 1 {
            return self.uniform(0);
        }
        let uniform_if = |holds: bool| if holds { self.uniform(0) } else { Shape::Varying };
        let is_uniform = |index: usize| args[index].exact().is_some_and(Affine::is_uniform);
        match op {
            Op::Special(Special::ThreadRank | Special::ThreadIndex(_)) if self.whole_block => Shape::Varying,
            Op::Special(Special::ThreadRank) => {
                let offsets = (0..self.width().into()).collect();
                Shape::Affine(Affine { offsets, run: self.width(), zeros: self.width().ilog2(), trust: Trust::Exact })
            }
            Op::Special(_) | Op::VariableAddress(_) => self.uniform(0),
            Op::Load(access) if self.whole_block && (access.volatile || access.space == Space::Local) => Shape::Varying,
            Op::Load(_) => {
                args[0].exact().map_or(Shape::Varying, |address| self.flat(address.flat_run(), 0, Trust::Exact))
            }
            Op::BarrierCount => self.uniform(0),
            Op::ActiveMask | Op::Clock => uniform_if(!self.whole_block),
            Op::Warp(WarpOp::Ballot) | Op::WarpReduce(_) => uniform_if(!self.whole_block && is_uniform(0)),
            Op::Warp(WarpOp::Shuffle) => uniform_if(is_uniform(1) || (!self.whole_block && is_uniform(2))),
            _ if op.is_pure() && !args.is_empty() => self.compute(op, types, ty, args),
            _ => Shape::Varying,
        }
    }

    fn compute(&self, op: Op, types: &[Type], ty: Type, shapes: &[&Shape]) -> Shape {
        // The rules look for the uniform operand in second place.
        let is_uniform = |shape: &Shape| shape.exact().is_some_and(Affine::is_uniform);
        if let (Op::Binary(binary), &[a, b]) = (op, shapes)
            && binary.is_commutative()
            && is_uniform(a)
            && !is_uniform(b)
        {
            return self.compute(op, types, ty, &[b, a]);
        }
        let args: Option<SmallVec<[&Affine; 3]>> = shapes.iter().map(|shape| shape.affine()).collect();
        let Some(args) = args else {
            return if op == Op::Select { self.merge(ty, &shapes[1..], true) } else { Shape::Varying };
        };
        if op.is_arithmetic() && args.iter().all(|arg| arg.is_constant()) {
            return self.constants(ty, |lane| {
                let bits: SmallVec<[u64; 3]> =
                    args.iter().zip(types).map(|(arg, ty)| arg.offsets[lane] as u64 & ty.mask()).collect();
                eval::evaluate(op, types[types.len() - 1], ty, &bits).unwrap_or(0)
            });
        }
        let exact = args.iter().all(|arg| arg.trust == Trust::Exact);
        let flat_run = args.iter().map(|arg| arg.flat_run()).fold(self.width(), u32::min);
        if exact && flat_run == self.width() {
            return self.uniform(flat_zeros(op, &args).min(ty.bits() - 1));
        }
        let flat = |trust| self.flat(flat_run, flat_zeros(op, &args).min(ty.bits() - 1), trust);
        let rules: [&dyn Fn() -> Option<Shape>; 5] = [
            &|| self.linear(op, ty, &args),
            &|| self.without_carries(op, ty, &args).filter(|_| exact),
            &|| exact.then(|| flat(Trust::Exact)),
            &|| self.guess(op, types, ty, shapes, &args),
            &|| (ty >= Type::I32 && matches!(op, Op::Binary(op) if !op.is_float())).then(|| flat(Trust::Likely)),
        ];
        rules.iter().find_map(|rule| rule().filter(|shape| *shape != Shape::Varying)).unwrap_or(Shape::Varying)
    }

    /// Sums, constant multiples and truncations, which commute with wrapping.
    fn linear(&self, op: Op, ty: Type, args: &[&Affine]) -> Option<Shape> {
        let a = args[0];
        let scaled = |factor: i64| {
            let offsets = a.offsets.iter().map(|offset| offset.wrapping_mul(factor)).collect();
            Affine { offsets, zeros: a.zeros + factor.trailing_zeros(), ..a.clone() }
        };
        let result = match op {
            _ if ty == Type::I1 => return None,
            Op::Binary(op @ (Add | Sub)) => {
                let b = args[1];
                let pairs = a.offsets.iter().zip(b.offsets.iter());
                let offsets = pairs.map(|(&x, &y)| eval::binary(op, Type::I64, x as u64, y as u64) as i64).collect();
                Affine { offsets, run: a.run.min(b.run), zeros: a.zeros.min(b.zeros), trust: a.trust.min(b.trust) }
            }
            Op::Binary(Mul) => scaled(args[1].uniform_constant()?),
            Op::Binary(Shl) => scaled(1i64.checked_shl(args[1].uniform_constant()?.try_into().ok()?)?),
            Op::Binary(Xor) if args[1].uniform_constant() == Some(-1) => Affine { zeros: 0, ..scaled(-1) },
            Op::Convert(Conversion::Truncate) | Op::FromGeneric(_) => {
                let trust = if a.trust == Trust::Likely { Trust::Likely } else { Trust::Exact };
                Affine { trust, zeros: if op.is_arithmetic() { a.zeros } else { 0 }, ..a.clone() }
            }
            _ => return None,
        };
        Some(self.finish(ty, result))
    }

    /// Where the offsets fit in the scalar's zero bits, a lane is `scalar | offset`, and bit operations act on each part.
    fn without_carries(&self, op: Op, ty: Type, args: &[&Affine]) -> Option<Shape> {
        let a = args[0];
        let constant = args.get(1).map_or(Some(0), |b| b.uniform_constant())? as u64 & ty.mask();
        let zeros = match op {
            Op::Binary(UDiv | URem) => a.zeros.min(constant.trailing_zeros()),
            _ => a.zeros,
        };
        let low = 1u64.checked_shl(zeros).filter(|_| ty != Type::I1)? - 1;
        let run = a.run_where_equal(|offset| offset >> zeros);
        let (zeros, part): (u32, &dyn Fn(u64) -> u64) = match op {
            Op::Binary(And) if constant & !low == 0 => {
                return Some(self.constants(ty, |lane| a.offsets[lane] as u64 & constant));
            }
            Op::Binary(And) => ((constant & !low).trailing_zeros(), &|offset| offset & constant),
            Op::Binary(Or) => (zeros, &|offset| (offset | constant) & low),
            Op::Binary(Xor) => (zeros, &|offset| (offset ^ constant) & low),
            Op::Binary(LShr | AShr) if constant < ty.bits().into() => {
                (zeros.saturating_sub(constant as u32), &|offset| offset >> constant)
            }
            Op::Binary(UDiv) if constant != 0 => (0, &|_| 0),
            Op::Binary(URem) if constant != 0 => (zeros, &|offset| offset),
            Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) if run == a.run => (zeros, &|offset| offset),
            _ => return None,
        };
        let offsets = a.offsets.iter().map(|&offset| part(offset as u64 & low) as i64).collect();
        Some(self.finish(ty, Affine { offsets, run, zeros, trust: Trust::Exact }))
    }

    /// What holds except in the few gangs that straddle an edge.
    fn guess(&self, op: Op, types: &[Type], ty: Type, shapes: &[&Shape], args: &[&Affine]) -> Option<Shape> {
        let like = |a: &Affine, trust: Trust| self.finish(ty, Affine { trust: trust.min(a.trust), ..a.rebased(a.run) });
        Some(match op {
            Op::Select => {
                let chooser = args[0].flat_run();
                match self.merge(ty, &shapes[1..], args[0].trust != Trust::Exact || chooser < SHORTEST_RUN) {
                    Shape::Affine(merged) if merged.trust == Trust::Exact => {
                        let split = merged.rebased(merged.run.min(chooser));
                        self.finish(ty, Affine { zeros: split.zeros.min(ty.bits() - 1), ..split })
                    }
                    other => other,
                }
            }
            _ if ty < Type::I32 => return None,
            Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend) | Op::ToGeneric(_) if types[0] != Type::I1 => {
                let is_modular = types[0] == Type::I32 && !self.huge_buffers;
                // A constant part may wrap between two lanes where the whole does not, so the steps count in the old type.
                let steps = self.finish(types[0], args[0].rebased(args[0].run));
                like(steps.affine()?, if is_modular { Trust::Modular } else { Trust::Likely })
            }
            Op::Binary(op @ (UDiv | SDiv | LShr | AShr)) if args[1].is_uniform() && is_coarse(op, args[0], args[1]) => {
                self.flat(args[0].run, 0, Trust::Likely)
            }
            Op::Binary(op @ (URem | SRem | And)) if args[1].is_uniform() && is_coarse(op, args[0], args[1]) => {
                like(args[0], Trust::Likely)
            }
            Op::Binary(UMin | UMax | SMin | SMax | Or | Xor) => self.merge(ty, shapes, true),
            _ => return None,
        })
    }
}

/// Whether the divisor, shift or mask `b` may be large enough for most gangs of `a` to fall between two of its steps.
pub fn is_coarse(op: BinaryOp, a: &Affine, b: &Affine) -> bool {
    let period = b.uniform_constant().map_or(u64::MAX, |constant| match op {
        LShr | AShr => 1 << constant.clamp(0, 63),
        And => 1 << constant.trailing_ones().min(63),
        _ => constant.unsigned_abs(),
    });
    period / 2 >= a.span()
}

/// How many low bits of the result are zero.
fn flat_zeros(op: Op, args: &[&Affine]) -> u32 {
    let zeros = |index: usize| args[index].lane_zeros();
    match op {
        Op::Binary(Add | Sub | Or | Xor | UMin | UMax | SMin | SMax) => zeros(0).min(zeros(1)),
        Op::Binary(Mul) => zeros(0) + zeros(1),
        Op::Binary(And) => zeros(0).max(zeros(1)),
        Op::Binary(Shl) => zeros(0) + args[1].uniform_constant().map_or(0, |by| by.clamp(0, 64) as u32),
        Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend | Conversion::Truncate) => zeros(0),
        Op::Select => zeros(1).min(zeros(2)),
        _ => 0,
    }
}
