//! Turns variables that are assigned many times into SSA values.

use cranelift_entity::entity_impl;
use rustc_hash::FxHashMap;

use crate::*;

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Var(u32);
entity_impl!(Var, "variable");

/// Blocks may be filled in any order, each from its start to its end. A variable that is read before any assignment
/// is zero.
#[derive(Default)]
pub struct SsaBuilder {
    types: PrimaryMap<Var, Type>,
    /// The latest value of a variable in a block.
    current: FxHashMap<(Block, Var), Value>,
    /// The first block that assigns each variable, and whether it is the only one.
    writers: SecondaryMap<Var, Option<(Block, bool)>>,
    /// Block parameters that no edge supplies yet, in the order of their making.
    unsupplied: Vec<(Block, Var)>,
}

impl SsaBuilder {
    pub fn declare(&mut self, ty: Type) -> Var {
        self.types.push(ty)
    }

    pub fn ty(&self, var: Var) -> Type {
        self.types[var]
    }

    pub fn write(&mut self, block: Block, var: Var, value: Value) {
        self.current.insert((block, var), value);
        let (first, is_alone) = self.writers[var].get_or_insert((block, true));
        *is_alone &= *first == block;
    }

    pub fn read(&mut self, func: &mut Function, block: Block, var: Var) -> Value {
        *self.current.entry((block, var)).or_insert_with(|| {
            if block == Function::ENTRY {
                return func.constant(self.types[var], 0);
            }
            self.unsupplied.push((block, var));
            func.add_param(block, self.types[var])
        })
    }

    /// Passes the variables along the edges, once every block has its terminator.
    pub fn finish(mut self, func: &mut Function) {
        let cfg = cfg::Cfg::new(func);
        let dominators = cfg::Dominators::new(&cfg);
        let mut next = 0;
        while let Some(&(block, var)) = self.unsupplied.get(next) {
            next += 1;
            for &(source, index) in cfg.incoming(block) {
                // Most variables are assigned once, and need no parameter in each block that they live through.
                let holder = match self.writers[var] {
                    Some((writer, true)) if cfg.is_reachable(writer) && dominators.dominates(writer, source) => writer,
                    _ => source,
                };
                let value = self.read(func, holder, var);
                func.blocks[source].terminator.edges_mut()[index].args.push(value);
            }
        }
        passes::remove_trivial_params(func);
    }
}
