//! Launching kernels.

use std::cell::RefCell;
use std::mem::ManuallyDrop;
use std::sync::{Arc, LazyLock};

use parking_lot::Mutex;
use rustc_hash::FxHashSet;
use smallvec::SmallVec;
use warploom_runtime::calls::{self, Cause};
use warploom_runtime::{Error, Kernel, KernelInfo, Launch, display_name, report};

use super::prelude::*;
use crate::driver_contexts::IN_DRIVER_CALL;
use crate::graphs::{Branch, Destination, KernelCall, Operation};
use crate::{device_launches, registry, streams};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Dim3(pub [u32; 3]);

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
pub unsafe fn cudaLaunchKernel(
    stub: Address,
    grid: Dim3,
    block: Dim3,
    arguments: *const *const u8,
    shared_bytes: u64,
    stream: Handle,
) -> Result {
    // SAFETY: the program gives a pointer to each argument.
    unsafe { KernelParameters::new(stub, grid, block, arguments, shared_bytes).submit(stream) }
}

/// A `cudaKernelNodeParams`.
#[repr(C)]
pub struct KernelParameters {
    pub function: Address,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub shared_bytes: u32,
    pub arguments: *const *const u8,
    /// In place of `arguments`: pairs of a key and a value, which lead to the arguments in one buffer.
    pub extra: *const usize,
}

impl KernelParameters {
    pub fn new(function: Address, grid: Dim3, block: Dim3, arguments: *const *const u8, shared_bytes: u64) -> Self {
        let shared_bytes = shared_bytes.try_into().unwrap_or(u32::MAX);
        Self { function, grid: grid.0, block: block.0, shared_bytes, arguments, extra: std::ptr::null() }
    }

    /// # Safety
    /// `arguments` or `extra` leads to the kernel's arguments, and the program answers for the memory that it uses.
    pub unsafe fn submit(&self, stream: Handle) -> Result {
        let symbol = registry::kernel(self.function)?;
        let destination = Destination::of(stream).inspect_err(|&status| {
            if status == cudaErrorInvalidResourceHandle {
                report_refusal(&symbol.name, Cause::new("its stream was destroyed or never created"));
            }
        })?;
        let (context, current) = (destination.stream().context, Context::selected()?.ordinal);
        // The driver API takes the device from the stream.
        if context.ordinal != current && !IN_DRIVER_CALL.get() {
            let cause =
                Cause::new(format!("its stream is of device {}, but device {current} is current", context.ordinal));
            report_refusal(&symbol.name, cause.with_remedy("call `cudaSetDevice` before the launch"));
            return Err(cudaErrorInvalidResourceHandle);
        }
        // SAFETY: the caller guarantees the arguments.
        let launch = unsafe { self.launch_of(symbol.kernel(context)?) }?;
        let submitted = match destination {
            // SAFETY: the caller guarantees the memory.
            Destination::Stream(stream) => unsafe { device_launches::submit(&stream, launch) },
            Destination::Capture(stream) => match launch.check(&context.device.info().limits) {
                Ok(()) => return Branch::extend(&stream, Operation::Kernel(KernelCall::new(self.function, launch))),
                Err(refusal) => Err(refusal.into()),
            },
        };
        // The device has already told of a fault.
        if let Some(refusal) = submitted.as_ref().err().filter(|error| !matches!(error, Error::Fault(_))) {
            report_refusal(&symbol.name, refusal.into());
        }
        Ok(submitted?)
    }

    /// # Safety
    /// `arguments` or `extra` leads to the kernel's arguments.
    pub unsafe fn operation(&self) -> Result<Operation> {
        let context = Context::current()?;
        // SAFETY: the caller guarantees the arguments.
        let launch = unsafe { self.launch_of(registry::kernel(self.function)?.kernel(context)?) }?;
        launch.check(&context.device.info().limits).map_err(Error::from)?;
        Ok(Operation::Kernel(KernelCall::new(self.function, launch)))
    }

    /// # Safety
    /// As for [`operation`](Self::operation).
    unsafe fn launch_of(&self, kernel: Arc<dyn Kernel>) -> Result<Launch> {
        require(self.arguments.is_null() || self.extra.is_null())?;
        // SAFETY: the caller guarantees either form.
        let parameters = unsafe {
            if self.extra.is_null() { pack(kernel.info(), self.arguments) } else { packed(kernel.info(), self.extra) }
        }?;
        let &Self { grid, block, shared_bytes: dynamic_shared_bytes, .. } = self;
        Ok(Launch { parameters, kernel, grid, block, dynamic_shared_bytes, environment: [0; 8], bindings: Vec::new() })
    }
}

/// # Safety
/// `extra` is a list of pairs with an end, whose buffer has the size that it states.
pub unsafe fn packed(kernel: &KernelInfo, mut extra: *const usize) -> Result<Vec<u8>> {
    const END: usize = 0;
    const BUFFER: usize = 1;
    const SIZE: usize = 2;
    let (mut buffer, mut size, needed) = (std::ptr::null::<u8>(), 0, kernel.parameter_bytes());
    // SAFETY: the caller guarantees the list and the buffer.
    unsafe {
        while *extra != END {
            match (*extra, *extra.add(1)) {
                (BUFFER, address) => buffer = address as *const u8,
                (SIZE, address @ 1..) => size = *(address as *const usize),
                _ => return Err(cudaErrorInvalidValue),
            }
            extra = extra.add(2);
        }
        require(needed == 0 || (!buffer.is_null() && size >= needed))?;
        Ok((0..needed).map(|offset| *buffer.add(offset)).collect())
    }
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
pub fn report_refusal(kernel: &str, cause: Cause) {
    static TOLD: LazyLock<Mutex<FxHashSet<String>>> = LazyLock::new(Mutex::default);
    let kernel = display_name(kernel);
    let line = format!("kernel `{kernel}` was not launched: {}", cause.text);
    if !calls::refuse_launch(&kernel, cause) && TOLD.lock().insert(line.clone()) {
        report(line);
    }
}
