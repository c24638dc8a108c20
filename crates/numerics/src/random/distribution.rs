//! Turns random bits into numbers of a distribution.

use std::f64::consts::{SQRT_2, TAU};

/// Beyond this mean, the normal distribution stands for Poisson's.
const MOST_TABULATED_MEAN: f64 = 2e5;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Distribution {
    Bits,
    /// In (0, 1].
    Uniform,
    Normal {
        mean: f64,
        deviation: f64,
        is_logarithm: bool,
    },
    Poisson {
        mean: f64,
    },
}

pub trait Source {
    fn bits(&mut self) -> u32;

    fn float(&mut self) -> f32 {
        unit_float(self.bits())
    }

    fn double(&mut self) -> f64 {
        unit_double(u64::from(self.bits()) ^ (u64::from(self.bits()) << 21))
    }
}

/// Valid memory for results of the sampler's type.
pub struct Output {
    pub address: usize,
    pub count: usize,
}

impl Output {
    /// Drops what lies outside.
    #[inline]
    pub fn put<T>(&self, index: usize, value: T) {
        if index < self.count {
            // SAFETY: the place is within the memory, and each index has one thread.
            unsafe { (self.address as *mut T).add(index).write(value) }
        }
    }
}

pub struct Sampler {
    pub distribution: Distribution,
    pub is_double: bool,
    /// For Poisson's distribution: the least likely count, and the chance of at most that and of each later one.
    table: (f64, Vec<f64>),
}

impl Sampler {
    pub fn new(distribution: Distribution, is_double: bool) -> Self {
        let table = match distribution {
            Distribution::Poisson { mean: mean @ ..MOST_TABULATED_MEAN } => poisson_table(mean),
            _ => (0.0, Vec::new()),
        };
        Self { distribution, is_double, table }
    }

    /// The results of one [`draw`](Self::draw).
    pub fn width(&self) -> usize {
        if matches!(self.distribution, Distribution::Normal { .. }) { 2 } else { 1 }
    }

    #[inline]
    pub fn draw(&self, source: &mut impl Source, index: usize, output: &Output) {
        let mut uniform = || if self.is_double { source.double() } else { source.float().into() };
        match self.distribution {
            Distribution::Bits => output.put(index, source.bits()),
            Distribution::Uniform => self.put_real(uniform(), index, output),
            Distribution::Normal { .. } => {
                // Box and Muller's method.
                let (radius, (sine, cosine)) = ((-2.0 * uniform().ln()).sqrt(), (TAU * uniform()).sin_cos());
                self.put_real(radius * sine, index, output);
                self.put_real(radius * cosine, index.wrapping_add(1), output);
            }
            Distribution::Poisson { .. } => self.put_quantile(centred(source.bits()), index, output),
        }
    }

    /// Makes a result of one uniform number, and so keeps the evenness of a quasirandom sequence.
    pub fn put_quantile(&self, chance: f64, index: usize, output: &Output) {
        let (least, chances) = &self.table;
        match self.distribution {
            Distribution::Bits | Distribution::Uniform => self.put_real(chance, index, output),
            Distribution::Normal { .. } => self.put_real(normal_quantile(chance), index, output),
            Distribution::Poisson { mean: mean @ MOST_TABULATED_MEAN.. } => {
                output.put(index, (mean + mean.sqrt() * normal_quantile(chance)).round() as u32);
            }
            Distribution::Poisson { .. } => {
                output.put(index, *least as u32 + chances.partition_point(|&sum| sum < chance) as u32);
            }
        }
    }

    #[inline]
    fn put_real(&self, standard: f64, index: usize, output: &Output) {
        let value = match self.distribution {
            Distribution::Normal { mean, deviation, is_logarithm: false } => mean + deviation * standard,
            Distribution::Normal { mean, deviation, is_logarithm: true } => (mean + deviation * standard).exp(),
            _ => standard,
        };
        if self.is_double { output.put(index, value) } else { output.put(index, value as f32) }
    }
}

/// In (0, 1].
pub fn unit_float(bits: u32) -> f32 {
    (bits as f32 + 0.5) / 2f32.powi(32)
}

/// In (0, 1], from 53 bits.
pub fn unit_double(bits: u64) -> f64 {
    (bits as f64 + 0.5) / 2f64.powi(53)
}

/// In (0, 1).
pub fn centred(bits: u32) -> f64 {
    (f64::from(bits) + 0.5) / 2f64.powi(32)
}

fn poisson_table(mean: f64) -> (f64, Vec<f64>) {
    let reach = 8.0 * mean.sqrt() + 12.0;
    let least = (mean - reach).max(0.0).floor();
    let accumulate = |sum: &mut f64, count: u32| {
        *sum += (f64::from(count) * mean.ln() - mean - libm::lgamma(f64::from(count) + 1.0)).exp();
        Some(*sum)
    };
    let sums: Vec<_> = (least as u32..=(mean + reach) as u32).scan(0.0, accumulate).collect();
    (least, sums.iter().map(|sum| sum / sums[sums.len() - 1]).collect())
}

/// Refines Abramowitz and Stegun's formula 26.2.22 by Halley's method.
fn normal_quantile(chance: f64) -> f64 {
    let tail = chance.min(1.0 - chance).max(2f64.powi(-54));
    let t = (-2.0 * tail.ln()).sqrt();
    let mut x = (2.30753 + 0.27061 * t) / (1.0 + t * (0.99229 + 0.04481 * t)) - t;
    for _ in 0..2 {
        let step = (libm::erfc(-x / SQRT_2) / 2.0 - tail) * TAU.sqrt() * (x * x / 2.0).exp();
        x -= step / (1.0 + x * step / 2.0);
    }
    x.copysign(chance - 0.5)
}
