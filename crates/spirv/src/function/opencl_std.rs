//! The extended instruction set `OpenCL.std`, whose instructions are OpenCL C's functions under nearly the same names.

use spirv::{FPRoundingMode, Op, OpenclStd100Op as Std};

use super::Body;
use super::Rule::{self, Gives};
use super::conversion::rounding_suffix;
use super::library::Argument;
use crate::error::Result;
use crate::mangling::Parameter;
use crate::types::{Kind, Number, Space, Type, list};
use crate::value::Value;

const HALF: Number = Number::real(16);

pub(super) fn rule(op: Op) -> Option<Rule> {
    (op == Op::ExtInst).then_some(Gives(|b| b.extended_instruction()))
}

impl Body<'_, '_> {
    fn extended_instruction(&mut self) -> Result<Value> {
        let (_set, function) = (self.operands.word()?, self.operands.one_of(Std::from_u32)?);
        let name = format!("{function:?}");
        match function {
            Std::fclamp => self.plain("clamp", true),
            Std::fmax_common => self.plain("max", true),
            Std::fmin_common => self.plain("min", true),
            Std::nan | Std::shuffle | Std::shuffle2 => self.plain(&name, false),
            Std::s_upsample => {
                let arguments = [Argument::new(self.next()?, true)?, Argument::new(self.next()?, false)?];
                Ok(self.call_built_in(self.result.clone(), "upsample", &arguments))
            }
            Std::fract | Std::modf | Std::sincos => self.with_second_result(&name, self.result.number()?),
            Std::frexp | Std::lgamma_r | Std::remquo => self.with_second_result(&name, Number::INT),
            Std::vloadn => self.vector_load("vload", self.result.number()?.scalar()),
            Std::vload_half | Std::vload_halfn => self.vector_load("vload_half", HALF),
            Std::vloada_halfn => self.vector_load("vloada_half", HALF),
            Std::vstoren => self.vector_store("vstore", None),
            Std::vstore_half | Std::vstore_half_r | Std::vstore_halfn | Std::vstore_halfn_r => {
                self.vector_store("vstore_half", Some(HALF))
            }
            Std::vstorea_halfn | Std::vstorea_halfn_r => self.vector_store("vstorea_half", Some(HALF)),
            Std::printf => self.printf(),
            Std::prefetch => Ok(Value::undefined(Type::Void)),
            _ => match name.split_once('_') {
                Some((sign @ ("s" | "u"), name)) => self.plain(name, sign == "s"),
                _ => self.plain(&name, true),
            },
        }
    }

    fn plain(&mut self, name: &str, is_signed: bool) -> Result<Value> {
        let values = self.remaining()?;
        self.call_on(self.result.number()?, name, &values, is_signed)
    }

    /// The last operand points to as many of `second` as the result has components.
    fn with_second_result(&mut self, name: &str, second: Number) -> Result<Value> {
        let (result, mut values) = (self.result.number()?, self.remaining()?);
        let pointer = values.pop().ok_or("an operand is missing")?;
        let pointer = Argument::pointer(pointer, Parameter::number(second.times(result.lanes), true), "");
        let arguments = values.into_iter().map(|value| Argument::new(value, true)).chain([pointer]);
        Ok(self.call_built_in(result, name, &arguments.collect::<Result<Vec<_>>>()?))
    }

    fn offset_and_pointer(&mut self, stored: Number, qualifiers: &str) -> Result<[Argument; 2]> {
        let offset = Argument::new(self.next_index(Number::LONG)?, false)?;
        Ok([offset, Argument::pointer(self.next()?, Parameter::number(stored, true), qualifiers)?])
    }

    fn vector_load(&mut self, stem: &str, stored: Number) -> Result<Value> {
        let (result, arguments) = (self.result.number()?, self.offset_and_pointer(stored, "K")?);
        Ok(self.call_built_in(result, &format!("{stem}{}", result.width()), &arguments))
    }

    /// `stored` is the type in memory, if that is not the data's own.
    fn vector_store(&mut self, stem: &str, stored: Option<Number>) -> Result<Value> {
        let data = self.next()?;
        let ty = data.ty.number()?;
        let [offset, pointer] = self.offset_and_pointer(stored.unwrap_or(ty.scalar()), "")?;
        let mut name = format!("{stem}{}", ty.width());
        if !self.operands.is_empty() {
            name += &rounding_suffix(self.operands.one_of(FPRoundingMode::from_u32)?);
        }
        Ok(self.call_built_in(Type::Void, &name, &[Argument::new(data, true)?, offset, pointer]))
    }

    /// Scalars are promoted as in C, which a module need not have done.
    fn printf(&mut self) -> Result<Value> {
        let format = self.next_of(Type::pointer(Space::Constant))?;
        let parameters = format!("{}, ...", format.ty);
        let mut arguments = vec![format];
        for value in self.remaining()? {
            arguments.push(match value.ty {
                Type::Number(Number { lanes: 1, kind: Kind::Real, .. }) => {
                    self.resize(&value, Number::real(64), true)?
                }
                Type::Number(Number { lanes: 1, bits: ..32, .. }) => self.resize(&value, Number::INT, false)?,
                _ => value,
            });
        }
        self.globals.symbols.declare("printf", Number::INT, &parameters);
        Ok(self.emit(Number::INT, format_args!("call i32 ({parameters}) @printf({})", list(arguments))))
    }
}
