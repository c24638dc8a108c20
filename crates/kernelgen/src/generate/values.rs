//! Values at which operations tend to go wrong.

use fastrand::Rng;
use warploom_ir::Type;

const FLOATS: [f64; 22] = [
    0.0,
    0.1,
    0.5,
    0.499_999_97,
    1.0,
    1.5,
    2.5,
    3.0,
    255.5,
    65504.0,
    65520.0,
    16_777_216.0,
    2_147_483_648.0,
    4_294_967_296.0,
    9_223_372_036_854_775_808.0,
    18_446_744_073_709_551_616.0,
    6e-8,
    1e-40,
    f32::MAX as f64,
    f64::MAX,
    f64::INFINITY,
    f64::NAN,
];

pub fn pick<T: Copy>(rng: &mut Rng, choices: &[T]) -> T {
    choices[rng.usize(..choices.len())]
}

/// An integer that index arithmetic might use.
pub fn small(rng: &mut Rng) -> u64 {
    match rng.u8(..8) {
        0..3 => rng.u64(..9),
        3..5 => 1 << rng.u8(..9),
        5 => (2 << rng.u8(..9)) - 1,
        6 => rng.u64(..200),
        _ => rng.i64(-40..0) as u64,
    }
}

/// An integer from which a few thread indices reach a point where some type wraps.
pub fn near_wrap(rng: &mut Rng, ty: Type) -> u64 {
    let edge = 1u64 << (pick(rng, &[7, 8, 15, 16, 31, 31, 32, 32, 63]).min(ty.bits()));
    edge.wrapping_sub(rng.u64(..48)) & ty.mask()
}

/// Bits that are an edge case as an integer or as a float.
pub fn edge(rng: &mut Rng, ty: Type) -> u64 {
    let sign = 1u64 << (ty.bits() - 1);
    let bits = match rng.u8(..8) {
        0 => small(rng),
        1 => near_wrap(rng, ty),
        2 | 3 => pick(rng, &[0, 1, u64::MAX, sign, sign - 1, ty.bits().into(), u64::from(ty.bits()) - 1]),
        4..7 if ty >= Type::I32 => {
            let value = pick(rng, &FLOATS);
            let bits = if ty == Type::I32 { (value as f32).to_bits().into() } else { value.to_bits() };
            bits.wrapping_add(pick(rng, &[0, 0, 0, 1, u64::MAX])) ^ (sign * rng.u64(..2))
        }
        _ => rng.u64(..),
    };
    bits & ty.mask()
}

/// Memory that holds edge cases, in elements of up to eight bytes.
pub fn edge_bytes(rng: &mut Rng, element_bytes: u32, bytes: usize) -> Vec<u8> {
    let ty = Type::from_bits(8 * element_bytes).unwrap_or(Type::I64);
    std::iter::repeat_with(|| edge(rng, ty).to_le_bytes().into_iter().take(ty.bytes() as usize))
        .flatten()
        .take(bytes)
        .collect()
}
