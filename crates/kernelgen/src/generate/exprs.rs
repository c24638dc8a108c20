//! Random expressions.

use fastrand::Rng;
use warploom_ir::BinaryOp::{self, *};
use warploom_ir::{Axis, Condition, Conversion, Op, Rounding, SoftOp, Special, Type, UnaryOp};

use super::values::{self, pick};
use crate::SCALAR_BYTES;
use crate::script::{Expr, UNIFORM_VARIABLES, VARIABLES, Variable};

pub const INTEGERS: [Type; 7] = [Type::I8, Type::I16, Type::I32, Type::I32, Type::I32, Type::I64, Type::I64];
const WIDE: [Type; 2] = [Type::I32, Type::I64];

pub struct Exprs<'a> {
    pub rng: &'a mut Rng,
    /// Whether the result has to be the same in all threads of a block.
    pub is_uniform: bool,
}

pub fn binary(op: BinaryOp, a: Expr, b: Expr) -> Expr {
    Expr::Op(Op::Binary(op), a.ty(), vec![a, b])
}

pub fn resize(a: Expr, to: Type, is_signed: bool) -> Expr {
    let conversion = match a.ty().cmp(&to) {
        std::cmp::Ordering::Equal => return a,
        std::cmp::Ordering::Greater if to == Type::I1 => {
            let (zero, one) = (Expr::Constant(a.ty(), 0), Expr::Constant(a.ty(), 1));
            return Expr::Op(Op::Compare(Condition::Ne), to, vec![binary(And, a, one), zero]);
        }
        std::cmp::Ordering::Greater => Conversion::Truncate,
        std::cmp::Ordering::Less if is_signed => Conversion::SignExtend,
        std::cmp::Ordering::Less => Conversion::ZeroExtend,
    };
    Expr::Op(Op::Convert(conversion), to, vec![a])
}

/// A variable of the type, from among the uniform ones or the others.
pub fn variable(rng: &mut Rng, ty: Type, is_uniform: bool) -> Variable {
    let range = if is_uniform { 0..UNIFORM_VARIABLES } else { UNIFORM_VARIABLES..VARIABLES.len() };
    pick(rng, &range.filter(|&variable| VARIABLES[variable] == ty).collect::<Vec<_>>())
}

