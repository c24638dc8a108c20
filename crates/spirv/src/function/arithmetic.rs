//! Arithmetic, bits, comparisons and logic.

use spirv::{Decoration, FPFastMathMode, Op};

use super::Body;
use super::Rule::{self, Gives};
use crate::error::{Result, ensure};
use crate::types::{Kind, Number, Type};
use crate::value::Value;

/// The classes of `llvm.is.fpclass`.
const NAN: u32 = 0x003;
const INFINITE: u32 = 0x204;
const FINITE: u32 = 0x1f8;
const NORMAL: u32 = 0x108;

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(Gives(match op {
        Op::IAdd => |b| b.wrapping("add"),
        Op::ISub => |b| b.wrapping("sub"),
        Op::IMul => |b| b.wrapping("mul"),
        Op::SNegate => |b| b.integer().map(|x| b.binary(&b.with_promises("sub"), &Value::zero(x.ty.clone()), &x)),
        Op::UDiv => |b| b.on_integers("udiv"),
        Op::SDiv => |b| b.on_integers("sdiv"),
        Op::UMod => |b| b.on_integers("urem"),
        Op::SRem => |b| b.on_integers("srem"),
        Op::SMod | Op::FMod => |b| b.modulo(),
        Op::IAddCarry => |b| b.with_carry("add", "ult"),
        Op::ISubBorrow => |b| b.with_carry("sub", "ugt"),
        Op::UMulExtended => |b| b.extended_product(false),
        Op::SMulExtended => |b| b.extended_product(true),
        Op::SDot | Op::SDotAccSat => |b| b.integer_dot([true, true]),
        Op::UDot | Op::UDotAccSat => |b| b.integer_dot([false, false]),
        Op::SUDot | Op::SUDotAccSat => |b| b.integer_dot([true, false]),

        Op::BitwiseAnd | Op::LogicalAnd => |b| b.on_integers("and"),
        Op::BitwiseOr | Op::LogicalOr => |b| b.on_integers("or"),
        Op::BitwiseXor => |b| b.on_integers("xor"),
        Op::Not | Op::LogicalNot => |b| b.integer().and_then(|x| b.not(&x)),
        Op::ShiftLeftLogical => |b| b.shift(&b.with_promises("shl")),
        Op::ShiftRightLogical => |b| b.shift("lshr"),
        Op::ShiftRightArithmetic => |b| b.shift("ashr"),
        Op::BitCount => |b| b.on_bits("ctpop"),
        Op::BitReverse => |b| b.on_bits("bitreverse"),
        Op::BitFieldInsert => |b| b.bit_field("bitfield_insert", 2),
        Op::BitFieldSExtract => |b| b.bit_field("bitfield_extract_signed", 1),
        Op::BitFieldUExtract => |b| b.bit_field("bitfield_extract_unsigned", 1),

        Op::FAdd => |b| b.on_reals("fadd"),
        Op::FSub => |b| b.on_reals("fsub"),
        Op::FMul => |b| b.on_reals("fmul"),
        Op::FDiv => |b| b.on_reals("fdiv"),
        Op::FNegate => |b| b.next_number(Kind::Real).map(|(x, ty)| b.emit(ty, format_args!("fneg {x}"))),
        Op::FRem => |b| b.pair(Kind::Real).and_then(|operands| b.call_on(b.result.clone(), "fmod", &operands, true)),
        Op::Dot => |b| b.pair(Kind::Real).and_then(|operands| b.call_on(b.result.clone(), "dot", &operands, true)),
        Op::VectorTimesScalar => |b| b.vector_times_scalar(),

        Op::IsNan => |b| b.classify(NAN),
        Op::IsInf => |b| b.classify(INFINITE),
        Op::IsFinite => |b| b.classify(FINITE),
        Op::IsNormal => |b| b.classify(NORMAL),
        Op::SignBitSet => |b| b.next_number(Kind::Real).and_then(|(x, _)| b.sign_bit(&x)),
        Op::Any => |b| b.quantify("or"),
        Op::All => |b| b.quantify("and"),
        Op::Select => |b| b.selection(),
        _ => return predicate(op).map(|_| Gives(|b| b.comparison())),
    }))
}

