//! The SSA form of GPU code that every engine runs.
//!
//! A [`Function`] describes what one thread does. Values are bit patterns with a width and no other type, as in PTX's
//! registers; the operation says whether it reads them as integers or floats. Blocks take parameters in place of phi
//! nodes. Every pure operation is total: no operands make it trap or leave its result undefined, and [`eval`] is its
//! definition. Only the sign and payload of a NaN that arithmetic produces are left open.

mod builder;
pub mod cfg;
pub mod eval;
mod function;
pub mod loops;
mod module;
mod op;
pub mod passes;
mod soft_float;
mod ssa;
mod text;
mod verify;

pub use builder::Builder;
pub use cranelift_entity::{EntityRef, PrimaryMap, SecondaryMap};
pub use function::*;
pub use module::*;
pub use op::*;
pub use ssa::{SsaBuilder, Var};
pub use text::ParseError;
pub use verify::{VerifyError, verify, verify_function};

pub fn set_of<E: EntityRef>(entities: impl IntoIterator<Item = E>) -> cranelift_entity::EntitySet<E> {
    let mut set = cranelift_entity::EntitySet::new();
    set.extend(entities);
    set
}
