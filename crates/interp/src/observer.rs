//! What a tool sees of a launch. Events speak of warps and sites, and of nothing that only the interpreter has.

use warploom_ir::{AtomicOp, Op, Scope, Service, Space, Type};

use crate::registers::{LANES, Mask};

/// An instruction of a [`Program`](crate::Program), which knows its line.
pub type Site = u32;

/// Lanes that carry out an instruction together.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Step {
    pub site: Site,
    /// The warp's number in its block.
    pub warp: u32,
    pub lanes: Mask,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Load,
    Store,
    Atomic(AtomicOp),
}

/// One warp's access to one space. A generic access that reaches several spaces gives one for each.
pub struct WarpAccess<'a> {
    /// Lanes that the observer removes do not access memory, and read zero.
    pub step: Step,
    pub kind: AccessKind,
    /// Never generic.
    pub space: Space,
    /// The type of the adjacent values that each lane moves.
    pub element: Type,
    /// For each lane.
    pub bytes: u32,
    /// In the terms of the space. They may be out of bounds or misaligned, and the observer may change them.
    /// Those of idle lanes mean nothing.
    pub addresses: &'a mut [u64; LANES],
    /// The host address at which shared memory starts, or 0 for another space.
    pub window: u64,
    /// What a store writes: each value, for each lane.
    pub values: &'a [[u64; LANES]],
    /// The bytes that hold no defined value. The observer names them for a load, and is told them for a store.
    pub undefined: &'a mut Undefined,
}

/// Bytes of an access that nothing has written. The engine follows them through registers.
#[derive(Clone, Default)]
pub struct Undefined {
    pub lanes: Mask,
    /// For each of those lanes, a bit for each byte.
    pub bytes: [u64; LANES],
    /// Any number. It comes back in [`Observer::undefined_use`].
    pub origin: u32,
}

/// Watches the blocks that one host thread runs. Events concern the block that was last started or resumed.
#[allow(unused_variables)]
pub trait Observer {
    /// `block` is the linear index.
    fn start_block(&mut self, block: u64) {}

    /// Blocks that wait for one another take turns.
    fn resume_block(&mut self, block: u64) {}

    fn end_block(&mut self) {}

    /// Comes before the access.
    fn access(&mut self, access: &mut WarpAccess) {}

    /// Comes after an atomic or a volatile load, once for all of its [accesses](Observer::access).
    fn polled(&mut self, step: Step) {}

    fn fence(&mut self, step: Step, scope: Scope) {}

    /// The lanes have reached a barrier that expects so many threads, or 0 for all.
    fn arrive(&mut self, step: Step, barrier: u32, expected: u32) {}

    /// The barrier lets its threads go on.
    fn release(&mut self, barrier: u32) {}

    /// The lanes have completed a warp operation together, be it a sync, a shuffle or a vote. Members that have
    /// exited count among them.
    fn exchange(&mut self, step: Step, op: Op) {}

    fn branch(&mut self, step: Step, taken: Mask) {}

    /// The lanes have ended a basic block by a jump, a return or an exit. Arithmetic has no event of its own.
    fn leave(&mut self, step: Step) {}

    /// One lane's call, with its first argument. It comes before a `free`, and after any other.
    fn service(&mut self, step: Step, service: Service, argument: u64, result: u64) {}

    /// An undefined value has had an effect. The site is where the lanes first computed with it.
    fn undefined_use(&mut self, step: Step, origin: u32) {}

    /// Each of this thread's blocks has had a turn and none has ended. They may all have done nothing but poll.
    fn end_round(&mut self, only_polled: bool) {}

    /// Asked every few thousand warp instructions. A no ends the launch.
    fn may_continue(&mut self) -> bool {
        true
    }
}
