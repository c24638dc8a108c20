//! The clang runs that make up one step.

use std::ffi::OsString;
use std::fs;
use std::path::{Component, Path, PathBuf};

use tempfile::TempDir;

use super::builtins::{self, Parts};
use super::{BuildError, Executable, Header, Kernel, Options, Unit, features, llvm_ir, names, ptx};
use crate::{Command, Context, Key, Toolchain, Tuning, flags, gpu, parse_dependency_file, unoptimised};

type Result<T> = std::result::Result<T, BuildError>;

/// Up to this size, one clang run beats two although it also translates functions that end up inlined everywhere.
const SHORT_SOURCE_BYTES: usize = 8 << 10;

#[rustfmt::skip]
const FRONT_END: &[&str] = &[
    "-cl-std=CL1.2",
    "-cl-kernel-arg-info",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-D__OPENCL_VERSION__=300", "-D__IMAGE_SUPPORT__=1",
    // A source that sees these takes itself for CUDA.
    "-U__CUDA_ARCH__", "-U__NVPTX__", "-U__PTX__",
    "-nostdlibinc",
    "-fdebug-compilation-dir=.",
    // The compilers that programs were written for only warn of these.
    "-Wno-error=incompatible-pointer-types", "-Wno-error=int-conversion", "-Wno-error=implicit-int",
    // clang warns when a program enables an extension that needs no pragma.
    "-Wno-ignored-pragmas",
];

#[rustfmt::skip]
const BACK_END: &[&str] = &[
    // clang wraps a kernel's body in a function of its own and forbids inlining it.
    "-mllvm", "-force-remove-attribute=noinline",
    "-Wno-pass-failed",
    "-S",
];

/// One source with all that its translation depends on, files aside.
pub(super) struct Source<'a> {
    text: Vec<u8>,
    headers: &'a [Header<'a>],
    options: &'a [String],
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &[u8], headers: &'a [Header], options: &'a Options) -> Self {
        let text = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text);
        Self {
            text: [format!("#line 1 \"{}\"\n", super::SOURCE_NAME).as_bytes(), text].concat(),
            headers,
            options: &options.clang_arguments,
        }
    }

    pub(super) fn key(&self, purpose: &str) -> Key {
        let key = Key::new(purpose).with(&self.text).with_all(self.options);
        let key = self.headers.iter().fold(key, |key, header| key.with(header.name).with(header.source));
        key.with_all(self.includes_files().then(std::env::current_dir).and_then(std::io::Result::ok))
    }

    fn includes_files(&self) -> bool {
        String::from_utf8_lossy(&self.text).contains("include")
    }
}

pub(super) struct Compiler {
    toolchain: &'static Toolchain,
    options: Options,
    scratch: TempDir,
    log: String,
    included: Vec<PathBuf>,
}

impl Compiler {
    pub(super) fn new(toolchain: &'static Toolchain, options: &Options) -> Result<Self> {
        let scratch = tempfile::tempdir().context("create a temporary folder (see TMPDIR)")?;
        Ok(Self { toolchain, options: options.clone(), scratch, log: String::new(), included: Vec::new() })
    }

    /// The warnings, and the user's files that were read.
    pub(super) fn finish(self) -> (String, Vec<PathBuf>) {
        (self.log, self.included)
    }

    pub(super) fn build(&mut self, source: &Source) -> Result<Executable> {
        let needs_one_form = !self.options.is_checked && self.options.tuning == Tuning::Cpu;
        if source.text.len() <= SHORT_SOURCE_BYTES && !source.includes_files() && needs_one_form {
            if let Some(executable) = self.build_in_one_run(source)? {
                return Ok(executable);
            }
            self.log.clear();
        }
        let unit = self.compile(source)?;
        self.link(&[unit])
    }

