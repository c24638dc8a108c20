//! The second form of a program's PTX, for the checker. An optimiser deletes the very faults that it looks for.

use std::borrow::Cow;

/// Follows the flags for optimised PTX, and takes back their optimisation.
pub(crate) const FLAGS: &[&str] = &["-O0", "-fno-crash-diagnostics"];

/// Much code fills a private array by vectors, which works since a compiler keeps it in registers or aligns it so.
const VECTOR_BYTES: u32 = 16;

/// Edits the LLVM IR that clang's front end has written.
///
/// LLVM would merge a function's variables into one array, where nothing tells an overrun from the use of the next
/// variable. Each therefore becomes a `.local` variable of its own.
pub(crate) fn separate_variables(module: &str) -> String {
    let lines = module.split_inclusive('\n').filter(|line| !line.starts_with("  call void @llvm.lifetime."));
    lines.map(|line| own_variable(line).map_or(Cow::from(line), Cow::from)).collect()
}

/// What replaces an `alloca` of a fixed size.
fn own_variable(line: &str) -> Option<String> {
    let (name, rest) = line.split_once(" = alloca ").filter(|(name, _)| name.starts_with("  %"))?;
    let (ty, rest) = rest.rsplit_once(", align ")?;
    let align = rest.split([',', '\n']).next()?.parse::<u32>().ok()?.max(VECTOR_BYTES);
    let has_count = ty.rsplit_once(", i").is_some_and(|(_, count)| !count.ends_with(['}', ']', '>', '"']));
    (!has_count).then(|| {
        format!(
            "{name} = call ptr asm sideeffect \"{{ .local .align {align} .b8 slot[$1]; cvta.local.u64 $0, slot; }}\", \
             \"=l,n\"(i64 ptrtoint (ptr getelementptr ({ty}, ptr null, i32 1) to i64))\n"
        )
    })
}

/// Makes the number of each OpenCL barrier say which memory it does *not* order: 1 for local and 2 for global.
pub(crate) fn number_barriers(module: &str) -> String {
    const BARRIERS: [&str; 2] = ["call void @_Z7barrierj(", "call void @_Z18work_group_barrierj("];
    // The fence for images, 4, counts as one for global memory.
    const DEFINITION: &str = r#"
define internal void @__warploom_barrier(i32 %flags) alwaysinline convergent {
  %images = lshr i32 %flags, 1
  %as_global = and i32 %images, 2
  %fenced = or i32 %flags, %as_global
  %kept = and i32 %fenced, 3
  %number = xor i32 %kept, 3
  call void asm sideeffect "bar.sync $0, 0;", "r,~{memory}"(i32 %number)
  ret void
}
"#;
    let replace = |module: String, call| module.replace(call, "call void @__warploom_barrier(");
    BARRIERS.into_iter().fold(module.to_owned(), replace) + DEFINITION
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_variables_of_fixed_size_are_separated() {
        for ty in ["i32", "[6 x i32]", "{ i32, i32 }", "%\"struct.pair<int, int>\""] {
            let line = own_variable(&format!("  %4 = alloca {ty}, align 4, !dbg !3\n")).unwrap();
            assert!(line.contains(".align 16 .b8") && line.contains(&format!("({ty}, ptr null")), "{line}");
        }
        assert_eq!(own_variable("  %4 = alloca i8, i64 %3, align 8\n"), None);
        assert_eq!(own_variable("@text = constant [23 x i8] c\" = alloca i32, align 4\\00\"\n"), None);
    }
}
