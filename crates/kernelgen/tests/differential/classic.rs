//! The mistakes that vectorisers are known for. Each test states the right values, and both engines have to give them.

use warploom_kernelgen::{Buffer, Case, SCALAR_BYTES, Verdict, compare, interpret};
use warploom_simd::{Options, Target};

/// Not a multiple of any gang's width.
const THREADS: u32 = 77;

/// The body finds the thread's index in `v0`, the address of its result in `v1`, the input's address in `v2`, and the
/// scalar in `v3`. Its own values start at `v10`.
fn case(body: &str, scalar: u32, input: Buffer) -> Case {
    let text = format!(
        r#"var0 = shared "cells" bytes 512 align 4
        kernel fn0 param 0 64 param 64 8 pointer param 72 8 pointer
        fn0 = function "kernel" -> () {{
        block0:
            v0: i32 = thread_index.x
            v4: i64 = load.param 64_i32
            v5: i64 = zext v0
            v6: i64 = shl v5, 2_i64
            v1: i64 = add v4, v6
            v2: i64 = load.param 72_i32
            v3: i32 = load.param 0_i32
            {body}
        }}"#
    );
    let mut scalars = [0; SCALAR_BYTES];
    scalars[..4].copy_from_slice(&scalar.to_le_bytes());
    Case {
        module: text.parse().unwrap(),
        options: Options { target: Target::Avx2, block: Some([THREADS, 1, 1]), huge_buffers: input.bytes >> 32 != 0 },
        grid: [1; 3],
        block: [THREADS, 1, 1],
        dynamic_shared_bytes: 0,
        scalars: vec![scalars],
        buffers: vec![Buffer::holding(vec![0; 4 * THREADS as usize], true), input],
        variables: vec![0],
    }
}

fn words(words: impl IntoIterator<Item = u32>) -> Buffer {
    Buffer::holding(words.into_iter().flat_map(u32::to_le_bytes).collect(), true)
}

fn check(case: Case, expected: impl Fn(u32) -> u32) {
    assert_eq!(interpret(&case, 0).unwrap()[0].pieces, words((0..THREADS).map(expected)).pieces);
    let general = |target| Options { target, block: None, ..case.options };
    for options in [case.options, general(Target::Sse2), general(Target::Avx512)] {
        let verdict = compare(&Case { options, ..case.clone() });
        assert_eq!(verdict.unwrap_or_else(|failure| panic!("{failure}, with {options:?}")), Verdict::Same);
    }
}

#[test]
fn a_value_that_is_uniform_in_a_divergent_loop_varies_after_it() {
    let body = "jump block1(0_i32)
        block1(v10: i32):
            v11: i32 = add v10, v3
            v12: i1 = compare.ule v11, v0
            branch v12, block1(v11), block2
        block2:
            store.global v1, v11
            return";
    check(case(body, 5, Buffer::default()), |t| t / 5 * 5 + 5);
}

#[test]
fn a_uniform_load_under_an_empty_mask_does_not_happen() {
    let body = "v10: i32 = mul v0, v0
            v11: i1 = compare.eq v10, v3
            branch v11, block1, block2(7_i32)
        block1:
            v12: i32 = load.global v2
            jump block2(v12)
        block2(v13: i32):
            store.global v1, v13
            return";
    check(case(body, 2, Buffer::default()), |_| 7);
}

#[test]
fn idle_lanes_of_a_contiguous_load_touch_nothing() {
    let body = "v10: i1 = compare.ult v0, v3
            branch v10, block1, block2
        block1:
            v11: i64 = add v2, v6
            v12: i32 = load.global v11
            store.global v1, v12
            jump block2
        block2:
            return";
    check(case(body, 35, words(100..135)), |t| if t < 35 { 100 + t } else { 0 });
}

#[test]
fn a_dead_lane_may_divide_by_zero_or_overflow() {
    let body = "v10: i32 = sub v0, 9_i32
            v11: i1 = compare.slt 0_i32, v10
            branch v11, block1, block2
        block1:
            v12: i32 = sdiv v3, v10
            v13: i32 = urem v3, v10
            v14: i32 = add v12, v13
            store.global v1, v14
            jump block2
        block2:
            return";
    let expected = |t: u32| if t > 9 { (i32::MIN / (t as i32 - 9)) as u32 + (1 << 31) % (t - 9) } else { 0 };
    check(case(body, 1 << 31, Buffer::default()), expected);
}

#[test]
fn shifts_clamp() {
    let body = "v10: i32 = shl v3, v0
            v11: i32 = ashr v3, v0
            v12: i32 = lshr v0, v3
            v13: i32 = xor v10, v11
            v14: i32 = add v13, v12
            store.global v1, v14
            return";
    let scalar: u32 = 0x8000_0001;
    check(case(body, scalar, Buffer::default()), |t| scalar.unbounded_shl(t) ^ (scalar as i32).unbounded_shr(t) as u32);
}