    /// Guesses which built-ins the source calls, and gives `None` if something stays undefined.
    fn build_in_one_run(&mut self, source: &Source) -> Result<Option<Executable>> {
        let mentions = [String::from_utf8_lossy(&source.text).into_owned(), source.options.join(" ")].concat();
        if names::may_exceed_ascii(&mentions) {
            return Ok(None);
        }
        let mut arguments = self.back_end_arguments(&Parts::mentioned_in(&mentions))?;
        // The kernels' descriptions are in the IR alone, so LLVM is told to save that after its first pass.
        let dumps = self.scratch.path().join("dumps");
        let save = ["-mllvm", "-print-after=annotation2metadata", "-mllvm", "-ir-dump-directory", "-mllvm"];
        arguments.extend(save.map(OsString::from).into_iter().chain([dumps.clone().into()]));
        let ptx = self.run_front_end(source, arguments)?;
        if !ptx::undefined_symbol_errors(&ptx).is_empty() {
            return Ok(None);
        }
        let dump = fs::read_dir(dumps).ok().and_then(|mut files| fs::read_to_string(files.next()?.ok()?.path()).ok());
        let kernels = dump.as_deref().and_then(llvm_ir::kernels);
        let ptx = ptx::finish(ptx);
        Ok(kernels.map(|kernels| Executable { ptx, unoptimised_ptx: None, gpu_ptx: None, kernels }))
    }

    pub(super) fn compile(&mut self, source: &Source) -> Result<Unit> {
        let arguments = ["-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm"].map(OsString::from);
        Ok(Unit { llvm_ir: self.run_front_end(source, arguments.into())? })
    }

    pub(super) fn link(&mut self, units: &[Unit]) -> Result<Executable> {
        let modules: Vec<_> = units.iter().map(|unit| llvm_ir::privatise(&unit.llvm_ir, units.len() == 1)).collect();
        let called = modules.iter().flat_map(|module| llvm_ir::declared_symbols(module)).map(llvm_ir::source_name);
        let parts = Parts::defining(called);
        let ptx = match self.options.tuning {
            Tuning::Gpu => self.translate_for_gpu(&modules, &parts)?,
            Tuning::Cpu | Tuning::Both => self.translate(&modules, &parts, &[])?,
        };
        let undefined = ptx::undefined_symbol_errors(&ptx);
        if !undefined.is_empty() {
            return Err(self.failure(&undefined));
        }
        let kernels: Option<Vec<Vec<Kernel>>> = modules.iter().map(|module| llvm_ir::kernels(module)).collect();
        let kernels = kernels.ok_or_else(|| self.failure("error: clang did not describe the kernels' arguments\n"))?;
        let unoptimised_ptx =
            self.further_form(self.options.is_checked, |it| it.translate_for_checker(&modules, &parts));
        let gpu_ptx =
            self.further_form(self.options.tuning == Tuning::Both, |it| it.translate_for_gpu(&modules, &parts));
        Ok(Executable { ptx: ptx::finish(ptx), unoptimised_ptx, gpu_ptx, kernels: kernels.concat() })
    }

    /// Gives `None` for code that only compiles with optimisation, which is then checked as it is.
    fn further_form(&mut self, is_wanted: bool, translate: impl FnOnce(&mut Self) -> Result<String>) -> Option<String> {
        let log = std::mem::take(&mut self.log);
        let ptx = is_wanted.then(|| translate(self));
        self.log = log;
        ptx?.ok().map(ptx::finish)
    }

    fn translate_for_checker(&mut self, modules: &[String], parts: &Parts) -> Result<String> {
        let edit = |module: &String| unoptimised::number_barriers(&unoptimised::separate_variables(module));
        self.translate(&Vec::from_iter(modules.iter().map(edit)), parts, unoptimised::FLAGS)
    }

    fn translate_for_gpu(&mut self, modules: &[String], parts: &Parts) -> Result<String> {
        let optimised = self.translate(modules, &parts.for_gpu(), gpu::FLAGS)?;
        let ptx = self.toolchain.finish_for_gpu(&optimised, self.options.is_relaxed())?;
        Ok(String::from_utf8_lossy(&ptx).into_owned())
    }

    fn translate(&mut self, modules: &[String], parts: &Parts, further_flags: &[&str]) -> Result<String> {
        let Some((first, others)) = modules.split_first() else {
            return Err(self.failure("error: there is nothing to link\n"));
        };
        let mut clang = self.clang();
        for (number, module) in others.iter().enumerate() {
            clang = clang.args(flags::frontend_pair("-mlink-bitcode-file", self.assemble(module, number)?));
        }
        let clang = clang.args(further_flags).args(self.back_end_arguments(parts)?);
        self.run(clang.args(["-x", "ir", "-", "-o", "-"]).stdin(names::respell_symbols(first).as_bytes()))
    }

