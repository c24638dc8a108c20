//! The form of a program's PTX that is tuned for a GPU. It is correct on any device, as the CPU's form is.
//!
//! ```text
//! LLVM IR ─ clang with FLAGS ─ optimised IR ─ mark tight loops ─ clang ─ PTX
//! ```

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use crate::{Context, Key, Result, Toolchain, flags};

/// The devices whose forms of PTX a build makes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Tuning {
    #[default]
    Cpu,
    Gpu,
    /// The CPU's form, and a GPU's beside it.
    Both,
}

/// Follows [`flags::OPTIMISED_PTX`], and takes back what that does for the vectoriser.
#[rustfmt::skip]
pub(crate) const FLAGS: &[&str] = &[
    "-emit-llvm",
    "-mllvm", "-unroll-runtime=true",
    // The driver unrolls better than LLVM, if the loop is still short and its test is as the source has it.
    "-mllvm", "-unroll-partial-threshold=32",
    "-mllvm", "-disable-lftr",
];

const APPROXIMATE_DIVISION: &[&str] = &["-mllvm", "-nvptx-prec-divf32=0", "-mllvm", "-nvptx-prec-sqrtf32=0"];

/// In a longer loop, the branch and the counter cost too little to matter.
const TIGHT_LOOP_LINES: usize = 32;
const COPIES: u32 = 8;
/// The first number of new metadata, which is far beyond clang's own.
const FIRST_NODE: usize = 1 << 30;

impl Toolchain {
    /// The bitcode to link ahead of [`math_library`](Self::math_library).
    pub(crate) fn gpu_math_library(&self) -> Result<PathBuf> {
        self.compile_for_gpu("math.c", &["-c", "-emit-llvm"])
    }

    /// PTX that defines OpenCL's `printf`, which a GPU's driver lacks.
    pub fn gpu_printf(&self) -> Result<String> {
        let file = self.compile_for_gpu("printf.c", &["-S"])?;
        fs::read_to_string(&file).on_path("read", &file)
    }

    fn compile_for_gpu(&self, file: &str, stage: &[&str]) -> Result<PathBuf> {
        const OUTPUT: &str = "output";
        let source = self.store.device_folder("gpu")?.join(file);
        let flags = [flags::NVPTX_TARGET, &["-std=gnu17", "-O2", "-ffreestanding", "-fno-math-errno"], stage].concat();
        let key = Key::new("GPU code").with(self.clang.identity()).with_all([&source]).with_all(&flags);
        let folder = self.store.item("gpu-code", key, |folder| {
            self.clang.command().args(&flags).arg(&source).arg("-o").arg(folder.join(OUTPUT)).run().map(drop)
        })?;
        Ok(folder.join(OUTPUT))
    }

    /// Turns what clang has made with [`FLAGS`] into PTX.
    pub(crate) fn finish_for_gpu(&self, optimised: &str, is_approximate: bool) -> Result<Vec<u8>> {
        let marked = mark_tight_loops(optimised);
        let passes: &[_] = if marked.is_some() { &["-fno-unroll-loops"] } else { &["-Xclang", "-disable-llvm-passes"] };
        let clang = self.clang.command().args(flags::NVPTX_TARGET).arg("-O3").args(passes);
        let clang = clang.args(if is_approximate { APPROXIMATE_DIVISION } else { &[] });
        let module = marked.as_deref().unwrap_or(optimised);
        Ok(clang.args(["-w", "-S", "-x", "ir", "-", "-o", "-"]).stdin(module.as_bytes()).run()?.stdout)
    }
}

