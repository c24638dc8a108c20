//! Loaded PTX: its kernels and variables.

use std::any::Any;
use std::sync::Arc;

use cpp_demangle::{DemangleOptions, Symbol};

use crate::{Address, Result};

#[derive(Clone, Debug, Default)]
pub struct ModuleSource {
    pub ptx: Arc<str>,
    /// What a [checked](crate::Device::is_checked) device runs instead.
    pub unoptimised_ptx: Option<Arc<str>>,
    /// What a GPU runs instead.
    pub gpu_ptx: Option<Arc<str>>,
    /// The code is OpenCL's. Its `.const` and `.shared` pointers, `%envreg` and `printf` are not as in CUDA.
    pub is_opencl: bool,
    /// Variables that live at an address of the caller's choice, as `__managed__` ones do. The storage must
    /// outlive the module. Loading leaves its contents as they are.
    pub storage: Vec<(String, Address)>,
}

impl ModuleSource {
    pub fn new(ptx: impl Into<Arc<str>>) -> Self {
        Self { ptx: ptx.into(), ..Self::default() }
    }
}

/// Its variables live until the module and all its kernels are dropped. Names are those of the PTX text.
pub trait Module: Send + Sync {
    fn kernel(&self, name: &str) -> Result<Arc<dyn Kernel>>;
    fn variable(&self, name: &str) -> Result<Variable>;
}

/// A `.global` or `.const` variable.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Variable {
    pub address: Address,
    pub size: u64,
}

/// A kernel runs on the device that loaded it, and on that device's partitions.
pub trait Kernel: Any + Send + Sync {
    fn info(&self) -> &KernelInfo;

    /// The most dynamic shared memory that a launch may ask for, in bytes.
    fn dynamic_shared_limit(&self) -> u32;

    /// Fails if the static part and `bytes` together exceed the device's opt-in limit.
    fn set_dynamic_shared_limit(&self, bytes: u32) -> Result<()>;
}

#[derive(Clone, Debug, Default)]
pub struct KernelInfo {
    /// As in the PTX text.
    pub name: String,
    pub parameters: Vec<Parameter>,
    pub static_shared_bytes: u32,
    /// Per thread.
    pub local_bytes: u32,
    /// Of the whole module.
    pub constant_bytes: u32,
    pub registers: u32,
    /// The device's limit, or the kernel's own if that is lower.
    pub max_threads_per_block: u32,
    pub required_block: Option<[u32; 3]>,
}

impl KernelInfo {
    /// The length of a launch's packed parameters.
    pub fn parameter_bytes(&self) -> usize {
        self.parameters.last().map_or(0, |last| last.offset + last.size)
    }
}

/// A parameter's place among the packed bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
}

/// A kernel's name as users know it: demangled, without parameters or return type.
pub fn display_name(symbol: &str) -> String {
    let options = DemangleOptions::new().no_params().no_return_type();
    // Linking numbers the `static` names that several files have.
    let symbol = symbol.rsplit_once('$').filter(|(_, file)| file.parse::<u32>().is_ok()).map_or(symbol, |it| it.0);
    // So does clang, with a hash, in a file whose kernels launch kernels.
    let symbol = symbol.split_once("__intern__").map_or(symbol, |it| it.0);
    let symbol = &restore_characters(symbol);
    // Without the prefix check, a C name such as `f` would be read as the type `float`.
    let parsed = symbol.starts_with("_Z").then(|| Symbol::new(symbol).ok()).flatten();
    parsed.and_then(|parsed| parsed.demangle_with_options(&options).ok()).unwrap_or_else(|| symbol.to_owned())
}

/// PTX has only ASCII, so the OpenCL compiler spells `ö` as `$u0000F6`.
fn restore_characters(symbol: &str) -> String {
    let restore = |piece: &str| {
        let (digits, rest) = piece.split_at_checked(6)?;
        Some(format!("{}{rest}", char::from_u32(u32::from_str_radix(digits, 16).ok()?)?))
    };
    let mut pieces = symbol.split("$u");
    let first = pieces.next().unwrap_or_default().to_owned();
    pieces.fold(first, |name, piece| name + &restore(piece).unwrap_or_else(|| format!("$u{piece}")))
}

#[cfg(test)]
mod tests {
    use super::display_name;

    #[test]
    fn names_lose_parameters_and_return_type() {
        assert_eq!(display_name("_Z6reduceIfLi256EEvPT_"), "reduce<float, 256>");
        assert_eq!(display_name("_ZN4math4vaddEPfi"), "math::vadd");
        assert_eq!(display_name("f"), "f");
        assert_eq!(display_name("gr$u0000F6$u0000DF2$up"), "größ2$up");
        assert_eq!(display_name("_Z"), "_Z");
    }
}
