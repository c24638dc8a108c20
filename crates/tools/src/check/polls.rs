//! Finds the accesses by which a thread watches what others do.

use rustc_hash::{FxHashMap, FxHashSet};
use warploom_ir::cfg::{Cfg, Dominators};
use warploom_ir::loops::Loops;
use warploom_ir::{AtomicOp, Definition, FuncId, Function, Inst, Module, Op, SecondaryMap, Value};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Role {
    Plain,
    /// A load of the value that a compare-and-swap expects. If it is stale, the swap fails.
    Guesses,
    /// An atomic whose result is used, so its thread learns of those that came before.
    Observes,
    /// An atomic or a volatile load whose result steers a loop that has one.
    Waits,
}

pub fn roles(module: &Module, functions: &[FuncId]) -> FxHashMap<(FuncId, Inst), Role> {
    let of = |&id: &FuncId| roles_in(&module.functions[id]).into_iter().map(move |(inst, role)| ((id, inst), role));
    functions.iter().flat_map(of).collect()
}

fn sees_others(op: Op) -> bool {
    matches!(op, Op::Atomic(..)) || matches!(op, Op::Load(access) if access.volatile)
}

fn roles_in(func: &Function) -> Vec<(Inst, Role)> {
    let candidates = Vec::from_iter(func.live_insts().filter(|&inst| sees_others(func.insts[inst].op)));
    if candidates.is_empty() {
        return Vec::new();
    }
    let cfg = Cfg::new(func);
    let steering = sources(func, &cfg, waiting_conditions(func, &cfg));
    let operands = func.live_insts().flat_map(|inst| func.insts[inst].args.iter().copied());
    let passed = cfg.order.iter().flat_map(|&block| func.blocks[block].terminator.uses());
    let used: FxHashSet<Value> = operands.chain(passed).collect();
    let role = |inst: Inst| {
        let data = &func.insts[inst];
        let is_atomic = !matches!(data.op, Op::Load(access) if !access.atomic);
        if data.results.iter().any(|result| steering.contains(result)) {
            Some((inst, Role::Waits))
        } else {
            (is_atomic && data.results.iter().any(|result| used.contains(result))).then_some((inst, Role::Observes))
        }
    };
    guesses(func, &candidates).chain(candidates.iter().copied().filter_map(role)).collect()
}

fn guesses(func: &Function, atomics: &[Inst]) -> impl Iterator<Item = (Inst, Role)> {
    let swaps = atomics.iter().map(|&inst| &func.insts[inst]);
    let swaps = swaps.filter(|inst| matches!(inst.op, Op::Atomic(AtomicOp::CompareExchange, ..)));
    let addresses: FxHashSet<Value> = swaps.map(|swap| swap.args[0]).collect();
    let is_guess =
        move |&inst: &Inst| matches!(func.insts[inst].op, Op::Load(_)) && addresses.contains(&func.insts[inst].args[0]);
    func.live_insts().filter(is_guess).map(|inst| (inst, Role::Guesses))
}

/// The conditions that decide whether a loop goes on that looks at what others write.
fn waiting_conditions(func: &Function, cfg: &Cfg) -> Vec<Value> {
    let loops = Loops::new(cfg, &Dominators::new(cfg));
    let mut is_watchful = SecondaryMap::<_, bool>::new();
    for &block in &cfg.order {
        if func.blocks[block].insts.iter().any(|&inst| sees_others(func.insts[inst].op)) {
            loops.around(block).for_each(|id| is_watchful[id] = true);
        }
    }
    let leaves = |block| func.successors(block).any(|next| loops.left_by(block, next).any(|id| is_watchful[id]));
    let exits = cfg.order.iter().filter(|&&block| leaves(block));
    exits.flat_map(|&block| func.blocks[block].terminator.operands()).copied().collect()
}

/// The values that these are computed from. A value that a branch selects also comes from the branch's condition.
fn sources(func: &Function, cfg: &Cfg, mut pending: Vec<Value>) -> FxHashSet<Value> {
    let dominators = Dominators::new(cfg);
    let mut found = FxHashSet::default();
    while let Some(value) = pending.pop() {
        if !found.insert(value) {
            continue;
        }
        match func.values[value].definition {
            Definition::Result(inst) => pending.extend(&func.insts[inst].args),
            Definition::Param(block) if block != Function::ENTRY => {
                let index = func.blocks[block].params.iter().position(|&param| param == value).unwrap_or_default();
                pending.extend(cfg.param_inputs(func, block, index));
                let before = cfg.predecessors(block).filter(|&source| cfg.position(source) < cfg.position(block));
                if before.count() > 1 {
                    pending.extend(
                        dominators.immediate(block).iter().flat_map(|&fork| func.blocks[fork].terminator.operands()),
                    );
                }
            }
            _ => {}
        }
    }
    found
}
