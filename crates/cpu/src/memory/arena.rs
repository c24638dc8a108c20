//! One reservation of address space that holds the memory of all CPU devices.
//!
//! A large buffer gets a region of its own, between gaps that fault. Small ones share regions, as they share pages
//! on a GPU, so that their number is not bound by the system's limit on mappings.

use std::collections::HashMap;
use std::ops::Range;

use warploom_runtime::Address;

use super::ranges::{FreeRanges, Quarantine};
use crate::machine;
use crate::mapping::{Access, Mapping};

const HUGE_PAGE: u64 = 2 << 20;
/// What a GPU's allocations are aligned to in practice.
const GRANULE: u64 = 512;
/// Open memory on both sides of a region's contents. Programs that read a little too far work on a GPU, too.
const SLACK: u64 = 64 << 10;
/// Buffers that a kernel walks in step start this far apart, modulo the periods of the L1 and L2 cache sets.
const COLOUR_STEP: u64 = 11 * GRANULE;
const COLOUR_PERIOD: u64 = 64 << 10;
const SMALLEST_COLOURED: u64 = 16 << 10;
/// A region takes two of the 65,530 mappings that a process has by default.
const MOST_REGIONS: u64 = 8192;
const SMALL_BUFFERS_PER_REGION: u64 = 8;
const SMALL_QUARANTINE_BYTES: u64 = 4 << 20;
const PREFERRED_RESERVATION: u64 = 4 << 40;

pub struct Arena {
    regions: Regions,
    /// The size up to which buffers share a region.
    small_limit: u64,
    small_free: FreeRanges,
    small_quarantine: Quarantine,
    /// The regions that small buffers share, by the usable range of each.
    shared_regions: HashMap<Range<Address>, Range<Address>>,
    /// The region or the part of one that each buffer holds.
    buffers: HashMap<Address, Holding>,
    colour: u64,
}

enum Holding {
    Region(Range<Address>),
    Part(Range<Address>),
}

impl Arena {
    /// `capacity` is the most that will be allocated at one time.
    pub fn new(capacity: u64) -> Option<Self> {
        // Under `ulimit -v` the host needs its half.
        let limit = machine::address_space_limit().map_or(u64::MAX, |limit| limit / 2);
        Self::within(capacity.saturating_mul(4).max(PREFERRED_RESERVATION).min(limit), capacity)
    }

    fn within(reservation: u64, capacity: u64) -> Option<Self> {
        let regions = Regions::reserve(reservation)?;
        Some(Self {
            small_limit: (capacity.min(regions.bytes()) / MOST_REGIONS).max(HUGE_PAGE),
            regions,
            small_free: FreeRanges::default(),
            small_quarantine: Quarantine::default(),
            shared_regions: HashMap::new(),
            buffers: HashMap::new(),
            colour: 0,
        })
    }

    pub fn range(&self) -> Range<Address> {
        self.regions.mapping.range()
    }

    pub fn allocate(&mut self, bytes: u64) -> Option<Address> {
        if bytes > self.regions.bytes() {
            return None;
        }
        let (address, holding) = self.place(bytes).or_else(|| {
            self.release_small(0);
            self.place(bytes)
        })?;
        self.buffers.insert(address, holding);
        Some(address)
    }

    /// Gives even a small buffer a region of its own, while the system's limit on mappings allows. Others get a gap
    /// at least.
    pub fn allocate_apart(&mut self, bytes: u64) -> Option<Address> {
        let has_room = (self.buffers.len() as u64) < 2 * MOST_REGIONS && bytes <= self.small_limit;
        let Some(region) = has_room.then(|| self.regions.open(bytes)).flatten() else {
            return self.allocate(bytes.checked_add(GRANULE)?);
        };
        let address = region.start;
        self.buffers.insert(address, Holding::Region(region));
        Some(address)
    }

    /// Whether a buffer of this size holds zeros when it is allocated.
    pub fn is_zeroed(&self, bytes: u64) -> bool {
        bytes > self.small_limit
    }

