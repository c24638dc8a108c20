//! What a thread needs to run blocks, kept from launch to launch.

use std::cell::Cell;
use std::io;

use warploom_interp::Interpreter;
use warploom_simd::abi::{SHARED_WINDOW_BYTES, SLACK_BYTES};

use crate::mapping::Guarded;
use crate::trap::Runner;

/// Shared and private addresses are offsets of 32 bits, so none reaches past these guards.
const GUARD_BYTES: u64 = 4 << 30;
const SLACK: u64 = SLACK_BYTES as u64;
const LEAST_SCRATCH_BYTES: u64 = 1 << 20;

thread_local! {
    static KEPT: Cell<Option<Box<Workspace>>> = const { Cell::new(None) };
}

pub struct Workspace {
    pub runner: Runner,
    pub interpreter: Interpreter,
    pub shared: BlockMemory,
    pub scratch: BlockMemory,
    /// For further blocks, while some wait for others.
    pub seats: Option<BlockMemory>,
}

impl Workspace {
    /// A program may launch kernels from its destructors, when the thread can keep nothing any more.
    pub fn of_this_thread<R>(body: impl FnOnce(&mut Self) -> R) -> io::Result<R> {
        let mut workspace = KEPT.try_with(Cell::take).ok().flatten().map_or_else(Self::new, Ok)?;
        let result = body(&mut workspace);
        _ = KEPT.try_with(|kept| kept.set(Some(workspace)));
        Ok(result)
    }

    fn new() -> io::Result<Box<Self>> {
        Ok(Box::new(Self {
            runner: Runner::new()?,
            interpreter: Interpreter::default(),
            shared: BlockMemory::new(SHARED_WINDOW_BYTES)?,
            scratch: BlockMemory::new(LEAST_SCRATCH_BYTES)?,
            seats: None,
        }))
    }
}

/// Memory for the block that compiled code is running.
pub struct BlockMemory(Guarded);

impl BlockMemory {
    fn new(bytes: u64) -> io::Result<Self> {
        Guarded::new(SLACK + bytes + SLACK, GUARD_BYTES).map(Self)
    }

    /// Gives the start of at least so many bytes, which are those already kept if they are enough.
    pub fn provide(kept: &mut Option<Self>, bytes: u64) -> io::Result<*mut u8> {
        let memory = match kept {
            Some(memory) => memory,
            None => kept.insert(Self::new(bytes)?),
        };
        memory.grow_to(bytes).map(|()| memory.start())
    }

    pub fn grow_to(&mut self, bytes: u64) -> io::Result<()> {
        if SLACK + bytes + SLACK > self.0.bytes() {
            *self = Self::new(bytes.next_power_of_two())?;
        }
        Ok(())
    }

    pub fn start(&self) -> *mut u8 {
        self.0.start().wrapping_add(SLACK_BYTES)
    }

    /// Whether `address` is in the memory or its guards.
    pub fn surrounds(&self, address: u64) -> bool {
        self.0.surrounds(address)
    }
}
