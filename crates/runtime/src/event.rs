//! The progress of one command, or of something that the program does itself.

use std::any::Any;
use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::{Arc, OnceLock};

use parking_lot::{Condvar, Mutex};

use crate::{Error, Result, now};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Stage {
    Submitted,
    Running,
    /// Well or not: see [`Event::outcome`].
    Ended,
}

/// When an event reached each stage, on the clock of [`now`]; zero for a stage still to come.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Times {
    pub submitted: u64,
    pub started: u64,
    pub ended: u64,
}

/// What works towards an event's end, and can use the thread that waits for it.
pub trait EventSource: Send + Sync {
    /// Works or waits towards the end of `event`. It may return earlier.
    fn drive(&self, event: &Event);

    /// Brings the event's stage up to date, without blocking.
    fn poll(&self, _event: &Event) {}
}

/// What a tool keeps with an event.
pub trait Witness: Any + Send + Sync {
    /// The program has learnt that the event has ended.
    fn seen(&self);
}

type Callback = Box<dyn FnOnce(&Event) + Send>;

/// Goes through its stages once. Clones are the same event.
///
/// A stream advances the events of its commands. Whoever makes any other event calls [`end`](Self::end).
#[derive(Clone)]
pub struct Event(Arc<Shared>);

struct Shared {
    /// Written under the lock, and read without it.
    stage: AtomicU8,
    state: Mutex<State>,
    ended: Condvar,
    source: OnceLock<Arc<dyn EventSource>>,
    witness: OnceLock<Arc<dyn Witness>>,
}

struct State {
    times: Times,
    outcome: Option<Result<()>>,
    callbacks: Vec<(Stage, Callback)>,
}

impl Event {
    pub fn new() -> Self {
        let times = Times { submitted: now(), ..Times::default() };
        Self(Arc::new(Shared {
            stage: AtomicU8::new(Stage::Submitted as u8),
            state: Mutex::new(State { times, outcome: None, callbacks: Vec::new() }),
            ended: Condvar::new(),
            source: OnceLock::new(),
            witness: OnceLock::new(),
        }))
    }

    pub fn stage(&self) -> Stage {
        if let Some(source) = self.0.source.get().filter(|_| !self.has_ended()) {
            source.poll(self);
        }
        let stage = [Stage::Submitted, Stage::Running, Stage::Ended][usize::from(self.0.stage.load(Ordering::Acquire))];
        if stage == Stage::Ended {
            self.witness().inspect(|witness| witness.seen());
        }
        stage
    }

    /// Why the event is known to have failed. This is Warploom's own look, of which the witness hears nothing.
    pub fn failure(&self) -> Option<Error> {
        self.0.state.lock().outcome.clone()?.err()
    }

    pub fn witness(&self) -> Option<&dyn Witness> {
        self.0.witness.get().map(Arc::as_ref)
    }

    /// Only the first call counts.
    pub fn set_witness(&self, witness: Arc<dyn Witness>) {
        self.0.witness.get_or_init(|| witness);
    }

    /// Whether the event is known to have ended. Unlike [`stage`](Self::stage), this does not ask its source.
    pub fn has_ended(&self) -> bool {
        self.has_reached(Stage::Ended)
    }

    fn has_reached(&self, stage: Stage) -> bool {
        self.0.stage.load(Ordering::Acquire) >= stage as u8
    }

    /// `None` until the event has ended.
    pub fn outcome(&self) -> Option<Result<()>> {
        (self.stage() == Stage::Ended).then(|| self.0.state.lock().outcome.clone()).flatten()
    }

    pub fn times(&self) -> Times {
        self.0.state.lock().times
    }

    /// Blocks until the event has ended. Its callbacks may still be running then.
    pub fn wait(&self) -> Result<()> {
        if let Some(source) = self.0.source.get().filter(|_| !self.has_ended()) {
            source.drive(self);
        }
        let mut state = self.0.state.lock();
        loop {
            match &state.outcome {
                Some(outcome) => {
                    self.witness().inspect(|witness| witness.seen());
                    return outcome.clone();
                }
                None => self.0.ended.wait(&mut state),
            }
        }
    }

    /// Calls `callback` once, on the thread that takes the event to `stage` or past it; at once if one already has.
    /// No lock is held during the call, so it may submit commands.
    pub fn when(&self, stage: Stage, callback: impl FnOnce(&Event) + Send + 'static) {
        let mut state = self.0.state.lock();
        if self.has_reached(stage) {
            drop(state);
            callback(self);
        } else {
            state.callbacks.push((stage, Box::new(callback)));
        }
    }

    /// Names what works towards this event. Only the first call counts.
    pub fn set_source(&self, source: Arc<dyn EventSource>) {
        self.0.source.get_or_init(|| source);
    }

    pub fn start(&self) {
        self.start_at(now());
    }

    pub fn start_at(&self, time: u64) {
        self.advance(Stage::Running, |state| state.times.started = time);
    }

    /// Returns false, and changes nothing, if the event had already ended.
    pub fn end(&self, outcome: Result<()>) -> bool {
        self.end_at(now(), outcome)
    }

    pub fn end_at(&self, time: u64, outcome: Result<()>) -> bool {
        self.advance(Stage::Ended, |state| {
            if state.times.started == 0 {
                state.times.started = time;
            }
            state.times.ended = time;
            state.outcome = Some(outcome);
        })
    }

    fn advance(&self, stage: Stage, update: impl FnOnce(&mut State)) -> bool {
        let mut state = self.0.state.lock();
        if self.has_reached(stage) {
            return false;
        }
        update(&mut state);
        self.0.stage.store(stage as u8, Ordering::Release);
        let mut due: Vec<_> = state.callbacks.extract_if(.., |(wanted, _)| *wanted <= stage).collect();
        drop(state);
        self.0.ended.notify_all();
        due.sort_by_key(|(wanted, _)| *wanted);
        due.into_iter().for_each(|(_, callback)| callback(self));
        true
    }
}

impl Default for Event {
    fn default() -> Self {
        Self::new()
    }
}

impl PartialEq for Event {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}
