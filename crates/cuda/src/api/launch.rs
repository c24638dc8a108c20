//! Launching kernels.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use warploom_runtime::{Command, Error, KernelInfo, Launch, display_name, report};

use super::prelude::*;
use crate::{registry, streams};

#[derive(Clone, Copy)]
#[repr(C)]
struct Dim3([u32; 3]);

/// What stands between `<<<` and `>>>`.
struct Configuration {
    grid: Dim3,
    block: Dim3,
    shared_bytes: u64,
    stream: Handle,
}

thread_local! {
    /// A stack, since a kernel's argument may itself launch one. Never dropped, so that exit handlers can launch.
    static CONFIGURATIONS: ManuallyDrop<RefCell<SmallVec<[Configuration; 4]>>> = ManuallyDrop::default();
}

#[apply(streamed_entry)]
fn __cudaPushCallConfiguration(grid: Dim3, block: Dim3, shared_bytes: u64, stream: Handle) -> Result {
    let configuration = Configuration { grid, block, shared_bytes, stream: streams::explicit(stream) };
    CONFIGURATIONS.with(|stack| stack.borrow_mut().push(configuration));
    Ok(())
}

/// A kernel that is called without a configuration gets an empty grid, which its launch refuses.
#[apply(entry)]
fn __cudaPopCallConfiguration(
    grid: Out<Dim3>,
    block: Out<Dim3>,
    shared_bytes: Out<u64>,
    stream: Out<Handle>,
) -> Result {
    const MISSING: Configuration =
        Configuration { grid: Dim3([0; 3]), block: Dim3([0; 3]), shared_bytes: 0, stream: Handle::NULL };
    let top = CONFIGURATIONS.with(|stack| stack.borrow_mut().pop()).unwrap_or(MISSING);
    grid.set(top.grid).and(block.set(top.block)).and(shared_bytes.set(top.shared_bytes)).and(stream.set(top.stream))
}

#[apply(streamed_entry)]
unsafe fn cudaLaunchKernel(
    stub: Address,
    grid: Dim3,
    block: Dim3,
    arguments: *const *const u8,
    shared_bytes: u64,
    stream: Handle,
) -> Result {
    let symbol = registry::kernel(stub)?;
    let stream = CudaStream::get(stream).inspect_err(|&status| {
        if status == cudaErrorInvalidResourceHandle {
            report_refusal(&symbol.name, "its stream was destroyed or never created");
        }
    })?;
    let kernel = symbol.kernel(stream.context)?;
    let launch = Launch {
        // SAFETY: the program gives a pointer to each argument.
        parameters: unsafe { pack(kernel.info(), arguments) }?,
        kernel,
        grid: grid.0,
        block: block.0,
        dynamic_shared_bytes: shared_bytes.try_into().unwrap_or(u32::MAX),
        environment: [0; 8],
        bindings: Vec::new(),
    };
    // SAFETY: the program answers for the memory that its kernel uses.
    let submitted = unsafe { stream.queue.submit(Command::Launch(launch).into()) };
    // The device has already told of a fault.
    if let Some(refusal) = submitted.as_ref().err().filter(|error| !matches!(error, Error::Fault(_))) {
        report_refusal(&symbol.name, &refusal.to_string());
    }
    Ok(submitted?)
}

/// # Safety
/// `arguments` is null, or has for each of the kernel's parameters a pointer that is null or to as many bytes.
unsafe fn pack(kernel: &KernelInfo, arguments: *const *const u8) -> Result<Vec<u8>> {
    require(!arguments.is_null() || kernel.parameters.is_empty())?;
    let mut packed = vec![0; kernel.parameter_bytes()];
    for (index, parameter) in kernel.parameters.iter().enumerate() {
        let place = &mut packed[parameter.offset..][..parameter.size];
        // SAFETY: the caller guarantees both the pointer and its bytes.
        unsafe {
            let argument = *arguments.add(index);
            require(!argument.is_null())?;
            argument.copy_to_nonoverlapping(place.as_mut_ptr(), place.len());
        }
    }
    Ok(packed)
}

/// Many programs never look at a launch's error. A loop that repeats one mistake still gives one line.
fn report_refusal(kernel: &str, cause: &str) {
    static TOLD: LazyLock<Mutex<FxHashSet<String>>> = LazyLock::new(Mutex::default);
    let line = format!("kernel `{}` was not launched: {cause}", display_name(kernel));
    if TOLD.lock().insert(line.clone()) {
        report(line);
    }
}
