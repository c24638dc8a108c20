//! What one warp's access costs on an H100.

use warploom_interp::{LANES, Mask, lanes_of};
use warploom_report::profile::SECTOR_BYTES;

const BANKS: usize = 32;
const BANK_BYTES: u32 = 4;
/// What shared memory delivers in one wavefront.
pub const ROW_BYTES: u32 = BANKS as u32 * BANK_BYTES;
pub const WIDEST_BYTES: u32 = 16;

/// At least one lane is active, and each address is aligned to `bytes`.
#[derive(Clone, Copy)]
pub struct Request<'a> {
    pub lanes: Mask,
    pub addresses: &'a [u64; LANES],
    pub bytes: u32,
}

/// In sectors or wavefronts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Cost {
    pub actual: u32,
    /// With the best layout of the same data.
    pub least: u32,
}

impl Cost {
    pub fn excess(self) -> u32 {
        self.actual - self.least
    }
}

impl Request<'_> {
    pub fn sectors(&self) -> Cost {
        self.with_sorted(|sorted| {
            let (mut elements, mut sectors) = (1, 1);
            for pair in sorted.windows(2) {
                elements += u32::from(pair[0] != pair[1]);
                sectors += u32::from(pair[0] ^ pair[1] >= SECTOR_BYTES.into());
            }
            let actual = sectors * self.bytes.div_ceil(SECTOR_BYTES);
            Cost { actual, least: (elements * self.bytes).div_ceil(SECTOR_BYTES).min(actual) }
        })
    }

    /// How many consecutive lanes shared memory serves together.
    pub fn lanes_per_group(&self, is_load: bool) -> u32 {
        let lanes = ROW_BYTES / self.unit_bytes();
        let is_paired = || self.shares_with_partner(1) || self.shares_with_partner(2);
        if lanes < LANES as u32 && is_load && is_paired() { 2 * lanes } else { lanes }
    }

    pub fn wavefronts(&self, is_load: bool) -> Cost {
        let size = self.lanes_per_group(is_load);
        let first_group = Mask::MAX >> (LANES as u32 - size);
        let groups = (0..LANES as u32).step_by(size as usize).map(|start| self.lanes & first_group << start);
        groups.filter(|&lanes| lanes != 0).fold(Cost::default(), |cost, lanes| Cost {
            actual: cost.actual + Request { lanes, ..*self }.deepest_bank(),
            least: cost.least + 1,
        })
    }

    pub fn distinct_addresses(&self) -> u32 {
        self.with_sorted(|sorted| sorted.chunk_by(u64::eq).count() as u32)
    }

    pub fn most_lanes_on_one_address(&self) -> u32 {
        self.with_sorted(|sorted| sorted.chunk_by(u64::eq).map(<[_]>::len).max().unwrap_or(1) as u32)
    }

    /// The distance from the first active lane to the next one that lies elsewhere.
    pub fn stride(&self) -> u64 {
        let first = self.addresses[self.lanes.trailing_zeros() as usize];
        lanes_of(self.lanes).map(|lane| self.addresses[lane].abs_diff(first)).find(|&bytes| bytes != 0).unwrap_or(0)
    }

    /// An aligned element takes whole banks, so two of them collide in all of their banks or in none.
    fn unit_bytes(&self) -> u32 {
        self.bytes.next_power_of_two().clamp(BANK_BYTES, WIDEST_BYTES)
    }

    fn shares_with_partner(&self, flip: usize) -> bool {
        let is_idle = |lane: usize| self.lanes >> lane & 1 == 0;
        lanes_of(self.lanes).all(|lane| is_idle(lane ^ flip) || self.addresses[lane] == self.addresses[lane ^ flip])
    }

    /// The most distinct words that the lanes need from one bank.
    fn deepest_bank(&self) -> u32 {
        let keep = !(self.unit_bytes() - 1);
        let unit = |address: u64| address as u32 & keep;
        let bank = |unit: u32| (unit / BANK_BYTES) as usize % BANKS;
        // Most requests have no conflict, which shows without sorting.
        let mut latest = [0; BANKS];
        let units = || lanes_of(self.lanes).map(|lane| unit(self.addresses[lane]));
        units().for_each(|unit| latest[bank(unit)] = unit);
        if units().all(|unit| latest[bank(unit)] == unit) {
            return 1;
        }
        self.with_sorted(|sorted| {
            let mut depths = [0; BANKS];
            sorted.chunk_by(|&a, &b| unit(a) == unit(b)).for_each(|same| depths[bank(unit(same[0]))] += 1);
            depths.into_iter().max().unwrap_or(1)
        })
    }

    /// Passes on the addresses of the active lanes, in ascending order.
    #[inline]
    fn with_sorted<R>(&self, read: impl FnOnce(&[u64]) -> R) -> R {
        if self.lanes == Mask::MAX && self.addresses.is_sorted() {
            return read(self.addresses);
        }
        let (mut active, mut count) = ([0; LANES], 0);
        for lane in lanes_of(self.lanes) {
            active[count] = self.addresses[lane];
            count += 1;
        }
        active[..count].sort_unstable();
        read(&active[..count])
    }
}

#[cfg(test)]
mod tests {
    use warploom_interp::mask_where;

    use super::*;

    #[test]
    fn costs_are_those_that_an_h100_counted() {
        let rows: Vec<_> = include_str!("../../testdata/h100_patterns.csv").lines().skip(1).collect();
        assert_eq!(rows.len(), 304);
        for row in rows {
            let fields: Vec<_> = row.split(',').collect();
            let bytes: u32 = fields[0].parse().unwrap();
            let elements: Vec<Option<u64>> = fields[1].split(' ').map(|element| element.parse().ok()).collect();
            let addresses = &std::array::from_fn(|lane| elements[lane].map_or(12345, |at| at * u64::from(bytes)));
            let request = Request { lanes: mask_where(|lane| elements[lane].is_some()), addresses, bytes };

            let (sectors, load, store) =
                (request.sectors().actual, request.wavefronts(true), request.wavefronts(false));
            let measured: Vec<u32> = fields[2..].iter().map(|count| count.parse().unwrap()).collect();
            assert_eq!(
                [sectors, sectors, load.actual, store.actual, load.excess(), store.excess()],
                *measured,
                "{row}"
            );
        }
    }

    #[test]
    fn idle_lanes_take_no_part_in_collisions_and_strides() {
        let addresses = &std::array::from_fn(|lane| lane as u64 / 4 * 64);
        let request = Request { lanes: 0b1110_0110, addresses, bytes: 4 };
        assert_eq!((request.distinct_addresses(), request.most_lanes_on_one_address(), request.stride()), (2, 3, 64));
        assert_eq!(request.sectors(), Cost { actual: 2, least: 1 });
    }
}
