//! Several threads at work on one command.

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::{AtomicBool, AtomicU32, Ordering};

use super::agenda::{Goal, StreamId, Ticket};
use super::seats::Work;
use super::{Executor, Locked, State, spin};
use crate::fork::unpoisoned;

/// A running command's way to the other cores.
pub struct Team {
    executor: &'static Executor,
    stream: StreamId,
    command: Ticket,
}

/// Lives on the stack of the thread that runs the command.
struct Job<'a> {
    share: &'a (dyn Fn() + Sync),
    helpers: AtomicU32,
    panicked: AtomicBool,
}

/// A job that more threads can join.
pub struct OpenJob {
    job: &'static Job<'static>,
    pub ticket: Ticket,
    stream: StreamId,
    command: Ticket,
    vacancies: u32,
}

impl OpenJob {
    pub fn serves(&self, goal: Goal) -> bool {
        goal.needs(self.stream, self.command)
    }
}

impl Job<'_> {
    fn run_share(&self) {
        if catch_unwind(AssertUnwindSafe(self.share)).is_err() {
            self.panicked.store(true, Ordering::Relaxed);
        }
    }

    fn has_helpers(&self) -> bool {
        self.helpers.load(Ordering::Acquire) > 0
    }
}

impl Team {
    pub(super) fn new(executor: &'static Executor, stream: StreamId, command: Ticket) -> Self {
        Self { executor, stream, command }
    }

    /// Calls `share` on this thread and on those that are free, `threads` at most, and waits for all the calls.
    /// A call returns only when no work is left to take, so any number of calls gets it all done.
    pub fn spread(&self, threads: u32, share: &(dyn Fn() + Sync)) {
        if threads <= 1 {
            return share();
        }
        let Self { executor, stream, command } = *self;
        let job = Job { share, helpers: AtomicU32::new(0), panicked: AtomicBool::new(false) };
        // SAFETY: threads join only while the job is listed, and this function returns only once it has been taken
        // off the list and every helper has left. Nothing in between unwinds.
        let listed = unsafe { std::mem::transmute::<&Job<'_>, &'static Job<'static>>(&job) };

        let mut state = executor.state.lock();
        let ticket = state.agenda.new_ticket();
        state.jobs.push(OpenJob { job: listed, ticket, stream, command, vacancies: threads - 1 });
        executor.count_change();
        executor.publish(&mut state);
        drop(state);

        job.run_share();
        executor.close(&mut executor.state.lock(), ticket);
        if job.has_helpers() && !spin::until(|| !job.has_helpers()) {
            drop(unpoisoned(executor.wake_job_owners.wait_while(executor.state.lock(), |state| {
                state.has_sleeping_job_owner = true;
                job.has_helpers()
            })));
        }
        if job.panicked.load(Ordering::Relaxed) {
            resume_unwind(Box::new("a share of the job panicked"));
        }
    }
}

impl Executor {
    /// Works on the open job at `index`, with the lock released.
    pub(super) fn help(&'static self, mut state: Locked, index: usize) -> Locked {
        let open = &mut state.jobs[index];
        let (job, ticket) = (std::ptr::from_ref(open.job), open.ticket);
        open.job.helpers.fetch_add(1, Ordering::Relaxed);
        open.vacancies -= 1;
        let vacancies = open.vacancies;
        if vacancies == 0 {
            state.jobs.remove(index);
        }
        self.publish(&mut state);
        // With this second call, the number of threads that are awake doubles with each round of wake-ups.
        if vacancies > state.seats.searching {
            self.recruit(&mut state, Work::Job);
        }
        drop(state);

        // SAFETY: the owner keeps the job until the count of helpers falls, which is the last use of it here.
        unsafe {
            (*job).run_share();
            (*job).helpers.fetch_sub(1, Ordering::Release);
        }
        let mut state = self.state.lock();
        self.close(&mut state, ticket);
        if std::mem::take(&mut state.has_sleeping_job_owner) {
            self.wake_job_owners.notify_all();
        }
        state
    }

    fn close(&'static self, state: &mut State, ticket: Ticket) {
        if let Some(index) = state.jobs.iter().position(|open| open.ticket == ticket) {
            state.jobs.remove(index);
            self.publish(state);
        }
    }
}
