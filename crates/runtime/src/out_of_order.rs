//! Out-of-order execution on top of any device's in-order stream.

use std::sync::Arc;

use parking_lot::Mutex;

use crate::{Command, Event, LaunchLimits, Result, Stage, Stream, Submission};

/// Holds each command back until its events have ended, so that it delays no other.
pub struct OutOfOrderStream {
    inner: Arc<dyn Stream>,
    limits: LaunchLimits,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// Has the event of every command that has not ended.
    outstanding: Vec<Event>,
    barrier: Option<Event>,
}

impl OutOfOrderStream {
    /// `limits` are those of the device of `inner`.
    pub fn new(inner: Arc<dyn Stream>, limits: LaunchLimits) -> Self {
        Self { inner, limits, state: Mutex::default() }
    }

    /// Notes the command's event, and gives the events that markers and barriers make it wait for.
    fn enter(&self, submission: &mut Submission, event: &Event) -> Vec<Event> {
        let mut state = self.state.lock();
        // Pruning only when the vector would grow keeps a submission's cost constant on average.
        if state.outstanding.len() == state.outstanding.capacity() {
            state.outstanding.retain(|earlier| !earlier.has_ended());
            let live = state.outstanding.len();
            state.outstanding.reserve(live);
        }
        let waits_for_all =
            submission.after.is_empty() && matches!(submission.command, Command::Marker | Command::Barrier);
        submission.is_out_of_order = !waits_for_all;
        let implied = if waits_for_all { state.outstanding.clone() } else { Vec::from_iter(state.barrier.clone()) };
        state.outstanding.push(event.clone());
        if matches!(submission.command, Command::Barrier) {
            state.barrier = Some(event.clone());
        }
        implied
    }
}

impl Stream for OutOfOrderStream {
    unsafe fn submit(&self, mut submission: Submission) -> Result<()> {
        if let Command::Launch(launch) = &submission.command {
            launch.check(&self.limits)?;
        }
        let event = submission.event.get_or_insert_default().clone();
        let mut awaited = self.enter(&mut submission, &event);
        let barrier = awaited.first().filter(|_| submission.is_out_of_order).cloned();
        awaited.extend(submission.after.iter().cloned());
        let held =
            Arc::new(Held { stream: self.inner.clone(), submission: Mutex::new(Some(submission)), event, barrier });
        for earlier in awaited {
            let held = held.clone();
            earlier.when(Stage::Ended, move |_| drop(held));
        }
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        let outstanding = self.state.lock().outstanding.clone();
        for event in outstanding {
            // A command's failure belongs to its event alone.
            let _ = event.wait();
        }
        self.inner.synchronize()
    }

    fn is_idle(&self) -> Result<bool> {
        self.inner.is_idle()?;
        let outstanding = self.state.lock().outstanding.clone();
        Ok(outstanding.iter().all(|event| event.stage() == Stage::Ended))
    }
}

/// A command that is passed on when the last event that it waits for lets go of it.
struct Held {
    stream: Arc<dyn Stream>,
    submission: Mutex<Option<Submission>>,
    event: Event,
    /// The queue's last barrier, whose failure does not concern the command.
    barrier: Option<Event>,
}

impl Drop for Held {
    fn drop(&mut self) {
        // An event that is dropped before its end lets go too; what waits for it can never run.
        let ready = self.submission.get_mut().take().filter(|held| held.after.iter().all(Event::has_ended));
        let Some(mut submission) = ready else { return };
        submission
            .after
            .extend(self.barrier.take().filter(|barrier| barrier.has_ended() && barrier.failure().is_none()));
        // SAFETY: whoever submitted the command keeps its memory valid until it has ended.
        if let Err(error) = unsafe { self.stream.submit(submission) } {
            self.event.end(Err(error));
        }
    }
}
