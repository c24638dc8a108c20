//! Keeps uniform values uniform across a yield.
//!
//! Lanes that wait at one place may be in different rounds of a loop, so even its counter is saved for each thread. Were
//! it loaded as such, every access that it steers would be a gather.

use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use super::{ALL_LANES, Cell};

/// Gives one lane's values, and whether the thread has the same. The lane changes from round to round, since it may
/// wait for one of those that it sends away.
pub fn choose_party(builder: &mut Builder, values: &[Value]) -> (Vec<Value>, Value) {
    let (active, round) = (builder.value(Op::ActiveMask, &[], Type::I32), Cell::Round.get(builder));
    let (all, skipped) = (builder.constant(Type::I32, ALL_LANES), builder.binary_with(URem, round, WARP_SIZE.into()));
    let lower = builder.binary(LShr, all, skipped);
    let preferred = builder.binary(And, active, lower);
    let has_preferred = builder.compare_with(Condition::Ne, preferred, 0);
    let candidates = builder.select(has_preferred, preferred, active);
    let above = builder.unary(UnaryOp::LeadingZeros, candidates);
    let leader = builder.binary_with(Xor, above, (WARP_SIZE - 1).into());

    let mut agrees = builder.constant(Type::I1, 1);
    let mut common = Vec::new();
    for &own in values {
        let leaders = broadcast(builder, own, [active, leader]);
        let is_same = builder.compare(Condition::Eq, own, leaders);
        agrees = builder.binary(And, agrees, is_same);
        common.push(leaders);
    }
    (common, agrees)
}

fn broadcast(builder: &mut Builder, value: Value, [members, lane]: [Value; 2]) -> Value {
    let ty = builder.ty(value);
    let shuffle = |builder: &mut Builder, part| {
        let word = builder.resize(part, Type::I32, false);
        let shuffled = builder.value(Op::Warp(WarpOp::Shuffle), &[members, word, lane], Type::I32);
        builder.resize(shuffled, ty, false)
    };
    let low = shuffle(builder, value);
    if ty < Type::I64 {
        return low;
    }
    let high = builder.binary_with(LShr, value, 32);
    let high = shuffle(builder, high);
    let high = builder.binary_with(Shl, high, 32);
    builder.binary(Or, high, low)
}
