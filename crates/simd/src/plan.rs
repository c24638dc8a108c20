//! Chooses each region's gang widths.

use warploom_ir::*;

use crate::Options;
use crate::access::{Method, Transfer};
use crate::analysis::{Analysis, Gang, Structure, Trust};
use crate::emit::is_float_arithmetic;
use crate::lower::{Program, any_op, needs_warp};

/// How many times a loop's body is taken to run.
const ROUNDS: f64 = 16.0;
/// In how many of those a block that can be skipped is taken to run.
const CONDITIONAL_SHARE: f64 = 0.2;

/// One version of a region's code.
pub struct Tier {
    pub width: u32,
    pub analysis: Analysis,
    /// How many instructions may be emitted a second time, for a full mask.
    pub copying_budget: usize,
    /// Whether the tier keeps the bets of the one before, and runs a gang in parties for which they hold.
    pub peels: bool,
}

impl Tier {
    /// For one thread at a time.
    pub fn scalar(func: &Function, structure: &Structure) -> Tier {
        let gang = Gang { width: 1, speculates: false, huge_buffers: false };
        Tier { width: 1, analysis: Analysis::of_gang(func, structure, gang), copying_budget: 0, peels: false }
    }
}

pub struct RegionPlan {
    pub structure: Structure,
    /// Each tier takes the gangs that lose a bet in the one before. The last loses none.
    pub tiers: Vec<Tier>,
    /// The loop for whose sake the threads run one at a time, if they do.
    pub scalar_cause: Option<Location>,
}

struct Planner<'a> {
    func: &'a Function,
    structure: Structure,
    options: &'a Options,
}

fn knob(name: &str) -> Option<u32> {
    std::env::var(name).ok()?.parse().ok()
}

pub fn plan(program: &Program, options: &Options) -> Vec<RegionPlan> {
    let size: usize = program.regions.iter().map(|region| region.func.live_insts().count()).sum();
    let plan_region =
        |func| Planner { func, structure: Structure::new(func), options }.plan(program.threads.tile, size);
    program.regions.iter().map(|region| &region.func).map(plan_region).collect()
}

