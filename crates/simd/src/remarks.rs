//! Says, by source line, what runs lane by lane and why.

use std::collections::BTreeSet;

use warploom_ir::*;

use crate::Target;
use crate::access::{Method, Transfer};
use crate::analysis::{Analysis, Shape};
use crate::lower::Program;
use crate::plan::RegionPlan;

pub fn remarks(module: &Module, program: &Program, plans: &[RegionPlan], target: Target) -> Vec<String> {
    let mut remarks: BTreeSet<(Location, String)> = BTreeSet::new();
    for (func, plan) in program.regions.iter().map(|region| &region.func).zip(plans) {
        if plan.estimate.prefers_scalar() && plan.tiers[0].width == 1 {
            let location = plan.estimate.costliest;
            remarks.insert((
                location,
                "scalar loop: most accesses here are scattered, so one thread at a time is faster".into(),
            ));
            continue;
        }
        let analysis = &plan.tiers[0].analysis;
        for inst in func.live_insts().map(|inst| &func.insts[inst]).filter(|_| plan.tiers[0].width > 1) {
            remarks.extend(describe(func, analysis, inst, target).map(|text| (inst.location, text)));
        }
    }
    let show = |(location, text): (Location, String)| match module.show_location(location) {
        Some(place) => format!("{place}: {text}"),
        None => text,
    };
    remarks.into_iter().map(show).collect()
}

fn describe(func: &Function, analysis: &Analysis, inst: &InstData, target: Target) -> Option<String> {
    if let Some(transfer) = Transfer::of(func, inst) {
        let kind = if transfer.is_store { "scatter" } else { "gather" };
        return match transfer.method(func, analysis, target.register_lanes()) {
            Method::Windows(..) => None,
            Method::Tested(..) => {
                Some(format!("{kind} where a test at run time finds that the addresses are not adjacent"))
            }
            Method::LaneByLane => Some(format!("{kind}: {}", cause(func, analysis, transfer.address))),
        };
    }
    let what = match inst.op {
        Op::Atomic(..) if inst.location != Location::default() => "an atomic",
        Op::Call(_) => "a recursive function",
        Op::Service(service) => &format!("`{}`", service.name()),
        Op::Soft(..) if !analysis.is_uniform(inst.results[0]) => "arithmetic with a rounding mode",
        Op::Warp(WarpOp::Match) => "a match",
        _ => return None,
    };
    Some(format!("scalar loop: {what} runs lane by lane"))
}

/// Follows an address back to the first value that lost its shape.
fn cause(func: &Function, analysis: &Analysis, mut value: Value) -> String {
    if let Some(shape) = analysis.shape(value).affine() {
        return format!("neighbouring threads are {} bytes apart", shape.step(1).unsigned_abs());
    }
    while let Some((op, args)) = func.expression(value) {
        match args.iter().find(|&&arg| *analysis.shape(arg) == Shape::Varying).filter(|_| op.is_pure()) {
            Some(&arg) => value = arg,
            None if !op.is_pure() => return "the address depends on data".into(),
            None if op == Op::Binary(BinaryOp::Mul) => {
                return "neighbouring threads are a variable stride apart".into();
            }
            None => return "the address does not grow evenly from thread to thread".into(),
        }
    }
    "the address depends on a loop or a branch in which threads differ".into()
}
