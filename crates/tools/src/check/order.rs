//! The order among commands that streams, events and the host's waits promise, whatever order they happen to run in.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::{Event, Stage, Submission, Witness};

use super::kernel::Prepared;
use crate::{StreamName, StreamRole, Waited};

/// Commands that each follow the one before.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Chain {
    Stream(u64),
    /// Starts with the command of this number, in a queue that promises no order.
    Free(u64),
}

/// A set of commands. With each, it holds the earlier ones of the same chain.
#[derive(Clone, Default)]
pub struct Clock {
    /// It holds all commands up to this number.
    floor: u64,
    /// The number of the latest in each chain.
    chains: FxHashMap<Chain, u64>,
}

impl Clock {
    pub fn covers(&self, command: &Started) -> bool {
        command.number <= self.chains.get(&command.chain).copied().unwrap_or(0).max(self.floor)
    }

    fn join(&mut self, other: &Clock) {
        if other.floor > self.floor {
            self.floor = other.floor;
            self.chains.retain(|_, &mut number| number > other.floor);
        }
        for (&chain, &number) in other.chains.iter().filter(|&(_, &number)| number > self.floor) {
            self.chains.entry(chain).and_modify(|own| *own = number.max(*own)).or_insert(number);
        }
    }

    fn includes(&self, other: &Clock) -> bool {
        other
            .chains
            .iter()
            .all(|(chain, &number)| number <= self.chains.get(chain).copied().unwrap_or(0).max(self.floor))
    }
}

/// What a command does, for a message that names it.
pub enum Work {
    Launch(Arc<Prepared>),
    Copy,
    Fill,
    /// A call of a library.
    Compute(&'static str),
}

/// A command that has started.
pub struct Started {
    pub stream: StreamName,
    chain: Chain,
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
    /// All that has started in each stream, and what that follows.
    streams: FxHashMap<StreamName, Clock>,
    started: u64,
    /// Commands that are submitted and have not ended.
    pending: u64,
}

/// A command from its submission to its end.
pub struct Ticket {
    stream: StreamName,
    is_out_of_order: bool,
    known_to_host: Clock,
    /// Each with what the host knew when it ended, in case it is one of the program's own.
    after: Vec<(Event, Arc<OnceLock<Clock>>)>,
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
        let after = submission.after.iter().map(|event| (event.clone(), self.host_at_end(event))).collect();
        let mut state = self.0.lock();
        state.pending += 1;
        let is_out_of_order = submission.is_out_of_order;
        Ticket { stream, is_out_of_order, known_to_host: state.host.clone(), after, record }
    }

    fn host_at_end(self: &Arc<Self>, event: &Event) -> Arc<OnceLock<Clock>> {
        let known = Arc::new(OnceLock::new());
        if event.witness().is_none() {
            let (order, known) = (self.clone(), known.clone());
            event.when(Stage::Ended, move |_| drop(known.set(order.0.lock().host.clone())));
        }
        known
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
        state.streams.iter().filter(|&(&stream, _)| is_idle(stream)).for_each(|(_, clock)| state.host.join(clock));
        state.shorten();
    }
}

impl State {
    /// Keeps clocks short, however many streams come and go.
    fn shorten(&mut self) {
        if self.pending == 0 && self.streams.values().all(|clock| self.host.includes(clock)) {
            self.host = Clock { floor: self.started, ..Clock::default() };
            self.streams.clear();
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
        let precedes = |other| !self.is_out_of_order && (other == stream || are_ordered(other, stream));
        state.streams.iter().filter(|&(&other, _)| precedes(other)).for_each(|(_, earlier)| clock.join(earlier));
        state.started += 1;
        let number = state.started;
        let mut chain = if self.is_out_of_order { Chain::Free(number) } else { Chain::Stream(stream.number) };
        for (event, host) in &self.after {
            let record = event.witness().and_then(|witness| (witness as &dyn Any).downcast_ref::<Record>());
            let earlier = record.and_then(|record| record.started.get());
            clock.join(earlier.map_or(host.get().unwrap_or(&state.host), |earlier| &earlier.clock));
            let latest = |chain| state.streams.get(&stream).and_then(|all| all.chains.get(&chain)).copied();
            let ends_chain =
                |earlier: &&Arc<Started>| earlier.stream == stream && latest(earlier.chain) == Some(earlier.number);
            if let Some(earlier) = earlier.filter(ends_chain)
                && matches!([chain, earlier.chain], [Chain::Free(_), Chain::Free(_)])
            {
                chain = earlier.chain;
            }
        }
        clock.chains.insert(chain, number);
        state.streams.entry(stream).or_default().join(&clock);
        let started = Arc::new(Started { stream, chain, number, clock, known_to_host, work: OnceLock::new() });
        self.record.started.get_or_init(|| started).clone()
    }
}

impl Drop for Ticket {
    fn drop(&mut self) {
        self.record.order.0.lock().pending -= 1;
    }
}
