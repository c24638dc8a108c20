//! A kernel, made ready to be checked: fast to interpret, and with gaps between its arrays.

use std::sync::Arc;

use warploom_interp::{Layout, Program, Site};
use warploom_ir::{EntityRef, Function, Kernel, Location, Module, Op, SharedLayout, Space, Variable, passes};
use warploom_report::Place;
use warploom_runtime::display_name;

use super::polls::{self, Role};
use super::shadow::object::{Array, Home};
use crate::Code;

/// Between shared arrays. Memory that is never touched costs nothing.
pub const SHARED_GAP: u64 = 64 << 10;
/// All gaps between a thread's private arrays, and the bounds for each.
const PRIVATE_GAPS: u64 = 8 << 10;
const PRIVATE_GAP_LIMITS: (u64, u64) = (32, 1024);

pub struct Prepared {
    pub name: Arc<str>,
    pub program: Program,
    /// Each in ascending order.
    pub shared: Vec<Array>,
    pub private: Vec<Array>,
    /// Where the dynamic shared memory starts, and what the kernel calls it if it has a name for it.
    pub dynamic_offset: u64,
    pub dynamic_name: Option<String>,
    /// Where the private memory of called functions starts, if any are left.
    pub stack_offset: Option<u64>,
    pub has_fences: bool,
    pub has_polls: bool,
    pub reads_clock: bool,
    /// By site.
    sites: Vec<(Option<Op>, Role)>,
    files: Vec<String>,
}

impl Prepared {
    pub fn new(Code { name, module, kernel, .. }: Code) -> Prepared {
        let module = flattened(module, kernel);
        let reachable = module.reachable(kernel.function);
        let functions = reachable.iter().map(|&id| &module.functions[id]);
        let ops = Vec::from_iter(functions.flat_map(|func| func.live_insts().map(|inst| func.insts[inst].op)));

        let slots = module.functions[kernel.function].slots.len() as u64;
        let slot_gap = (PRIVATE_GAPS / slots.max(1)).clamp(PRIVATE_GAP_LIMITS.0, PRIVATE_GAP_LIMITS.1);
        let (layout, shared, dynamic_name) = spread_shared(&module, &ops);
        let dynamic_offset = layout.dynamic_offset.into();
        let program = Program::with_layout(&module, kernel, &Layout { shared: layout, slot_gap });
        let private = program.slots().iter().map(|slot| Array { range: slot.clone(), home: Home::Private, name: None });
        let stack_start = program.slots().last().map_or(0, |last| last.end + slot_gap);

        let roles = polls::roles(&module, &reachable);
        let site = |site| {
            let source = program.source(site);
            let role = source.and_then(|source| roles.get(&source)).copied().unwrap_or(Role::Plain);
            (source.map(|(func, inst)| module.functions[func].insts[inst].op), role)
        };
        Prepared {
            name: name.clone(),
            shared,
            private: private.collect(),
            dynamic_offset,
            dynamic_name,
            stack_offset: ops.iter().any(|op| matches!(op, Op::Call(_) | Op::CallIndirect)).then_some(stack_start),
            has_fences: ops.iter().any(|op| matches!(op, Op::Fence(_))),
            has_polls: roles.values().any(|&role| role == Role::Waits),
            reads_clock: ops.contains(&Op::Clock),
            sites: program.sites().map(site).collect(),
            files: module.files,
            program,
        }
    }

    pub fn op(&self, site: Site) -> Option<Op> {
        self.sites[site as usize].0
    }

    pub fn role(&self, site: Site) -> Role {
        self.sites[site as usize].1
    }

    pub fn place(&self, location: Location) -> Option<Place> {
        let file = self.files.get(location.file as usize).filter(|_| location.line != 0)?;
        Some(Place { file: file.clone(), line: location.line })
    }
}

/// A module with just this kernel, whose calls are inlined and whose plain variables are values. No pass here removes
/// or moves an access to memory that could be at fault.
fn flattened(module: &Module, kernel: &Kernel) -> Module {
    let without_data = |variable: &Variable| Variable {
        name: variable.name.clone(),
        initial: Vec::new(),
        relocations: Vec::new(),
        ..*variable
    };
    let mut flat = Module {
        functions: module.functions.keys().map(|_| Function::new("")).collect(),
        variables: module.variables.values().map(without_data).collect(),
        address_taken: module.address_taken.clone(),
        files: module.files.clone(),
        ..Module::default()
    };
    let mut is_done = vec![false; module.functions.len()];
    let mut pending = vec![kernel.function];
    while let Some(id) = pending.pop() {
        if std::mem::replace(&mut is_done[id.index()], true) {
            continue;
        }
        let mut func = passes::inline(module, id);
        for pass in [passes::promote, passes::simplify, passes::promote, passes::infer_spaces, passes::simplify] {
            pass(&mut func);
        }
        pending.extend(func.live_insts().filter_map(|inst| match func.insts[inst].op {
            Op::Call(callee) => Some(callee),
            _ => None,
        }));
        flat.functions[id] = func;
    }
    flat
}

/// Gives the layout, the static arrays and the name of the dynamic one.
fn spread_shared(module: &Module, ops: &[Op]) -> (SharedLayout, Vec<Array>, Option<String>) {
    let mut used = Vec::from_iter(ops.iter().filter_map(|&op| match op {
        Op::VariableAddress(id) if module.variables[id].space == Space::Shared => Some(id),
        _ => None,
    }));
    used.sort_unstable();
    used.dedup();
    let (dynamic, fixed): (Vec<_>, Vec<_>) = used.into_iter().partition(|&id| module.variables[id].is_extern);
    let (mut layout, mut arrays, mut next) = (SharedLayout::default(), Vec::new(), SHARED_GAP);
    for id in fixed {
        let variable = &module.variables[id];
        layout.offsets[id] = next as u32;
        arrays.push(Array::new(next, variable.bytes, Home::Shared, Some(&source_name(&variable.name))));
        next = (next + variable.bytes + SHARED_GAP).next_multiple_of(SHARED_GAP);
    }
    layout.dynamic_offset = next as u32;
    dynamic.iter().for_each(|&id| layout.offsets[id] = next as u32);
    (layout, arrays, dynamic.first().map(|&id| source_name(&module.variables[id].name)))
}

/// A variable's name without the function or the namespace around it.
pub fn source_name(symbol: &str) -> String {
    let name = display_name(symbol);
    let name = name.rsplit("::").next().unwrap_or_default();
    name.rsplit("_$_").next().unwrap_or_default().to_owned()
}
