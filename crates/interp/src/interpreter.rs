//! Runs blocks, one at a time unless they wait for one another.

use warploom_ir::WARP_SIZE;

use crate::block::Block;
use crate::execute::Context;
use crate::frames::Frames;
use crate::memory::{Buffer, Window};
use crate::progress::{Activity, Patience, Progress};
use crate::{Fault, FaultKind, Launch, Observer, Place, Program, Supervisor};

/// The most warps that are started and not finished. The largest GPUs hold about as many.
pub const MAX_RESIDENT_WARPS: u32 = 8192;
/// A turn in which no block ends counts as this many rounds of a loop, so one turn of waiting uses up all patience.
const ROUNDS_PER_TURN: u32 = 64;

/// The memory that one host thread needs to run kernels. It is worth keeping from one launch to the next.
#[derive(Default)]
pub struct Interpreter {
    blocks: Vec<Block>,
    frames: Frames,
    params: Buffer,
    progress: Progress,
}

impl Interpreter {
    /// Runs the blocks that the supervisor hands out.
    ///
    /// A signal handler may abandon this call at an access to global memory: no lock is held there, and the interpreter
    /// stays fit for [`Interpreter::place`] and for another run.
    ///
    /// # Safety
    /// The kernel reads and writes whatever global addresses it computes. Each must be memory that it may use in that
    /// way, or raise a signal that the caller handles.
    pub unsafe fn run(
        &mut self,
        program: &Program,
        launch: &Launch,
        supervisor: &mut dyn Supervisor,
    ) -> Result<(), Fault> {
        // SAFETY: the caller's promise.
        unsafe { self.run_observed(program, launch, supervisor, None) }
    }

    /// Like [`Interpreter::run`].
    ///
    /// # Safety
    /// The same, for the accesses that the observer lets through.
    pub unsafe fn run_observed(
        &mut self,
        program: &Program,
        launch: &Launch,
        supervisor: &mut dyn Supervisor,
        observer: Option<&mut dyn Observer>,
    ) -> Result<(), Fault> {
        self.progress = Progress::new(launch.block);
        self.frames.reset();
        self.blocks.truncate(1);
        let params = self.place_params(launch.params);
        let mut context = Context {
            program,
            launch,
            supervisor,
            progress: &mut self.progress,
            observer: observer.map(|observer| observer as _),
            undefined: Default::default(),
        };
        let outcome = run_blocks(&mut context, &mut self.blocks, &mut self.frames, params);
        outcome.map_err(|kind| Fault { kind, place: self.place(program) })
    }

    /// Where the latest run, which was of this program, has stopped.
    pub fn place(&self, program: &Program) -> Place {
        self.progress.place(program)
    }

    /// The warp instructions that the latest run has carried out.
    pub fn work(&self) -> u64 {
        self.progress.work
    }

    fn place_params(&mut self, params: &[u8]) -> Window {
        let bytes = params.len() as u64;
        let start = self.params.reserve(bytes);
        // SAFETY: the buffer is our own, and has room for that many bytes.
        unsafe { std::ptr::copy_nonoverlapping(params.as_ptr(), start as *mut u8, params.len()) };
        Window { start, bytes, span: bytes }
    }
}

fn run_blocks(
    context: &mut Context,
    blocks: &mut Vec<Block>,
    frames: &mut Frames,
    params: Window,
) -> Result<(), FaultKind> {
    let most = (MAX_RESIDENT_WARPS / context.launch.threads_per_block().div_ceil(WARP_SIZE).max(1)) as usize;
    // The first `resident` blocks have started, and the rest are kept for their memory.
    let (mut resident, mut wanted, mut patience) = (0, 1, Patience::default());
    loop {
        while resident < wanted
            && let Some(index) = context.supervisor.next_block()
        {
            if resident == blocks.len() {
                blocks.push(Block::default());
            }
            blocks[resident].start(context, index, params)?;
            resident += 1;
        }
        if resident == 0 {
            return Ok(());
        }
        let (unfinished, activity) = take_turns(context, &mut blocks[..resident], frames)?;
        if unfinished < resident {
            (resident, wanted, patience) = (unfinished, 1, Patience::default());
            continue;
        }
        context.tell(|observer| observer.end_round(activity == Activity::Waiting));
        if patience.spend(activity, ROUNDS_PER_TURN) {
            // What they wait for is a block that has not started, another host thread, or the host program.
            wanted = (resident + resident.div_ceil(2)).min(most);
            std::thread::yield_now();
        }
    }
}

/// Gives each block a turn and moves the unfinished ones to the front, in order. Returns their count, and what the
/// busiest was doing.
fn take_turns(
    context: &mut Context,
    blocks: &mut [Block],
    frames: &mut Frames,
) -> Result<(usize, Activity), FaultKind> {
    let (mut unfinished, mut busiest) = (0, Activity::Waiting);
    for index in 0..blocks.len() {
        if let Some(activity) = blocks[index].take_turn(context, frames)? {
            blocks.swap(unfinished, index);
            (unfinished, busiest) = (unfinished + 1, busiest.min(activity));
        }
    }
    Ok((unfinished, busiest))
}
