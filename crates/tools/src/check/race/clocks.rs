//! The order among the threads of one block. Its time advances at each barrier, warp sync and fence, and an access
//! carries the time at which it was made. Running in lock-step is no order.

use warploom_interp::{LANES, Mask, Step, lanes_of};
use warploom_ir::{Scope, WARP_SIZE};

use super::handover::{Fenced, Handovers, Knowledge, Release};
use super::stamp::Format;

/// What a barrier orders. In OpenCL it may be either, both or none.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Shared,
    Global,
}

#[derive(Default)]
pub struct Clocks {
    pub format: Format,
    pub block: u64,
    pub time: u32,
    /// For each kind of memory, all accesses before this time are ordered.
    barrier: [u32; 2],
    warps: Vec<WarpClock>,
    /// Empty in a kernel without fences.
    threads: Vec<ThreadClock>,
}

#[derive(Clone, Default)]
struct WarpClock {
    /// When the whole warp last met.
    whole: u32,
    /// For each lane, up to when it has heard of each other lane. Absent until a part of the warp meets.
    pairs: Option<Box<[[u32; LANES]; LANES]>>,
}

#[derive(Clone, Copy, Default)]
struct ThreadClock {
    knowledge: Knowledge,
    /// What its fences have made visible to its block, and to all.
    fenced: [Fenced; 2],
    /// The places at which it has released that.
    released: Knowledge,
}

impl Clocks {
    pub fn start(&mut self, format: Format, block: u64, threads: u32, has_fences: bool) {
        (self.format, self.block, self.time, self.barrier) = (format, block, 0, [0; 2]);
        self.warps.clear();
        self.warps.resize(threads.div_ceil(WARP_SIZE) as usize, WarpClock::default());
        self.threads.clear();
        self.threads.resize(if has_fences { self.warps.len() * LANES } else { 0 }, ThreadClock::default());
    }

    /// Once time has run out, everything within the block counts as ordered.
    fn tick(&mut self) -> u32 {
        self.time = (self.time + 1).min(self.format.end_of_time());
        if self.time == self.format.end_of_time() {
            self.barrier = [self.time; 2];
        }
        self.time
    }

    #[inline(always)]
    pub fn last_barrier(&self, memory: Memory) -> u32 {
        self.barrier[memory as usize]
    }

    pub fn last_barrier_of_any_kind(&self) -> u32 {
        self.barrier[0].max(self.barrier[1])
    }

    /// The time before which the accesses of `other`, in the same warp, are ordered with what `thread` does now.
    #[inline(always)]
    pub fn last_meeting(&self, thread: u32, other: u32) -> u32 {
        let warp = &self.warps[thread as usize / LANES];
        warp.pairs.as_ref().map_or(0, |pairs| pairs[thread as usize % LANES][other as usize % LANES]).max(warp.whole)
    }

    #[inline(always)]
    pub fn knowledge(&self, thread: u32) -> Knowledge {
        self.threads.get(thread as usize).map(|clock| clock.knowledge).unwrap_or_default()
    }

    pub fn pass_barrier(&mut self, ordered: impl Iterator<Item = Memory>) {
        let now = self.tick();
        ordered.for_each(|memory| self.barrier[memory as usize] = now);
        self.share(0..self.threads.len(), |fenced| &mut fenced.block);
    }

    pub fn sync_warp(&mut self, step: Step) {
        let now = self.tick();
        let warp = &mut self.warps[step.warp as usize];
        if step.lanes == Mask::MAX {
            warp.whole = now;
        } else {
            let pairs = warp.pairs.get_or_insert_default();
            let mut heard = [0; LANES];
            for lane in lanes_of(step.lanes) {
                heard = std::array::from_fn(|other| heard[other].max(pairs[lane][other]));
                heard[lane] = now;
            }
            lanes_of(step.lanes).for_each(|lane| pairs[lane] = heard);
        }
        if self.has_fences() {
            self.share(ranks(step), |fenced| &mut fenced.warp);
        }
    }

    /// Lanes tell one another what they have observed, as they may by a vote or a shuffle.
    pub fn compare_notes(&mut self, threads: impl Iterator<Item = usize> + Clone) {
        if self.has_fences() {
            let all = threads.clone().fold(Knowledge::default(), |all, rank| all.join(self.threads[rank].knowledge));
            threads.for_each(|rank| self.threads[rank].knowledge = all);
        }
    }

    /// Threads have met. If any has fenced since they last did, each can release what all of them have done so far.
    fn share(&mut self, threads: impl Iterator<Item = usize> + Clone, part: fn(&mut Fenced) -> &mut u32) {
        self.compare_notes(threads.clone());
        for scope in 0..2 {
            let is_news = |mut fenced: Fenced| fenced.thread.max(fenced.warp) > *part(&mut fenced);
            if threads.clone().any(|rank| is_news(self.threads[rank].fenced[scope])) {
                for rank in threads.clone() {
                    *part(&mut self.threads[rank].fenced[scope]) = self.time;
                    self.threads[rank].released = Knowledge::default();
                }
            }
        }
    }

    pub fn fence(&mut self, step: Step, scope: Scope) {
        let (now, block) = (self.tick(), self.last_barrier_of_any_kind());
        for rank in ranks(step) {
            let fenced = Fenced { thread: now, warp: self.last_meeting(rank as u32, rank as u32), block };
            let clock = &mut self.threads[rank];
            clock.fenced[..if scope == Scope::Block { 1 } else { 2 }].fill(fenced);
            clock.released = Knowledge::default();
        }
    }

    #[inline(always)]
    pub fn has_fences(&self) -> bool {
        !self.threads.is_empty()
    }

    /// Whether the thread itself has fenced since the last barrier.
    pub fn has_just_fenced(&self, thread: u32) -> bool {
        self.threads[thread as usize].fenced[0].thread > self.last_barrier_of_any_kind()
    }

    /// Comes before the thread's atomic write to this place.
    pub fn release(&mut self, thread: u32, place: u64, handovers: &Handovers) {
        let clock = &mut self.threads[thread as usize];
        if clock.fenced[0] != Fenced::default() && !clock.released.has_place(place) {
            let release = Release { thread, time: self.time, fenced: clock.fenced };
            clock.released = clock.released.join(handovers.record(self.block, release, place));
        }
        handovers.publish(place, clock.knowledge.join(clock.released.at(place)));
    }

    /// Comes after the thread's atomic read of this place.
    pub fn acquire(&mut self, thread: u32, place: u64, handovers: &Handovers) {
        let clock = &mut self.threads[thread as usize];
        clock.knowledge = clock.knowledge.join(handovers.published(place));
    }
}

pub fn ranks(step: Step) -> impl Iterator<Item = usize> + Clone {
    (0..LANES).filter(move |lane| step.lanes >> lane & 1 != 0).map(move |lane| step.warp as usize * LANES + lane)
}
