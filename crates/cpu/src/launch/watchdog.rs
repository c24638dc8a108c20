//! Ends launches that outlast the timeout.

use std::collections::VecDeque;
use std::sync::{Arc, Condvar, Weak};
use std::time::{Duration, Instant};

use warploom_runtime::{Error, FaultKind, Result};

use super::control::Control;
use crate::fork::{Lock, unpoisoned};
use crate::thread;

const STACK_BYTES: usize = 256 << 10;

pub struct Watchdog {
    timeout: Duration,
    state: Lock<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    has_thread: bool,
    is_idle: bool,
    /// By the time of their start. A launch that has ended has dropped its control.
    launches: VecDeque<(Instant, Weak<Control>)>,
}

impl Watchdog {
    pub fn new(timeout: Duration) -> &'static Self {
        let state = Lock::with_repair(State::default(), |state| *state = State::default());
        Box::leak(Box::new(Self { timeout, state, wake: Condvar::new() }))
    }

    pub fn watch(&'static self, control: &Arc<Control>) -> Result<()> {
        let mut state = self.state.lock();
        if !state.has_thread {
            thread::spawn("watchdog", STACK_BYTES, || self.run())
                .map_err(|error| Error::Unavailable(format!("cannot start the thread for the timeout: {error}")))?;
            state.has_thread = true;
        }
        state.launches.retain(|(_, control)| control.strong_count() > 0);
        state.launches.push_back((Instant::now(), Arc::downgrade(control)));
        if std::mem::take(&mut state.is_idle) {
            self.wake.notify_one();
        }
        Ok(())
    }

    fn run(&self) {
        loop {
            if let Some(control) = self.next_overdue().upgrade() {
                control.fault(FaultKind::Timeout, format!("it ran longer than the timeout of {:?}", self.timeout));
            }
        }
    }

    fn next_overdue(&self) -> Weak<Control> {
        let mut state = self.state.lock();
        loop {
            if let Some((_, control)) = state.launches.pop_front_if(|(start, _)| start.elapsed() >= self.timeout) {
                return control;
            }
            let time_left = state.launches.front().map(|(start, _)| self.timeout.saturating_sub(start.elapsed()));
            state.is_idle = time_left.is_none();
            state = match time_left {
                Some(time_left) => unpoisoned(self.wake.wait_timeout(state, time_left)).0,
                None => unpoisoned(self.wake.wait(state)),
            };
        }
    }
}
