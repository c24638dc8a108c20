//! What the compiler's code calls before `main`, to announce each source file's kernels and variables.
//!
//! Each file is announced twice, since `cuda_runtime.h` does so ahead of static constructors. The first time counts,
//! and the last of its two farewells.

use std::ffi::{CStr, c_char};
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::ModuleSource;
use warploom_toolchain::image::{Image, SectionKind};

use super::prelude::*;
use crate::entry::call;
use crate::linked::{self, Member};
use crate::program::Program;
use crate::registry::{self, Registration};

/// By the address of the file's wrapper.
static FILES: LazyLock<Mutex<FxHashMap<Handle, File>>> = LazyLock::new(Mutex::default);

struct File {
    announcements: u32,
    /// Until the first announcement ends.
    registration: Option<Registration>,
    /// From then on, unless it is a member.
    program: Option<Arc<Program>>,
    /// For a file that was compiled separately.
    member: Option<Member>,
}

/// What the compiler puts around the embedded file.
#[repr(C)]
struct Wrapper {
    magic: u32,
    version: u32,
    image: *const u8,
}

#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaRegisterFatBinary(wrapper: &Wrapper) -> Handle {
    let handle = Handle(std::ptr::from_ref(wrapper).addr());
    call(|| {
        let mut files = FILES.lock();
        let file = files.entry(handle).or_insert_with(|| {
            let mut member = None;
            // SAFETY: the compiler embeds a whole file.
            let source = unsafe { Image::from_ptr(wrapper.image) }.and_then(|image| {
                if let Some(identity) = image.section(SectionKind::LinkedFile) {
                    // SAFETY: the file's own executable or library has just named its section.
                    member = Some(unsafe { Member::find(identity) }?);
                    return Ok(ModuleSource::new(""));
                }
                let [unoptimised_ptx, gpu_ptx] =
                    [SectionKind::UnoptimisedPtx, SectionKind::GpuPtx].map(|kind| image.text(kind).map(Arc::from));
                Ok(ModuleSource { unoptimised_ptx, gpu_ptx, ..ModuleSource::new(image.ptx()?) })
            });
            let source = source.map_err(|error| error.to_string());
            let registration = Some(Registration { source, kernels: Vec::new(), variables: Vec::new() });
            File { announcements: 0, registration, program: None, member }
        });
        file.announcements += 1;
        Ok(())
    });
    handle
}

/// What a file whose kernels launch kernels calls instead.
#[unsafe(no_mangle)]
unsafe extern "C" fn __cudaRegisterLinkedBinary(declare_all: unsafe extern "C" fn(file: Handle), wrapper: &Wrapper) {
    // SAFETY: the compiler gives a file, and the function that declares its names.
    unsafe {
        let file = __cudaRegisterFatBinary(wrapper);
        declare_all(file);
        call(|| __cudaRegisterFatBinaryEnd(file));
    }
}

/// # Safety
/// `name` ends in a NUL.
unsafe fn declare(file: Handle, name: *const c_char, add: impl FnOnce(&mut Registration, String)) -> Result {
    if let Some(registration) = &mut FILES.lock().get_mut(&file).ok_or(cudaErrorInvalidResourceHandle)?.registration {
        // SAFETY: the caller guarantees the name.
        add(registration, unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned());
    }
    Ok(())
}

/// The compiler passes further arguments, which say nothing more.
#[apply(entry)]
unsafe fn __cudaRegisterFunction(file: Handle, stub: Address, name: *const c_char) -> Result {
    // SAFETY: the compiler gives a C string.
    unsafe { declare(file, name, |file, name| file.kernels.push((stub, name))) }
}

#[apply(entry)]
unsafe fn __cudaRegisterVar(
    file: Handle,
    shadow: Address,
    _device_name: *const c_char,
    name: *const c_char,
    _is_extern: i32,
    size: u64,
) -> Result {
    // SAFETY: the compiler gives a C string.
    unsafe { declare(file, name, |file, name| file.variables.push((shadow..shadow + size, name))) }
}

/// On the device, a reference is a variable that holds an object.
#[apply(entry)]
unsafe fn __cudaRegisterTexture(
    file: Handle,
    shadow: Address,
    device_name: *const c_char,
    name: *const c_char,
) -> Result {
    // SAFETY: the compiler gives a C string.
    unsafe { __cudaRegisterVar(file, shadow, device_name, name, 0, size_of::<Address>() as u64) }
}

#[apply(entry)]
unsafe fn __cudaRegisterSurface(
    file: Handle,
    shadow: Address,
    device_name: *const c_char,
    name: *const c_char,
) -> Result {
    // SAFETY: the compiler gives a C string.
    unsafe { __cudaRegisterTexture(file, shadow, device_name, name) }
}

#[apply(entry)]
fn __cudaRegisterFatBinaryEnd(file: Handle) -> Result {
    let mut files = FILES.lock();
    let file = files.get_mut(&file).ok_or(cudaErrorInvalidResourceHandle)?;
    let Some(registration) = file.registration.take() else { return Ok(()) };
    let program = match &file.member {
        Some(member) => member.add(registration),
        None => file.program.insert(registry::add(registration)).clone(),
    };
    // Opening a device loads libraries, whose own files would wait for the lock.
    drop(files);
    program.initialise_managed_variables()
}

#[apply(entry)]
fn __cudaUnregisterFatBinary(handle: Handle) -> Result {
    let mut files = FILES.lock();
    let file = files.get_mut(&handle).ok_or(cudaErrorInvalidResourceHandle)?;
    file.announcements -= 1;
    if file.announcements == 0 {
        file.program.iter().for_each(registry::retire);
        files.remove(&handle);
    }
    Ok(())
}

/// Called by `relocatable.h`, earlier still than the next.
#[apply(entry)]
fn __warploomRegisterLinkedSection(start: Address, end: Address) -> Result {
    linked::begin_section(start..end);
    Ok(())
}

/// Called by `cuda_runtime.h` before any file of the same executable or library is registered.
#[apply(entry)]
fn __warploomRegisterManagedSection(start: Address, end: Address) -> Result {
    registry::add_managed_section(start..end);
    Ok(())
}
