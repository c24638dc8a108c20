//! What compiled code and its caller agree on.

use warploom_ir::{ENVIRONMENT_WORDS, Rounding, Service, SoftOp, Type};

/// The name of the [`Entry`] in the generated module.
pub const ENTRY_SYMBOL: &str = "warploom_kernel";

/// Runs `count` blocks in turn, from the one with the linear index `first` (x runs fastest).
///
/// Code that [yields](crate::KernelInfo::yields) takes one block at a time, and may return before that has ended.
pub type Entry = unsafe extern "C" fn(context: *const Context, first: u64, count: u64) -> Status;

/// As a count: go on with a block that has yielded, in the same shared and scratch memory.
pub const RESUME: u64 = 0;

/// Compiled code may read and write this many bytes before and after shared memory and scratch.
pub const SLACK_BYTES: usize = 4096;

/// Shared memory and scratch start at a multiple of this.
pub const MEMORY_ALIGN: usize = 128;

/// A generic address counts as shared if it lies within this many bytes after [`Context::shared`].
pub const SHARED_WINDOW_BYTES: u64 = 256 << 10;

/// From this size on, an allocation asks for [`crate::Options::huge_buffers`].
pub const HUGE_BUFFER_BYTES: u64 = (1 << 32) - (1 << 20);

#[repr(u32)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Done = 0,
    /// A thread ran `trap`, or called through a pointer that names no function.
    Trapped = 1,
    /// [`Context::service`] asked for the launch to end.
    Stopped = 2,
    /// The frames of recursive calls outgrew their part of scratch memory.
    StackOverflow = 3,
    /// Threads of the block wait, though some waits have ended during this call.
    Yielded = 4,
    /// Threads of the block wait, and no wait has ended.
    Stuck = 5,
}

/// One worker's view of a launch. It does not change during a call of the entry.
#[repr(C)]
pub struct Context {
    /// The parameter space.
    pub params: *const u8,
    /// The address of each global and constant variable, by its index in the module.
    pub variables: *const u64,
    /// The range of generic addresses that count as constant memory.
    pub constants_start: u64,
    pub constants_bytes: u64,
    /// The block's shared memory, laid out by [`warploom_ir::Module::shared_layout`].
    pub shared: *mut u8,
    /// [`crate::KernelInfo::scratch_bytes`] bytes, for private arrays and for values that live across a barrier.
    pub scratch: *mut u8,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    pub environment: [u32; ENVIRONMENT_WORDS],
    /// Carries out one thread's call. Returns false to end the launch.
    pub service: unsafe extern "C" fn(context: *const Context, call: *mut ServiceCall) -> bool,
    /// Nanoseconds that never fall.
    pub clock: extern "C" fn() -> u64,
    /// Always [`soft`].
    pub soft: extern "C" fn(code: u32, a: u64, b: u64, c: u64) -> u64,
    /// For the caller's own use.
    pub user: *mut (),
}

#[repr(C)]
pub struct ServiceCall {
    /// An index into [`Service::ALL`].
    pub service: u32,
    pub block_index: [u32; 3],
    pub thread_index: [u32; 3],
    pub args: [u64; 5],
    pub result: u64,
}

impl ServiceCall {
    pub fn service(&self) -> Service {
        Service::ALL[self.service as usize]
    }
}

/// The first argument of [`soft`].
pub fn soft_code(op: SoftOp, rounding: Rounding, result: Type, arg_count: usize) -> u32 {
    u32::from_le_bytes([op as u8, rounding as u8, result as u8, arg_count as u8])
}

pub extern "C" fn soft(code: u32, a: u64, b: u64, c: u64) -> u64 {
    let [op, rounding, result, arg_count] = code.to_le_bytes().map(usize::from);
    warploom_ir::eval::soft(SoftOp::ALL[op], Rounding::ALL[rounding], Type::ALL[result], &[a, b, c][..arg_count])
}