#[test]
fn conversions_saturate() {
    let body = "v10: i64 = add v2, v6
            v11: i32 = load.global v10
            v12: i32 = float_to_signed v11
            v13: i32 = float_to_unsigned v11
            v14: i32 = mul v13, 3_i32
            v15: i32 = add v12, v14
            store.global v1, v15
            return";
    let value = |t: u32| [f32::NAN, f32::INFINITY, -3e9, 3e9, 5e9, -1.5, 2_147_483_648.0][t as usize % 7];
    let expected = |t| (value(t) as i32 as u32).wrapping_add((value(t) as u32).wrapping_mul(3));
    check(case(body, 0, words((0..THREADS).map(|t| value(t).to_bits()))), expected);
}

#[test]
fn an_index_that_wraps_inside_a_gang_keeps_its_value() {
    let body = "v10: i32 = add v0, v3
            v11: i64 = sext v10
            v12: i64 = lshr v11, 20_i64
            v13: i32 = trunc v12
            store.global v1, v13
            return";
    let start = i32::MAX as u32 - 4;
    check(case(body, start, Buffer::default()), |t| (i64::from((start + t) as i32) >> 20) as u32);
}

#[test]
fn a_constant_that_wraps_only_in_the_first_gang_leaves_the_others_adjacent() {
    let body = "v10: i32 = add v0, 0x7ffffffd_i32
            v11: i1 = compare.slt v10, 0_i32
            branch v11, block1, block2(7_i32)
        block1:
            v12: i64 = sext v10
            v13: i64 = mul v12, 4_i64
            v14: i64 = add v2, v13
            v15: i64 = add v14, 0x200000000_i64
            v16: i32 = load.global v15
            jump block2(v16)
        block2(v17: i32):
            store.global v1, v17
            return";
    check(case(body, 0, words(100..100 + THREADS)), |t| if t < 3 { 7 } else { 97 + t });
}

#[test]
fn an_index_that_wraps_inside_a_gang_reaches_both_ends_of_a_huge_buffer() {
    let body = "v10: i32 = add v0, v3
            v11: i64 = zext v10
            v12: i64 = add v2, v11
            v13: i8 = load.global v12
            v14: i32 = zext v13
            store.global v1, v14
            return";
    let pieces = vec![(0, (6..100).collect()), ((1 << 32) - 5, (1..6).collect())];
    check(case(body, -5i32 as u32, Buffer { bytes: (1 << 32) + 4096, pieces, ends_at_guard: false }), |t| t + 1);
}

#[test]
fn pointers_may_alias() {
    // The scalar is 0, so both pointers are the same.
    let body = "v10: i64 = zext v3
            v11: i64 = add v1, v10
            store.global v1, 1_i32
            store.global v11, v0
            v12: i32 = load.global v1
            v13: i32 = add v12, 1_i32
            store.global v1, v13
            return";
    check(case(body, 0, Buffer::default()), |t| t + 1);
}

#[test]
fn float_arithmetic_is_neither_fused_nor_reordered() {
    let body = "v10: i32 = unsigned_to_float v0
            v11: i32 = fmul v10, v3
            v12: i32 = fsub v11, v10
            v13: i32 = fadd v12, v3
            v14: i32 = fsub v13, v3
            v15: i32 = fdiv v14, v3
            store.global v1, v15
            return";
    let x = 1.000_001_3_f32;
    check(case(body, x.to_bits(), Buffer::default()), |t| ((t as f32 * x - t as f32 + x - x) / x).to_bits());
}

#[test]
fn threads_that_have_exited_count_as_arrived() {
    let body = "v10: i32 = address.var0
            v11: i32 = shl v0, 2_i32
            v12: i32 = add v10, v11
            store.shared v12, v0
            v13: i1 = compare.ult v0, v3
            branch v13, block1, block2
        block1:
            v14: i32 = barrier.count 1_i1
            v15: i32 = add v12, 120_i32
            v16: i32 = load.shared v15
            v17: i32 = add v14, v16
            store.global v1, v17
            return
        block2:
            return";
    check(case(body, 41, Buffer::default()), |t| if t < 41 { 41 + t + 30 } else { 0 });
}

#[test]
fn a_barrier_in_a_loop_with_a_second_exit_orders_every_round() {
    let body = "v10: i32 = address.var0
            v11: i32 = shl v0, 2_i32
            v12: i32 = add v10, v11
            v13: i32 = add v11, 4_i32
            v14: i32 = urem v13, 308_i32
            v15: i32 = add v10, v14
            jump block1(0_i32, v0)
        block1(v16: i32, v17: i32):
            store.shared v12, v17
            barrier
            v18: i32 = load.shared v15
            v19: i32 = add v16, 1_i32
            v20: i1 = compare.eq v19, v3
            branch v20, block3, block2
        block2:
            barrier
            v21: i1 = compare.ult v19, 100_i32
            branch v21, block1(v19, v18), block3
        block3:
            store.global v1, v18
            return";
    check(case(body, 6, Buffer::default()), |t| (t + 6) % THREADS);
}
