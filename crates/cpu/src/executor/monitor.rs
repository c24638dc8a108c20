//! The thread that steps in when work stays on offer. It sleeps whenever nothing has been for a while.

use std::time::Duration;

use super::seats::Work;
use super::{Executor, State};
use crate::fork::unpoisoned;
use crate::thread;

const TICK: Duration = Duration::from_millis(4);
const TICKS_BEFORE_SLEEP: u32 = 10;
/// For each seat that has been added already, the next one takes this much longer.
const TICKS_BEFORE_EXTRA_SEAT: u32 = 5;
const STACK_BYTES: usize = 256 << 10;

#[derive(Default)]
pub struct Monitor {
    phase: Phase,
    /// Since the last tick, a thread of the program has begun to wait.
    pub saw_waiter: bool,
    /// Since the last tick, a command has started.
    pub saw_start: bool,
    ticks_without_offer: u32,
    ticks_starved: u32,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    NotStarted,
    Ticking,
    Asleep,
}

impl Executor {
    pub(super) fn alert_monitor(&'static self, state: &mut State) {
        match state.monitor.phase {
            Phase::NotStarted if thread::spawn("monitor", STACK_BYTES, || self.monitor()).is_err() => return,
            Phase::Asleep => self.wake_monitor.notify_one(),
            _ => {}
        }
        state.monitor.phase = Phase::Ticking;
        state.monitor.ticks_without_offer = 0;
    }

    fn monitor(&'static self) {
        loop {
            std::thread::sleep(TICK);
            let mut state = self.state.lock();
            self.tick(&mut state);
            if state.monitor.ticks_without_offer > TICKS_BEFORE_SLEEP {
                state.monitor.phase = Phase::Asleep;
                drop(unpoisoned(self.wake_monitor.wait_while(state, |state| state.monitor.phase == Phase::Asleep)));
            }
        }
    }

    fn tick(&'static self, state: &mut State) {
        let command_waits = matches!(state.offer(), Some((Work::Command, _)));
        let monitor = &mut state.monitor;
        monitor.ticks_without_offer += 1;
        let starved = !std::mem::take(&mut monitor.saw_start) && command_waits;
        monitor.ticks_starved = if starved { monitor.ticks_starved + 1 } else { 0 };
        if monitor.ticks_starved > TICKS_BEFORE_EXTRA_SEAT * (state.seats.extra + 1) {
            monitor.ticks_starved = 0;
            state.seats.extra += 1;
        }
        if std::mem::take(&mut monitor.saw_waiter) {
            self.publish(state);
        } else {
            self.release_last_seat(state);
        }
    }
}
