//! Modules and kernels that both devices have loaded.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use warploom_ir::{self as ir, Op};
use warploom_report::diff::Options;
use warploom_runtime::{Device, Error, Kernel, KernelInfo, Launch, Module, ModuleSource, Result, StreamKind};
use warploom_runtime::{Variable, display_name};

use crate::stores::{self, Store};
use crate::variables::Twins;

pub struct Code {
    gpu: Arc<dyn Module>,
    /// What the CPU cannot load still runs on the GPU.
    cpu: Result<(Arc<dyn Module>, ir::Module)>,
    pub variables: Vec<Arc<Twins>>,
}

impl Code {
    pub fn load(cpu: &dyn Device, gpu: &dyn Device, source: ModuleSource) -> Result<Self> {
        let on_gpu = gpu.load_module(source.clone())?;
        let ir = warploom_ptx::parse(&source.ptx).map_err(|error| Error::InvalidModule(error.to_string()));
        let on_cpu = ir.and_then(|ir| Ok((cpu.load_module(source)?, ir)));
        let variables = match &on_cpu {
            Ok((module, ir)) => Twins::all(ir, &**module, &*on_gpu, &*gpu.create_stream(StreamKind::NonBlocking)?)?,
            Err(_) => Vec::new(),
        };
        Ok(Self { gpu: on_gpu, cpu: on_cpu, variables })
    }
}

pub struct PairedModule {
    code: Arc<Code>,
    kernels: Mutex<HashMap<String, Arc<PairedKernel>>>,
}

impl PairedModule {
    pub fn new(code: Arc<Code>) -> Self {
        Self { code, kernels: Mutex::default() }
    }
}

impl Module for PairedModule {
    fn kernel(&self, name: &str) -> Result<Arc<dyn Kernel>> {
        let mut kernels = self.kernels.lock();
        if !kernels.contains_key(name) {
            kernels.insert(name.into(), Arc::new(PairedKernel::new(self.code.clone(), name)?));
        }
        Ok(kernels[name].clone())
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        self.code.gpu.variable(name)
    }
}

pub struct PairedKernel {
    /// As users know it.
    pub name: String,
    pub gpu: Arc<dyn Kernel>,
    pub cpu: Result<CpuSide>,
    /// One report for each kernel is enough.
    pub has_differed: AtomicBool,
    _code: Arc<Code>,
}

/// The CPU's kernel, and what its code tells.
pub struct CpuSide {
    pub kernel: Arc<dyn Kernel>,
    pub stores: Vec<Store>,
    pub has_atomics: bool,
    pub reads_clock: bool,
    pub uses_heap: bool,
    pub has_function_pointers: bool,
}

impl PairedKernel {
    fn new(code: Arc<Code>, name: &str) -> Result<Self> {
        let cpu = code.cpu.as_ref().map_err(Clone::clone).and_then(|(module, ir)| CpuSide::new(&**module, ir, name));
        let gpu = code.gpu.kernel(name)?;
        Ok(Self { name: display_name(name), gpu, cpu, has_differed: AtomicBool::new(false), _code: code })
    }

    pub fn of(launch: &Launch) -> Result<&Self> {
        let kernel: &dyn Any = &*launch.kernel;
        kernel.downcast_ref().ok_or_else(|| Error::InvalidValue("the kernel is another device's".into()))
    }

    /// Whether its next launch is to be compared.
    pub fn is_wanted(&self, options: &Options) -> bool {
        !self.has_differed.load(Ordering::Relaxed) && options.selects(&self.name)
    }
}

impl CpuSide {
    fn new(module: &dyn Module, ir: &ir::Module, name: &str) -> Result<Self> {
        let definition = ir.kernel(name).ok_or_else(|| Error::NotFound(name.into()))?;
        let functions = Vec::from_iter(ir.reachable(definition.function).into_iter().map(|id| &ir.functions[id]));
        let has = |wanted: fn(Op) -> bool| {
            functions.iter().any(|function| function.live_insts().any(|inst| wanted(function.insts[inst].op)))
        };
        Ok(Self {
            kernel: module.kernel(name)?,
            stores: stores::of_kernel(ir, definition),
            has_atomics: has(is_atomic),
            reads_clock: has(|op| op == Op::Clock),
            uses_heap: has(|op| matches!(op, Op::Service(ir::Service::Malloc | ir::Service::Free))),
            has_function_pointers: !ir.address_taken.is_empty(),
        })
    }
}

/// Blocks also talk to each other through volatile loads.
fn is_atomic(op: Op) -> bool {
    matches!(op, Op::Atomic(..) | Op::Load(ir::Access { volatile: true, space: ir::Space::Global, .. }))
}

impl Kernel for PairedKernel {
    fn info(&self) -> &KernelInfo {
        self.gpu.info()
    }

    fn dynamic_shared_limit(&self) -> u32 {
        self.gpu.dynamic_shared_limit()
    }

    fn set_dynamic_shared_limit(&self, bytes: u32) -> Result<()> {
        self.gpu.set_dynamic_shared_limit(bytes)
    }
}
