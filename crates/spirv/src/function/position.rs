//! The built-in variables, which tell a work-item where it is.

use spirv::BuiltIn;

use super::Body;
use crate::error::{Result, unsupported};
use crate::types::{Number, Type};
use crate::value::Value;

enum Source {
    /// A function that takes a dimension.
    Dimensions(&'static str),
    Whole(&'static str, Number),
}

fn source(built_in: BuiltIn) -> Result<Source> {
    use Source::{Dimensions, Whole};
    const MASK: Number = Number::INT.times(4);
    Ok(match built_in {
        BuiltIn::GlobalInvocationId => Dimensions("get_global_id"),
        BuiltIn::GlobalSize => Dimensions("get_global_size"),
        BuiltIn::GlobalOffset => Dimensions("get_global_offset"),
        BuiltIn::LocalInvocationId => Dimensions("get_local_id"),
        BuiltIn::WorkgroupSize => Dimensions("get_local_size"),
        BuiltIn::EnqueuedWorkgroupSize => Dimensions("get_enqueued_local_size"),
        BuiltIn::WorkgroupId => Dimensions("get_group_id"),
        BuiltIn::NumWorkgroups => Dimensions("get_num_groups"),
        BuiltIn::WorkDim => Whole("get_work_dim", Number::INT),
        BuiltIn::GlobalLinearId => Whole("get_global_linear_id", Number::LONG),
        BuiltIn::LocalInvocationIndex => Whole("get_local_linear_id", Number::LONG),
        BuiltIn::SubgroupSize => Whole("get_sub_group_size", Number::INT),
        BuiltIn::SubgroupMaxSize => Whole("get_max_sub_group_size", Number::INT),
        BuiltIn::NumSubgroups => Whole("get_num_sub_groups", Number::INT),
        BuiltIn::NumEnqueuedSubgroups => Whole("get_enqueued_num_sub_groups", Number::INT),
        BuiltIn::SubgroupId => Whole("get_sub_group_id", Number::INT),
        BuiltIn::SubgroupLocalInvocationId => Whole("get_sub_group_local_id", Number::INT),
        BuiltIn::SubgroupEqMask => Whole("get_sub_group_eq_mask", MASK),
        BuiltIn::SubgroupGeMask => Whole("get_sub_group_ge_mask", MASK),
        BuiltIn::SubgroupGtMask => Whole("get_sub_group_gt_mask", MASK),
        BuiltIn::SubgroupLeMask => Whole("get_sub_group_le_mask", MASK),
        BuiltIn::SubgroupLtMask => Whole("get_sub_group_lt_mask", MASK),
        _ => return unsupported(format_args!("the built-in variable {built_in:?}")),
    })
}

impl Body<'_, '_> {
    pub(super) fn read_built_in(&mut self, built_in: BuiltIn, ty: Number) -> Result<Value> {
        let value = match source(built_in)? {
            Source::Whole(name, answer) => self.call_on(answer, name, &[], false)?,
            Source::Dimensions(name) => {
                let each = (0..ty.lanes).map(|axis| self.call_on(Number::LONG, name, &[Value::int(axis)], false));
                let each = each.collect::<Result<Vec<_>>>()?;
                self.construct(Number::LONG.times(ty.lanes).into(), &each)?
            }
        };
        self.resize(&value, ty, false)
    }

    /// A private copy, for a function that does more with the variable's address than load from it.
    pub(super) fn built_in_variable(&mut self, built_in: BuiltIn, pointer: Type) -> Result<Value> {
        let ty = self.globals.pointee(&pointer)?;
        let (number, align) = (ty.number()?, ty.layout()?.align);
        let variable = self.allocate(&ty, align);
        self.in_prologue(|b| {
            let value = b.read_built_in(built_in, number)?;
            b.statement(format_args!("store {value}, {variable}, align {align}"));
            variable.retyped(&pointer)
        })
    }
}
