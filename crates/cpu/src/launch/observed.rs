//! Runs a launch under a tool: in the interpreter, on all cores.

use warploom_interp::Supervisor;
use warploom_runtime::{Launch, Result};
use warploom_tools::{Code, Run, Watch};

use super::{Execution, interpreted, sample};
use crate::context::Context;
use crate::device::LIMITS;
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
    // The blocks of a grid that fits the device may all wait for one another, and so have to run together.
    let fits_device = launch.blocks() <= u64::from(threads) * u64::from(LIMITS.blocks_per_unit);
    let sample =
        watch.sample().filter(|&wanted| wanted < launch.blocks() && !(fits_device && kernel.traits.communicates));
    watch.launch(code, launch, &|Run { program, launch, observe }| {
        let version = sample.map(|wanted| (wanted, kernel.versions.for_launch(launch)));
        let sample = version.as_ref().map(|(wanted, version)| (*wanted, version.obtain(kernel, false)));
        let execution = Execution::begin(context, kernel, launch, true)?;
        let show = |blocks| {
            let blocks = Chunks::new(blocks, threads, Order::Ascending);
            execution.spread(team, &blocks, &|| {
                observe(&mut |observer| {
                    let mut share = Share { execution: &execution, blocks: &blocks };
                    execution.on_this_thread(|workspace| {
                        interpreted::interpret_observed(&execution, workspace, program, &mut share, Some(observer))
                    });
                });
            })
        };
        let Some((wanted, compiled)) = sample else { return show(0..launch.blocks()) };
        let mut done = 0;
        for stretch in sample::stretches(launch.blocks(), wanted) {
            execution.run_blocks(team, threads, compiled, done..stretch.start)?;
            done = stretch.end;
            show(stretch)?;
        }
        execution.run_blocks(team, threads, compiled, done..launch.blocks())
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
