//! The steps that the system's C++ toolchain does: plain C and C++, the link, and archives.

use std::ffi::OsStr;
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Builder, Built, Language, Options, Product};
use crate::clang::on_search_path;
use crate::{Command, Context, Error, Result};

impl Options {
    /// The program that compiles plain C and C++, and links.
    pub fn find_host_compiler(&self) -> Result<PathBuf> {
        match &self.host_compiler {
            Some(folder) if folder.is_dir() => find_tool(&folder.join("g++")),
            Some(program) => find_tool(program),
            None => find_tool(Path::new("g++")),
        }
    }
}

impl Builder<'_> {
    pub(super) fn compile_host(&self, source: &Path, language: Language, product: Product) -> Result<Built> {
        let (options, output) = (self.options, self.scratch_path("output"));
        let stage = match product {
            Product::Object => "-c",
            Product::Preprocessed => "-E",
            Product::Ptx => return Err(Error::Refused(format!("{} is not CUDA, so it has no PTX", source.display()))),
        };
        let is_c = language == Language::C;
        // `run` may name a C dialect for a C program.
        let standard = options.standard.iter().filter(|standard| standard.contains("++") != is_c);
        let (compiler, (tracking, sources)) = (options.find_host_compiler()?, self.track_sources());
        let command = Command::new(&compiler).args([stage, "-x", if is_c { "c" } else { "c++" }]);
        let command = command.args(standard.map(|standard| format!("-std={standard}"))).args(&options.preprocessor);
        let command = command.arg("-isystem").arg(&self.headers).args(options.host_flags()).args(tracking);
        let command = command.args(options.warnings.flag()).args(options.openmp.then_some("-fopenmp"));
        let command = command.args(options.colour.then_some("-fdiagnostics-color=always"));
        let warnings = command.arg(source).arg("-o").arg(&output).run()?.log;
        Ok(Built { bytes: fs::read(&output).on_path("read", &output)?, warnings, sources: sources()? })
    }

    pub(super) fn link(&self, objects: &[PathBuf], runtime: &Path) -> Result<Built> {
        let (output, list) = (self.scratch_path("program"), self.scratch_path("linked.d"));
        // LLVM's OpenMP library serves g++'s objects too, and only clang knows where it is.
        let by_clang = self.options.openmp && self.clang_has_openmp();
        let compiler =
            if by_clang { self.toolchain.clang.path().to_owned() } else { self.options.find_host_compiler()? };
        let command = Command::new(&compiler).args(by_clang.then_some("--driver-mode=g++")).args(objects);
        let command = command.args(&self.options.host).args(&self.options.linker);
        let command = command.args(self.options.openmp.then_some("-fopenmp"));
        let command = command.arg("-Wl,--as-needed").arg(runtime).args(["-lstdc++", "-lm", "-pthread", "-ldl"]);
        // A runpath, unlike an rpath, gives way to the LD_LIBRARY_PATH that `warploom run` sets.
        let folder = runtime.parent().unwrap_or(runtime).as_os_str();
        let for_linker =
            ["--enable-new-dtags".as_ref(), "-rpath".as_ref(), folder, "--dependency-file".as_ref(), list.as_os_str()];
        let command = command.args(for_linker.into_iter().flat_map(|argument| ["-Xlinker".as_ref(), argument]));
        let warnings = command.arg("-o").arg(&output).run()?.log;
        let sources = parse_linker_list(&fs::read(&list).on_path("read", &list)?);
        Ok(Built { bytes: fs::read(&output).on_path("read", &output)?, warnings, sources })
    }

    pub(super) fn pack(&self, objects: &[PathBuf]) -> Result<Built> {
        let (archiver, output) = (find_tool(Path::new("ar"))?, self.scratch_path("library.a"));
        let warnings = Command::new(&archiver).arg("qcs").arg(&output).args(objects).run()?.log;
        Ok(Built { bytes: fs::read(&output).on_path("read", &output)?, warnings, sources: objects.to_vec() })
    }

    pub(super) fn clang_has_openmp(&self) -> bool {
        self.toolchain.clang.command().args(["-fopenmp", "-E", "-x", "c", "-"]).stdin(b"#include <omp.h>").run().is_ok()
    }
}

fn find_tool(name: &Path) -> Result<PathBuf> {
    let found = if name.components().count() == 1 { on_search_path(name).next() } else { Some(name.to_owned()) };
    found.filter(|path| path.is_file()).ok_or_else(|| Error::NoHostTool(name.to_owned()))
}

/// The linker escapes nothing in its list of inputs, but repeats each as a target on a line of its own.
fn parse_linker_list(text: &[u8]) -> Vec<PathBuf> {
    let targets = text.split(|&byte| byte == b'\n').filter_map(|line| line.strip_suffix(b":"));
    targets.map(|name| OsStr::from_bytes(name).into()).collect()
}
