//! Parses PTX, and gives its variables their memory and initial values.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use warploom_ir::{self as ir, EntityRef, Space, VariableId};
use warploom_runtime::{Address, Error, Kernel, Module, ModuleSource, Result, Variable};
use warploom_toolchain::Key;

use crate::code::Dump;
use crate::context::Context;
use crate::fork::unpoisoned;
use crate::kernel::CpuKernel;
use crate::memory::{Memory, Owned};

/// Between constant variables, for a tool that tells by an address which of them it is meant for.
const CHECKED_GAP_BYTES: u64 = 16 << 10;

pub struct CpuModule {
    image: Arc<Image>,
    dump: Option<Dump>,
    kernels: Mutex<HashMap<String, Arc<CpuKernel>>>,
}

/// What a module's kernels share.
pub struct Image {
    pub ptx: Arc<str>,
    pub ir: ir::Module,
    pub variables: Variables,
    ptx_key: OnceLock<Key>,
}

impl Image {
    pub fn ptx_key(&self) -> Key {
        *self.ptx_key.get_or_init(|| Key::new("ptx").with(self.ptx.as_bytes()))
    }
}

impl CpuModule {
    pub fn load(context: &Context, ModuleSource { ptx, unoptimised_ptx, storage, .. }: ModuleSource) -> Result<Self> {
        let for_checker = unoptimised_ptx.filter(|_| context.memory.is_checked());
        let ir = for_checker.and_then(|ptx| warploom_ptx::parse_keeping_loads(&ptx).ok()).filter(has_no_refusal);
        let ir = ir
            .map_or_else(|| warploom_ptx::parse(&ptx), Ok)
            .map_err(|error| Error::InvalidModule(error.to_string()))?;
        let variables = Variables::place(&ir, &storage.into_iter().collect(), &context.memory)?;
        let image = Arc::new(Image { ptx, ir, variables, ptx_key: OnceLock::new() });
        Ok(Self { image, dump: context.settings.dump.clone().map(Dump::new), kernels: Mutex::default() })
    }
}

impl Module for CpuModule {
    fn kernel(&self, name: &str) -> Result<Arc<dyn Kernel>> {
        let mut kernels = unpoisoned(self.kernels.lock());
        if let Some(kernel) = kernels.get(name) {
            return Ok(kernel.clone());
        }
        let definition = self.image.ir.kernel(name).ok_or_else(|| Error::NotFound(name.into()))?;
        let kernel = Arc::new(CpuKernel::new(self.image.clone(), definition.clone(), self.dump.clone()));
        kernels.insert(name.into(), kernel.clone());
        Ok(kernel)
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        let found = in_memory(&self.image.ir).find(|(_, variable)| variable.name == name);
        let (id, variable) = found.ok_or_else(|| Error::NotFound(name.into()))?;
        Ok(Variable { address: self.image.variables.addresses[id.index()], size: variable.bytes })
    }
}

/// Unoptimised code may still hold something unsupported that never runs.
fn has_no_refusal(module: &ir::Module) -> bool {
    module.kernels.iter().all(|kernel| module.refusal(kernel).is_none())
}

pub struct Variables {
    /// By the variable's index; zero for one in shared memory.
    pub addresses: Vec<Address>,
    /// Holds all constant variables.
    pub constants: Range<Address>,
    _memory: Vec<Owned>,
}

impl Variables {
    fn place(module: &ir::Module, storage: &HashMap<String, Address>, memory: &Arc<Memory>) -> Result<Self> {
        let mut addresses = vec![0; module.variables.len()];
        let (given, own): (Vec<_>, Vec<_>) =
            in_memory(module).partition(|(_, found)| storage.contains_key(&found.name));
        for (id, variable) in given {
            addresses[id.index()] = storage[&variable.name];
            memory.note_lent(addresses[id.index()], variable.bytes);
        }
        if let Some((_, variable)) = own.iter().find(|(_, variable)| variable.is_extern) {
            return Err(Error::InvalidModule(format!("the variable `{}` is declared but not defined", variable.name)));
        }

        let (constants, globals): (Vec<_>, Vec<_>) = own.iter().partition(|(_, found)| found.space == Space::Const);
        let mut owned = Vec::new();
        let mut place = |group: &[(VariableId, &ir::Variable)]| -> Result<Range<Address>> {
            let gap = if memory.is_checked() && group.len() > 1 { CHECKED_GAP_BYTES } else { 0 };
            let room = |(_, variable): &(_, &ir::Variable)| variable.bytes.saturating_add(padding(variable) + gap);
            let allocation = Owned::new(memory, group.iter().map(room).fold(0, u64::saturating_add))?;
            let mut range = allocation.address()..allocation.address();
            for (id, variable) in group {
                addresses[id.index()] = range.end.next_multiple_of(variable.align.max(1).into());
                range.end = addresses[id.index()] + variable.bytes + gap;
            }
            owned.push(allocation);
            Ok(range)
        };
        globals.chunks(1).try_for_each(|global| place(global).map(drop))?;
        let constants = if constants.is_empty() { 0..0 } else { place(&constants)? };

        for (id, variable) in own {
            // SAFETY: the variable's memory was allocated above, and nothing else uses it yet.
            let bytes =
                unsafe { std::slice::from_raw_parts_mut(addresses[id.index()] as *mut u8, variable.bytes as usize) };
            initialise(bytes, variable, &addresses)
                .ok_or_else(|| Error::InvalidModule(format!("the initial value of `{}` is too long", variable.name)))?;
        }
        for (id, variable) in in_memory(module) {
            memory.note_variable(&variable.name, addresses[id.index()], variable.bytes);
        }
        Ok(Self { addresses, constants, _memory: owned })
    }
}

/// The most that aligning the variable can skip.
fn padding(variable: &ir::Variable) -> u64 {
    variable.align.saturating_sub(1).into()
}

fn in_memory(module: &ir::Module) -> impl Iterator<Item = (VariableId, &ir::Variable)> {
    module.variables.iter().filter(|(_, variable)| variable.space != Space::Shared)
}

fn initialise(bytes: &mut [u8], variable: &ir::Variable, addresses: &[Address]) -> Option<()> {
    bytes.get_mut(..variable.initial.len())?.copy_from_slice(&variable.initial);
    for relocation in &variable.relocations {
        let address = addresses[relocation.target.index()].wrapping_add_signed(relocation.addend);
        *bytes.get_mut(relocation.offset as usize..)?.first_chunk_mut()? = address.to_le_bytes();
    }
    Some(())
}
