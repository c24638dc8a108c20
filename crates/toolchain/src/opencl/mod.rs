//! OpenCL C and SPIR-V to PTX: the compiler behind `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

mod binary;
mod builtins;
mod compiler;
mod features;
mod image;
mod kernel;
mod llvm_ir;
mod names;
mod options;
mod ptx;
pub mod spirv;
#[cfg(test)]
mod tests;

use std::time::SystemTime;

use crate::error::check_source_size;
use crate::{Error, Key, Toolchain, build_identity};
use compiler::{Compiler, Source};

pub use binary::{Binary, Executable, InvalidBinary, Unit};
pub use features::{EXTENSIONS, FEATURES, LANGUAGE_VERSIONS, MAX_WORK_GROUP_SIZE, SUB_GROUP_SIZE};
pub use image::{ImageDescriptor, ImageFormat, ImageKind, sampler_bits};
pub use kernel::{Argument, ArgumentKind, ImageAccess, Kernel};
pub use options::{InvalidOptions, Options, Stage};

/// What logs and line tables call the source string of a program.
pub const SOURCE_NAME: &str = "program.cl";

/// A successful step's result. The log holds its warnings.
#[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
pub struct Built {
    pub binary: Binary,
    pub log: String,
}

/// Why a step failed. Either way, the text is the build log.
#[derive(Debug, thiserror::Error)]
pub enum BuildError {
    /// The program is at fault.
    #[error("{0}")]
    Program(String),
    /// clang is missing or unusable, or a file cannot be written.
    #[error("error: {0}")]
    Toolchain(String),
}

impl From<Error> for BuildError {
    fn from(error: Error) -> Self {
        match error {
            Error::Compile { log } => Self::Program(log),
            other => Self::Toolchain(other.to_string()),
        }
    }
}

/// A header that `clCompileProgram` supplies from memory.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a str,
    pub source: &'a [u8],
}

/// Compiles the common parts of the built-in library, so that no program waits for them.
pub fn prepare() -> crate::Result<()> {
    builtins::Parts::common().bitcode(Toolchain::get()?).map(drop)
}

/// Gives a [`Binary::Executable`].
pub fn build(source: &[u8], options: &Options) -> Result<Built, BuildError> {
    check_source_size(SOURCE_NAME.as_ref(), source.len() as u64)?;
    let source = Source::new(source, &[], options);
    cached(source.key("OpenCL executable"), options, |compiler| compiler.build(&source).map(Binary::Executable))
}

/// Gives a [`Binary::Object`].
pub fn compile(source: &[u8], headers: &[Header], options: &Options) -> Result<Built, BuildError> {
    check_source_size(SOURCE_NAME.as_ref(), source.len() as u64)?;
    let source = Source::new(source, headers, options);
    cached(source.key("OpenCL object"), options, |compiler| compiler.compile(&source).map(Binary::Object))
}

/// Joins objects and libraries into a [`Binary::Executable`], or with `-create-library` into a [`Binary::Library`].
pub fn link(inputs: &[&Binary], options: &Options) -> Result<Built, BuildError> {
    let mut units = Vec::new();
    for input in inputs {
        match input {
            Binary::Object(unit) => units.push(unit.clone()),
            Binary::Library(members) => units.extend_from_slice(members),
            Binary::Executable(_) => return Err(BuildError::Program("error: an executable cannot be linked\n".into())),
        }
    }
    if options.create_library {
        return Ok(Built { binary: Binary::Library(units), log: String::new() });
    }
    let key = units.iter().fold(Key::new("OpenCL link"), |key, unit| key.with(&unit.llvm_ir));
    cached(key, options, |compiler| compiler.link(&units).map(Binary::Executable))
}

/// Runs a step, unless the cache has its result and no file that it included has changed.
fn cached(
    key: Key,
    options: &Options,
    step: impl FnOnce(&mut Compiler) -> Result<Binary, BuildError>,
) -> Result<Built, BuildError> {
    let toolchain = Toolchain::get()?;
    let key = key.with(toolchain.clang.identity()).with(build_identity());
    let key = key.with([options.is_checked.into(), options.tuning as u8]);
    let find = || serde_json::from_slice(&toolchain.cache.get_derived(key)?).ok();
    let _claim = match toolchain.cache.find_or_claim(key, find) {
        Ok(built) => return Ok(built),
        Err(claim) => claim,
    };
    let started = SystemTime::now();
    let mut compiler = Compiler::new(toolchain, options)?;
    let binary = step(&mut compiler)?;
    let (log, included) = compiler.finish();
    let built = Built { binary, log };
    if let Ok(stored) = serde_json::to_vec(&built) {
        toolchain.cache.put_derived(key, &stored, &included, started);
    }
    Ok(built)
}
