//! Interprets a launch for as long as that costs far less than compiling it.
//!
//! Each kernel has an allowance of about a tenth of what compiling would take, since interpreting is paid for on every
//! run and compiling only once. It is counted in instructions and not in time, so that a program that compiled nothing
//! on one run compiles nothing on the next. A trial ends as soon as the launch looks set to exceed the allowance. If
//! that is in the middle of a block, the block's writes are undone.

use std::sync::atomic::{AtomicU64, Ordering};

use warploom_interp::Supervisor;
use warploom_runtime::{Launch, Result, WARP_SIZE};

use super::interpreted::interpret;
use super::workspace::Workspace;
use super::{Execution, Failure};
use crate::context::Context;
use crate::kernel::{CpuKernel, Traits};

/// In warp instructions: the part for any kernel, and the part for each of its instructions.
const BASE_ALLOWANCE: u64 = 200_000;
const ALLOWANCE_PER_INSTRUCTION: u64 = 1000;
/// clang's time grows faster than a kernel's size. At this size, an instruction costs twice as much.
const INSTRUCTIONS_AT_DOUBLE_COST: u64 = 10_000;
/// A kernel that is launched again and again is compiled, however short its launches are.
const LEAST_LAUNCH_COST: u64 = BASE_ALLOWANCE / 8;
/// What starting a warp costs, in instructions.
const WARP_COST: u64 = 16;
const MOST_UNDO_ENTRIES: usize = 1 << 19;

pub struct Allowance {
    total: u64,
    spent: AtomicU64,
}

impl Allowance {
    pub fn new(traits: &Traits) -> Self {
        let can_be_undone = !(traits.prints || traits.uses_heap || traits.communicates);
        let size = traits.instructions;
        let total = BASE_ALLOWANCE + ALLOWANCE_PER_INSTRUCTION * (size + size * size / INSTRUCTIONS_AT_DOUBLE_COST);
        Self { total: if can_be_undone || !traits.is_unbounded { total } else { 0 }, spent: AtomicU64::new(0) }
    }

    fn left(&self) -> u64 {
        self.total.saturating_sub(self.spent.load(Ordering::Relaxed))
    }

    fn charge(&self, work: u64) {
        self.spent.fetch_add(work.max(LEAST_LAUNCH_COST), Ordering::Relaxed);
    }
}

/// Returns the first block that is left to run.
pub fn run(context: &Context, kernel: &CpuKernel, launch: &Launch) -> Result<u64> {
    let allowance = &kernel.history.allowance;
    let block_cost = launch.threads_per_block().div_ceil(WARP_SIZE.into()) * WARP_COST;
    let block_allowance = allowance.left() / launch.blocks();
    if block_allowance < block_cost {
        return Ok(0);
    }
    let execution = Execution::begin(context, kernel, launch, true)?;
    let mut trial =
        Trial { execution: &execution, block_allowance, block: 0, has_begun: false, work: 0, undo: Vec::new() };
    execution.on_this_thread(|workspace| trial.run(workspace, block_cost));
    allowance.charge(trial.work);
    execution.control.outcome().map(|()| trial.block)
}

struct Trial<'a> {
    execution: &'a Execution<'a>,
    block_allowance: u64,
    block: u64,
    has_begun: bool,
    /// Of the blocks before this one.
    work: u64,
    undo: Vec<Overwritten>,
}

struct Overwritten {
    address: *mut u8,
    bytes: u8,
    value: [u8; 7],
}

impl Trial<'_> {
    fn run(&mut self, workspace: &mut Workspace, block_cost: u64) -> Result<(), Failure> {
        while self.block < self.execution.launch.blocks() && self.work <= self.block_allowance * self.block {
            self.has_begun = false;
            self.undo.clear();
            let outcome = interpret(self.execution, workspace, self);
            self.work += block_cost + workspace.interpreter.work();
            if matches!(outcome, Err(Failure::Interrupted)) {
                self.roll_back();
            }
            outcome?;
            self.block += 1;
        }
        Ok(())
    }

    /// A block without loops always runs to its end.
    fn may_give_up(&self) -> bool {
        self.execution.kernel.traits.is_unbounded
    }

    fn roll_back(&mut self) {
        for Overwritten { address, bytes, value } in self.undo.drain(..).rev() {
            // SAFETY: the block has written to these very bytes.
            unsafe { address.copy_from_nonoverlapping(value.as_ptr(), bytes.into()) };
        }
    }
}

impl Supervisor for Trial<'_> {
    fn next_block(&mut self) -> Option<u64> {
        (!std::mem::replace(&mut self.has_begun, true)).then_some(self.block)
    }

    fn may_continue(&mut self, work: u64) -> bool {
        let is_over = self.work + work > self.block_allowance * (self.block + 1) || self.undo.len() > MOST_UNDO_ENTRIES;
        !(is_over && self.may_give_up() || self.execution.control.has_failed())
    }

    fn before_write(&mut self, address: u64, bytes: usize) {
        if !self.may_give_up() {
            return;
        }
        let mut value = [0; _];
        for offset in (0..bytes).step_by(value.len()) {
            let (address, bytes) = ((address as *mut u8).wrapping_add(offset), value.len().min(bytes - offset));
            for (index, byte) in value[..bytes].iter_mut().enumerate() {
                // SAFETY: the kernel is about to write here. If that would fault, so does this, under the same runner.
                *byte = unsafe { address.wrapping_add(index).read_volatile() };
            }
            self.undo.push(Overwritten { address, bytes: bytes as u8, value });
        }
    }
}
