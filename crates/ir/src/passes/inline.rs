//! Copies a function, with the bodies of its callees in place of its calls.

use petgraph::algo::kosaraju_scc;
use petgraph::graphmap::DiGraphMap;
use rustc_hash::{FxHashMap, FxHashSet};

use super::remove_trivial_params;
use crate::*;

/// Calls stay once the copy has this many instructions and blocks.
const MAX_SIZE: usize = 200_000;
/// Calls stay below this many enclosing ones.
const MAX_DEPTH: usize = 200;

/// Calls to recursive functions stay. An indirect call becomes a comparison and a direct call for each function that
/// it can reach, so none is left.
pub fn inline(module: &Module, root: FuncId) -> Function {
    let source = &module.functions[root];
    let mut func = Function::new(&source.name);
    func.returns.clone_from(&source.returns);
    func.keeps_loads = source.keeps_loads;
    let args: Values = source.params().iter().map(|&param| func.add_param(Function::ENTRY, source.ty(param))).collect();
    let mut inliner = Inliner {
        module,
        builder: Builder::new(&mut func, Function::ENTRY),
        recursive: recursive_functions(module, root),
        slots: FxHashMap::default(),
        depth: 0,
    };
    inliner.copy_body(root, &args, None);
    remove_trivial_params(&mut func);
    func
}

/// The functions that an indirect call with these types of operands and results can reach.
fn candidates<'m>(module: &'m Module, args: &'m [Type], results: &'m [Type]) -> impl Iterator<Item = FuncId> + 'm {
    module.address_taken.iter().copied().filter(move |&id| {
        let callee = &module.functions[id];
        callee.types(callee.params())[..] == args[1..] && callee.returns == results
    })
}

fn callees(module: &Module, caller: FuncId) -> Vec<FuncId> {
    let func = &module.functions[caller];
    let mut callees = Vec::new();
    for inst in func.live_insts().map(|inst| &func.insts[inst]) {
        match inst.op {
            Op::Call(callee) => callees.push(callee),
            Op::CallIndirect => callees.extend(candidates(module, &func.types(&inst.args), &func.types(&inst.results))),
            _ => {}
        }
    }
    callees.sort_unstable();
    callees.dedup();
    callees
}

fn recursive_functions(module: &Module, root: FuncId) -> FxHashSet<FuncId> {
    let calls_of = |caller| callees(module, caller).into_iter().map(move |callee| (caller, callee));
    let graph = DiGraphMap::<_, ()>::from_edges(module.reachable(root).into_iter().flat_map(calls_of));
    let is_cycle = |group: &Vec<FuncId>| group.len() > 1 || graph.contains_edge(group[0], group[0]);
    kosaraju_scc(&graph).into_iter().filter(is_cycle).flatten().collect()
}

struct Inliner<'a> {
    module: &'a Module,
    builder: Builder<'a>,
    recursive: FxHashSet<FuncId>,
    /// Without recursion, no two calls of a function are under way together, so all share its slots.
    slots: FxHashMap<(FuncId, Slot), Slot>,
    depth: usize,
}

impl Inliner<'_> {
    /// Goes on from the current block. Returns become jumps to `after`, if there is such a block.
    fn copy_body(&mut self, id: FuncId, args: &[Value], after: Option<Block>) {
        let source = &self.module.functions[id];
        if self.builder.func.refusal.is_none() {
            self.builder.func.refusal.clone_from(&source.refusal);
        }
        let order = cfg::reverse_postorder(source);
        let mut copies = Copies { source, values: source.params().iter().copied().zip(args.iter().copied()).collect() };
        let mut blocks = SecondaryMap::with_default(self.builder.block);
        for &block in &order[1..] {
            blocks[block] = self.builder.func.add_block();
            for &param in &source.blocks[block].params {
                copies.values.insert(param, self.builder.func.add_param(blocks[block], source.ty(param)));
            }
        }

        // Code without a line of its own, like that of the device library, counts as the call's line.
        let call = self.builder.location;
        let place = |location: Location| if location.line == 0 { call } else { location };
        for block in order {
            self.builder.block = blocks[block];
            for inst in source.blocks[block].insts.iter().map(|&inst| &source.insts[inst]) {
                self.builder.location = place(inst.location);
                let args: Values = inst.args.iter().map(|&arg| copies.get(self.builder.func, arg)).collect();
                let results = self.copy_inst(id, inst.op, &args, &source.types(&inst.results));
                copies.values.extend(inst.results.iter().copied().zip(results));
            }
            let mut terminator = source.blocks[block].terminator.clone();
            terminator.map_uses(|value| copies.get(self.builder.func, value));
            terminator.edges_mut().iter_mut().for_each(|edge| edge.target = blocks[edge.target]);
            self.builder.location = place(source.blocks[block].location);
            match (terminator, after) {
                (Terminator::Return(values), Some(after)) => self.builder.jump(after, &values),
                (terminator, _) => self.builder.terminate(terminator),
            }
        }
        self.builder.location = call;
    }

    fn copy_inst(&mut self, owner: FuncId, op: Op, args: &[Value], results: &[Type]) -> Values {
        match op {
            Op::Call(callee) => self.call(callee, args, results),
            Op::CallIndirect => self.call_indirect(args, results),
            Op::SlotAddress(slot) => {
                let data = self.module.functions[owner].slots[slot];
                let slot = *self.slots.entry((owner, slot)).or_insert_with(|| self.builder.func.slots.push(data));
                self.builder.inst(Op::SlotAddress(slot), args, results)
            }
            _ => self.builder.inst(op, args, results),
        }
    }

    fn call(&mut self, callee: FuncId, args: &[Value], results: &[Type]) -> Values {
        let size = self.builder.func.insts.len() + self.builder.func.blocks.len();
        if self.recursive.contains(&callee) || size > MAX_SIZE || self.depth == MAX_DEPTH {
            return self.builder.inst(Op::Call(callee), args, results);
        }
        self.joined(results, |inliner, after| {
            inliner.depth += 1;
            inliner.copy_body(callee, args, Some(after));
            inliner.depth -= 1;
        })
    }

    fn call_indirect(&mut self, args: &[Value], results: &[Type]) -> Values {
        let types = self.builder.func.types(args);
        self.joined(results, |inliner, after| {
            for callee in candidates(inliner.module, &types, results) {
                let builder = &mut inliner.builder;
                let (hit, miss) = (builder.func.add_block(), builder.func.add_block());
                let is_callee = builder.compare_with(Condition::Eq, args[0], callee.address());
                builder.branch(is_callee, hit, miss);
                builder.block = hit;
                let values = inliner.call(callee, &args[1..], results);
                inliner.builder.jump(after, &values);
                inliner.builder.block = miss;
            }
            inliner.builder.terminate(Terminator::Trap);
        })
    }

    /// Lets `paths` jump to a new block with these parameters, and goes on there.
    fn joined(&mut self, types: &[Type], paths: impl FnOnce(&mut Self, Block)) -> Values {
        let after = self.builder.func.add_block();
        paths(self, after);
        self.builder.block = after;
        types.iter().map(|&ty| self.builder.func.add_param(after, ty)).collect()
    }
}

/// What the values of a callee have become.
struct Copies<'a> {
    source: &'a Function,
    values: FxHashMap<Value, Value>,
}

impl Copies<'_> {
    fn get(&self, func: &mut Function, value: Value) -> Value {
        match self.source.as_constant(value) {
            Some(bits) => func.constant(self.source.ty(value), bits),
            None => self.values[&value],
        }
    }
}
