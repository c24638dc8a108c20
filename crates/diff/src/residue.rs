//! What is known of an integer as a multiple of something plus a constant. It tells the fields of structs apart.

/// The numbers `remainder + k * modulus`. A modulus of 0 makes that one number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Residue {
    modulus: i64,
    remainder: i64,
}

impl Residue {
    pub const ANY: Self = Self { modulus: 1, remainder: 0 };
    pub const ZERO: Self = Self { modulus: 0, remainder: 0 };

    pub fn exactly(number: i64) -> Self {
        Self { modulus: 0, remainder: number }
    }

    /// What is too large to hold is not known.
    fn new(modulus: i128, remainder: i128) -> Self {
        let remainder = if modulus == 0 { remainder } else { remainder.rem_euclid(modulus) };
        let fitting = modulus.try_into().ok().zip(remainder.try_into().ok());
        fitting.map_or(Self::ANY, |(modulus, remainder)| Self { modulus, remainder })
    }

    fn parts(self) -> (i128, i128) {
        (self.modulus.into(), self.remainder.into())
    }

    pub fn admits(self, number: i64) -> bool {
        if self.modulus == 0 { number == self.remainder } else { number.rem_euclid(self.modulus) == self.remainder }
    }

    /// Admits all that either does.
    pub fn join(self, other: Self) -> Self {
        let ((m, r), (n, s)) = (self.parts(), other.parts());
        Self::new(gcd(gcd(m, n), r - s), r)
    }

    pub fn plus(self, other: Self) -> Self {
        let ((m, r), (n, s)) = (self.parts(), other.parts());
        Self::new(gcd(m, n), r + s)
    }

    pub fn times(self, other: Self) -> Self {
        let ((m, r), (n, s)) = (self.parts(), other.parts());
        Self::new(gcd(m * n, gcd(m * s, n * r)), r * s)
    }

    pub fn shifted_left(self, bits: Self) -> Self {
        self.times(bits.as_power_of_two().map_or(Self::ANY, Self::exactly))
    }

    pub fn shifted_right(self, bits: Self) -> Self {
        let divisor = bits.as_power_of_two().filter(|divisor| self.modulus % divisor == 0);
        divisor.map_or(Self::ANY, |by| Self { modulus: self.modulus / by, remainder: self.remainder.div_euclid(by) })
    }

    /// The result of an operation that works on each bit alone.
    pub fn bitwise(self, other: Self, operation: fn(i64, i64) -> i64) -> Self {
        let known = self.known_bits().min(other.known_bits());
        Self::new(1 << known, operation(self.remainder, other.remainder).into())
    }

    /// As many of the lowest bits are those of the remainder.
    fn known_bits(self) -> u32 {
        self.modulus.trailing_zeros().min(62)
    }

    fn as_power_of_two(self) -> Option<i64> {
        (self.modulus == 0 && (0..62).contains(&self.remainder)).then(|| 1 << self.remainder)
    }
}

fn gcd(a: i128, b: i128) -> i128 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_result_admits_what_its_operands_give() {
        let mut random = fastrand::Rng::with_seed(5);
        for _ in 0..20_000 {
            let [(a, x), (b, y)] = [(); 2].map(|()| {
                let (modulus, remainder) = (random.i64(0..25), random.i64(-40..40));
                (Residue::new(modulus.into(), remainder.into()), remainder + modulus * random.i64(-9..9))
            });
            let bits = random.i64(0..5);
            let results = [
                (a.join(b), x),
                (a.join(b), y),
                (a.plus(b), x + y),
                (a.times(b), x * y),
                (a.shifted_left(Residue::exactly(bits)), x << bits),
                (a.shifted_right(Residue::exactly(bits)), x >> bits),
                (a.bitwise(b, |x, y| x | y), x | y),
                (a.bitwise(b, |x, y| x & y), x & y),
            ];
            assert_eq!(results.iter().position(|(residue, number)| !residue.admits(*number)), None, "{a:?} {b:?}");
        }
    }

    #[test]
    fn a_field_of_an_array_of_structs_is_known() {
        let field = Residue::ANY.times(Residue::exactly(12)).plus(Residue::exactly(4));
        assert_eq!(Vec::from_iter((0..30).filter(|&offset| field.admits(offset))), [4, 16, 28]);
    }
}
