//! Building, compiling and linking programs. Each call does its work before it returns, callback or not.

use std::cell::LazyCell;
use std::ffi::{c_char, c_void};
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::DeviceKind;
use warploom_runtime::calls::{self, Cause};
use warploom_toolchain::Tuning;
use warploom_toolchain::opencl::{self as compiler, Binary, BuildError, Built, Header, Options, Stage, spirv};

use super::arguments::{In, Notify, UserData, objects};
use super::program::devices_among;
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::device::{Device, distinct};
use crate::objects::handle;
use crate::objects::program::{Origin, Outcome, Program};

/// The arguments that the three calls share.
struct Request {
    stage: Stage,
    devices: Vec<Arc<Device>>,
    options: String,
    callback: Notify,
    data: UserData,
}

impl Request {
    /// An empty list of devices stands for all of `allowed`.
    fn new(
        stage: Stage,
        allowed: &[Arc<Device>],
        listed: &[cl_device_id],
        options: In<c_char>,
        callback: Notify,
        data: UserData,
    ) -> Result<Self> {
        data.needs(callback)?;
        let devices = if listed.is_empty() { allowed.to_vec() } else { distinct(devices_among(allowed, listed)?) };
        Ok(Self { stage, devices, options: options.text().unwrap_or_default(), callback, data })
    }

    fn failure(&self) -> cl_int {
        match self.stage {
            Stage::Build => CL_BUILD_PROGRAM_FAILURE,
            Stage::Compile => CL_COMPILE_PROGRAM_FAILURE,
            Stage::Link => CL_LINK_PROGRAM_FAILURE,
        }
    }

    fn invalid_options(&self) -> cl_int {
        match self.stage {
            Stage::Build => CL_INVALID_BUILD_OPTIONS,
            Stage::Compile => CL_INVALID_COMPILER_OPTIONS,
            Stage::Link => CL_INVALID_LINKER_OPTIONS,
        }
    }

    fn tuning(&self) -> Tuning {
        match self.devices.iter().filter(|device| device.info().kind == DeviceKind::Gpu).count() {
            0 => Tuning::Cpu,
            gpus if gpus == self.devices.len() => Tuning::Gpu,
            _ => Tuning::Both,
        }
    }

    /// Runs `step` with the parsed options.
    fn outcome(
        &self,
        context: &Context,
        step: impl FnOnce(&Options) -> std::result::Result<Built, BuildError>,
    ) -> Outcome {
        let step = |mut options: Options| {
            options.is_checked = self.devices.iter().any(|device| device.backend.is_checked());
            options.tuning = self.tuning();
            step(&options)
        };
        match Options::parse(&self.options, self.stage).map(step) {
            Ok(Ok(Built { binary, log })) => Outcome { binary: Ok(Arc::new(binary)), log },
            Ok(Err(error)) => {
                // The installation is at fault, so the program's author had no reason to print the log.
                if let BuildError::Toolchain(cause) = &error {
                    context.complain(cause);
                }
                calls::explain(|| Cause::new(format!("the program has errors\n{error}")));
                Outcome { binary: Err(self.failure()), log: error.to_string() }
            }
            Err(error) => Outcome { binary: Err(self.invalid_options()), log: format!("{error}\n") },
        }
    }

    fn apply(&self, program: &Arc<Program>, make: impl FnMut(&Arc<Device>) -> Outcome) -> Result {
        let result = program.rebuild(&self.devices, &self.options, self.failure(), make);
        if result.is_ok() || result == Err(self.failure()) {
            self.data.notify(self.callback, handle::expose(program));
        }
        result
    }

    /// Applies a step whose result suits every device, so that it runs only once.
    fn apply_to_all(
        &self,
        program: &Arc<Program>,
        step: impl FnOnce(&Options) -> std::result::Result<Built, BuildError>,
    ) -> Result {
        let outcome = LazyCell::new(|| self.outcome(&program.context, step));
        self.apply(program, |_| outcome.clone())
    }
}

