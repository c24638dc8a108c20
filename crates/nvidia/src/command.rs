//! Hands one command to the driver.

use std::any::Any;
use std::ffi::c_void;
use std::sync::Arc;

use warploom_runtime::{Command, Copy3d, Error, Fill3d, Launch, Result};

use crate::driver::{CUstream, Copy2d, Rows, SUCCESS};
use crate::module::GpuKernel;
use crate::session::Session;

/// The keys of `cuLaunchKernel`'s `extra` list.
const BUFFER_POINTER: usize = 1;
const BUFFER_SIZE: usize = 2;
const END: usize = 0;

/// # Safety
/// As for [`Stream::submit`](warploom_runtime::Stream::submit).
pub unsafe fn issue(session: &Arc<Session>, stream: CUstream, command: Command) -> Result<()> {
    // SAFETY: the caller guarantees the command's memory.
    unsafe {
        match command {
            Command::Launch(command) => launch(session, stream, &command),
            Command::Copy(command) => copy(session, stream, &command),
            Command::Fill(command) => fill(session, stream, &command),
            Command::Compute(work) => Err(Error::Unsupported(format!("the host's code for {} on a GPU", work.name()))),
            Command::Host(function) => call_host(session, stream, function),
            Command::Marker | Command::Barrier => Ok(()),
        }
    }
}

unsafe fn launch(session: &Session, stream: CUstream, launch: &Launch) -> Result<()> {
    let kernel = (&*launch.kernel as &dyn Any).downcast_ref::<GpuKernel>().filter(|kernel| kernel.belongs_to(session));
    let kernel = kernel.ok_or_else(|| Error::InvalidValue("the kernel is another device's".into()))?;
    let size = launch.kernel.info().parameter_bytes();
    let buffer = [BUFFER_POINTER, launch.parameters.as_ptr() as usize, BUFFER_SIZE, &raw const size as usize, END];
    let extra = if size == 0 { std::ptr::null() } else { buffer.as_ptr() };
    let ([gx, gy, gz], [bx, by, bz], shared) = (launch.grid, launch.block, launch.dynamic_shared_bytes);
    // SAFETY: the launch's check has seen that the buffer is long enough, and the caller guarantees the rest.
    unsafe {
        session.cuLaunchKernel(kernel.function, gx, gy, gz, bx, by, bz, shared, stream, std::ptr::null(), extra)
    }?;
    session.note_launch(&kernel.name);
    Ok(())
}

unsafe fn copy(session: &Session, stream: CUstream, copy: &Copy3d) -> Result<()> {
    let [width, height, depth] = copy.extent;
    (0..depth).try_for_each(|z| {
        let (to, from) = (copy.to.row(0, z), copy.from.row(0, z));
        let rows =
            Copy2d { from: Rows::new(from, copy.from.row_pitch), to: Rows::new(to, copy.to.row_pitch), width, height };
        // SAFETY: the caller guarantees both areas.
        unsafe {
            if height == 1 {
                session.cuMemcpyAsync(to, from, width, stream)
            } else {
                session.cuMemcpy2DAsync_v2(&rows, stream)
            }
        }
    })
}

unsafe fn fill(session: &Session, stream: CUstream, fill: &Fill3d) -> Result<()> {
    let [width, height, depth] = fill.extent;
    let &[value] = fill.pattern.as_slice() else {
        return Err(Error::Unsupported("a fill with a pattern of several bytes on a GPU".into()));
    };
    // SAFETY: the caller guarantees the area.
    (0..depth).try_for_each(|z| unsafe {
        match height {
            1 => session.cuMemsetD8Async(fill.to.row(0, z), value, width, stream),
            _ => session.cuMemsetD2D8Async(fill.to.row(0, z), fill.to.row_pitch, value, width, height, stream),
        }
    })
}

struct HostCall {
    session: Arc<Session>,
    function: Box<dyn FnOnce() + Send>,
}

fn call_host(session: &Arc<Session>, stream: CUstream, function: Box<dyn FnOnce() + Send>) -> Result<()> {
    unsafe extern "C" fn callback(_stream: CUstream, status: i32, data: *mut c_void) {
        // SAFETY: the driver calls once, with the box made below.
        let call = unsafe { Box::from_raw(data.cast::<HostCall>()) };
        if status == SUCCESS {
            (call.function)();
        } else {
            call.session.note_failure(status);
        }
    }

    let call = Box::into_raw(Box::new(HostCall { session: session.clone(), function }));
    // SAFETY: the box goes to the callback, or comes back here if the driver has refused it.
    unsafe { session.cuStreamAddCallback(stream, callback, call.cast(), 0).inspect_err(|_| drop(Box::from_raw(call))) }
}
