//! The name of each operation.

use std::collections::HashMap;
use std::fmt;
use std::sync::LazyLock;

use crate::*;

impl fmt::Display for Op {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let volatile = |access: Access| match access {
            Access { atomic: true, .. } => ".atomic",
            Access { volatile: true, .. } => ".volatile",
            _ => "",
        };
        match *self {
            Op::Unary(op) => f.write_str(op.name()),
            Op::Binary(op) => f.write_str(op.name()),
            Op::Fma => f.write_str("fma"),
            Op::Compare(condition) => write!(f, "compare.{}", condition.name()),
            Op::Select => f.write_str("select"),
            Op::Convert(conversion) => f.write_str(conversion.name()),
            Op::Soft(op, rounding) => write!(f, "soft.{}.{}", op.name(), rounding.name()),
            Op::Special(Special::ThreadIndex(axis)) => write!(f, "thread_index.{}", axis.name()),
            Op::Special(Special::BlockSize(axis)) => write!(f, "block_size.{}", axis.name()),
            Op::Special(Special::BlockIndex(axis)) => write!(f, "block_index.{}", axis.name()),
            Op::Special(Special::GridSize(axis)) => write!(f, "grid_size.{}", axis.name()),
            Op::Special(Special::ThreadRank) => f.write_str("thread_rank"),
            Op::Special(Special::DynamicSharedBytes) => f.write_str("dynamic_shared_bytes"),
            Op::Special(Special::Environment(index)) => write!(f, "environment.{index}"),
            Op::VariableAddress(id) => write!(f, "address.{id}"),
            Op::SlotAddress(slot) => write!(f, "address.{slot}"),
            Op::ToGeneric(space) => write!(f, "to_generic.{}", space.name()),
            Op::FromGeneric(space) => write!(f, "from_generic.{}", space.name()),
            Op::IsIn(space) => write!(f, "is_in.{}", space.name()),
            Op::Load(access) => write!(f, "load.{}{}", access.space.name(), volatile(access)),
            Op::Store(access) => write!(f, "store.{}{}", access.space.name(), volatile(access)),
            Op::Atomic(op, space, scope) => write!(f, "atomic.{}.{}.{}", op.name(), space.name(), scope.name()),
            Op::Fence(scope) => write!(f, "fence.{}", scope.name()),
            Op::Barrier => f.write_str("barrier"),
            Op::BarrierCount => f.write_str("barrier.count"),
            Op::NamedBarrier { waits } => write!(f, "named_barrier.{}", if waits { "wait" } else { "arrive" }),
            Op::Yield => f.write_str("yield"),
            Op::Warp(op) => write!(f, "warp.{}", op.name()),
            Op::WarpReduce(op) => write!(f, "warp.reduce.{}", op.name()),
            Op::ActiveMask => f.write_str("active_mask"),
            Op::Clock => f.write_str("clock"),
            Op::Call(id) => write!(f, "call.{id}"),
            Op::CallIndirect => f.write_str("call_indirect"),
            Op::Service(service) => write!(f, "service.{}", service.name()),
        }
    }
}

/// Every operation that names no function, variable or slot.
fn plain_ops() -> Vec<Op> {
    use Op::*;
    let mut ops = vec![Fma, Select, Barrier, BarrierCount, Yield, ActiveMask, Clock, CallIndirect];
    ops.extend([false, true].map(|waits| NamedBarrier { waits }));
    ops.extend(UnaryOp::ALL.iter().copied().map(Unary));
    ops.extend(BinaryOp::ALL.iter().flat_map(|&op| [Binary(op), WarpReduce(op)]));
    ops.extend(Condition::ALL.iter().copied().map(Compare));
    ops.extend(Conversion::ALL.iter().copied().map(Convert));
    ops.extend(SoftOp::ALL.iter().flat_map(|&op| Rounding::ALL.iter().map(move |&rounding| Soft(op, rounding))));
    ops.extend(Scope::ALL.iter().copied().map(Fence));
    ops.extend(WarpOp::ALL.iter().copied().map(Warp));
    ops.extend(crate::Service::ALL.iter().copied().map(Service));
    ops.extend(specials().map(Special));
    for &space in Space::ALL {
        ops.extend([ToGeneric(space), FromGeneric(space), IsIn(space)]);
        ops.extend(
            [Access::plain(space), Access { volatile: true, ..Access::plain(space) }, Access::atomic(space)]
                .into_iter()
                .flat_map(|it| [Load(it), Store(it)]),
        );
        ops.extend(AtomicOp::ALL.iter().flat_map(|&op| Scope::ALL.iter().map(move |&scope| Atomic(op, space, scope))));
    }
    ops
}

fn specials() -> impl Iterator<Item = Special> {
    use Special::*;
    let per_axis = Axis::ALL.iter().flat_map(|&it| [ThreadIndex(it), BlockSize(it), BlockIndex(it), GridSize(it)]);
    per_axis.chain([ThreadRank, DynamicSharedBytes]).chain((0..ENVIRONMENT_WORDS as u8).map(Environment))
}

/// Reads a name such as `fn3`.
pub fn entity<E: EntityRef>(prefix: &str, name: &str) -> Option<E> {
    let index = name.strip_prefix(prefix)?.parse::<u32>().ok().filter(|&index| index != u32::MAX)?;
    Some(E::new(index as usize))
}

pub fn from_name(name: &str) -> Option<Op> {
    static PLAIN: LazyLock<HashMap<String, Op>> =
        LazyLock::new(|| plain_ops().into_iter().map(|op| (op.to_string(), op)).collect());
    (PLAIN.get(name).copied())
        .or_else(|| entity("call.fn", name).map(Op::Call))
        .or_else(|| entity("address.var", name).map(Op::VariableAddress))
        .or_else(|| entity("address.slot", name).map(Op::SlotAddress))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_operations_share_a_name() {
        for op in plain_ops() {
            assert_eq!(from_name(&op.to_string()), Some(op));
        }
    }
}
