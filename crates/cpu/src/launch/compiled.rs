//! One thread's share of a launch in compiled code.

use std::cell::Cell;

use warploom_interp::services::{self, ServiceError};
use warploom_simd::abi::{self, ServiceCall, Status};

use super::residents::{self, Seat, Seats};
use super::workspace::Workspace;
use super::{Execution, Failure, causes};
use crate::code::Code;
use crate::executor::Chunks;
use crate::trap::Trap;

/// What [`serve`] finds behind [`abi::Context::user`].
struct Caller<'a> {
    execution: &'a Execution<'a>,
    error: Cell<Option<ServiceError>>,
}

pub fn run(execution: &Execution, workspace: &mut Workspace, code: &Code, blocks: &Chunks) -> Result<(), Failure> {
    workspace.scratch.grow_to(code.info.scratch_bytes)?;
    let caller = Caller { execution, error: Cell::new(None) };
    let seat = [workspace.shared.start(), workspace.scratch.start()];
    // SAFETY: the loader found the symbol that the vectoriser defines with this type.
    let entry = unsafe { std::mem::transmute::<u64, abi::Entry>(code.loaded.entry()) };
    let Workspace { runner, seats, .. } = &mut *workspace;
    let mut trap = None;
    let mut guarded = |body: &mut dyn FnMut() -> Status| {
        // SAFETY: neither `body` nor compiled code owns anything, and services follow the kernel's pointers without a
        // lock.
        let outcome = unsafe { runner.run(code.loaded.range(), body) };
        caller.judge(outcome, &mut trap)
    };
    let outcome = execution.control.interruptibly(|| {
        if code.info.yields {
            let share = execution.launch.blocks().div_ceil(blocks.useful_threads().into());
            let seats = Seats::new(execution, seat, seats, code.info.scratch_bytes);
            return residents::run(blocks, share, seats, |seat, block, count| {
                let context = context(&caller, seat);
                // SAFETY: the context describes the launch that the code was compiled for, and the block's seat.
                guarded(&mut || unsafe { entry(&context, block, count) })
            });
        }
        let context = context(&caller, seat);
        let run_chunks = &mut || {
            let chunks = blocks.adaptive().take_while(|_| !execution.control.has_failed());
            // SAFETY: the context describes the launch that the code was compiled for.
            let mut statuses = chunks.map(|chunk| unsafe { entry(&context, chunk.start, chunk.end - chunk.start) });
            statuses.find(|&status| status != Status::Done).unwrap_or(Status::Done)
        };
        guarded(run_chunks).map(drop)
    });
    trap.map_or(outcome, |trap| Err(causes::of_trap(trap, execution, workspace)))
}

impl Caller<'_> {
    /// Passes a status on if the launch can go on. The cause of a trap is left to be found later.
    fn judge(&self, outcome: Result<Status, Trap>, trap: &mut Option<Trap>) -> Result<Status, Failure> {
        match outcome.map_err(|caught| *trap = Some(caught)) {
            Ok(Status::StackOverflow) => Err(causes::stack_overflow()),
            Ok(Status::Trapped) => Err(causes::trapped()),
            Ok(Status::Stopped) => Err(self.error.take().map_or(Failure::Interrupted, causes::of_service)),
            Ok(status) if !self.execution.control.has_failed() => Ok(status),
            _ => Err(Failure::Interrupted),
        }
    }
}

fn context(caller: &Caller, [shared, scratch]: Seat) -> abi::Context {
    let Execution { kernel, launch, .. } = caller.execution;
    let variables = &kernel.image.variables;
    abi::Context {
        params: launch.parameters.as_ptr(),
        variables: variables.addresses.as_ptr(),
        constants_start: variables.constants.start,
        constants_bytes: variables.constants.end - variables.constants.start,
        shared,
        scratch,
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
