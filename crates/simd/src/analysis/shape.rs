//! How a value differs from lane to lane.

use std::ops::Range;
use std::rc::Rc;

/// How far an [`Affine`] description can be relied on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Trust {
    /// A guess, worth a test before falling back on a gather.
    Likely,
    /// True but for multiples of 2^32, because a 32-bit index was extended and may have wrapped. That is enough for the
    /// address of an access: lanes that are so far apart cannot all lie in one allocation.
    Modular,
    Exact,
}

/// Lane `l` holds `scalar[l / run] + offsets[l]`, for scalars that only the running code knows.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Affine {
    /// One for each lane, sign-extended from the value's width.
    pub offsets: Rc<[i64]>,
    /// How many neighbouring lanes share a scalar; a power of two.
    pub run: u32,
    /// How many low bits of every scalar are zero; [`Affine::NO_SCALAR`] for a constant.
    pub zeros: u32,
    pub trust: Trust,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Shape {
    Affine(Affine),
    Varying,
}

impl Shape {
    pub fn affine(&self) -> Option<&Affine> {
        match self {
            Shape::Affine(affine) => Some(affine),
            Shape::Varying => None,
        }
    }

    pub fn exact(&self) -> Option<&Affine> {
        self.affine().filter(|affine| affine.trust == Trust::Exact)
    }
}

impl Affine {
    pub const NO_SCALAR: u32 = 64;

    pub fn width(&self) -> u32 {
        self.offsets.len() as u32
    }

    pub fn is_constant(&self) -> bool {
        self.zeros == Affine::NO_SCALAR && self.trust == Trust::Exact
    }

    pub fn is_uniform(&self) -> bool {
        self.flat_run() == self.width()
    }

    pub fn uniform_constant(&self) -> Option<i64> {
        (self.is_constant() && self.is_uniform()).then(|| self.offsets[0])
    }

    /// The longest runs in which all lanes hold the same value.
    pub fn flat_run(&self) -> u32 {
        self.run_where_equal(|offset| offset)
    }

    /// The longest runs that share a scalar and in which `key` is the same for all offsets.
    pub fn run_where_equal(&self, key: impl Fn(i64) -> i64) -> u32 {
        let steps = (1..self.offsets.len()).filter(|&lane| key(self.offsets[lane]) != key(self.offsets[lane - 1]));
        steps.fold(self.run, |run, lane| run.min(1 << lane.trailing_zeros()))
    }

    /// How many low bits are zero in every lane.
    pub fn lane_zeros(&self) -> u32 {
        self.offsets.iter().fold(self.zeros, |zeros, offset| zeros.min(offset.trailing_zeros()))
    }

    /// The lanes of each run.
    pub fn runs(&self) -> impl Iterator<Item = Range<u32>> + use<> {
        let run = self.run;
        (0..self.width() / run).map(move |index| index * run..(index + 1) * run)
    }

    /// How much a lane's value exceeds that of its run's first lane.
    pub fn step(&self, lane: u32) -> i64 {
        self.offsets[lane as usize].wrapping_sub(self.offsets[(lane - lane % self.run) as usize])
    }

    /// The least and the greatest [`Affine::step`] of the lanes.
    pub fn extent(&self, lanes: Range<u32>) -> (i64, i64) {
        lanes
            .map(|lane| self.step(lane))
            .fold((i64::MAX, i64::MIN), |(low, high), step| (low.min(step), high.max(step)))
    }

    /// The greatest distance between two lanes of one run.
    pub fn span(&self) -> u64 {
        self.runs().map(|run| self.extent(run)).map(|(low, high)| high.abs_diff(low)).max().unwrap_or(0)
    }

    /// The same values, described with shorter runs whose first offset is zero.
    pub fn rebased(&self, run: u32) -> Affine {
        let split = Affine { run, ..self.clone() };
        let zeros =
            split.runs().map(|run| self.offsets[run.start as usize].trailing_zeros()).fold(self.zeros, u32::min);
        Affine { offsets: (0..self.width()).map(|lane| split.step(lane)).collect(), zeros, ..split }
    }
}
