//! Folds and shares pure instructions, and tidies the graph, until little changes.

use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::{remove_dead_code, remove_trivial_params};
use crate::cfg::{Cfg, Dominators};
use crate::loops::Loops;
use crate::*;

/// Each round can expose more to fold, but few programs gain from more than this many.
const MAX_ROUNDS: usize = 4;

pub fn simplify(func: &mut Function) {
    remove_trivial_params(func);
    for _ in 0..MAX_ROUNDS {
        fold_and_share(func);
        let folded_a_branch = fold_branches(func);
        remove_trivial_params(func);
        remove_dead_code(func);
        merge_blocks(func);
        if !folded_a_branch {
            break;
        }
    }
}

type Expressions = FxHashMap<(Op, Values, Type), SmallVec<[(Block, Value); 1]>>;

/// Builds pure instructions, unless they fold or a dominating block has them already.
pub(super) struct Simplifier<'a> {
    pub builder: Builder<'a>,
    dominators: &'a Dominators,
    loops: &'a Loops,
    expressions: &'a mut Expressions,
}

impl Simplifier<'_> {
    pub fn make(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        if let Some(value) = self.known(op, args, ty) {
            return value;
        }
        match self.fold(op, args, ty) {
            Some(value) => self.remember(op, args, value),
            None => self.append(op, args, ty),
        }
    }

    pub fn known(&self, op: Op, args: &[Value], ty: Type) -> Option<Value> {
        // Blocks come in reverse postorder, so one that dominates is nearly always among the latest.
        let mut latest = self.expressions.get(&(op, args.into(), ty))?.iter().rev().take(8);
        // What is taken out of a loop counts as different in each lane, though computing it again may not.
        let is_at_hand = |block| {
            self.dominators.dominates(block, self.builder.block)
                && self.loops.left_by(block, self.builder.block).next().is_none()
        };
        latest.find(|&&(block, _)| is_at_hand(block)).map(|&(_, value)| value)
    }

    pub fn append(&mut self, op: Op, args: &[Value], ty: Type) -> Value {
        let value = self.builder.value(op, args, ty);
        self.remember(op, args, value)
    }

    fn remember(&mut self, op: Op, args: &[Value], value: Value) -> Value {
        let key = (op, args.into(), self.builder.ty(value));
        self.expressions.entry(key).or_default().push((self.builder.block, value));
        value
    }

    pub fn binary(&mut self, op: BinaryOp, a: Value, b: Value) -> Value {
        self.make(Op::Binary(op), &[a, b], self.builder.ty(a))
    }

    pub fn binary_with(&mut self, op: BinaryOp, a: Value, bits: u64) -> Value {
        let b = self.builder.constant(self.builder.ty(a), bits);
        self.binary(op, a, b)
    }

    pub fn convert(&mut self, conversion: Conversion, a: Value, to: Type) -> Value {
        self.make(Op::Convert(conversion), &[a], to)
    }
}

fn fold_and_share(func: &mut Function) {
    let cfg = Cfg::new(func);
    let dominators = Dominators::new(&cfg);
    let loops = Loops::new(&cfg, &dominators);
    let mut expressions = Expressions::default();
    func.rewrite(|builder, inst| {
        let reads_param = inst.op == Op::Load(Access::plain(Space::Param));
        let (&[result], true) = (inst.results.as_slice(), inst.op.is_pure() || reads_param) else { return None };
        let ty = builder.ty(result);
        let builder = Builder { func: builder.func, block: builder.block, location: builder.location };
        let mut simplifier =
            Simplifier { builder, dominators: &dominators, loops: &loops, expressions: &mut expressions };
        Some([simplifier.make(inst.op, &inst.args, ty)].into_iter().collect())
    });
}

/// Returns whether an edge went.
fn fold_branches(func: &mut Function) -> bool {
    let mut changed = false;
    for block in cfg::reverse_postorder(func) {
        let Terminator::Branch(condition, [then, otherwise]) = &func.blocks[block].terminator else { continue };
        let folded = match func.as_constant(*condition) {
            Some(0) => Terminator::Jump(otherwise.clone()),
            Some(_) => Terminator::Jump(then.clone()),
            None if then == otherwise => Terminator::Jump(then.clone()),
            None => match func.with_constant(BinaryOp::Xor, *condition) {
                Some((inverse, 1)) => Terminator::Branch(inverse, [otherwise.clone(), then.clone()]),
                _ => continue,
            },
        };
        changed |= matches!(folded, Terminator::Jump(_));
        func.blocks[block].terminator = folded;
    }
    changed
}

/// Joins a block to the only one that jumps to it, and steers edges past empty blocks.
fn merge_blocks(func: &mut Function) {
    for block in cfg::reverse_postorder(func).into_iter().rev() {
        for index in 0..func.blocks[block].terminator.edges().len() {
            let target = &func.blocks[func.blocks[block].terminator.edges()[index].target];
            if let (Terminator::Jump(onward), [], []) = (&target.terminator, &target.params[..], &target.insts[..]) {
                func.blocks[block].terminator.edges_mut()[index] = onward.clone();
            }
        }
    }
    let cfg = Cfg::new(func);
    for &block in &cfg.order {
        while let Terminator::Jump(edge) = &func.blocks[block].terminator
            && let (target, 1, []) = (edge.target, cfg.incoming(edge.target).len(), &edge.args[..])
        {
            let absorbed = std::mem::take(&mut func.blocks[target]);
            let data = &mut func.blocks[block];
            data.insts.extend(absorbed.insts);
            (data.terminator, data.location) = (absorbed.terminator, absorbed.location);
        }
    }
}
