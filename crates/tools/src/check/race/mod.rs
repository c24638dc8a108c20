//! Finds races within one launch.
//!
//! Each word remembers two accesses. A new one is compared with them by the order that the program promises, so it does
//! not matter which thread happened to come first.

mod clocks;
mod handover;
mod site_pairs;
mod stamp;

use rustc_hash::FxHashMap;
use warploom_interp::{LANES, Mask, Step};
use warploom_ir::WARP_SIZE;

use super::shadow::Shadow;
pub use clocks::{Clocks, Memory, ranks};
pub use handover::Handovers;
pub use site_pairs::SitePairs;
pub use stamp::{Format, Spread, Stamp, Use};

/// The history of a few bytes.
#[derive(Clone, Copy, Default)]
pub struct Cell {
    /// The last write, or else what came before `latest` and conflicts with its use.
    earlier: Stamp,
    /// The reads or the atomics since then.
    latest: Stamp,
}

/// The threads of a block that have written the value that an address already had from another thread. Such writes do
/// not race, and whoever is ordered after any one of them reads the same value.
#[derive(Default)]
pub struct Repeats(FxHashMap<(u64, u32), Repeat>);

struct Repeat {
    /// The write that was repeated.
    of: Stamp,
    lanes: Mask,
    time: u32,
}

impl Repeats {
    pub fn clear(&mut self) {
        self.0.clear();
    }
}

/// What all blocks of a launch share.
pub struct Common {
    pub handovers: Handovers,
    pub pairs: SitePairs,
}

/// Judges one warp's access.
pub struct Referee<'a> {
    clocks: &'a Clocks,
    handovers: &'a Handovers,
    pairs: &'a SitePairs,
    repeats: &'a mut Repeats,
    memory: Memory,
    usage: Use,
    /// That of lane 0.
    stamp: Stamp,
    /// The first of the block's stamps, and how many of them lie before its last barrier.
    block_start: u64,
    before_barrier: u64,
}

impl<'a> Referee<'a> {
    pub fn new(
        clocks: &'a Clocks,
        Common { handovers, pairs }: &'a Common,
        repeats: &'a mut Repeats,
        step: Step,
        memory: Memory,
        usage: Use,
    ) -> Self {
        let format = clocks.format;
        let stamp = format.stamp(clocks.block, clocks.time, step.site, step.warp * WARP_SIZE, usage);
        let (block_start, before_barrier) =
            (format.moment(clocks.block, 0), format.moment(0, clocks.last_barrier(memory)));
        Referee { clocks, handovers, pairs, repeats, memory, usage, stamp, block_start, before_barrier }
    }

    /// Notes the reads or atomics of some lanes, and calls `race` with each that has a rival.
    #[inline(always)]
    pub fn read_all(
        &mut self,
        shadow: &mut Shadow,
        lanes: impl Iterator<Item = (usize, u64)>,
        bytes: u64,
        mut race: impl FnMut(usize, Stamp),
    ) {
        shadow.refine(bytes);
        for (lane, address) in lanes {
            let mut rival = None;
            for cell in shadow.cells(address, bytes) {
                if !self.is_old_news(*cell) {
                    rival = self.read(cell, lane, address).or(rival);
                }
            }
            if let Some(rival) = rival {
                race(lane, self.culprit(rival, lane));
            }
        }
    }

    /// Whether so many threads have done the same, safely, that one more changes nothing.
    #[inline(always)]
    fn is_old_news(&self, Cell { earlier, latest }: Cell) -> bool {
        let is_wide = match latest.spread() {
            Spread::Grid => true,
            Spread::Block => self.is_in_block(latest) && !self.is_behind_barrier(latest),
            _ => false,
        };
        let is_safe = earlier.is_none() || (self.is_behind_barrier(earlier) && earlier.spread() != Spread::Grid);
        is_wide && is_safe && latest.is(self.usage) && !self.clocks.has_fences()
    }

    #[inline(always)]
    fn is_behind_barrier(&self, stamp: Stamp) -> bool {
        stamp.0.wrapping_sub(self.block_start) < self.before_barrier
    }

    /// Returns what the access races with.
    #[inline(always)]
    fn read(&mut self, cell: &mut Cell, lane: usize, address: u64) -> Option<Stamp> {
        let (own, Cell { earlier, latest }) = (self.stamp.for_lane(lane), *cell);
        let is_safe =
            earlier.is(self.usage) || self.follows(earlier, own) || self.follows_repeat(earlier, own, address);
        let mut rival = (!is_safe).then_some(earlier);
        if latest.is(self.usage) {
            let merged = self.merge(latest, own);
            // Cores that read the same word would otherwise fight over its cell.
            if merged != latest {
                cell.latest = merged;
            }
        } else if latest.is_none() {
            cell.latest = own;
        } else {
            rival = rival.or((!self.follows(latest, own)).then_some(latest));
            *cell = Cell { earlier: latest, latest: own };
        }
        rival
    }