fn predicate(op: Op) -> Option<&'static str> {
    Some(match op {
        Op::IEqual | Op::LogicalEqual | Op::PtrEqual => "icmp eq",
        Op::INotEqual | Op::LogicalNotEqual | Op::PtrNotEqual => "icmp ne",
        Op::ULessThan => "icmp ult",
        Op::ULessThanEqual => "icmp ule",
        Op::UGreaterThan => "icmp ugt",
        Op::UGreaterThanEqual => "icmp uge",
        Op::SLessThan => "icmp slt",
        Op::SLessThanEqual => "icmp sle",
        Op::SGreaterThan => "icmp sgt",
        Op::SGreaterThanEqual => "icmp sge",
        Op::Ordered => "fcmp ord",
        Op::Unordered => "fcmp uno",
        Op::FOrdEqual => "fcmp oeq",
        Op::FOrdNotEqual | Op::LessOrGreater => "fcmp one",
        Op::FOrdLessThan => "fcmp olt",
        Op::FOrdLessThanEqual => "fcmp ole",
        Op::FOrdGreaterThan => "fcmp ogt",
        Op::FOrdGreaterThanEqual => "fcmp oge",
        Op::FUnordEqual => "fcmp ueq",
        Op::FUnordNotEqual => "fcmp une",
        Op::FUnordLessThan => "fcmp ult",
        Op::FUnordLessThanEqual => "fcmp ule",
        Op::FUnordGreaterThan => "fcmp ugt",
        Op::FUnordGreaterThanEqual => "fcmp uge",
        _ => return None,
    })
}

impl Body<'_, '_> {
    pub(super) fn binary(&mut self, operation: &str, x: &Value, y: &Value) -> Value {
        self.emit(x.ty.clone(), format_args!("{operation} {x}, {y:#}"))
    }

    pub(super) fn compare(&mut self, predicate: &str, x: &Value, y: &Value) -> Value {
        let lanes = x.ty.number().map_or(1, |number| number.lanes);
        self.emit(Number::BOOL.times(lanes), format_args!("{predicate} {x}, {y:#}"))
    }

    pub(super) fn is_set(&mut self, integer: &Value) -> Value {
        self.compare("icmp ne", integer, &Value::zero(integer.ty.clone()))
    }

    pub(super) fn select(&mut self, condition: &Value, if_true: &Value, if_false: &Value) -> Value {
        self.emit(if_true.ty.clone(), format_args!("select {condition}, {if_true}, {if_false}"))
    }

    fn not(&mut self, x: &Value) -> Result<Value> {
        Ok(self.binary("xor", x, &Value::number(x.ty.number()?, u64::MAX)))
    }

    /// clang applies the instructions for integers to booleans too.
    fn integer(&mut self) -> Result<Value> {
        let x = self.next()?;
        ensure!(x.ty.number()?.kind != Kind::Real, "{} is not of the kind Integer", x.ty);
        Ok(x)
    }

    fn pair(&mut self, kind: Kind) -> Result<[Value; 2]> {
        let (x, ty) = self.next_number(kind)?;
        Ok([x, self.next_of(ty)?])
    }

    fn on_integers(&mut self, operation: &str) -> Result<Value> {
        let x = self.integer()?;
        let y = self.next_of(x.ty.clone())?;
        Ok(self.binary(operation, &x, &y))
    }

    fn with_promises(&self, operation: &str) -> String {
        let flags = [(Decoration::NoUnsignedWrap, " nuw"), (Decoration::NoSignedWrap, " nsw")];
        let given = flags.into_iter().filter(|&(decoration, _)| self.globals.annotations.has(self.id, decoration));
        given.fold(operation.to_owned(), |text, (_, flag)| text + flag)
    }

