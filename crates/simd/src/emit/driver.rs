//! The entry point: loops over blocks, over a block's regions, and over a region's gangs.

use warploom_ir::*;

use super::frame::{Frame, finish_with};
use super::{Emitter, Exit, Unit, calls, function_attributes};
use crate::Target;
use crate::abi::{Context, ENTRY_SYMBOL, RESUME, Status};
use crate::analysis::Structure;
use crate::llvm::{Code, Label, ModuleText, Ty, Val, Var};
use crate::lower::{Program, Region, Schedule};
use crate::plan::{RegionPlan, Tier};

/// How a region tells the driver which regions come next, and with what arguments.
pub struct Handover {
    /// The next region's number, or 0 at the block's end. If threads scatter, a bit for each region.
    next: Var,
    is_set: bool,
    /// A bit for each region for which threads wait at a yield.
    pub yielded: Var,
    follows_yield: Vec<bool>,
    /// Each region's arguments.
    args: Vec<Vec<Var>>,
}

impl Handover {
    fn new(code: &mut Code, program: &Program) -> Handover {
        let (is_set, set) =
            (program.schedule == Schedule::Scattered, Ty::int((program.regions.len() as u32).next_multiple_of(64)));
        let (next, yielded) = (code.var(if is_set { set } else { Ty::I32 }), code.var(set));
        let vars_for = |Region { func, .. }: &Region| {
            func.params().iter().map(|&param| code.var(Ty::int(func.ty(param).bits()))).collect()
        };
        let follows_yield = program.regions.iter().map(|region| region.follows_yield).collect();
        Handover { next, is_set, yielded, follows_yield, args: program.regions.iter().map(vars_for).collect() }
    }

    pub fn record(&self, code: &mut Code, region: usize, args: &[Val]) {
        let var = if self.follows_yield[region] { self.yielded } else { self.next };
        let mut next = code.constant(var.ty, region as i64);
        if self.is_set || self.follows_yield[region] {
            let (one, others) = (code.constant(var.ty, 1), code.get(var));
            let bit = code.binary("shl", one, next);
            next = code.binary("or", others, bit);
        }
        code.set(var, next);
        self.args[region].iter().zip(args).for_each(|(&var, &arg)| code.set(var, arg));
    }

    pub fn vars(&self) -> impl Iterator<Item = Var> {
        [self.next, self.yielded].into_iter().chain(self.args.iter().flatten().copied())
    }
}

pub struct Driver<'a> {
    pub code: Code,
    pub frame: Frame,
    pub handover: Handover,
    pub program: &'a Program,
    /// The program's, and the driver's own.
    pub scratch_bytes: u64,
    target: Target,
    plans: &'a [RegionPlan],
}

