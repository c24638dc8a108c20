//! Runs a launch under a tool: in the interpreter, on all cores.

use warploom_interp::Supervisor;
use warploom_runtime::{Error, Launch, Result};
use warploom_tools::{Code, Run, Watch};

use super::{Execution, interpreted};
use crate::context::Context;
use crate::executor::{Chunks, Order, Team};
use crate::kernel::CpuKernel;

/// Gives `None` if the tool has no interest in the launch.
pub fn run(
    context: &Context,
    team: &Team,
    threads: u32,
    kernel: &CpuKernel,
    launch: &Launch,
    watch: &mut dyn Watch,
) -> Option<Result<()>> {
    let code =
        Code { name: &kernel.name, module: &kernel.image.ir, kernel: &kernel.definition, prepared: &kernel.prepared };
    watch.launch(code, launch, &|Run { program, launch, observe }| {
        let execution = Execution::begin(context, kernel, launch, true)?;
        let blocks = Chunks::new(0..launch.blocks(), threads, Order::Ascending);
        team.spread(blocks.useful_threads(), &|| {
            observe(&mut |observer| {
                let mut share = Share { execution: &execution, blocks: &blocks };
                execution.on_this_thread(|workspace| {
                    interpreted::interpret_observed(&execution, workspace, program, &mut share, Some(observer))
                });
            });
        });
        execution.control.outcome()?;
        if blocks.is_exhausted() { Ok(()) } else { Err(Error::OutOfMemory) }
    })
}

struct Share<'a> {
    execution: &'a Execution<'a>,
    blocks: &'a Chunks,
}

impl Supervisor for Share<'_> {
    fn next_block(&mut self) -> Option<u64> {
        self.blocks.take_one().filter(|_| !self.execution.control.has_failed())
    }

    fn may_continue(&mut self, _work: u64) -> bool {
        !self.execution.control.has_failed()
    }
}
