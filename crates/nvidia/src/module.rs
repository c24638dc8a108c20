//! PTX that the driver has compiled, and its kernels.

use std::any::Any;
use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::CString;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering};

use parking_lot::Mutex;
use warploom_runtime::{Address, Allocation, Capability, Error, Kernel, KernelInfo, Launch, MemoryKind, Module};
use warploom_runtime::{ModuleSource, Parameter, Result, Variable};
use warploom_toolchain::Toolchain;
use warploom_toolchain::link::Linked;

use crate::driver::{CUfunction, CUmodule, NOT_FOUND, output};
use crate::info::text_before_nul;
use crate::ptx::Ptx;
use crate::session::{PORTABLE_AND_MAPPED, Session};

/// `CU_JIT_ERROR_LOG_BUFFER` and its size.
const LOG_OPTIONS: [u32; 2] = [5, 6];
const LOG_BYTES: usize = 8192;
const ALREADY_REGISTERED: i32 = 712;

/// Values of `CUfunction_attribute`.
mod attribute {
    pub const MAX_THREADS_PER_BLOCK: u32 = 0;
    pub const SHARED_BYTES: u32 = 1;
    pub const CONSTANT_BYTES: u32 = 2;
    pub const LOCAL_BYTES: u32 = 3;
    pub const REGISTERS: u32 = 4;
    pub const MAX_DYNAMIC_SHARED_BYTES: u32 = 8;
}

pub struct GpuModule {
    code: Arc<Code>,
    /// As far as the PTX tells, by name.
    kernels: HashMap<String, KernelInfo>,
    storage: Vec<(String, Address)>,
    may_print: bool,
}

/// What the module and its kernels keep loaded.
struct Code {
    session: Arc<Session>,
    handle: CUmodule,
    /// The addresses that the session's allocation table holds for this module.
    variables: Mutex<Vec<Address>>,
    /// The storage that was registered for this module.
    mapped: Mutex<Vec<Address>>,
}

impl GpuModule {
    pub fn load(session: Arc<Session>, source: &ModuleSource, capability: Capability) -> Result<Self> {
        let ptx = source.gpu_ptx.as_ref().unwrap_or(&source.ptx);
        let may_print =
            source.is_opencl && ptx.lines().any(|line| line.starts_with(".extern ") && line.ends_with(" printf"));
        let whole = if may_print { with_printf(ptx)?.into() } else { Cow::from(&**ptx) };
        let handle = compile(&session, &Ptx::scan(&whole).adapted(source, session.watchdog()?, capability))?;
        let code = Arc::new(Code { session, handle, variables: Mutex::default(), mapped: Mutex::default() });
        let module = Self { code, kernels: declared_kernels(ptx)?, storage: source.storage.clone(), may_print };
        module.storage.iter().try_for_each(|(name, _)| module.map_storage(name))?;
        Ok(module)
    }

    /// Lets kernels reach a variable that lives in the host's memory.
    fn map_storage(&self, name: &str) -> Result<()> {
        let Variable { address, size } = self.variable(name)?;
        match self.code.session.cuMemHostRegister_v2(address, size, PORTABLE_AND_MAPPED) {
            // For another GPU, which serves this one too.
            Err(Error::Driver { code: ALREADY_REGISTERED, .. }) => Ok(()),
            other => other.map(|()| self.code.mapped.lock().push(address)),
        }
    }
}

fn with_printf(ptx: &str) -> Result<String> {
    let printf =
        Toolchain::get().and_then(Toolchain::gpu_printf).map_err(|error| Error::Unavailable(error.to_string()))?;
    Ok(Linked::new(&[ptx, &printf]).ptx)
}

/// Only recent drivers tell the layout of a kernel's parameters.
fn declared_kernels(ptx: &str) -> Result<HashMap<String, KernelInfo>> {
    let module = warploom_ptx::parse_declarations(ptx).map_err(|error| Error::InvalidModule(error.to_string()))?;
    let kernels = module.kernels.iter().map(|kernel| {
        let name = module.functions[kernel.function].name.clone();
        let parameters =
            kernel.params.iter().map(|at| Parameter { offset: at.offset as usize, size: at.bytes as usize });
        let (parameters, required_block) = (parameters.collect(), kernel.required_block);
        (name.clone(), KernelInfo { name, parameters, required_block, ..KernelInfo::default() })
    });
    Ok(kernels.collect())
}

