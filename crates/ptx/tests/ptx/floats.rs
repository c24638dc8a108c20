use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single};
use rustc_apfloat::{Float, FloatConvert, Round};

use crate::harness::*;

const ROUNDINGS: [(&str, Round); 4] = [
    ("rn", Round::NearestTiesToEven),
    ("rz", Round::TowardZero),
    ("rm", Round::TowardNegative),
    ("rp", Round::TowardPositive),
];

trait Format: Float + FloatConvert<Quad> {
    const NAME: &str;

    fn of(bits: u64) -> Self {
        Self::from_bits(u128::from(bits) & ((1 << Self::BITS) - 1))
    }

    /// With every NaN as the one that [`settled`] gives.
    fn settled(self) -> u64 {
        if self.is_nan() { u64::MAX >> (65 - Self::BITS) } else { self.to_bits() as u64 }
    }

    fn exact(self) -> Quad {
        self.convert(&mut false).value
    }

    /// Numbers with few bits set, so that ties are common, and with any exponent or one near the middle.
    fn inputs() -> Vec<[u64; 3]> {
        let fraction = Self::PRECISION as u32 - 1;
        inputs(|rng| {
            let (bias, sign) = (Self::MAX_EXP as u64, u64::from(rng.bool()) << (Self::BITS - 1));
            let near = (bias + rng.u64(..64)).saturating_sub(28).min(2 * bias);
            let exponent = [0, 2 * bias + 1, rng.u64(..=2 * bias), bias + rng.u64(..3), near, near][rng.usize(..6)];
            let sparse = 1 << rng.u32(..fraction) | 1 << rng.u32(..fraction) | rng.u64(..2);
            sign | exponent << fraction | [0, sparse, rng.u64(..1 << fraction), (1 << fraction) - 1][rng.usize(..4)]
        })
    }
}

macro_rules! formats {
    ($($ty:ident $name:literal)*) => { $(impl Format for $ty { const NAME: &str = $name; })* };
}
formats!(Half "f16" BFloat "bf16" Single "f32" Double "f64");

/// Follows the code with some that turns a NaN result into one pattern. That of a 16-bit float has it already.
fn settled<F: Format>(code: String) -> String {
    let (ty, d) = (F::NAME, registers(F::BITS as u32)[0]);
    match F::BITS {
        16 => code,
        bits => format!("{code} testp.notanumber.{ty} q, {d}; @q mov.b{bits} {d}, {};", F::NAN.settled()),
    }
}

fn arithmetic<F: Format>(roundings: &[(&str, Round)]) {
    type Model<F> = fn(F, F, F, Round) -> F;
    let models: [(_, _, Model<F>); 5] = [
        ("add", 2, |a, b, _, round| a.add_r(b, round).value),
        ("sub", 2, |a, b, _, round| a.sub_r(b, round).value),
        ("mul", 2, |a, b, _, round| a.mul_r(b, round).value),
        ("fma", 3, |a, b, c, round| a.mul_add_r(b, c, round).value),
        ("div", 2, |a, b, _, round| a.div_r(b, round).value),
    ];
    for (name, arity, model) in models.into_iter().filter(|(name, ..)| F::BITS > 16 || *name != "div") {
        for &(mode, round) in roundings {
            let code = format!("{name}.{mode}.{} {};", F::NAME, registers(F::BITS as u32)[..=arity].join(", "));
            check_on(&settled::<F>(code), &F::inputs(), |a, b, c| model(F::of(a), F::of(b), F::of(c), round).settled());
        }
    }
}

#[test]
fn arithmetic_rounds_once() {
    arithmetic::<Half>(&ROUNDINGS[..1]);
    arithmetic::<BFloat>(&ROUNDINGS[..1]);
    arithmetic::<Single>(&ROUNDINGS);
    arithmetic::<Double>(&ROUNDINGS);
    // The product lies on a tie, which only the tiny addend breaks.
    examples(&[("fma.rn.f16 hd, 0x5e00, 0x3c03, 1;", 0x5e05), ("fma.rn.bf16 hd, 0x3fc0, 0x3f83, 1;", 0x3fc5)]);
}

