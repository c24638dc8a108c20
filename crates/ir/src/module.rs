//! Modules: functions, the kernels among them, and variables.

use std::fmt;

use cranelift_entity::{EntityRef, EntitySet, PrimaryMap, SecondaryMap, entity_impl};

use crate::{Function, Op, Space};

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct FuncId(u32);
entity_impl!(FuncId, "fn");

impl FuncId {
    /// No memory lies here, so a function pointer that is read as data faults.
    const FIRST_ADDRESS: u64 = 0x100;

    /// The value of a pointer to the function.
    pub fn address(self) -> u64 {
        FuncId::FIRST_ADDRESS + self.index() as u64 * 8
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct VariableId(u32);
entity_impl!(VariableId, "var");

/// A place in the user's source. Line 0 stands for none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Location {
    /// An index into [`Module::files`].
    pub file: u32,
    pub line: u32,
}

/// Something that a function needs and Warploom lacks.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Refusal {
    /// A phrase that names it, such as "the instruction `tex.2d`".
    pub what: String,
    pub location: Location,
}

/// An address to write over eight bytes of a variable's initial value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Relocation {
    pub offset: u64,
    pub target: VariableId,
    pub addend: i64,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Variable {
    pub name: String,
    /// Global, constant or shared.
    pub space: Space,
    pub bytes: u64,
    pub align: u32,
    /// In shared space, the variable names the dynamic shared memory. Elsewhere, another module has to define it.
    pub is_extern: bool,
    /// The bytes that follow these are zero.
    pub initial: Vec<u8>,
    pub relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct KernelParam {
    /// The address in [`Space::Param`].
    pub offset: u32,
    pub bytes: u32,
    /// Declared with `.ptr`.
    pub is_pointer: bool,
}

/// A function that the host can launch. It has no parameters of its own, and loads them from [`Space::Param`].
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub function: FuncId,
    pub params: Vec<KernelParam>,
    pub max_threads: Option<u32>,
    pub required_block: Option<[u32; 3]>,
}

impl Kernel {
    pub fn param_bytes(&self) -> u32 {
        self.params.last().map_or(0, |param| param.offset + param.bytes)
    }
}

#[derive(Clone, Debug, Default)]
pub struct Module {
    pub functions: PrimaryMap<FuncId, Function>,
    pub kernels: Vec<Kernel>,
    pub variables: PrimaryMap<VariableId, Variable>,
    /// The functions that an indirect call can reach.
    pub address_taken: Vec<FuncId>,
    pub files: Vec<String>,
}

/// Where one kernel's shared variables lie.
#[derive(Clone, Debug, Default)]
pub struct SharedLayout {
    pub offsets: SecondaryMap<VariableId, u32>,
    /// The size of the static variables.
    pub static_bytes: u32,
    pub dynamic_offset: u32,
}

impl Module {
    pub fn kernel(&self, name: &str) -> Option<&Kernel> {
        self.kernels.iter().find(|kernel| self.functions[kernel.function].name == name)
    }

    pub fn function_at(&self, address: u64) -> Option<FuncId> {
        self.address_taken.iter().copied().find(|function| function.address() == address)
    }

    /// The function and all that it may call.
    pub fn reachable(&self, root: FuncId) -> Vec<FuncId> {
        let mut seen = EntitySet::new();
        let (mut found, mut pending) = (Vec::new(), vec![root]);
        while let Some(id) = pending.pop() {
            if !seen.insert(id) {
                continue;
            }
            found.push(id);
            let function = &self.functions[id];
            for inst in function.live_insts() {
                match function.insts[inst].op {
                    Op::Call(callee) => pending.push(callee),
                    Op::CallIndirect => pending.extend(self.address_taken.iter().filter(|&&id| !seen.contains(id))),
                    _ => {}
                }
            }
        }
        found
    }

    /// Why the kernel cannot run, if so.
    pub fn refusal(&self, kernel: &Kernel) -> Option<&Refusal> {
        self.reachable(kernel.function).into_iter().find_map(|id| self.functions[id].refusal.as_ref())
    }

    pub fn shared_layout(&self, kernel: &Kernel) -> SharedLayout {
        let mut used = Vec::new();
        for function in self.reachable(kernel.function).into_iter().map(|id| &self.functions[id]) {
            used.extend(function.live_insts().filter_map(|inst| match function.insts[inst].op {
                Op::VariableAddress(id) if self.variables[id].space == Space::Shared => Some(id),
                _ => None,
            }));
        }
        used.sort_unstable();
        used.dedup();
        let (dynamic, fixed): (Vec<_>, Vec<_>) = used.into_iter().partition(|&id| self.variables[id].is_extern);

        // Sizes saturate, so that an absurd array is refused at launch as too large.
        let narrow = |bytes: u64| bytes.min(i32::MAX as u64) as u32;
        let mut layout = SharedLayout::default();
        for id in fixed {
            let variable = &self.variables[id];
            let offset = u64::from(layout.static_bytes).next_multiple_of(variable.align.max(1).into());
            layout.offsets[id] = narrow(offset);
            layout.static_bytes = narrow(offset.saturating_add(variable.bytes));
        }
        let align = dynamic.iter().map(|&id| self.variables[id].align).fold(16, u32::max);
        layout.dynamic_offset = narrow(u64::from(layout.static_bytes).next_multiple_of(align.into()));
        for id in dynamic {
            layout.offsets[id] = layout.dynamic_offset;
        }
        layout
    }

    /// Shows a location as `file:line`, if it is known.
    pub fn show_location(&self, location: Location) -> Option<impl fmt::Display> {
        let file = self.files.get(location.file as usize).filter(|_| location.line != 0)?;
        Some(format!("{file}:{}", location.line))
    }
}
