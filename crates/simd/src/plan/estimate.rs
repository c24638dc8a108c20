//! Rough costs, good enough to choose between scalar and vector code and among gang widths.

use warploom_ir::*;

use crate::Target;
use crate::access::{Method, Transfer};
use crate::analysis::{Analysis, Shape, Structure, Trust};
use crate::emit::is_float_arithmetic;

/// How many times a loop's body is taken to run.
const ROUNDS: f64 = 16.0;
/// In how many of those a block that can be skipped is taken to run.
const CONDITIONAL_SHARE: f64 = 0.2;
/// Four independent registers hide the latency of float arithmetic.
pub const MOST_REGISTERS: u32 = 4;

/// The cycles that one thread takes in a region.
pub struct Estimate {
    scalar: f64,
    vector: f64,
    /// Where vector code spends the most.
    pub costliest: Location,
    pub goes_lane_by_lane: bool,
}

impl Estimate {
    pub fn new(func: &Function, structure: &Structure, analysis: &Analysis, target: Target) -> Estimate {
        let lanes = f64::from(target.register_lanes());
        let mut estimate =
            Estimate { scalar: 3.0, vector: 0.0, costliest: Location::default(), goes_lane_by_lane: false };
        let mut most = 0.0;
        for &block in &structure.cfg.order {
            let runs = runs(structure, block);
            // A gang stays in a loop until its last lane is through.
            let idling =
                if structure.loops.around(block).any(|id| analysis.divergence.is_loop(id)) { 2.0 } else { 1.0 };
            estimate.scalar += runs * if analysis.divergence.is_branch(block) { 1.0 } else { 0.3 };
            for inst in func.blocks[block].insts.iter().map(|&inst| &func.insts[inst]) {
                let transfer = Transfer::of(func, inst).filter(|transfer| !analysis.is_uniform(transfer.address));
                let (alone, in_gang) = match transfer
                    .map(|transfer| (transfer, transfer.method(func, analysis, target.register_lanes())))
                {
                    Some((transfer, Method::LaneByLane)) => {
                        estimate.goes_lane_by_lane = true;
                        (0.5 * f64::from(transfer.count), 1.3 * f64::from(transfer.count))
                    }
                    // In a loop, threads that share cache lines would each fetch them again.
                    Some(_) => (if runs > 1.0 { 2.0 } else { 0.5 }, 1.0 / lanes),
                    None if matches!(inst.op, Op::Atomic(..) | Op::Call(_) | Op::Service(_) | Op::Soft(..)) => {
                        (2.0, 2.5)
                    }
                    None => (if is_float_arithmetic(inst.op) { 0.7 } else { 0.25 }, 0.5 / lanes),
                };
                estimate.scalar += runs * alone;
                estimate.vector += runs * idling * in_gang;
                if runs * in_gang > most {
                    (most, estimate.costliest) = (runs * in_gang, inst.location);
                }
            }
        }
        estimate
    }

    pub fn prefers_scalar(&self) -> bool {
        self.scalar < self.vector
    }

    pub fn cycles(&self) -> f64 {
        self.scalar.min(self.vector)
    }
}

/// How often the block is taken to run.
fn runs(structure: &Structure, block: Block) -> f64 {
    let depth = structure.loops.around(block).count();
    let share = if depth == 0 || structure.is_in_every_round(block) { 1.0 } else { CONDITIONAL_SHARE };
    share * ROUNDS.powi(depth.min(6) as i32)
}

/// The registers that a gang should span. More hide more latency, until the values no longer fit in the machine's.
pub fn gang_registers(func: &Function, structure: &Structure, analysis: &Analysis, target: Target) -> u32 {
    let words = |value: Value| match analysis.shape(value).affine() {
        Some(shape) if shape.trust != Trust::Likely => 0,
        _ => func.ty(value).bits().div_ceil(32),
    };
    let carried = structure.loops.all.iter().map(|(id, data)| {
        let params: u32 = func.blocks[data.header].params.iter().map(|&param| words(param)).sum();
        params + u32::from(analysis.divergence.is_loop(id))
    });
    let for_loops = target.registers() / carried.max().unwrap_or(0).max(1);

    let weight = |&&block: &&Block| (func.blocks[block].insts.len() as f64 * runs(structure, block)) as u64;
    let hottest = &func.blocks[*structure.cfg.order.iter().max_by_key(weight).unwrap_or(&Function::ENTRY)];
    let computed = hottest.insts.iter().map(|&inst| &func.insts[inst]).filter(|inst| inst.op.is_arithmetic());
    let sizes: Vec<u32> = computed.map(|inst| words(inst.results[0])).filter(|&words| words > 0).collect();
    let is_wide =
        !structure.loops.all.is_empty() && sizes.iter().filter(|&&words| words == 2).count() * 3 > sizes.len() * 2;
    let gathers = hottest.insts.iter().filter_map(|&inst| Transfer::of(func, &func.insts[inst]));
    let gathers = gathers.filter(|transfer| *analysis.shape(transfer.address) == Shape::Varying).count();
    // Gathers leave no latency to hide, and every further lane is one more stream for the prefetcher to follow.
    if !structure.loops.all.is_empty() && gathers * 8 > sizes.len() {
        return 1;
    }
    // Code that keeps many values alive has enough independent work within one thread.
    let for_hottest = match pressure(func, hottest, words) {
        live if live >= target.registers() => 1,
        live if live >= target.registers() * 3 / 4 || is_wide => 2,
        _ => MOST_REGISTERS,
    };
    1 << for_loops.clamp(1, for_hottest).ilog2()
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
