//! How ptxas merges neighbouring accesses to shared memory into wider ones.
//!
//! It takes plain accesses of 4 or 8 bytes in one basic block, with no other kind of shared access and no barrier
//! between them, that provably lie in one aligned window of 16 or else 8 bytes. It knows where each array lies,
//! whatever alignment the PTX declares. Stores must fill their window. Loads must fill more than half of it.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use warploom_ir::cfg::Cfg;
use warploom_ir::{Access, Function, Inst, InstData, Op, SharedLayout, Space, Value};

use super::addresses::{Addresses, LowBits};
use super::requests::WIDEST_BYTES;

const NARROWEST_BYTES: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Merged {
    /// The instruction accesses the whole aligned window that it lies in. Both sizes are in bytes.
    Widened { from: u32, to: u32 },
    /// Another does its work.
    Absorbed,
}

struct Candidate {
    inst: Inst,
    bytes: u32,
    terms: BTreeMap<Value, i32>,
    constant: i32,
    low_bits: LowBits,
}

/// Instructions that stay as they are have no entry.
pub fn merge(function: &Function, layout: &SharedLayout) -> FxHashMap<Inst, Merged> {
    let cfg = Cfg::new(function);
    let addresses = Addresses::new(function, &cfg, layout);
    let mut merged = FxHashMap::default();
    for &block in &cfg.order {
        let relevant: Vec<_> =
            function.blocks[block].insts.iter().copied().filter(|&inst| orders(function.insts[inst].op)).collect();
        for run in relevant.chunk_by(|&a, &b| function.insts[a].op == function.insts[b].op) {
            let is_load = match function.insts[run[0]].op {
                Op::Load(access) if access == Access::plain(Space::Shared) => true,
                Op::Store(access) if access == Access::plain(Space::Shared) => false,
                _ => continue,
            };
            let mut left: Vec<_> = run.iter().filter_map(|&inst| candidate(function, &addresses, inst)).collect();
            for width in [WIDEST_BYTES, WIDEST_BYTES / 2] {
                merge_windows(&left, width, is_load, &mut merged);
                left.retain(|candidate| !merged.contains_key(&candidate.inst));
            }
        }
    }
    merged
}

/// Whether shared accesses keep their order with the operation.
fn orders(op: Op) -> bool {
    match op {
        Op::Load(Access { space, .. }) | Op::Store(Access { space, .. }) | Op::Atomic(_, space, _) => {
            matches!(space, Space::Shared | Space::Generic)
        }
        _ => op.has_effect(),
    }
}

fn candidate(function: &Function, addresses: &Addresses, inst: Inst) -> Option<Candidate> {
    let InstData { args, results, .. } = &function.insts[inst];
    let bytes = args[1..].iter().chain(results).map(|&value| function.ty(value).bytes()).sum();
    (NARROWEST_BYTES..=WIDEST_BYTES).contains(&bytes).then(|| {
        let sum = addresses.sum(args[0]);
        Candidate { inst, bytes, terms: sum.terms, constant: sum.constant, low_bits: addresses.low_bits(args[0]) }
    })
}

fn merge_windows(candidates: &[Candidate], width: u32, is_load: bool, merged: &mut FxHashMap<Inst, Merged>) {
    // For each window, a bit for each byte that is accessed, and the instructions.
    let mut windows: FxHashMap<_, (u32, Vec<&Candidate>)> = FxHashMap::default();
    for candidate in candidates.iter().filter(|it| it.bytes <= width && it.low_bits.count >= width.ilog2()) {
        let offset = candidate.low_bits.bits as u32 % width;
        let start = candidate.constant.wrapping_sub_unsigned(offset);
        let (covered, members) = windows.entry((&candidate.terms, start)).or_default();
        *covered |= ((1 << candidate.bytes) - 1) << offset;
        members.push(candidate);
    }
    let needed = if is_load { width / 2 + 1 } else { width };
    for (_, members) in windows.values().filter(|(covered, _)| covered.count_ones() >= needed) {
        merged.insert(members[0].inst, Merged::Widened { from: members[0].bytes, to: width });
        merged.extend(members[1..].iter().map(|member| (member.inst, Merged::Absorbed)));
    }
}
