//! The vectoriser, which turns a kernel into LLVM IR.

pub mod abi;
mod target;

use serde::{Deserialize, Serialize};
use warploom_ir::{Kernel, Location, Module};

pub use target::Target;

/// Everything but the module and the kernel that the generated code depends on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Options {
    pub target: Target,
    /// The one block shape that the code will run with, or `None` for any.
    pub block: Option<[u32; 3]>,
    /// Whether the kernel may reach an allocation of [`abi::HUGE_BUFFER_BYTES`] or more.
    pub huge_buffers: bool,
}

pub struct Compiled {
    pub llvm_ir: String,
    /// What clang needs, beyond its input and output, to make a position-independent object of it.
    pub clang_flags: &'static [&'static str],
    pub info: KernelInfo,
}

/// What the caller keeps beside the machine code.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct KernelInfo {
    pub scratch_bytes: u64,
    /// The most threads that run together in vectors.
    pub gang_width: u32,
    /// What runs slowly and why, as `file:line: text`.
    pub remarks: Vec<String>,
}

/// Why a kernel has to be interpreted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Unsupported {
    /// A phrase such as "it waits for another thread in a loop".
    pub reason: String,
    pub location: Location,
}

pub fn compile(_module: &Module, _kernel: &Kernel, _options: &Options) -> Result<Compiled, Unsupported> {
    Err(Unsupported { reason: "the vectoriser is not built".into(), location: Location::default() })
}