impl Exprs<'_> {
    pub fn any(&mut self, ty: Type, depth: u32) -> Expr {
        match ty {
            Type::I1 => self.condition(depth),
            _ if self.rng.u8(..5) < 2 => self.index(ty, depth),
            _ => self.arithmetic(ty, depth),
        }
    }

    fn uniform(&mut self) -> Exprs<'_> {
        Exprs { rng: self.rng, is_uniform: true }
    }

    fn variable(&mut self, ty: Type) -> Expr {
        let is_uniform = self.is_uniform || self.rng.u8(..4) == 0;
        Expr::Variable(variable(self.rng, ty, is_uniform))
    }

    fn axis(&mut self) -> Axis {
        pick(self.rng, &[Axis::X, Axis::X, Axis::X, Axis::Y, Axis::Z])
    }

    /// An expression that rises and falls in regular steps from thread to thread, for the most part.
    pub fn index(&mut self, ty: Type, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else { return self.index_leaf(ty) };
        match self.rng.u8(..16) {
            0 => self.index_leaf(ty),
            1 | 2 => {
                let from = pick(self.rng, &INTEGERS);
                resize(self.index(from, depth), ty, self.rng.bool())
            }
            3 => Expr::Op(Op::Select, ty, vec![self.condition(depth), self.index(ty, depth), self.step(ty)]),
            4 | 5 => {
                binary(pick(self.rng, &[Add, Add, Sub, Or, Xor, Mul]), self.index(ty, depth), self.index(ty, depth))
            }
            6 => binary(Sub, self.step(ty), self.index(ty, depth)),
            7 => {
                binary(pick(self.rng, &[Shl, LShr, AShr]), self.index(ty, depth), Expr::Constant(ty, self.rng.u64(..8)))
            }
            8..11 => binary(Add, self.index(ty, depth), self.step(ty)),
            _ => {
                let op = pick(self.rng, &[Mul, Mul, And, And, Or, Xor, UDiv, SDiv, URem, SRem, UMin, UMax, SMin, SMax]);
                binary(op, self.index(ty, depth), self.step(ty))
            }
        }
    }

    /// An operation on a slope whose result keeps regular steps for some parameters and not for others.
    pub fn bet(&mut self, ty: Type, depth: u32) -> Expr {
        let is_conversion = ty != Type::I1 && self.rng.u8(..4) == 0;
        let from = if is_conversion || ty == Type::I1 {
            pick(self.rng, &[Type::I16, Type::I32, Type::I32, Type::I32, Type::I32, Type::I64])
        } else {
            ty
        };
        let inner = match depth.checked_sub(1) {
            Some(depth) => self.bet(from, depth),
            None => resize(Expr::Special(Special::ThreadIndex(Axis::X)), from, false),
        };
        let factor = pick(self.rng, &[1, 1, 1, 1, 1, 1, 2, 3, 4, 64, u64::MAX, -2i64 as u64, 1 << (from.bits() - 3)]);
        let slope = binary(Add, binary(Mul, inner, Expr::Constant(from, factor & from.mask())), self.word(from));
        if is_conversion {
            return resize(slope, ty, self.rng.bool());
        }
        let mut operands = vec![slope, if self.rng.u8(..4) == 0 { self.step(from) } else { self.word(from) }];
        operands.rotate_left(usize::from(self.rng.u8(..5) == 0));
        let op = match ty {
            Type::I1 => Op::Compare(pick(self.rng, &conditions(false))),
            _ => Op::Binary(pick(
                self.rng,
                &[And, And, Or, Xor, LShr, AShr, UDiv, SDiv, URem, SRem, UMin, UMax, SMin, SMax],
            )),
        };
        Expr::Op(op, ty, operands)
    }

    fn index_leaf(&mut self, ty: Type) -> Expr {
        let axis = self.axis();
        let special = |special: fn(Axis) -> Special| Expr::Special(special(axis));
        let leaf = match self.rng.u8(..8) {
            0 | 1 => return self.variable(ty),
            2 => special(Special::BlockIndex),
            _ if self.is_uniform => return self.step(ty),
            3 => Expr::Special(Special::ThreadRank),
            4 | 5 => special(Special::ThreadIndex),
            _ => {
                let first = binary(Mul, special(Special::BlockIndex), special(Special::BlockSize));
                binary(Add, first, special(Special::ThreadIndex))
            }
        };
        resize(leaf, ty, self.rng.bool())
    }

    /// A uniform operand of index arithmetic.
    fn step(&mut self, ty: Type) -> Expr {
        let word = match self.rng.u8(..12) {
            0..5 => return Expr::Constant(ty, values::small(self.rng) & ty.mask()),
            5 => return Expr::Constant(ty, values::near_wrap(self.rng, ty)),
            6 => return self.uniform().variable(ty),
            7 => Expr::Special(pick(self.rng, &[Special::BlockSize, Special::GridSize, Special::BlockIndex])(
                self.axis(),
            )),
            _ => return self.word(ty),
        };
        resize(word, ty, self.rng.bool())
    }

    /// One of the parameters that are meant for index arithmetic.
    fn word(&mut self, ty: Type) -> Expr {
        resize(Expr::Param(Type::I32, 4 * self.rng.u32(..8)), ty, self.rng.bool())
    }

    pub fn condition(&mut self, depth: u32) -> Expr {
        let (ty, below) = (pick(self.rng, &INTEGERS), depth.saturating_sub(1));
        let (operands, is_float) = match self.rng.u8(..10) {
            0 => return self.variable(Type::I1),
            1 if depth > 0 => {
                return binary(pick(self.rng, &[And, Or, Xor]), self.condition(below), self.condition(below));
            }
            2 | 3 => return resize(self.any(ty, below), Type::I1, false),
            4 => ([self.any(ty, below), self.any(ty, below)], ty >= Type::I32 && self.rng.bool()),
            5 => ([self.step(ty), self.index(ty, below)], false),
            _ => ([self.index(ty, below), self.step(ty)], false),
        };

        Expr::Op(Op::Compare(pick(self.rng, &conditions(is_float))), Type::I1, operands.into())
    }

    /// Any operation, on operands that are often edge cases.
    fn arithmetic(&mut self, ty: Type, depth: u32) -> Expr {
        let Some(depth) = depth.checked_sub(1) else {
            return match self.rng.u8(..6) {
                0 => Expr::Constant(ty, values::edge(self.rng, ty)),
                1 => Expr::Param(ty, ty.bytes() * self.rng.u32(..SCALAR_BYTES as u32 / ty.bytes())),
                _ => self.variable(ty),
            };
        };
        let (op, types) =
            std::iter::repeat_with(|| self.signature(ty)).flatten().next().expect("the search has no end");
        let operand = |ty| {
            let depth = self.rng.u32(..=depth);
            if self.rng.u8(..5) == 0 { self.uniform().any(ty, depth) } else { self.any(ty, depth) }
        };
        Expr::Op(op, ty, types.into_iter().map(operand).collect())
    }

    /// An operation with a result of this type and the types of its operands, with some luck.
    fn signature(&mut self, ty: Type) -> Option<(Op, Vec<Type>)> {
        let is_wide = ty >= Type::I32;
        match self.rng.u8(..16) {
            0..7 => Some(pick(self.rng, BinaryOp::ALL))
                .filter(|op| is_wide || !op.is_float())
                .map(|op| (Op::Binary(op), vec![ty; 2])),
            7..9 if is_wide => Some((Op::Unary(pick(self.rng, UnaryOp::ALL)), vec![ty])),
            9 if is_wide => Some((Op::Fma, vec![ty; 3])),
            10 => Some((Op::Select, vec![Type::I1, ty, ty])),
            11..15 => {
                let (conversion, from) = (pick(self.rng, Conversion::ALL), pick(self.rng, Type::ALL));
                converts(conversion, from, ty).then(|| (Op::Convert(conversion), vec![from]))
            }
            15 if self.rng.u8(..3) == 0 => {
                let op = pick(self.rng, SoftOp::ALL);
                Some((Op::Soft(op, pick(self.rng, Rounding::ALL)), soft_operands(op, ty)?))
            }
            _ => None,
        }
    }
}

