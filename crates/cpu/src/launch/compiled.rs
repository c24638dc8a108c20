//! One thread's share of a launch in compiled code.

use std::cell::Cell;

use warploom_interp::services::{self, ServiceError};
use warploom_simd::abi::{self, ServiceCall, Status};

use super::workspace::Workspace;
use super::{Execution, Failure, causes};
use crate::code::Code;
use crate::executor::Chunks;

/// What [`serve`] finds behind [`abi::Context::user`].
struct Caller<'a> {
    execution: &'a Execution<'a>,
    error: Cell<Option<ServiceError>>,
}

pub fn run(execution: &Execution, workspace: &mut Workspace, code: &Code, blocks: &Chunks) -> Result<(), Failure> {
    workspace.scratch.grow_to(code.info.scratch_bytes)?;
    let caller = Caller { execution, error: Cell::new(None) };
    let context = context(&caller, workspace);
    // SAFETY: the loader found the symbol that the vectoriser defines with this type.
    let entry = unsafe { std::mem::transmute::<u64, abi::Entry>(code.loaded.entry()) };
    let run_blocks = || {
        let chunks = blocks.adaptive().take_while(|_| !execution.control.has_failed());
        // SAFETY: the context describes the launch that the code was compiled for.
        let mut statuses = chunks.map(|chunk| unsafe { entry(&context, chunk.start, chunk.end - chunk.start) });
        statuses.find(|&status| status != Status::Done)
    };
    // SAFETY: neither the closure nor compiled code owns anything, and services follow the kernel's pointers
    // without a lock.
    match execution.control.interruptibly(|| unsafe { workspace.runner.run(code.loaded.range(), run_blocks) }) {
        Ok(None | Some(Status::Done)) => Ok(()),
        Ok(Some(Status::StackOverflow)) => Err(causes::stack_overflow()),
        Ok(Some(Status::Trapped)) => Err(causes::trapped()),
        Ok(Some(Status::Stopped)) => Err(caller.error.take().map_or(Failure::Interrupted, causes::of_service)),
        Err(trap) => Err(causes::of_trap(trap, execution, workspace)),
    }
}

fn context(caller: &Caller, workspace: &Workspace) -> abi::Context {
    let Execution { kernel, launch, .. } = caller.execution;
    let variables = &kernel.image.variables;
    abi::Context {
        params: launch.parameters.as_ptr(),
        variables: variables.addresses.as_ptr(),
        constants_start: variables.constants.start,
        constants_bytes: variables.constants.end - variables.constants.start,
        shared: workspace.shared.start(),
        scratch: workspace.scratch.start(),
        grid: launch.grid,
        block: launch.block,
        dynamic_shared_bytes: launch.dynamic_shared_bytes,
        environment: launch.environment,
        service: serve,
        clock: services::clock,
        soft: abi::soft,
        user: std::ptr::from_ref(caller).cast_mut().cast(),
    }
}

unsafe extern "C" fn serve(context: *const abi::Context, call: *mut ServiceCall) -> bool {
    // SAFETY: compiled code passes on the context that `run` made, and a call of its own.
    let (caller, call) = unsafe { (&*(*context).user.cast::<Caller>(), &mut *call) };
    // SAFETY: the runner catches a fault on the kernel's pointers.
    match unsafe { caller.execution.services().call(call.service(), call.args, call.block_index, call.thread_index) } {
        Ok(result) => {
            call.result = result;
            !caller.execution.control.has_failed()
        }
        Err(error) => {
            caller.error.set(Some(error));
            false
        }
    }
}
