//! What a `cudaEvent_t` stands for: the runtime's event of its latest recording, or a place in a capture.

use std::sync::Arc;

use parking_lot::Mutex;
use warploom_runtime::Event;

use crate::context::Context;
use crate::error::*;
use crate::graphs::Branch;
use crate::handles::Handles;
use crate::ipc::SharedEvent;
use crate::streams::CudaStream;

pub static EVENTS: Handles<CudaEvent> = Handles::new();

pub struct CudaEvent {
    pub context: &'static Context,
    pub is_timed: bool,
    pub latest: Mutex<Option<Recording>>,
    /// It has the recordings in place of `latest`, if other processes can make them too.
    pub shared: Option<Arc<SharedEvent>>,
}

#[derive(Clone)]
pub enum Recording {
    Submitted(Event),
    Captured(Branch),
}

impl CudaEvent {
    pub fn recording(&self) -> Result<Option<Event>> {
        self.context.healthy()?;
        if let Some(shared) = &self.shared {
            return shared.recording().map(Some);
        }
        match self.latest.lock().clone() {
            None => Ok(None),
            Some(Recording::Submitted(event)) => Ok(Some(event)),
            Some(Recording::Captured(_)) => Err(cudaErrorCapturedEvent),
        }
    }

    pub fn record(&self, stream: &CudaStream) -> Result {
        if stream.context.ordinal != self.context.ordinal {
            return Err(cudaErrorInvalidResourceHandle);
        }
        if let Some(shared) = &self.shared {
            *self.latest.lock() = None;
            return shared.record(stream);
        }
        *self.latest.lock() = Some(Recording::Submitted(stream.queue.record()?));
        Ok(())
    }

    /// Makes the stream's later work wait for the latest recording.
    pub fn delay(&self, stream: &CudaStream) -> Result {
        let Some(recording) = self.recording()? else { return Ok(()) };
        // A GPU's event ends only when somebody asks about it, which another device would not.
        if self.context.ordinal != stream.context.ordinal && !self.context.device.info().shares_host_memory {
            recording.wait()?;
        }
        Ok(stream.queue.wait_for(recording)?)
    }
}
