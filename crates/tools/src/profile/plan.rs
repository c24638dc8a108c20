//! What the profiler works out once for each kernel.

use std::ops::Range;

use rustc_hash::{FxHashMap, FxHashSet};
use warploom_interp::Program;
use warploom_ir::{BinaryOp, Function, InstData, Location, Module, Op, SharedLayout, SoftOp, Space, Type, UnaryOp};
use warploom_report::Place;
use warploom_runtime::display_name;

use super::merging::{self, Merged};
use super::registers;
use crate::Code;

pub struct Plan {
    pub program: Program,
    pub sites: Vec<SitePlan>,
    pub lines: Vec<Option<Place>>,
    pub registers: u32,
    /// The static shared arrays.
    arrays: Vec<(Range<u64>, String)>,
}

pub struct SitePlan {
    /// An index into [`Plan::lines`].
    pub line: usize,
    pub merged: Option<Merged>,
    /// At the end of a basic block, all of that block's.
    pub arithmetic: Vec<Arithmetic>,
}

/// The part of a basic block's arithmetic that stands on one line.
#[derive(Default)]
pub struct Arithmetic {
    pub line: usize,
    pub instructions: u64,
    /// For each lane.
    pub float_operations: u64,
    pub double_operations: u64,
}

impl Plan {
    pub fn new(Code { module, kernel, .. }: Code) -> Self {
        let (program, layout) = (Program::new(module, kernel), module.shared_layout(kernel));
        let functions = module.reachable(kernel.function);
        let merged: FxHashMap<_, _> =
            functions.iter().map(|&id| (id, merging::merge(&module.functions[id], &layout))).collect();
        let (locations, line_of_site) = number_lines(locations(module, &program));
        let mut pending = FxHashMap::<usize, Arithmetic>::default();
        let sites = program.sites().zip(line_of_site).map(|(site, line)| {
            let Some((id, inst)) = program.source(site) else {
                return SitePlan {
                    line,
                    merged: None,
                    arithmetic: std::mem::take(&mut pending).into_values().collect(),
                };
            };
            let (function, data) = (&module.functions[id], &module.functions[id].insts[inst]);
            if data.op.is_arithmetic() {
                pending.entry(line).or_insert(Arithmetic { line, ..Arithmetic::default() }).add(function, data);
            }
            SitePlan { line, merged: merged[&id].get(&inst).copied(), arithmetic: Vec::new() }
        });
        let place = |Location { file, line }| {
            module.files.get(file as usize).filter(|_| line != 0).map(|file| Place { file: file.clone(), line })
        };
        let functions = || functions.iter().map(|&id| &module.functions[id]);
        Self {
            sites: sites.collect(),
            lines: locations.into_iter().map(place).collect(),
            registers: registers::estimate(functions()),
            arrays: functions().flat_map(|function| arrays(module, function, &layout)).collect(),
            program,
        }
    }

    pub fn array_at(&self, address: u64) -> Option<&str> {
        self.arrays.iter().find(|(bytes, _)| bytes.contains(&address)).map(|(_, name)| name.as_str())
    }
}

/// Of each site. The optimiser leaves no line on an instruction that it moves, which then takes that of its first user.
/// PTX may also let it run on under the line before, which shows where a load claims a barrier's line.
fn locations(module: &Module, program: &Program) -> Vec<Option<Location>> {
    let mut locations = vec![None; program.sites().len()];
    let insts = program.sites().filter_map(|site| program.source(site)).map(|(id, at)| &module.functions[id].insts[at]);
    let barriers: FxHashSet<_> = insts.filter(|inst| inst.op == Op::Barrier).map(|inst| inst.location).collect();
    let mut first_uses = FxHashMap::default();
    for site in program.sites().rev() {
        let location = &mut locations[site as usize];
        *location = Some(program.location(site)).filter(|location| location.line != 0);
        if let Some((id, inst)) = program.source(site) {
            let InstData { op, args, results, .. } = &module.functions[id].insts[inst];
            location.take_if(|claimed| matches!(op, Op::Load(_)) && barriers.contains(claimed));
            *location = location.or_else(|| results.iter().find_map(|&result| first_uses.get(&(id, result)).copied()));
            first_uses.extend(args.iter().filter_map(|&arg| Some(((id, arg), (*location)?))));
        }
    }
    locations
}

/// The distinct lines, and each site's index among them. A site without a line takes that of the one before.
fn number_lines(locations: Vec<Option<Location>>) -> (Vec<Location>, Vec<usize>) {
    let mut current = locations.iter().flatten().next().copied().unwrap_or_default();
    let (mut lines, mut numbers) = (Vec::new(), FxHashMap::default());
    let of_sites = locations.into_iter().map(|location| {
        current = location.unwrap_or(current);
        *numbers.entry(current).or_insert_with(|| {
            lines.push(current);
            lines.len() - 1
        })
    });
    let of_sites = of_sites.collect();
    (lines, of_sites)
}

impl Arithmetic {
    fn add(&mut self, function: &Function, inst: &InstData) {
        use BinaryOp::{FAdd, FDiv, FMul, FSub};
        let is_double = function.ty(inst.results[0]) == Type::I64;
        let operations = if is_double { &mut self.double_operations } else { &mut self.float_operations };
        *operations += match inst.op {
            Op::Fma | Op::Soft(SoftOp::Fma, _) => 2,
            Op::Binary(FAdd | FSub | FMul | FDiv) | Op::Unary(UnaryOp::FSqrt) => 1,
            Op::Soft(SoftOp::Add | SoftOp::Mul | SoftOp::Div | SoftOp::Sqrt, _) => 1,
            _ => 0,
        };
        self.instructions += 1;
    }
}

fn arrays(module: &Module, function: &Function, layout: &SharedLayout) -> Vec<(Range<u64>, String)> {
    let array = |inst| {
        let Op::VariableAddress(id) = function.insts[inst].op else { return None };
        let (variable, start) = (&module.variables[id], u64::from(layout.offsets[id]));
        // A variable's symbol starts with the name of its function.
        let name = display_name(&variable.name).rsplit([':', '.']).next()?.rsplit("_$_").next()?.to_owned();
        (variable.space == Space::Shared && !variable.is_extern).then_some((start..start + variable.bytes, name))
    };
    function.live_insts().filter_map(array).collect()
}
