//! Keeps a device's kernels out of the memory of other CPU devices, until the program enables peer access.
//!
//! All that memory lies in one address space, so the processor finds no fault. A checker is given the [`Boundary`].
//! Without one, a launch whose arguments point across it runs under a [`Guard`], since passing such a pointer is
//! allowed and only using it is not.

use std::any::Any;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};

use warploom_interp::{Observer, Site, WarpAccess, lanes_of};
use warploom_ir::Space;
use warploom_runtime::{Address, Command, Fault, FaultKind, Launch, MemoryKind, Result};
use warploom_tools::{Boundary, Code, Engine, Run, Trespass, Watch};

use crate::kernel::{CpuKernel, located};
use crate::memory::Memory;

/// A guard needs the interpreter. These bound what it costs a program that only carries such pointers around.
const GUARDED_LAUNCHES: u64 = 8;
const GUARDED_BLOCKS: u64 = 4096;

/// The memories of all CPU devices, as one of them sees them.
pub struct Peers {
    pub ordinal: u32,
    memories: Arc<[Arc<Memory>]>,
    /// A bit for each other device whose memory kernels may use.
    enabled: AtomicU64,
}

impl Peers {
    pub fn new(ordinal: u32, memories: Arc<[Arc<Memory>]>) -> Self {
        Self { ordinal, memories, enabled: AtomicU64::new(0) }
    }

    pub fn own_memory(&self) -> Arc<Memory> {
        self.memories[self.ordinal as usize].clone()
    }

    pub fn count(&self) -> u32 {
        self.memories.len() as u32
    }

    pub fn set_access(&self, peer: u32, is_allowed: bool) {
        match is_allowed {
            true => self.enabled.fetch_or(1 << peer, Ordering::Relaxed),
            false => self.enabled.fetch_and(!(1 << peer), Ordering::Relaxed),
        };
    }

    /// Whether `address` is in or near memory that some GPU could reach.
    pub fn is_reachable(&self, address: Address) -> bool {
        self.memories.iter().any(|memory| memory.is_reachable(address))
    }

    /// As it is now, unless nothing lies beyond it.
    pub fn boundary(&self) -> Option<Boundary> {
        let (device, open) = (self.ordinal, self.enabled.load(Ordering::Relaxed) | 1 << self.ordinal);
        let memories = (open.count_ones() < self.count()).then(|| self.memories.clone())?;
        Some(Box::new(move |address| {
            let mut closed = (0..).zip(&*memories).filter(|(owner, _)| open >> owner & 1 == 0);
            let (owner, allocation) = closed.find_map(|(owner, it)| Some((owner, it.allocation_at(address)?)))?;
            let is_private = matches!(allocation.kind, MemoryKind::Device | MemoryKind::Variable);
            is_private.then_some(Trespass { device, owner, allocation })
        }))
    }
}

/// Makes a launch fault when it uses one of the allocations that it should not have been given.
pub struct Guard {
    kernel: Arc<CpuKernel>,
    forbidden: Vec<Trespass>,
}

impl Guard {
    /// Pointers inside structures count too, so every aligned word of the parameters is taken for one.
    pub fn if_needed(launch: &Launch, boundary: &Boundary) -> Option<Self> {
        let kernel = (launch.kernel.clone() as Arc<dyn Any + Send + Sync>).downcast::<CpuKernel>().ok()?;
        if kernel.guarded_launches.load(Ordering::Relaxed) >= GUARDED_LAUNCHES {
            return None;
        }
        let words = launch.parameters.as_chunks().0.iter().map(|&bytes| u64::from_le_bytes(bytes));
        let forbidden: Vec<_> = words.filter_map(boundary).collect();
        if forbidden.is_empty() {
            return None;
        }
        kernel.guarded_launches.fetch_add(1, Ordering::Relaxed);
        Some(Self { kernel, forbidden })
    }
}

impl Watch for Guard {
    fn start(&mut self, _command: &Command) {}

    fn sample(&self) -> Option<u64> {
        Some(GUARDED_BLOCKS)
    }

    fn launch(&mut self, code: Code, launch: &Launch, engine: &Engine) -> Option<Result<()>> {
        let (program, caught) = (self.kernel.program(), OnceLock::new());
        let observe = &|share: &mut warploom_tools::Share| {
            share(&mut Lookout { forbidden: &self.forbidden, caught: &caught });
        };
        let outcome = engine(Run { program, launch, observe });
        let Some(&(site, Trespass { device, owner, .. })) = caught.get() else { return Some(outcome) };
        let cause = format!("illegal access from CPU device {device} to the memory of CPU device {owner}");
        let cause = located(code.module, &cause, program.location(site)) + "; peer access is not enabled";
        Some(Err(Fault { kind: FaultKind::IllegalAddress, kernel: code.name.to_string(), cause }.into()))
    }
}

struct Lookout<'a> {
    forbidden: &'a [Trespass],
    caught: &'a OnceLock<(Site, Trespass)>,
}

impl Observer for Lookout<'_> {
    fn access(&mut self, access: &mut WarpAccess) {
        if matches!(access.space, Space::Shared | Space::Local | Space::Param) {
            return;
        }
        for lane in lanes_of(access.step.lanes) {
            if let Some(&trespass) = self.forbidden.iter().find(|it| it.allocation.covers(access.addresses[lane], 1)) {
                self.caught.get_or_init(|| (access.step.site, trespass));
                access.step.lanes &= !(1 << lane);
            }
        }
    }

    fn may_continue(&mut self) -> bool {
        self.caught.get().is_none()
    }
}
