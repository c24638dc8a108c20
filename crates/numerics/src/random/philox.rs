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

pub fn fill(key: u64, position: u64, sampler: &Sampler, output: &Output, workers: Workers) {
    let skipped = (position % 4) as usize;
    workers.for_each((skipped + output.count).div_ceil(4), 64, &|index| {
        let turn = position / 4 + index as u64;
        let blocks = turn / SUBSEQUENCES * if sampler.is_double { 2 } else { 1 };
        let counter = (u128::from(turn % SUBSEQUENCES) << 64) | u128::from(blocks);
        let mut source = Philox { key, counter, block: [0; 4], used: 4 };
        for first in (index * 4..index * 4 + 4).step_by(sampler.width()) {
            sampler.draw(&mut source, first.wrapping_sub(skipped), output);
        }
    });
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_hash_is_the_published_one() {
        assert_eq!(super::hash(0, 0), [0x6627_e8d5, 0xe169_c58d, 0xbc57_ac4c, 0x9b00_dbd8]);
    }
}
