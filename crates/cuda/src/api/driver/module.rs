//! Modules and libraries. A library is a module that outlives contexts, and a `CUkernel` is a `CUfunction`.

use std::ffi::c_char;
use std::ptr::{null, null_mut};
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::Variable;

use super::image::{JitOptions, load, ptx_in, read};
use super::references::{REFERENCES, Reference};
use super::{in_context, in_context_v2, initialised, text};
use crate::api::prelude::*;
use crate::handles::Handles;
use crate::program::Program;
use crate::registry;

const EAGER_LOADING: u32 = 1;

static MODULES: Handles<DriverModule> = Handles::new();

struct DriverModule {
    program: Arc<Program>,
    is_library: bool,
    /// The handles that were given out, by name.
    kernels: Mutex<FxHashMap<String, Address>>,
    references: Mutex<FxHashMap<String, Handle>>,
}

fn add(image: &[u8], options: JitOptions, is_library: bool) -> Result<Handle> {
    let (source, module) = load(&ptx_in(image)?, options)?;
    let program = Arc::new(Program::loaded(source, Context::current()?, module));
    Ok(MODULES.insert(DriverModule { program, is_library, kernels: Mutex::default(), references: Mutex::default() }))
}

/// Forgets the modules that a reset of their device has unloaded.
pub fn forget_modules(context: &Context) {
    MODULES.remove_where(|module| !module.is_library && module.program.is_loaded_on(context));
}

impl DriverModule {
    /// clang mangles the name of a `static` one, and nvcc does not.
    fn variable(&self, name: &str) -> Result<Variable> {
        let module = self.program.module(Context::current()?)?;
        Ok(module
            .variable(name)
            .or_else(|error| module.variable(&format!("_ZL{}{name}", name.len())).or(Err(error)))?)
    }
}

impl Drop for DriverModule {
    fn drop(&mut self) {
        registry::remove_kernels(self.kernels.get_mut().values().copied());
        self.references.get_mut().values().for_each(|&handle| drop(REFERENCES.remove(handle)));
    }
}

#[apply(in_context)]
unsafe fn cuModuleLoad(module: Out<Handle>, path: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    module.set_with(|| add(&unsafe { read(path) }?, JitOptions::default(), false))
}

#[apply(in_context)]
unsafe fn cuModuleLoadData(module: Out<Handle>, image: *const c_char) -> Result {
    // SAFETY: the program gives an image.
    unsafe { cuModuleLoadDataEx(module, image, 0, null(), null_mut()) }
}

#[apply(in_context)]
unsafe fn cuModuleLoadFatBinary(module: Out<Handle>, image: *const c_char) -> Result {
    // SAFETY: the program gives an image.
    unsafe { cuModuleLoadData(module, image) }
}

#[apply(in_context)]
unsafe fn cuModuleLoadDataEx(
    module: Out<Handle>,
    image: *const c_char,
    count: u32,
    keys: *const u32,
    values: *mut usize,
) -> Result {
    // SAFETY: the program gives the options, and an image. PTX ends in a NUL, and machine code has one early.
    module.set_with(|| unsafe { add(text(image)?.to_bytes(), JitOptions::new(count, keys, values)?, false) })
}

/// The library's own options follow, which change nothing.
#[apply(initialised)]
unsafe fn cuLibraryLoadData(
    library: Out<Handle>,
    image: *const c_char,
    keys: *const u32,
    values: *mut usize,
    count: u32,
) -> Result {
    // SAFETY: as for a module.
    library.set_with(|| unsafe { add(text(image)?.to_bytes(), JitOptions::new(count, keys, values)?, true) })
}

#[apply(initialised)]
unsafe fn cuLibraryLoadFromFile(
    library: Out<Handle>,
    path: *const c_char,
    keys: *const u32,
    values: *mut usize,
    count: u32,
) -> Result {
    // SAFETY: the program gives a C string and the options.
    library.set_with(|| unsafe { add(&read(path)?, JitOptions::new(count, keys, values)?, true) })
}

#[apply(initialised)]
fn cuLibraryUnload(library: Handle) -> Result {
    MODULES.remove(library).map(drop)
}

#[apply(in_context)]
fn cuModuleUnload(module: Handle) -> Result {
    if MODULES.get(module)?.is_library { Err(cudaErrorNotPermitted) } else { cuLibraryUnload(module) }
}

#[apply(in_context)]
fn cuLibraryGetModule(module: Out<Handle>, library: Handle) -> Result {
    MODULES.get(library).and_then(|_| module.set(library))
}

#[apply(initialised)]
fn cuModuleGetLoadingMode(mode: Out<u32>) -> Result {
    mode.set(EAGER_LOADING)
}

#[apply(initialised)]
pub unsafe fn cuLibraryGetKernel(kernel: Out<Address>, library: Handle, name: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    let (module, name) = (MODULES.get(library)?, unsafe { text(name) }?.to_string_lossy());
    module.program.module(Context::current()?)?.kernel(&name)?;
    let mut kernels = module.kernels.lock();
    kernel.set(*kernels.entry(name.to_string()).or_insert_with(|| registry::add_kernel(&module.program, &name)))
}

#[apply(in_context_v2)]
pub unsafe fn cuModuleGetGlobal(pointer: Out<Address>, size: Out<u64>, module: Handle, name: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    let variable = MODULES.get(module)?.variable(&unsafe { text(name) }?.to_string_lossy())?;
    pointer.offer(variable.address);
    size.offer(variable.size);
    Ok(())
}

#[apply(in_context)]
pub unsafe fn cuModuleGetTexRef(reference: Out<Handle>, module: Handle, name: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    let (module, name) = (MODULES.get(module)?, unsafe { text(name) }?.to_string_lossy());
    let variable = module.variable(&name)?;
    require(variable.size == size_of::<Address>() as u64)?;
    let create = || REFERENCES.insert(Mutex::new(Reference::new(Some(variable.address))));
    reference.set(*module.references.lock().entry(name.to_string()).or_insert_with(create))
}
