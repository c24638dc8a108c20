//! Float operations in a chosen rounding mode.

use crate::{Rounding, SoftOp, Type};

/// The result of [`crate::Op::Soft`].
pub fn soft(op: SoftOp, rounding: Rounding, result: Type, args: &[u64]) -> u64 {
    unimplemented!("{op:?} {rounding:?} {result:?} {args:?}")
}
