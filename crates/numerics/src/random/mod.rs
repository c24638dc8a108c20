//! Random numbers, in the order that cuRAND documents for its host API.

mod distribution;
mod lanes;
mod mrg;
mod philox;
mod sobol;
mod xorwow;

pub use self::sobol::{MOST_DIMENSIONS, long_directions, short_directions};
pub use distribution::Distribution;
use distribution::{Output, Sampler};
use lanes::Lanes;

use crate::Workers;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Engine {
    Xorwow,
    Mrg32k3a,
    Philox,
    Sobol { dimensions: usize, is_long: bool },
}

impl Engine {
    /// A request is for a multiple of this.
    pub fn granule(self, distribution: Distribution) -> usize {
        match (self, distribution) {
            (Self::Sobol { dimensions, .. }, _) => dimensions,
            (Self::Xorwow | Self::Mrg32k3a, Distribution::Normal { .. }) => 2,
            _ => 1,
        }
    }

    /// The position after a request.
    pub fn advance(self, position: u64, distribution: Distribution, count: usize) -> u64 {
        position.wrapping_add((count / self.granule(distribution)) as u64)
    }
}

pub struct Sequence {
    engine: Engine,
    seed: u64,
    position: u64,
    /// Made on first use.
    xorwow: Option<Lanes<xorwow::Xorwow>>,
    mrg: Option<Lanes<mrg::Mrg>>,
    philox: Vec<u64>,
}

impl Sequence {
    pub fn new(engine: Engine, seed: u64, position: u64) -> Self {
        Self { engine, seed, position, xorwow: None, mrg: None, philox: Vec::new() }
    }

    /// # Safety
    /// The address is of `count` aligned results that nothing else uses meanwhile. They have 8 bytes if they are
    /// `is_double`, which integers are just where they are the bits of a long Sobol sequence, and otherwise 4.
    pub unsafe fn fill(
        &mut self,
        distribution: Distribution,
        is_double: bool,
        (address, count): (usize, usize),
        workers: Workers,
    ) {
        let &mut Self { engine, seed, position, ref mut xorwow, ref mut mrg, ref mut philox } = self;
        let (sampler, output) = (&Sampler::new(distribution, is_double), &Output { address, count });
        match engine {
            Engine::Xorwow => {
                xorwow.get_or_insert_with(|| Lanes::new(seed, position)).fill(position, sampler, output, workers);
            }
            Engine::Mrg32k3a => {
                mrg.get_or_insert_with(|| Lanes::new(seed, position)).fill(position, sampler, output, workers);
            }
            Engine::Philox => philox::fill(seed, position, philox, sampler, output, workers),
            Engine::Sobol { dimensions, is_long } => {
                sobol::fill(dimensions, is_long, position, sampler, output, workers)
            }
        }
        self.position = engine.advance(position, distribution, count);
    }
}
