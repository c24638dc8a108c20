//! Runs one launch: chooses the engine, spreads the blocks over the cores, and tells the user of a fault.
//!
//! Code that is at hand is always used. Otherwise a [trial](trial) interprets for as long as that is cheaper than
//! compiling, and compiled code runs the rest. What cannot be compiled is interpreted on all cores.

mod causes;
mod compiled;
mod control;
mod interpreted;
mod observed;
mod residents;
mod sample;
mod trial;
mod watchdog;
mod workspace;

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};

use warploom_interp::services::Services;
use warploom_runtime::settings::Engine;
use warploom_runtime::{Error, Launch, Result, report};
use warploom_tools::Watch;

use crate::code::{Outcome, Version};
use crate::context::{Context, Host};
use crate::executor::{Chunks, Order, Team};
use crate::kernel::{CpuKernel, Traits};
use control::Control;
use trial::Allowance;
pub use watchdog::Watchdog;
use workspace::Workspace;

/// What a kernel's earlier launches mean for its next one.
pub struct History {
    allowance: Allowance,
    interpreted_nanoseconds: AtomicU64,
    /// The user has been told why the kernel is interpreted.
    has_told_reason: AtomicBool,
}

impl History {
    pub fn new(traits: &Traits) -> Self {
        Self { allowance: Allowance::new(traits), interpreted_nanoseconds: 0.into(), has_told_reason: false.into() }
    }

    fn is_first_to_tell(&self) -> bool {
        !self.has_told_reason.swap(true, Ordering::Relaxed)
    }
}

/// What all threads that work on a launch share.
struct Execution<'a> {
    context: &'a Context,
    kernel: &'a CpuKernel,
    launch: &'a Launch,
    /// Absent if neither engine is going to need it.
    host: Option<Host>,
    control: Arc<Control>,
}

/// # Safety
/// The kernel is the launch's own, the launch has been checked, and the memory that it uses is valid.
pub unsafe fn run(
    context: &Context,
    team: &Team,
    threads: u32,
    kernel: &CpuKernel,
    launch: &Launch,
    watch: Option<Box<dyn Watch>>,
) -> Result<()> {
    let observed = watch.and_then(|mut watch| observed::run(context, team, threads, kernel, launch, &mut *watch));
    let outcome = observed.unwrap_or_else(|| choose_and_run(context, team, threads, kernel, launch));
    if kernel.traits.prints {
        context.note_output();
    }
    outcome.inspect_err(|error| match error {
        _ if context.settings.is_quiet => {}
        Error::Fault(fault) => report(fault),
        other => report(format_args!("kernel `{}` cannot run: {other}", kernel.name)),
    })
}

fn choose_and_run(context: &Context, team: &Team, threads: u32, kernel: &CpuKernel, launch: &Launch) -> Result<()> {
    let settings = &context.settings;
    let version = kernel.versions.for_launch(launch);
    let mut first_block = 0;
    let outcome: &Outcome = if settings.engine == Some(Engine::Interpreter) {
        &Err("WARPLOOM_ENGINE asks for it".into())
    } else if settings.engine == Some(Engine::Compiled) || settings.explain || settings.dump.is_some() {
        insist(context, kernel, &version)
    } else if let Some(outcome) = version.at_hand(kernel) {
        outcome
    } else {
        first_block = trial::run(context, kernel, launch)?;
        if first_block == launch.blocks() {
            return Ok(());
        }
        version.obtain(kernel, false)
    };

    let execution = Execution::begin(context, kernel, launch, outcome.is_err())?;
    execution.run_blocks(team, threads, outcome, first_block..launch.blocks())
}

/// Compiles whatever the launch's size. Who has asked for compiled code by name learns when there is none.
fn insist<'a>(context: &Context, kernel: &CpuKernel, version: &'a Version) -> &'a Outcome {
    let outcome = version.obtain(kernel, context.settings.explain);
    if let Err(reason) = outcome
        && context.settings.engine == Some(Engine::Compiled)
        && !context.settings.explain
        && kernel.history.is_first_to_tell()
    {
        report(format_args!("kernel `{}` is interpreted, because {reason}", kernel.name));
    }
    outcome
}

impl<'a> Execution<'a> {
    /// The timeout counts from here, so it leaves out the time to compile.
    fn begin(context: &'a Context, kernel: &'a CpuKernel, launch: &'a Launch, is_interpreted: bool) -> Result<Self> {
        let needs_host = is_interpreted || kernel.traits.calls_host;
        let host = needs_host.then(|| context.host(kernel.traits.uses_heap)).transpose()?;
        let control = Arc::new(Control::new(kernel.name.clone()));
        context.watchdog.map(|watchdog| watchdog.watch(&control)).transpose()?;
        Ok(Self { context, kernel, launch, host, control })
    }

    /// Runs the blocks on all cores, in the interpreter if there is no code.
    fn run_blocks(&self, team: &Team, threads: u32, code: &Outcome, blocks: Range<u64>) -> Result<()> {
        let traits = &self.kernel.traits;
        let order = if traits.communicates || traits.prints { Order::Ascending } else { Order::Any };
        let blocks = Chunks::new(blocks, threads, order);
        self.spread(team, &blocks, &|| {
            self.on_this_thread(|workspace| match code {
                Ok(code) => compiled::run(self, workspace, code, &blocks),
                Err(reason) => interpreted::run(self, workspace, reason, &blocks),
            });
        })
    }

    /// Calls `share` on each thread that can find blocks to run.
    fn spread(&self, team: &Team, blocks: &Chunks, share: &(impl Fn() + Sync)) -> Result<()> {
        team.spread(blocks.useful_threads(), share);
        self.control.outcome()?;
        if blocks.is_exhausted() { Ok(()) } else { Err(Error::OutOfMemory) }
    }

    fn host(&self) -> &Host {
        self.host.as_ref().expect("an execution that needs the host has one")
    }

    fn services(&self) -> Services<'_> {
        Services { output: &self.host().output, heap: self.host().heap.as_ref().map(|mapped| &mapped.heap) }
    }

    /// Runs one thread's share, and makes its fault the launch's.
    fn on_this_thread(&self, share: impl FnOnce(&mut Workspace) -> Result<(), Failure>) {
        match Workspace::of_this_thread(share).map_err(Failure::from).flatten() {
            Ok(()) | Err(Failure::Interrupted | Failure::NoMemory) => {}
            Err(Failure::Fault(kind, cause)) => self.control.fault(kind, cause),
        }
    }
}

/// Why a thread stops before the blocks run out.
enum Failure {
    Fault(warploom_runtime::FaultKind, String),
    /// The system gives no stack or scratch memory. The thread has taken no block, so others may still run them all.
    NoMemory,
    /// For a reason that another has recorded.
    Interrupted,
}

impl From<std::io::Error> for Failure {
    fn from(_: std::io::Error) -> Self {
        Self::NoMemory
    }
}
