//! The interpreter, which runs every kernel, and the [`services`] that both engines ask of the host.
//!
//! A kernel is decoded once into a [`Program`]. An [`Interpreter`] then runs it a warp at a time. Each lane has its own
//! position and call stack. The earliest lanes run first, which brings lanes together again after any branch. A loop
//! that goes on for long yields to the other lanes, then to other warps, then to other blocks, so a thread that waits
//! for another never keeps it from running. An [`Observer`] may watch all that happens.

mod access;
mod block;
mod exchange;
mod execute;
mod fault;
mod formulas;
mod frames;
mod interpreter;
mod launch;
mod marks;
mod memory;
mod observer;
mod program;
mod progress;
mod registers;
pub mod services;
mod warp;

pub use fault::{Fault, FaultKind, Place};
pub use interpreter::{Interpreter, MAX_RESIDENT_WARPS};
pub use launch::{Launch, Supervisor, coordinates};
pub use observer::{AccessKind, Observer, Site, Step, Undefined, WarpAccess};
pub use program::{Layout, Program};
pub use registers::{LANES, Mask, lanes_of, mask_where};
