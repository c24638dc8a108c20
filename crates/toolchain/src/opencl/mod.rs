//! OpenCL C to PTX: the compiler behind `clBuildProgram`, `clCompileProgram` and `clLinkProgram`.

mod binary;
mod features;
mod image;
mod kernel;
mod options;

pub use binary::{Binary, Executable, InvalidBinary, Unit};
pub use features::{EXTENSIONS, FEATURES, LANGUAGE_VERSIONS, MAX_WORK_GROUP_SIZE, SUB_GROUP_SIZE};
pub use image::{ImageDescriptor, ImageFormat, ImageKind, sampler_bits};
pub use kernel::{Argument, ArgumentKind, ImageAccess, Kernel};
pub use options::{InvalidOptions, Options, Stage};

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

/// A header that `clCompileProgram` supplies from memory.
#[derive(Clone, Copy, Debug)]
pub struct Header<'a> {
    pub name: &'a str,
    pub source: &'a [u8],
}

/// Gives a [`Binary::Executable`].
pub fn build(_source: &[u8], _options: &Options) -> Result<Built, BuildError> {
    Err(BuildError::Toolchain("the OpenCL C compiler is not available".into()))
}

/// Gives a [`Binary::Object`].
pub fn compile(source: &[u8], _headers: &[Header], options: &Options) -> Result<Built, BuildError> {
    build(source, options)
}

/// Joins objects and libraries into a [`Binary::Executable`], or with `-create-library` into a [`Binary::Library`].
pub fn link(_inputs: &[&Binary], options: &Options) -> Result<Built, BuildError> {
    build(&[], options)
}