impl Planner<'_> {
    fn plan(self, tile: u32, kernel_size: usize) -> RegionPlan {
        let register = self.options.target.register_lanes().min(tile);
        let (mut width, mut narrow) = (WARP_SIZE, WARP_SIZE);
        let mut scalar_cause = None;
        if !any_op(self.func, needs_warp) {
            let trial = self.tier((4 * register).min(tile), true, 0);
            // LLVM's time grows faster than the code, which grows with the registers in a gang.
            let most_registers =
                [(1500, 8), (4000, 2)].iter().find(|(size, _)| kernel_size < *size).map_or(1, |&(_, most)| most);
            (width, narrow) = ((self.registers(&trial).min(most_registers) * register).min(tile), register);
            scalar_cause = self.scalar_is_faster(&trial);
            if let Some(w) = knob("WL_W") {
                width = w.min(tile);
                scalar_cause = None;
            }
            if let Some(w) = knob("WL_N") {
                narrow = w.min(tile);
            }
            if scalar_cause.is_some() {
                width = 1;
            }
        }
        let size = self.structure.bulk[Function::ENTRY].insts;
        let is_huge = kernel_size > 6000;
        let mut tiers = vec![self.tier(width, !is_huge, if is_huge { 0 } else { (2 * size + 50).min(1500) })];
        if self.gains_from_peeling(&tiers[0]) {
            tiers.push(Tier { peels: true, ..self.tier(width, true, 0) });
        } else if !tiers[0].analysis.bets.is_empty() {
            tiers.push(self.tier(narrow.min(width), false, if size < 400 { size } else { 0 }));
        }
        RegionPlan { structure: self.structure, tiers, scalar_cause }
    }

    /// A gang that spans two rows of a matrix is better off running its loops twice than gathering in them.
    fn gains_from_peeling(&self, tier: &Tier) -> bool {
        let bets = || tier.analysis.bets.iter().map(|&(inst, _)| &self.func.insts[inst]);
        let has_one_run = |inst: &InstData| {
            tier.analysis.shape(inst.results[0]).affine().is_some_and(|shape| shape.run == tier.width)
        };
        self.structure.loop_bulk.values().any(|bulk| bulk.touches_memory)
            && !any_op(self.func, needs_warp)
            && bets().any(|inst| matches!(inst.op, Op::Binary(_)))
            && bets().all(has_one_run)
    }

    fn tier(&self, width: u32, speculates: bool, copying_budget: usize) -> Tier {
        let gang = Gang { width, speculates, huge_buffers: self.options.huge_buffers };
        Tier { width, analysis: Analysis::of_gang(self.func, &self.structure, gang), copying_budget, peels: false }
    }

    /// More registers hide more latency, until the values no longer fit in the machine's.
    fn registers(&self, trial: &Tier) -> u32 {
        let (func, loops) = (self.func, &self.structure.loops);
        let words = |value: Value| match trial.analysis.shape(value).affine() {
            Some(shape) if shape.trust != Trust::Likely => 0,
            _ => func.ty(value).bits().div_ceil(32),
        };
        let carried = loops.all.iter().map(|(id, data)| {
            let params: u32 = func.blocks[data.header].params.iter().map(|&param| words(param)).sum();
            params + u32::from(trial.analysis.divergence.is_loop(id))
        });
        let available = self.options.target.registers();
        let mut registers = (available / carried.max().unwrap_or(0).max(4)).clamp(1, 4);

        let weight = |&&block: &&Block| (func.blocks[block].insts.len() as f64 * self.runs(block)) as u64;
        let Some(hottest) = self.structure.cfg.order.iter().max_by_key(weight).map(|&block| &func.blocks[block]) else {
            return 1;
        };
        // Code that keeps many values alive has enough independent work within one thread.
        registers = registers.min(match pressure(func, hottest, words) {
            live if live >= available => 1,
            live if live >= available * 3 / 4 => 2,
            _ => 4,
        });
        let computed = hottest.insts.iter().map(|&inst| &func.insts[inst]).filter(|inst| inst.op.is_arithmetic());
        let sizes: Vec<u32> = computed.map(|inst| words(inst.results[0])).filter(|&words| words > 0).collect();
        if !loops.all.is_empty() && sizes.iter().filter(|&&words| words == 2).count() * 3 > sizes.len() * 2 {
            registers = registers.min(2);
        }
        1 << registers.ilog2()
    }

    /// How often the block is taken to run.
    fn runs(&self, block: Block) -> f64 {
        let Structure { loops, dominators, cfg, .. } = &self.structure;
        let in_every_round = |id| {
            let mut latches = cfg.predecessors(loops.all[id].header).filter(|&source| loops.contains(id, source));
            latches.all(|latch| dominators.dominates(block, latch))
        };
        let share = if loops.innermost(block).is_none_or(in_every_round) { 1.0 } else { CONDITIONAL_SHARE };
        share * ROUNDS.powi(loops.around(block).count().min(6) as i32)
    }

    /// Estimates the cycles that a thread takes either way. Returns the most costly place if scalar code wins.
    fn scalar_is_faster(&self, trial: &Tier) -> Option<Location> {
        let (func, analysis, loops) = (self.func, &trial.analysis, &self.structure.loops);
        let lanes = self.options.target.register_lanes();
        let (mut scalar, mut vector, mut worst) = (3.0, 0.0, (0.0, Location::default()));
        for &block in &self.structure.cfg.order {
            let runs = self.runs(block);
            // A gang stays in a loop until its last lane is through.
            let idling = if loops.around(block).any(|id| analysis.divergence.is_loop(id)) { 2.0 } else { 1.0 };
            scalar += runs * if analysis.divergence.is_branch(block) { 1.0 } else { 0.3 };
            for inst in func.blocks[block].insts.iter().map(|&inst| &func.insts[inst]) {
                let (alone, in_gang) =
                    match Transfer::of(func, inst).filter(|transfer| !analysis.is_uniform(transfer.address)) {
                        Some(transfer) => match transfer.method(func, analysis, lanes) {
                            Method::LaneByLane => (0.5 * f64::from(transfer.count), 1.3 * f64::from(transfer.count)),
                            // Lanes that share cache lines would each fetch them again.
                            _ => (if runs > 1.0 { 2.0 } else { 0.5 }, 1.0 / f64::from(lanes)),
                        },
                        None if matches!(inst.op, Op::Atomic(..) | Op::Call(_) | Op::Service(_) | Op::Soft(..)) => {
                            (2.0, 2.5)
                        }
                        None => (if is_float_arithmetic(inst.op) { 0.7 } else { 0.25 }, 0.5 / f64::from(lanes)),
                    };
                scalar += runs * alone;
                vector += runs * idling * in_gang;
                if runs * in_gang > worst.0 {
                    worst = (runs * in_gang, inst.location);
                }
            }
        }
        (scalar < vector).then_some(worst.1)
    }
}

/// The most words that the block's instructions keep alive at once.
fn pressure(func: &Function, block: &BlockData, words: impl Fn(Value) -> u32) -> u32 {
    let mut live = set_of(block.terminator.uses());
    let mut count: u32 = live.iter().map(&words).sum();
    let mut most = count;
    for inst in block.insts.iter().rev().map(|&inst| &func.insts[inst]) {
        count -= inst.results.iter().filter(|&&result| live.remove(result)).map(|&result| words(result)).sum::<u32>();
        count += inst.args.iter().filter(|&&arg| live.insert(arg)).map(|&arg| words(arg)).sum::<u32>();
        most = most.max(count);
    }
    most
}
