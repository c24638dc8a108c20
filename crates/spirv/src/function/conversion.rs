//! Conversions between numbers, and casts of pointers.

use spirv::{Decoration, FPRoundingMode, Op, StorageClass};

use super::Body;
use super::Rule::{self, Gives};
use super::library::Argument;
use crate::error::{Result, ensure};
use crate::mangling::Parameter;
use crate::types::{Kind, Number, Space, Type};
use crate::value::Value;

/// One end of a conversion.
#[derive(Clone, Copy, PartialEq)]
enum Side {
    Signed,
    Unsigned,
    Real,
}
use Side::{Real, Signed, Unsigned};

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(Gives(match op {
        Op::UConvert => |b| b.convert(Unsigned, Unsigned),
        Op::SConvert => |b| b.convert(Signed, Signed),
        Op::SatConvertSToU => |b| b.convert(Signed, Unsigned),
        Op::SatConvertUToS => |b| b.convert(Unsigned, Signed),
        Op::ConvertUToF => |b| b.convert(Unsigned, Real),
        Op::ConvertSToF => |b| b.convert(Signed, Real),
        Op::ConvertFToU => |b| b.convert(Real, Unsigned),
        Op::ConvertFToS => |b| b.convert(Real, Signed),
        Op::FConvert => |b| b.convert(Real, Real),
        Op::Bitcast | Op::ConvertPtrToU | Op::ConvertUToPtr | Op::PtrCastToGeneric | Op::GenericCastToPtr => {
            |b| b.reinterpret()
        }
        Op::GenericCastToPtrExplicit => |b| b.checked_cast(),
        Op::GenericPtrMemSemantics => |b| b.memory_of_pointer(),
        _ => return None,
    }))
}

/// The cast of LLVM that does what `op` does, or `None` if the two types are one.
pub fn cast_between(op: Op, from: &Type, to: &Type) -> Result<Option<&'static str>> {
    let is_address = |number: &Number| number.kind == Kind::Integer && number.lanes == 1;
    let bits = |number: &Number| number.bits * number.lanes;
    Ok(Some(match (op, from, to) {
        (Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr, ..) if from.expect(to).is_ok() => return Ok(None),
        (Op::Bitcast | Op::PtrCastToGeneric | Op::GenericCastToPtr, Type::Pointer(..), Type::Pointer(..)) => {
            "addrspacecast"
        }
        (Op::Bitcast | Op::ConvertPtrToU, Type::Pointer(..), Type::Number(to)) if is_address(to) => "ptrtoint",
        (Op::Bitcast | Op::ConvertUToPtr, Type::Number(from), Type::Pointer(..)) if is_address(from) => "inttoptr",
        (Op::Bitcast, Type::Number(from), Type::Number(to)) if bits(from) == bits(to) => "bitcast",
        _ => return Err(format!("Op{op:?} cannot turn {from} into {to}")),
    }))
}

/// As it ends the name of a built-in function.
pub(super) fn rounding_suffix(mode: FPRoundingMode) -> String {
    format!("_{mode:?}").to_lowercase()
}

impl Body<'_, '_> {
    pub(super) fn cast(&mut self, operation: &str, value: &Value, to: impl Into<Type>) -> Value {
        let to = to.into();
        self.emit(to.clone(), format_args!("{operation} {value} to {to}"))
    }

    /// Gives integers, booleans or reals another number of bits.
    pub(super) fn resize(&mut self, value: &Value, to: Number, is_signed: bool) -> Result<Value> {
        let (from, is_real) = (value.ty.number()?, to.kind == Kind::Real);
        ensure!(from.lanes == to.lanes && (from.kind == Kind::Real) == is_real, "{from} cannot become {to}");
        let operation = match (from.bits < to.bits, is_real) {
            _ if from == to => return Ok(value.clone()),
            (true, true) => "fpext",
            (false, true) => "fptrunc",
            (true, false) if is_signed => "sext",
            (true, false) => "zext",
            (false, false) => "trunc",
        };
        Ok(self.cast(operation, value, to))
    }