    fn wrapping(&mut self, operation: &str) -> Result<Value> {
        self.on_integers(&self.with_promises(operation))
    }

    fn shift(&mut self, operation: &str) -> Result<Value> {
        let (x, distance) = (self.integer()?, self.integer()?);
        let distance = self.resize(&distance, x.ty.number()?, false)?;
        Ok(self.binary(operation, &x, &distance))
    }

    fn on_bits(&mut self, intrinsic: &str) -> Result<Value> {
        let (x, ty) = self.next_number(Kind::Integer)?;
        let result = self.call(ty, &format!("llvm.{intrinsic}.{}", ty.suffix()), &[x]);
        self.resize(&result, self.result.number_of(Kind::Integer)?, false)
    }

    fn bit_field(&mut self, name: &str, words: usize) -> Result<Value> {
        let ty = self.result.number_of(Kind::Integer)?;
        let mut values = (0..words).map(|_| self.next_of(ty)).collect::<Result<Vec<_>>>()?;
        let (offset, count) = (self.next_index(Number::INT)?, self.next_index(Number::INT)?);
        values.extend([offset, count]);
        self.call_on(ty, name, &values, false)
    }

    /// A scalar factor is four packed bytes.
    fn integer_dot(&mut self, signs: [bool; 2]) -> Result<Value> {
        let result = self.result.number_of(Kind::Integer)?.scalar();
        let mut factors = self.pair(Kind::Integer)?;
        for (factor, is_signed) in factors.iter_mut().zip(signs) {
            if factor.ty.number()? == Number::INT {
                *factor = self.cast("bitcast", factor, Number::integer(8).times(4));
            }
            *factor = self.resize(factor, result.times(factor.ty.number()?.lanes), is_signed)?;
        }
        let products = self.binary("mul", &factors[0], &factors[1]);
        let sum = self.reduce("add", &products)?;
        if matches!(self.instruction.op, Op::SDot | Op::UDot | Op::SUDot) {
            return Ok(sum);
        }
        let terms = [sum, self.next_of(result)?];
        self.call_on(result, "add_sat", &terms, signs[0])
    }

    /// The result wrapped if it compares so with the first operand.
    fn with_carry(&mut self, operation: &str, wrapped: &str) -> Result<Value> {
        let [x, y] = self.pair(Kind::Integer)?;
        let low = self.binary(operation, &x, &y);
        let carry = self.compare(&format!("icmp {wrapped}"), &low, &x);
        let carry = self.resize(&carry, x.ty.number()?, false)?;
        self.construct(self.result.clone(), &[low, carry])
    }

    fn extended_product(&mut self, is_signed: bool) -> Result<Value> {
        let factors = self.pair(Kind::Integer)?;
        let low = self.binary("mul", &factors[0], &factors[1]);
        let high = self.call_on(low.ty.clone(), "mul_hi", &factors, is_signed)?;
        self.construct(self.result.clone(), &[low, high])
    }

    /// The remainder that has the sign of the divisor.
    fn modulo(&mut self) -> Result<Value> {
        let is_real = self.instruction.op == Op::FMod;
        let [x, y] = self.pair(if is_real { Kind::Real } else { Kind::Integer })?;
        let (remainder, [add, unequal]) = if is_real {
            (self.call_on(x.ty.clone(), "fmod", &[x.clone(), y.clone()], true)?, ["fadd", "fcmp one"])
        } else {
            (self.binary("srem", &x, &y), ["add", "icmp ne"])
        };
        let signs = [self.sign_bit(&remainder)?, self.sign_bit(&y)?];
        let differ = self.binary("xor", &signs[0], &signs[1]);
        let is_left = self.compare(unequal, &remainder, &Value::zero(x.ty));
        let (needs_step, stepped) = (self.binary("and", &differ, &is_left), self.binary(add, &remainder, &y));
        Ok(self.select(&needs_step, &stepped, &remainder))
    }

