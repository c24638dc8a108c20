//! Events. One of CUDA's stands for the runtime's event of its latest recording.

use parking_lot::Mutex;
use warploom_runtime::Event;

use super::prelude::*;
use crate::handles::Handles;
use crate::registry;

const ALL_FLAGS: u32 = 0x07;
const DISABLE_TIMING: u32 = 0x02;
const INTERPROCESS: u32 = 0x04;

pub static EVENTS: Handles<CudaEvent> = Handles::new();

pub struct CudaEvent {
    pub context: &'static Context,
    is_timed: bool,
    recording: Mutex<Option<Event>>,
}

impl CudaEvent {
    fn recording(&self) -> Result<Option<Event>> {
        self.context.healthy()?;
        Ok(self.recording.lock().clone())
    }

    fn timed_recording(&self) -> Result<Event> {
        self.recording()?.filter(|_| self.is_timed).ok_or(cudaErrorInvalidResourceHandle)
    }
}

fn ended(recording: &Event) -> Result {
    Ok(recording.outcome().ok_or(cudaErrorNotReady)??)
}

#[apply(entry)]
fn cudaEventCreate(event: Out<Handle>) -> Result {
    cudaEventCreateWithFlags(event, 0)
}

#[apply(entry)]
fn cudaEventCreateWithFlags(event: Out<Handle>, flags: u32) -> Result {
    let (context, is_timed) = (Context::current()?, flags & DISABLE_TIMING == 0);
    require(flags & !ALL_FLAGS == 0 && !(is_timed && flags & INTERPROCESS != 0))?;
    registry::load_ahead(context);
    event.set_with(|| Ok(EVENTS.insert(CudaEvent { context, is_timed, recording: Mutex::default() })))
}

#[apply(entry)]
fn cudaEventDestroy(event: Handle) -> Result {
    EVENTS.remove(event)?.context.healthy().map(drop)
}

#[apply(streamed_entry)]
fn cudaEventRecord(event: Handle, stream: Handle) -> Result {
    let (stream, event) = (CudaStream::get(stream)?, EVENTS.get(event)?);
    if stream.context.ordinal != event.context.ordinal {
        return Err(cudaErrorInvalidResourceHandle);
    }
    *event.recording.lock() = Some(stream.queue.record()?);
    Ok(())
}

/// The only flag is for streams that are being captured.
#[apply(streamed_entry)]
fn cudaEventRecordWithFlags(event: Handle, stream: Handle, flags: u32) -> Result {
    require(flags == 0)?;
    cudaEventRecord(event, stream)
}

#[apply(streamed_entry)]
fn cudaStreamWaitEvent(stream: Handle, event: Handle, flags: u32) -> Result {
    let stream = CudaStream::get(stream)?;
    require(flags == 0)?;
    let event = EVENTS.get(event)?;
    let Some(recording) = event.recording()? else { return Ok(()) };
    // A GPU's event ends only when somebody asks about it, which another device would not.
    if event.context.ordinal != stream.context.ordinal && !event.context.device.info().shares_host_memory {
        recording.wait()?;
    }
    Ok(stream.queue.wait_for(recording)?)
}

#[apply(entry)]
fn cudaEventQuery(event: Handle) -> Result {
    EVENTS.get(event)?.recording()?.as_ref().map_or(Ok(()), ended)
}

#[apply(entry)]
fn cudaEventSynchronize(event: Handle) -> Result {
    let event = EVENTS.get(event)?;
    let outcome = event.recording()?.map_or(Ok(()), |recording| recording.wait());
    event.context.device.flush_output();
    Ok(outcome?)
}

#[apply(entry)]
fn cudaEventElapsedTime(milliseconds: Out<f32>, start: Handle, end: Handle) -> Result {
    let (start, end) = (EVENTS.get(start)?.timed_recording()?, EVENTS.get(end)?.timed_recording()?);
    ended(&start).and(ended(&end))?;
    let nanoseconds = end.times().ended as i64 - start.times().ended as i64;
    milliseconds.set((nanoseconds as f64 / 1e6) as f32)
}
