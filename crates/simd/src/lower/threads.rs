//! Numbers the threads of a block, so that a gang is a run of ranks.

use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use super::{any_op, needs_warp};
use crate::Options;

const MAX_THREADS: u32 = 1024;

/// Rows may be padded with idle ranks, so that no vector register holds parts of two rows.
#[derive(Clone, Copy, Debug)]
pub struct ThreadLayout {
    /// The block's shape, if it is fixed.
    pub block: Option<[u32; 3]>,
    /// The ranks in a row.
    row: u32,
    /// The widest gang. The number of ranks is a multiple of it.
    pub tile: u32,
}

impl ThreadLayout {
    pub fn new(func: &Function, options: &Options) -> ThreadLayout {
        let uses_warps = any_op(func, needs_warp);
        let widest = if uses_warps { WARP_SIZE } else { options.target.widest_gang() };
        let Some([x, y, z]) = options.block else {
            return ThreadLayout { block: None, row: 0, tile: widest.min(WARP_SIZE) };
        };

        let pads = [32, 16, 8, 4].map(|multiple| x.next_multiple_of(multiple));
        let padded = pads.into_iter().find(|padded| (padded - x) * 3 <= x || padded * 3 <= x * 4 + 12 && *padded <= 16);
        let row = padded.filter(|_| !uses_warps && y * z > 1 && x > 4).unwrap_or(x);
        let ranks = row * y * z;
        let mut tile = if uses_warps { WARP_SIZE } else { widest.min(ranks.next_power_of_two()) };
        while tile > WARP_SIZE && ranks % tile != 0 {
            tile /= 2;
        }
        ThreadLayout { block: options.block, row, tile }
    }

    /// The number of ranks, padding included, or the most that there can be.
    pub fn ranks(&self) -> u32 {
        self.block.map_or(MAX_THREADS, |[_, y, z]| self.row * y * z).next_multiple_of(self.tile)
    }

    /// Computes the thread's indices from its rank.
    pub fn specialise(&self, func: &mut Function) {
        func.rewrite(|builder, inst| {
            let value = match inst.op {
                Op::Special(Special::ThreadIndex(axis)) => self.index(builder, axis),
                Op::Special(Special::BlockSize(axis)) => self.size(builder, axis),
                Op::Special(Special::ThreadRank) if self.block.is_some_and(|[x, ..]| x != self.row) => {
                    let (rank, x) = (builder.special(Special::ThreadRank), self.index(builder, Axis::X));
                    let (rows, width) = (builder.binary_with(UDiv, rank, self.row.into()), self.size(builder, Axis::X));
                    let before = builder.binary(Mul, rows, width);
                    builder.binary(Add, before, x)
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
