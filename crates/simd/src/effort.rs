//! How hard LLVM is asked to work. Its time grows faster than the code, so huge kernels get fewer passes.

use crate::Target;
use crate::plan::RegionPlan;

/// The text is optimised already, and LLVM's optimiser would undo its choice of mask types.
const THOROUGH: &[&str] = &["-O2", "-Xclang", "-disable-llvm-passes"];

/// Keeps a gang's registers in step through long chains of arithmetic. LLVM's scheduler would finish one register's
/// chain before it starts the next, and the processor cannot look far enough ahead to overlap them again.
const INTERLEAVED: &[&str] = &["-O2", "-Xclang", "-disable-llvm-passes", "-mllvm", "-enable-misched=false"];

/// Without the passes that take quadratic time.
#[rustfmt::skip]
const LINEAR: &[&str] = &[
    "-O1", "-Xclang", "-disable-llvm-passes",
    "-mllvm", "-disable-cgp",
    "-mllvm", "-disable-lsr",
    "-mllvm", "-disable-machine-licm",
    "-mllvm", "-disable-postra-machine-licm",
    "-mllvm", "-disable-machine-sink",
    "-mllvm", "-enable-misched=false",
];

const HASTY: &[&str] = &["-O0"];

pub fn clang_flags(llvm_ir: &str, plans: &[RegionPlan], target: Target) -> &'static [&'static str] {
    let is_wide_and_straight =
        |plan: &RegionPlan| plan.structure.loops.all.is_empty() && plan.tiers[0].width >= 4 * target.register_lanes();
    match llvm_ir.lines().count() {
        ..20_000 if plans.iter().all(is_wide_and_straight) => INTERLEAVED,
        ..20_000 => THOROUGH,
        20_000..200_000 => LINEAR,
        _ => HASTY,
    }
}