    /// clang links only bitcode to its input.
    fn assemble(&mut self, module: &str, number: usize) -> Result<PathBuf> {
        let bitcode = self.scratch.path().join(format!("{number}.bc"));
        let clang = self.clang().args(["-Xclang", "-disable-llvm-passes", "-c", "-emit-llvm", "-x", "ir", "-", "-o"]);
        self.run(clang.arg(&bitcode).stdin(names::respell_symbols(module).as_bytes()))?;
        Ok(bitcode)
    }

    fn back_end_arguments(&self, parts: &Parts) -> Result<Vec<OsString>> {
        let files = parts.bitcode(self.toolchain).map_err(|error| BuildError::Toolchain(error.to_string()))?;
        Ok(BACK_END
            .iter()
            .map(OsString::from)
            .chain(files.iter().flat_map(|file| flags::link_builtins(file)))
            .collect())
    }

    fn run_front_end(&mut self, source: &Source, arguments: Vec<OsString>) -> Result<String> {
        self.write_headers(source.headers)?;
        let rule = self.scratch.path().join("included.d");
        let clang = self.clang().args(FRONT_END).args(features::clang_arguments()).args(arguments);
        // A GPU's own compiler fuses across statements. Plain `fast`, which relaxed maths implies, would let the back
        // end fuse within the maths library too, which breaks it.
        let fusion = if self.options.tuning == Tuning::Cpu { "on" } else { "fast-honor-pragmas" };
        let extensions = builtins::header(self.toolchain)?;
        let clang = clang.arg(format!("-ffp-contract={fusion}")).arg("-include").arg(&extensions);
        let clang = clang.arg("-iquote").arg(self.header_folder()).arg("-I").arg(self.header_folder());
        let clang = clang.args(source.options).args(["-I.", "-MMD", "-MT", "program", "-MF"]).arg(&rule);
        let output = self.run(clang.args(["-x", "cl", "-", "-o", "-"]).stdin(&source.text))?;
        self.included = parse_dependency_file(&fs::read(&rule).on_path("read", &rule)?);
        self.included.retain(|file| !file.starts_with(self.scratch.path()) && *file != extensions);
        if !self.included.is_empty() {
            self.included
                .extend(crate::searched_folders(source.options.iter().map(AsRef::as_ref).chain(["-I.".as_ref()])));
        }
        Ok(output)
    }

    fn header_folder(&self) -> PathBuf {
        self.scratch.path().join("headers")
    }

    /// Of two headers with one name the first counts, so it is written last.
    fn write_headers(&self, headers: &[Header]) -> Result<()> {
        for header in headers.iter().rev() {
            let name = Path::new(header.name);
            let is_plain = |part| matches!(part, Component::Normal(_) | Component::CurDir);
            if name.file_name().is_none() || !name.components().all(is_plain) {
                let message = format!("error: the header name '{}' is not a relative path without '..'\n", header.name);
                return Err(self.failure(&message));
            }
            let path = self.header_folder().join(name);
            let folder = path.parent().map_or(Ok(()), fs::create_dir_all);
            folder.and_then(|()| fs::write(&path, header.source)).on_path("write the header", name)?;
        }
        Ok(())
    }

    fn clang(&self) -> Command<'static> {
        let clang = self.toolchain.clang.command().args(flags::NVPTX_TARGET).args(flags::OPTIMISED_PTX);
        clang.args(["-Qunused-arguments", "-fno-crash-diagnostics"])
    }

    /// Gives clang's output, and adds its messages to the log.
    fn run(&mut self, clang: Command) -> Result<String> {
        let folder = format!("{}/", self.header_folder().display());
        match clang.run().map_err(BuildError::from) {
            Ok(output) => {
                self.log += &output.log.replace(&folder, "");
                Ok(String::from_utf8_lossy(&output.stdout).into_owned())
            }
            Err(BuildError::Program(log)) => Err(self.failure(&log.replace(&folder, ""))),
            Err(other) => Err(other),
        }
    }

    fn failure(&self, message: &str) -> BuildError {
        BuildError::Program(format!("{}{message}", self.log))
    }
}
