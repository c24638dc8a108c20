//! The thread pool and the streams' executor, which are one thing.
//!
//! Streams put commands on the [agenda](agenda::Agenda). Whichever thread is free takes the oldest one that can
//! start: a worker, or a thread of the program that waits for that command. A long command opens a job, which other
//! threads join. [Seats](seats::Seats) keep the working threads to the number of cores.
//!
//! A worker leaves fresh work alone for a moment. So in the common case, a launch followed by a wait, the launching
//! thread runs the command itself, and a short one involves no other thread at all.

mod agenda;
mod chunks;
mod job;
mod monitor;
mod seats;
mod spin;
mod worker;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Condvar, MutexGuard};

use crossbeam_utils::CachePadded;
use warploom_runtime::activity::Busy;
use warploom_runtime::{Error, Event, EventSource, Result, Stage};

use crate::fork::{Lock, unpoisoned};
use agenda::{Agenda, Goal, Started, Ticket};
pub use agenda::{Role, Scope, StreamId};
pub use chunks::{Chunks, Order};
use job::OpenJob;
pub use job::Team;
use monitor::Monitor;
use seats::{Seats, Work};

/// Beyond this many waiting commands, a stream that asks for it holds back the submitting thread.
const BACKLOG: usize = 4096;

/// A command, as the executor sees it.
pub struct Task {
    pub after: Vec<Event>,
    pub event: Option<Event>,
    pub demand: Demand,
    pub run: Run,
}

type Run = Box<dyn FnOnce(&Team) -> Result<()> + Send>;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Demand {
    /// Takes less time than handing it to another thread would.
    Instant,
    /// Keeps cores busy for any length of time.
    Computes,
    /// May sleep for any length of time.
    Blocks,
}

/// What a submission to a stream with a long backlog does.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Backlog {
    Waits,
    Grows,
}

pub struct Executor {
    state: Lock<State>,
    /// What spinning threads watch, so that they leave the lock alone.
    signs: CachePadded<Signs>,
    wake_worker: Condvar,
    wake_waiters: Condvar,
    wake_job_owners: Condvar,
    wake_monitor: Condvar,
}

#[derive(Default)]
struct Signs {
    /// The ticket of the oldest work that nobody has taken, or zero.
    offer: AtomicU64,
    /// Counts the changes of state.
    changes: AtomicU64,
}

#[derive(Default)]
struct State {
    agenda: Agenda,
    jobs: Vec<OpenJob>,
    seats: Seats,
    monitor: Monitor,
    started_workers: usize,
    sleeping_workers: u32,
    /// Wake-ups that no sleeping worker has consumed yet.
    wake_ups: u32,
    /// What each sleeping waiter waits for.
    sleeping_waiters: Vec<Goal>,
    has_sleeping_job_owner: bool,
    /// Events of commands that were running on another thread when the process forked.
    orphans: Vec<Event>,
}

type Locked = MutexGuard<'static, State>;

impl State {
    fn forget_threads(&mut self) {
        let mut agenda = std::mem::take(&mut self.agenda);
        let mut orphans = std::mem::take(&mut self.orphans);
        orphans.extend(agenda.abandon_running());
        *self = Self { agenda, orphans, seats: Seats::new(self.seats.cores), ..Self::default() };
    }

    /// The most urgent work that nobody has taken.
    fn offer(&self) -> Option<(Work, Ticket)> {
        let command = self.agenda.ready(|_, _| true).map(|(_, ticket)| (Work::Command, ticket));
        command.or_else(|| self.jobs.first().map(|job| (Work::Job, job.ticket)))
    }
}

