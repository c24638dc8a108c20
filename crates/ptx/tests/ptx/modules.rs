//! Declarations, scopes, memory and calls.

use warploom_interp::FaultKind;
use warploom_ir::{KernelParam, Module};

use crate::harness::*;

pub const SAMPLE: &str = include_str!("sample.ptx");

#[test]
fn kernels_list_their_parameters_and_bounds() {
    let text = format!("\u{feff}{HEADER}{SAMPLE}\0").replace('\n', "\r\n");
    for module in [warploom_ptx::parse(&text).unwrap(), warploom_ptx::parse_declarations(&text).unwrap()] {
        let kernel = module.kernel("bounded").unwrap();
        let param = |offset, bytes, is_pointer| KernelParam { offset, bytes, is_pointer };
        assert_eq!(kernel.params, [param(0, 1, false), param(16, 20, false), param(40, 8, true)]);
        assert_eq!((kernel.max_threads, kernel.required_block), (Some(128), Some([16, 8, 1])));
        assert_eq!(module.files, ["café.cu"]);
    }
}

#[test]
fn variables_start_with_their_initialisers() {
    for (code, expected) in [
        ("ld.global.v2.u32 {a, b}, [grid]; ld.global.u32 c, grid[2]; mad.lo.u32 d, b, 10, a; add.u32 d, d, c;", 21),
        ("ld.global.u32 a, [grid+16]; ld.global.u32 b, [grid+20]; mad.lo.u32 d, a, 10, b;", 83),
        ("ld.const.f32 d, [weights+8];", 10f32.to_bits().into()),
        ("ld.global.u64 T, [pointers]; ld.s32 D, [T];", -15i64 as u64),
        ("ld.global.u8 a, [packed+2]; mov.u64 T, grid; bfe.u64 T, T, 8, 8; cvt.u32.u64 b, T; setp.eq.u32 p, a, b;", 1),
        ("cvta.shared.u64 T, dynamic; isspacep.shared p, T;", 1),
    ] {
        assert_eq!(result_of(SAMPLE, code), expected, "{code}");
    }
}

#[test]
fn calls_pass_registers_and_arrays() {
    let scalar = ".param .b32 in; .param .b32 out; st.param.b32 [in], 5;";
    let prototype = "shape: .callprototype (.param .b32 _) _ (.param .b32 _); ld.global.u64 T, [pointers+8];";
    for (code, expected) in [
        (&*format!("{scalar} call (out), product, (in); ld.param.b32 d, [out];"), 120),
        (&*format!("{scalar} {prototype} call (out), T, (in), shape; ld.param.b32 d, [out];"), 120),
        ("call (a, b), both, (c, 1.5); mov.b64 D, {a, b};", 0x4040_0000_0000_0004),
        (
            ".param .align 4 .b8 in[12], out[12]; st.param.v2.b32 [in], {a, b}; st.param.b32 [in+8], 0x1234;
             call (out), turn, (in); ld.param.b64 D, [out];",
            0x12_0000_0002,
        ),
        (
            ".param .align 8 .b8 in[4000], out[4000]; st.param.b64 [in+800], C; mul.lo.u64 T, B, 400;
             call (out), pick, (in, T); ld.param.b64 D, [out+3992];",
            3,
        ),
        ("mov.u32 d, 1; call leave;", 0),
    ] {
        assert_eq!(result_of(SAMPLE, code), expected, "{code}");
    }
}

#[test]
fn parameters_leave_no_private_memory_behind() {
    let module = parse(SAMPLE);
    assert!(module.functions.values().all(|function| function.slots.is_empty()), "{module}");
}

#[test]
fn the_text_form_keeps_a_whole_module() {
    let module = parse(&format!("{SAMPLE}{}", kernel_around("tex.1d.v4.s32.s32 {a, b, c, d}, [texture, {a}];")));
    assert_eq!(format!("{:#}", module.to_string().parse::<Module>().unwrap()), format!("{module:#}"));
}

