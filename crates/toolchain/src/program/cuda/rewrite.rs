//! Edits clang's unoptimised LLVM IR, so that the PTX is what NVIDIA's compiler would give.
//!
//! - A copy of a `float4` is one access of 16 bytes. clang splits it, which hides misalignment and slows a GPU.
//! - Device functions belong to their file, unless it is relocatable. Unused ones then go, with their undefined calls.
//! - A texture or surface reference is a plain variable that holds an object, since sampling is done in software.

use std::fmt::Write;

const COPY: &str = "@llvm.memcpy.p0.p0.i64(";
const REFERENCE_HANDLE: &str = "call i64 @llvm.nvvm.texsurf.handle.internal.p1(";
const REFERENCE_MARKS: [&str; 2] = [r#", !"texture", i32 1}"#, r#", !"surface", i32 1}"#];
const REFERENCE_VARIABLE: &str = " global i64 undef, align 4";
const OBJECT_FUNCTION: &str = "
define internal i64 @__warploom_object(ptr addrspace(1) %reference) alwaysinline {
  %object = load i64, ptr addrspace(1) %reference
  ret i64 %object
}
";
const VECTOR_BYTES: usize = 16;
/// Longer copies are left to clang.
const MOST_VECTORS: usize = 4;

pub(super) fn rewrite(module: &str, is_relocatable: bool) -> String {
    let mut text = String::with_capacity(module.len());
    for line in module.split_inclusive('\n') {
        if let Some(vectors) = vectors_copied(line) {
            text += &line.replacen(COPY, &format!("@__warploom_copy_{vectors}("), 1);
        } else if is_exported_function(line) && !is_relocatable {
            text += &line.replacen("dso_local", "internal", 1);
        } else if line.starts_with("define weak dso_local ") && !is_relocatable {
            text += &line.replacen("weak dso_local", "internal", 1);
        } else if line.starts_with("  %") && line.contains(REFERENCE_HANDLE) {
            text += &line.replacen(REFERENCE_HANDLE, "call i64 @__warploom_object(", 1);
        } else if line.starts_with('@') && line.contains(" addrspace(1) ") && line.contains(REFERENCE_VARIABLE) {
            text += &line.replacen(" internal ", " ", 1).replacen(REFERENCE_VARIABLE, " global i64 0, align 8", 1);
        } else if let Some(mark) = REFERENCE_MARKS.iter().find(|mark| line.starts_with('!') && line.contains(*mark)) {
            text += &line.replacen(mark, "}", 1);
        } else {
            text += line;
        }
    }
    text += OBJECT_FUNCTION;
    text.extend((1..=MOST_VECTORS).map(copy_function));
    text
}

/// Where there is no host code, the program may reach any `static` variable by its name. A constant that starts as
/// anything but zero is taken to be meant as one.
pub(super) fn export_static_variables(module: &str) -> String {
    let export = |line: &str| {
        let (name, rest) = line.strip_prefix("@_ZL")?.split_once(" = internal addrspace(")?;
        let (space, rest) = rest.split_once(") ").filter(|(space, _)| ["1", "4"].contains(space))?;
        let is_zero = [" zeroinitializer,", " 0,", " 0.000000e+00,", " null,"]
            .iter()
            .any(|zero| rest.contains(&format!("{zero} align")));
        let value = rest.strip_prefix("global ").or(rest.strip_prefix("constant ").filter(|_| is_zero))?;
        Some(format!("@_ZL{name} = addrspace({space}) externally_initialized global {value}"))
    };
    module.split_inclusive('\n').map(|line| export(line).unwrap_or_else(|| line.to_owned())).collect()
}

fn is_exported_function(line: &str) -> bool {
    line.starts_with("define dso_local ") && !line.starts_with("define dso_local ptx_kernel ")
}

/// The length of the copy that `line` makes, if it is short, aligned at both ends and not volatile.
fn vectors_copied(line: &str) -> Option<usize> {
    let arguments = line.strip_prefix("  call void ")?.strip_prefix(COPY)?;
    let (pointers, bytes) = arguments.split_once(", i1 false)")?.0.rsplit_once(", i64 ")?;
    let bytes: usize = bytes.parse().ok()?;
    let alignments = pointers.split("ptr align ").skip(1).filter_map(|rest| rest.split(' ').next()?.parse().ok());
    let aligned = alignments.filter(|alignment: &usize| *alignment >= VECTOR_BYTES).count() == 2;
    Some(bytes / VECTOR_BYTES)
        .filter(|vectors| aligned && bytes.is_multiple_of(VECTOR_BYTES) && (1..=MOST_VECTORS).contains(vectors))
}

/// Takes the arguments of `llvm.memcpy`.
fn copy_function(vectors: usize) -> String {
    let mut text =
        format!("\ndefine internal void @__warploom_copy_{vectors}(ptr %to, ptr %from, i64, i1) alwaysinline {{\n");
    for index in 0..vectors {
        _ = write!(
            text,
            "  %from{index} = getelementptr inbounds <4 x i32>, ptr %from, i64 {index}\n  \
               %to{index} = getelementptr inbounds <4 x i32>, ptr %to, i64 {index}\n  \
               %value{index} = load <4 x i32>, ptr %from{index}, align 16\n  \
               store <4 x i32> %value{index}, ptr %to{index}, align 16\n"
        );
    }
    text + "  ret void\n}\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_short_aligned_copies_become_vectors() {
        let copy = |arguments: &str| vectors_copied(&format!("  call void {COPY}{arguments}), !dbg !7\n"));
        assert_eq!(copy("ptr align 16 %1, ptr align 32 %2, i64 32, i1 false"), Some(2));
        let element = "getelementptr inbounds ([4 x %struct.float4], ptr @table, i64 0, i64 1)";
        assert_eq!(copy(&format!("ptr align 16 %1, ptr align 16 {element}, i64 16, i1 false")), Some(1));
        assert_eq!(copy("ptr align 16 %1, ptr align 8 %2, i64 16, i1 false"), None);
        assert_eq!(copy("ptr align 16 %1, ptr align 16 %2, i64 16, i1 true"), None);
        assert_eq!(copy("ptr align 16 %1, ptr align 16 %2, i64 24, i1 false"), None);
        assert_eq!(copy("ptr align 16 %1, ptr align 16 %2, i64 4096, i1 false"), None);
        assert_eq!(copy("ptr align 16 %1, ptr align 16 %2, i64 %3, i1 false"), None);
    }
}
