//! The transcendental `.approx` instructions, as branch-free `f32` code within the manual's error bounds.
//!
//! The polynomials are minimax fits, with their lowest term first.

use std::f64::consts::{FRAC_1_PI, FRAC_PI_2, LOG2_E, PI};

use warploom_ir::{Conversion, Type};

use super::format::Finish;
use crate::emit::Term;
use crate::error::Outcome;
use crate::lower::Site;

/// `(2^f - 1) / f` for `|f| <= 1/2`.
const EXP2: [f32; 6] = [std::f32::consts::LN_2, 0.24022648, 0.055503324, 0.009618437, 0.0013398875, 0.00015353362];
/// `log2(1 + f) / f` for `1 + f` between the square roots of 1/2 and 2.
const LOG2: [f32; 9] =
    [LOG2_E as f32, -0.7213472, 0.48091027, -0.36071625, 0.2879391, -0.23867568, 0.21521227, -0.20893377, 0.1292642];
/// `sin(r) / r` in `r^2`, for `|r| <= pi/2`.
const SINE: [f32; 5] = [1.0, -0.16666657, 0.008333016, -0.00019806529, 2.5998618e-6];
/// `tanh(x) / x` in `x^2`, for `|x| <= 1/4`: the Taylor series.
const TANH: [f32; 4] = [1.0, -1.0 / 3.0, 2.0 / 15.0, -17.0 / 315.0];

/// Adding this rounds a small float to an integer, which the low bits of the sum then hold.
const ROUNDER: f64 = (3 << 22) as f64;
const FRACTION_BITS: u64 = 23;
const EXPONENT_BIAS: u64 = 127;

pub fn transcendental(site: &Site) -> Outcome {
    let scalar = site.scalar(|scalar| scalar.is_float() && scalar.ty <= Type::I32)?;
    site.require(&["approx"])?;
    site.set(Finish::take(site).apply(site.sources([scalar])?, scalar, |[x]| match site.opcode() {
        "ex2" => exp2(x),
        "lg2" => log2(x),
        "sin" => sine(x, false),
        "cos" => sine(x, true),
        _ => tanh(x),
    }))
}

fn polynomial<'e>(x: Term<'e>, coefficients: &[f32]) -> Term<'e> {
    let terms = coefficients.iter().rev().map(|&coefficient| x.like(f64::from(coefficient)));
    terms.reduce(|sum, coefficient| sum.fma(x, coefficient)).unwrap_or(x)
}

/// Unlike a minimum and a maximum, this keeps a NaN.
fn limit(x: Term, bound: f64) -> Term {
    let x = x.unless(x.fgt(bound), bound);
    x.unless(x.flt(-bound), -bound)
}

fn exp2(x: Term) -> Term {
    let x = limit(x, 160.0);
    let rounded = x.fadd(ROUNDER);
    let fraction = x.fsub(rounded.fsub(ROUNDER));
    // Two factors reach the subnormal and infinite results that one exponent cannot.
    let exponents = rounded - (x.like(ROUNDER) - 2 * EXPONENT_BIAS);
    let first = (exponents >> 1) << FRACTION_BITS;
    let second = (exponents << FRACTION_BITS) - first;
    polynomial(fraction, &EXP2).fma(fraction, 1.0).fmul(first).fmul(second)
}

fn log2(x: Term) -> Term {
    let is_tiny = x.is_tiny();
    let normal = x.unless(is_tiny, x.fmul(f64::from(1 << FRACTION_BITS)));
    let exponent = (normal - x.like(0.5f64.sqrt())).ashr(FRACTION_BITS);
    let fraction = (normal - (exponent << FRACTION_BITS)).fsub(1.0);
    let exponent = exponent.unless(is_tiny, exponent - FRACTION_BITS).convert(Conversion::SignedToFloat, x.ty);
    let result = polynomial(fraction, &LOG2).fma(fraction, exponent);
    let result = x.flt(f64::INFINITY).select(result, x);
    result.unless(x.feq(0.0), f64::NEG_INFINITY).unless(x.flt(0.0), !x.sign_bit())
}

fn sine(x: Term, is_cosine: bool) -> Term {
    // The first part is below pi, so that subtracting no multiple of the two keeps the sign of a zero.
    let pi_high = f64::from((PI as f32).next_down());
    let rounded = if is_cosine { x.fma(FRAC_1_PI, 0.5).fadd(ROUNDER) } else { x.fma(FRAC_1_PI, ROUNDER) };
    let half_turns = if is_cosine { rounded.fsub(ROUNDER).fsub(0.5) } else { rounded.fsub(ROUNDER) };
    // The limit keeps the result within 1 where the argument is too large to reduce.
    let rest = limit(half_turns.fma(pi_high - PI, half_turns.fma(-pi_high, x)), FRAC_PI_2);
    limit(polynomial(rest.fmul(rest), &SINE).fmul(rest), 1.0) ^ (rounded << 31)
}

fn tanh(x: Term) -> Term {
    let large = x.like(1.0).fsub(x.like(2.0).fdiv(exp2(x.fabs().fmul(2.0 * LOG2_E)).fadd(1.0)));
    x.fabs().flt(0.25).select(polynomial(x.fmul(x), &TANH).fmul(x), large.with_sign_of(x))
}
