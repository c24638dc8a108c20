//! Streams, and host functions in them.

use warploom_runtime::Command;

use super::prelude::*;
use crate::context::as_host_function;
use crate::graphs::{Destination, HostCall, forget_captures};
use crate::streams::{NON_BLOCKING, STREAMS};

/// Priorities are remembered, and change no schedule.
const LEAST_PRIORITY: i32 = 0;
const GREATEST_PRIORITY: i32 = -5;

pub type HostFunction = unsafe extern "C" fn(data: Address);
pub type CallbackFunction = unsafe extern "C" fn(stream: Handle, status: Status, data: Address);

#[apply(entry)]
fn cudaStreamCreate(stream: Out<Handle>) -> Result {
    cudaStreamCreateWithFlags(stream, 0)
}

#[apply(entry)]
pub fn cudaStreamCreateWithFlags(stream: Out<Handle>, flags: u32) -> Result {
    cudaStreamCreateWithPriority(stream, flags, LEAST_PRIORITY)
}

#[apply(entry)]
pub fn cudaStreamCreateWithPriority(stream: Out<Handle>, flags: u32, priority: i32) -> Result {
    require(flags & !NON_BLOCKING == 0)?;
    stream
        .set_with(|| CudaStream::create(Context::current()?, flags, priority.clamp(GREATEST_PRIORITY, LEAST_PRIORITY)))
}

#[apply(entry)]
pub fn cudaStreamDestroy(stream: Handle) -> Result {
    let stream = STREAMS.remove(stream)?;
    forget_captures(stream.context, |id| id == stream.id);
    stream.context.state.lock().stream_attributes.remove(&stream.id);
    stream.context.healthy().map(drop)
}

#[apply(entry)]
pub fn cudaDeviceGetStreamPriorityRange(least: Out<i32>, greatest: Out<i32>) -> Result {
    Context::current()?;
    least.offer(LEAST_PRIORITY);
    greatest.offer(GREATEST_PRIORITY);
    Ok(())
}

#[apply(streamed_entry)]
pub fn cudaStreamGetFlags(stream: Handle, flags: Out<u32>) -> Result {
    flags.set(CudaStream::find(stream)?.flags)
}

#[apply(streamed_entry)]
pub fn cudaStreamGetPriority(stream: Handle, priority: Out<i32>) -> Result {
    priority.set(CudaStream::find(stream)?.priority)
}

#[apply(streamed_entry)]
pub fn cudaStreamGetId(stream: Handle, id: Out<Handle>) -> Result {
    id.set(CudaStream::find(stream)?.id)
}

#[apply(streamed_entry)]
pub fn cudaStreamGetDevice(stream: Handle, device: Out<i32>) -> Result {
    device.set(CudaStream::find(stream)?.context.ordinal)
}

#[apply(streamed_entry)]
pub fn cudaStreamQuery(stream: Handle) -> Result {
    CudaStream::get(stream)?.queue.is_idle()?.then_some(()).ok_or(cudaErrorNotReady)
}

#[apply(streamed_entry)]
pub fn cudaStreamSynchronize(stream: Handle) -> Result {
    Ok(CudaStream::get(stream)?.queue.synchronize()?)
}

#[apply(streamed_entry)]
pub unsafe fn cudaLaunchHostFunc(stream: Handle, function: Option<HostFunction>, data: Address) -> Result {
    // SAFETY: the operation itself touches no memory.
    unsafe { Destination::of(stream)?.perform(&HostCall { function, data }.operation()?) }
}

/// Calls the program when dropped. Unlike a host function, a callback is also called when a fault skips it.
struct Callback {
    function: CallbackFunction,
    stream: Handle,
    data: Address,
    context: &'static Context,
}

impl Drop for Callback {
    fn drop(&mut self) {
        let status = self.context.device.sticky_fault().map_or(cudaSuccess, Status::from);
        // SAFETY: the program gave a function that takes this data.
        as_host_function(|| unsafe { (self.function)(self.stream, status, self.data) });
    }
}

#[apply(streamed_entry)]
pub unsafe fn cudaStreamAddCallback(
    stream: Handle,
    function: Option<CallbackFunction>,
    data: Address,
    flags: u32,
) -> Result {
    let function = function.filter(|_| flags == 0).ok_or(cudaErrorInvalidValue)?;
    let found = CudaStream::get(stream)?;
    let callback = Callback { function, stream, data, context: found.context };
    // SAFETY: the command itself touches no memory.
    Ok(unsafe { found.queue.submit(Command::Host(Box::new(move || drop(callback))).into()) }?)
}
