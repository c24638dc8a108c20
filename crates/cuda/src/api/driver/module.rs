//! Modules, their kernels, and launches. A module's image is PTX text, which is also what a cubin or a fatbin is here.

use std::ffi::{CString, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::{Error, Module, ModuleSource, report};
use warploom_toolchain::link::Linked;

use super::{in_context, in_context_v2, text, write_text};
use crate::api::cooperative::cudaLaunchCooperativeKernel;
use crate::api::function::{attributes_of, occupancy};
use crate::api::launch::{Dim3, KernelParameters};
use crate::api::prelude::*;
use crate::handles::Handles;
use crate::program::Program;
use crate::registry;

/// How a cubin and a fatbin from NVIDIA's tools begin.
const MACHINE_CODE: [&[u8]; 2] = [b"\x7fELF", b"\x50\xed\x55\xba"];

static MODULES: Handles<DriverModule> = Handles::new();
static LINKS: Handles<Mutex<Link>> = Handles::new();

struct DriverModule {
    module: Arc<dyn Module>,
    program: Arc<Program>,
    /// The handles that were given out, by name.
    kernels: Mutex<FxHashMap<String, Address>>,
}

#[derive(Default)]
struct Link {
    inputs: Vec<String>,
    /// The program reads it until the link is destroyed.
    output: CString,
}

/// The keys and values of `CUjit_option`. Only those about logs have an effect.
struct JitOptions<'a>(&'a [u32], &'a mut [usize]);

impl JitOptions<'_> {
    const INFO_LOG: u32 = 3;
    const ERROR_LOG: u32 = 5;

    /// # Safety
    /// Both arrays have `count` entries, and each log has the room that the options state.
    unsafe fn new(count: u32, keys: *const u32, values: *mut usize) -> Result<Self> {
        if count == 0 {
            return Ok(Self(&[], &mut []));
        }
        require(!keys.is_null() && !values.is_null())?;
        // SAFETY: the caller guarantees the arrays.
        let mut options = unsafe {
            Self(
                std::slice::from_raw_parts(keys, count as usize),
                std::slice::from_raw_parts_mut(values, count as usize),
            )
        };
        options.write_log(Self::INFO_LOG, "");
        Ok(options)
    }

    /// Says whether the program asked for this log. The key of a log's size follows that of its buffer.
    fn write_log(&mut self, key: u32, log: &str) -> bool {
        let find = |key| self.0.iter().position(|&other| other == key);
        let Some((buffer, size)) = find(key).filter(|&buffer| self.1[buffer] != 0).zip(find(key + 1)) else {
            return false;
        };
        // SAFETY: the maker of `self` guarantees the room.
        let written = unsafe { write_text(self.1[buffer] as *mut u8, self.1[size] as u32 as usize, log) };
        self.1[size] = written.saturating_sub(1);
        true
    }
}

fn ptx_in(image: &[u8]) -> Result<String> {
    if MACHINE_CODE.iter().any(|magic| image.starts_with(magic)) {
        report("a module holds code from NVIDIA's compiler; give its PTX, or build it again with `warploom cc`");
        return Err(cudaErrorNoKernelImageForDevice);
    }
    Ok(String::from_utf8_lossy(image).trim_end_matches('\0').to_owned())
}

/// # Safety
/// `path` is null or a C string.
unsafe fn read(path: *const c_char) -> Result<Vec<u8>> {
    // SAFETY: the caller guarantees the string.
    std::fs::read(OsStr::from_bytes(unsafe { text(path) }?.to_bytes())).or(Err(cudaErrorFileNotFound))
}

fn load(image: &[u8], mut options: JitOptions) -> Result<Handle> {
    let (context, source) = (Context::current()?, ModuleSource::new(ptx_in(image)?));
    let loaded = context.device.load_module(source.clone());
    match &loaded {
        Err(error @ Error::InvalidModule(log)) if !options.write_log(JitOptions::ERROR_LOG, log) => report(error),
        Err(_) => {}
        Ok(_) => _ = options.write_log(JitOptions::ERROR_LOG, ""),
    }
    let module = loaded?;
    let program = Arc::new(Program::loaded(source, context, module.clone()));
    Ok(MODULES.insert(DriverModule { module, program, kernels: Mutex::default() }))
}

/// Forgets the modules that a reset of their device has unloaded.
pub fn forget_modules(context: &Context) {
    MODULES.remove_where(|module| module.program.is_loaded_on(context));
}

impl Drop for DriverModule {
    fn drop(&mut self) {
        registry::remove_kernels(self.kernels.get_mut().values().copied());
    }
}

#[apply(in_context)]
unsafe fn cuModuleLoad(module: Out<Handle>, path: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    module.set_with(|| load(&unsafe { read(path) }?, JitOptions(&[], &mut [])))
}

#[apply(in_context)]
unsafe fn cuModuleLoadData(module: Out<Handle>, image: *const c_char) -> Result {
    // SAFETY: the program gives an image.
    unsafe { cuModuleLoadDataEx(module, image, 0, std::ptr::null(), std::ptr::null_mut()) }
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
    module.set_with(|| unsafe { load(text(image)?.to_bytes(), JitOptions::new(count, keys, values)?) })
}

