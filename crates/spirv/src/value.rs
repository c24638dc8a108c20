//! Constants and registers, as operands of LLVM's instructions.

use std::fmt::{self, Display};
use std::rc::Rc;

use crate::error::{Result, ensure};
use crate::types::{Kind, Members, Number, Type};

/// Prints with its type, or with `{:#}` without.
#[derive(Clone, Debug)]
pub struct Value {
    pub ty: Type,
    pub form: Form,
}

#[derive(Clone, Debug)]
pub enum Form {
    /// A scalar, with zeros above its width.
    Bits(u64),
    Members(Rc<[Value]>),
    Zero,
    Undefined,
    /// A register, a symbol, or an expression of symbols.
    Text(Rc<str>),
}

impl Value {
    pub fn text(ty: impl Into<Type>, text: impl Into<Rc<str>>) -> Self {
        Self { ty: ty.into(), form: Form::Text(text.into()) }
    }

    /// The low bits of `bits`, in every lane.
    pub fn number(ty: Number, bits: u64) -> Self {
        let form = match ty.lanes {
            1 => Form::Bits(bits & u64::MAX >> (64 - ty.bits)),
            lanes => Form::Members((0..lanes).map(|_| Self::number(ty.scalar(), bits)).collect()),
        };
        Self { ty: ty.into(), form }
    }

    pub fn int(value: u32) -> Self {
        Self::number(Number::INT, value.into())
    }

    pub fn zero(ty: impl Into<Type>) -> Self {
        Self { ty: ty.into(), form: Form::Zero }
    }

    pub fn undefined(ty: impl Into<Type>) -> Self {
        Self { ty: ty.into(), form: Form::Undefined }
    }

    pub fn composite(ty: Type, members: Vec<Self>) -> Result<Self> {
        ensure!(members.len() as u64 == ty.length(), "{ty} does not have {} members", members.len());
        ensure!(!members.is_empty() || matches!(ty, Type::Aggregate(_)), "{ty} is not a composite");
        (0..).zip(&members).try_for_each(|(index, member)| member.ty.expect(&ty.member(index)?))?;
        Ok(Self { ty, form: Form::Members(members.into()) })
    }

    /// The same value under a type that LLVM cannot tell from its own.
    pub fn retyped(self, ty: &Type) -> Result<Self> {
        self.ty.expect(ty).map(|()| Self { ty: ty.clone(), ..self })
    }

    /// Of a constant scalar.
    pub fn bits(&self) -> Result<u64> {
        match (&self.form, &self.ty) {
            (Form::Bits(bits), _) => Ok(*bits),
            (Form::Zero | Form::Undefined, Type::Number(Number { lanes: 1, .. })) => Ok(0),
            _ => Err("an operand has to be a constant scalar".into()),
        }
    }

    /// Of a constant composite.
    pub fn member(&self, index: u64) -> Result<Self> {
        let ty = self.ty.member(index)?;
        match &self.form {
            Form::Members(members) => Ok(members[index as usize].clone()),
            Form::Zero | Form::Undefined => Ok(Self { ty, form: self.form.clone() }),
            Form::Bits(_) | Form::Text(_) => Err("an operand has to be a constant composite".into()),
        }
    }

    fn brackets(&self) -> [&'static str; 2] {
        match &self.ty {
            Type::Aggregate(aggregate) if aggregate.is_packed() => ["<{", "}>"],
            Type::Aggregate(aggregate) if matches!(aggregate.members, Members::Array(..)) => ["[", "]"],
            Type::Aggregate(_) => ["{", "}"],
            _ => ["<", ">"],
        }
    }
}

impl Display for Value {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if !out.alternate() {
            write!(out, "{} ", self.ty)?;
        }
        match (&self.form, &self.ty) {
            (Form::Bits(bits), Type::Number(real @ Number { kind: Kind::Real, .. })) => {
                write!(out, "bitcast (i{} {bits} to {real})", real.bits)
            }
            (Form::Bits(bits), _) => write!(out, "{bits}"),
            (Form::Members(members), _) => {
                let [open, close] = self.brackets();
                out.write_str(open)?;
                for (index, member) in members.iter().enumerate() {
                    write!(out, "{}{member}", if index == 0 { "" } else { ", " })?;
                }
                out.write_str(close)
            }
            (Form::Zero, _) => out.write_str("zeroinitializer"),
            (Form::Undefined, _) => out.write_str("undef"),
            (Form::Text(text), _) => out.write_str(text),
        }
    }
}
