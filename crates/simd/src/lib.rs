//! The vectoriser, which turns a kernel into LLVM IR.
//!
//! A *gang* is a run of a block's threads that executes together, one thread to a vector lane. `lower` cuts the kernel
//! at its barriers into regions. `analysis` finds, for a gang width, how each value differs between lanes and where
//! lanes part. `plan` picks the widths, and `emit` writes the code.

pub mod abi;
mod access;
mod analysis;
mod effort;
mod emit;
mod llvm;
mod lower;
mod plan;
mod remarks;
mod target;

use serde::{Deserialize, Serialize};
use warploom_ir::{Kernel, Location, Module};

use lower::Direction;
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
    /// Whether threads may wait for others, which may be of other blocks.
    pub yields: bool,
    /// The most threads that run together in vectors.
    pub gang_width: u32,
    /// What runs slowly and why, as `file:line: text`.
    pub remarks: Vec<String>,
}

/// Why a kernel has to be interpreted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{reason}")]
pub struct Unsupported {
    /// A phrase such as "it votes at a named barrier".
    pub reason: String,
    pub location: Location,
}

impl Unsupported {
    fn new(reason: impl Into<String>, location: Location) -> Unsupported {
        Unsupported { reason: reason.into(), location }
    }
}

/// Gangs run along y only where that is estimated to take less than this share of the time.
const WORTH_TURNING: f64 = 0.7;

/// Recurses as deeply as the kernel's blocks dominate one another, so a huge kernel needs a large stack.
pub fn compile(module: &Module, kernel: &Kernel, options: &Options) -> Result<Compiled, Unsupported> {
    let prepare = |direction| {
        let program = lower::lower(module, kernel, options, direction)?;
        Ok((plan::plan(&program, options), program))
    };
    let (mut plans, mut program) = prepare(Direction::AlongX)?;
    if program.threads.may_turn
        && plans.iter().any(|plan| plan.estimate.goes_lane_by_lane)
        && let Ok(turned) = prepare(Direction::AlongY)
        && plan::cycles(&turned.0) < WORTH_TURNING * plan::cycles(&plans)
    {
        (plans, program) = turned;
    }
    let (llvm_ir, scratch_bytes) = emit::emit(&program, &plans, options.target);
    let info = KernelInfo {
        scratch_bytes,
        yields: program.yield_states.is_some(),
        gang_width: plans.iter().map(|plan| plan.tiers[0].width).max().unwrap_or(1),
        remarks: remarks::remarks(module, &program, &plans, options.target),
    };
    Ok(Compiled { clang_flags: effort::clang_flags(&llvm_ir, &plans, options.target), llvm_ir, info })
}