    /// Notes a write, and returns what it races with.
    #[inline(always)]
    pub fn write(&mut self, cell: &mut Cell, lane: usize, address: u64, keeps_value: bool) -> Option<Stamp> {
        let (own, Cell { earlier, latest }) = (self.stamp.for_lane(lane), *cell);
        let follows_earlier = self.follows(earlier, own);
        if keeps_value
            && earlier.is(Use::Write)
            && !latest.is(Use::Atomic)
            && (earlier.is_repeated() || !follows_earlier)
        {
            self.repeat(cell, own, address);
            return None;
        }
        *cell = Cell { earlier: own, latest: Stamp::default() };
        let rival = if self.follows(latest, own) { (!follows_earlier).then_some(earlier) } else { Some(latest) };
        rival.map(|rival| self.culprit(rival, lane))
    }

    /// The rival with one plain site. If its known thread is innocent, it gets the lane's own, which means "another".
    #[cold]
    fn culprit(&self, rival: Stamp, lane: usize) -> Stamp {
        let (format, own) = (self.clocks.format, self.stamp.for_lane(lane));
        let [first, second] = self.pairs.split(format.site(rival));
        if rival.spread() == Spread::Alone || !self.follows(rival.alone(), own) {
            return format.with_site(rival, first);
        }
        format.stamp(self.clocks.block, format.time(rival), second, own.thread(), Use::Read).spread_to(rival.spread())
    }

    /// Like a read, a repeated write conflicts only with a later change.
    fn repeat(&mut self, cell: &mut Cell, own: Stamp, address: u64) {
        let (of, as_read) = (cell.earlier.repeated(), own.with_use(Use::Read));
        *cell = Cell {
            earlier: of,
            latest: if cell.latest.is_none() { as_read } else { self.merge(cell.latest, as_read) },
        };
        let fresh = || Repeat { of, lanes: 0, time: self.clocks.time };
        let repeat = self.repeats.0.entry((self.key(address), own.thread() / WARP_SIZE)).or_insert_with(fresh);
        if repeat.of != of {
            *repeat = fresh();
        }
        repeat.lanes |= 1 << (own.thread() % WARP_SIZE);
    }

    fn key(&self, address: u64) -> u64 {
        address << 1 | self.memory as u64
    }

    #[inline(never)]
    fn follows_repeat(&self, write: Stamp, own: Stamp, address: u64) -> bool {
        let warps = if write.is_repeated() { 0..LANES as u32 } else { 0..0 };
        warps.into_iter().any(|warp| {
            let repeat = self.repeats.0.get(&(self.key(address), warp)).filter(|repeat| repeat.of == write);
            repeat.is_some_and(|&Repeat { lanes, time, .. }| {
                let first = self.clocks.format.stamp(self.clocks.block, time, 0, warp * WARP_SIZE, Use::Write);
                warploom_interp::lanes_of(lanes).any(|lane| self.follows(first.for_lane(lane), own))
            })
        })
    }

    /// One stamp for two accesses that do not conflict.
    #[inline(always)]
    fn merge(&self, old: Stamp, own: Stamp) -> Stamp {
        if self.follows(old, own) {
            return own;
        }
        let spread = match old.thread() / WARP_SIZE == own.thread() / WARP_SIZE {
            _ if !self.is_in_block(old) => Spread::Grid,
            true => Spread::Warp,
            false => Spread::Block,
        };
        let (format, wider) = (self.clocks.format, old.spread_to(spread));
        let [site, own_site] = [old, own].map(|stamp| format.site(stamp));
        if wider == old || site == own_site { wider } else { format.with_site(wider, self.pairs.join(site, own_site)) }
    }

    #[inline(always)]
    fn is_in_block(&self, stamp: Stamp) -> bool {
        self.clocks.format.block(stamp) == self.clocks.format.block(self.stamp)
    }

    /// Whether all accesses that `old` stands for are ordered before `own`. Only one of their threads is known, so any
    /// means of order that reaches as far as the others is taken to have included them.
    #[inline(always)]
    fn follows(&self, old: Stamp, own: Stamp) -> bool {
        let spread = old.spread();
        let is_behind_barrier = self.is_behind_barrier(old);
        if old.is_none() || (is_behind_barrier && spread != Spread::Grid) {
            return true;
        }
        let (time, thread) = (self.clocks.format.time(old), own.thread());
        let is_same_warp = self.is_in_block(old) && old.thread() / WARP_SIZE == thread / WARP_SIZE;
        let has_met = is_same_warp && time < self.clocks.last_meeting(thread, old.thread());
        let is_own = is_same_warp && old.thread() == thread;
        if (has_met && spread <= Spread::Warp) || (is_own && spread == Spread::Alone) {
            return true;
        }
        !self.clocks.knowledge(thread).is_empty()
            && (is_behind_barrier || has_met || is_own || self.has_acquired(old, thread))
    }

    #[inline(never)]
    fn has_acquired(&self, old: Stamp, thread: u32) -> bool {
        let (format, known) = (self.clocks.format, self.clocks.knowledge(thread));
        self.handovers.covers(known, format.block(old), old.thread(), format.time(old), !self.is_in_block(old))
    }
}
