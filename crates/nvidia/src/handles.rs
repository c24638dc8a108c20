//! The driver's streams and events, which end when they are dropped.

use std::sync::Arc;

use warploom_runtime::{Error, Result};

use crate::driver::{CUevent, CUstream, NOT_READY, output};
use crate::session::Session;

const NON_BLOCKING: u32 = 1;
const WITHOUT_TIMING: u32 = 2;

pub struct StreamHandle {
    pub session: Arc<Session>,
    pub raw: CUstream,
}

impl StreamHandle {
    pub fn legacy(session: Arc<Session>) -> Arc<Self> {
        Arc::new(Self { session, raw: CUstream::default() })
    }

    /// One that `is_blocking` is ordered against the legacy stream.
    pub fn create(session: Arc<Session>, is_blocking: bool) -> Result<Arc<Self>> {
        let raw = output(|raw| session.cuStreamCreate(raw, if is_blocking { 0 } else { NON_BLOCKING }))?;
        Ok(Arc::new(Self { session, raw }))
    }

    pub fn is_legacy(&self) -> bool {
        self.raw == CUstream::default()
    }

    pub fn is_idle(&self) -> Result<bool> {
        has_ended(self.session.cuStreamQuery(self.raw))
    }
}

impl Drop for StreamHandle {
    fn drop(&mut self) {
        if !self.is_legacy() {
            // SAFETY: nobody else has the handle. A failure means that the context has ended, and the stream with it.
            let _ = unsafe { self.session.cuStreamDestroy_v2(self.raw) };
        }
    }
}

/// A place in a stream, which the GPU passes once all before it has ended.
pub struct Marker {
    pub session: Arc<Session>,
    pub raw: CUevent,
}

impl Marker {
    pub fn timed(stream: &StreamHandle) -> Result<Arc<Self>> {
        Self::record(stream, 0)
    }

    pub fn untimed(stream: &StreamHandle) -> Result<Arc<Self>> {
        Self::record(stream, WITHOUT_TIMING)
    }

    fn record(stream: &StreamHandle, flags: u32) -> Result<Arc<Self>> {
        let session = stream.session.clone();
        let marker = Self { raw: output(|raw| session.cuEventCreate(raw, flags))?, session };
        marker.session.cuEventRecord(marker.raw, stream.raw)?;
        Ok(Arc::new(marker))
    }

    pub fn is_passed(&self) -> Result<bool> {
        has_ended(self.session.cuEventQuery(self.raw))
    }
}

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: nobody else has the handle. A failure means that the context has ended, and the event with it.
        let _ = unsafe { self.session.cuEventDestroy_v2(self.raw) };
    }
}

/// The answer of a function that asks whether work has ended.
fn has_ended(query: Result<()>) -> Result<bool> {
    match query {
        Err(Error::Driver { code: NOT_READY, .. }) => Ok(false),
        other => other.map(|()| true),
    }
}
