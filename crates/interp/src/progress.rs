//! How far a run has come, and when threads should let others run.

use std::sync::atomic::{Ordering, compiler_fence};

use crate::Place;
use crate::launch::coordinates;
use crate::program::{Pc, Program};

/// How many warp instructions run between two questions to the supervisor.
const POLL_INTERVAL: u64 = 2048;

#[derive(Default)]
pub struct Progress {
    /// Warp instructions so far.
    pub work: u64,
    next_poll: u64,
    pub block_size: [u32; 3],
    pub block: [u32; 3],
    pub rank: u32,
    pub pc: Pc,
    /// Since the last back edge, lanes have looked at memory in a way that sees other threads' writes.
    pub has_polled: bool,
    /// Since the last back edge, lanes have changed memory that other threads see.
    pub has_published: bool,
}

impl Progress {
    pub fn new(block_size: [u32; 3]) -> Progress {
        Progress { block_size, ..Progress::default() }
    }

    /// Notes the thread that acts next, in a way that survives a signal.
    #[inline(always)]
    pub fn mark(&mut self, rank: u32) {
        // SAFETY: the pointer comes from a reference.
        unsafe { std::ptr::write_volatile(&mut self.rank, rank) };
        compiler_fence(Ordering::SeqCst);
    }

    pub fn place(&self, program: &Program) -> Place {
        let location = program.code.get(self.pc as usize).map(|instr| instr.location).unwrap_or_default();
        let thread = coordinates(self.rank.into(), self.block_size.map(|size| size.max(1)));
        Place { location, block: self.block, thread }
    }

    #[inline]
    pub fn is_time_to_ask(&mut self) -> bool {
        let is_time = self.work >= self.next_poll;
        if is_time {
            self.next_poll = self.work + POLL_INTERVAL;
        }
        is_time
    }

    /// Judges the round of a loop that ends here.
    #[inline]
    pub fn end_round(&mut self) -> Activity {
        match (std::mem::take(&mut self.has_polled), std::mem::take(&mut self.has_published)) {
            (false, _) => Activity::Computing,
            (true, true) => Activity::Communicating,
            (true, false) => Activity::Waiting,
        }
    }
}

/// What a loop seems to do. Any of them may in truth wait for another thread, so each yields in the end.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Activity {
    Computing,
    Communicating,
    Waiting,
}

/// Counts rounds of loops until it is time to let others run.
#[derive(Clone, Copy, Default)]
pub struct Patience {
    spent: u32,
}

impl Patience {
    const TOTAL: u32 = 1 << 16;

    /// Returns whether that was the last of it, and if so starts afresh.
    #[inline]
    pub fn spend(&mut self, activity: Activity, rounds: u32) -> bool {
        self.spent += rounds
            * match activity {
                Activity::Computing => 1,
                Activity::Communicating => 32,
                Activity::Waiting => 1024,
            };
        let is_out = self.spent >= Patience::TOTAL;
        if is_out {
            self.spent = 0;
        }
        is_out
    }
}
