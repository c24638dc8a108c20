use crate::harness::*;

type Model = fn(i128, i128, i128, u32) -> i128;

#[test]
fn arithmetic_is_exact_and_then_wraps() {
    let models: [(&str, usize, Model); 13] = [
        ("add", 2, |a, b, _, _| a + b),
        ("sub", 2, |a, b, _, _| a - b),
        ("mul.lo", 2, |a, b, _, _| a.wrapping_mul(b)),
        ("mul.hi", 2, |a, b, _, bits| a.wrapping_mul(b) >> bits),
        ("mad.lo", 3, |a, b, c, _| a.wrapping_mul(b).wrapping_add(c)),
        ("mad.hi", 3, |a, b, c, bits| (a.wrapping_mul(b) >> bits) + c),
        ("div", 2, |a, b, _, _| a.checked_div(b).unwrap_or(-1)),
        ("rem", 2, |a, b, _, _| a.checked_rem(b).unwrap_or(a)),
        ("min", 2, |a, b, _, _| a.min(b)),
        ("max", 2, |a, b, _, _| a.max(b)),
        ("sad", 3, |a, b, c, _| (a - b).abs() + c),
        ("neg", 1, |a, _, _, _| -a),
        ("abs", 1, |a, _, _, _| a.abs()),
    ];
    for (name, arity, model) in models {
        for ty in Integer::all(&[16, 32, 64]).filter(|ty| ty.signed || arity > 1) {
            let code = format!("{name}.{ty} {};", ty.registers()[..=arity].join(", "));
            check(&code, |a, b, c| ty.wrap(model(ty.value(a), ty.value(b), ty.value(c), ty.bits)));
        }
    }
}

#[test]
fn wide_and_short_products() {
    for ty in Integer::all(&[32]) {
        let (half, short) = (Integer { bits: 16, ..ty }, Integer { bits: 24, ..ty });
        check(&format!("mad.wide.{ty} D, a, b, C;"), |a, b, c| (ty.value(a) * ty.value(b) + i128::from(c)) as u64);
        check(&format!("mul.wide.{half} d, ha, hb;"), |a, b, _| ty.wrap(half.value(a) * half.value(b)));
        check(&format!("mul24.hi.{ty} d, a, b;"), |a, b, _| ty.wrap((short.value(a) * short.value(b)) >> 16));
        check(&format!("mad24.lo.{ty} d, a, b, c;"), |a, b, c| ty.wrap(short.value(a) * short.value(b) + ty.value(c)));
    }
}

#[test]
fn saturation() {
    check_words("add.sat.s32 d, a, b;", |a, b, _| (a as i32).saturating_add(b as i32) as u32);
    check_words("sub.sat.s32 d, a, b;", |a, b, _| (a as i32).saturating_sub(b as i32) as u32);
    check_words("mad.hi.sat.s32 d, a, b, c;", |a, b, c| {
        (((i64::from(a as i32) * i64::from(b as i32)) >> 32) as i32).saturating_add(c as i32) as u32
    });
}

#[test]
fn carry_chains_make_wider_arithmetic() {
    let halves = ".reg .b32 x<2>, y<2>, z<2>; mov.b64 {x0, x1}, A; mov.b64 {y0, y1}, B;";
    check(&format!("{halves} add.cc.u32 t, x0, y0; addc.cc.u32 t, x1, y1; addc.u32 d, 0, 0;"), |a, b, _| {
        a.overflowing_add(b).1.into()
    });
    check(&format!("{halves} sub.cc.u32 t, x0, y0; subc.cc.u32 t, x1, y1; subc.u32 d, 1, 0;"), |a, b, _| {
        (a >= b).into()
    });
    check(&format!("{halves} sub.cc.u32 z0, x0, y0; subc.u32 z1, x1, y1; mov.b64 D, {{z0, z1}};"), |a, b, _| {
        a.wrapping_sub(b)
    });
    check("mad.lo.cc.u64 T, A, B, C; madc.hi.u64 D, A, B, 0;", |a, b, c| {
        ((u128::from(a) * u128::from(b) + u128::from(c)) >> 64) as u64
    });
}

#[test]
fn dot_products() {
    for (left, right) in Integer::all(&[32]).flat_map(|left| Integer::all(&[32]).map(move |right| (left, right))) {
        for (name, bits, first) in [("dp4a", 8, 0), ("dp2a.lo", 16, 0), ("dp2a.hi", 16, 2)] {
            check(&format!("{name}.{left}.{right} d, a, b, c;"), |a, b, c| {
                let factors = (0..32 / bits).map(|i| (a >> (i * bits), b >> ((first + i) * 8)));
                let products =
                    factors.map(|(a, b)| Integer { bits, ..left }.value(a) * Integer { bits: 8, ..right }.value(b));
                left.wrap(products.sum::<i128>() + i128::from(c))
            });
        }
    }
}

#[test]
fn conversions_wrap_or_saturate_and_fill_the_register() {
    for to in Integer::all(&[8, 16, 32, 64]) {
        for from in Integer::all(&[8, 16, 32, 64]) {
            let inputs = inputs(awkward);
            check_on(&format!("cvt.{to}.{from} D, A;"), &inputs, |a, _, _| to.value(from.value(a) as u64) as u64);
            check_on(&format!("cvt.sat.{to}.{from} D, A;"), &inputs, |a, _, _| to.clamp(from.value(a)) as u64);
        }
    }
    examples(&[
        ("cvt.pack.sat.s16.s32 d, -70000, 5;", 0x8000_0005),
        ("cvt.pack.sat.u8.s32.b32 d, 300, -1, 0x11223344;", 0x3344_ff00),
        ("cvt.pack.sat.s4.s32.b32 d, 9, -2, 1;", 0x17e),
    ]);
}

#[test]
fn comparisons_and_selections() {
    for ty in Integer::all(&[16, 32, 64]) {
        let [d, a, b, _] = ty.registers();
        let relations = [i128::eq, i128::ne, i128::lt, i128::le, i128::gt, i128::ge];
        for (name, holds) in ["eq", "ne", "lt", "le", "gt", "ge"].into_iter().zip(relations) {
            check(&format!("setp.{name}.{ty} p, {a}, {b};"), |a, b, _| holds(&ty.value(a), &ty.value(b)).into());
        }
        check(&format!("slct.{ty}.s32 {d}, {a}, {b}, c;"), |a, b, c| ty.wrap(if c as i32 >= 0 { a } else { b }.into()));
    }
    check_words("setp.ne.b32 q, c, 0; setp.hs.xor.u32 _|p, a, b, !q;", |a, b, c| ((a < b) != (c == 0)).into());
    check_words("set.lo.u32.u32 d, a, b;", |a, b, _| if a < b { u32::MAX } else { 0 });
    check_words("set.hi.f32.u32 d, a, b;", |a, b, _| f32::from(u8::from(a > b)).to_bits());
    check_words("setp.ls.u32 q, a, b; selp.b32 d, c, 7, q; @!q add.u32 d, d, a;", |a, b, c| {
        if a <= b { c } else { a.wrapping_add(7) }
    });
}
