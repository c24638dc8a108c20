//! What ends a launch, and what the supervisor sees.

use warploom_interp::{FaultKind, Supervisor};
use warploom_ir::Space;

use crate::{run, supervised};

fn fault(body: &str) -> FaultKind {
    run(body, 1, 64).unwrap_err().kind
}

#[test]
fn a_fault_names_its_line_and_thread() {
    let body = "v10: i32 = mul v0, 24_i32
            store.shared v10, v0 @0:12
            return";
    let fault = supervised(body, 64, &mut (5..6)).unwrap_err();
    assert_eq!(fault.kind, FaultKind::OutOfBounds { space: Space::Shared, address: 43 * 24 });
    assert_eq!((fault.place.location.line, fault.place.block, fault.place.thread), (12, [5, 0, 0], [43, 0, 0]));
}

#[test]
fn a_generic_address_is_checked_in_its_own_space() {
    let body = "v10: i32 = address.slot0
            v11: i64 = to_generic.local v10
            v12: i64 = add v11, 5000_i64
            store.generic.volatile v12, v0
            return";
    assert_eq!(fault(body), FaultKind::OutOfBounds { space: Space::Local, address: 5000 });
}

#[test]
fn a_vector_is_aligned_to_its_whole_size() {
    assert_eq!(
        fault("store.shared 4_i32, v0, v0 \n return"),
        FaultKind::Misaligned { space: Space::Shared, address: 4 }
    );
}

#[test]
fn traps_and_bad_calls_fault() {
    assert_eq!(fault("trap"), FaultKind::Trap);
    assert_eq!(fault("call_indirect 8_i64 \n return"), FaultKind::BadCall { address: 8 });
}

#[test]
fn endless_recursion_overflows_the_stack() {
    for slot_bytes in [0, 100] {
        let body = format!(
            r#"call.fn1 0_i32
                return
            }}
            fn1 = function "endless" -> () {{
                slot0 = bytes {slot_bytes} align 4
            block0(v0: i32):
                v1: i32 = address.slot0
                call.fn1 v1
                return"#
        );
        assert_eq!(fault(&body), FaultKind::StackOverflow);
    }
}

#[test]
fn warps_or_lanes_at_different_barriers_deadlock() {
    for shift in [5, 4] {
        let body = format!(
            "v10: i32 = lshr v0, {shift}_i32 \n v11: i1 = compare.eq v10, 0_i32
                branch v11, block1, block2
            block1:
                named_barrier.wait 1_i32, 0_i32
                return
            block2:
                barrier
                return"
        );
        assert_eq!(fault(&body), FaultKind::Deadlock);
    }
}

/// Hands out blocks without end.
#[derive(Default)]
struct Budget {
    written_bytes: usize,
}

impl Supervisor for Budget {
    fn next_block(&mut self) -> Option<u64> {
        Some(0)
    }

    fn may_continue(&mut self, work: u64) -> bool {
        work < 100_000
    }

    fn before_write(&mut self, _: u64, bytes: usize) {
        self.written_bytes += bytes;
    }
}

#[test]
fn the_supervisor_ends_an_endless_loop_and_an_endless_grid() {
    for body in ["jump block1 \n block1: \n jump block1", "return"] {
        assert_eq!(supervised(body, 40, &mut Budget::default()).unwrap_err().kind, FaultKind::Interrupted);
    }
}

#[test]
fn the_supervisor_hears_of_global_writes_alone() {
    let body = "store.shared 0_i32, v0
            store.generic v2, v0
            v10: i64 = atomic.add.global.device v1, 1_i64
            trap";
    let mut budget = Budget::default();
    assert_eq!(supervised(body, 10, &mut budget).unwrap_err().kind, FaultKind::Trap);
    assert_eq!(budget.written_bytes, 10 * (4 + 8));
}
