//! Compiles a file whose kernels launch kernels, or make other calls to the runtime API.
//!
//! clang allows that only in its own mode of separate compilation. This file undoes what else that mode brings.

use std::collections::HashSet;
use std::ffi::OsString;
use std::path::Path;

use object::read::elf::{FileHeader, SectionHeader, Sym};
use object::{LittleEndian, elf, pod};

use crate::Key;
use crate::link::launches::handle;
use crate::program::Options;

/// These change the language, and so the precompiled prelude.
pub(super) const LANGUAGE_FLAGS: [&str; 3] = ["-Xclang", "-fgpu-rdc", "--no-offload-new-driver"];
/// Takes the place of [`embed::REGISTERED`](super::embed::REGISTERED).
pub(super) const REGISTERED: &str = "__nv_relfatbin";

/// Whether a failure may come from the lack of these calls. Only such files get them: they overload the host's
/// functions, which breaks `decltype(&cudaFree)`.
pub(super) fn is_missed_in(log: &str) -> bool {
    let signs = ["kernel launch from __device__", "to __host__ function 'cuda", "reference to __global__ function"];
    let calls_api = log.contains("matching function for call to 'cuda") && log.contains("call to __host__ function");
    calls_api || signs.iter().any(|sign| log.contains(sign))
}

/// The names of `static` kernels get a suffix, which has to be this file's own, and the same in both passes.
pub(super) fn flags(source: &Path, options: &Options) -> [OsString; 3] {
    let path = std::path::absolute(source).unwrap_or_else(|_| source.to_owned());
    let file = Key::new("file with launches").with_all([path]).with_all(&options.preprocessor);
    [format!("-cuid={file}").into(), "-include".into(), "device_runtime.h".into()]
}

/// Replaces the addresses of kernels in LLVM IR by their handles.
pub(super) fn use_handles(module: &str) -> String {
    let kernels: HashSet<_> = module.lines().filter_map(kernel_named_in).collect();
    let rewrite = |line: &str| {
        if ["define ", "declare ", "@llvm.", "!"].iter().any(|start| line.starts_with(start)) || line.contains(" c\"") {
            return line.to_owned();
        }
        let mut parts = line.split(" @");
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |text, part| match split_name(part) {
            (name, rest) if kernels.contains(name) => format!("{text} inttoptr (i64 {} to ptr){rest}", handle(name)),
            _ => format!("{text} @{part}"),
        })
    };
    module.split_inclusive('\n').map(rewrite).collect()
}

/// Only its launch tells another file's kernel from a function.
fn kernel_named_in(line: &str) -> Option<&str> {
    let (_, rest) = line.split_once(" ptx_kernel void @").or_else(|| line.split_once("@cudaLaunchDevice(ptr @"))?;
    Some(split_name(rest).0)
}

fn split_name(text: &str) -> (&str, &str) {
    let end = || text.find(|sign: char| !sign.is_ascii_alphanumeric() && !"_$.-".contains(sign)).unwrap_or(text.len());
    text.strip_prefix('"').and_then(|quoted| quoted.split_once('"')).unwrap_or_else(|| text.split_at(end()))
}

/// clang ends two symbols with a hash of the file's name, for NVIDIA's device linker to pair. The one that it calls
/// loses that ending, and so is the runtime's. The one that it defines becomes weak, since files may share a name.
pub(super) fn register_directly(object: &[u8]) -> object::Result<Vec<u8>> {
    const CALLED: &[u8] = b"__cudaRegisterLinkedBinary";
    let sections = elf::FileHeader64::<LittleEndian>::parse(object)?.sections(LittleEndian, object)?;
    let symbols = sections.symbols(LittleEndian, object, elf::SHT_SYMTAB)?;
    let start = |index| sections.section(index).map(|section| section.sh_offset(LittleEndian) as usize);
    let mut file = object.to_vec();
    for (index, symbol) in symbols.enumerate() {
        let name = symbols.symbol_name(LittleEndian, symbol)?;
        if name.starts_with(CALLED) {
            file[start(symbols.string_section())? + symbol.st_name(LittleEndian) as usize + CALLED.len()] = 0;
        } else if name.starts_with(b"__fatbinwrap") {
            let mut weak = *symbol;
            weak.set_st_info(elf::STB_WEAK, symbol.st_type());
            let position = start(symbols.section())? + index.0 * size_of_val(symbol);
            file[position..][..size_of_val(symbol)].copy_from_slice(pod::bytes_of(&weak));
        }
    }
    Ok(file)
}
