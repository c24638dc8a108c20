//! The entry point: loops over blocks, over a block's regions, and over a region's gangs.

use warploom_ir::*;

use super::frame::{Frame, finish_with};
use super::{Emitter, Exit, Unit, calls, function_attributes};
use crate::Target;
use crate::abi::{Context, ENTRY_SYMBOL, Status};
use crate::analysis::Structure;
use crate::llvm::{Code, Label, ModuleText, Ty, Val, Var};
use crate::lower::{Program, Schedule};
use crate::plan::{RegionPlan, Tier};

/// How a region tells the driver which regions come next, and with what arguments.
pub struct Handover {
    /// The next region's number, or 0 at the block's end. If threads scatter, a bit for each region.
    next: Var,
    is_set: bool,
    /// Each region's arguments.
    args: Vec<Vec<Var>>,
}

impl Handover {
    pub fn record(&self, code: &mut Code, region: usize, args: &[Val]) {
        let mut next = code.constant(self.next.ty, region as i64);
        if self.is_set {
            let (one, others) = (code.constant(self.next.ty, 1), code.get(self.next));
            let bit = code.binary("shl", one, next);
            next = code.binary("or", others, bit);
        }
        code.set(self.next, next);
        self.args[region].iter().zip(args).for_each(|(&var, &arg)| code.set(var, arg));
    }

    fn clear(&self, code: &mut Code) {
        let none = code.constant(self.next.ty, 0);
        code.set(self.next, none);
    }
}

struct Driver<'a> {
    code: Code,
    frame: Frame,
    handover: Handover,
    target: Target,
    program: &'a Program,
    plans: &'a [RegionPlan],
}

pub fn emit(program: &Program, plans: &[RegionPlan], target: Target) -> String {
    let add_callee = |text, (&id, callee)| calls::emit_callee(text, program, id, callee, target);
    let mut code =
        Code::new(program.callees.iter().fold(ModuleText::default(), add_callee), target.has_mask_registers());
    let frame = Frame::new(&mut code, program);
    let is_set = program.schedule == Schedule::Scattered;
    let next = code.var(Ty::int(if is_set { (plans.len() as u32).next_multiple_of(64) } else { 32 }));
    let mut vars_for =
        |region: &Function| region.params().iter().map(|&param| code.var(Ty::int(region.ty(param).bits()))).collect();
    let handover =
        Handover { next, is_set, args: program.regions.iter().map(|region| vars_for(&region.func)).collect() };
    let mut driver = Driver { code, frame, handover, target, program, plans };
    driver.run_blocks();
    let context = format!("ptr noalias readonly dereferenceable({}) align 8 %context", size_of::<Context>());
    let signature = format!("i32 @{ENTRY_SYMBOL}({context}, i64 %first, i64 %count) {}", function_attributes(target));
    driver.code.finish(&signature).to_string()
}

