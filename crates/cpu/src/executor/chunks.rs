//! Hands out numbered pieces of work in ascending order, which kernels that look back at earlier blocks rely on.

use std::ops::Range;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::{Duration, Instant};

use crossbeam_utils::CachePadded;

/// Long enough to hide the cost of taking a chunk and to let prefetchers run, short enough to even out the end.
const TARGET: Duration = Duration::from_micros(100);
/// Sharing out anything shorter costs more than it gains.
const SHORTEST: Duration = Duration::from_micros(2);
/// Early pieces may be far cheaper than later ones. So chunks grow by steps, and stay a small part of what is left.
const MOST_GROWTH: u64 = 8;
const LEAST_CHUNKS_PER_THREAD: u64 = 8;

pub struct Chunks {
    next: CachePadded<AtomicU64>,
    end: u64,
    threads: u64,
}

impl Chunks {
    /// Up to `threads` threads will share `pieces`.
    pub fn new(pieces: Range<u64>, threads: u32) -> Self {
        Self { next: CachePadded::new(AtomicU64::new(pieces.start)), end: pieces.end, threads: threads.max(1).into() }
    }

    /// How many threads can find something to do.
    pub fn useful_threads(&self) -> u32 {
        self.threads.min(self.remaining()) as u32
    }

    pub fn remaining(&self) -> u64 {
        self.end.saturating_sub(self.next.load(Ordering::Relaxed))
    }

    pub fn take(&self, count: u64) -> Option<Range<u64>> {
        let start = self.next.fetch_add(count, Ordering::Relaxed);
        (start < self.end).then(|| start..self.end.min(start + count))
    }

    /// One thread's chunks, each sized by the time that the one before took.
    pub fn adaptive(&self) -> impl Iterator<Item = Range<u64>> {
        let mut last: Option<(Instant, Range<u64>)> = None;
        std::iter::from_fn(move || {
            if last.as_ref().is_some_and(|(_, chunk)| chunk.end == self.end) {
                return None;
            }
            let now = Instant::now();
            let count = last.as_ref().map_or(1, |(began, chunk)| self.count_after(chunk, now - *began));
            let chunk = self.take(count)?;
            last = Some((now, chunk.clone()));
            Some(chunk)
        })
    }

    fn count_after(&self, chunk: &Range<u64>, took: Duration) -> u64 {
        let count = chunk.end - chunk.start;
        let lasting = |time: Duration| count.saturating_mul(time.as_nanos() as u64) / (took.as_nanos() as u64).max(1);
        let part_of_rest = (self.end - chunk.end) / (LEAST_CHUNKS_PER_THREAD * self.threads);
        part_of_rest.clamp(lasting(SHORTEST), lasting(TARGET)).clamp(1, count * MOST_GROWTH)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn threads_cover_every_piece_once_and_each_in_ascending_order() {
        for pieces in [0..0, 0..1, 5..7, 0..1000, 0..10_000_000] {
            let chunks = Chunks::new(pieces.clone(), 3);
            let shares = std::thread::scope(|scope| {
                [(); 3]
                    .map(|()| scope.spawn(|| chunks.adaptive().collect::<Vec<_>>()))
                    .map(|share| share.join().unwrap())
            });
            assert!(shares.iter().all(|share| share.is_sorted_by_key(|chunk| chunk.start)));
            let mut all = shares.concat();
            all.sort_by_key(|chunk| chunk.start);
            let end = all.iter().try_fold(pieces.start, |next, chunk| (chunk.start == next).then_some(chunk.end));
            assert_eq!(end, Some(pieces.end));
        }
    }

    #[test]
    fn chunks_follow_the_measured_speed_and_shrink_at_the_end() {
        let chunks = Chunks::new(0..100_000, 2);
        assert_eq!(chunks.count_after(&(0..100), TARGET * 4), 25);
        assert_eq!(chunks.count_after(&(0..100), Duration::ZERO), 800);
        assert_eq!(chunks.count_after(&(0..1), TARGET * 50), 1);
        assert_eq!(chunks.count_after(&(98_000..98_400), TARGET), 100);
        assert_eq!(chunks.count_after(&(99_900..99_990), SHORTEST), 90);
    }
}
