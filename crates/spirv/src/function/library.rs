//! Calls of LLVM's intrinsics and of OpenCL C's built-in functions.

use super::Body;
use crate::error::Result;
use crate::mangling::{Parameter, mangle};
use crate::types::{Type, list};
use crate::value::Value;

/// A value, with the type that OpenCL C gives it.
pub(super) struct Argument {
    value: Value,
    parameter: Parameter,
}

impl Argument {
    pub(super) fn new(value: Value, is_signed: bool) -> Result<Self> {
        Ok(Self { parameter: Parameter::of(&value.ty, is_signed)?, value })
    }

    pub(super) fn pointer(value: Value, pointee: Parameter, qualifiers: &str) -> Result<Self> {
        Ok(Self { parameter: pointee.pointer(value.ty.space()?, qualifiers), value })
    }

    pub(super) fn enumerator(ty: &str, value: u32) -> Self {
        Self { value: Value::int(value), parameter: Parameter::named(ty) }
    }
}

impl Body<'_, '_> {
    pub(super) fn call(&mut self, result: impl Into<Type>, symbol: &str, values: &[Value]) -> Value {
        let result = result.into();
        self.globals.symbols.declare(symbol, &result, &list(values.iter().map(|value| &value.ty)));
        self.emit(result.clone(), format_args!("call {result} @{symbol}({})", list(values)))
    }

    pub(super) fn call_built_in(&mut self, result: impl Into<Type>, name: &str, arguments: &[Argument]) -> Value {
        let (values, parameters): (Vec<_>, Vec<_>) =
            arguments.iter().map(|it| (it.value.clone(), it.parameter.clone())).unzip();
        self.call(result, &mangle(name, &parameters), &values)
    }

    /// Calls a built-in function whose integers are all signed or all unsigned.
    pub(super) fn call_on(
        &mut self,
        result: impl Into<Type>,
        name: &str,
        values: &[Value],
        is_signed: bool,
    ) -> Result<Value> {
        let arguments =
            values.iter().map(|value| Argument::new(value.clone(), is_signed)).collect::<Result<Vec<_>>>()?;
        Ok(self.call_built_in(result, name, &arguments))
    }
}
