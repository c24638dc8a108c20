//! L'Ecuyer's MRG32k3a: the difference of two linear recurrences.

use std::array::from_fn;
use std::sync::LazyLock;

use super::distribution::Source;
use super::lanes::Lane;

const MODULI: [u64; 2] = [4_294_967_087, 4_294_944_443];
/// Of each recurrence, for its oldest value first.
const FACTORS: [[u64; 3]; 2] = [[MODULI[0] - 810_728, 1_403_580, 0], [MODULI[1] - 1_370_589, 0, 527_612]];
/// Subsequences are 2 to this power apart.
const SUBSEQUENCE_BITS: u32 = 76;

type Matrix = [[u64; 3]; 3];

#[derive(Clone, Copy)]
pub struct Mrg([[u64; 3]; 2]);

#[inline]
fn dot(a: [u64; 3], b: [u64; 3], modulus: u64) -> u64 {
    (0..3).map(|index| a[index] * b[index] % modulus).sum::<u64>() % modulus
}

/// The matrices that take both recurrences 1, 2, 4... steps ahead.
static JUMPS: LazyLock<Vec<[Matrix; 2]>> = LazyLock::new(|| {
    let square = |matrix: Matrix, modulus| matrix.map(|row| from_fn(|j| dot(row, matrix.map(|row| row[j]), modulus)));
    let step = FACTORS.map(|factors| [[0, 1, 0], [0, 0, 1], factors]);
    let all = std::iter::successors(Some(step), |pair| Some(from_fn(|part| square(pair[part], MODULI[part]))));
    all.take(SUBSEQUENCE_BITS as usize + 1).collect()
});

impl Mrg {
    fn jumped(self, power: u32) -> Self {
        Self(from_fn(|part| JUMPS[power as usize][part].map(|row| dot(row, self.0[part], MODULI[part]))))
    }

    /// From 1 to the first modulus.
    fn next(&mut self) -> f64 {
        let [first, second] = [0, 1].map(|part| dot(FACTORS[part], self.0[part], MODULI[part]));
        self.0 = [[self.0[0][1], self.0[0][2], first], [self.0[1][1], self.0[1][2], second]];
        (if first > second { first - second } else { first + MODULI[0] - second }) as f64
    }
}

impl Source for Mrg {
    fn bits(&mut self) -> u32 {
        (self.next() * 1.000_000_048_662) as u32
    }

    fn float(&mut self) -> f32 {
        self.double() as f32
    }

    fn double(&mut self) -> f64 {
        self.next() * (1.0 / MODULI[0] as f64)
    }
}

impl Lane for Mrg {
    const COUNT: usize = 81_920;

    fn seeded(seed: u64, steps: u64) -> Self {
        let [low, high] =
            if seed == 0 { [1; 2] } else { [(seed ^ 0x5555_5555) & 0xffff_ffff, (seed >> 32) ^ 0xaaaa_aaaa] };
        let factors = [[low, high, low], [high, low, high]];
        let start = Self(from_fn(|part| factors[part].map(|factor| 12_345 * factor % MODULI[part])));
        (0..64).filter(|power| steps >> power & 1 == 1).fold(start, Self::jumped)
    }

    fn in_next_subsequence(self) -> Self {
        self.jumped(SUBSEQUENCE_BITS)
    }
}
