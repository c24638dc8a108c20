//! The order among commands that streams, events and the host's waits promise, whatever order they happen to run in.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::{Event, Submission, Witness};

use super::kernel::Prepared;
use crate::{StreamName, StreamRole, Waited};

/// A set of commands. With each, it holds the earlier ones of the same stream.
#[derive(Clone, Default)]
pub struct Clock {
    /// It holds all commands up to this number.
    floor: u64,
    /// The number of each stream's latest.
    streams: FxHashMap<u64, u64>,
}

impl Clock {
    pub fn covers(&self, command: &Started) -> bool {
        command.number <= self.streams.get(&command.stream.number).copied().unwrap_or(0).max(self.floor)
    }

    fn join(&mut self, other: &Clock) {
        self.floor = self.floor.max(other.floor);
        for (&stream, &number) in &other.streams {
            self.streams.entry(stream).and_modify(|own| *own = number.max(*own)).or_insert(number);
        }
        self.streams.retain(|_, &mut number| number > self.floor);
    }
}

/// What a command does, for a message that names it.
pub enum Work {
    Launch(Arc<Prepared>),
    Copy,
    Fill,
}

/// A command that has started.
pub struct Started {
    pub stream: StreamName,
    /// Counts from 1, in the order of starting.
    pub number: u64,
    /// The command itself, and those that are sure to have ended before it.
    pub clock: Clock,
    /// Those that the host had seen end when it submitted the command.
    pub known_to_host: Clock,
    pub work: OnceLock<Work>,
}

impl Started {
    pub fn is_launch(&self) -> bool {
        matches!(self.work.get(), Some(Work::Launch(_)))
    }
}

/// All threads of the host count as one.
#[derive(Default)]
pub struct Order(Mutex<State>);

#[derive(Default)]
struct State {
    host: Clock,
    latest: FxHashMap<StreamName, Arc<Started>>,
    started: u64,
    /// Commands that are submitted and have not ended.
    pending: u64,
}

/// A command from its submission to its end.
pub struct Ticket {
    stream: StreamName,
    known_to_host: Clock,
    after: Vec<Event>,
    record: Arc<Record>,
}

/// Stays with a command's event.
struct Record {
    order: Arc<Order>,
    started: OnceLock<Arc<Started>>,
}

impl Witness for Record {
    fn seen(&self) {
        self.started.get().inspect(|started| self.order.reveal(started));
    }
}

impl Order {
    pub fn submit(self: &Arc<Self>, stream: StreamName, submission: &Submission) -> Ticket {
        let record = Arc::new(Record { order: self.clone(), started: OnceLock::new() });
        submission.event.iter().for_each(|event| event.set_witness(record.clone()));
        let mut state = self.0.lock();
        state.pending += 1;
        Ticket { stream, known_to_host: state.host.clone(), after: submission.after.clone(), record }
    }

    /// The host has learnt that the command has ended.
    pub fn reveal(&self, command: &Started) {
        let mut state = self.0.lock();
        state.host.join(&command.clock);
        state.shorten();
    }

    pub fn waited(&self, waited: Waited) {
        let state = &mut *self.0.lock();
        let is_idle = |stream: StreamName| match waited {
            Waited::Stream(own) => own == stream || (own.role == StreamRole::Default && are_ordered(own, stream)),
            Waited::Device(device) => device == stream.device,
        };
        state.latest.values().filter(|last| is_idle(last.stream)).for_each(|last| state.host.join(&last.clock));
        state.shorten();
    }
}

impl State {
    /// Keeps clocks short, however many streams come and go.
    fn shorten(&mut self) {
        if self.pending == 0 && self.latest.values().all(|last| self.host.covers(last)) {
            self.host = Clock { floor: self.started, ..Clock::default() };
            self.latest.clear();
        }
    }
}

fn are_ordered(a: StreamName, b: StreamName) -> bool {
    use StreamRole::{Blocking, Default};
    a.device == b.device && matches!((a.role, b.role), (Default, Blocking) | (Blocking, Default))
}

impl Ticket {
    /// All that the command waits for has ended by now, and nothing that waits for it has started.
    pub fn start(&mut self) -> Arc<Started> {
        let (stream, known_to_host) = (self.stream, std::mem::take(&mut self.known_to_host));
        let mut state = self.record.order.0.lock();
        let mut clock = known_to_host.clone();
        let earlier = state.latest.values().filter(|last| last.stream == stream || are_ordered(last.stream, stream));
        earlier.for_each(|last| clock.join(&last.clock));
        for event in &self.after {
            let record = event.witness().and_then(|witness| (witness as &dyn Any).downcast_ref::<Record>());
            // An event of the program's own has been ended by the host.
            clock.join(record.and_then(|record| record.started.get()).map_or(&state.host, |started| &started.clock));
        }
        state.started += 1;
        clock.streams.insert(stream.number, state.started);
        let started = Arc::new(Started { stream, number: state.started, clock, known_to_host, work: OnceLock::new() });
        state.latest.insert(stream, started.clone());
        self.record.started.get_or_init(|| started).clone()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.record.order.0.lock().pending -= 1;
    }
}