impl Executor {
    /// Starts no thread yet. Like the threads that it will start, the executor lasts as long as the process.
    pub fn new(cores: u32) -> &'static Self {
        Box::leak(Box::new(Self {
            state: Lock::with_repair(State { seats: Seats::new(cores), ..State::default() }, State::forget_threads),
            signs: CachePadded::default(),
            wake_worker: Condvar::new(),
            wake_waiters: Condvar::new(),
            wake_job_owners: Condvar::new(),
            wake_monitor: Condvar::new(),
        }))
    }

    pub fn submit(&'static self, stream: StreamId, task: Task, backlog: Backlog) {
        let unended: Vec<_> = task.after.iter().filter(|event| !event.has_ended()).cloned().collect();
        let is_instant = task.demand == Demand::Instant;
        let mut state = self.state.lock();
        let ticket = state.agenda.new_ticket();
        let goal = Goal { scope: Scope::Stream(stream), ticket };
        if let Some(event) = &task.event {
            event.set_source(Arc::new(Pending { executor: self, goal }));
        }
        let waiting = state.agenda.push(stream, ticket, task);
        if is_instant && let Some(started) = state.agenda.start(|_, ready| ready == ticket) {
            state = self.run(state, started);
        }
        self.publish(&mut state);
        drop(state);
        for event in unended {
            event.when(Stage::Ended, move |_| self.publish(&mut self.state.lock()));
        }
        if waiting > BACKLOG && backlog == Backlog::Waits {
            self.reach(self.state.lock(), Goal { ticket: ticket - BACKLOG as u64 / 2, ..goal });
        }
    }

    /// Returns when all that was submitted in the scope has ended.
    pub fn wait(&'static self, scope: Scope) {
        let state = self.state.lock();
        let ticket = state.agenda.last_ticket();
        self.reach(state, Goal { scope, ticket });
    }

    pub fn is_idle(&'static self, scope: Scope) -> bool {
        let mut state = self.state.lock();
        let is_idle = state.agenda.looks_met(Goal { scope, ticket: state.agenda.last_ticket() });
        if !is_idle {
            self.release_last_seat(&mut state);
        }
        is_idle
    }

    /// Works towards the goal, and on nothing else: another stream's command might wait for this very thread.
    fn reach(&'static self, mut state: Locked, goal: Goal) {
        state = self.end_orphans(state);
        state.monitor.saw_waiter = true;
        state.seats.waiters += 1;
        while !state.agenda.is_met(goal) {
            let has_core = state.seats.keeps_waiter();
            state = if let Some(started) = state.agenda.start(|stream, ticket| goal.needs(stream, ticket)) {
                self.run(state, started)
            } else if has_core && let Some(job) = state.jobs.iter().position(|job| job.serves(goal)) {
                self.help(state, job)
            } else {
                self.await_change(state, goal)
            };
        }
        state.seats.waiters -= 1;
        self.publish(&mut state);
    }

    fn await_change(&'static self, mut state: Locked, goal: Goal) -> Locked {
        self.publish(&mut state);
        if state.seats.keeps_waiter() && state.seats.cores > 1 {
            let seen = self.signs.changes.load(Ordering::Relaxed);
            drop(state);
            spin::until(|| self.signs.changes.load(Ordering::Relaxed) != seen);
            state = self.state.lock();
            if self.signs.changes.load(Ordering::Relaxed) != seen {
                return state;
            }
        }
        state.seats.waiters -= 1;
        state.sleeping_waiters.push(goal);
        self.release_last_seat(&mut state);
        state = unpoisoned(self.wake_waiters.wait_while(state, |state| !state.agenda.is_met(goal)));
        state.sleeping_waiters.retain(|&sleeping| sleeping != goal);
        state.seats.waiters += 1;
        state
    }

    /// Runs a command with the lock released. The caller publishes its end, or takes the next command.
    fn run(&'static self, mut state: Locked, Started { stream, ticket, task }: Started) -> Locked {
        state.monitor.saw_start = true;
        self.publish(&mut state);
        let _command = Busy::at_work();
        drop(state);
        task.execute(&Team::new(self, stream, ticket));
        let mut state = self.state.lock();
        state.agenda.finish(stream);
        self.announce_end(&mut state);
        state
    }

    fn announce_end(&self, state: &mut State) {
        self.count_change();
        let busy_streams = state.agenda.busy_streams() as u32;
        state.seats.extra = state.seats.extra.min(busy_streams.saturating_sub(1));
        state.seats.last_seat_released &= busy_streams > 0;
        if state.sleeping_waiters.iter().any(|&goal| state.agenda.is_met(goal)) {
            self.wake_waiters.notify_all();
        }
    }

    /// Shows spinning threads what is on offer, and makes sure that somebody will take it.
    fn publish(&'static self, state: &mut State) {
        let offer = state.offer();
        let ticket = offer.map_or(0, |(_, ticket)| ticket);
        if self.signs.offer.load(Ordering::Relaxed) != ticket {
            self.signs.offer.store(ticket, Ordering::Relaxed);
            self.count_change();
        }
        if let Some((work, _)) = offer {
            self.alert_monitor(state);
            if state.seats.searching == 0 {
                self.recruit(state, work);
            }
        }
    }

    /// The caller holds the lock.
    fn count_change(&self) {
        self.signs.changes.store(self.signs.changes.load(Ordering::Relaxed) + 1, Ordering::Relaxed);
    }

    /// For when no thread of the program is going to work.
    fn release_last_seat(&'static self, state: &mut State) {
        state.seats.last_seat_released = state.agenda.busy_streams() > 0;
        self.publish(state);
    }

    fn end_orphans(&self, mut state: Locked) -> Locked {
        if state.orphans.is_empty() {
            return state;
        }
        let orphans = std::mem::take(&mut state.orphans);
        drop(state);
        for event in orphans {
            event.end(Err(Error::Unavailable("the process forked while the command ran".into())));
        }
        self.state.lock()
    }
}

impl Task {
    fn execute(self, team: &Team) {
        let Self { after, event, run, .. } = self;
        let outcome = if after.iter().any(|event| event.failure().is_some()) {
            drop(run);
            Err(Error::DependencyFailed)
        } else {
            event.iter().for_each(Event::start);
            let panicked = |_| Err(Error::Unavailable("Warploom failed while it ran a command".into()));
            catch_unwind(AssertUnwindSafe(|| run(team))).unwrap_or_else(panicked)
        };
        if let Some(event) = event {
            event.end(outcome);
        }
    }
}

/// Lets a thread that waits for an event work towards it.
struct Pending {
    executor: &'static Executor,
    goal: Goal,
}

impl EventSource for Pending {
    fn drive(&self, _event: &Event) {
        self.executor.reach(self.executor.state.lock(), self.goal);
    }

    fn poll(&self, _event: &Event) {
        let executor = self.executor;
        executor.release_last_seat(&mut executor.end_orphans(executor.state.lock()));
    }
}
