//! One thread's share of a launch in the interpreter.

use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use warploom_interp::{self as interp, Observer, Program, Supervisor};
use warploom_runtime::report;

use super::workspace::Workspace;
use super::{Execution, Failure, causes};
use crate::executor::Chunks;

/// Over all launches and threads of a kernel.
const WORTH_TELLING: Duration = Duration::from_secs(4);
/// The interpreter's frames are larger than a GPU's.
const STACK_FACTOR: u64 = 4;
const LEAST_STACK_BYTES: u64 = 32 << 10;

/// `reason` says why the kernel is not compiled.
pub fn run(execution: &Execution, workspace: &mut Workspace, reason: &str, blocks: &Chunks) -> Result<(), Failure> {
    let mut share = Share { execution, reason, blocks, counted_until: Instant::now() };
    let outcome = interpret(execution, workspace, &mut share);
    share.count_time();
    outcome
}

pub fn interpret(
    execution: &Execution,
    workspace: &mut Workspace,
    supervisor: &mut dyn Supervisor,
) -> Result<(), Failure> {
    interpret_observed(execution, workspace, execution.kernel.program(), supervisor, None)
}

pub fn interpret_observed(
    execution: &Execution,
    workspace: &mut Workspace,
    program: &Program,
    supervisor: &mut dyn Supervisor,
    observer: Option<&mut dyn Observer>,
) -> Result<(), Failure> {
    let Execution { kernel, launch, .. } = execution;
    let launch = interp::Launch {
        params: &launch.parameters,
        variables: &kernel.image.variables.addresses,
        constants: kernel.image.variables.constants.clone(),
        grid: launch.grid,
        block: launch.block,
        dynamic_shared_bytes: launch.dynamic_shared_bytes,
        environment: launch.environment,
        stack_bytes: (execution.host().stack_bytes * STACK_FACTOR).max(LEAST_STACK_BYTES) as u32,
        services: execution.services(),
    };
    let Workspace { runner, interpreter, .. } = &mut *workspace;
    // SAFETY: the runner catches wild accesses, and the interpreter keeps all its state outside of its frames.
    let (failure, place) =
        match unsafe { runner.run(0..0, || interpreter.run_observed(program, &launch, supervisor, observer)) } {
            Ok(Ok(())) => return Ok(()),
            Ok(Err(fault)) => (causes::of_interpreter(fault.kind), fault.place),
            Err(trap) => (causes::of_trap(trap, execution, workspace), workspace.interpreter.place(program)),
        };
    Err(causes::with_place(failure, place, &kernel.image.ir))
}

struct Share<'a> {
    execution: &'a Execution<'a>,
    reason: &'a str,
    blocks: &'a Chunks,
    counted_until: Instant,
}

impl Share<'_> {
    fn count_time(&mut self) {
        let kernel = self.execution.kernel;
        let now = Instant::now();
        let spent = (now - std::mem::replace(&mut self.counted_until, now)).as_nanos() as u64;
        let total = Duration::from_nanos(kernel.history.interpreted_nanoseconds.fetch_add(spent, Ordering::Relaxed));
        let was_asked_for = self.execution.context.settings.engine.is_some();
        if total > WORTH_TELLING && !was_asked_for && kernel.history.is_first_to_tell() {
            report(format_args!(
                "kernel `{}` runs in the interpreter, which is slow, because {}",
                kernel.name, self.reason
            ));
        }
    }
}

impl Supervisor for Share<'_> {
    /// One at a time, so that no block lies idle with a thread while another waits for it.
    fn next_block(&mut self) -> Option<u64> {
        self.blocks.take_one().filter(|_| !self.execution.control.has_failed())
    }

    fn may_continue(&mut self, _work: u64) -> bool {
        self.count_time();
        !self.execution.control.has_failed()
    }
}
