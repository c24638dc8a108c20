use crate::harness::*;

type Operation = (&'static str, fn(i128, i128) -> i128);

const OPERATIONS: [Operation; 5] = [
    ("vadd", |a, b| a + b),
    ("vsub", |a, b| a - b),
    ("vabsdiff", |a, b| (a - b).abs()),
    ("vmin", i128::min),
    ("vmax", i128::max),
];

#[test]
fn scalar_forms() {
    for (name, operate) in OPERATIONS {
        for ty in Integer::all(&[32]) {
            let (byte, half) = (Integer { bits: 8, ..ty }, Integer { bits: 16, ..ty });
            let name = format!("{name}.{ty}.{ty}.{ty}");
            check(&format!("{name}.sat d, a, b;"), |a, b, _| ty.wrap(ty.clamp(operate(ty.value(a), ty.value(b)))));
            check(&format!("{name}.add d, a.b2, b.h1, c;"), |a, b, c| {
                ty.wrap(operate(byte.value(a >> 16), half.value(b >> 16)) + ty.value(c))
            });
            check(&format!("{name}.sat d.b1, a.h0, b.b3, c;"), |a, b, c| {
                byte.wrap(byte.clamp(operate(half.value(a), byte.value(b >> 24)))) << 8 | c & 0xffff_00ff
            });
        }
    }
    examples(&[
        ("vshl.u32.u32.u32.clamp.add d, 3, 4, 1;", 49),
        ("vshr.s32.s32.u32.wrap d, -64, 33;", 0xffff_ffe0),
        ("vset.s32.u32.lt d, -1, 0xffffffff;", 1),
        ("vmad.s32.s32.u32.sat d, -3, 0xffffffff, 0;", 0x8000_0000),
        ("vmad.u32.u32.u32.po.shr7 d, 16, 15, 15;", 2),
        ("vmad.s32.s32.s32 d, -b, c, a;", 0xffff_fffb),
    ]);
}

#[test]
fn packed_forms() {
    let average: Operation = ("vavrg", |a, b| (a + b + (a + b).signum()) / 2);
    for (name, operate) in OPERATIONS.into_iter().chain([average]) {
        for lane in Integer::all(&[8, 16]) {
            let word = Integer { bits: 32, ..lane };
            let name = format!("{name}{}.{word}.{word}.{word}", 32 / lane.bits);
            let lanes = |a: u64, b: u64| {
                (0..32)
                    .step_by(lane.bits as usize)
                    .map(move |at| (at, operate(lane.value(a >> at), lane.value(b >> at))))
            };
            check(&format!("{name} d, a, b, c;"), |a, b, _| lanes(a, b).map(|(at, it)| lane.wrap(it) << at).sum());
            check(&format!("{name}.sat d, a, b, c;"), |a, b, _| {
                lanes(a, b).map(|(at, it)| lane.wrap(lane.clamp(it)) << at).sum()
            });
            check(&format!("{name}.add d, a, b, c;"), |a, b, c| {
                word.wrap(lanes(a, b).map(|(_, it)| it).sum::<i128>() + i128::from(c))
            });
        }
    }
    examples(&[
        ("vset4.u32.u32.gt d, 0x05ff0100, 0x04000200, 0;", 0x0101_0000),
        ("mov.b32 a, 0x04030201; mov.b32 b, 0x40302010; vadd4.u32.u32.u32 d.b20, a.b0123, b.b4444, -1;", 0xff12_ff14),
    ]);
}
