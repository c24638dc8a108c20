//! The functions that are not inlined, because they are recursive. Each runs for one thread at a time.

use std::collections::BTreeMap;

use warploom_ir::*;

use super::private::{self, Stack};
use super::{ThreadLayout, normalise, place_shared_memory, prepare, refusal};
use crate::Unsupported;

/// Its last two parameters are the thread's rank, and the offset in scratch memory of its frame.
pub struct Callee {
    pub func: Function,
    pub frame_bytes: u64,
}

pub fn lower_callees(
    module: &Module,
    kernel: &Function,
    shared: &SharedLayout,
    threads: &ThreadLayout,
) -> Result<BTreeMap<FuncId, Callee>, Unsupported> {
    let mut callees = BTreeMap::new();
    let mut pending = called_by(kernel);
    while let Some(id) = pending.pop() {
        if callees.contains_key(&id) {
            continue;
        }
        let mut func = prepare(module, id)?;
        refusal::check_callee(&func)?;
        place_shared_memory(&mut func, module, shared);
        threads.specialise(&mut func);
        let [rank, frame] = [(); 2].map(|()| func.add_param(Function::ENTRY, Type::I32));
        let frame_bytes = private::place_in_frame(&mut func, frame);
        pass_context(&mut func, Stack { start: Some(frame), offset: frame_bytes });
        func.rewrite(|_, inst| (inst.op == Op::Special(Special::ThreadRank)).then(|| [rank].into_iter().collect()));
        normalise(&mut func);
        refusal::check_no_wait(&func)?;
        pending.extend(called_by(&func));
        callees.insert(id, Callee { func, frame_bytes });
    }
    Ok(callees)
}

/// Adds the two last arguments to each call.
pub fn pass_context(func: &mut Function, free: Stack) {
    func.rewrite(|builder, inst| {
        let Op::Call(_) = inst.op else { return None };
        let start = free.start.unwrap_or(builder.constant(Type::I32, 0));
        let context = [builder.special(Special::ThreadRank), builder.binary_with(BinaryOp::Add, start, free.offset)];
        Some(builder.inst(inst.op, &[&inst.args[..], &context].concat(), &builder.func.types(&inst.results)))
    });
}

fn called_by(func: &Function) -> Vec<FuncId> {
    let callee = |inst| if let Op::Call(id) = func.insts[inst].op { Some(id) } else { None };
    func.live_insts().filter_map(callee).collect()
}