    /// Reads an unsigned operand of any width.
    pub(super) fn next_index(&mut self, ty: Number) -> Result<Value> {
        let index = self.next()?;
        self.resize(&index, ty, false)
    }

    pub(super) fn generic_pointer(&mut self, pointer: &Value) -> Result<Value> {
        let is_generic = pointer.ty.space()? == Space::Generic;
        Ok(if is_generic {
            pointer.clone()
        } else {
            self.cast("addrspacecast", pointer, Type::pointer(Space::Generic))
        })
    }

    fn convert(&mut self, from: Side, to: Side) -> Result<Value> {
        let (value, result) = (self.next()?, self.result.number()?);
        let source = value.ty.number()?;
        let fits = |number: Number, side| (number.kind == Kind::Real) == (side == Real);
        ensure!(
            fits(source, from) && fits(result, to) && source.lanes == result.lanes,
            "{source} cannot become {result}"
        );

        let notes = &self.globals.annotations;
        let changes_sign = matches!((from, to), (Signed, Unsigned) | (Unsigned, Signed));
        let saturates = to != Real && (changes_sign || notes.has(self.id, Decoration::SaturatedConversion));
        let rounding = notes.value(self.id, Decoration::FPRoundingMode, FPRoundingMode::from_u32)?;
        if saturates || rounding.is_some() {
            let (saturation, rounding) = (if saturates { "_sat" } else { "" }, rounding.map(rounding_suffix));
            let name =
                format!("convert_{}{saturation}{}", result.source_name(to == Signed), rounding.unwrap_or_default());
            return self.call_on(result, &name, &[value], from == Signed);
        }
        let operation = match (from, to) {
            (Signed, Real) => "sitofp",
            (Unsigned, Real) => "uitofp",
            (Real, Signed) => "fptosi",
            (Real, Unsigned) => "fptoui",
            _ => return self.resize(&value, result, from == Signed),
        };
        Ok(self.cast(operation, &value, result))
    }

    fn reinterpret(&mut self) -> Result<Value> {
        let (op, mut value) = (self.instruction.op, self.next_base()?);
        // LLVM casts a pointer only to and from a scalar.
        if let (Type::Pointer(..), Type::Number(Number { lanes: 2.., .. }))
        | (Type::Number(Number { lanes: 2.., .. }), Type::Pointer(..)) = (&value.ty, &self.result)
        {
            value = self.reinterpret_as(op, value, Number::LONG.into())?;
        }
        self.reinterpret_as(op, value, self.result.clone())
    }

    fn reinterpret_as(&mut self, op: Op, value: Value, to: Type) -> Result<Value> {
        Ok(match cast_between(op, &value.ty, &to)? {
            Some(operation) => self.cast(operation, &value, to),
            None => value,
        })
    }

    fn checked_cast(&mut self) -> Result<Value> {
        let pointer = self.next_of(Type::pointer(Space::Generic))?;
        let class = self.operands.one_of(StorageClass::from_u32)?;
        let function = match class {
            StorageClass::CrossWorkgroup => "__to_global",
            StorageClass::Workgroup => "__to_local",
            StorageClass::Function => "__to_private",
            _ => return Err(format!("a generic pointer cannot lead to the storage class {class:?}")),
        };
        Ok(self.call(Type::pointer(Space::of(class)?), function, &[pointer]))
    }

    /// OpenCL C's fence flags are in the order of SPIR-V's memory semantics, eight bits lower.
    fn memory_of_pointer(&mut self) -> Result<Value> {
        let pointer = self.next_of(Type::pointer(Space::Generic))?;
        let flags = self.call_built_in(Number::INT, "get_fence", &[Argument::pointer(pointer, Parameter::void(), "")?]);
        Ok(self.binary("shl", &flags, &Value::int(8)))
    }
}
