//! What the caller gives the interpreter.

use std::ops::Range;

use warploom_ir::ENVIRONMENT_WORDS;

use crate::services::Services;

#[derive(Clone)]
pub struct Launch<'a> {
    /// The parameter space.
    pub params: &'a [u8],
    /// The address of each global and constant variable, by its index in the module.
    pub variables: &'a [u64],
    /// The generic addresses that count as constant memory.
    pub constants: Range<u64>,
    pub grid: [u32; 3],
    /// At most 1024 threads.
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub environment: [u32; ENVIRONMENT_WORDS],
    /// Each thread's room for recursion.
    pub stack_bytes: u32,
    pub services: Services<'a>,
}

impl Launch<'_> {
    pub(crate) fn threads_per_block(&self) -> u32 {
        self.block.iter().product()
    }
}

/// Hands an interpreter its blocks, and watches it work.
pub trait Supervisor {
    /// The linear index of a block to run, in ascending order. The interpreter takes one at a time, and more while
    /// those that it has wait for another. It may ask again after `None`.
    fn next_block(&mut self) -> Option<u64>;

    /// Asked every few thousand warp instructions, with their count so far.
    fn may_continue(&mut self, _work: u64) -> bool {
        true
    }

    /// Comes before each store to global memory and each atomic on it.
    fn before_write(&mut self, _address: u64, _bytes: usize) {}
}

/// Runs these blocks to their end.
impl Supervisor for Range<u64> {
    fn next_block(&mut self) -> Option<u64> {
        self.next()
    }
}

/// The coordinates of a linear index, with x running fastest.
pub fn coordinates(index: u64, size: [u32; 3]) -> [u32; 3] {
    let [width, height, _] = size.map(u64::from);
    [index % width, index / width % height, index / width / height].map(|coordinate| coordinate as u32)
}