    pub fn free(&mut self, address: Address) {
        match self.buffers.remove(&address).expect("only allocated addresses are freed") {
            Holding::Region(region) => self.regions.close(region),
            Holding::Part(part) => {
                self.small_quarantine.push(part);
                self.release_small(SMALL_QUARANTINE_BYTES);
            }
        }
    }

    fn place(&mut self, bytes: u64) -> Option<(Address, Holding)> {
        if bytes > self.small_limit {
            self.colour = (self.colour + COLOUR_STEP) % COLOUR_PERIOD;
            let region = self.regions.open(SLACK + self.colour + bytes + SLACK)?;
            return Some((region.start + SLACK + self.colour, Holding::Region(region)));
        }
        let padded = match bytes {
            ..SMALLEST_COLOURED => bytes.max(1).next_multiple_of(GRANULE),
            _ => bytes.next_multiple_of(4096) + COLOUR_STEP,
        };
        let part = self.small_free.take(padded).or_else(|| {
            self.add_shared_region()?;
            self.small_free.take(padded)
        })?;
        Some((part.start, Holding::Part(part)))
    }

    fn add_shared_region(&mut self) -> Option<()> {
        let bytes = (self.small_limit * SMALL_BUFFERS_PER_REGION).next_multiple_of(HUGE_PAGE);
        let region = self.regions.open(bytes)?;
        let usable = region.start + SLACK..region.start + bytes - SLACK;
        self.small_free.give(usable.clone());
        self.shared_regions.insert(usable, region);
        Some(())
    }

    /// Ends the quarantine of all but `keep_bytes`, and closes the shared regions that fall empty, but for the last.
    fn release_small(&mut self, keep_bytes: u64) {
        while let Some(part) = self.small_quarantine.pop_above(keep_bytes) {
            let joined = self.small_free.give(part);
            if self.shared_regions.len() > 1
                && let Some(region) = self.shared_regions.remove(&joined)
            {
                self.small_free.remove(joined);
                self.regions.close(region);
            }
        }
    }
}

/// Hands out open memory that starts at a huge page and is followed by a gap.
struct Regions {
    mapping: Mapping,
    free: FreeRanges,
    quarantine: Quarantine,
    gap: u64,
}

impl Regions {
    /// Reserves `bytes`, or the largest fraction of it that the system grants.
    fn reserve(bytes: u64) -> Option<Self> {
        let sizes = std::iter::successors(Some(bytes), |bytes| Some(bytes / 2));
        let mapping =
            sizes.take_while(|&bytes| bytes >= 16 * HUGE_PAGE).find_map(|bytes| Mapping::reserve(bytes).ok())?;
        let Range { start, end } = mapping.range();
        // In a full reservation, no 32-bit index reaches from a buffer across these margins into the host's memory.
        let margin = (end - start) / 64;
        let mut free = FreeRanges::default();
        free.give((start + margin).next_multiple_of(HUGE_PAGE)..(end - margin) / HUGE_PAGE * HUGE_PAGE);
        let gap = ((end - start) / (4 * MOST_REGIONS)).max(SLACK);
        Some(Self { mapping, free, quarantine: Quarantine::default(), gap })
    }

    fn bytes(&self) -> u64 {
        self.mapping.range().end - self.mapping.range().start
    }

    /// The result includes the gap.
    fn open(&mut self, bytes: u64) -> Option<Range<Address>> {
        // A last huge page that would stay mostly empty is left to small pages.
        let unit = if bytes % HUGE_PAGE > HUGE_PAGE / 2 { HUGE_PAGE } else { machine::page_bytes() };
        let open_bytes = bytes.next_multiple_of(unit);
        let region_bytes = (open_bytes + self.gap).next_multiple_of(HUGE_PAGE);
        let region = self.free.take(region_bytes).or_else(|| {
            self.release(0);
            self.free.take(region_bytes)
        })?;
        let open = region.start..region.start + open_bytes;
        if self.mapping.open(open.clone(), Access::ReadWrite).is_err() {
            self.free.give(region);
            return None;
        }
        self.mapping.prefer_huge_pages(open);
        Some(region)
    }

    fn close(&mut self, region: Range<Address>) {
        self.mapping.close(region.clone());
        self.quarantine.push(region);
        self.release(self.bytes() / 8);
    }

