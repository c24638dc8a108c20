//! Chooses the versions of each region's code, and their gang widths.

mod estimate;

use warploom_ir::*;

use crate::Options;
use crate::analysis::{Analysis, Gang, Structure};
use crate::lower::{Program, any_op, needs_warp};
use estimate::{Estimate, MOST_REGISTERS, gang_registers};

/// LLVM's time grows faster than the code, and the code with the registers in a gang. Kernels of up to so many
/// instructions get up to so many registers, and larger ones get one.
const REGISTERS_BY_SIZE: [(usize, u32); 2] = [(1500, MOST_REGISTERS), (4000, 2)];
/// A kernel of more instructions gets one version of each of them.
const HUGE_KERNEL: usize = 6000;
/// The most instructions that a region's first tier repeats for a full mask, and that a later one does.
const MOST_COPIED: [usize; 2] = [1500, 400];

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
    fn new(func: &Function, structure: &Structure, gang: Gang) -> Tier {
        Tier { width: gang.width, analysis: Analysis::of_gang(func, structure, gang), copying_budget: 0, peels: false }
    }

    /// For one thread at a time.
    pub fn scalar(func: &Function, structure: &Structure) -> Tier {
        Tier::new(func, structure, Gang { width: 1, speculates: false, huge_buffers: false })
    }
}

pub struct RegionPlan {
    pub structure: Structure,
    /// Each tier takes the gangs that lose a bet in the one before. The last loses none.
    pub tiers: Vec<Tier>,
    pub estimate: Estimate,
}

pub fn plan(program: &Program, options: &Options) -> Vec<RegionPlan> {
    let size: usize = program.regions.iter().map(|region| region.func.live_insts().count()).sum();
    program.regions.iter().map(|region| plan_region(&region.func, options, program.threads.tile, size)).collect()
}

/// What one thread is estimated to take.
pub fn cycles(plans: &[RegionPlan]) -> f64 {
    plans.iter().map(|plan| plan.estimate.cycles()).sum()
}

fn plan_region(func: &Function, options: &Options, tile: u32, kernel_size: usize) -> RegionPlan {
    let structure = Structure::new(func);
    let tier = |width: u32, speculates| {
        Tier::new(func, &structure, Gang { width: width.min(tile), speculates, huge_buffers: options.huge_buffers })
    };
    let (register, is_huge) = (options.target.register_lanes(), kernel_size > HUGE_KERNEL);
    let trial = tier(MOST_REGISTERS * register, !is_huge);
    let estimate = Estimate::new(func, &structure, &trial.analysis, options.target);

    let uses_warps = any_op(func, needs_warp);
    let width = match REGISTERS_BY_SIZE.iter().find(|&&(size, _)| kernel_size < size) {
        _ if uses_warps => WARP_SIZE,
        _ if estimate.prefers_scalar() => 1,
        Some(&(_, most)) => register * gang_registers(func, &structure, &trial.analysis, options.target).min(most),
        None => register,
    };
    let size = structure.bulk[Function::ENTRY].insts;
    let first = if width.min(tile) == trial.width { trial } else { tier(width, !is_huge) };
    let fallback = if first.analysis.bets.is_empty() {
        None
    } else if !uses_warps && gains_from_peeling(func, &structure, &first) {
        Some(Tier { peels: true, ..tier(width, true) })
    } else {
        Some(Tier {
            copying_budget: size.min(MOST_COPIED[1]),
            ..tier(if uses_warps { width } else { register }, false)
        })
    };
    let first = Tier { copying_budget: if is_huge { 0 } else { (3 * size).min(MOST_COPIED[0]) }, ..first };
    RegionPlan { tiers: std::iter::once(first).chain(fallback).collect(), structure, estimate }
}

/// A gang that spans two rows of a matrix is better off running its loops twice than gathering in them.
fn gains_from_peeling(func: &Function, structure: &Structure, tier: &Tier) -> bool {
    let bets = || tier.analysis.bets.iter().map(|&(inst, _)| &func.insts[inst]);
    let has_one_run =
        |inst: &InstData| tier.analysis.shape(inst.results[0]).affine().is_some_and(|shape| shape.run == tier.width);
    structure.loop_bulk.values().any(|bulk| bulk.touches_memory)
        && bets().any(|inst| matches!(inst.op, Op::Binary(_)))
        && bets().all(has_one_run)
}
