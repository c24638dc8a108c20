//! Sobol's quasirandom points, with the direction numbers of Joe and Kuo.

use std::sync::LazyLock;

use sobol::Sobol;
use sobol::params::JoeKuoD6;

use super::distribution::{Distribution, Output, Sampler, centred, unit_double, unit_float};
use crate::Workers;

pub const MOST_DIMENSIONS: usize = 20_000;

static LONG: LazyLock<Vec<u64>> =
    LazyLock::new(|| Sobol::<u64>::init_direction_vals(MOST_DIMENSIONS, 64, &JoeKuoD6::extended()).concat());

/// 64 for each dimension.
pub fn long_directions() -> &'static [u64] {
    &LONG
}

/// 32 for each dimension.
pub fn short_directions() -> &'static [u32] {
    static SHORT: LazyLock<Vec<u32>> =
        LazyLock::new(|| LONG.chunks(64).flat_map(|all| &all[..32]).map(|long| (long >> 32) as u32).collect());
    &SHORT
}

/// The output gets all coordinates of the first dimension, then those of the second, and so on.
pub fn fill(dimensions: usize, is_long: bool, position: u64, sampler: &Sampler, output: &Output, workers: Workers) {
    let points = output.count / dimensions;
    workers.for_each(output.count, 32, &|index| {
        let point = position.wrapping_add((index % points) as u64) & if is_long { u64::MAX } else { u32::MAX.into() };
        let (mut gray_code, mut bits) = (point ^ (point >> 1), 0);
        while gray_code != 0 {
            bits ^= LONG[index / points * 64 + gray_code.trailing_zeros() as usize];
            gray_code &= gray_code - 1;
        }
        let short = (bits >> 32) as u32;
        let chance = match (sampler.distribution, sampler.is_double) {
            (Distribution::Bits, true) => return output.put(index, bits),
            (Distribution::Bits, false) => return output.put(index, short),
            (_, true) if is_long => unit_double(bits >> 11),
            (Distribution::Uniform, true) => (f64::from(short) + 1.0) / 2f64.powi(32),
            (Distribution::Uniform, false) => unit_float(short).into(),
            _ => centred(short),
        };
        sampler.put_quantile(chance, index, output);
    });
}
