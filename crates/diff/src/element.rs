//! The types of elements, and when two values count as the same.

use std::ops::BitOr;

use half::{bf16, f16};
use warploom_report::diff::Options;

/// Without an option of its own, the absolute tolerance is this part of the relative one.
const ABSOLUTE_PART: f64 = 0.01;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float {
    Half,
    Bfloat,
    Single,
    Double,
}

impl Float {
    const WIDEST_FIRST: [Self; 4] = [Self::Double, Self::Single, Self::Half, Self::Bfloat];

    /// IEEE's type of this size.
    pub fn of_size(bytes: u32) -> Option<Self> {
        Self::WIDEST_FIRST.into_iter().find(|float| float.bytes() == bytes)
    }

    pub fn bytes(self) -> u32 {
        match self {
            Self::Half | Self::Bfloat => 2,
            Self::Single => 4,
            Self::Double => 8,
        }
    }

    fn name(self) -> &'static str {
        ["half", "bfloat16", "float", "double"][self as usize]
    }

    /// The devices fuse different multiplies and adds, and approximate some functions differently.
    fn default_tolerance(self) -> f64 {
        [1e-2, 5e-2, 1e-4, 1e-9][self as usize]
    }

    fn value(self, bits: u64) -> f64 {
        match self {
            Self::Half => f16::from_bits(bits as u16).into(),
            Self::Bfloat => bf16::from_bits(bits as u16).into(),
            Self::Single => f32::from_bits(bits as u32).into(),
            Self::Double => f64::from_bits(bits),
        }
    }

    /// Whether the bits are unlikely to be an integer's, whose highest byte tends to be all zeros or all ones.
    pub fn looks_right(self, bits: u64) -> bool {
        let is_fresh_nan = self.value(bits).is_nan() && bits.trailing_zeros() >= 4 * self.bytes();
        is_fresh_nan || !matches!(bits >> (8 * self.bytes() - 8), 0 | 0xff)
    }
}

/// A set of the things that some bits may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Kinds(u16);

impl Kinds {
    pub const NONE: Self = Self(0);
    /// The lowest bits stand for each [`Float`], as an operation's result.
    const COMPUTED: u16 = 0x0f;
    /// The next bits stand for each [`Float`], as what a load may have brought.
    const COPY_SHIFT: u32 = 4;
    pub const INTEGER: Self = Self(0x100);
    /// Whatever memory held.
    pub const COPIED: Self = Self(0x200);

    fn has(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    /// What is left after an integer addition.
    pub fn after_arithmetic(self) -> Self {
        Self(self.0 & Self::COMPUTED) | Self::INTEGER
    }

    /// What 16 of the bits are. Those of a `float` make a `bfloat16`.
    pub fn upper_half(self) -> Self {
        if self.has(Float::Single.into()) { self | Float::Bfloat.into() } else { self }
    }

    /// A copy may be of any float that the kernel has `stored`.
    pub fn with_copies_of(self, stored: Self) -> Self {
        if self.has(Self::COPIED) { self | Self((stored.0 & Self::COMPUTED) << Self::COPY_SHIFT) } else { self }
    }

    /// The type of a stored value of this size, and whether that is sure.
    pub fn element(self, bytes: u32) -> (Element, bool) {
        let among =
            |kinds: Self| Float::WIDEST_FIRST.into_iter().find(|&it| kinds.has(it.into()) && it.bytes() <= bytes);
        match (among(self), among(Self(self.0 >> Self::COPY_SHIFT))) {
            (Some(float), _) => (Element::Float(float), true),
            (None, Some(float)) => (Element::Float(float), false),
            (None, None) => (self.as_bits(bytes), true),
        }
    }

    /// The type of a stored value of this size, if it is no float.
    pub fn as_bits(self, bytes: u32) -> Element {
        if self.has(Self::INTEGER) { Element::Integer(bytes) } else { Element::Bits(bytes) }
    }
}

impl From<Float> for Kinds {
    fn from(float: Float) -> Self {
        Self(1 << float as u16)
    }
}

impl BitOr for Kinds {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

/// The numbers are sizes in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Element {
    Float(Float),
    Integer(u32),
    /// Nothing tells what the bits mean.
    Bits(u32),
}

impl Element {
    pub fn bytes(self) -> u32 {
        match self {
            Self::Float(float) => float.bytes(),
            Self::Integer(bytes) | Self::Bits(bytes) => bytes,
        }
    }

    pub fn name(self) -> String {
        match self {
            Self::Float(float) => float.name().into(),
            Self::Integer(bytes) => format!("{}-bit integer", 8 * bytes),
            Self::Bits(bytes) => format!("{} bits", 8 * bytes),
        }
    }

    pub fn show(self, bits: u64) -> String {
        match self {
            Self::Float(Float::Double) => format!("{:?}", f64::from_bits(bits)),
            Self::Float(float) => format!("{:?}", float.value(bits) as f32),
            // Bytes are mostly pixels and flags.
            Self::Integer(1) => bits.to_string(),
            Self::Integer(bytes) => ((bits << (64 - 8 * bytes)) as i64 >> (64 - 8 * bytes)).to_string(),
            Self::Bits(bytes) => format!("{bits:#0digits$x}", digits = 2 + 2 * bytes as usize),
        }
    }

    pub fn agrees(self, values: [u64; 2], options: &Options) -> bool {
        let Self::Float(float) = self else { return values[0] == values[1] };
        let [a, b] = values.map(|bits| float.value(bits));
        let relative = options.tolerance.unwrap_or(float.default_tolerance());
        let allowed = options.absolute_tolerance.unwrap_or(relative * ABSOLUTE_PART) + relative * a.abs().max(b.abs());
        a == b || (a.is_nan() && b.is_nan()) || (a.is_finite() && b.is_finite() && (a - b).abs() <= allowed)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agree(a: f32, b: f32, tolerance: Option<f64>, absolute_tolerance: Option<f64>) -> bool {
        let options = Options { tolerance, absolute_tolerance, kernels: Vec::new() };
        Element::Float(Float::Single).agrees([a, b].map(|it| it.to_bits().into()), &options)
    }

    #[test]
    fn floats_agree_within_the_tolerances() {
        assert!(agree(1000.0, 1000.05, None, None) && !agree(1000.0, 1000.5, None, None));
        assert!(agree(0.0, 5e-7, None, None) && !agree(0.0, 5e-6, None, None));
        assert!(!agree(0.0, 5e-7, None, Some(0.0)) && agree(0.0, 0.5, None, Some(1.0)));
        assert!(!agree(1.0, 1.0_f32.next_up(), Some(0.0), None) && agree(0.0, -0.0, Some(0.0), None));
    }

    #[test]
    fn no_tolerance_covers_a_nan_or_an_infinity() {
        let agree = |a, b| agree(a, b, Some(10.0), None);
        assert!(agree(f32::NAN, f32::from_bits(u32::MAX)) && agree(f32::INFINITY, f32::INFINITY));
        assert!(!agree(f32::NAN, 1.0) && !agree(f32::INFINITY, f32::MAX) && !agree(f32::INFINITY, f32::NEG_INFINITY));
    }
}
