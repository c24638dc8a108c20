//! SPIR-V kernels to LLVM IR.
//!
//! The text is what clang's front end would write for the same program in OpenCL C and for the PTX target: it has that
//! target's address spaces, describes the kernels' arguments in metadata, and calls OpenCL C's built-in functions by
//! their mangled names. So it is optimised and linked like any compiled source.
//!
//! Ids, operands and types are checked here. That a value's definition dominates its uses is left to LLVM's verifier,
//! whose messages call the id 7 `%v7`. Pointers are compared by address space alone, since clang is careless of what
//! they point to.

mod annotations;
mod binary;
mod constants;
mod error;
mod function;
mod globals;
mod kernels;
mod limits;
mod mangling;
mod metadata;
mod symbols;
#[cfg(test)]
mod tests;
mod types;
mod value;

use std::collections::BTreeMap;

pub use error::Error;

/// The versions of SPIR-V that are read, as (major, minor).
pub const VERSIONS: &[(u32, u32)] = &[(1, 0), (1, 1), (1, 2), (1, 3), (1, 4), (1, 5), (1, 6)];

/// The bits of specialisation constants, by their `SpecId`.
pub type Specialisation = BTreeMap<u32, u64>;

/// What a translation has to know of its surroundings.
#[derive(Clone, Copy)]
pub struct Environment {
    /// Whether OpenCL C has a function of this name. clang leaves calls of some to the driver.
    pub is_built_in: fn(&str) -> bool,
    pub sub_group_size: u32,
}

/// A file that has SPIR-V's header. The rest is checked when it is translated.
#[derive(Clone, Debug)]
pub struct Module {
    bytes: Vec<u8>,
}

impl Module {
    pub fn new(bytes: &[u8]) -> Result<Self, Error> {
        binary::check_header(bytes)?;
        Ok(Self { bytes: bytes.to_vec() })
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The size in bytes of each specialisation constant, by its `SpecId`.
    pub fn constant_sizes(&self) -> Result<BTreeMap<u32, usize>, Error> {
        constants::sizes(&binary::instructions(&binary::words(&self.bytes))?)
    }

    pub fn to_llvm_ir(&self, constants: &Specialisation, environment: Environment) -> Result<String, Error> {
        globals::translate(&binary::instructions(&binary::words(&self.bytes))?, constants, environment)
    }
}
