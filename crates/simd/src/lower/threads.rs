//! Numbers the threads of a block, so that a gang is a run of ranks.

use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use super::{any_op, needs_warp};
use crate::Options;

const MAX_THREADS: u32 = 1024;

/// The axis along which ranks run first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Direction {
    AlongX,
    /// For kernels that take x as the row of a matrix.
    AlongY,
}

/// Rows may be padded with idle ranks, so that no vector register holds parts of two rows.
#[derive(Clone, Copy, Debug)]
pub struct ThreadLayout {
    /// The block's shape if it is fixed, with the axis along which ranks run first.
    pub block: Option<[u32; 3]>,
    direction: Direction,
    /// The ranks in a row.
    row: u32,
    /// The widest gang. The number of ranks is a multiple of it.
    pub tile: u32,
    /// Whether nothing would show if the ranks ran along y.
    pub may_turn: bool,
}

impl ThreadLayout {
    pub fn new(func: &Function, options: &Options, direction: Direction, waits: bool) -> ThreadLayout {
        let uses_warps = waits || any_op(func, needs_warp);
        let widest = if uses_warps { WARP_SIZE } else { options.target.widest_gang() };
        let Some([x, y, z]) = options.block else {
            return ThreadLayout { block: None, direction, row: 0, tile: widest.min(WARP_SIZE), may_turn: false };
        };
        let shows_order = |op| matches!(op, Op::Atomic(..) | Op::Service(_) | Op::Call(_));
        let may_turn = x > 1 && y >= 4 && !uses_warps && !any_op(func, shows_order);
        let (x, y) = if direction == Direction::AlongY { (y, x) } else { (x, y) };

        let row = if uses_warps || y * z == 1 { x } else { padded_row(x) };
        let ranks = row * y * z;
        let mut tile = if uses_warps { WARP_SIZE } else { widest.min(ranks.next_power_of_two()) };
        while tile > WARP_SIZE && ranks % tile != 0 {
            tile /= 2;
        }
        ThreadLayout { block: Some([x, y, z]), direction, row, tile, may_turn }
    }

    /// Where the kernel's axis stands in [`ThreadLayout::block`].
    fn turned(&self, axis: Axis) -> Axis {
        match (self.direction, axis) {
            (Direction::AlongY, Axis::X) => Axis::Y,
            (Direction::AlongY, Axis::Y) => Axis::X,
            _ => axis,
        }
    }

    /// The number of ranks, padding included, or the most that there can be.
    pub fn ranks(&self) -> u32 {
        self.block.map_or(MAX_THREADS, |[_, y, z]| self.row * y * z).next_multiple_of(self.tile)
    }

    /// Computes the thread's indices from its rank.
    pub fn specialise(&self, func: &mut Function) {
        let is_renumbered = self.direction == Direction::AlongY || self.block.is_some_and(|[x, ..]| x != self.row);
        func.rewrite(|builder, inst| {
            let value = match inst.op {
                Op::Special(Special::ThreadIndex(axis)) => self.index(builder, self.turned(axis)),
                Op::Special(Special::BlockSize(axis)) => self.size(builder, self.turned(axis)),
                Op::Special(Special::ThreadRank) if is_renumbered => {
                    let zero = builder.constant(Type::I32, 0);
                    Axis::ALL.iter().rev().fold(zero, |outer, &axis| {
                        let (size, index) =
                            (self.size(builder, self.turned(axis)), self.index(builder, self.turned(axis)));
                        let before = builder.binary(Mul, outer, size);
                        builder.binary(Add, before, index)
                    })
                }
                // A service reports the thread that called it.
                Op::Service(_) => {
                    let args: Vec<Value> = Axis::ALL.iter().map(|&axis| self.index(builder, axis)).collect();
                    let results = builder.func.types(&inst.results);
                    return Some(builder.inst(inst.op, &[&args, &inst.args[..]].concat(), &results));
                }
                _ => return None,
            };
            Some([value].into_iter().collect())
        });
    }

    fn size(&self, builder: &mut Builder, axis: Axis) -> Value {
        match self.block {
            Some(block) => builder.constant(Type::I32, block[axis as usize].into()),
            None => builder.special(Special::BlockSize(axis)),
        }
    }

    fn index(&self, builder: &mut Builder, axis: Axis) -> Value {
        let rank = builder.special(Special::ThreadRank);
        let Some([x, y, z]) = self.block else {
            let (x, y) = (self.size(builder, Axis::X), self.size(builder, Axis::Y));
            let rows = builder.binary(UDiv, rank, x);
            let (op, a, b) = [(URem, rank, x), (URem, rows, y), (UDiv, rows, y)][axis as usize];
            let index = builder.binary(op, a, b);
            return if axis == Axis::X { index } else { builder.binary_with(And, index, (MAX_THREADS - 1).into()) };
        };
        let (stride, size, is_last) =
            [(1, self.row, y * z == 1), (self.row, y, z == 1), (self.row * y, z, true)][axis as usize];
        if [x, y, z][axis as usize] == 1 {
            return builder.constant(Type::I32, 0);
        }
        // The mask tells later passes the index's range.
        let steps = builder.binary_with(UDiv, rank, stride.into());
        builder.binary_with(URem, steps, if is_last { size.next_power_of_two() } else { size }.into())
    }

    /// Drops the masks that only told the passes the rank's range.
    pub fn unmask_rank(&self, func: &mut Function) {
        let possible = u64::from(self.ranks().next_power_of_two() - 1);
        func.rewrite(|builder, inst| {
            let (rank, mask) = builder.func.with_constant(And, *inst.results.first()?)?;
            let is_rank = builder.func.expression(rank)?.0 == Op::Special(Special::ThreadRank);
            (is_rank && possible & !mask == 0).then(|| [rank].into_iter().collect())
        });
    }

    /// Whether the rank is a thread's and not padding.
    pub fn is_thread(&self, builder: &mut Builder) -> Value {
        let rank = builder.special(Special::ThreadRank);
        let Some([x, y, z]) = self.block else {
            let [x, y, z] = [Axis::X, Axis::Y, Axis::Z].map(|axis| self.size(builder, axis));
            let plane = builder.binary(Mul, x, y);
            let threads = builder.binary(Mul, plane, z);
            return builder.compare(Condition::ULt, rank, threads);
        };
        let mut is_thread = builder.constant(Type::I1, 1);
        let column = self.index(builder, Axis::X);
        for (value, bound, padded) in [(column, x, self.row), (rank, self.row * y * z, self.ranks())] {
            if bound != padded {
                let is_below = builder.compare_with(Condition::ULt, value, bound.into());
                is_thread = builder.binary(And, is_thread, is_below);
            }
        }
        is_thread
    }
}

/// The roundest length that wastes little: a third of the row, or a few ranks of a short one.
fn padded_row(x: u32) -> u32 {
    let wastes_little = |padded: &u32| padded - x <= if *padded <= 16 { x / 3 + 4 } else { x / 3 };
    [32, 16, 8, 4]
        .map(|multiple| x.next_multiple_of(multiple))
        .into_iter()
        .find(wastes_little)
        .filter(|_| x > 4)
        .unwrap_or(x)
}
