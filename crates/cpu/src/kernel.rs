//! A kernel, with what is known about it before it runs and what has been prepared for its launches.

use std::any::Any;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use warploom_interp::Program;
use warploom_ir::cfg::Cfg;
use warploom_ir::{self as ir, Location, Op, Service, Space};
use warploom_runtime::{Error, Kernel, KernelInfo, Parameter, Result, display_name, report};

use crate::code::{Dump, Versions};
use crate::device::LIMITS;
use crate::launch::History;
use crate::machine;
use crate::module::Image;
use crate::peers::Peers;

/// A CPU has no such count. This one lets occupancy calculations allow every block size.
const REGISTERS: u32 = 32;

pub struct CpuKernel {
    pub image: Arc<Image>,
    pub definition: ir::Kernel,
    /// As users know it.
    pub name: Arc<str>,
    pub traits: Traits,
    pub versions: Versions,
    pub history: History,
    /// What a tool has made of the kernel.
    pub prepared: OnceLock<Box<dyn Any + Send + Sync>>,
    /// How many have had a [`Guard`](crate::peers::Guard).
    pub guarded_launches: AtomicU64,
    info: KernelInfo,
    refusal: Option<Error>,
    program: OnceLock<Program>,
    dynamic_shared_limit: AtomicU32,
    has_warned_of_host_pointer: AtomicBool,
}

/// What the kernel, or a function that it calls, does.
#[derive(Default)]
pub struct Traits {
    pub instructions: u64,
    /// It has a loop or a call, so a block may take any time.
    pub is_unbounded: bool,
    pub calls_host: bool,
    pub prints: bool,
    pub uses_heap: bool,
    /// Its accesses to global memory may be meant for others to see while it runs.
    pub communicates: bool,
}

impl CpuKernel {
    pub fn new(image: Arc<Image>, definition: ir::Kernel, dump: Option<Dump>) -> Self {
        let functions: Vec<_> =
            image.ir.reachable(definition.function).iter().map(|&id| &image.ir.functions[id]).collect();
        let info = describe(&image, &definition, &functions);
        let traits = Traits::of(&functions);
        let refusal = image.ir.refusal(&definition);
        let refusal = refusal.map(|refusal| Error::Unsupported(located(&image.ir, &refusal.what, refusal.location)));
        let kernel = Self {
            name: display_name(&info.name).into(),
            history: History::new(&traits),
            traits,
            versions: Versions::new(dump),
            refusal,
            program: OnceLock::new(),
            prepared: OnceLock::new(),
            guarded_launches: AtomicU64::new(0),
            dynamic_shared_limit: LIMITS.shared_bytes_per_block.saturating_sub(info.static_shared_bytes).into(),
            has_warned_of_host_pointer: AtomicBool::new(false),
            info,
            definition,
            image,
        };
        kernel.versions.dump_ptx(&kernel);
        kernel
    }

    /// The kernel as the interpreter takes it.
    pub fn program(&self) -> &Program {
        self.program.get_or_init(|| Program::new(&self.image.ir, &self.definition))
    }

    pub fn check_supported(&self) -> Result<()> {
        self.refusal.clone().map_or(Ok(()), Err)
    }

    /// Host memory is valid here, so the commonest mistake of beginners would otherwise go unnoticed.
    pub fn warn_of_host_pointers(&self, parameters: &[u8], peers: &Peers) {
        if self.has_warned_of_host_pointer.load(Ordering::Relaxed) {
            return;
        }
        let is_host_pointer = |parameter: &ir::KernelParam| {
            let bytes = parameters[parameter.offset as usize..].first_chunk().filter(|_| parameter.is_pointer);
            let address = bytes.map_or(0, |&bytes| u64::from_le_bytes(bytes));
            address != 0 && !peers.is_reachable(address) && machine::is_mapped(address)
        };
        if let Some(index) = self.definition.params.iter().position(is_host_pointer)
            && !self.has_warned_of_host_pointer.swap(true, Ordering::Relaxed)
        {
            report(format_args!(
                "warning: argument {} of kernel `{}` is a host pointer, which a GPU cannot use; \
                 allocate the memory with cudaMalloc or cudaMallocManaged",
                index + 1,
                self.name
            ));
        }
    }
}

impl Kernel for CpuKernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn dynamic_shared_limit(&self) -> u32 {
        self.dynamic_shared_limit.load(Ordering::Relaxed)
    }

    fn set_dynamic_shared_limit(&self, bytes: u32) -> Result<()> {
        let limit = LIMITS.shared_bytes_per_block_opt_in;
        if bytes.saturating_add(self.info.static_shared_bytes) > limit {
            return Err(Error::InvalidValue(format!("a block has at most {limit} bytes of shared memory")));
        }
        self.dynamic_shared_limit.store(bytes, Ordering::Relaxed);
        Ok(())
    }
}

/// Adds the place to a phrase, if it is known.
pub fn located(module: &ir::Module, phrase: &str, location: Location) -> String {
    module.show_location(location).map_or_else(|| phrase.to_owned(), |place| format!("{phrase} at {place}"))
}

fn describe(image: &Image, kernel: &ir::Kernel, functions: &[&ir::Function]) -> KernelInfo {
    let parameter = |param: &ir::KernelParam| Parameter { offset: param.offset as usize, size: param.bytes as usize };
    let slots = functions.iter().flat_map(|function| function.slots.values());
    KernelInfo {
        name: image.ir.functions[kernel.function].name.clone(),
        parameters: kernel.params.iter().map(parameter).collect(),
        static_shared_bytes: image.ir.shared_layout(kernel).static_bytes,
        local_bytes: slots.map(|slot| slot.bytes).fold(0, u32::saturating_add),
        constant_bytes: u32::try_from(image.variables.constants.end - image.variables.constants.start)
            .unwrap_or(u32::MAX),
        registers: REGISTERS,
        max_threads_per_block: kernel.max_threads.unwrap_or(u32::MAX).min(LIMITS.threads_per_block),
        required_block: kernel.required_block,
    }
}

impl Traits {
    fn of(functions: &[&ir::Function]) -> Self {
        let mut traits = Self::default();
        for function in functions {
            let cfg = Cfg::new(function);
            for &block in &cfg.order {
                traits.is_unbounded |= function.successors(block).any(|next| cfg.position(next) <= cfg.position(block));
                function.blocks[block].insts.iter().for_each(|&inst| traits.note(function.insts[inst].op));
            }
        }
        traits
    }

    fn note(&mut self, op: Op) {
        let is_visible = |space| matches!(space, Space::Generic | Space::Global);
        self.instructions += 1;
        self.calls_host |= matches!(op, Op::Service(_));
        match op {
            Op::Call(_) | Op::CallIndirect => self.is_unbounded = true,
            Op::Service(Service::Printf | Service::OpenClPrintf) => self.prints = true,
            Op::Service(Service::Malloc | Service::Free) => self.uses_heap = true,
            Op::Atomic(_, space, _) => self.communicates |= is_visible(space),
            Op::Load(access) | Op::Store(access) => self.communicates |= access.volatile && is_visible(access.space),
            _ => {}
        }
    }
}