fn conversions<F: Format>()
where
    Quad: FloatConvert<F>,
{
    fn from<S: Format, F: Format>(mode: &str, round: Round)
    where
        Quad: FloatConvert<F>,
    {
        let code = format!("cvt.{mode}.{}.{} {}, A;", F::NAME, S::NAME, registers(F::BITS as u32)[0]);
        check_on(&settled::<F>(code), &S::inputs(), |a, _, _| {
            S::of(a).exact().convert_r(round, &mut false).value.settled()
        });
    }
    let (name, d) = (F::NAME, registers(F::BITS as u32)[0]);
    for (mode, round) in ROUNDINGS {
        from::<Half, F>(mode, round);
        from::<BFloat, F>(mode, round);
        from::<Single, F>(mode, round);
        from::<Double, F>(mode, round);
        check_on(&settled::<F>(format!("cvt.{mode}i.{name}.{name} {d}, A;")), &F::inputs(), |a, _, _| {
            F::of(a).round_to_integral(round).value.settled()
        });
        for ty in Integer::all(&[8, 16, 32, 64]) {
            check_on(&format!("cvt.{mode}.{name}.{ty} {d}, A;"), &inputs(awkward), |a, _, _| {
                F::from_i128_r(ty.value(a), round).value.settled()
            });
            check_on(&format!("cvt.{mode}i.{ty}.{name} D, A;"), &F::inputs(), |a, _, _| match F::of(a) {
                x if x.is_nan() && (F::BITS == 64 || ty.bits == 64) => ty.value(1 << (ty.bits - 1)) as u64,
                x => ty.clamp(x.to_i128_r(100, round, &mut false).value) as u64,
            });
        }
    }
}

#[test]
fn conversions_round_once_and_saturate() {
    conversions::<Half>();
    conversions::<BFloat>();
    conversions::<Single>();
    conversions::<Double>();
}

fn comparisons<F: Format>() {
    let [_, a, b, _] = registers(F::BITS as u32);
    let relations = [("eq", "="), ("ne", "<>"), ("lt", "<"), ("le", "<="), ("gt", ">"), ("ge", ">=")];
    let both =
        relations.iter().flat_map(|(name, signs)| ["", "u"].map(|it| (format!("{name}{it}"), format!("{signs}{it}"))));
    for (name, outcomes) in both.chain([("num", "<=>"), ("nan", "u")].map(|(name, it)| (name.into(), it.into()))) {
        check_on(&format!("setp.{name}.{} p, {a}, {b};", F::NAME), &F::inputs(), |a, b, _| {
            let order = F::of(a).partial_cmp(&F::of(b));
            outcomes.contains(order.map_or('u', |order| ['<', '=', '>'][(order as i8 + 1) as usize])).into()
        });
    }
}

#[test]
fn ordered_and_unordered_comparisons() {
    comparisons::<Half>();
    comparisons::<BFloat>();
    comparisons::<Single>();
    comparisons::<Double>();
}

#[test]
fn modifiers_pairs_and_special_values() {
    examples(&[
        ("add.ftz.f32 d, 0f00000001, 0f00800000;", 0x0080_0000),
        ("mul.ftz.f32 d, 0f80800000, 0.5;", 0x8000_0000),
        ("mul.ftz.f16 hd, 0x0400, 0x3800;", 0),
        ("setp.eq.ftz.f32 p, 0f00000001, 0.0;", 1),
        ("cvt.rpi.ftz.s32.f32 d, 0f00000001;", 0),
        ("add.sat.f32 d, 0.75, 0.75;", 0x3f80_0000),
        ("cvt.sat.f32.f32 d, 0f7fc00000;", 0),
        ("fma.rn.relu.f16 hd, 0x3c00, 0xbc00, 0;", 0),
        ("min.f32 d, 0f7fc00000, 2.0;", 0x4000_0000),
        ("min.f32 d, 0.0, -0.0;", 0x8000_0000),
        ("max.NaN.f32 d, 0f7fc00000, 2.0;", 0x7fff_ffff),
        ("min.xorsign.abs.f32 d, -4.0, 2.0;", 0xc000_0000),
        ("copysign.f64 D, -0.0, 2.0;", 0xc000 << 48),
        ("testp.subnormal.f32 p, 0f00000001;", 1),
        ("testp.normal.f64 p, 0.0;", 1),
        ("testp.finite.f32 p, 0fff800000;", 0),
        ("slct.u32.f32 d, 1, 2, -0.0;", 1),
        ("sqrt.rp.f32 d, 2.0;", 0x3fb5_04f4),
        ("rcp.rz.f32 d, 3.0;", 0x3eaa_aaaa),
        ("rsqrt.approx.f64 D, 0.25;", 0x4000 << 48),
        ("div.approx.f32 d, 0f7f000000, 0f7f000000;", 0),
        ("add.f16x2 d, 0x3c004000, 0x3c004200;", 0x4000_4500),
        ("neg.bf16x2 d, 0x3f80c000;", 0xbf80_4000),
        ("setp.lt.f16x2 q|p, 0x3c004000, 0x40003c00;", 1),
        ("set.lt.u32.f16x2 d, 0x3c004000, 0x40003c00;", 0xffff_0000),
        ("set.gt.f16x2.f16x2 d, 0x3c004000, 0x40003c00;", 0x3c00),
        ("cvt.rn.f16x2.f32 d, 1.0, 2.0;", 0x3c00_4000),
        ("cvt.rn.relu.bf16x2.f32 d, -1.0, 2.0;", 0x4000),
        ("cvt.rn.satfinite.f16.f32 hd, -1e9;", 0xfbff),
        ("cvt.rna.tf32.f32 d, 0f3f801000;", 0x3f80_2000),
    ]);
}

