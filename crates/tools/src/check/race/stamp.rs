//! An access in 64 bits: who made it, when and where.

use warploom_interp::Site;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Use {
    Read = 1,
    Atomic = 2,
    Write = 3,
}

impl Use {
    #[inline(always)]
    pub fn conflicts_with(self, other: Use) -> bool {
        self != other || self == Use::Write
    }
}

/// Where the further threads are that have done the same as a stamp's own, with no order among them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Spread {
    Alone,
    Warp,
    Block,
    Grid,
}

/// From the top: block, time, site, thread, whether the same value was written again, spread and use. Zero is none.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Stamp(pub(super) u64);

const SPREAD_SHIFT: u32 = 2;
const REPEATED: u64 = 1 << 4;
const THREAD_SHIFT: u32 = 5;
const SITE_SHIFT: u32 = 15;

impl Stamp {
    #[inline(always)]
    pub fn is_none(self) -> bool {
        self.0 == 0
    }

    #[inline(always)]
    pub fn is(self, usage: Use) -> bool {
        self.0 & 3 == usage as u64
    }

    #[inline(always)]
    pub fn with_use(self, usage: Use) -> Stamp {
        Stamp(self.0 & !3 | usage as u64)
    }

    #[inline(always)]
    pub fn spread(self) -> Spread {
        match self.0 >> SPREAD_SHIFT & 3 {
            0 => Spread::Alone,
            1 => Spread::Warp,
            2 => Spread::Block,
            _ => Spread::Grid,
        }
    }

    #[inline(always)]
    pub fn spread_to(self, spread: Spread) -> Stamp {
        Stamp(self.0 & !(3 << SPREAD_SHIFT) | (spread.max(self.spread()) as u64) << SPREAD_SHIFT)
    }

    pub fn alone(self) -> Stamp {
        Stamp(self.0 & !(3 << SPREAD_SHIFT))
    }

    pub fn is_repeated(self) -> bool {
        self.0 & REPEATED != 0
    }

    pub fn repeated(self) -> Stamp {
        Stamp(self.0 | REPEATED)
    }

    /// The rank in the block.
    #[inline(always)]
    pub fn thread(self) -> u32 {
        (self.0 >> THREAD_SHIFT) as u32 % (1 << (SITE_SHIFT - THREAD_SHIFT))
    }

    /// The stamp of a later thread.
    #[inline(always)]
    pub fn for_lane(self, lane: usize) -> Stamp {
        Stamp(self.0 + ((lane as u64) << THREAD_SHIFT))
    }
}

/// How one launch shares out the upper bits. Time gets what sites and blocks leave.
#[derive(Clone, Copy, Default)]
pub struct Format {
    time_shift: u32,
    block_shift: u32,
}

impl Format {
    pub fn new(sites: u32, blocks: u64) -> Format {
        let time_shift = SITE_SHIFT + sites.max(1).ilog2() + 1;
        Format { time_shift, block_shift: (63 - blocks.max(1).ilog2()).clamp(time_shift + 1, time_shift + 31) }
    }

    /// The first time that does not fit.
    pub fn end_of_time(self) -> u32 {
        1 << (self.block_shift - self.time_shift)
    }

    /// The stamps of a block up to a time are the numbers from `moment(block, 0)` up to this one.
    #[inline(always)]
    pub fn moment(self, block: u64, time: u32) -> u64 {
        (block << self.block_shift).wrapping_add(u64::from(time) << self.time_shift)
    }

    pub fn stamp(self, block: u64, time: u32, site: Site, thread: u32, usage: Use) -> Stamp {
        let rest = u64::from(site) << SITE_SHIFT | u64::from(thread) << THREAD_SHIFT | usage as u64;
        Stamp(self.moment(block, time.min(self.end_of_time() - 1)) | rest)
    }

    #[inline(always)]
    pub fn block(self, stamp: Stamp) -> u64 {
        stamp.0 >> self.block_shift
    }

    #[inline(always)]
    pub fn time(self, stamp: Stamp) -> u32 {
        (stamp.0 >> self.time_shift) as u32 & (self.end_of_time() - 1)
    }

    pub fn with_site(self, stamp: Stamp, site: Site) -> Stamp {
        Stamp(stamp.0 ^ u64::from(self.site(stamp) ^ site) << SITE_SHIFT)
    }

    /// It may be the number of a [pair](super::SitePairs).
    #[inline(always)]
    pub fn site(self, stamp: Stamp) -> Site {
        ((stamp.0 & ((1 << self.time_shift) - 1)) >> SITE_SHIFT) as Site
    }
}
