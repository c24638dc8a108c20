//! Philox4x32-10 of Salmon and others: each block of four words is a hash of its counter.

use super::distribution::{Output, Sampler, Source};
use crate::Workers;

/// They take turns to give four results each.
const SUBSEQUENCES: u64 = 65_536;

struct Philox {
    key: u64,
    /// The subsequence is its upper half.
    counter: u128,
    block: [u32; 4],
    used: usize,
}

impl Source for Philox {
    fn bits(&mut self) -> u32 {
        if self.used == 4 {
            (self.block, self.used) = (hash(self.counter, self.key), 0);
            self.counter += 1;
        }
        self.used += 1;
        self.block[self.used - 1]
    }
}

fn hash(counter: u128, key: u64) -> [u32; 4] {
    let mut words = [0, 32, 64, 96].map(|shift| (counter >> shift) as u32);
    let mut key = [key as u32, (key >> 32) as u32];
    for _ in 0..10 {
        let [low, high] = [u64::from(words[0]) * 0xd251_1f53, u64::from(words[2]) * 0xcd9e_8d57];
        words =
            [(high >> 32) as u32 ^ words[1] ^ key[0], high as u32, (low >> 32) as u32 ^ words[3] ^ key[1], low as u32];
        key = [key[0].wrapping_add(0x9e37_79b9), key[1].wrapping_add(0xbb67_ae85)];
    }
    words
}

/// `further` has, for each subsequence, the blocks that it has used beyond one a turn. Doubles take two.
pub fn fill(key: u64, position: u64, further: &mut Vec<u64>, sampler: &Sampler, output: &Output, workers: Workers) {
    let (skipped, first_turn) = ((position % 4) as usize, position / 4);
    let lane_of = |index: usize| ((first_turn + index as u64) % SUBSEQUENCES) as usize;
    workers.for_each((skipped + output.count).div_ceil(4), 64, &|index| {
        let in_this_call = if sampler.is_double { index as u64 / SUBSEQUENCES } else { 0 };
        let block =
            (first_turn + index as u64) / SUBSEQUENCES + further.get(lane_of(index)).unwrap_or(&0) + in_this_call;
        let counter = ((lane_of(index) as u128) << 64) | u128::from(block);
        let mut source = Philox { key, counter, block: [0; 4], used: 4 };
        for first in (index * 4..index * 4 + 4).step_by(sampler.width()) {
            sampler.draw(&mut source, first.wrapping_sub(skipped), output);
        }
    });
    if sampler.is_double {
        further.resize(SUBSEQUENCES as usize, 0);
        (0..(skipped + output.count) / 4).for_each(|index| further[lane_of(index)] += 1);
    }
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_is_the_published_one() {
        assert_eq!(super::hash(0, 0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    }
}
