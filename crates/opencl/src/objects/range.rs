//! Index spaces, and their division into work-groups when the program leaves that to the driver.

/// Work-items that run side by side along x. A row of another length leaves lanes idle.
const LANES: usize = 32;
/// Large enough to hide the cost of starting a group, and small enough for its state to stay in the cache.
const PREFERRED_GROUP: usize = 256;
/// Several groups for each compute unit even out their load.
const GROUPS_PER_UNIT: usize = 4;

/// What a choice of groups must respect.
#[derive(Clone, Copy)]
pub struct Bounds {
    pub items: usize,
    pub sides: [usize; 3],
    pub compute_units: usize,
    pub is_gpu: bool,
}

/// Work-items that one launch runs. Unused dimensions have size 1 and offset 0.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Part {
    pub offset: [usize; 3],
    pub global: [usize; 3],
    /// Divides `global`.
    pub local: [usize; 3],
}

/// A group that divides `global`, which has no zero.
pub fn choose_local(global: [usize; 3], bounds: Bounds) -> [usize; 3] {
    let items = global.into_iter().fold(1, usize::saturating_mul);
    let share = (items / (GROUPS_PER_UNIT * bounds.compute_units)).clamp(LANES, PREFERRED_GROUP);
    let target = bounds.items.min(1 << share.ilog2());
    // A GPU starts groups too slowly for small ones to keep it busy.
    let shortest = if bounds.is_gpu && items == global[0] { target } else { LANES };
    let x = choose_row(global[0], shortest, target, bounds.sides[0].min(bounds.items));
    let y = divisors(global[1], bounds.sides[1].min(target / x)).max().unwrap_or(1);
    let z = divisors(global[2], bounds.sides[2].min(target / (x * y))).max().unwrap_or(1);
    [x, y, z]
}

/// The divisor of `width` that wastes the fewest lanes, and among equals the nearest to `target`.
fn choose_row(width: usize, shortest: usize, target: usize, limit: usize) -> usize {
    // A power of two is ideal, and keeps down the number of shapes for which a kernel is compiled.
    let power_of_two = target.min(limit).min(1 << width.trailing_zeros());
    if power_of_two >= shortest && power_of_two.is_power_of_two() {
        return power_of_two;
    }
    let rank = |&row: &usize| (busy_eighths(row), row <= target, std::cmp::Reverse(row.abs_diff(target)));
    divisors(width, limit).max_by_key(rank).unwrap_or(1)
}

/// How full the lanes are, rounded up so that small differences do not count.
fn busy_eighths(row: usize) -> usize {
    (8 * row).div_ceil(row.next_multiple_of(LANES))
}

fn divisors(number: usize, limit: usize) -> impl Iterator<Item = usize> {
    let small = (1..=limit.min(number.isqrt())).filter(move |&divisor| number.is_multiple_of(divisor));
    small.flat_map(move |divisor| [divisor, number / divisor]).filter(move |&divisor| divisor <= limit)
}

impl Part {
    pub fn chosen(offset: [usize; 3], global: [usize; 3], bounds: Bounds) -> Self {
        Self { offset, global, local: choose_local(global, bounds) }
    }

    /// If no divisor of the width fills the lanes, as for a prime: the bulk of the columns in full groups, and the
    /// few others. Only a kernel that cannot observe its groups may be run so.
    pub fn cut(&self, bounds: Bounds) -> Option<[Self; 2]> {
        let [width, height, depth] = self.global;
        if busy_eighths(self.local[0]) > 6 || width < PREFERRED_GROUP || u32::try_from(width).is_err() {
            return None;
        }
        let rest = width % if width < 16 * PREFERRED_GROUP { LANES } else { PREFERRED_GROUP };
        let [x, y, z] = self.offset;
        let bulk = Self::chosen(self.offset, [width - rest, height, depth], bounds);
        let others = Self::chosen([x + width - rest, y, z], [rest.max(1), height, depth], bounds);
        (rest > 0).then_some([bulk, others])
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const BOUNDS: Bounds = Bounds { items: 1024, sides: [1024, 1024, 64], compute_units: 2, is_gpu: false };

    #[test]
    fn common_sizes_get_full_rows() {
        for (global, local) in [
            ([1 << 20, 1, 1], [256, 1, 1]),
            ([1_000_000, 1, 1], [64, 1, 1]),
            ([1920, 1080, 1], [128, 2, 1]),
            ([10_000, 1, 1], [250, 1, 1]),
            ([8, 8, 4096], [8, 8, 4]),
            ([512, 1, 1], [64, 1, 1]),
            ([1021, 1, 1], [1021, 1, 1]),
            ([1, 1, 1], [1, 1, 1]),
        ] {
            assert_eq!(choose_local(global, BOUNDS), local, "{global:?}");
        }
        assert_eq!(choose_local([1_000_000, 1, 1], Bounds { is_gpu: true, ..BOUNDS }), [250, 1, 1]);
    }

    #[test]
    fn a_large_prime_is_cut() {
        let [bulk, rest] = Part::chosen([5, 0, 0], [1_000_003, 1, 1], BOUNDS).cut(BOUNDS).unwrap();
        assert_eq!(bulk, Part { offset: [5, 0, 0], global: [999_936, 1, 1], local: [256, 1, 1] });
        assert_eq!(rest, Part { offset: [999_941, 0, 0], global: [67, 1, 1], local: [67, 1, 1] });
    }

    #[test]
    fn every_choice_is_legal_and_covers_the_range() {
        let mut random = fastrand::Rng::with_seed(3);
        for _ in 0..5000 {
            let bounds = Bounds { items: random.usize(1..=1024), compute_units: random.usize(1..100), ..BOUNDS };
            let global = [20, 10, 8].map(|bits| {
                let most = 1 << random.u32(..=bits);
                random.usize(1..=most)
            });
            let whole = Part::chosen([0; 3], global, bounds);
            let parts = whole.cut(bounds).map_or(vec![whole], Vec::from);
            let mut covered = 0;
            for Part { offset, global, local } in parts {
                assert_eq!(offset, [covered, 0, 0]);
                assert!((0..3).all(|axis| global[axis] % local[axis] == 0 && local[axis] <= bounds.sides[axis]));
                assert!(local.iter().product::<usize>() <= bounds.items);
                covered += global[0];
            }
            assert_eq!(covered, global[0]);
        }
    }
}
