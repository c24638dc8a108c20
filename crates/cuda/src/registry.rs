//! Every kernel and variable that the process has registered, by its host address.
//!
//! Entries outlive the files that registered them where they can, so that exit handlers may launch kernels in whatever
//! order they run. An entry is replaced when another shared library is loaded at the same address.

use std::ops::Range;
use std::sync::{Arc, LazyLock, Weak};

use parking_lot::RwLock;
use rustc_hash::FxHashMap;
use warploom_runtime::{Address, Allocation, AllocationTable, DeviceKind, MemoryKind, ModuleSource};

use crate::context::Context;
use crate::error::*;
use crate::handles::Handle;
use crate::program::{Program, Symbol};

static REGISTRY: LazyLock<RwLock<Registry>> = LazyLock::new(RwLock::default);

#[derive(Default)]
struct Registry {
    programs: Vec<Weak<Program>>,
    kernels: FxHashMap<Address, Arc<Symbol>>,
    variables: FxHashMap<Address, Arc<Symbol>>,
    /// The start and end of each section that holds `__managed__` variables.
    managed_sections: FxHashMap<Address, Address>,
    managed_variables: AllocationTable,
}

/// All that one source file declares.
#[derive(Clone)]
pub struct Registration {
    pub source: Result<ModuleSource, String>,
    pub kernels: Vec<(Address, String)>,
    pub variables: Vec<(Range<Address>, String)>,
}

pub fn add_managed_section(section: Range<Address>) {
    REGISTRY.write().managed_sections.insert(section.start, section.end);
}

pub fn add(Registration { source, kernels, variables }: Registration) -> Arc<Program> {
    let registry = &mut *REGISTRY.write();
    let mut storage = Vec::new();
    for (place, name) in &variables {
        if registry.managed_sections.iter().any(|(&start, &end)| (start..end).contains(&place.start)) {
            storage.push((name.clone(), place.start));
            let size = place.end - place.start;
            registry.managed_variables.insert(Allocation { address: place.start, size, kind: MemoryKind::Managed });
        }
    }
    let program = Arc::new(Program::new(source.map(|source| ModuleSource { storage, ..source })));
    let symbol = |(address, name)| (address, Arc::new(Symbol { address, name, program: program.clone() }));
    registry.kernels.extend(kernels.into_iter().map(symbol));
    registry.variables.extend(variables.into_iter().map(|(place, name)| symbol((place.start, name))));
    registry.programs.retain(|known| known.strong_count() > 0);
    registry.programs.push(Arc::downgrade(&program));
    program
}

/// Forgets a program whose `__managed__` variables may be about to be unmapped. Any other stays usable.
pub fn retire(program: &Arc<Program>) {
    if program.storage().is_empty() {
        return;
    }
    let registry = &mut *REGISTRY.write();
    for symbols in [&mut registry.kernels, &mut registry.variables] {
        symbols.retain(|_, symbol| !Arc::ptr_eq(&symbol.program, program));
    }
    for &(_, address) in program.storage() {
        registry.managed_variables.remove(address, |_| true);
    }
}

/// Gives a kernel that has no stub in the host's code an address that no stub can have.
pub fn add_kernel(program: &Arc<Program>, name: &str) -> Address {
    let address = Handle::unique().0 as Address | 1 << 62;
    let symbol = Symbol { address, name: name.to_owned(), program: program.clone() };
    REGISTRY.write().kernels.insert(address, Arc::new(symbol));
    address
}

pub fn remove_kernels(addresses: impl Iterator<Item = Address>) {
    let kernels = &mut REGISTRY.write().kernels;
    addresses.for_each(|address| drop(kernels.remove(&address)));
}

pub fn kernel(stub: Address) -> Result<Arc<Symbol>> {
    REGISTRY.read().kernels.get(&stub).cloned().ok_or(cudaErrorInvalidResourceHandle)
}

pub fn variable(shadow: Address) -> Result<Arc<Symbol>> {
    REGISTRY.read().variables.get(&shadow).cloned().ok_or(cudaErrorInvalidSymbol)
}

/// The `__managed__` variable that holds the byte at `address`.
pub fn managed_variable_at(address: Address) -> Option<Allocation> {
    REGISTRY.read().managed_variables.containing(address)
}

fn programs() -> Vec<Arc<Program>> {
    REGISTRY.read().programs.iter().filter_map(Weak::upgrade).collect()
}

/// A GPU's driver compiles a whole module when it is loaded. Calls that set a program up do that ahead, so that it does
/// not count as the time of the first kernel.
pub fn load_ahead(context: &Context) {
    if context.device.info().kind == DeviceKind::Gpu {
        programs().iter().for_each(|program| program.load_ahead(context));
    }
}

pub fn unload_all(context: &Context) {
    programs().iter().for_each(|program| program.unload(context));
}
