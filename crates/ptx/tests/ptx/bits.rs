use crate::harness::*;

fn bit(word: impl Into<u64>, index: u64) -> u64 {
    word.into() >> index & 1
}

fn from_bits(count: u32, bit: impl Fn(u64) -> u64) -> u64 {
    (0..count.into()).map(|index| bit(index) << index).sum()
}

#[test]
fn shifts_clamp_their_amount() {
    for ty in Integer::all(&[16, 32, 64]) {
        let [d, a, ..] = ty.registers();
        check(&format!("shr.{ty} {d}, {a}, b;"), |a, b, _| ty.wrap(ty.value(a) >> (b as u32).min(64)));
        check(&format!("shl.b{} {d}, {a}, b;", ty.bits), |a, b, _| ty.wrap(ty.value(a) << (b as u32).min(64)));
    }
    let joined = |a, b| u64::from(b) << 32 | u64::from(a);
    check_words("shf.l.wrap.b32 d, a, b, c;", |a, b, c| (joined(a, b) << (c % 32) >> 32) as u32);
    check_words("shf.l.clamp.b32 d, a, b, c;", |a, b, c| (joined(a, b) << c.min(32) >> 32) as u32);
    check_words("shf.r.wrap.b32 d, a, b, c;", |a, b, c| (joined(a, b) >> (c % 32)) as u32);
    check_words("shf.r.clamp.b32 d, a, b, c;", |a, b, c| (joined(a, b) >> c.min(32)) as u32);
}

#[test]
fn every_lookup_table_gives_itself_for_the_three_patterns() {
    for table in 0..256 {
        assert_eq!(
            evaluate(&format!("lop3.b32 d, a, b, c, {table};"), &[[0xf0f0_f0f0, 0xcccc_cccc, 0xaaaa_aaaa]]),
            [table * 0x0101_0101]
        );
    }
    check_words("and.b32 d, a, b; xor.b32 d, d, c; not.b32 d, d; cnot.b32 t, b; or.b32 d, d, t;", |a, b, c| {
        !(a & b ^ c) | u32::from(b == 0)
    });
}

#[test]
fn counting_and_finding() {
    check("popc.b64 d, A;", |a, _, _| a.count_ones().into());
    check("clz.b64 d, A;", |a, _, _| a.leading_zeros().into());
    check_words("brev.b32 d, a;", |a, _, _| a.reverse_bits());
    for ty in Integer::all(&[32, 64]) {
        let highest = |a| (0..ty.bits).rev().find(|&i| bit(a, i.into()) != u64::from(ty.value(a) < 0));
        let source = ty.registers()[1];
        check(&format!("bfind.{ty} d, {source};"), |a, _, _| highest(a).unwrap_or(u32::MAX).into());
        check(&format!("bfind.shiftamt.{ty} d, {source};"), |a, _, _| {
            highest(a).map_or(u32::MAX, |i| ty.bits - 1 - i).into()
        });
    }
    check_words("and.b32 t, b, 31; fns.b32 d, a, t, c;", |mask, base, offset| {
        let (base, offset, is_set) = (base % 32, offset as i32, |&position: &u32| bit(mask, position.into()) == 1);
        let found = match offset {
            0 => Some(base).filter(is_set),
            1.. => (base..32).filter(is_set).nth(offset as usize - 1),
            _ => (0..=base).rev().filter(is_set).nth(offset.unsigned_abs() as usize - 1),
        };
        found.unwrap_or(u32::MAX)
    });
}

#[test]
fn bit_fields() {
    for ty in Integer::all(&[32, 64]) {
        let ([d, a, b, _], top) = (ty.registers(), u64::from(ty.bits) - 1);
        check(&format!("bfe.{ty} {d}, {a}, b, c;"), |a, b, c| {
            let (start, length) = (b & 0xff, c & 0xff);
            let fill = if ty.signed && length > 0 { bit(a, (start + length - 1).min(top)) } else { 0 };
            from_bits(ty.bits, |i| if i < length && start + i <= top { bit(a, start + i) } else { fill })
        });
        check(&format!("bfi.b{} {d}, {a}, {b}, b, c;", ty.bits), |a, b, c| {
            let (start, length) = (b & 0xff, c & 0xff);
            from_bits(ty.bits, |i| if (start..start + length).contains(&i) { bit(a, i - start) } else { bit(b, i) })
        });
    }
    for mode in ["clamp", "wrap"] {
        let limit = |amount: u64| if mode == "clamp" { (amount & 0xffff_ffff).min(32) } else { amount % 32 };
        check(&format!("bmsk.{mode}.b32 d, a, b;"), |a, b, _| {
            from_bits(32, |i| (limit(a)..limit(a) + limit(b)).contains(&i).into())
        });
        for ty in Integer::all(&[32]) {
            check(&format!("szext.{mode}.{ty} d, a, b;"), |a, b, _| match limit(b) as u32 {
                0 => 0,
                bits => ty.wrap(Integer { bits, ..ty }.value(a)),
            });
        }
    }
}

#[test]
fn permutations() {
    let byte = |a: u32, b: u32, index: u32| (u64::from(b) << 32 | u64::from(a)).to_le_bytes()[index as usize % 8];
    check_words("prmt.b32 d, a, b, c;", |a, b, c| {
        u32::from_le_bytes([0, 4, 8, 12].map(|shift| match c >> shift & 15 {
            index @ 0..8 => byte(a, b, index),
            index => (byte(a, b, index) as i8 >> 7) as u8,
        }))
    });
    type Source = fn(u32, u32) -> u32;
    let modes: [(_, Source); 6] = [
        ("f4e", |place, control| place + control),
        ("b4e", |place, control| 8 + control - place),
        ("rc8", |_, control| control),
        ("ecl", u32::max),
        ("ecr", u32::min),
        ("rc16", |place, control| place % 2 + control % 2 * 2),
    ];
    for (mode, source) in modes {
        check_words(&format!("prmt.b32.{mode} d, a, b, c;"), |a, b, c| {
            u32::from_le_bytes([0, 1, 2, 3].map(|place| byte(a, b, source(place, c % 4))))
        });
    }
    for selector in [0x3210, 0x7654, 0x5432, 0x7770, 0x8880, 0x9910, 0xbb32] {
        let inputs = [[0x8899_aabb, 0x1122_f344, selector]];
        assert_eq!(
            evaluate(&format!("prmt.b32 d, a, b, {selector};"), &inputs),
            evaluate("prmt.b32 d, a, b, c;", &inputs)
        );
    }
}

#[test]
fn packing() {
    check("mov.b64 {hc, _, ha, hb}, A; mov.b32 t, {ha, hb}; mov.b64 D, {t, c};", |a, _, c| a >> 32 | c << 32);
    check(".reg .v2 .b32 v; mov.v2.b32 v, {a, b}; add.u32 v.x, v.x, v.g; mov.b32 d, v.r;", |a, b, _| {
        (a as u32).wrapping_add(b as u32).into()
    });
}
