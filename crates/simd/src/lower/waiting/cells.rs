//! The words through which a block's waiting threads and the driver talk. They lie in the slack before shared memory,
//! out of reach of a kernel that strays a little, and start each block as zeros.

use std::ops::Range;

use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use crate::abi::SLACK_BYTES;

const WARPS: i32 = 32;
const BARRIERS: i32 = 16;

#[derive(Clone, Copy)]
pub enum Cell {
    /// In this round, some thread has got past a wait.
    Passed,
    /// In this round, some thread has yielded that waits for anything but a named barrier.
    Polling,
    /// In the last round neither happened, so nothing more will arrive at any named barrier.
    Stalled,
    /// Counts the rounds.
    Round,
    /// The lanes of this warp that have yielded in a loop.
    Absent(Value),
    /// The warps that have arrived at this barrier.
    Arrived(Value),
    /// How often this barrier has been complete.
    Generation(Value),
}

impl Cell {
    const START: i32 = -(SLACK_BYTES as i32) * 3 / 4;
    /// The offsets from the start of shared memory that all cells take.
    pub const ALL: Range<i32> = Cell::START..Cell::START + 4 * (4 + WARPS + 2 * BARRIERS);

    /// For an array, that of its first element.
    pub fn offset(self) -> i32 {
        let word = match self {
            Cell::Passed => 0,
            Cell::Polling => 1,
            Cell::Stalled => 2,
            Cell::Round => 3,
            Cell::Absent(_) => 4,
            Cell::Arrived(_) => 4 + WARPS,
            Cell::Generation(_) => 4 + WARPS + BARRIERS,
        };
        Cell::START + 4 * word
    }

    fn address(self, builder: &mut Builder) -> Value {
        let index = match self {
            Cell::Absent(warp) => warp,
            Cell::Arrived(barrier) | Cell::Generation(barrier) => builder.binary_with(URem, barrier, BARRIERS as u64),
            _ => return builder.constant(Type::I32, self.offset() as u64),
        };
        let distance = builder.binary_with(Mul, index, 4);
        builder.binary_with(Add, distance, self.offset() as u64)
    }

    pub fn get(self, builder: &mut Builder) -> Value {
        let address = self.address(builder);
        builder.load(Space::Shared, address, Type::I32)
    }

    pub fn put(self, builder: &mut Builder, value: Value) {
        let address = self.address(builder);
        builder.store(Space::Shared, address, value);
    }

    pub fn set(self, builder: &mut Builder, bits: u64) {
        let value = builder.constant(Type::I32, bits);
        self.put(builder, value);
    }

    pub fn update(self, builder: &mut Builder, op: AtomicOp, operand: Value) {
        let address = self.address(builder);
        builder.value(Op::Atomic(op, Space::Shared, Scope::Block), &[address, operand], Type::I32);
    }
}

/// The number of the thread's warp.
pub fn warp(builder: &mut Builder) -> Value {
    let rank = builder.special(Special::ThreadRank);
    builder.binary_with(UDiv, rank, WARP_SIZE.into())
}

pub fn lane_bit(builder: &mut Builder) -> Value {
    let (rank, one) = (builder.special(Special::ThreadRank), builder.constant(Type::I32, 1));
    let lane = builder.binary_with(URem, rank, WARP_SIZE.into());
    builder.binary(Shl, one, lane)
}