#[apply(in_context)]
fn cuModuleUnload(module: Handle) -> Result {
    MODULES.remove(module).map(drop)
}

#[apply(in_context)]
unsafe fn cuModuleGetFunction(kernel: Out<Address>, module: Handle, name: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    let (module, name) = (MODULES.get(module)?, unsafe { text(name) }?.to_string_lossy());
    module.module.kernel(&name)?;
    let mut kernels = module.kernels.lock();
    kernel.set(*kernels.entry(name.to_string()).or_insert_with(|| registry::add_kernel(&module.program, &name)))
}

#[apply(in_context_v2)]
unsafe fn cuModuleGetGlobal(pointer: Out<Address>, size: Out<u64>, module: Handle, name: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    let variable = MODULES.get(module)?.module.variable(&unsafe { text(name) }?.to_string_lossy())?;
    pointer.offer(variable.address);
    size.offer(variable.size);
    Ok(())
}

/// Mistakes in the inputs show when the result is loaded, so both logs stay empty.
#[apply(in_context_v2)]
unsafe fn cuLinkCreate(count: u32, keys: *const u32, values: *mut usize, link: Out<Handle>) -> Result {
    // SAFETY: the program gives the options.
    unsafe { JitOptions::new(count, keys, values) }?.write_log(JitOptions::ERROR_LOG, "");
    link.set_with(|| Ok(LINKS.insert(Mutex::default())))
}

fn add_input(link: Handle, image: &[u8]) -> Result {
    LINKS.get(link)?.lock().inputs.push(ptx_in(image)?);
    Ok(())
}

/// A name and options follow, which change nothing.
#[apply(in_context_v2)]
unsafe fn cuLinkAddData(link: Handle, _kind: u32, image: *const u8, size: usize) -> Result {
    require(!image.is_null())?;
    // SAFETY: the program gives `size` bytes.
    add_input(link, unsafe { std::slice::from_raw_parts(image, size) })
}

#[apply(in_context_v2)]
unsafe fn cuLinkAddFile(link: Handle, _kind: u32, path: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    add_input(link, &unsafe { read(path) }?)
}

#[apply(in_context)]
fn cuLinkComplete(link: Handle, image: Out<*const c_char>, size: Out<usize>) -> Result {
    let link = LINKS.get(link)?;
    let mut link = link.lock();
    let ptx = match &link.inputs[..] {
        [only] => only.clone(),
        inputs => Linked::new(&inputs.iter().map(String::as_str).collect::<Vec<_>>()).ptx,
    };
    link.output = CString::new(ptx).or(Err(cudaErrorInvalidPtx))?;
    size.offer(link.output.count_bytes() + 1);
    image.set(link.output.as_ptr())
}

#[apply(in_context)]
fn cuLinkDestroy(link: Handle) -> Result {
    LINKS.remove(link).map(drop)
}

#[apply(in_context)]
fn cuFuncGetAttribute(value: Out<i32>, attribute: u32, kernel: Address) -> Result {
    value.set(*attributes_of(kernel)?.numbered().get(attribute as usize).ok_or(cudaErrorInvalidValue)?)
}

/// Finds the largest block size among those that keep the most threads resident.
#[apply(in_context)]
unsafe fn cuOccupancyMaxPotentialBlockSize(
    least_grid: Out<u32>,
    block_size: Out<u32>,
    function: Address,
    shared_bytes_of: Option<unsafe extern "C" fn(block_size: u32) -> u64>,
    shared_bytes: u64,
    limit: u32,
) -> Result {
    let context = Context::current()?;
    let kernel = registry::kernel(function)?.kernel(context)?;
    let largest = kernel.info().max_threads_per_block.min(if limit == 0 { u32::MAX } else { limit });
    let mut best = (0, 0, 0);
    for size in (32..largest).step_by(32).chain([largest]) {
        // SAFETY: the program gives a function that takes a size.
        let bytes = shared_bytes_of.map_or(shared_bytes, |of| unsafe { of(size) });
        let blocks = occupancy(&*kernel, size as i32, bytes)?;
        best = best.max((size * blocks, size, blocks));
    }
    least_grid.set(best.2 * context.device.info().compute_units).and(block_size.set(best.1))
}

#[apply(in_context)]
#[allow(clippy::too_many_arguments)]
unsafe fn cuLaunchKernel(
    function: Address,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: u32,
    stream: Handle,
    arguments: *const *const u8,
    extra: *const usize,
) -> Result {
    let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
    // SAFETY: the program gives the arguments in one form or the other.
    unsafe { KernelParameters { function, grid, block, shared_bytes, arguments, extra }.submit(stream) }
}

#[apply(in_context)]
#[allow(clippy::too_many_arguments)]
unsafe fn cuLaunchCooperativeKernel(
    function: Address,
    grid_x: u32,
    grid_y: u32,
    grid_z: u32,
    block_x: u32,
    block_y: u32,
    block_z: u32,
    shared_bytes: u32,
    stream: Handle,
    arguments: *const *const u8,
) -> Result {
    let (grid, block) = (Dim3([grid_x, grid_y, grid_z]), Dim3([block_x, block_y, block_z]));
    // SAFETY: the program gives a pointer to each argument.
    unsafe { cudaLaunchCooperativeKernel(function, grid, block, arguments, shared_bytes.into(), stream) }
}