    fn with_permissions(&self, operation: &str) -> Result<String> {
        let notes = &self.globals.annotations;
        ensure!(!notes.has(self.id, Decoration::FPRoundingMode), "only a conversion can have a rounding mode");
        let mode =
            FPFastMathMode::from_bits_retain(notes.value(self.id, Decoration::FPFastMathMode, Some)?.unwrap_or(0));
        let flags = [
            (FPFastMathMode::NOT_NAN, " nnan"),
            (FPFastMathMode::NOT_INF, " ninf"),
            (FPFastMathMode::NSZ, " nsz"),
            (FPFastMathMode::ALLOW_RECIP, " arcp"),
            (FPFastMathMode::ALLOW_CONTRACT, " contract"),
            (FPFastMathMode::ALLOW_REASSOC, " reassoc"),
            (FPFastMathMode::FAST, " fast"),
        ];
        let given = flags.into_iter().filter(|&(permission, _)| mode.contains(permission));
        Ok(given.fold(operation.to_owned(), |text, (_, flag)| text + flag))
    }

    fn on_reals(&mut self, operation: &str) -> Result<Value> {
        let [x, y] = self.pair(Kind::Real)?;
        Ok(self.binary(&self.with_permissions(operation)?, &x, &y))
    }

    fn vector_times_scalar(&mut self) -> Result<Value> {
        let (vector, ty) = self.next_number(Kind::Real)?;
        let scalar = self.next_of(ty.scalar())?;
        let factor = self.construct(ty.into(), &vec![scalar; ty.lanes as usize])?;
        Ok(self.binary(&self.with_permissions("fmul")?, &vector, &factor))
    }

    fn classify(&mut self, classes: u32) -> Result<Value> {
        let (x, ty) = self.next_number(Kind::Real)?;
        let intrinsic = format!("llvm.is.fpclass.{}", ty.suffix());
        Ok(self.call(Number::BOOL.times(ty.lanes), &intrinsic, &[x, Value::int(classes)]))
    }

    fn sign_bit(&mut self, x: &Value) -> Result<Value> {
        let integers = Number { kind: Kind::Integer, ..x.ty.number()? };
        let bits = self.cast("bitcast", x, integers);
        Ok(self.compare("icmp slt", &bits, &Value::zero(integers)))
    }

    /// clang passes the integers of `any` and `all` as they are, and their highest bits count.
    fn quantify(&mut self, operation: &str) -> Result<Value> {
        let mut truths = self.integer()?;
        if truths.ty.number()?.kind == Kind::Integer {
            truths = self.sign_bit(&truths)?;
        }
        self.reduce(operation, &truths)
    }

    fn reduce(&mut self, operation: &str, vector: &Value) -> Result<Value> {
        let lanes = self.lanes(vector)?;
        Ok(lanes[1..].iter().fold(lanes[0].clone(), |so_far, lane| self.binary(operation, &so_far, lane)))
    }

    fn selection(&mut self) -> Result<Value> {
        let (condition, Number { lanes, .. }) = self.next_number(Kind::Bool)?;
        ensure!(lanes == 1 || lanes == self.result.number()?.lanes, "the condition has {lanes} components");
        let (if_true, if_false) = (self.next_of(self.result.clone())?, self.next_of(self.result.clone())?);
        Ok(self.select(&condition, &if_true, &if_false))
    }

    fn comparison(&mut self) -> Result<Value> {
        let (predicate, x) = (predicate(self.instruction.op).unwrap_or_default(), self.next()?);
        let is_real = !matches!(x.ty, Type::Pointer(..)) && x.ty.number()?.kind == Kind::Real;
        ensure!(is_real == predicate.starts_with('f'), "it cannot compare values of the type {}", x.ty);
        let y = self.next_of(x.ty.clone())?;
        Ok(self.compare(predicate, &x, &y))
    }
}
