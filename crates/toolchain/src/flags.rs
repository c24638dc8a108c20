//! The clang flags that CUDA and OpenCL share. Whatever depends on clang's version belongs here.

use std::ffi::{OsStr, OsString};
use std::path::Path;

/// Selects PTX for any language but CUDA, whose driver picks the target itself.
pub const NVPTX_TARGET: &[&str] =
    &["--target=nvptx64-nvidia-cuda", "-march=sm_80", PTX_VERSION, NO_TOOLKIT, UNSET_ARGUMENTS];

/// One lane often sets a variable that all pass to a shuffle. clang would conclude that every lane has set it.
pub(crate) const UNSET_ARGUMENTS: &str = "-Xclang=-no-enable-noundef-analysis";
pub(crate) const PTX_VERSION: &str = "--cuda-feature=+ptx80";
/// Keeps clang from looking for an installed CUDA toolkit.
pub(crate) const NO_TOOLKIT: &str = "--cuda-path=/nonexistent";

/// Optimises a kernel into PTX of the shape that the vectoriser reads best, with line information.
#[rustfmt::skip]
pub const OPTIMISED_PTX: &[&str] = &[
    "-O3",
    "-gline-directives-only",
    // Plain branches, whole loops and addresses of the form `base + index`.
    "-fno-jump-tables",
    "-mllvm", "-unroll-runtime=false",
    "-mllvm", "-disable-lsr",
    // Faulty kernels do what they do under NVIDIA's compiler, and are not optimised away.
    "-fno-strict-return",
    "-fno-finite-loops",
    "-fno-delete-null-pointer-checks",
];

/// Links the functions of a bitcode library that the code so far calls, and lets them be inlined.
pub fn link_builtins(library: &Path) -> [OsString; 4] {
    frontend_pair("-mlink-builtin-bitcode", library)
}

/// Passes an option and its value past clang's driver.
pub(crate) fn frontend_pair(option: &str, value: impl AsRef<OsStr>) -> [OsString; 4] {
    ["-Xclang".into(), option.into(), "-Xclang".into(), value.as_ref().into()]
}
