//! Numbers for pairs of sites, so that one stamp can name two reads.
//!
//! A stamp that stands for several threads knows only the first of them. A write by that very thread races with the read
//! of another, which may stand on another line.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use warploom_interp::Site;

const SLOTS: u32 = 1024;
const MOST_PROBES: u32 = 16;

/// A hash table that only grows. A pair's number is that of its slot, counted on from the kernel's own sites.
pub struct SitePairs {
    sites: u32,
    slots: OnceLock<Box<[AtomicU64]>>,
}

impl SitePairs {
    pub fn new(sites: u32) -> Self {
        Self { sites, slots: OnceLock::new() }
    }

    fn slot_count(&self) -> u32 {
        self.sites.next_power_of_two().min(SLOTS)
    }

    /// The first number that is neither a site nor a pair.
    pub fn end(&self) -> u32 {
        self.sites + self.slot_count()
    }

    /// The number for the first site of `old`, with `second`. Without room for it, that is `old`.
    #[inline(never)]
    pub fn join(&self, old: Site, second: Site) -> Site {
        let [first, _] = self.split(old);
        if first == second {
            return first;
        }
        let slots = self.slots.get_or_init(|| (0..self.slot_count()).map(|_| 0.into()).collect());
        let pair = u64::from(first) << 32 | u64::from(second);
        let holds_pair = |&index: &u32| {
            let slot = &slots[index as usize];
            let found = match slot.load(Ordering::Relaxed) {
                0 => slot.compare_exchange(0, pair, Ordering::Relaxed, Ordering::Relaxed).err().unwrap_or(pair),
                taken => taken,
            };
            found == pair
        };
        let start = first.wrapping_mul(31).wrapping_add(second);
        let mut probes = (0..MOST_PROBES).map(|step| start.wrapping_add(step) % slots.len() as u32);
        probes.find(holds_pair).map_or(old, |index| self.sites + index)
    }

    /// A plain site is a pair with itself.
    pub fn split(&self, number: Site) -> [Site; 2] {
        let slot = number.checked_sub(self.sites).and_then(|index| self.slots.get()?.get(index as usize));
        slot.map(|slot| slot.load(Ordering::Relaxed)).map_or([number; 2], |pair| [(pair >> 32) as Site, pair as Site])
    }
}
