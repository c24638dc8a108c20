//! The order that a fence and an atomic give: a thread *releases* what it has fenced, and one that then reads the same
//! place *acquires* it.
//!
//! Exact clocks would grow with the number of threads. Here a thread only knows the number of the latest release that
//! it has heard of, and a hash of the places that it has heard from. That may see an order where there is none, but
//! misses none that there is, so correct code is never blamed.

use std::sync::atomic::{AtomicU64, Ordering};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use warploom_ir::WARP_SIZE;

const PLACES: usize = 1024;
/// A search that finds nothing among so many releases gives the benefit of the doubt.
const MOST_SEARCHED: usize = 2048;
/// Later ones are not kept, and whoever has heard of one of them gets that benefit too.
const MOST_RELEASES: u64 = 1 << 20;

/// A set of releases: those up to a number that were made at any of some places.
#[derive(Clone, Copy, Default)]
pub struct Knowledge {
    latest: u64,
    places: u64,
}

fn bit(place: u64) -> u64 {
    1 << (place % 64)
}

impl Knowledge {
    #[inline(always)]
    pub fn is_empty(self) -> bool {
        self.places == 0
    }

    pub fn join(self, other: Knowledge) -> Knowledge {
        Knowledge { latest: self.latest.max(other.latest), places: self.places | other.places }
    }

    pub fn has_place(self, place: u64) -> bool {
        self.places & bit(place) != 0
    }

    pub fn at(self, place: u64) -> Knowledge {
        Knowledge { places: self.places & bit(place), ..self }
    }
}

/// The times before which a fence covers the accesses of its thread, its warp and its block.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Fenced {
    pub thread: u32,
    pub warp: u32,
    pub block: u32,
}

pub struct Release {
    pub thread: u32,
    pub time: u32,
    /// As seen from its own block, and from others.
    pub fenced: [Fenced; 2],
}

impl Release {
    fn covers(&self, thread: u32, time: u32, from_other_block: bool) -> bool {
        let fenced = self.fenced[usize::from(from_other_block)];
        time < fenced.block
            || (time < fenced.warp && thread / WARP_SIZE == self.thread / WARP_SIZE)
            || (time < fenced.thread && thread == self.thread)
    }
}

/// All releases of one launch.
pub struct Handovers {
    count: AtomicU64,
    /// By block, in the order of time. Each comes with the set that holds just itself.
    releases: RwLock<FxHashMap<u64, Vec<(Release, Knowledge)>>>,
    /// The knowledge that a read of each place gives.
    places: Vec<[AtomicU64; 2]>,
}

impl Handovers {
    pub fn new(has_fences: bool) -> Handovers {
        let places = (0..if has_fences { PLACES } else { 0 }).map(|_| Default::default()).collect();
        Handovers { count: AtomicU64::new(0), releases: RwLock::default(), places }
    }

    /// A number for an address. Neighbouring words never share one, and those that are a page apart rarely do.
    pub fn place(address: u64) -> u64 {
        (address / 4).wrapping_add((address / 4096).wrapping_mul(0x9e37_79b9_7f4a_7c15) >> 32) % PLACES as u64
    }

    pub(super) fn record(&self, block: u64, release: Release, place: u64) -> Knowledge {
        let itself = Knowledge { latest: self.count.fetch_add(1, Ordering::SeqCst) + 1, places: bit(place) };
        if itself.latest <= MOST_RELEASES {
            self.releases.write().entry(block).or_default().push((release, itself));
        }
        itself
    }

    pub(super) fn publish(&self, place: u64, knowledge: Knowledge) {
        if !knowledge.is_empty() {
            let [latest, places] = &self.places[place as usize];
            latest.fetch_max(knowledge.latest, Ordering::SeqCst);
            places.fetch_or(knowledge.places, Ordering::SeqCst);
        }
    }

    pub(super) fn published(&self, place: u64) -> Knowledge {
        let [latest, places] = self.places[place as usize].each_ref().map(|word| word.load(Ordering::SeqCst));
        Knowledge { latest, places }
    }

    /// Whether a known release covers what a thread of a block did at a time.
    pub(super) fn covers(&self, known: Knowledge, block: u64, thread: u32, time: u32, from_other_block: bool) -> bool {
        if known.latest > MOST_RELEASES {
            return true;
        }
        let releases = self.releases.read();
        let Some(releases) = releases.get(&block) else { return false };
        let later = &releases[releases.partition_point(|(release, _)| release.time <= time)..];
        let heard_of = later.iter().take_while(|(_, itself)| itself.latest <= known.latest);
        heard_of.enumerate().any(|(searched, (release, itself))| {
            searched == MOST_SEARCHED
                || (known.places & itself.places != 0 && release.covers(thread, time, from_other_block))
        })
    }
}
