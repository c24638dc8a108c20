//! Removes instructions and block parameters that do nothing.

use cranelift_entity::EntitySet;

use crate::cfg::Cfg;
use crate::*;

/// Removes what no effect and no branch depends on.
pub fn remove_dead_code(func: &mut Function) {
    let cfg = Cfg::new(func);
    let mut param_index: SecondaryMap<Value, usize> = SecondaryMap::new();
    let keeps_loads = func.keeps_loads;
    let stays = |op: Op| op.has_effect() || (keeps_loads && matches!(op, Op::Load(_)));
    let mut pending = Vec::new();
    for data in cfg.order.iter().map(|&block| &func.blocks[block]) {
        data.params.iter().enumerate().for_each(|(index, &param)| param_index[param] = index);
        let effects = data.insts.iter().map(|&inst| &func.insts[inst]).filter(|inst| stays(inst.op));
        pending.extend(effects.flat_map(|inst| &inst.args).chain(data.terminator.operands()));
    }

    let mut live = EntitySet::with_capacity(func.values.len());
    while let Some(value) = pending.pop() {
        if live.insert(value) {
            match func.values[value].definition {
                Definition::Result(inst) => pending.extend(&func.insts[inst].args),
                Definition::Param(block) => pending.extend(cfg.param_inputs(func, block, param_index[value])),
                Definition::Constant(_) => {}
            }
        }
    }

    for &block in &cfg.order {
        let needed = |inst: &InstData| stays(inst.op) || inst.results.iter().any(|&value| live.contains(value));
        func.blocks[block].insts.retain(|&inst| needed(&func.insts[inst]));
    }
    retain_params(func, &cfg, |param| live.contains(param));
}

/// Replaces each block parameter that always receives the same value by that value.
pub fn remove_trivial_params(func: &mut Function) {
    let cfg = Cfg::new(func);
    let mut replacements: SecondaryMap<Value, Option<Value>> = SecondaryMap::new();
    let resolve = |replacements: &SecondaryMap<Value, Option<Value>>, value| {
        std::iter::successors(Some(value), |&value| replacements[value]).last().unwrap_or(value)
    };
    let mut changed = true;
    while std::mem::take(&mut changed) {
        for &block in &cfg.order[1..] {
            for (index, &param) in func.blocks[block].params.iter().enumerate() {
                if replacements[param].is_some() {
                    continue;
                }
                let inputs = cfg.param_inputs(func, block, index).map(|input| resolve(&replacements, input));
                let mut others = inputs.filter(|&input| input != param);
                let only = others.next().filter(|&first| others.all(|other| other == first));
                drop(others);
                changed |= only.is_some();
                replacements[param] = only;
            }
        }
    }
    retain_params(func, &cfg, |param| replacements[param].is_none());
    func.map_uses(|value| resolve(&replacements, value));
}

fn retain_params(func: &mut Function, cfg: &Cfg, keep: impl Fn(Value) -> bool) {
    for &block in &cfg.order[1..] {
        let mut params = std::mem::take(&mut func.blocks[block].params);
        for &(source, index) in cfg.incoming(block) {
            let mut kept = params.iter().map(|&param| keep(param));
            func.blocks[source].terminator.edges_mut()[index].args.retain(|_| kept.next() == Some(true));
        }
        params.retain(|&param| keep(param));
        func.blocks[block].params = params;
    }
}