impl Driver<'_> {
    fn run_blocks(&mut self) {
        let code = &mut self.code;
        let (mut rest, count) = (code.literal(Ty::I64, "%first"), code.literal(Ty::I64, "%count"));
        for axis in [Axis::X, Axis::Y, Axis::Z] {
            let size = self.frame.special(code, Special::GridSize(axis));
            let size = code.resize(size, 64, false);
            let index = if axis == Axis::Z { rest } else { code.binary("urem", rest, size) };
            let index = code.resize(index, 32, false);
            code.set(self.frame.block_index[axis as usize], index);
            rest = code.binary("udiv", rest, size);
        }
        let (left, top, finished) = (code.var_with(count), code.label(), code.label());
        code.place(top);
        let remaining = code.get(left);
        let any = code.compare_with("icmp ne", remaining, 0);
        code.branch_unless(any, finished);
        let remaining = code.binary_with("add", remaining, -1);
        code.set(left, remaining);

        if self.handover.is_set {
            self.run_rounds()
        } else {
            self.run_in_sequence()
        }

        let code = &mut self.code;
        for axis in [Axis::X, Axis::Y, Axis::Z] {
            let var = self.frame.block_index[axis as usize];
            let (index, size) = (code.get(var), self.frame.special(code, Special::GridSize(axis)));
            let index = code.binary_with("add", index, 1);
            code.set(var, index);
            let wraps = code.compare("icmp eq", index, size);
            code.branch_unless(wraps, top);
            let zero = code.constant(Ty::I32, 0);
            code.set(var, zero);
        }
        code.place(finished);
        finish_with(code, Status::Done);
    }

    fn run_in_sequence(&mut self) {
        let labels: Vec<Label> = self.plans.iter().map(|_| self.code.label()).collect();
        let end = self.code.label();
        for (number, region) in self.program.regions.iter().enumerate() {
            self.code.place(labels[number]);
            let args: Vec<Val> = self.handover.args[number].iter().map(|&var| self.code.get(var)).collect();
            let followers = followers(&region.func, &self.plans[number]);
            for &var in followers.iter().flat_map(|&follower| &self.handover.args[follower]) {
                let undef = self.code.undef(var.ty);
                self.code.set(var, undef);
            }
            self.handover.clear(&mut self.code);
            self.run_region(number, &args);
            for follower in followers {
                let next = self.code.get(self.handover.next);
                let is_another = self.code.compare_with("icmp ne", next, follower as i64);
                self.code.branch_unless(is_another, labels[follower]);
            }
            self.code.jump(end);
        }
        self.code.place(end);
    }

    fn run_rounds(&mut self) {
        let (top, end, zero) = (self.code.label(), self.code.label(), self.code.constant(Ty::I32, 0));
        let round = self.code.var_with(zero);
        self.handover.clear(&mut self.code);
        self.run_region(0, &[zero]);
        self.code.place(top);
        let (waiting, previous) = (self.code.get(self.handover.next), self.code.get(round));
        let any = self.code.compare_with("icmp ne", waiting, 0);
        self.code.branch_unless(any, end);
        let current = self.code.binary_with("xor", previous, 1);
        self.code.set(round, current);
        self.handover.clear(&mut self.code);
        for number in 1..self.plans.len() {
            let shifted = self.code.binary_with("lshr", waiting, number as i64);
            let (is_due, skip) = (self.code.resize(shifted, 1, false), self.code.label());
            self.code.branch_unless(is_due, skip);
            self.run_region(number, &[current]);
            self.code.place(skip);
        }
        self.code.jump(top);
        self.code.place(end);
    }

    fn run_region(&mut self, number: usize, args: &[Val]) {
        let threads = &self.program.threads;
        let busy = self.program.regions[number].busy_ranks.as_ref().map(|counter| self.evaluate(counter, args));
        let ranks = match (busy, threads.block) {
            (Some(busy), _) => busy,
            (None, Some(_)) => self.code.constant(Ty::I32, threads.ranks().into()),
            (None, None) => {
                let [x, y, z] = [Axis::X, Axis::Y, Axis::Z]
                    .map(|axis| self.frame.special(&mut self.code, Special::BlockSize(axis)));
                let plane = self.code.binary("mul", x, y);
                self.code.binary("mul", plane, z)
            }
        };
        let first = self.code.constant(Ty::I32, 0);
        self.run_gangs(number, &self.plans[number].tiers, args, first, ranks, busy);
    }

    /// Inlines a function that depends on no thread and returns one `I32`.
    fn evaluate(&mut self, func: &Function, args: &[Val]) -> Val {
        let structure = Structure::new(func);
        let (tier, result, done) = (Tier::scalar(func, &structure), self.code.var(Ty::I32), self.code.label());
        let unit = Unit { func, structure: &structure, tier: &tier, exit: Exit::Variable(result), done };
        let first_rank = self.code.undef(Ty::I32);
        Emitter::new(&mut self.code, &mut self.frame, self.target, unit, first_rank).run(args, done);
        self.code.place(done);
        self.code.get(result)
    }

    fn emitter<'e>(&'e mut self, number: usize, tier: &'e Tier, first_rank: Val, done: Label) -> Emitter<'e> {
        let (func, structure) = (&self.program.regions[number].func, &self.plans[number].structure);
        let unit = Unit { func, structure, tier, exit: Exit::Driver(&self.handover), done };
        Emitter::new(&mut self.code, &mut self.frame, self.target, unit, first_rank)
    }

    /// Runs the ranks from `first` up to `end` in the first tier. A gang that loses a bet runs in the next.
    fn run_gangs(&mut self, number: usize, tiers: &[Tier], args: &[Val], first: Val, end: Val, busy: Option<Val>) {
        let Some((tier, fallbacks)) = tiers.split_first() else { return };
        let [top, lost, done, finished] = [(); 4].map(|()| self.code.label());
        let rank = self.code.var_with(first);
        self.code.place(top);
        let first_rank = self.code.get(rank);
        self.emitter(number, tier, first_rank, done).run(args, lost);
        self.code.place(lost);
        match fallbacks {
            [peeling] if peeling.peels => self.emitter(number, peeling, first_rank, done).run_in_parties(args),
            _ => {
                let next = self.code.binary_with("add", first_rank, tier.width.into());
                let end = busy.map_or(next, |busy| self.code.intrinsic("umin", &[next, busy]));
                self.run_gangs(number, fallbacks, args, first_rank, end, busy);
            }
        }
        self.code.place(done);
        let next = self.code.binary_with("add", first_rank, tier.width.into());
        self.code.set(rank, next);
        let is_only = self.code.as_constant(end) == Some(tier.width.into()) && self.code.as_constant(first) == Some(0);
        let more = if is_only { self.code.constant(Ty::BOOL, 0) } else { self.code.compare("icmp ult", next, end) };
        self.code.branch(more, top, finished);
        self.code.place(finished);
    }
}

/// The regions that can come after this one.
fn followers(region: &Function, plan: &RegionPlan) -> Vec<usize> {
    let next_of = |&block: &Block| match &region.blocks[block].terminator {
        Terminator::Return(values) => region.as_constant(*values.first()?),
        _ => None,
    };
    let numbers: std::collections::BTreeSet<u64> = plan.structure.cfg.order.iter().filter_map(next_of).collect();
    numbers.into_iter().map(|number| number as usize).collect()
}
