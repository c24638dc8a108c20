//! Vectors, arrays and structs as values.

use spirv::Op;

use super::Body;
use super::Rule::{self, Gives};
use crate::error::{Result, ensure};
use crate::types::{Number, Type, list};
use crate::value::Value;

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(Gives(match op {
        Op::Undef => |b| Ok(Value::undefined(b.result.clone())),
        Op::CopyObject => |b| b.next_base(),
        Op::CopyLogical => |b| b.next().and_then(|value| b.copy_logically(value, b.result.clone())),
        Op::CompositeConstruct => |b| b.composite_construct(),
        Op::CompositeExtract => |b| {
            let whole = b.next()?;
            b.operands.rest().iter().try_fold(whole, |whole, &index| b.extract(&whole, index.into()))
        },
        Op::CompositeInsert => |b| {
            let (part, whole, path) = (b.next()?, b.next()?, b.operands.rest());
            b.insert_at(&whole, path, part)
        },
        Op::VectorExtractDynamic => |b| {
            let (vector, ty) = b.next_vector()?;
            let index = b.next_index(Number::INT)?;
            Ok(b.emit(ty.scalar(), format_args!("extractelement {vector}, {index}")))
        },
        Op::VectorInsertDynamic => |b| {
            let (vector, ty) = b.next_vector()?;
            let (component, index) = (b.next_of(ty.scalar())?, b.next_index(Number::INT)?);
            Ok(b.emit(ty, format_args!("insertelement {vector}, {component}, {index}")))
        },
        Op::VectorShuffle => |b| b.shuffle(),
        _ => return None,
    }))
}

impl Body<'_, '_> {
    fn next_vector(&mut self) -> Result<(Value, Number)> {
        let vector = self.next()?;
        let ty = vector.ty.number()?;
        ensure!(ty.lanes > 1, "{ty} is not a vector");
        Ok((vector, ty))
    }

    pub(super) fn extract(&mut self, whole: &Value, index: u64) -> Result<Value> {
        let ty = whole.ty.member(index)?;
        Ok(match whole.ty {
            Type::Number(_) => self.emit(ty, format_args!("extractelement {whole}, i32 {index}")),
            _ => self.emit(ty, format_args!("extractvalue {whole}, {index}")),
        })
    }

    fn insert(&mut self, whole: &Value, index: u64, part: &Value) -> Result<Value> {
        part.ty.expect(&whole.ty.member(index)?)?;
        Ok(match whole.ty {
            Type::Number(ty) => self.emit(ty, format_args!("insertelement {whole}, {part}, i32 {index}")),
            _ => self.emit(whole.ty.clone(), format_args!("insertvalue {whole}, {part}, {index}")),
        })
    }

    fn insert_at(&mut self, whole: &Value, path: &[u32], part: Value) -> Result<Value> {
        let Some((&index, rest)) = path.split_first() else { return Ok(part) };
        let mut member = part;
        if !rest.is_empty() {
            let old = self.extract(whole, index.into())?;
            member = self.insert_at(&old, rest, member)?;
        }
        self.insert(whole, index.into(), &member)
    }

    /// The components of a vector, or a scalar alone.
    pub(super) fn lanes(&mut self, number: &Value) -> Result<Vec<Value>> {
        match number.ty.number()?.lanes {
            1 => Ok(vec![number.clone()]),
            lanes => (0..lanes.into()).map(|lane| self.extract(number, lane)).collect(),
        }
    }

    /// A scalar is made of one member, itself.
    pub(super) fn construct(&mut self, ty: Type, members: &[Value]) -> Result<Value> {
        if let (Type::Number(Number { lanes: 1, .. }), [scalar]) = (&ty, members) {
            return scalar.clone().retyped(&ty);
        }
        ensure!(members.len() as u64 == ty.length(), "{ty} does not have {} members", members.len());
        (0..).zip(members).try_fold(Value::undefined(ty), |whole, (index, member)| self.insert(&whole, index, member))
    }

    fn composite_construct(&mut self) -> Result<Value> {
        let mut members = self.remaining()?;
        if let Type::Number(_) = self.result {
            members = members.iter().map(|member| self.lanes(member)).collect::<Result<Vec<_>>>()?.concat();
        }
        self.construct(self.result.clone(), &members)
    }

    fn copy_logically(&mut self, value: Value, to: Type) -> Result<Value> {
        if !matches!(to, Type::Aggregate(_)) {
            return Ok(value);
        }
        let copy =
            |index| self.extract(&value, index).and_then(|member| self.copy_logically(member, to.member(index)?));
        let members = (0..value.ty.length()).map(copy).collect::<Result<Vec<_>>>()?;
        self.construct(to, &members)
    }

    fn shuffle(&mut self) -> Result<Value> {
        const UNDEFINED: u32 = u32::MAX;
        let ((first, ty), (second, second_ty)) = (self.next_vector()?, self.next_vector()?);
        let (result, indices) = (self.result.number()?, self.operands.rest());
        let is_valid = |&index: &u32| index < ty.lanes + second_ty.lanes || index == UNDEFINED;
        ensure!(indices.iter().all(is_valid), "a component is beyond both vectors");
        ensure!(result.lanes > 1 && result == ty.times(indices.len() as u32), "the components do not make a {result}");
        if ty != second_ty {
            let both = [self.lanes(&first)?, self.lanes(&second)?].concat();
            let pick = |&index: &u32| both.get(index as usize).cloned().unwrap_or(Value::undefined(ty.scalar()));
            return self.construct(result.into(), &Vec::from_iter(indices.iter().map(pick)));
        }
        // An undefined component must not poison those that it is cast together with, so it is the first one.
        let mask = list(indices.iter().map(|&index| Value::int(if index == UNDEFINED { 0 } else { index })));
        Ok(self.emit(
            result,
            format_args!("shufflevector {first}, {second}, {} <{mask}>", Number::INT.times(result.lanes)),
        ))
    }
}
