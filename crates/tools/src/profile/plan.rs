//! What the profiler works out once for each kernel.

use std::ops::Range;

use rustc_hash::FxHashMap;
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

#[derive(Clone, Copy, Default)]
pub struct SitePlan {
    /// An index into [`Plan::lines`].
    pub line: usize,
    pub merged: Option<Merged>,
    /// For each lane.
    pub float_operations: u8,
    pub double_operations: u8,
}

impl Plan {
    pub fn new(Code { module, kernel, .. }: Code) -> Self {
        let (program, layout) = (Program::new(module, kernel), module.shared_layout(kernel));
        let functions = module.reachable(kernel.function);
        let merged: FxHashMap<_, _> =
            functions.iter().map(|&id| (id, merging::merge(&module.functions[id], &layout))).collect();
        let (locations, line_of_site) = number_lines(&program);
        let sites = program.sites().zip(line_of_site).map(|(site, line)| {
            let Some((id, inst)) = program.source(site) else { return SitePlan { line, ..SitePlan::default() } };
            let function = &module.functions[id];
            let [float_operations, double_operations] = operations(function, &function.insts[inst]);
            SitePlan { line, merged: merged[&id].get(&inst).copied(), float_operations, double_operations }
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

/// The distinct lines, and each site's index among them. The optimiser leaves some instructions without a line; they
/// take that of the one before.
fn number_lines(program: &Program) -> (Vec<Location>, Vec<usize>) {
    let known = |site| Some(program.location(site)).filter(|location| location.line != 0);
    let mut current = program.sites().find_map(known).unwrap_or_default();
    let (mut lines, mut numbers) = (Vec::new(), FxHashMap::default());
    let of_sites = program.sites().map(|site| {
        current = known(site).unwrap_or(current);
        *numbers.entry(current).or_insert_with(|| {
            lines.push(current);
            lines.len() - 1
        })
    });
    let of_sites = of_sites.collect();
    (lines, of_sites)
}

/// In single and in double precision.
fn operations(function: &Function, inst: &InstData) -> [u8; 2] {
    use BinaryOp::{FAdd, FDiv, FMul, FSub};
    let count = match inst.op {
        Op::Fma | Op::Soft(SoftOp::Fma, _) => 2,
        Op::Binary(FAdd | FSub | FMul | FDiv) | Op::Unary(UnaryOp::FSqrt | UnaryOp::FRsqrt) => 1,
        Op::Soft(SoftOp::Add | SoftOp::Mul | SoftOp::Div | SoftOp::Sqrt, _) => 1,
        _ => return [0, 0],
    };
    if function.ty(inst.results[0]) == Type::I64 { [0, count] } else { [count, 0] }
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
