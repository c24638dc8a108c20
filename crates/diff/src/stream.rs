//! Streams whose order the CPU device keeps, and whose commands the GPU carries out one at a time.

use std::sync::Arc;

use warploom_runtime::{Command, Error, Event, Launch, Result, Stream, StreamKind, Submission, report};

use crate::device::Pair;
use crate::module::PairedKernel;
use crate::trial;

pub struct PairedStream {
    pub pair: Arc<Pair>,
    /// The CPU's.
    pub order: Arc<dyn Stream>,
    /// The GPU's. It is idle between commands.
    pub worker: Arc<dyn Stream>,
    pub kind: StreamKind,
}

impl PairedStream {
    fn check_fault(&self) -> Result<()> {
        self.pair.gpu.sticky_fault().filter(|_| self.kind != StreamKind::Isolated).map_or(Ok(()), Err)
    }

    /// Gives whether to wait for the launch, so that the program cannot change memory while the CPU's run is undone.
    /// There is no waiting behind what may itself wait for the program: a host function, or an isolated stream's event.
    fn admit(&self, launch: &Launch) -> Result<bool> {
        let kernel = PairedKernel::of(launch)?;
        if self.kind == StreamKind::Isolated {
            return Ok(false);
        }
        launch.check(&self.pair.gpu.info().limits)?;
        Ok(kernel.is_wanted(&self.pair.options) && Arc::strong_count(&self.pair.host_calls) == 1)
    }

    fn host_call(&self, function: Box<dyn FnOnce() + Send>) -> Command {
        let (pending, gpu, kind) = (self.pair.host_calls.clone(), self.pair.gpu.clone(), self.kind);
        Command::Host(Box::new(move || {
            if kind == StreamKind::Isolated || gpu.sticky_fault().is_none() {
                function();
            }
            drop(pending);
        }))
    }
}

impl Stream for PairedStream {
    unsafe fn submit(&self, mut submission: Submission) -> Result<()> {
        self.check_fault()?;
        let waits = if let Command::Launch(launch) = &submission.command { self.admit(launch)? } else { false };
        submission.command = match submission.command {
            Command::Marker | Command::Barrier => submission.command,
            Command::Host(function) => self.host_call(function),
            command => {
                let (event, keep_alive) = (submission.event.take(), submission.keep_alive.take());
                let turn = Turn { event, keep_alive, outcome: Err(Error::DependencyFailed) };
                let (pair, worker) = (self.pair.clone(), self.worker.clone());
                // SAFETY: the caller keeps the command's memory valid.
                Command::Host(Box::new(move || unsafe { turn.take(&pair, &*worker, command) }))
            }
        };
        // SAFETY: as above.
        unsafe { self.order.submit(submission) }?;
        if waits { self.order.synchronize() } else { Ok(()) }
    }

    fn synchronize(&self) -> Result<()> {
        self.order.synchronize().and_then(|()| self.check_fault())
    }

    fn is_idle(&self) -> Result<bool> {
        self.check_fault().and_then(|()| self.order.is_idle())
    }

    fn lend(&self, call: &mut dyn FnMut(usize)) -> Result<()> {
        self.synchronize()?;
        let _turn = self.pair.turn.lock();
        self.worker.lend(call).and_then(|()| self.worker.synchronize())
    }
}

/// A command's place in its stream. Dropping it ends the command, whether or not it has run.
struct Turn {
    event: Option<Event>,
    keep_alive: Option<Box<dyn Send>>,
    outcome: Result<()>,
}

impl Turn {
    /// # Safety
    /// The command's memory is valid.
    unsafe fn take(mut self, pair: &Pair, worker: &dyn Stream, command: Command) {
        self.event.iter().for_each(Event::start);
        let history = &mut *pair.turn.lock();
        // SAFETY: the caller's promise.
        self.outcome = unsafe {
            match command {
                Command::Launch(launch) => trial::run(pair, history, worker, &launch),
                other => complete(worker, other),
            }
        };
        // The call that submitted the command has returned, and devices tell of faults themselves.
        if let Some(refusal) = self.outcome.as_ref().err().filter(|error| !matches!(error, Error::Fault(_))) {
            report(format_args!("the GPU refused a command: {refusal}"));
        }
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        self.keep_alive = None;
        if let Some(event) = &self.event {
            event.end(self.outcome.clone());
        }
    }
}

/// Runs a command to its end.
///
/// # Safety
/// The command's memory is valid.
pub unsafe fn complete(stream: &dyn Stream, command: Command) -> Result<()> {
    let event = Event::new();
    // SAFETY: the caller's promise.
    unsafe { stream.submit(Submission { event: Some(event.clone()), ..command.into() }) }?;
    // This also writes what a kernel has printed.
    stream.synchronize().and(event.wait())
}
