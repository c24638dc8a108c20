//! The blocks that one thread has started and not finished, in compiled code whose threads wait for one another.
//!
//! A thread runs one block at a time for as long as it can. What a block waits for may be a block that nobody has
//! started, so when nothing ends for a while, the thread starts more and takes turns among them.

use std::time::{Duration, Instant};

use warploom_runtime::WARP_SIZE;
use warploom_simd::abi::{MEMORY_ALIGN, RESUME, SHARED_WINDOW_BYTES, SLACK_BYTES, Status};

use super::workspace::BlockMemory;
use super::{Execution, Failure, causes};
use crate::executor::Chunks;

/// How long a thread waits before it starts more blocks: if no wait at all ends, and if some do.
const PATIENCE_WHEN_STUCK: Duration = Duration::from_micros(10);
const PATIENCE_WHEN_MOVING: Duration = Duration::from_millis(5);
/// Blocks cannot move between threads, so for this long a thread leaves the others their share of the grid.
const PATIENCE_WITH_OTHERS: Duration = Duration::from_millis(50);
const MOST_SEAT_BYTES: u64 = 1 << 30;

/// A block's shared and scratch memory.
pub type Seat = [*mut u8; 2];

/// Seat 0 is the thread's usual one. The others lie in one mapping, which is made when the first is needed.
pub struct Seats<'a> {
    first: Seat,
    more: &'a mut Option<BlockMemory>,
    /// From one seat to the next, in shared and in scratch memory.
    strides: [u64; 2],
    count: u64,
}

impl<'a> Seats<'a> {
    pub fn new(execution: &Execution, first: Seat, more: &'a mut Option<BlockMemory>, scratch_bytes: u64) -> Self {
        let Execution { kernel, launch, .. } = execution;
        let shared_bytes =
            kernel.image.ir.shared_layout(&kernel.definition).dynamic_offset + launch.dynamic_shared_bytes;
        let strides = [shared_bytes.into(), scratch_bytes]
            .map(|bytes| bytes.next_multiple_of(MEMORY_ALIGN as u64) + 2 * SLACK_BYTES as u64);
        let by_warps =
            u64::from(warploom_interp::MAX_RESIDENT_WARPS) / launch.threads_per_block().div_ceil(WARP_SIZE.into());
        let by_bytes = MOST_SEAT_BYTES / (strides[0] + strides[1]);
        Self { first, more, strides, count: by_warps.min(by_bytes).min(launch.blocks()).max(1) }
    }

    fn get(&mut self, number: u64) -> Result<Seat, Failure> {
        if number == 0 {
            return Ok(self.first);
        }
        // No address in scratch memory may count as shared.
        let scratch_start = self.strides[0] * self.count + SHARED_WINDOW_BYTES;
        let start = BlockMemory::provide(self.more, scratch_start + self.strides[1] * self.count)
            .map_err(|_| causes::no_room_to_wait())?;
        let offsets = [number * self.strides[0], scratch_start + number * self.strides[1]];
        Ok(offsets.map(|offset| start.wrapping_add(offset as usize)))
    }
}

struct Resident {
    block: u64,
    seat: u64,
    has_begun: bool,
}

/// `enter` calls the code for a block in a seat, with a count.
pub fn run(
    blocks: &Chunks,
    share: u64,
    mut seats: Seats,
    mut enter: impl FnMut(Seat, u64, u64) -> Result<Status, Failure>,
) -> Result<(), Failure> {
    let (mut residents, mut free_seats) = (Vec::<Resident>::new(), Vec::new());
    let (mut wanted, mut patience) = (1, None);
    loop {
        while (residents.len() as u64) < wanted
            && let Some(block) = blocks.take_one()
        {
            let seat = free_seats.pop().unwrap_or(residents.len() as u64);
            residents.push(Resident { block, seat, has_begun: false });
        }
        if residents.is_empty() {
            return Ok(());
        }

        let (mut unfinished, mut has_moved) = (0, false);
        for index in 0..residents.len() {
            let Resident { block, seat, has_begun } = &mut residents[index];
            let count = if std::mem::replace(has_begun, true) { RESUME } else { 1 };
            let status = enter(seats.get(*seat)?, *block, count)?;
            has_moved |= status != Status::Stuck;
            if status == Status::Done {
                free_seats.push(*seat);
            } else {
                residents.swap(unfinished, index);
                unfinished += 1;
            }
        }
        if unfinished < residents.len() {
            residents.truncate(unfinished);
            (wanted, patience) = (1, None);
        } else if let Some(is_fair) = patience.get_or_insert_with(Patience::new).runs_out(has_moved) {
            let resident = residents.len() as u64;
            wanted = (resident + resident.div_ceil(2)).min(if is_fair { share.min(seats.count) } else { seats.count });
            if wanted <= resident || blocks.is_exhausted() {
                std::thread::yield_now();
            }
        }
    }
}

/// Counts from when a block last ended.
struct Patience {
    began: Instant,
    renewed: Instant,
    moved: Instant,
}

impl Patience {
    fn new() -> Self {
        let now = Instant::now();
        Self { began: now, renewed: now, moved: now }
    }

    /// If it is time to start more blocks, tells whether the thread should keep to its share.
    fn runs_out(&mut self, has_moved: bool) -> Option<bool> {
        let now = Instant::now();
        if has_moved {
            self.moved = now;
        }
        let is_out = now - self.moved > PATIENCE_WHEN_STUCK || now - self.renewed > PATIENCE_WHEN_MOVING;
        is_out.then(|| {
            (self.renewed, self.moved) = (now, now);
            now - self.began < PATIENCE_WITH_OTHERS
        })
    }
}
