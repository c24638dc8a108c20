//! The steps that the system's C++ toolchain does: plain C and C++, the link, and archives.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use super::{Builder, Built, Language, Options, Product};
use crate::clang::on_search_path;
use crate::stamp::Stamp;
use crate::{Command, Context, Error, Key, Result};

impl Options {
    /// Where a new header or library could take the place of one that a build has read.
    pub fn searched_folders(&self) -> Vec<PathBuf> {
        let listed = super::SEARCH_VARIABLES.into_iter().filter_map(std::env::var_os);
        let listed = listed.flat_map(|list| Vec::from_iter(std::env::split_paths(&list)));
        let flags = [&self.preprocessor, &self.host, &self.linker].into_iter().flatten().map(OsString::as_os_str);
        let others = listed.chain(["/usr/local/include".into()]).map(|folder| Path::new(".").join(folder).join(""));
        crate::searched_folders(flags).into_iter().chain(others).collect()
    }

    /// The program that compiles plain C and C++, and links.
    pub fn find_host_compiler(&self) -> Result<PathBuf> {
        match &self.host_compiler {
            Some(folder) if folder.is_dir() => find_tool(&folder.join("g++")),
            Some(program) => find_tool(program),
            None => find_tool(Path::new("g++")),
        }
    }

    /// Flags for the folders of headers that a wrapper such as `mpicxx` adds. nvcc has its host compiler read CUDA
    /// files too, so they find those headers.
    pub(super) fn wrapper_includes(&self) -> Vec<OsString> {
        let compiler = self.host_compiler.as_ref().and_then(|_| self.find_host_compiler().ok());
        let plan = compiler.and_then(|it| Command::new(&it).args(["-###", "-E", "-x", "c++", "/dev/null"]).run().ok());
        let steps = plan.iter().flat_map(|plan| plan.log.lines()).filter(|line| line.starts_with(' '));
        let words: Vec<_> = steps.filter_map(shlex::split).flatten().collect();
        words.windows(2).filter(|pair| pair[0] == "-I").map(|pair| format!("-isystem{}", pair[1]).into()).collect()
    }
}

impl Builder<'_> {
    /// Flags that give clang the C and C++ libraries of the host compiler, which links. Left to itself it takes the
    /// newest that it finds, or conda's, and the program then crashes at its first use of a stream.
    pub(super) fn host_libraries(&self) -> &[OsString] {
        const FILE: &str = "flags";
        let find = || {
            let compiler = self.options.find_host_compiler().ok()?;
            let key = Key::new("host libraries").with_all([&compiler]).with(Stamp::of(&compiler).ok()?.key);
            let folder = self.toolchain.store.item("host", key, |folder| {
                fs::write(folder.join(FILE), library_flags(&compiler).unwrap_or_default()).on_path("write to", folder)
            });
            let flags = fs::read(folder.ok()?.join(FILE)).ok()?;
            Some(
                flags
                    .split(|&byte| byte == 0)
                    .filter(|flag| !flag.is_empty())
                    .map(|flag| OsStr::from_bytes(flag).into())
                    .collect(),
            )
        };
        self.host_libraries.get_or_init(|| find().unwrap_or_default())
    }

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
        let command = command.args(if by_clang { self.host_libraries() } else { &[] });
        // The linker may know an older C library than the one that the program will run with, as conda's does.
        let command = command.arg("-Wl,--allow-shlib-undefined").args(&self.options.host).args(&self.options.linker);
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

/// With a NUL between them. Only GCC answers both questions.
fn library_flags(compiler: &Path) -> Option<Vec<u8>> {
    let ask = |flag| Some(Command::new(compiler).arg(flag).run().ok()?.stdout.trim_ascii_end().to_vec());
    let (root, start_file) = (ask("-print-sysroot")?, ask("-print-file-name=crtbegin.o")?);
    let folder = start_file.strip_suffix(b"/crtbegin.o")?;
    Some([b"--sysroot=", &root[..], b"\0--gcc-install-dir=", folder].concat())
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
