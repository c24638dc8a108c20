//! Kernel objects: a program's function with its arguments.

use std::sync::{Arc, Weak};

use opencl_sys::*;
use parking_lot::Mutex;
use smallvec::SmallVec;
use warploom_runtime::{self as runtime, Address, Binding, BindingKind, KernelInfo, Module};
use warploom_toolchain::opencl::{ArgumentKind, Executable, ImageAccess, Kernel as Signature};

use super::device::{BASE_ALIGNMENT, Device};
use super::handle::{Handle, object};
use super::memory::{Memory, Use};
use super::program::Program;
use super::replicas::Access;
use super::space::Space;
use crate::error::{Result, require};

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
    pub uses: Vec<Use>,
}

/// Why the argument with this index cannot be passed.
pub enum BadArgument {
    Unset(usize),
    Released(usize),
    /// The device has no room for its object.
    NoRoom(usize, cl_int),
}

impl Function {
    fn new(device: Arc<Device>, module: &dyn Module, name: &str) -> runtime::Result<Self> {
        let code = module.kernel(name)?;
        // A kernel whose own variables are too large is refused at its launch.
        if let Some(spare) = device.local_memory_bytes().checked_sub(code.info().static_shared_bytes) {
            code.set_dynamic_shared_limit(spare)?;
        }
        Ok(Self { device, code })
    }

    pub fn info(&self) -> &KernelInfo {
        self.code.info()
    }

    pub fn max_work_group_size(&self) -> usize {
        self.device.max_work_group_size().min(self.info().max_threads_per_block as usize)
    }
}

impl Kernel {
    pub fn new(program: Arc<Program>, name: &str) -> Result<Arc<Self>> {
        let _attachment = program.attach();
        let builds = program.builds();
        let built =
            program.devices.iter().zip(builds.iter()).filter_map(|(device, build)| Some((device, build.loaded()?)));
        let signature = common_signature(built.clone().map(|(_, (executable, _))| executable), name)?;
        let modules = Vec::from_iter(built.map(|(device, (_, module))| (device.clone(), module.clone())));
        drop(builds);

        let entry = signature.entry_name();
        let functions = modules.into_iter().map(|(device, module)| Function::new(device, &*module, &entry));
        let functions = functions.collect::<runtime::Result<_>>();
        let functions =
            functions.map_err(|error| program.context.refuse(format_args!("kernel `{name}` cannot be used"), error))?;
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

    /// What a checker or a GPU needs to know of the arguments.
    pub fn bindings(&self, function: &Function) -> Vec<Binding> {
        if function.device.info().kind == runtime::DeviceKind::Cpu && !function.device.backend.is_checked() {
            return Vec::new();
        }
        let space = self.program.context.space_of(&function.device);
        let binding = |(index, value): (usize, &Option<Value>)| {
            let (bytes, kind) = match value.as_ref()? {
                Value::Bytes(_) => return None,
                Value::Local(size) => (*size as u64, BindingKind::Shared),
                Value::Memory(memory) => {
                    let memory = memory.upgrade()?;
                    let kind = match &memory.image {
                        Some(image) => BindingKind::Image {
                            texels: memory.storage.address_in(space).ok()?,
                            channel_bytes: image.shape.format.channel_bytes(),
                            has_floats: image.shape.format.has_floats(),
                        },
                        None => BindingKind::Buffer { is_read_only: memory.has(CL_MEM_READ_ONLY) },
                    };
                    (memory.storage.size, kind)
                }
            };
            Some(Binding { index, name: self.signature.arguments[index].name.clone(), bytes, kind })
        };
        self.arguments.lock().iter().enumerate().filter_map(binding).collect()
    }

    pub fn pack(&self, function: &Function) -> std::result::Result<Packed, BadArgument> {
        let info = function.info();
        let mut parameters = vec![0; info.parameter_bytes()];
        let mut local_bytes = info.static_shared_bytes as usize;
        let (space, mut uses) = (self.program.context.space_of(&function.device), Vec::new());
        for (index, (value, parameter)) in self.arguments.lock().iter().zip(&info.parameters).enumerate() {
            let place = &mut parameters[parameter.offset..][..parameter.size];
            match value.as_ref().ok_or(BadArgument::Unset(index))? {
                Value::Bytes(bytes) => place.copy_from_slice(bytes),
                Value::Local(size) => place.copy_from_slice(&place_local(&mut local_bytes, *size).to_ne_bytes()),
                Value::Memory(memory) => {
                    let memory = memory.upgrade().ok_or(BadArgument::Released(index))?;
                    let passed = pass(memory, self.signature.arguments[index].kind, space);
                    let (address, used) = passed.map_err(|code| BadArgument::NoRoom(index, code))?;
                    place.copy_from_slice(&address.to_ne_bytes());
                    uses.push(used);
                }
            }
        }
        Ok(Packed { parameters, local_bytes, uses })
    }
}

/// What a kernel that runs in `space` is given for `memory`, and what its launch must declare.
fn pass(memory: Arc<Memory>, kind: ArgumentKind, space: &Space) -> Result<(Address, Use)> {
    // `const` proves nothing, since a kernel may cast it away.
    let is_read_only = memory.has(CL_MEM_READ_ONLY)
        || matches!(kind, ArgumentKind::ConstantPointer | ArgumentKind::Image(_, ImageAccess::ReadOnly));
    let (place, used) = memory.whole().open(space, if is_read_only { Access::Read } else { Access::Modify })?;
    let address = used.memory.image.as_ref().map_or(Ok(place.address), |image| image.descriptor(space, place.address));
    Ok((address?, used))
}

/// The kernel `name`, which must be alike in all of a program's executables.
fn common_signature<'a>(executables: impl Iterator<Item = &'a Executable>, name: &str) -> Result<Signature> {
    let found = Vec::from_iter(executables.map(|executable| executable.kernels.iter().find(|it| it.name == name)));
    require(!found.is_empty(), CL_INVALID_PROGRAM_EXECUTABLE)?;
    let signature = found.iter().find_map(|signature| *signature).ok_or(CL_INVALID_KERNEL_NAME)?;
    let agrees = |other: &Option<&Signature>| other.is_some_and(|other| other.arguments == signature.arguments);
    require(found.iter().all(agrees), CL_INVALID_KERNEL_DEFINITION).map(|()| signature.clone())
}

/// Puts `size` bytes after the `used` ones, and gives their offset.
fn place_local(used: &mut usize, size: usize) -> usize {
    let offset = used.checked_next_multiple_of(BASE_ALIGNMENT).unwrap_or(usize::MAX);
    *used = offset.saturating_add(size);
    offset
}
