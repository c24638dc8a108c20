//! Hands out numbered pieces of work in chunks whose size follows their measured speed.

use std::cell::Cell;
use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;
use smallvec::SmallVec;

/// Long enough to hide the cost of taking a chunk and to let prefetchers run, short enough to even out the end.
const TARGET: Duration = Duration::from_micros(100);
/// Sharing out anything shorter costs more than it gains.
const SHORTEST: Duration = Duration::from_micros(3);
/// Early pieces may be far cheaper than later ones. So chunks grow by steps, and stay a small part of what is left.
const MOST_GROWTH: u64 = 8;
const LEAST_CHUNKS_PER_THREAD: u64 = 8;

thread_local! {
    /// Workers count from 1, and the program's threads have 0.
    static THREAD_NUMBER: Cell<usize> = const { Cell::new(0) };
}

pub(super) fn set_thread_number(number: usize) {
    THREAD_NUMBER.set(number);
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    /// No piece starts before an earlier one has been taken.
    Ascending,
    /// Each thread begins with a stretch of its own, the same each time, and so finds its data in its own caches.
    Any,
}

pub struct Chunks {
    stretches: SmallVec<[CachePadded<Stretch>; 2]>,
    threads: u64,
}

struct Stretch {
    next: AtomicU64,
    end: u64,
}

impl Stretch {
    fn remaining(&self) -> u64 {
        self.end.saturating_sub(self.next.load(Ordering::Relaxed))
    }

    fn take(&self, count: u64) -> Option<Range<u64>> {
        let start = (self.remaining() > 0).then(|| self.next.fetch_add(count, Ordering::Relaxed))?;
        (start < self.end).then(|| start..self.end.min(start + count))
    }
}

impl Chunks {
    /// Up to `threads` threads will share `pieces`.
    pub fn new(pieces: Range<u64>, threads: u32, order: Order) -> Self {
        let threads = u64::from(threads).min(pieces.end - pieces.start).max(1);
        let count = if order == Order::Any { threads } else { 1 };
        let length = (pieces.end - pieces.start).div_ceil(count);
        let edge = |index: u64| pieces.end.min(pieces.start.saturating_add(index.saturating_mul(length)));
        let stretch = |index| CachePadded::new(Stretch { next: edge(index).into(), end: edge(index + 1) });
        Self { stretches: (0..count).map(stretch).collect(), threads }
    }

    /// How many threads can find something to do.
    pub fn useful_threads(&self) -> u32 {
        self.threads as u32
    }

    pub fn is_exhausted(&self) -> bool {
        self.stretches.iter().all(|stretch| stretch.remaining() == 0)
    }

    /// The earliest piece that is left.
    pub fn take_one(&self) -> Option<u64> {
        self.stretches.iter().find_map(|stretch| stretch.take(1)).map(|chunk| chunk.start)
    }

    /// One thread's chunks.
    pub fn adaptive(&self) -> impl Iterator<Item = Range<u64>> {
        let (before, from_own) = self.stretches.split_at(THREAD_NUMBER.get() % self.stretches.len());
        let mut stretches = from_own.iter().chain(before).peekable();
        let sharers = self.threads / self.stretches.len() as u64;
        let mut last: Option<(Instant, u64)> = None;
        std::iter::from_fn(move || {
            loop {
                let stretch = *stretches.peek()?;
                let remaining = stretch.remaining();
                if remaining > 0 {
                    let now = Instant::now();
                    let count = last.map_or(1, |(began, count)| count_after(count, now - began, remaining / sharers));
                    if let Some(chunk) = stretch.take(count) {
                        last = Some((now, chunk.end - chunk.start));
                        return Some(chunk);
                    }
                }
                stretches.next();
            }
        })
    }
}

/// The size of a thread's next chunk, given its last one and the pieces that are left for it.
fn count_after(count: u64, took: Duration, left: u64) -> u64 {
    let lasting = |time: Duration| count.saturating_mul(time.as_nanos() as u64) / (took.as_nanos() as u64).max(1);
    (left / LEAST_CHUNKS_PER_THREAD).clamp(lasting(SHORTEST), lasting(TARGET)).clamp(1, count * MOST_GROWTH)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_number_of_threads_covers_every_piece_once() {
        let sizes = [0..0, 0..1, 5..7, 0..1001, 0..10_000_000];
        for (pieces, order) in sizes.into_iter().flat_map(|size| [(size.clone(), Order::Ascending), (size, Order::Any)])
        {
            let chunks = &Chunks::new(pieces.clone(), 5, order);
            let share = |number| {
                set_thread_number(number);
                chunks.adaptive().collect::<Vec<_>>()
            };
            let shares = std::thread::scope(|scope| {
                [0, 3, 8].map(|number| scope.spawn(move || share(number))).map(|thread| thread.join().unwrap())
            });
            assert!(order == Order::Any || shares.iter().all(|share| share.is_sorted_by_key(|chunk| chunk.start)));
            let mut all = shares.concat();
            all.sort_by_key(|chunk| chunk.start);
            let end = all.iter().try_fold(pieces.start, |next, chunk| (chunk.start == next).then_some(chunk.end));
            assert!(end == Some(pieces.end) && chunks.is_exhausted());
        }
    }

    #[test]
    fn chunks_follow_the_measured_speed_and_shrink_at_the_end() {
        assert_eq!(count_after(100, TARGET * 4, 50_000), 25);
        assert_eq!(count_after(100, Duration::ZERO, 50_000), 800);
        assert_eq!(count_after(1, TARGET * 50, 50_000), 1);
        assert_eq!(count_after(400, TARGET, 800), 100);
        assert_eq!(count_after(90, SHORTEST, 5), 90);
    }
}
