//! The kinds of number that memory holds, and the four types in which arithmetic is done.

use std::ops::Neg;

use half::{bf16, f16};
use num_complex::{Complex32, Complex64};
use num_traits::NumAssign;

/// Holds a number of any kind exactly.
pub type Wide = Complex64;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    I8,
    I32,
    F16,
    Bf16,
    F32,
    F64,
    C32,
    C64,
}

/// Evaluates an expression with `$S` as the type that stores a [`Kind`].
macro_rules! with_stored {
    ($kind:expr, $S:ident => $body:expr) => {
        $crate::number::with_type!($kind, $S => $body, {
            I8: i8, I32: i32, F16: half::f16, Bf16: half::bf16, F32: f32, F64: f64,
            C32: num_complex::Complex32, C64: num_complex::Complex64
        })
    };
}

/// Evaluates an expression with `$T` as the [`Number`] in which results of a [`Kind`] are worked out. Doubles add up
/// products of small integers exactly.
macro_rules! with_number {
    ($kind:expr, $T:ident => $body:expr) => {
        $crate::number::with_type!($kind, $T => $body, {
            F16 | Bf16 | F32: f32, I8 | I32 | F64: f64, C32: num_complex::Complex32, C64: num_complex::Complex64
        })
    };
}

macro_rules! with_type {
    ($kind:expr, $name:ident => $body:expr, { $($($variant:ident)|+: $type:ty),* }) => {
        match $kind {
            $($($crate::Kind::$variant)|+ => {
                type $name = $type;
                $body
            })*
        }
    };
}

pub(crate) use {with_number, with_stored, with_type};

impl Kind {
    pub fn bytes(self) -> usize {
        with_stored!(self, S => size_of::<S>())
    }

    pub fn is_complex(self) -> bool {
        self != self.real()
    }

    /// The kind of its real part.
    pub fn real(self) -> Self {
        match self {
            Self::C32 => Self::F32,
            Self::C64 => Self::F64,
            real => real,
        }
    }

    pub(crate) fn working(self) -> Self {
        with_number!(self, T => T::KIND)
    }
}

pub(crate) trait Stored: Copy + Send + Sync + 'static {
    const KIND: Kind;
    fn widen(self) -> Wide;
    fn narrow(wide: Wide) -> Self;
}

macro_rules! stored {
    ($($kind:ident: $type:ty = |$value:ident| $widen:expr, $narrow:expr;)*) => {$(
        impl Stored for $type {
            const KIND: Kind = Kind::$kind;

            #[inline]
            fn widen(self) -> Wide {
                let $value = self;
                $widen
            }

            #[inline]
            fn narrow($value: Wide) -> Self {
                $narrow
            }
        }
    )*};
}

stored! {
    I8: i8 = |x| f64::from(x).into(), x.re.round_ties_even() as i8;
    I32: i32 = |x| f64::from(x).into(), x.re as i64 as i32;
    F16: f16 = |x| f64::from(x.to_f32()).into(), f16::from_f32(x.re as f32);
    Bf16: bf16 = |x| f64::from(x.to_f32()).into(), bf16::from_f32(x.re as f32);
    F32: f32 = |x| f64::from(x).into(), x.re as f32;
    F64: f64 = |x| x.into(), x.re;
    C32: Complex32 = |x| Wide::new(x.re.into(), x.im.into()), Self::new(x.re as f32, x.im as f32);
    C64: Complex64 = |x| x, x;
}

pub(crate) trait Number: Stored + NumAssign + Neg<Output = Self> {
    #[inline]
    fn conjugate(self) -> Self {
        Self::narrow(self.widen().conj())
    }

    /// As BLAS has it: a factor of 0 hides a NaN, and a factor of 1 keeps an infinity.
    #[inline]
    fn scaled(self, factor: Self) -> Self {
        match factor {
            _ if factor.is_zero() => factor,
            _ if factor.is_one() => self,
            _ => self * factor,
        }
    }

    /// The square of a complex divisor may overflow, where the quotient does not.
    #[inline]
    fn over(self, divisor: Self) -> Self {
        if Self::KIND.is_complex() { Self::narrow(self.widen().fdiv(divisor.widen())) } else { self / divisor }
    }
}

impl<T: Stored + NumAssign + Neg<Output = T>> Number for T {}