/// Gives the text, and the bytes of scratch memory that it needs.
pub fn emit(program: &Program, plans: &[RegionPlan], target: Target) -> (String, u64) {
    let add_callee = |text, (&id, callee)| calls::emit_callee(text, program, id, callee, target);
    let mut code =
        Code::new(program.callees.iter().fold(ModuleText::default(), add_callee), target.has_mask_registers());
    let (frame, handover) = (Frame::new(&mut code, program), Handover::new(&mut code, program));
    let mut driver = Driver { code, frame, handover, program, scratch_bytes: program.scratch_bytes, target, plans };
    driver.run_blocks();
    let context = format!("ptr noalias readonly dereferenceable({}) align 8 %context", size_of::<Context>());
    let signature = format!("i32 @{ENTRY_SYMBOL}({context}, i64 %first, i64 %count) {}", function_attributes(target));
    (driver.code.finish(&signature).to_string(), driver.scratch_bytes)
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
        let resumed = self.program.yield_states.is_some().then(|| code.label());
        if let Some(resumed) = resumed {
            let is_new = code.compare_with("icmp ne", count, RESUME as i64);
            code.branch_unless(is_new, resumed);
        }
        code.place(top);
        let remaining = code.get(left);
        let any = code.compare_with("icmp ne", remaining, 0);
        code.branch_unless(any, finished);
        let remaining = code.binary_with("add", remaining, -1);
        code.set(left, remaining);

        self.clear_yields();
        if self.handover.is_set {
            self.run_rounds(resumed)
        } else {
            self.run_in_sequence(resumed)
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

    /// `resumed` is there if the kernel yields.
    fn run_in_sequence(&mut self, resumed: Option<Label>) {
        let labels: Vec<Label> = self.plans.iter().map(|_| self.code.label()).collect();
        let (settling, end) = (self.code.label(), self.code.label());
        let regions = &self.program.regions;
        let follows_barrier = |&number: &usize| !regions[number].follows_yield;
        for number in (0..labels.len()).filter(follows_barrier) {
            self.code.place(labels[number]);
            let args: Vec<Val> = self.handover.args[number].iter().map(|&var| self.code.get(var)).collect();
            let (followers, yields): (Vec<_>, Vec<_>) =
                followers(&regions[number].func, &self.plans[number]).into_iter().partition(follows_barrier);
            let forgotten = if yields.is_empty() { followers.clone() } else { (0..labels.len()).collect() };
            for &var in forgotten.iter().flat_map(|&follower| &self.handover.args[follower]) {
                let undef = self.code.undef(var.ty);
                self.code.set(var, undef);
            }
            self.clear(self.handover.next);
            self.run_region(number, &args);
            if yields.is_empty() {
                self.go_to_next(followers.into_iter(), &labels, end);
            } else {
                self.code.jump(settling);
            }
        }
        if let Some(resumed) = resumed {
            self.code.place(settling);
            self.settle_yields(None, resumed);
            self.go_to_next((1..labels.len()).filter(follows_barrier), &labels, end);
        }
        self.code.place(end);
    }

    fn go_to_next(&mut self, candidates: impl Iterator<Item = usize>, labels: &[Label], end: Label) {
        for number in candidates {
            let next = self.code.get(self.handover.next);
            let is_another = self.code.compare_with("icmp ne", next, number as i64);
            self.code.branch_unless(is_another, labels[number]);
        }
        self.code.jump(end);
    }

    fn run_rounds(&mut self, resumed: Option<Label>) {
        let (top, end, zero) = (self.code.label(), self.code.label(), self.code.constant(Ty::I32, 0));
        let round = self.code.var_with(zero);
        self.clear(self.handover.next);
        self.run_region(0, &[zero]);
        self.code.place(top);
        if let Some(resumed) = resumed {
            self.settle_yields(Some(round), resumed);
        }
        self.unless_empty(self.handover.next, end);
        let (waiting, previous) = (self.code.get(self.handover.next), self.code.get(round));
        let current = self.code.binary_with("xor", previous, 1);
        self.code.set(round, current);
        self.clear(self.handover.next);
        self.run_due(waiting, false, &[current]);
        self.code.jump(top);
        self.code.place(end);
    }

    pub fn clear(&mut self, var: Var) {
        let none = self.code.constant(var.ty, 0);
        self.code.set(var, none);
    }

    /// Goes on here unless the set is empty.
    pub fn unless_empty(&mut self, set: Var, otherwise: Label) {
        let set = self.code.get(set);
        let any = self.code.compare_with("icmp ne", set, 0);
        self.code.branch_unless(any, otherwise);
    }

    /// Runs the regions in the set, which follow either yields or barriers.
    pub fn run_due(&mut self, set: Val, follow_yields: bool, args: &[Val]) {
        for number in
            (1..self.plans.len()).filter(|&number| self.program.regions[number].follows_yield == follow_yields)
        {
            let shifted = self.code.binary_with("lshr", set, number as i64);
            let (is_due, skip) = (self.code.resize(shifted, 1, false), self.code.label());
            self.code.branch_unless(is_due, skip);
            self.run_region(number, args);
            self.code.place(skip);
        }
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
