//! What the CPU device offers to a tool.

use std::any::Any;
use std::sync::{Arc, OnceLock};

use warploom_interp::{Observer, Program};
use warploom_ir::{Kernel, Module};
use warploom_runtime::{Address, Allocation, Command, Launch, Result, Submission};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct StreamName {
    pub device: u64,
    /// Unique in the process.
    pub number: u64,
    pub role: StreamRole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum StreamRole {
    /// CUDA's legacy default stream.
    Default,
    /// Ordered against the default stream.
    Blocking,
    NonBlocking,
    /// An OpenCL queue.
    Queue,
}

/// What the host has seen to be idle.
#[derive(Clone, Copy, Debug)]
pub enum Waited {
    Stream(StreamName),
    Device(u64),
}

/// One tool serves all devices of a process.
#[allow(unused_variables)]
pub trait Tool: Send + Sync {
    /// Whether the tool looks for faults. It then gets unoptimised code, and wide gaps around each allocation and
    /// variable.
    fn finds_faults(&self) -> bool {
        false
    }

    /// Comes before the program learns of the memory.
    fn allocated(&self, allocation: Allocation) {}

    fn freed(&self, address: Address) {}

    /// A module's variable has its place and its initial value.
    fn variable_placed(&self, name: &str, address: Address, bytes: u64) {}

    /// Called on the program's thread, for each command that a stream accepts.
    fn submitted(self: Arc<Self>, stream: StreamName, submission: &Submission) -> Box<dyn Watch>;

    fn waited(&self, waited: Waited) {}
}

/// Follows one command, and is dropped when that has ended or been skipped.
pub trait Watch: Send {
    /// Comes first for a launch that must keep out of other devices' memory.
    fn confine(&mut self, _boundary: Boundary) {}

    /// The command runs next.
    fn start(&mut self, command: &Command);

    /// About how many blocks the engine is to show, if not all. It then runs the others at full speed.
    fn sample(&self) -> Option<u64> {
        None
    }

    /// Follows `start`. Runs the launch on the engine, or gives `None` to have it run unobserved.
    fn launch(&mut self, code: Code, launch: &Launch, engine: &Engine) -> Option<Result<()>>;
}

/// Tells whether an address lies in memory that a launch has no access to.
pub type Boundary = Box<dyn Fn(Address) -> Option<Trespass> + Send + Sync>;

/// A kernel on `device` would use an allocation of `owner`.
#[derive(Clone, Copy, Debug)]
pub struct Trespass {
    pub device: u32,
    pub owner: u32,
    pub allocation: Allocation,
}

/// A kernel, as its device has loaded it.
#[derive(Clone, Copy)]
pub struct Code<'a> {
    /// As users know it.
    pub name: &'a Arc<str>,
    pub module: &'a Module,
    pub kernel: &'a Kernel,
    /// For what the tool prepares once for each kernel.
    pub prepared: &'a OnceLock<Box<dyn Any + Send + Sync>>,
}

/// Runs all blocks of a launch, on all cores. It tells the user of no fault.
pub type Engine<'a> = dyn Fn(Run) -> Result<()> + 'a;

pub struct Run<'a> {
    /// Its module has the variables of the kernel's own.
    pub program: &'a Program,
    pub launch: &'a Launch,
    /// Called on each host thread that takes part. It makes an observer and passes that to its argument, which runs
    /// the thread's share of the blocks.
    pub observe: &'a (dyn Fn(&mut Share) + Sync),
}

pub type Share<'a> = dyn FnMut(&mut dyn Observer) + 'a;
