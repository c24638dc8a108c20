//! One of the driver's streams as a [`Stream`] with OpenCL's rules: no submission waits, and events end by themselves.
//!
//! The driver gets a command only once nothing on the host can hold it up. Until then that command and all later ones
//! wait in a backlog, which a thread works off.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};
use warploom_runtime::{Command, Error, Event, LaunchLimits, Result, Stream, Submission, report};

use crate::command::issue;
use crate::handles::StreamHandle;
use crate::module::GpuKernel;
use crate::printed::{PrintBuffer, Printout};
use crate::progress::{Issued, Progress, Timing, spawn};
use crate::range;
use crate::timeline::Start;

pub struct Queue(Arc<Shared>);

struct Shared {
    progress: Arc<Progress>,
    limits: LaunchLimits,
    handle: Arc<StreamHandle>,
    /// `None` while no thread works on one.
    backlog: Mutex<Option<VecDeque<Submission>>>,
    backlog_gone: Condvar,
    print_buffer: OnceLock<Result<Arc<PrintBuffer>>>,
}

impl Queue {
    pub fn create(progress: Arc<Progress>, limits: &LaunchLimits) -> Result<Self> {
        let handle = StreamHandle::create(progress.session.clone(), false)?;
        // A range that exceeds the other sides becomes several launches.
        let limits = LaunchLimits { grid: [limits.grid[0], u32::MAX, u32::MAX], ..*limits };
        let (backlog, backlog_gone, print_buffer) = Default::default();
        Ok(Self(Arc::new(Shared { progress, limits, handle, backlog, backlog_gone, print_buffer })))
    }
}

impl Stream for Queue {
    unsafe fn submit(&self, submission: Submission) -> Result<()> {
        let shared = &self.0;
        if let Command::Launch(launch) = &submission.command {
            launch.check(&shared.limits)?;
        }
        let mut backlog = shared.backlog.lock();
        if backlog.is_none() {
            if !shared.needs_thread(&submission) && shared.order_after_all(&submission.after)? {
                // SAFETY: the caller guarantees the command's memory.
                return unsafe { shared.issue(submission) };
            }
            let shared = shared.clone();
            spawn(move || shared.work_off_backlog())?;
        }
        backlog.get_or_insert_default().push_back(submission);
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        let Shared { progress, handle, backlog, backlog_gone, .. } = &*self.0;
        backlog_gone.wait_while(&mut backlog.lock(), |backlog| backlog.is_some());
        // A fault belongs to the events alone.
        if progress.synchronize(handle).is_ok() && progress.follows_nothing() {
            progress.session.note_idle();
        }
        Ok(())
    }

    fn is_idle(&self) -> Result<bool> {
        Ok(self.0.backlog.lock().is_none() && self.0.handle.is_idle().unwrap_or(true))
    }
}

impl Shared {
    fn needs_thread(&self, submission: &Submission) -> bool {
        match &submission.command {
            Command::Host(_) => true,
            // The driver would wait for the earlier commands before it copies to or from pageable memory.
            Command::Copy(copy) if !submission.is_awaited && !copy.extent.contains(&0) => {
                let is_pageable = |address| self.handle.session.allocations.read().containing(address).is_none();
                (is_pageable(copy.to.address) || is_pageable(copy.from.address)) && self.handle.is_idle() == Ok(false)
            }
            command => self.prints(command),
        }
    }

    fn prints(&self, command: &Command) -> bool {
        let Command::Launch(launch) = command else { return false };
        GpuKernel::of(launch, &self.handle.session).is_ok_and(|kernel| kernel.may_print)
    }

    /// Gives false if one of the events has failed, or is not yet in the driver's hands.
    fn order_after_all(&self, events: &[Event]) -> Result<bool> {
        for event in events {
            let is_done = event.has_ended() && event.failure().is_none();
            if !is_done && !self.progress.order_after(&self.handle, event)? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    /// # Safety
    /// As for [`Stream::submit`].
    unsafe fn issue(&self, submission: Submission) -> Result<()> {
        let Submission { command, event, mut keep_alive, is_timed, .. } = submission;
        let print_buffer = self.prints(&command).then(|| self.print_buffer()).transpose()?;
        self.progress.mark_latest(&self.handle);
        let timing = if is_timed { Timing::Both(Start::record(&self.handle)?) } else { Timing::Neither };
        // SAFETY: the caller guarantees the command's memory.
        unsafe {
            match command {
                Command::Launch(launch) => range::launch(&self.handle, &launch, print_buffer.as_deref()),
                command => issue(&self.handle, command),
            }
        }?;
        if let Some(buffer) = print_buffer {
            keep_alive = Some(Box::new((Printout(buffer), keep_alive)));
        }
        self.progress.follow(&self.handle, Issued { event, keep_alive, timing })?;
        self.progress.watch()
    }

    fn print_buffer(&self) -> Result<Arc<PrintBuffer>> {
        self.print_buffer.get_or_init(|| PrintBuffer::allocate(self.handle.session.clone()).map(Arc::new)).clone()
    }

    fn work_off_backlog(&self) {
        let mut latest = None;
        while let Some(mut submission) = self.next_in_backlog() {
            let event = submission.event.get_or_insert_default().clone();
            if let Err(error) = self.take_turn(submission, &event) {
                if !matches!(error, Error::DependencyFailed | Error::Fault(_)) {
                    report(format_args!("a command was refused: {error}"));
                }
                let _ = self.progress.synchronize(&self.handle);
                event.end(Err(error));
            }
            latest = Some(event);
        }
        // Whoever already waits for it cannot drive it, and the watching thread is slower.
        latest.map(|event| event.wait());
    }

    fn next_in_backlog(&self) -> Option<Submission> {
        let mut backlog = self.backlog.lock();
        let next = backlog.as_mut()?.pop_front();
        if next.is_none() {
            *backlog = None;
            self.backlog_gone.notify_all();
        }
        next
    }

    fn take_turn(&self, submission: Submission, event: &Event) -> Result<()> {
        let mut has_failed_dependency = false;
        for earlier in &submission.after {
            has_failed_dependency |= !self.progress.order_after(&self.handle, earlier)? && earlier.wait().is_err();
        }
        if has_failed_dependency {
            return Err(Error::DependencyFailed);
        }
        if let Command::Host(function) = submission.command {
            self.progress.synchronize(&self.handle)?;
            event.start();
            function();
            drop(submission.keep_alive);
            event.end(Ok(()));
            return Ok(());
        }
        let prints = self.prints(&submission.command);
        // SAFETY: whoever submitted the command keeps its memory valid until it has ended.
        unsafe { self.issue(submission) }?;
        if prints {
            // The next launch needs the buffer.
            let _ = event.wait();
        }
        Ok(())
    }
}