fn conditions(is_float: bool) -> Vec<Condition> {
    Condition::ALL.iter().copied().filter(|condition| condition.is_float() == is_float).collect()
}

fn converts(conversion: Conversion, from: Type, to: Type) -> bool {
    match conversion {
        Conversion::ZeroExtend | Conversion::SignExtend => from < to,
        Conversion::Truncate => from > to,
        Conversion::FloatToFloat => {
            matches!((from.min(to), from.max(to)), (Type::I16, Type::I32) | (Type::I32, Type::I64))
        }
        _ => WIDE.contains(&from) && WIDE.contains(&to),
    }
}

fn soft_operands(op: SoftOp, result: Type) -> Option<Vec<Type>> {
    match (op, result) {
        (SoftOp::Sqrt, Type::I32 | Type::I64) => Some(vec![result]),
        (SoftOp::Add | SoftOp::Mul | SoftOp::Div, Type::I32 | Type::I64) => Some(vec![result; 2]),
        (SoftOp::Fma, Type::I32 | Type::I64) => Some(vec![result; 3]),
        (SoftOp::FromSigned | SoftOp::FromUnsigned, Type::I16 | Type::I32 | Type::I64)
        | (SoftOp::Narrow, Type::I16 | Type::I32)
        | (SoftOp::NarrowToBfloat, Type::I16) => Some(vec![Type::I64]),
        _ => None,
    }
}
