//! A library's work, such as a matrix product: host code that runs on a device's cores and memory.

use crate::{Pitched, Result};

/// Calls its second argument on as many threads at most as the first says, and waits for all the calls.
pub type Spread<'a> = dyn Fn(u32, &(dyn Fn() + Sync)) + 'a;

/// Only a device that shares host memory runs one.
pub trait Computation: Send + Sync {
    /// The call that the program made.
    fn name(&self) -> &'static str;

    /// The memory that it uses, for a checker.
    ///
    /// # Safety
    /// The earlier commands of its stream have ended, since they may have written its pointers.
    unsafe fn areas(&self) -> Vec<Area>;

    /// # Safety
    /// As for [`areas`](Self::areas), and its memory is valid.
    unsafe fn run(&self, threads: u32, spread: &Spread) -> Result<()>;
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Area {
    pub place: Pitched,
    /// Bytes in a row, rows, slices.
    pub extent: [u64; 3],
    pub is_written: bool,
}
