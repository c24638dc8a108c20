//! A block: its memory, its warps and the barriers between them.

use warploom_ir::WARP_SIZE;

use crate::FaultKind;
use crate::execute::Context;
use crate::frames::Frames;
use crate::launch::coordinates;
use crate::memory::{Buffer, SHARED_WINDOW_BYTES, Spaces, Window};
use crate::progress::Activity;
use crate::registers::{Mask, lanes_of};
use crate::warp::{Arrival, Turn, Warp};

/// CUDA's limit for a thread's private memory.
const MAX_PRIVATE_BYTES: u64 = 512 << 10;
/// As many 32-bit values as a GPU could keep by spilling them there.
const MAX_LIVE_REGISTERS: u32 = (MAX_PRIVATE_BYTES / 4) as u32;
/// A GPU hands out shared and private memory in pieces, and programs that stray just past an array rely on that.
const GRANULE_BYTES: u64 = 1024;

/// A set of warps.
type Warps = u32;

#[derive(Clone, Copy, Default)]
struct Barrier {
    arrived: Warps,
    waiting: Warps,
    arrivals: u32,
    /// The threads that complete it, or 0 for all.
    expected: u32,
    votes: u32,
}

impl Barrier {
    fn is_complete(&self, alive: Warps) -> bool {
        match self.expected {
            0 => alive & !self.arrived == 0,
            threads => self.arrivals * WARP_SIZE >= threads || alive & !self.waiting == 0,
        }
    }
}

#[derive(Default)]
pub struct Block {
    index: u64,
    coordinates: [u32; 3],
    warps: Vec<Warp>,
    alive: Warps,
    /// The warps that wait at a barrier.
    waiting: Warps,
    barriers: [Barrier; 16],
    spaces: Spaces,
    shared: Buffer,
    private: Buffer,
}

impl Block {
    pub fn start(&mut self, context: &mut Context, index: u64, params: Window) -> Result<(), FaultKind> {
        let (program, launch) = (context.program, context.launch);
        let threads = launch.threads_per_block();
        (self.index, self.coordinates) = (index, coordinates(index, launch.grid));
        self.warps.clear();
        self.warps.extend((0..threads).step_by(WARP_SIZE as usize).map(|rank| Warp::new(rank, first(threads - rank))));
        (self.alive, self.waiting, self.barriers) = (first(self.warps.len() as u32), 0, Default::default());

        if program.kernel.private_bytes > MAX_PRIVATE_BYTES {
            return Err(FaultKind::StackOverflow);
        }
        if program.kernel.rows > MAX_LIVE_REGISTERS {
            return Err(FaultKind::TooManyRegisters { limit: MAX_LIVE_REGISTERS });
        }
        let stack = if program.needs_stack { launch.stack_bytes.into() } else { 0 };
        let bytes = (program.private_bytes + stack).min(MAX_PRIVATE_BYTES).next_multiple_of(GRANULE_BYTES);
        let span = bytes * u64::from(threads);
        let private = Window { start: self.private.reserve(span), bytes, span };

        let used = u64::from(program.dynamic_shared_offset) + u64::from(launch.dynamic_shared_bytes);
        let bytes = used.next_multiple_of(GRANULE_BYTES);
        let span = bytes + SHARED_WINDOW_BYTES;
        let shared = Window { start: self.shared.reserve(span), bytes, span };
        self.spaces = Spaces { shared, private, params, constants: launch.constants.clone() };
        context.tell(|observer| observer.start_block(index));
        Ok(())
    }

    /// Runs until the block ends, or until warps have looped for so long that other blocks should run. In that case,
    /// it tells what the busiest of them was doing.
    pub fn take_turn(&mut self, context: &mut Context, frames: &mut Frames) -> Result<Option<Activity>, FaultKind> {
        context.progress.block = self.coordinates;
        context.tell(|observer| observer.resume_block(self.index));
        let mut paused: Option<Activity> = None;
        while self.alive != 0 && paused.is_none() {
            let ready = self.alive & !self.waiting;
            if ready == 0 {
                return Err(FaultKind::Deadlock);
            }
            for index in lanes_of(ready) {
                context.poll()?;
                match self.warps[index].take_turn(context, frames, &self.spaces)? {
                    Turn::Paused(activity) => paused = Some(paused.map_or(activity, |other| other.min(activity))),
                    Turn::Arrived(arrival) => self.arrive(context, frames, index, arrival),
                    Turn::Finished => {
                        self.alive &= !(1 << index);
                        (0..self.barriers.len()).for_each(|number| self.try_release(context, frames, number));
                    }
                }
            }
        }
        if paused.is_none() {
            context.tell(|observer| observer.end_block());
        }
        Ok(paused)
    }

    fn arrive(&mut self, context: &mut Context, frames: &mut Frames, index: usize, arrival: Arrival) {
        let number = arrival.barrier as usize % self.barriers.len();
        let barrier = &mut self.barriers[number];
        barrier.arrived |= 1 << index;
        barrier.arrivals += 1;
        barrier.expected = arrival.expected;
        barrier.votes += arrival.votes;
        if arrival.waits {
            barrier.waiting |= 1 << index;
            self.waiting |= 1 << index;
        } else {
            self.warps[index].pass_barrier(context.program, frames, 0);
        }
        self.try_release(context, frames, number);
    }

    fn try_release(&mut self, context: &mut Context, frames: &mut Frames, number: usize) {
        if self.barriers[number].arrived == 0 || !self.barriers[number].is_complete(self.alive) {
            return;
        }
        let Barrier { waiting, votes, .. } = std::mem::take(&mut self.barriers[number]);
        self.waiting &= !waiting;
        context.tell(|observer| observer.release(number as u32));
        lanes_of(waiting).for_each(|index| self.warps[index].pass_barrier(context.program, frames, votes));
    }
}

/// The set of the first lanes or warps, or of all 32.
fn first(count: u32) -> Mask {
    1u32.checked_shl(count).map_or(!0, |bit| bit - 1)
}
