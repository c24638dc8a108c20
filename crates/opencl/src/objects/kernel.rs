//! Kernel objects: a program's function with its arguments.

use std::sync::{Arc, Weak};

use opencl_sys::*;
use parking_lot::Mutex;
use smallvec::SmallVec;
use warploom_runtime::{self as runtime, KernelInfo};
use warploom_toolchain::opencl::Kernel as Signature;

use super::device::{BASE_ALIGNMENT, Device};
use super::handle::{Handle, object};
use super::memory::Memory;
use super::program::Program;
use crate::error::{Result, code_of, require};

pub struct Kernel {
    handle: Handle<Kernel>,
    pub program: Arc<Program>,
    pub signature: Signature,
    /// One for each device for which the program is built; never none.
    functions: Vec<Function>,
    arguments: Mutex<Vec<Option<Value>>>,
    _attachment: Arc<()>,
}
object!(Kernel, CL_INVALID_KERNEL);

/// A kernel's code on one device.
#[derive(Clone)]
pub struct Function {
    pub device: Arc<Device>,
    pub code: Arc<dyn runtime::Kernel>,
}

#[derive(Clone)]
pub enum Value {
    Bytes(SmallVec<[u8; 16]>),
    /// Being an argument does not keep an object alive.
    Memory(Weak<Memory>),
    /// So many bytes of local memory.
    Local(usize),
}

impl Value {
    pub fn word(word: u64) -> Self {
        Self::Bytes(SmallVec::from_slice(&word.to_ne_bytes()))
    }
}

/// The arguments as they were when a launch was enqueued.
pub struct Packed {
    pub parameters: Vec<u8>,
    /// The kernel's own variables and its `local` arguments.
    pub local_bytes: usize,
    pub uses: Vec<Arc<Memory>>,
}

/// Why the argument with this index cannot be passed.
pub enum BadArgument {
    Unset(usize),
    Released(usize),
}

impl Function {
    pub fn info(&self) -> &KernelInfo {
        self.code.info()
    }

    pub fn max_work_group_size(&self) -> usize {
        self.device.max_work_group_size().min(self.info().max_threads_per_block as usize)
    }
}

impl Kernel {
    pub fn new(program: Arc<Program>, name: &str) -> Result<Arc<Self>> {
        let builds = program.builds();
        let mut signatures = Vec::new();
        let mut functions = Vec::new();
        for (device, build) in program.devices.iter().zip(builds.iter()) {
            let Some((executable, module)) = build.loaded() else { continue };
            let signature = executable.kernels.iter().find(|kernel| kernel.name == name);
            signatures.push(signature);
            if signature.is_some() {
                let code = module.kernel(name).map_err(|error| {
                    program.context.complain(format_args!("kernel `{name}` cannot be used: {error}"));
                    code_of(error)
                })?;
                let spare = device.local_memory_bytes().saturating_sub(code.info().static_shared_bytes);
                // This fails only if the kernel's own variables are too large, which its launch reports.
                let _ = code.set_dynamic_shared_limit(spare);
                functions.push(Function { device: device.clone(), code });
            }
        }
        require(!signatures.is_empty(), CL_INVALID_PROGRAM_EXECUTABLE)?;
        let signature = signatures.iter().find_map(|signature| *signature).ok_or(CL_INVALID_KERNEL_NAME)?.clone();
        let agrees = |other: &Option<&Signature>| other.is_some_and(|other| other.arguments == signature.arguments);
        require(signatures.iter().all(agrees), CL_INVALID_KERNEL_DEFINITION)?;
        let _attachment = program.attach();
        drop(builds);
        let arguments = Mutex::new(vec![None; signature.arguments.len()]);
        Ok(Arc::new(Self { handle: Handle::default(), program, signature, functions, arguments, _attachment }))
    }

    /// A second kernel object with the same arguments.
    pub fn duplicate(&self) -> Arc<Self> {
        Arc::new(Self {
            handle: Handle::default(),
            program: self.program.clone(),
            signature: self.signature.clone(),
            functions: self.functions.clone(),
            arguments: Mutex::new(self.arguments.lock().clone()),
            _attachment: self.program.attach(),
        })
    }

    /// The code for `device`, which may be left out if there is only one.
    pub fn function(&self, device: Option<&Arc<Device>>) -> Option<&Function> {
        match device {
            Some(device) => self.functions.iter().find(|function| Arc::ptr_eq(&function.device, device)),
            None => self.functions.first().filter(|_| self.functions.len() == 1),
        }
    }

    pub fn required_local(&self) -> Option<[usize; 3]> {
        self.signature.required_work_group_size.map(|sides| sides.map(|side| side as usize))
    }

    pub fn argument_bytes(&self, index: usize) -> usize {
        self.functions[0].info().parameters[index].size
    }

    pub fn set_argument(&self, index: usize, value: Value) {
        self.arguments.lock()[index] = Some(value);
    }

    /// The local memory that a launch would use with the arguments set so far.
    pub fn local_bytes(&self, function: &Function) -> usize {
        let mut used = function.info().static_shared_bytes as usize;
        for value in self.arguments.lock().iter() {
            if let Some(Value::Local(size)) = value {
                place_local(&mut used, *size);
            }
        }
        used
    }

    pub fn pack(&self, function: &Function) -> std::result::Result<Packed, BadArgument> {
        let info = function.info();
        let mut parameters = vec![0; info.parameter_bytes()];
        let mut local_bytes = info.static_shared_bytes as usize;
        let mut uses = Vec::new();
        for (index, (value, parameter)) in self.arguments.lock().iter().zip(&info.parameters).enumerate() {
            let place = &mut parameters[parameter.offset..][..parameter.size];
            match value.as_ref().ok_or(BadArgument::Unset(index))? {
                Value::Bytes(bytes) => place.copy_from_slice(bytes),
                Value::Local(size) => place.copy_from_slice(&place_local(&mut local_bytes, *size).to_ne_bytes()),
                Value::Memory(memory) => {
                    let memory = memory.upgrade().ok_or(BadArgument::Released(index))?;
                    let address = memory.image.as_ref().map_or(memory.storage.address, |image| image.descriptor());
                    place.copy_from_slice(&address.to_ne_bytes());
                    uses.push(memory);
                }
            }
        }
        Ok(Packed { parameters, local_bytes, uses })
    }
}

/// Puts `size` bytes after the `used` ones, and gives their offset.
fn place_local(used: &mut usize, size: usize) -> usize {
    let offset = used.checked_next_multiple_of(BASE_ALIGNMENT).unwrap_or(usize::MAX);
    *used = offset.saturating_add(size);
    offset
}
