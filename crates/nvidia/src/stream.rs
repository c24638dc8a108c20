//! One of the driver's streams as a [`Stream`] with CUDA's rules.

use std::sync::Arc;

use warploom_runtime::{Address, Command, DeviceInfo, LaunchLimits, Result, Stream, Submission};

use crate::command::issue;
use crate::driver::as_hint;
use crate::handles::StreamHandle;
use crate::progress::{Issued, Progress, Timing};

pub struct GpuStream {
    pub progress: Arc<Progress>,
    pub limits: LaunchLimits,
    pub handle: Arc<StreamHandle>,
}

impl GpuStream {
    pub fn legacy(progress: Arc<Progress>, limits: LaunchLimits) -> Self {
        Self { handle: StreamHandle::legacy(progress.session.clone()), progress, limits }
    }
}

impl Stream for GpuStream {
    /// For another device's event, the calling thread waits.
    unsafe fn submit(&self, submission: Submission) -> Result<()> {
        let Submission { command, after, event, keep_alive, .. } = submission;
        if let Command::Launch(launch) = &command {
            launch.check(&self.limits)?;
        }
        let is_followed = event.is_some() || keep_alive.is_some();
        if is_followed {
            self.progress.retire_all();
        }
        for earlier in &after {
            if !self.progress.order_after(&self.handle, earlier)? {
                earlier.wait()?;
            }
        }
        // SAFETY: the caller guarantees the command's memory.
        unsafe { issue(&self.handle, command) }?;
        if is_followed {
            self.progress.follow(&self.handle, Issued { event, keep_alive, timing: Timing::End })?;
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        self.progress.synchronize(&self.handle)?;
        if self.handle.is_legacy() {
            self.progress.session.note_idle();
        }
        Ok(())
    }

    fn is_idle(&self) -> Result<bool> {
        self.handle.is_idle()
    }

    fn lend(&self, call: &mut dyn FnMut(usize)) -> Result<()> {
        self.handle.session.make_current().map(|_| call(self.handle.raw.0))
    }

    fn prefetch(&self, address: Address, size: u64, processor: Option<&DeviceInfo>) -> Result<()> {
        let session = &self.handle.session;
        as_hint(session.cuMemPrefetchAsync(address, size, session.driver()?.number_of(processor)?, self.handle.raw))
    }
}
