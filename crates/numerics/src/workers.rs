//! Shares work among threads that belong to the caller.

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering};

/// Work of fewer steps is done sooner than another thread wakes.
const LEAST_SHARED_STEPS: usize = 1 << 15;

type Spread<'a> = dyn Fn(u32, &(dyn Fn() + Sync)) + 'a;

#[derive(Clone, Copy)]
pub struct Workers<'a> {
    pub threads: u32,
    /// Calls its second argument on as many threads at most as the first says, and waits for all the calls.
    pub spread: &'a Spread<'a>,
}

impl Workers<'_> {
    pub const ALONE: Workers<'static> = Workers { threads: 1, spread: &|_, share| share() };

    /// Covers `0..count` with ranges. An item costs about `steps` accesses to memory.
    pub(crate) fn for_ranges(self, count: usize, steps: usize, visit: &(dyn Fn(Range<usize>) + Sync)) {
        let length = LEAST_SHARED_STEPS.div_ceil(steps.max(1));
        let next = AtomicUsize::new(0);
        let share = || {
            let starts = std::iter::repeat_with(|| next.fetch_add(length, Ordering::Relaxed));
            starts.take_while(|&start| start < count).for_each(|start| visit(start..count.min(start + length)));
        };
        (self.spread)(count.div_ceil(length).min(self.threads as usize) as u32, &share);
    }

    pub(crate) fn for_each(self, count: usize, steps: usize, visit: &(dyn Fn(usize) + Sync)) {
        self.for_ranges(count, steps, &|range| range.for_each(visit));
    }

    /// Gives many items a thread each, and few items all threads in turn.
    pub fn for_batch(self, count: usize, steps: usize, visit: &(dyn Fn(usize, Workers) + Sync)) {
        let is_small = steps < LEAST_SHARED_STEPS && count > 1;
        if is_small || count >= 4 * self.threads as usize {
            self.for_each(count, steps, &|index| visit(index, Workers::ALONE));
        } else {
            (0..count).for_each(|index| visit(index, self));
        }
    }
}

/// The piece with this `index`, where `0..count` is cut into pieces of `length`.
pub(crate) fn piece(index: usize, length: usize, count: usize) -> Range<usize> {
    count.min(index * length)..count.min((index + 1) * length)
}