/// `tolerance` gives the error that the manual allows at a right value.
fn approximates(name: &str, draw: fn(&mut fastrand::Rng) -> f32, right: fn(f64) -> f64, tolerance: fn(f64) -> f64) {
    let mut rng = fastrand::Rng::with_seed(1);
    let inputs: Vec<_> = (0..1 << 16).map(|_| [draw(&mut rng).to_bits().into(), 0, 0]).collect();
    for (input, found) in inputs.iter().zip(evaluate(&format!("{name}.approx.f32 d, a;"), &inputs)) {
        let [x, found] = [input[0], found].map(|bits| f64::from(f32::from_bits(bits as u32)));
        assert!((found - right(x)).abs() <= tolerance(right(x)), "{name}({x:e}) gives {found:e}, not {:e}", right(x));
    }
}

#[test]
fn approximations_keep_their_bounds() {
    fn ulp(x: f64) -> f64 {
        f64::from((x.abs() as f32).next_up() - x.abs() as f32)
    }
    let positive = |rng: &mut fastrand::Rng| f32::from_bits(rng.u32(1..0x7f80_0000));
    let angle = |rng: &mut fastrand::Rng| (rng.f32() - 0.5) * [6.3, 630.0][rng.usize(..2)];
    approximates("ex2", |rng| rng.f32() * 280.0 - 152.1, f64::exp2, |y| 2.0 * ulp(y));
    approximates("ex2", |rng| rng.f32() - 0.5, f64::exp2, |y| 2.0 * ulp(y));
    approximates("lg2", positive, f64::log2, |y| if y.abs() < 1.0 { (-22f64).exp2() } else { 2.0 * ulp(y) });
    approximates("lg2", |rng| 0.5 + 1.5 * rng.f32(), f64::log2, |_| (-22f64).exp2());
    approximates("sin", angle, f64::sin, |_| (-21.5f64).exp2());
    approximates("cos", angle, f64::cos, |_| (-21.5f64).exp2());
    approximates("sin", positive, |_| 0.0, |_| 1.0);
    approximates("tanh", |rng| (rng.f32() - 0.5).powi(5) * 400.0, f64::tanh, |y| y.abs() * (-16f64).exp2());
    approximates("rsqrt", positive, |x| x.sqrt().recip(), |y| 2.0 * ulp(y));
}

#[test]
fn approximations_at_special_values() {
    const NAN: f32 = f32::NAN;
    const INFINITY: f32 = f32::INFINITY;
    let inputs = [-INFINITY, -0.0, 0.0, INFINITY, NAN].map(|x| [x.to_bits().into(), 0, 0]);
    for (name, expected) in [
        ("ex2", [0.0, 1.0, 1.0, INFINITY, NAN]),
        ("lg2", [NAN, -INFINITY, -INFINITY, INFINITY, NAN]),
        ("sin", [NAN, -0.0, 0.0, NAN, NAN]),
        ("cos", [NAN, 1.0, 1.0, NAN, NAN]),
        ("tanh", [-1.0, -0.0, 0.0, 1.0, NAN]),
    ] {
        let found = evaluate(&settled::<Single>(format!("{name}.approx.f32 d, a;")), &inputs);
        assert_eq!(found, expected.map(|x| Single::of(x.to_bits().into()).settled()), "{name}");
    }
    examples(&[("ex2.approx.f16x2 d, 0x4200bc00;", 0x4800_3800), ("lg2.approx.f32 d, 0.125;", 0xc040_0000)]);
}