#[test]
fn scopes_hide_registers_and_labels() {
    let count =
        "{ .reg .u32 a; mov.u32 a, 4; again: add.u32 d, d, 1; sub.u32 a, a, 1; setp.ne.u32 q, a, 0; @q bra again; }";
    examples(&[
        (&format!("{count} {count} add.u32 d, d, a;"), 9),
        ("{ { bra out; } mov.u32 d, 1; } out: add.u32 d, d, 2;", 2),
        (".reg .u32 r1<3>, r<4000000000>; mov.u32 r12, 5; mov.u32 r3999999999, 6; add.u32 d, r12, r3999999999;", 11),
        (
            "list: .branchtargets x, y, z; brx.idx a, list; x: add.u32 d, d, 1; y: add.u32 d, d, 2; z: add.u32 d, d, 4;",
            6,
        ),
        ("mov.u32 d, (2 + 3 * 4 == 14 && !0) ? ~0 >> 60 : -1;", 15),
    ]);
    assert_eq!(try_evaluate("", "setp.eq.u32 q, a, 1; @q trap;", &[[1, 0, 0]]), Err(FaultKind::Trap));
}

#[test]
fn loads_extend_and_stores_truncate() {
    check("ld.global.nc.L2::128B.s8 D, [row+1];", |a, _, _| (a >> 8) as i8 as u64);
    check("ld.acquire.sys.v4.u16 {_, ha, hb, _}, [row+8]; mov.b32 d, {hb, ha};", |_, b, _| {
        ((b >> 16) as u32).rotate_left(16).into()
    });
    check("st.global.u8 [row+9], C; fence.sc.gpu; ld.volatile.global.u64 D, [row+8];", |_, b, c| {
        b & !0xff00 | (c & 0xff) << 8
    });
    check(
        ".local .align 8 .b8 depot[16]; cvta.local.u64 T, depot; st.u64 [T], A; st.u64 [T+8], B;
         and.b64 C, C, 15; add.u64 T, T, C; cvta.to.local.u64 T, T; ld.local.u8 d, [T];",
        |a, b, c| ((u128::from(b) << 64 | u128::from(a)) >> (c % 16 * 8)) as u64 & 0xff,
    );
}

#[test]
fn asynchronous_copies_fill_the_rest_with_zeros() {
    let copy = |operands| {
        format!(
            ".shared .align 16 .u64 s[2]; st.shared.v2.u64 [s], {{-1, -1}}; st.u64 [row+8], 0x0807060504030201;
             setp.eq.u32 q, a, 1; cp.async.ca.shared.global [s], [row], {operands}; cp.async.wait_all; ld.u64 D, [s+8];"
        )
    };
    examples(&[
        (&copy("16"), 0x0807_0605_0403_0201),
        (&copy("8"), u64::MAX),
        (&copy("16, 11"), 0x03_0201),
        (&copy("16, q"), 0),
    ]);
}

#[test]
fn wide_and_vector_registers_come_in_families() {
    examples(&[
        (".reg .b128 w<2>; ld.b128 w0, [row]; mov.b128 w1, w0; mov.b128 {T, D}, w1;", 2),
        (".reg .b128 w; mov.b128 w, {C, A}; st.global.b128 [row], w; ld.u64 D, [row];", 3),
        (".reg .v2 .u32 v<3>; mov.v2.u32 v2, {b, c}; mov.u32 d, v2.y;", 3),
    ]);
}

#[test]
fn the_stack_lends_memory_until_it_is_full() {
    examples(&[
        ("alloca.u64 T, 4; st.local.u32 [T], c; alloca.u64 A, B; st.local.u16 [A], 9; ld.local.u32 d, [T];", 3),
        ("alloca.u32 a, 1; alloca.u32 d, 8, 256; and.b32 d, d, 255;", 0),
        ("stacksave.u64 T; alloca.u64 A, 8000; stackrestore.u64 T; alloca.u64 B, 8000; setp.eq.u64 p, A, B;", 1),
    ]);
    assert!(try_evaluate("", "alloca.u64 T, 8000; alloca.u64 T, A;", &[[u64::MAX, 0, 0]]).is_err());
}
