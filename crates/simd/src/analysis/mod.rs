//! What is the same across the lanes of a gang, and where lanes part.

mod divergence;
mod reach;
mod shape;
mod speculation;
mod structure;
mod transfer;

use cranelift_entity::EntitySet;
use warploom_ir::*;

pub use divergence::Divergence;
pub use reach::insts_after;
pub use shape::{Affine, Shape, Trust};
pub use speculation::Bet;
pub use structure::{Bulk, Placement, Structure};

use speculation::Candidates;
use transfer::Transfer;

/// The threads that an analysis compares.
#[derive(Clone, Copy, Debug)]
pub struct Gang {
    /// A power of two. The first lane's rank is a multiple of it.
    pub width: u32,
    /// Whether to assume what a few scalar tests at the function's start can confirm.
    pub speculates: bool,
    pub huge_buffers: bool,
}

pub struct Analysis {
    shapes: SecondaryMap<Value, Option<Shape>>,
    pub divergence: Divergence,
    /// The instructions whose shape holds only if a guard passes, each after those that it uses.
    pub bets: Vec<(Inst, Bet)>,
    /// What follows a yield, where each thread may find memory as another has just left it.
    after_waits: EntitySet<Inst>,
}

impl Analysis {
    pub fn of_gang(func: &Function, structure: &Structure, gang: Gang) -> Analysis {
        let candidates = gang.speculates.then(|| Candidates::new(func, structure));
        Analysis::new(func, structure, &Transfer::for_gang(gang), candidates)
    }

    /// Tells only what is uniform, and means by that the same in all threads of the block.
    pub fn of_block(func: &Function, structure: &Structure) -> Analysis {
        Analysis::new(func, structure, &Transfer::for_block(), None)
    }

    fn new(func: &Function, structure: &Structure, transfer: &Transfer, candidates: Option<Candidates>) -> Analysis {
        let is = |op| move |inst| func.insts[inst].op == op;
        let after_waits =
            if transfer.is_for_block() { insts_after(func, is(Op::Yield), is(Op::Barrier)) } else { EntitySet::new() };
        let mut analysis =
            Analysis { shapes: SecondaryMap::new(), divergence: Divergence::default(), bets: Vec::new(), after_waits };
        for value in func.values.keys() {
            analysis.shapes[value] = func.as_constant(value).map(|bits| transfer.constant(func.ty(value), bits));
        }
        func.params().iter().for_each(|&param| analysis.shapes[param] = Some(transfer.uniform(0)));

        // Shapes start as good as they can be, and only get worse.
        let mut changed = EntitySet::new();
        let mut is_first_round = true;
        loop {
            let mut again = false;
            for &block in &structure.cfg.order {
                analysis.update_params(func, structure, transfer, block, &mut changed);
                for &inst in &func.blocks[block].insts {
                    let data = &func.insts[inst];
                    if is_first_round || data.args.iter().any(|&arg| changed.contains(arg)) {
                        analysis.update_inst(
                            func,
                            transfer,
                            inst,
                            candidates.as_ref().filter(|_| is_first_round),
                            &mut changed,
                        );
                    }
                }
                let terminator = &func.blocks[block].terminator;
                if let Terminator::Branch(condition, _) = terminator
                    && !analysis.is_uniform(*condition)
                {
                    again |= analysis.divergence.add_branch(func, structure, block);
                }
                again |= structure.is_latch(func, block) && terminator.uses().any(|value| changed.contains(value));
            }
            if !again {
                return analysis;
            }
            changed.clear();
            is_first_round = false;
        }
    }

    fn update_params(
        &mut self,
        func: &Function,
        structure: &Structure,
        transfer: &Transfer,
        block: Block,
        changed: &mut EntitySet<Value>,
    ) {
        for (index, &param) in func.blocks[block].params.iter().enumerate().filter(|_| block != Function::ENTRY) {
            let inputs = structure.cfg.param_inputs(func, block, index).chain([param]);
            let inputs: Vec<&Shape> = inputs.filter_map(|input| self.shapes[input].as_ref()).collect();
            let shape = transfer.merge(func.ty(param), &inputs, self.divergence.is_join(block));
            self.set(param, shape, changed);
        }
    }

    fn update_inst(
        &mut self,
        func: &Function,
        transfer: &Transfer,
        inst: Inst,
        candidates: Option<&Candidates>,
        changed: &mut EntitySet<Value>,
    ) {
        let data = &func.insts[inst];
        let Some(&first) = data.results.first() else { return };
        let args: Vec<&Shape> = data.args.iter().map(|&arg| self.shape(arg)).collect();
        let mut shape = transfer.apply(data.op, &func.types(&data.args), func.ty(first), &args);
        let may_have_changed = self.after_waits.contains(inst)
            && matches!(data.op, Op::Load(access) if !matches!(access.space, Space::Param | Space::Const));
        if may_have_changed || transfer.is_for_block() && reads_a_flag(func, data) {
            shape = Shape::Varying;
        }
        // A test that is the same along each row of the gang gains from being the same for all.
        let run = shape.exact().map(|shape| if matches!(data.op, Op::Compare(_)) { shape.run } else { u32::MAX });
        if let Some((bet, won)) = candidates.and_then(|candidates| candidates.bet(func, transfer, inst, &args))
            && won.exact().map(|won| won.run) > run
        {
            self.bets.push((inst, bet));
            shape = won;
        }
        data.results.iter().for_each(|&result| self.set(result, shape.clone(), changed));
    }

    fn set(&mut self, value: Value, shape: Shape, changed: &mut EntitySet<Value>) {
        if self.shapes[value].as_ref() != Some(&shape) {
            self.shapes[value] = Some(shape);
            changed.insert(value);
        }
    }

    pub fn shape(&self, value: Value) -> &Shape {
        self.shapes[value].as_ref().unwrap_or(&Shape::Varying)
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.shape(value).exact().is_some_and(Affine::is_uniform)
    }
}

/// Programs tell each other to stop through a plain variable at a fixed address, so gangs may see different values.
fn reads_a_flag(func: &Function, inst: &InstData) -> bool {
    let Op::Load(Access { space: Space::Global | Space::Generic, .. }) = inst.op else { return false };
    let base = func.with_constant(BinaryOp::Add, inst.args[0]).map_or(inst.args[0], |(base, _)| base);
    let source = func.defining_inst(base).map(|source| &func.insts[source]);
    source.is_some_and(|source| matches!(source.op, Op::VariableAddress(_)) || func.is_parameter_load(source))
}
