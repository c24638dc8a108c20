//! One of the driver's streams as a [`Stream`].

use std::sync::Arc;

use warploom_runtime::{Command, Error, LaunchLimits, Result, Stream, StreamKind, Submission};

use crate::command::issue;
use crate::driver::{CUstream, has_ended, output};
use crate::progress::Progress;

pub struct GpuStream {
    progress: Arc<Progress>,
    limits: LaunchLimits,
    handle: CUstream,
}

impl GpuStream {
    pub fn legacy(progress: Arc<Progress>, limits: LaunchLimits) -> Self {
        Self { progress, limits, handle: CUstream::default() }
    }

    pub fn create(progress: Arc<Progress>, limits: LaunchLimits, kind: StreamKind) -> Result<Self> {
        let flags = match kind {
            StreamKind::Blocking => 0,
            StreamKind::NonBlocking => 1,
            StreamKind::Isolated => return Err(Error::Unsupported("an OpenCL queue on a GPU".into())),
        };
        let handle = output(|handle| progress.session.cuStreamCreate(handle, flags))?;
        Ok(Self { progress, limits, handle })
    }

    pub fn progress(&self) -> &Arc<Progress> {
        &self.progress
    }

    fn is_legacy(&self) -> bool {
        self.handle == CUstream::default()
    }
}

impl Stream for GpuStream {
    unsafe fn submit(&self, submission: Submission) -> Result<()> {
        let Submission { command, after, event, keep_alive, .. } = submission;
        if let Command::Launch(launch) = &command {
            launch.check(&self.limits)?;
        }
        let is_followed = event.is_some() || keep_alive.is_some();
        if is_followed {
            self.progress.retire_all();
        }
        after.iter().try_for_each(|earlier| self.progress.order_after(self.handle, earlier))?;
        // SAFETY: the caller guarantees the command's memory.
        unsafe { issue(&self.progress.session, self.handle, command) }?;
        if is_followed { self.progress.follow(self.handle, event, keep_alive) } else { Ok(()) }
    }

    fn synchronize(&self) -> Result<()> {
        let outcome = self.progress.session.cuStreamSynchronize(self.handle);
        if outcome.is_ok() && self.is_legacy() {
            self.progress.session.note_idle();
        }
        self.progress.retire_all();
        outcome
    }

    fn is_idle(&self) -> Result<bool> {
        has_ended(self.progress.session.cuStreamQuery(self.handle))
    }
}

impl Drop for GpuStream {
    fn drop(&mut self) {
        if !self.is_legacy() {
            // SAFETY: nobody else has the handle. A failure means that the context has ended, and the stream with it.
            let _ = unsafe { self.progress.session.cuStreamDestroy_v2(self.handle) };
        }
    }
}