/// Asks for the unrolling of each short loop that works in registers alone, if there is any.
///
/// Neither LLVM nor the driver unrolls a loop that runs until a value converges or escapes.
fn mark_tight_loops(module: &str) -> Option<String> {
    let nodes = module.lines().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = "));
    let nodes: HashMap<_, _> = nodes.collect();
    let (mut text, mut marks) = (String::with_capacity(module.len()), Vec::new());
    for block in module.split_inclusive("\n\n") {
        let Some(branch) = tight_loop_branch(block).filter(|branch| !has_unrolling_advice(branch, &nodes)) else {
            text += block;
            continue;
        };
        let node = FIRST_NODE + 1 + marks.len();
        let bare = branch.split_once(", !llvm.loop ").map_or(branch, |(bare, _)| bare);
        text += &block.replacen(branch, &format!("{bare}, !llvm.loop !{node}"), 1);
        marks.push(format!("!{node} = distinct !{{!{node}, !{FIRST_NODE}}}\n"));
    }
    let count = format!("!{FIRST_NODE} = !{{!\"llvm.loop.unroll.count\", i32 {COPIES}}}\n");
    (!marks.is_empty()).then(|| text + &count + &marks.concat())
}

/// The last line of a block that is a tight loop by itself.
fn tight_loop_branch(block: &str) -> Option<&str> {
    let label = block.split_once(':')?.0;
    let body = Vec::from_iter(block.lines().skip(1).take_while(|line| line.starts_with("  ")));
    let (&branch, work) = body.split_last().filter(|_| body.len() <= TIGHT_LOOP_LINES)?;
    let mut targets = branch.strip_prefix("  br i1 ")?.split(", ").filter_map(|part| part.strip_prefix("label %"));
    let is_arithmetic = |line: &&str| {
        let has_effect = [" load ", "atomicrmw ", "cmpxchg ", " asm ", "@llvm.nvvm.shfl", "@llvm.nvvm.vote"];
        line.starts_with("  %")
            && !has_effect.iter().any(|word| line.contains(word))
            && (!line.contains(" call ") || line.contains(" @llvm."))
    };
    (targets.any(|target| target == label) && work.iter().all(is_arithmetic)).then_some(branch)
}

/// Whether a `#pragma`, or LLVM's own unrolling, has dealt with the loop that `branch` closes.
fn has_unrolling_advice(branch: &str, nodes: &HashMap<&str, &str>) -> bool {
    let properties = branch.split_once(", !llvm.loop ").and_then(|(_, node)| nodes.get(node));
    let mut properties = properties.into_iter().flat_map(|list| list.split([' ', ',', '{', '}']));
    properties.any(|node| nodes.get(node).is_some_and(|text| text.contains("llvm.loop.unroll.")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn with_loop(work: &str, property: &str) -> String {
        format!(
            "define void @f() {{\n  br label %1\n\n1:  ; preds = %1, %0\n  %2 = phi float [ 1.0, %0 ], [ %3, %1 ]\n  \
             {work}\n  %4 = fcmp olt float %3, 5.0\n  br i1 %4, label %1, label %10, !dbg !7, !llvm.loop !8\n\n\
             10:\n  ret void\n}}\n\n!8 = distinct !{{!8, !9}}\n!9 = !{{!\"llvm.loop.{property}\"}}\n"
        )
    }

    #[test]
    fn a_loop_of_arithmetic_is_marked() {
        let marked = mark_tight_loops(&with_loop("%3 = tail call float @llvm.sqrt.f32(float %2)", "mustprogress"));
        let marked = marked.unwrap();
        assert!(marked.contains("label %10, !dbg !7, !llvm.loop !1073741825\n"), "{marked}");
        assert!(marked.ends_with("i32 8}\n!1073741825 = distinct !{!1073741825, !1073741824}\n"), "{marked}");
    }

    #[test]
    fn other_loops_are_left_alone() {
        assert_eq!(mark_tight_loops(&with_loop("%3 = fadd float %2, 1.0", "unroll.disable")), None);
        for work in ["%3 = load volatile float, ptr @flag", "store float %2, ptr @x", "%3 = call float @g(float %2)"] {
            assert_eq!(mark_tight_loops(&with_loop(work, "mustprogress")), None, "{work}");
        }
    }
}