pub fn build(
    program: Arc<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    callback: Notify,
    data: UserData,
) -> Result {
    let request = Request::new(Stage::Build, &program.devices, devices.optional(count)?, options, callback, data)?;
    match &program.origin {
        Origin::Source(source) => request.apply_to_all(&program, |options| compiler::build(source, options)),
        Origin::Spirv(module, constants) => {
            let constants = constants.lock().clone();
            request.apply_to_all(&program, |options| spirv::build(module, &constants, options))
        }
        Origin::Binary => request.apply(&program, |device| {
            let given = program.build_for(device).ok().and_then(|build| build.binary);
            request.outcome(&program.context, |options| match given.as_deref() {
                Some(binary @ Binary::Executable(_)) => Ok(Built { binary: binary.clone(), log: String::new() }),
                unlinked => compiler::link(unlinked.as_slice(), options),
            })
        }),
        Origin::Link => Err(CL_INVALID_OPERATION),
    }
}

pub fn compile(
    program: Arc<Program>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    header_count: cl_uint,
    header_programs: In<cl_program>,
    header_names: In<*const c_char>,
    callback: Notify,
    data: UserData,
) -> Result {
    let request = Request::new(Stage::Compile, &program.devices, devices.optional(count)?, options, callback, data)?;
    if let Origin::Spirv(module, constants) = &program.origin {
        let constants = constants.lock().clone();
        return request.apply_to_all(&program, |_| spirv::compile(module, &constants));
    }
    header_names.optional(header_count)?;
    let programs = objects::<Program>(header_programs.optional(header_count)?)?;
    let names = header_names.each(header_count).unwrap_or_default();
    let names = names.iter().map(|name| name.text().ok_or(CL_INVALID_VALUE)).collect::<Result<Vec<_>>>()?;
    let headers = names.iter().zip(&programs).map(|(name, header)| Some(Header { name, source: header.source()? }));
    let headers = headers.collect::<Option<Vec<_>>>().ok_or(CL_INVALID_OPERATION)?;
    let source = program.source().ok_or(CL_INVALID_OPERATION)?;
    request.apply_to_all(&program, |options| compiler::compile(source, &headers, options))
}

/// A failed link still gives a program, which holds the log.
pub fn link(
    context: Arc<Context>,
    count: cl_uint,
    devices: In<cl_device_id>,
    options: In<c_char>,
    input_count: cl_uint,
    inputs: In<cl_program>,
    callback: Notify,
    data: UserData,
) -> Result<(*mut c_void, cl_int)> {
    let mut request = Request::new(Stage::Link, &context.devices, devices.optional(count)?, options, callback, data)?;
    let inputs = objects::<Program>(inputs.required(input_count)?)?;
    Options::parse(&request.options, Stage::Link).map_err(|_| request.invalid_options())?;
    let program = Program::unbuilt(context, request.devices.clone(), Origin::Link);

    // A device takes part if all inputs are compiled for it, and is left out if none is.
    request.devices.retain(|device| !linkable(&inputs, device).is_empty());
    let complete = request.devices.iter().all(|device| linkable(&inputs, device).len() == inputs.len());
    require(complete && !request.devices.is_empty(), CL_INVALID_OPERATION)?;

    let linked = handle::retain(program.clone());
    let result = request.apply(&program, |device| {
        let binaries = linkable(&inputs, device);
        let binaries = Vec::from_iter(binaries.iter().map(Arc::as_ref));
        request.outcome(&program.context, |options| compiler::link(&binaries, options))
    });
    Ok((linked, result.err().unwrap_or(CL_SUCCESS)))
}

/// The objects and libraries that `inputs` hold for `device`.
fn linkable(inputs: &[Arc<Program>], device: &Arc<Device>) -> Vec<Arc<Binary>> {
    let binaries = inputs.iter().filter_map(|input| input.build_for(device).ok()?.binary);
    binaries.filter(|binary| !matches!(**binary, Binary::Executable(_))).collect()
}
