//! Programs, and the state of their build on each device.

use std::sync::Arc;

use opencl_sys::*;
use parking_lot::{Mutex, MutexGuard};
use warploom_runtime::{Module, ModuleSource};
use warploom_toolchain::opencl::spirv::{self, Specialisation};
use warploom_toolchain::opencl::{Binary, Executable, Options, Stage};

use super::context::Context;
use super::device::{self, Device};
use super::handle::{Handle, object};
use crate::error::{Result, require};

pub enum Origin {
    Source(Vec<u8>),
    /// With the constants that the program has set so far.
    Spirv(spirv::Module, Mutex<Specialisation>),
    Binary,
    Link,
}

pub struct Program {
    handle: Handle<Program>,
    pub context: Arc<Context>,
    pub devices: Vec<Arc<Device>>,
    pub origin: Origin,
    /// One for each device.
    builds: Mutex<Vec<Build>>,
    /// Each kernel object holds a clone.
    attachment: Arc<()>,
}
object!(Program, CL_INVALID_PROGRAM);

#[derive(Clone)]
pub struct Build {
    pub status: cl_build_status,
    pub options: String,
    pub log: String,
    pub binary: Option<Arc<Binary>>,
    /// Present after an executable was built.
    module: Option<Arc<dyn Module>>,
}

/// What a call to the compiler or the linker gave for one device.
#[derive(Clone)]
pub struct Outcome {
    pub binary: Result<Arc<Binary>>,
    pub log: String,
}

impl Build {
    pub fn new(binary: Option<Arc<Binary>>) -> Self {
        Self { status: CL_BUILD_NONE, options: String::new(), log: String::new(), binary, module: None }
    }

    pub fn global_variable_bytes(&self) -> usize {
        self.loaded().map_or(0, |(executable, _)| executable.global_variable_bytes())
    }

    /// The executable, once kernels can be made from it.
    pub fn loaded(&self) -> Option<(&Executable, &Arc<dyn Module>)> {
        match (self.binary.as_deref(), &self.module) {
            (Some(Binary::Executable(executable)), Some(module)) => Some((executable, module)),
            _ => None,
        }
    }
}

impl Program {
    pub fn new(context: Arc<Context>, devices: Vec<Arc<Device>>, origin: Origin, builds: Vec<Build>) -> Arc<Self> {
        let (handle, attachment) = Default::default();
        Arc::new(Self { handle, context, devices, origin, builds: Mutex::new(builds), attachment })
    }

    pub fn unbuilt(context: Arc<Context>, devices: Vec<Arc<Device>>, origin: Origin) -> Arc<Self> {
        let builds = vec![Build::new(None); devices.len()];
        Self::new(context, devices, origin, builds)
    }

    pub fn source(&self) -> Option<&[u8]> {
        if let Origin::Source(source) = &self.origin { Some(source) } else { None }
    }

    pub fn spirv(&self) -> Option<&spirv::Module> {
        if let Origin::Spirv(module, _) = &self.origin { Some(module) } else { None }
    }

    pub fn builds(&self) -> MutexGuard<'_, Vec<Build>> {
        self.builds.lock()
    }

    pub fn build_for(&self, device: &Arc<Device>) -> Result<Build> {
        Ok(self.builds()[device::position(&self.devices, device)?].clone())
    }

    /// A build from source must ask for this. The others describe what they know regardless.
    pub fn describes_arguments(&self) -> bool {
        let asks = |build: &Build| Options::parse(&build.options, Stage::Build).is_ok_and(|it| it.kernel_arg_info);
        self.source().is_none() || self.builds().iter().any(asks)
    }

    /// The program cannot be built again while the result lives.
    pub fn attach(&self) -> Arc<()> {
        self.attachment.clone()
    }

    /// Replaces the build of each of `devices` by what `make` gives for it, and loads executables.
    /// `failure` is the error for an executable that its device refuses.
    pub fn rebuild(
        &self,
        devices: &[Arc<Device>],
        options: &str,
        failure: cl_int,
        mut make: impl FnMut(&Arc<Device>) -> Outcome,
    ) -> Result {
        let indices =
            devices.iter().map(|device| device::position(&self.devices, device)).collect::<Result<Vec<_>>>()?;
        self.begin_build(&indices)?;
        let mut result = Ok(());
        for (device, index) in devices.iter().zip(indices) {
            let Outcome { binary, mut log } = make(device);
            let module = binary.as_deref().map_err(|&code| code).and_then(|binary| {
                load(device, binary).map_err(|error| {
                    log += &format!("error: {error}\n");
                    failure
                })
            });
            result = result.and(module.clone().map(drop));

            let build = &mut self.builds()[index];
            let status = if module.is_ok() { CL_BUILD_SUCCESS } else { CL_BUILD_ERROR };
            // A binary that the program gave is all there is to build from, so a failure keeps it.
            let given = build.binary.take().filter(|_| matches!(self.origin, Origin::Binary | Origin::Link));
            let binary = binary.ok().filter(|_| module.is_ok()).or(given);
            *build = Build { status, options: options.to_owned(), log, binary, module: module.ok().flatten() };
        }
        result
    }

    fn begin_build(&self, indices: &[usize]) -> Result {
        let mut builds = self.builds();
        require(Arc::strong_count(&self.attachment) == 1, CL_INVALID_OPERATION)?;
        require(indices.iter().all(|&index| builds[index].status != CL_BUILD_IN_PROGRESS), CL_INVALID_OPERATION)?;
        for &index in indices {
            builds[index].status = CL_BUILD_IN_PROGRESS;
            builds[index].module = None;
        }
        Ok(())
    }

    /// The kernels that the program has on every device for which it is built.
    pub fn kernel_names(&self) -> Result<Vec<String>> {
        let builds = self.builds();
        let executables: Vec<_> = builds.iter().filter_map(Build::loaded).map(|(executable, _)| executable).collect();
        let (first, others) = executables.split_first().ok_or(CL_INVALID_PROGRAM_EXECUTABLE)?;
        let everywhere =
            |name: &String| others.iter().all(|other| other.kernels.iter().any(|kernel| kernel.name == *name));
        Ok(first.kernels.iter().map(|kernel| kernel.name.clone()).filter(everywhere).collect())
    }
}

fn load(device: &Device, binary: &Binary) -> warploom_runtime::Result<Option<Arc<dyn Module>>> {
    let Binary::Executable(executable) = binary else { return Ok(None) };
    let [unoptimised_ptx, gpu_ptx] =
        [&executable.unoptimised_ptx, &executable.gpu_ptx].map(|ptx| ptx.as_deref().map(Arc::from));
    let source =
        ModuleSource { unoptimised_ptx, gpu_ptx, is_opencl: true, ..ModuleSource::new(executable.ptx.as_str()) };
    device.backend.load_module(source).map(Some)
}
