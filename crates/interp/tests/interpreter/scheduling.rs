//! Lanes meet again, wait for one another, and let one another run.

use crate::{check, run};

#[test]
fn lanes_that_continue_early_wait_for_the_next_round() {
    let body = "jump block1(0_i32, -1_i32)
        block1(v10: i32, v11: i32):
            v12: i32 = active_mask
            v13: i32 = and v11, v12
            v14: i32 = add v10, 1_i32
            v15: i1 = compare.ult v14, 5_i32
            branch v15, block2, block4
        block2:
            v16: i1 = compare.ult v0, v14
            branch v16, block1(v14, v13), block3
        block3:
            jump block1(v14, v13)
        block4:
            store.global v2, v13
            return";
    check(body, 32, |_| !0);
}

#[test]
fn lanes_meet_after_a_cycle_with_two_entries() {
    let body = "v10: i1 = compare.ult v0, 9_i32
            branch v10, block1(v0), block2(v0)
        block1(v11: i32):
            v12: i1 = compare.ult 40_i32, v11
            branch v12, block3, block2(v11)
        block2(v13: i32):
            v14: i32 = add v13, 3_i32
            jump block1(v14)
        block3:
            v15: i32 = active_mask
            store.global v2, v15
            return";
    check(body, 32, |_| !0);
}

#[test]
fn parameters_of_a_block_are_assigned_at_once() {
    let body = "jump block1(1_i32, 2_i32, 0_i32)
        block1(v10: i32, v11: i32, v12: i32):
            v13: i32 = add v12, 1_i32
            v14: i1 = compare.ult v12, v0
            branch v14, block1(v11, v10, v13), block2
        block2:
            store.global v2, v10
            return";
    check(body, 40, |t| 1 + t % 2);
}

#[test]
fn each_lane_recurses_to_its_own_depth_with_its_own_memory() {
    let body = r#"v10: i32 = urem v0, 11_i32
            v11: i32 = call.fn1 v10
            v12: i32 = active_mask
            v13: i32 = and v11, v12
            store.global v2, v13
            return
        }
        fn1 = function "fibonacci" -> (i32) {
            slot0 = bytes 4 align 4
        block0(v0: i32):
            v1: i1 = compare.ult v0, 2_i32
            branch v1, block1, block2
        block1:
            return v0
        block2:
            v2: i32 = address.slot0
            v3: i32 = sub v0, 1_i32
            v4: i32 = call.fn1 v3
            store.local v2, v4
            v5: i32 = sub v0, 2_i32
            v6: i32 = call.fn1 v5
            v7: i32 = load.local v2
            v8: i32 = add v6, v7
            return v8"#;
    check(body, 64, |t| [0, 1, 1, 2, 3, 5, 8, 13, 21, 34, 55][t as usize % 11]);
}

#[test]
fn a_shuffle_pairs_up_across_paths() {
    let body = "v10: i32 = xor v0, 16_i32
            v11: i1 = compare.ult v0, 16_i32
            branch v11, block1, block2
        block1:
            v12: i32 = warp.shuffle -1_i32, v0, v10
            store.global v2, v12
            return
        block2:
            v13: i32 = warp.shuffle -1_i32, 100_i32, v10
            store.global v2, v13
            return";
    check(body, 32, |t| if t < 16 { 100 } else { t - 16 });
}

#[test]
fn a_vote_does_not_wait_for_lanes_that_exit_or_stand_at_a_barrier() {
    let body = "v10: i1 = compare.ult v0, 8_i32
            branch v10, block1, block2
        block1:
            v11: i32 = warp.ballot -1_i32, 1_i1
            store.global v2, v11
            jump block3
        block2:
            v12: i1 = compare.ult v0, 20_i32
            branch v12, block3, block4
        block3:
            barrier
            jump block4
        block4:
            return";
    check(body, 32, |t| if t < 8 { 0xff } else { 0 });
}

#[test]
fn the_holder_of_a_lock_runs_while_others_spin() {
    let body = "v10: i64 = add v1, 4_i64
            jump block1
        block1:
            v11: i32 = atomic.compare_exchange.global.device v1, 0_i32, 1_i32
            v12: i1 = compare.eq v11, 0_i32
            branch v12, block2, block1
        block2:
            v13: i32 = load.global.volatile v10
            v14: i32 = add v13, 1_i32
            store.global.volatile v10, v14
            v15: i32 = atomic.exchange.global.device v1, 0_i32
            return";
    assert_eq!(run(body, 3, 70).unwrap()[..2], [0, 210]);
}

/// Each thread counts itself, then waits until all have.
fn meeting(load: &str, threads: u32) -> String {
    format!(
        "v10: i32 = atomic.add.global.device v1, 1_i32
            jump block1
        block1:
            v11: i32 = {load} v1
            v12: i1 = compare.eq v11, {threads}_i32
            branch v12, block2, block1
        block2:
            return"
    )
}

#[test]
fn a_block_may_wait_for_blocks_that_have_not_started() {
    assert_eq!(run(&meeting("load.global.volatile", 40 * 70), 40, 70).unwrap()[0], 40 * 70);
}

#[test]
fn a_warp_may_wait_for_another_with_plain_loads() {
    assert_eq!(run(&meeting("load.global", 40), 1, 40).unwrap()[0], 40);
}

#[test]
fn a_named_barrier_hands_data_from_one_warp_to_another() {
    let body = "v10: i32 = address.var0
            v11: i32 = lshr v0, 5_i32
            v12: i1 = compare.eq v11, 2_i32
            branch v12, block1, block2
        block1:
            store.shared v10, 9_i32
            named_barrier.arrive 1_i32, 64_i32
            jump block4
        block2:
            v13: i1 = compare.eq v11, 0_i32
            branch v13, block3, block4
        block3:
            named_barrier.wait 1_i32, 64_i32
            v14: i32 = load.shared v10
            store.global v2, v14
            jump block4
        block4:
            barrier
            return";
    check(body, 96, |t| if t < 32 { 9 } else { 0 });
}

#[test]
fn atomics_apply_in_the_order_of_lanes() {
    let body = "v10: i64 = add v1, 1020_i64
            v11: i32 = atomic.exchange.global.device v10, v0
            store.global v2, v11
            return";
    check(body, 50, |t| t.saturating_sub(1));
}
