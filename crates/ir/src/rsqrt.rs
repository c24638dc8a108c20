//! The reciprocal square root of an `f32`, from multiplications alone.
//!
//! Dividing by a square root is several times slower, and the processors' own estimates differ from maker to maker.
//! Compiled code takes these same steps, so every machine gives the same bits.

/// Taking half the argument's bits from this gives a first guess.
pub const GUESS: u32 = 0x5f20_0000;
/// `y * (OFFSET + SLOPE * x * y * y)` improves the guess `y`. The three constants minimise the result's greatest
/// relative error, 6.5e-4, and come from a search over `GUESS` with the other two solved for.
pub const OFFSET: f32 = 1.681_913_9;
pub const SLOPE: f32 = -0.703_952;

/// The steps need a positive normal number, whose bits lie in this range.
pub const ORDINARY: std::ops::Range<u32> = f32::MIN_POSITIVE.to_bits()..f32::INFINITY.to_bits();

#[inline(always)]
pub fn rsqrt(x: f32) -> f32 {
    if !ORDINARY.contains(&x.to_bits()) {
        return 1.0 / x.sqrt();
    }
    let guess = f32::from_bits(GUESS - (x.to_bits() >> 1));
    let y = guess * (x * guess * guess).mul_add(SLOPE, OFFSET);
    // The series of (1 - e)^(-1/2), up to the square.
    let e = (-(x * y)).mul_add(y, 1.0);
    (y * e).mul_add(e.mul_add(0.375, 0.5), y)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_is_within_an_ulp_and_a_half_and_exact_for_powers_of_four() {
        for x in (1..ORDINARY.end).step_by(1009).map(f32::from_bits) {
            let (found, exact) = (rsqrt(x), 1.0 / f64::from(x).sqrt());
            assert!((f64::from(found) - exact).abs() <= 1.5 * f64::from(found.next_up() - found), "{x:e}");
        }
        assert!((-60..60).all(|power| rsqrt(4f32.powi(power)) == 2f32.powi(-power)));
        assert_eq!([0.0, -0.0, f32::INFINITY].map(rsqrt), [f32::INFINITY, f32::NEG_INFINITY, 0.0]);
    }
}
