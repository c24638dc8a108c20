//! The device code of one source file, which each device loads when it is first used there.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::{Address, Command, Copy3d, Kernel, Module, ModuleSource, Variable, report};

use crate::context::Context;
use crate::device_launches::Family;
use crate::error::*;

pub struct Program {
    /// An error says why the embedded image cannot be read.
    source: Result<ModuleSource, String>,
    /// By device. A failure is kept too, so that the user is told once.
    loaded: Mutex<FxHashMap<i32, Result<Loaded>>>,
}

struct Loaded {
    module: Arc<dyn Module>,
    family: Option<Arc<Family>>,
    /// By the address of the host's stub.
    kernels: FxHashMap<Address, Result<Arc<dyn Kernel>>>,
}

impl Loaded {
    fn new(module: Arc<dyn Module>, ptx: &str) -> Self {
        Self { family: Family::of(&module, ptx), module, kernels: FxHashMap::default() }
    }
}

/// A kernel or variable, and the host address by which the program names it.
pub struct Symbol {
    pub address: Address,
    pub name: String,
    pub program: Arc<Program>,
}

impl Program {
    pub fn new(source: Result<ModuleSource, String>) -> Self {
        Self { source, loaded: Mutex::default() }
    }

    /// One that a device has loaded already.
    pub fn loaded(source: ModuleSource, context: &Context, module: Arc<dyn Module>) -> Self {
        let loaded = Loaded::new(module, &source.ptx);
        let program = Self::new(Ok(source));
        program.loaded.lock().insert(context.ordinal, Ok(loaded));
        program
    }

    pub fn is_loaded_on(&self, context: &Context) -> bool {
        self.loaded.lock().contains_key(&context.ordinal)
    }

    /// The names and addresses of its `__managed__` variables.
    pub fn storage(&self) -> &[(String, Address)] {
        self.source.as_ref().map_or(&[], |source| &source.storage)
    }

    /// Writes the initial values of `__managed__` variables, which only the PTX has, to their storage.
    pub fn initialise_managed_variables(&self) -> Result {
        let Some(source) = self.source.as_ref().ok().filter(|source| !source.storage.is_empty()) else { return Ok(()) };
        let device = &Context::current()?.device;
        let original = told(device.load_module(ModuleSource::new(source.ptx.clone())))?;
        let stream = device.default_stream();
        for (name, storage) in &source.storage {
            let Variable { address, size } = told(original.variable(name))?;
            // SAFETY: the storage is the same variable in the host's code, and the module outlives the wait below.
            unsafe { stream.submit(Command::Copy(Copy3d::linear(*storage, address, size)).into()) }?;
            stream.synchronize()?;
        }
        Ok(())
    }

    pub fn module(&self, context: &Context) -> Result<Arc<dyn Module>> {
        self.with_loaded(context, |loaded| Ok(loaded.module.clone()))
    }

    /// A failure is kept for the first call that needs the module.
    pub fn load_ahead(&self, context: &Context) {
        let _ = self.with_loaded(context, |_| Ok(()));
    }

    pub fn unload(&self, context: &Context) {
        self.loaded.lock().remove(&context.ordinal);
    }

    fn with_loaded<T>(&self, context: &Context, action: impl FnOnce(&mut Loaded) -> Result<T>) -> Result<T> {
        let mut loaded = self.loaded.lock();
        action(loaded.entry(context.ordinal).or_insert_with(|| self.load(context)).as_mut().map_err(|error| *error)?)
    }

    fn load(&self, context: &Context) -> Result<Loaded> {
        let source = self.source.clone().inspect_err(|why| report(why)).or(Err(cudaErrorNoKernelImageForDevice))?;
        Ok(Loaded::new(told(context.device.load_module(source.clone()))?, &source.ptx))
    }
}

impl Symbol {
    pub fn kernel(&self, context: &Context) -> Result<Arc<dyn Kernel>> {
        self.program.with_loaded(context, |Loaded { module, family, kernels }| {
            let adopt = |kernel| family.iter().fold(kernel, |kernel, family| family.adopt(kernel));
            kernels.entry(self.address).or_insert_with(|| told(module.kernel(&self.name)).map(adopt)).clone()
        })
    }

    pub fn variable(&self, context: &Context) -> Result<Variable> {
        self.program.with_loaded(context, |loaded| loaded.module.variable(&self.name).or(Err(cudaErrorInvalidSymbol)))
    }
}

/// Tells the user of a failure whose code alone would not say what to repair.
fn told<T>(result: warploom_runtime::Result<T>) -> Result<T> {
    Ok(result.inspect_err(|error| report(error))?)
}
