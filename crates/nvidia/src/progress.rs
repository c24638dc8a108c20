//! Follows the GPU through its streams, to end events and let go of what commands kept alive.
//!
//! Progress is noticed by whoever asks or waits. A thread looks too, but only for those who [`watch`](Progress::watch).

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::{Duration, Instant};

use parking_lot::{Mutex, ReentrantMutex};
use warploom_runtime::{Error, Event, EventSource, Result};

use crate::handles::{Marker, StreamHandle};
use crate::session::Session;
use crate::timeline::{Start, Timeline};

const WATCH_PERIOD: Duration = Duration::from_micros(250);
/// How long the watching thread outlasts the last command, so that a loop of launches starts only one.
const WATCH_PATIENCE: Duration = Duration::from_millis(50);

pub struct Progress {
    pub session: Arc<Session>,
    state: Mutex<State>,
    /// Held from taking an entry until its event has ended, so that no wait returns in between.
    retiring: ReentrantMutex<()>,
    timeline: Timeline,
}

#[derive(Default)]
struct State {
    /// One for each stream that has entries.
    lanes: Vec<Lane>,
    /// How many entries there have been.
    count: u64,
    is_watched: bool,
}

struct Lane {
    stream: Arc<StreamHandle>,
    /// Oldest first.
    entries: VecDeque<Entry>,
}

struct Entry {
    number: u64,
    end: End,
    command: Issued,
}

/// What is left of a command that the driver has.
pub struct Issued {
    pub event: Option<Event>,
    pub keep_alive: Option<Box<dyn Send>>,
    pub timing: Timing,
}

/// Which of an event's times are the GPU's own.
pub enum Timing {
    Neither,
    End,
    Both(Start),
}

enum End {
    /// Nobody has asked yet. A wait for the whole stream needs no marker, which saves a tenth of a short launch.
    Unmarked,
    Marked(Arc<Marker>),
    Known(Result<()>),
}

impl End {
    fn mark(&mut self, stream: &StreamHandle) {
        if let Self::Unmarked = self {
            *self = Marker::untimed(stream).map_or_else(|error| Self::Known(Err(error)), Self::Marked);
        }
    }

    /// `None` until the GPU has got there.
    fn outcome(&mut self, stream: &StreamHandle) -> Option<Result<()>> {
        self.mark(stream);
        match self {
            Self::Unmarked => None,
            Self::Marked(marker) => marker.is_passed().map(|is_passed| is_passed.then_some(())).transpose(),
            Self::Known(outcome) => Some(outcome.clone()),
        }
    }
}

impl State {
    fn lane(&mut self, stream: &StreamHandle) -> Option<&mut Lane> {
        self.lanes.iter_mut().find(|lane| lane.stream.raw == stream.raw)
    }

    /// The entry of a command that has been issued and not retired.
    fn end_of(&mut self, event: &Event) -> Option<(&StreamHandle, &mut End)> {
        self.lanes.iter_mut().find_map(|Lane { stream, entries }| {
            let entry = entries.iter_mut().rfind(|entry| entry.command.event.as_ref() == Some(event))?;
            Some((&**stream, &mut entry.end))
        })
    }
}

impl Progress {
    pub fn new(session: Session) -> Arc<Self> {
        let (state, retiring, timeline) = Default::default();
        Arc::new(Self { session: Arc::new(session), state, retiring, timeline })
    }

    /// Ends `command` once all that is now in `stream` has ended.
    pub fn follow(self: &Arc<Self>, stream: &Arc<StreamHandle>, command: Issued) -> Result<()> {
        let end = match command.timing {
            Timing::Neither => End::Unmarked,
            Timing::End | Timing::Both(_) => End::Marked(Marker::timed(stream)?),
        };
        if let Some(event) = &command.event {
            event.set_source(self.clone());
        }
        let state = &mut *self.state.lock();
        let entry = Entry { number: state.count, end, command };
        state.count += 1;
        match state.lane(stream) {
            Some(lane) => lane.entries.push_back(entry),
            None => state.lanes.push(Lane { stream: stream.clone(), entries: [entry].into() }),
        }
        Ok(())
    }

    /// Keeps the end of the stream's latest command apart from that of the next.
    pub fn mark_latest(&self, stream: &StreamHandle) {
        if let Some(entry) = self.state.lock().lane(stream).and_then(|lane| lane.entries.back_mut()) {
            entry.end.mark(stream);
        }
    }

