//! An estimate of the registers that ptxas gives each thread: the most words that are live at once, and a few more.

use rustc_hash::FxHashSet;
use warploom_ir::cfg::Cfg;
use warploom_ir::{Block, Function, Op, SecondaryMap, Special, Type, Value};

/// For the stack pointer, temporaries, and loads that are started early.
const SPARE: u32 = 8;
const FEWEST: u32 = 16;
const MOST: u32 = 255;

pub fn estimate<'a>(functions: impl Iterator<Item = &'a Function>) -> u32 {
    (functions.map(most_live_words).max().unwrap_or(0) + SPARE).clamp(FEWEST, MOST)
}

fn most_live_words(function: &Function) -> u32 {
    let cfg = Cfg::new(function);
    let mut live_out = live_out(function, &cfg);
    let mut most = 0;
    for &block in &cfg.order {
        let mut live = std::mem::take(&mut live_out[block]);
        live.extend(function.blocks[block].terminator.uses());
        let mut count: u32 = live.iter().map(|&value| words(function, value)).sum();
        for inst in function.blocks[block].insts.iter().rev().map(|&inst| &function.insts[inst]) {
            most = most.max(count);
            count -= inst.results.iter().filter(|it| live.remove(it)).map(|&it| words(function, it)).sum::<u32>();
            count += inst.args.iter().filter(|&&it| live.insert(it)).map(|&it| words(function, it)).sum::<u32>();
        }
    }
    most
}

/// Follows each use back to its definition.
fn live_out(function: &Function, cfg: &Cfg) -> SecondaryMap<Block, FxHashSet<Value>> {
    let homes = cfg.defining_blocks(function);
    let mut live_out: SecondaryMap<Block, FxHashSet<Value>> = SecondaryMap::new();
    let mut pending = Vec::new();
    for &block in &cfg.order {
        let data = &function.blocks[block];
        let args = data.insts.iter().flat_map(|&inst| function.insts[inst].args.iter().copied());
        for value in args.chain(data.terminator.uses()).filter(|&value| words(function, value) > 0) {
            pending.push(block);
            while let Some(user) = pending.pop() {
                if user != homes[value] {
                    pending.extend(cfg.predecessors(user).filter(|&earlier| live_out[earlier].insert(value)));
                }
            }
        }
    }
    live_out
}

/// Predicates have registers of their own, and instructions read constants and parameters in place.
fn words(function: &Function, value: Value) -> u32 {
    let is_free = function.defining_inst(value).map(|inst| &function.insts[inst]).is_some_and(|inst| {
        use Special::{BlockSize, GridSize};
        matches!(inst.op, Op::VariableAddress(_) | Op::SlotAddress(_) | Op::Special(BlockSize(_) | GridSize(_)))
            || function.is_parameter_load(inst)
    });
    let ty = function.ty(value);
    if is_free || ty == Type::I1 || function.as_constant(value).is_some() { 0 } else { ty.bits().div_ceil(32) }
}