    fn release(&mut self, keep_bytes: u64) {
        while let Some(region) = self.quarantine.pop_above(keep_bytes) {
            self.free.give(region);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeMap, HashSet};

    use super::*;

    const GIB: u64 = 1 << 30;

    /// The mappings of the process that lie in the arena, with whether each is writable.
    fn mappings(arena: &Arena) -> Vec<(Range<Address>, bool)> {
        let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
        let parse = |line: &str| {
            let mut fields = line.split([' ', '-']);
            let mut address = || Address::from_str_radix(fields.next().unwrap(), 16).unwrap();
            (address()..address(), line.contains(" rw"))
        };
        maps.lines().map(parse).filter(|(range, _)| arena.range().contains(&range.start)).collect()
    }

    fn is_open(arena: &Arena, address: Address) -> bool {
        mappings(arena).iter().any(|(range, writable)| *writable && range.contains(&address))
    }

    #[test]
    fn random_buffers_are_aligned_writable_and_apart() {
        let mut random = fastrand::Rng::with_seed(1);
        let mut arena = Arena::within(GIB, GIB).unwrap();
        let mut live = BTreeMap::new();
        for _ in 0..4000 {
            if live.len() > 100 {
                let address = *live.keys().nth(random.usize(..live.len())).unwrap();
                live.remove(&address);
                arena.free(address);
            }
            let scale = random.u32(0..24);
            let bytes = random.u64(1..=1 << scale);
            let address = arena.allocate(bytes).unwrap();
            assert_eq!(address % GRANULE, 0);
            assert!(live.range(..address + bytes).next_back().is_none_or(|(_, &end)| end <= address));
            live.insert(address, address + bytes);
        }
        let open: Vec<_> = mappings(&arena).into_iter().filter(|(_, writable)| *writable).collect();
        assert!(live.iter().all(|(&start, &end)| open.iter().any(|(range, _)| range.start < start && end < range.end)));
    }

    #[test]
    fn many_small_buffers_take_few_mappings_and_give_them_back() {
        let mut arena = Arena::new(GIB).unwrap();
        let buffers: Vec<_> = (0..200_000).map(|index| arena.allocate(4 + index % 2000).unwrap()).collect();
        assert!(mappings(&arena).len() < 50);
        buffers.into_iter().for_each(|address| arena.free(address));
        assert!(arena.shared_regions.len() <= 2);
    }

    #[test]
    fn a_large_buffer_has_gaps_and_is_closed_when_freed() {
        let mut arena = Arena::new(GIB).unwrap();
        let [first, second] = [(); 2].map(|()| arena.allocate(8 << 20).unwrap());
        assert!(is_open(&arena, first) && is_open(&arena, second));
        assert!(!is_open(&arena, first + (12 << 20)) && !is_open(&arena, second - HUGE_PAGE));
        arena.free(first);
        assert!(!is_open(&arena, first));
    }

    #[test]
    fn a_freed_address_is_not_reused_at_once() {
        let mut arena = Arena::new(GIB).unwrap();
        for bytes in [100, 8 << 20] {
            let stale = arena.allocate(bytes).unwrap();
            arena.free(stale);
            assert!((0..50).all(|_| arena.allocate(bytes).unwrap().abs_diff(stale) >= bytes));
        }
    }

    #[test]
    fn a_small_reservation_refuses_and_recovers() {
        let mut arena = Arena::within(128 << 20, GIB).unwrap();
        assert_eq!(arena.allocate(u64::MAX), None);
        for _ in 0..20 {
            let address = arena.allocate(100 << 20).unwrap();
            assert_eq!(arena.allocate(100 << 20), None);
            arena.free(address);
        }
    }

    #[test]
    fn equal_buffers_start_in_different_cache_sets() {
        let mut arena = Arena::new(GIB).unwrap();
        for bytes in [256 << 10, 16 << 20] {
            let starts: HashSet<_> = (0..8).map(|_| arena.allocate(bytes).unwrap() % 4096).collect();
            assert_eq!(starts.len(), 8);
        }
    }
}
