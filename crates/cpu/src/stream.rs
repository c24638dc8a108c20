//! Turns commands into tasks for the executor.

use std::any::Any;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use warploom_runtime::{Command, Error, Launch, LaunchLimits, Result, Stream, StreamKind, Submission, report};
use warploom_tools::{StreamName, StreamRole, Waited, Watch};

use crate::device::{Cores, LIMITS};
use crate::executor::{Backlog, Demand, Role, Scope, StreamId, Task, Team};
use crate::kernel::CpuKernel;
use crate::peers::Guard;
use crate::{launch, shortage, transfer};

/// OpenCL limits only the number of threads in a block, and not the shape of blocks or grids.
const ISOLATED_LIMITS: LaunchLimits =
    LaunchLimits { grid: [u32::MAX; 3], block: [LIMITS.threads_per_block; 3], ..LIMITS };

pub struct CpuStream {
    cores: Arc<Cores>,
    id: StreamId,
    is_isolated: bool,
}

impl CpuStream {
    pub fn new(cores: Arc<Cores>, role: Role, kind: StreamKind) -> Self {
        static STREAMS: AtomicU64 = AtomicU64::new(0);
        let id = StreamId { device: cores.device, number: STREAMS.fetch_add(1, Ordering::Relaxed), role };
        Self { cores, id, is_isolated: kind == StreamKind::Isolated }
    }

    fn name(&self) -> StreamName {
        let role = match self.id.role {
            Role::Default => StreamRole::Default,
            Role::Blocking => StreamRole::Blocking,
            Role::Independent if self.is_isolated => StreamRole::Queue,
            Role::Independent => StreamRole::NonBlocking,
        };
        StreamName { device: self.id.device, number: self.id.number, role }
    }

    fn check_fault(&self) -> Result<()> {
        if self.is_isolated { Ok(()) } else { self.cores.context.check_fault() }
    }

    fn admit(&self, command: &Command) -> Result<Demand> {
        self.check_fault()?;
        Ok(match command {
            Command::Launch(launch) => {
                launch.check(if self.is_isolated { &ISOLATED_LIMITS } else { &LIMITS })?;
                let kernel = kernel_of(launch)?;
                kernel.check_supported()?;
                if !self.is_isolated && !self.cores.context.memory.is_checked() {
                    kernel.warn_of_host_pointers(&launch.parameters, &self.cores.context.peers);
                }
                Demand::Computes
            }
            Command::Copy(copy) => transfer::demand(copy.extent),
            Command::Fill(fill) if fill.pattern.is_empty() => {
                return Err(Error::InvalidValue("a fill needs a pattern".into()));
            }
            Command::Fill(fill) => transfer::demand(fill.extent),
            Command::Compute(_) => Demand::Computes,
            Command::Host(_) => Demand::Blocks,
            Command::Marker | Command::Barrier => Demand::Instant,
        })
    }

    /// The tool's, or else a guard if the command needs one.
    fn watch(&self, submission: &Submission) -> Option<Box<dyn Watch>> {
        let context = &self.cores.context;
        let mut watch = context.tool.clone().map(|tool| tool.submitted(self.name(), submission));
        if let Command::Launch(launch) = &submission.command
            && let Some(boundary) = context.peers.boundary().filter(|_| !self.is_isolated)
        {
            match &mut watch {
                Some(watch) => watch.confine(boundary),
                None => watch = Some(Box::new(Guard::if_needed(launch, &boundary)?)),
            }
        }
        watch
    }
}

impl Stream for CpuStream {
    unsafe fn submit(&self, submission: Submission) -> Result<()> {
        let demand = self.admit(&submission.command)?;
        let watch = self.watch(&submission);
        let Submission { command, after, event, keep_alive, .. } = submission;
        let (cores, is_isolated) = (self.cores.clone(), self.is_isolated);
        let run = Box::new(move |team: &Team| {
            let _keep_alive = keep_alive;
            // SAFETY: the caller of `submit` keeps the command's memory valid.
            unsafe { (if is_isolated { run_isolated } else { run_sticky })(&cores, team, command, watch) }
        });
        // An isolated stream may wait for an event that the submitting thread ends only later.
        let backlog = if is_isolated { Backlog::Grows } else { Backlog::Waits };
        self.cores.executor.submit(self.id, Task { after, event, demand, run }, backlog);
        Ok(())
    }

    fn synchronize(&self) -> Result<()> {
        self.cores.executor.wait(Scope::Stream(self.id));
        self.cores.context.note_wait(Waited::Stream(self.name()));
        self.cores.context.flush_output();
        self.check_fault()
    }

    fn is_idle(&self) -> Result<bool> {
        let is_idle = self.cores.executor.is_idle(Scope::Stream(self.id));
        if is_idle {
            self.cores.context.note_wait(Waited::Stream(self.name()));
        }
        self.check_fault().map(|()| is_idle)
    }
}

fn kernel_of(launch: &Launch) -> Result<&CpuKernel> {
    let kernel: &dyn Any = &*launch.kernel;
    kernel.downcast_ref().ok_or_else(|| Error::InvalidValue("the kernel belongs to another kind of device".into()))
}

/// # Safety
/// As for [`run`].
unsafe fn run_isolated(cores: &Cores, team: &Team, command: Command, watch: Option<Box<dyn Watch>>) -> Result<()> {
    // SAFETY: by the caller's promise.
    let outcome = unsafe { run(cores, team, command, watch) };
    cores.context.flush_output();
    outcome
}

/// # Safety
/// As for [`run`].
unsafe fn run_sticky(cores: &Cores, team: &Team, command: Command, watch: Option<Box<dyn Watch>>) -> Result<()> {
    cores.context.check_fault()?;
    // SAFETY: by the caller's promise.
    unsafe { run(cores, team, command, watch) }.inspect_err(|fault| cores.context.make_sticky(fault))
}

/// # Safety
/// The memory that the command uses is valid.
unsafe fn run(cores: &Cores, team: &Team, command: Command, mut watch: Option<Box<dyn Watch>>) -> Result<()> {
    watch.iter_mut().for_each(|watch| watch.start(&command));
    // SAFETY: by the caller's promise.
    unsafe {
        match command {
            Command::Launch(launch) => {
                launch::run(&cores.context, team, cores.threads, kernel_of(&launch)?, &launch, watch)
                    .inspect_err(|_| shortage::tell())?
            }
            Command::Copy(copy) => transfer::copy(team, cores.threads, copy),
            Command::Fill(fill) => transfer::fill(team, cores.threads, &fill),
            Command::Compute(work) => work
                .run(cores.threads, &|threads, share| team.spread(threads, share))
                .inspect_err(|error| report(error))?,
            Command::Host(function) => {
                cores.context.flush_output();
                function();
            }
            Command::Marker | Command::Barrier => {}
        }
    }
    Ok(())
}