    /// Makes later commands in `stream` wait for `event`. Gives false if the event is not one of a command here.
    pub fn order_after(&self, stream: &StreamHandle, event: &Event) -> Result<bool> {
        let Some(marker) = self.marker_of(event) else { return Ok(false) };
        self.session.cuStreamWaitEvent(stream.raw, marker.raw, 0).map(|()| true)
    }

    fn marker_of(&self, event: &Event) -> Option<Arc<Marker>> {
        let mut state = self.state.lock();
        let (stream, end) = state.end_of(event)?;
        end.mark(stream);
        if let End::Marked(marker) = end { Some(marker.clone()) } else { None }
    }

    /// Waits for all that is now in `stream`, and ends those commands.
    pub fn synchronize(&self, stream: &StreamHandle) -> Result<()> {
        let count = self.state.lock().count;
        let outcome = self.session.cuStreamSynchronize(stream.raw);
        if let Some(lane) = self.state.lock().lane(stream) {
            let unmarked = |entry: &&mut Entry| entry.number < count && matches!(entry.end, End::Unmarked);
            lane.entries.iter_mut().filter(unmarked).for_each(|entry| entry.end = End::Known(outcome.clone()));
        }
        self.retire_all();
        outcome
    }

    pub fn follows_nothing(&self) -> bool {
        self.state.lock().lanes.is_empty()
    }

    /// Ends every command that the GPU has passed.
    pub fn retire_all(&self) {
        let _retiring = self.retiring.lock();
        while let Some((Entry { end, command, .. }, outcome)) = self.take_passed() {
            drop(command.keep_alive);
            let Some(event) = command.event else { continue };
            let end_time = outcome.and_then(|()| match (command.timing, end) {
                (Timing::End, End::Marked(marker)) => self.timeline.time_of(marker).map(Some),
                (Timing::Both(start), End::Marked(marker)) => {
                    event.start_at(self.timeline.time_of_start(start)?);
                    self.timeline.time_of(marker).map(Some)
                }
                _ => Ok(None),
            });
            match end_time {
                Ok(Some(time)) => event.end_at(time, Ok(())),
                untimed => event.end(untimed.map(drop)),
            };
        }
    }

    fn take_passed(&self) -> Option<(Entry, Result<()>)> {
        let lanes = &mut self.state.lock().lanes;
        let passed = lanes.iter_mut().find_map(|Lane { stream, entries }| {
            let outcome = entries.front_mut()?.end.outcome(stream)?;
            Some((entries.pop_front()?, outcome))
        });
        lanes.retain(|lane| !lane.entries.is_empty());
        passed
    }

    /// Sees to it that the commands that are now followed end even if nobody asks.
    pub fn watch(self: &Arc<Self>) -> Result<()> {
        let mut state = self.state.lock();
        if !state.is_watched {
            let progress = self.clone();
            spawn(move || progress.keep_watch())?;
            state.is_watched = true;
        }
        Ok(())
    }

    fn keep_watch(&self) {
        let (mut count, mut last_news) = (0, Instant::now());
        loop {
            std::thread::sleep(WATCH_PERIOD);
            self.retire_all();
            let mut state = self.state.lock();
            if state.count != count || !state.lanes.is_empty() {
                (count, last_news) = (state.count, Instant::now());
            } else if last_news.elapsed() > WATCH_PATIENCE {
                state.is_watched = false;
                return;
            }
        }
    }
}

impl EventSource for Progress {
    fn drive(&self, event: &Event) {
        if let Some(marker) = self.marker_of(event) {
            // A failure becomes the event's outcome below.
            let _ = self.session.cuEventSynchronize(marker.raw);
        }
        self.retire_all();
    }

    /// Another thread that is at it may be in a callback, which may wait for a lock of the caller's.
    fn poll(&self, _event: &Event) {
        if let Some(_retiring) = self.retiring.try_lock() {
            self.retire_all();
        }
    }
}

pub fn spawn(work: impl FnOnce() + Send + 'static) -> Result<()> {
    let spawned = std::thread::Builder::new().name("warploom-gpu".into()).spawn(work);
    spawned.map(drop).map_err(|error| Error::Unavailable(format!("no thread can be started: {error}")))
}