fn compile(session: &Session, ptx: &str) -> Result<CUmodule> {
    let ptx = CString::new(ptx).map_err(|error| Error::InvalidModule(error.to_string()))?;
    let mut log = vec![0_u8; LOG_BYTES];
    let mut values = [log.as_mut_ptr() as usize, log.len()];
    // SAFETY: the two options name the log and its length.
    let loaded = output(|module| unsafe {
        session.cuModuleLoadDataEx(
            module,
            ptx.as_ptr(),
            LOG_OPTIONS.len() as u32,
            LOG_OPTIONS.as_ptr(),
            values.as_mut_ptr(),
        )
    });
    loaded.map_err(|error| match text_before_nul(&log).lines().next() {
        Some(first_complaint) => Error::InvalidModule(first_complaint.to_owned()),
        None => error,
    })
}

/// Asks the driver for something by name.
fn find<T>(name: &str, lookup: impl FnOnce(&CString) -> Result<T>) -> Result<T> {
    match CString::new(name).map(|name| lookup(&name)) {
        Err(_) | Ok(Err(Error::Driver { code: NOT_FOUND, .. })) => Err(Error::NotFound(name.to_owned())),
        Ok(found) => found,
    }
}

impl Module for GpuModule {
    fn kernel(&self, name: &str) -> Result<Arc<dyn Kernel>> {
        let Code { session, handle, .. } = &*self.code;
        let declared = self.kernels.get(name).ok_or_else(|| Error::NotFound(name.to_owned()))?;
        // SAFETY: the name is a C string.
        let function =
            find(name, |name| output(|found| unsafe { session.cuModuleGetFunction(found, *handle, name.as_ptr()) }))?;
        let ask = |attribute| output(|value| session.cuFuncGetAttribute(value, attribute, function));
        let info = KernelInfo {
            static_shared_bytes: ask(attribute::SHARED_BYTES)?,
            local_bytes: ask(attribute::LOCAL_BYTES)?,
            constant_bytes: ask(attribute::CONSTANT_BYTES)?,
            registers: ask(attribute::REGISTERS)?,
            max_threads_per_block: ask(attribute::MAX_THREADS_PER_BLOCK)?,
            ..declared.clone()
        };
        let dynamic_shared_limit = ask(attribute::MAX_DYNAMIC_SHARED_BYTES)?.into();
        let (code, may_print) = (self.code.clone(), self.may_print);
        Ok(Arc::new(GpuKernel { code, function, name: name.into(), may_print, info, dynamic_shared_limit }))
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        let Code { session, handle, variables, .. } = &*self.code;
        let (mut address, mut size) = (0, 0);
        // SAFETY: the name is a C string.
        find(name, |name| unsafe { session.cuModuleGetGlobal_v2(&mut address, &mut size, *handle, name.as_ptr()) })?;
        if let Some(&(_, address)) = self.storage.iter().find(|(stored, _)| stored == name) {
            return Ok(Variable { address, size });
        }
        let mut variables = variables.lock();
        if !variables.contains(&address) {
            variables.push(address);
            session.allocations.write().insert(Allocation { address, size, kind: MemoryKind::Variable });
        }
        Ok(Variable { address, size })
    }
}

impl Drop for Code {
    fn drop(&mut self) {
        for &address in self.variables.get_mut().iter() {
            self.session.allocations.write().remove(address, |kind| kind == MemoryKind::Variable);
        }
        // SAFETY: no kernel of the module is left, and the driver waits for those that run. A failure means that
        // the context has ended, and the module with it.
        let _ = unsafe { self.session.cuModuleUnload(self.handle) };
        self.mapped.get_mut().iter().for_each(|&address| drop(self.session.cuMemHostUnregister(address)));
    }
}

pub struct GpuKernel {
    code: Arc<Code>,
    pub function: CUfunction,
    pub name: Arc<str>,
    /// Some kernel of its module calls OpenCL's `printf`.
    pub may_print: bool,
    info: KernelInfo,
    dynamic_shared_limit: AtomicU32,
}

impl GpuKernel {
    /// The kernel of a launch in `session`.
    pub fn of<'a>(launch: &'a Launch, session: &Session) -> Result<&'a Self> {
        let kernel = (&*launch.kernel as &dyn Any).downcast_ref::<Self>();
        let kernel = kernel.filter(|kernel| std::ptr::eq(&*kernel.code.session, session));
        kernel.ok_or_else(|| Error::InvalidValue("the kernel is another device's".into()))
    }
}

impl Kernel for GpuKernel {
    fn info(&self) -> &KernelInfo {
        &self.info
    }

    fn dynamic_shared_limit(&self) -> u32 {
        self.dynamic_shared_limit.load(Ordering::Relaxed)
    }

    fn set_dynamic_shared_limit(&self, bytes: u32) -> Result<()> {
        self.code.session.cuFuncSetAttribute(self.function, attribute::MAX_DYNAMIC_SHARED_BYTES, bytes)?;
        self.dynamic_shared_limit.store(bytes, Ordering::Relaxed);
        Ok(())
    }
}
