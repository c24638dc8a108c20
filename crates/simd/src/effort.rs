//! How hard LLVM is asked to work. Its time grows faster than the code, so huge kernels get fewer passes.

/// The text is optimised already, and LLVM's optimiser would undo its choice of mask types.
const THOROUGH: &[&str] = &["-O2", "-Xclang", "-disable-llvm-passes"];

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

pub fn clang_flags(llvm_ir: &str) -> &'static [&'static str] {
    match llvm_ir.lines().count() {
        ..20_000 => THOROUGH,
        20_000..200_000 => LINEAR,
        _ => HASTY,
    }
}
