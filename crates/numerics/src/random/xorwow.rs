//! Marsaglia's XORWOW: a shift register of 160 bits, plus a counter.

use std::sync::LazyLock;

use super::distribution::Source;
use super::lanes::Lane;

const COUNTER_STEP: u32 = 362_437;
/// Subsequences are 2 to this power apart.
const SUBSEQUENCE_BITS: usize = 67;

/// The table that kernels use too.
static JUMPS: LazyLock<Vec<u32>> = LazyLock::new(|| {
    let table = include_str!("../../../toolchain/device/cuda/tables/xorwow_jumps.def");
    table.split("0x").skip(1).map(|text| u32::from_str_radix(&text[..8], 16).expect("eight hex digits")).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Xorwow {
    register: [u32; 5],
    counter: u32,
}

impl Xorwow {
    /// Takes the register `2^power` steps ahead.
    fn jump(&mut self, power: usize) {
        let (mut walker, mut sum) = (*self, [0; 5]);
        for is_set in JUMPS[power * 5..][..5].iter().flat_map(|word| (0..32).map(move |bit| word >> bit & 1)) {
            sum.iter_mut().zip(walker.register).for_each(|(sum, word)| *sum ^= word * is_set);
            walker.bits();
        }
        self.register = sum;
    }
}

impl Source for Xorwow {
    fn bits(&mut self) -> u32 {
        let [oldest, a, b, c, newest] = self.register;
        let mixed = oldest ^ (oldest >> 2);
        self.register = [a, b, c, newest, newest ^ (newest << 4) ^ mixed ^ (mixed << 1)];
        self.counter = self.counter.wrapping_add(COUNTER_STEP);
        self.register[4].wrapping_add(self.counter)
    }
}

impl Lane for Xorwow {
    const COUNT: usize = 4096;

    fn seeded(seed: u64, steps: u64) -> Self {
        let low = (seed as u32 ^ 0xaad2_6b49).wrapping_mul(1_099_087_573);
        let high = ((seed >> 32) as u32 ^ 0xf7dc_efdd).wrapping_mul(2_591_861_531);
        let register = [
            low.wrapping_add(123_456_789),
            low ^ 362_436_069,
            high.wrapping_add(521_288_629),
            high ^ 88_675_123,
            low.wrapping_add(5_783_321),
        ];
        let counter =
            [low, high, COUNTER_STEP.wrapping_mul(steps as u32)].into_iter().fold(6_615_241, u32::wrapping_add);
        let mut state = Self { register, counter };
        (0..64).filter(|power| steps >> power & 1 == 1).for_each(|power| state.jump(power));
        state
    }

    fn in_next_subsequence(mut self) -> Self {
        self.jump(SUBSEQUENCE_BITS);
        self
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// By induction, this proves the whole table.
    #[test]
    fn each_jump_is_twice_the_one_before() {
        let start = Xorwow::seeded(7, 0);
        let after = |powers: &[usize]| {
            let mut state = start;
            powers.iter().for_each(|&power| state.jump(power));
            state.register
        };
        let mut stepped = start;
        stepped.bits();
        assert_eq!(after(&[0]), stepped.register);
        assert_eq!(JUMPS.len(), 5 * (SUBSEQUENCE_BITS + 64));
        (1..JUMPS.len() / 5).for_each(|power| assert_eq!(after(&[power]), after(&[power - 1; 2]), "row {power}"));
    }
}
