//! The life of a worker thread: work, search, sleep.

use std::sync::atomic::Ordering;
use std::time::Duration;

use super::agenda::Started;
use super::seats::Work;
use super::{Demand, Executor, Locked, State, chunks, spin};
use crate::fork::unpoisoned;
use crate::thread;

/// Host functions run on it, and expect what a thread usually has.
const STACK_BYTES: usize = 8 << 20;
/// Work that stays on offer from one look to the next is not being taken by the thread that made it.
const GRACE: Duration = Duration::from_nanos(700);

impl Executor {
    /// Wakes or starts one more worker, if there is a seat for it.
    pub(super) fn recruit(&'static self, state: &mut State, work: Work) {
        if state.seats.awake >= state.seats.for_workers(work) {
            return;
        }
        if state.sleeping_workers > 0 {
            state.sleeping_workers -= 1;
            state.wake_ups += 1;
            self.wake_worker.notify_one();
        } else if thread::spawn("worker", STACK_BYTES, || self.work()).is_err() {
            // The threads that there are, those that wait included, do the work.
            return;
        }
        state.seats.awake += 1;
        state.seats.searching += 1;
    }

    fn work(&'static self) {
        let mut state = self.state.lock();
        state.started_workers += 1;
        chunks::set_thread_number(state.started_workers);
        loop {
            state.seats.searching -= 1;
            state = self.work_while_offered(state);
            state.seats.searching += 1;
            self.publish(&mut state);
            let saw_offer;
            (state, saw_offer) = self.search(state);
            if !saw_offer {
                state = self.sleep(state);
            }
        }
    }

    fn work_while_offered(&'static self, mut state: Locked) -> Locked {
        loop {
            state = if state.seats.keeps_worker(Work::Command)
                && let Some(started) = state.agenda.start(|_, _| true)
            {
                self.run_on_worker(state, started)
            } else if state.seats.keeps_worker(Work::Job) && !state.jobs.is_empty() {
                self.help(state, 0)
            } else {
                return state;
            };
        }
    }

    fn run_on_worker(&'static self, mut state: Locked, started: Started) -> Locked {
        let leaves_seat = u32::from(started.task.demand == Demand::Blocks);
        state.seats.awake -= leaves_seat;
        state = self.run(state, started);
        state.seats.awake += leaves_seat;
        state
    }

    /// Spins for a while, and says whether there is work.
    fn search(&'static self, mut state: Locked) -> (Locked, bool) {
        while state.seats.keeps_worker(Work::Job) {
            let changes = self.signs.changes.load(Ordering::Relaxed);
            drop(state);
            let mut seen = 0;
            spin::until_every(GRACE, || {
                let offer = self.signs.offer.load(Ordering::Relaxed);
                std::mem::replace(&mut seen, offer) == offer && offer != 0
            });
            state = self.state.lock();
            if seen != 0 || state.offer().is_some() {
                return (state, true);
            }
            // While commands come and go, one worker stays up, so that their submissions need wake none.
            if state.seats.searching > 1 || self.signs.changes.load(Ordering::Relaxed) == changes {
                break;
            }
        }
        (state, false)
    }

    fn sleep(&'static self, mut state: Locked) -> Locked {
        state.seats.searching -= 1;
        state.seats.awake -= 1;
        state.sleeping_workers += 1;
        self.publish(&mut state);
        state = unpoisoned(self.wake_worker.wait_while(state, |state| state.wake_ups == 0));
        state.wake_ups -= 1;
        state
    }
}
