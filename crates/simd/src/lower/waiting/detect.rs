//! Finds loops in which a thread may wait for another.

use cranelift_entity::EntitySet;
use warploom_ir::loops::Loop;
use warploom_ir::*;

use crate::analysis::Structure;

/// A loop of more instructions than this for each poll does work of its own.
const LONGEST_SPIN: usize = 48;

struct Body<'a> {
    func: &'a Function,
    structure: &'a Structure,
    id: Loop,
    /// The values that the loop defines.
    changing: EntitySet<Value>,
}

pub struct Wait {
    /// The read on which the loop waits.
    pub location: Location,
    /// Whether its rounds are all alike until another thread acts.
    pub only_polls: bool,
}

pub fn first_wait(func: &Function, structure: &Structure) -> Option<Wait> {
    structure.loops.all.keys().find_map(|id| find_wait(func, structure, id))
}

pub fn find_wait(func: &Function, structure: &Structure, id: Loop) -> Option<Wait> {
    let mut body = Body { func, structure, id, changing: EntitySet::new() };
    let params = body.blocks().flat_map(|block| &func.blocks[block].params);
    body.changing = set_of(params.chain(body.insts().flat_map(|inst| &inst.results)).copied());
    let polls: Vec<Op> = body.insts().filter(|inst| body.is_poll(inst)).map(|inst| inst.op).collect();
    if polls.is_empty() {
        return None;
    }
    let (mut poll, mut is_counted) = (None, false);
    for block in
        body.blocks().filter(|&block| func.successors(block).any(|target| !structure.loops.contains(id, target)))
    {
        for test in func.blocks[block].terminator.operands().iter().flat_map(|&condition| tests_in(func, condition)) {
            let found = body.poll_behind(test, !structure.is_in_every_round(block));
            is_counted |= found.is_none() && body.changing.contains(test);
            poll = poll.or(found);
        }
    }
    // A search that also looks whether another thread has found the answer gets to its end by itself.
    let touches_data =
        |inst: &InstData| matches!(inst.op, Op::Load(access) if !access.volatile && access.space != Space::Param);
    let works = structure.loop_bulk[id].insts > LONGEST_SPIN * polls.len() || body.insts().any(touches_data);
    let location = poll.filter(|_| !(is_counted && works && polls.iter().all(|op| matches!(op, Op::Load(_)))))?;
    let acts = |inst: &InstData| match inst.op {
        Op::Store(_) | Op::Barrier | Op::BarrierCount => true,
        op => matches!(op, Op::Atomic(..)) && !body.is_poll(inst),
    };
    Some(Wait { location, only_polls: !is_counted && !body.insts().any(acts) })
}

/// The comparisons that a condition combines.
fn tests_in(func: &Function, condition: Value) -> Vec<Value> {
    match func.expression(condition) {
        Some((Op::Binary(BinaryOp::And | BinaryOp::Or), parts)) => parts.to_vec(),
        _ => vec![condition],
    }
}

impl<'a> Body<'a> {
    fn blocks(&self) -> impl Iterator<Item = Block> + use<'a> {
        self.structure.loops.all[self.id].blocks.iter().copied()
    }

    fn insts(&self) -> impl Iterator<Item = &'a InstData> + use<'a> {
        let func = self.func;
        self.blocks().flat_map(|block| &func.blocks[block].insts).map(|&inst| &func.insts[inst])
    }

    /// A poll that the value depends on. Whatever a branch within the loop decides is taken to depend on all of them.
    fn poll_behind(&self, value: Value, mut depends_on_branches: bool) -> Option<Location> {
        let func = self.func;
        let (mut pending, mut seen) = (vec![value], EntitySet::new());
        let mut conditions = Some(self.blocks().flat_map(|block| func.blocks[block].terminator.operands()));
        let stores = self.insts().filter(|inst| matches!(inst.op, Op::Store(Access { space: Space::Shared, .. })));
        let has_barrier = self.insts().any(|inst| inst.op == Op::Barrier);
        let mut told = has_barrier.then(|| stores.flat_map(|inst| &inst.args[1..]));
        loop {
            pending.extend(conditions.take_if(|_| depends_on_branches).into_iter().flatten());
            let value = pending.pop()?;
            match func.values[value].definition {
                _ if !self.changing.contains(value) || !seen.insert(value) => {}
                Definition::Param(block) => {
                    let index = func.blocks[block].params.iter().position(|&param| param == value)?;
                    pending.extend(self.structure.cfg.param_inputs(func, block, index));
                    depends_on_branches |= block != self.structure.loops.all[self.id].header;
                }
                Definition::Result(inst) if self.is_poll(&func.insts[inst]) => return Some(func.insts[inst].location),
                Definition::Result(inst) => {
                    pending.extend(&func.insts[inst].args);
                    // One thread polls, and tells the block through shared memory.
                    if func.insts[inst].op == Op::Load(Access::plain(Space::Shared)) {
                        pending.extend(told.take().into_iter().flatten());
                    }
                }
                Definition::Constant(_) => {}
            }
        }
    }

    /// Whether only another thread can make the instruction come out differently.
    fn is_poll(&self, inst: &InstData) -> bool {
        let is_fixed = |index: usize| !self.changing.contains(inst.args[index]);
        let constant = |index: usize| self.func.as_constant(inst.args[index]);
        match inst.op {
            Op::Load(access) => access.volatile && access.space != Space::Local,
            // A retry expects the value that it last saw, a probe moves on, and a counter gets somewhere by itself.
            Op::Atomic(AtomicOp::CompareExchange, ..) => is_fixed(1) && (is_fixed(0) || constant(2).is_some()),
            Op::Atomic(AtomicOp::Add | AtomicOp::Increment | AtomicOp::Decrement | AtomicOp::FAdd, ..) => {
                constant(1) == Some(0)
            }
            Op::Atomic(AtomicOp::Exchange, ..) => is_fixed(0) || constant(1).is_some(),
            Op::Atomic(..) => is_fixed(0) && is_fixed(1),
            _ => false,
        }
    }
}
