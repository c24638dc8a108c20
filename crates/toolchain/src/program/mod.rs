//! Builds whole programs as nvcc does: CUDA files with clang, plain C and C++ with the system's compiler.

mod cuda;
mod host;
mod messages;
mod options;
pub mod runtime_source;
pub mod texture_instructions;

use std::ffi::OsString;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

pub use options::{FloatOptions, Input, Language, Options, Warnings};

use crate::device::in_parallel;
use crate::{Context, Error, Key, Result, Toolchain, parse_dependency_file};

/// What to make of one source file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Product {
    Object,
    Preprocessed,
    /// Only CUDA files have it.
    Ptx,
}

/// The result of a step.
#[derive(Debug, Default)]
pub struct Built {
    pub bytes: Vec<u8>,
    pub warnings: String,
    /// Every file that was read to make it, system headers and libraries included.
    pub sources: Vec<PathBuf>,
}

/// One build. Its intermediate files go when it is dropped.
pub struct Builder<'a> {
    toolchain: &'a Toolchain,
    options: &'a Options,
    headers: PathBuf,
    wrapper_includes: OnceLock<Vec<OsString>>,
    host_libraries: OnceLock<Vec<OsString>>,
    scratch: tempfile::TempDir,
    scratch_files: AtomicUsize,
}

impl<'a> Builder<'a> {
    pub fn new(toolchain: &'a Toolchain, options: &'a Options) -> Result<Self> {
        let scratch = tempfile::tempdir().on_path("make a folder in", &std::env::temp_dir())?;
        let headers = toolchain.store.device_folder("cuda")?;
        Ok(Self {
            toolchain,
            options,
            headers,
            wrapper_includes: OnceLock::new(),
            host_libraries: OnceLock::new(),
            scratch,
            scratch_files: AtomicUsize::new(0),
        })
    }

    pub fn compile(&self, source: &Path, language: Language, product: Product) -> Result<Built> {
        crate::error::check_source_size(source, fs::metadata(source).on_path("read", source)?.len())?;
        // A compiler would take a name that starts with a dash for a flag.
        let dashed = source.as_os_str().as_encoded_bytes().starts_with(b"-");
        let source = &Path::new(if dashed { "." } else { "" }).join(source);
        let built = match language {
            Language::Cuda => self.compile_cuda(source, product),
            Language::C | Language::Cxx => self.compile_host(source, language, product),
        };
        self.finish(built)
    }

    /// Compiles the sources among `inputs` and links everything with the shared library `runtime`.
    pub fn executable(&self, inputs: &[Input], runtime: &Path) -> Result<Built> {
        self.combine(inputs, |objects| self.link(objects, runtime))
    }

    /// Compiles the sources among `inputs` and packs all objects into a static library.
    pub fn archive(&self, inputs: &[Input]) -> Result<Built> {
        self.combine(inputs, |objects| self.pack(objects))
    }

    /// An object that defines nothing.
    pub fn empty_object(&self) -> Result<Built> {
        self.compile(&self.scratch_file("empty.c", b"")?, Language::C, Product::Object)
    }

    fn combine(&self, inputs: &[Input], join: impl FnOnce(&[PathBuf]) -> Result<Built>) -> Result<Built> {
        let (mut objects, mut warnings, mut sources) = (Vec::new(), Vec::new(), Vec::new());
        for outcome in in_parallel(inputs, |input| self.object_file(input)) {
            let (object, built) = outcome?;
            objects.push(object);
            warnings.push(built.warnings);
            sources.extend(built.sources);
        }
        let mut whole = join(&objects);
        if let Ok(whole) = &mut whole {
            whole.warnings = messages::merge(warnings.iter().chain([&whole.warnings]));
            whole.sources.extend(sources);
        }
        self.finish(whole)
    }

    fn object_file(&self, input: &Input) -> Result<(PathBuf, Built)> {
        let Some(language) = input.language else {
            fs::metadata(&input.path).on_path("read", &input.path)?;
            return Ok((Path::new(".").join(&input.path), Built::default()));
        };
        let built = self.compile(&input.path, language, Product::Object)?;
        let name = input.path.with_extension("o");
        Ok((self.scratch_file(name.file_name().unwrap_or_default(), &built.bytes)?, built))
    }

    /// Leaves out of a result what only this build knew of, and adds advice to a failure.
    fn finish(&self, built: Result<Built>) -> Result<Built> {
        let mut built = built.map_err(|error| match error {
            Error::Compile { log } => Error::Compile { log: messages::with_advice(log) },
            other => other,
        })?;
        if self.options.warnings == Warnings::Hidden {
            built.warnings.clear();
        }
        let mut seen = std::collections::HashSet::new();
        built.sources.retain(|file| !file.starts_with(self.scratch.path()) && seen.insert(file.clone()));
        Ok(built)
    }

    /// A path that no other step of this build uses.
    fn scratch_path(&self, name: impl Into<OsString>) -> PathBuf {
        let mut unique = OsString::from(format!("{}-", self.scratch_files.fetch_add(1, Ordering::Relaxed)));
        unique.push(name.into());
        self.scratch.path().join(unique)
    }

    fn scratch_file(&self, name: impl Into<OsString>, contents: &[u8]) -> Result<PathBuf> {
        let path = self.scratch_path(name);
        fs::write(&path, contents).on_path("write", &path)?;
        Ok(path)
    }

    /// Flags that make a compiler list the files that it reads, and a reader of that list.
    fn track_sources(&self) -> (Vec<OsString>, impl Fn() -> Result<Vec<PathBuf>>) {
        let list = self.scratch_path("sources.d");
        let flags = vec!["-MD".into(), "-MT".into(), "x".into(), "-MF".into(), list.clone().into()];
        (flags, move || Ok(parse_dependency_file(&fs::read(&list).on_path("read", &list)?)))
    }
}

/// They tell compilers where to look for headers and libraries.
const SEARCH_VARIABLES: [&str; 4] = ["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "LIBRARY_PATH"];

/// Belongs in the key of a build.
pub fn search_paths() -> Key {
    Key::new("search paths").with_all(SEARCH_VARIABLES.map(|name| std::env::var_os(name).unwrap_or_default()))
}
