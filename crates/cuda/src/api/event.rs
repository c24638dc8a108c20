//! Events.

use parking_lot::Mutex;
use warploom_runtime::Event;

use super::prelude::*;
use crate::events::{CudaEvent, EVENTS, Recording};
use crate::graphs::{Branch, Destination, Operation};
use crate::ipc::SharedEvent;
use crate::registry;

const ALL_FLAGS: u32 = 0x07;
const DISABLE_TIMING: u32 = 0x02;
const INTERPROCESS: u32 = 0x04;
/// In a capture, makes a node of the recording or the wait.
const EXTERNAL: u32 = 0x01;

fn timed_recording(event: Handle) -> Result<Event> {
    let event = EVENTS.get(event)?;
    event.recording()?.filter(|_| event.is_timed).ok_or(cudaErrorInvalidResourceHandle)
}

fn ended(recording: &Event) -> Result {
    Ok(recording.outcome().ok_or(cudaErrorNotReady)??)
}

#[apply(entry)]
fn cudaEventCreate(event: Out<Handle>) -> Result {
    cudaEventCreateWithFlags(event, 0)
}

#[apply(entry)]
pub fn cudaEventCreateWithFlags(event: Out<Handle>, flags: u32) -> Result {
    let (context, is_timed) = (Context::current()?, flags & DISABLE_TIMING == 0);
    require(flags & !ALL_FLAGS == 0 && !(is_timed && flags & INTERPROCESS != 0))?;
    registry::load_ahead(context);
    let is_shared = flags & INTERPROCESS != 0 && context.device.info().shares_host_memory;
    let shared = is_shared.then(SharedEvent::create).transpose()?;
    event.set_with(|| Ok(EVENTS.insert(CudaEvent { context, is_timed, latest: Mutex::default(), shared })))
}

#[apply(entry)]
pub fn cudaEventDestroy(event: Handle) -> Result {
    EVENTS.remove(event)?.context.healthy().map(drop)
}

#[apply(streamed_entry)]
pub fn cudaEventRecord(event: Handle, stream: Handle) -> Result {
    cudaEventRecordWithFlags(event, stream, 0)
}

#[apply(streamed_entry)]
pub fn cudaEventRecordWithFlags(event: Handle, stream: Handle, flags: u32) -> Result {
    let (destination, found) = (Destination::of(stream)?, EVENTS.get(event)?);
    match (destination, flags) {
        (Destination::Stream(stream), 0) => found.record(&stream),
        (Destination::Capture(stream), 0) => {
            *found.latest.lock() = Branch::of(&stream).map(Recording::Captured);
            Ok(())
        }
        (Destination::Capture(stream), EXTERNAL) => Branch::extend(&stream, Operation::RecordEvent(event)),
        _ => Err(cudaErrorInvalidValue),
    }
}

#[apply(streamed_entry)]
pub fn cudaStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Result {
    let (destination, found) = (Destination::of(stream)?, EVENTS.get(event)?);
    let latest = found.latest.lock().clone();
    match (&destination, flags, latest) {
        (_, 0, Some(Recording::Captured(branch))) => branch.delay(destination.stream()),
        (Destination::Stream(stream), 0, _) => found.delay(stream),
        (Destination::Capture(_), 0, None) => Ok(()),
        (Destination::Capture(stream), 0, Some(_)) => {
            Branch::of(stream).map_or(Ok(()), |branch| branch.fail(cudaErrorStreamCaptureIsolation))
        }
        (Destination::Capture(stream), EXTERNAL, _) => Branch::extend(stream, Operation::WaitEvent(event)),
        _ => Err(cudaErrorInvalidValue),
    }
}

#[apply(entry)]
pub fn cudaEventQuery(event: Handle) -> Result {
    EVENTS.get(event)?.recording()?.as_ref().map_or(Ok(()), ended)
}

#[apply(entry)]
pub fn cudaEventSynchronize(event: Handle) -> Result {
    let event = EVENTS.get(event)?;
    let outcome = event.recording()?.map_or(Ok(()), |recording| recording.wait());
    event.context.device.flush_output();
    Ok(outcome?)
}

#[apply(entry)]
pub fn cudaEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Result {
    let (start, end) = (timed_recording(start)?, timed_recording(end)?);
    ended(&start).and(ended(&end))?;
    let nanoseconds = end.times().ended as i64 - start.times().ended as i64;
    milliseconds.set((nanoseconds as f64 / 1e6) as f32)
}
