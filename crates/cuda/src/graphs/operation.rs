//! What a node does.

use std::sync::Arc;

use warploom_runtime::{Address, Command, Copy3d, Fill3d, Launch, Submission};

use super::{Child, Conditional, GraphMemory, Lanes, Plan};
use crate::context::as_host_function;
use crate::cooperation::in_turn;
use crate::device_launches;
use crate::error::*;
use crate::events::EVENTS;
use crate::handles::Handle;
use crate::streams::CudaStream;
use crate::transfer::replay;

#[derive(Clone)]
pub enum Operation {
    Kernel(Arc<KernelCall>),
    /// A call of a library, which passes for a kernel.
    Library(Arc<LibraryCall>),
    Cooperative(Arc<KernelCall>),
    Copy(Copy3d),
    Fill(Fill3d),
    Host(HostCall),
    Child(Child),
    Empty,
    WaitEvent(Handle),
    RecordEvent(Handle),
    Allocate(GraphMemory),
    Free(GraphMemory),
    Conditional(Conditional),
}

/// Gives its work to a stream, and may wait for that stream.
pub type LibraryCall = dyn Fn(&CudaStream) -> Result + Send + Sync;

/// The values of `cudaGraphNodeType`.
pub enum NodeKind {}

impl NodeKind {
    pub const KERNEL: u32 = 0;
    pub const COPY: u32 = 1;
    pub const FILL: u32 = 2;
    pub const HOST: u32 = 3;
    pub const CHILD: u32 = 4;
    pub const EMPTY: u32 = 5;
    pub const WAIT_EVENT: u32 = 6;
    pub const RECORD_EVENT: u32 = 7;
    pub const ALLOCATE: u32 = 10;
    pub const FREE: u32 = 11;
    pub const CONDITIONAL: u32 = 13;
}

pub struct KernelCall {
    pub function: Address,
    pub launch: Launch,
    /// The address of each argument among the launch's parameters, for a program that asks.
    pub arguments: Vec<Address>,
}

impl KernelCall {
    pub fn new(function: Address, launch: Launch) -> Arc<Self> {
        let start = launch.parameters.as_ptr() as Address;
        let arguments = launch.kernel.info().parameters.iter().map(|found| start + found.offset as u64).collect();
        Arc::new(Self { function, launch, arguments })
    }
}

/// A `cudaHostNodeParams`. The program guarantees that the function takes the data.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct HostCall {
    pub function: Option<unsafe extern "C" fn(data: Address)>,
    pub data: Address,
}

impl HostCall {
    pub fn operation(self) -> Result<Operation> {
        require(self.function.is_some()).map(|()| Operation::Host(self))
    }

    fn run(self) {
        // SAFETY: only the program makes one.
        as_host_function(|| self.function.into_iter().for_each(|function| unsafe { function(self.data) }));
    }
}

impl Operation {
    pub fn kind(&self) -> u32 {
        self.kind_and_name().0
    }

    pub fn kind_and_name(&self) -> (u32, &'static str) {
        match self {
            Self::Kernel(_) | Self::Cooperative(_) | Self::Library(_) => (NodeKind::KERNEL, "kernel"),
            Self::Copy(_) => (NodeKind::COPY, "copy"),
            Self::Fill(_) => (NodeKind::FILL, "fill"),
            Self::Host(_) => (NodeKind::HOST, "host function"),
            Self::Child(_) => (NodeKind::CHILD, "graph"),
            Self::Empty => (NodeKind::EMPTY, "empty"),
            Self::WaitEvent(_) => (NodeKind::WAIT_EVENT, "wait for event"),
            Self::RecordEvent(_) => (NodeKind::RECORD_EVENT, "record event"),
            Self::Allocate(_) => (NodeKind::ALLOCATE, "allocate"),
            Self::Free(_) => (NodeKind::FREE, "free"),
            Self::Conditional(_) => (NodeKind::CONDITIONAL, "conditional"),
        }
    }

    pub fn kernel_call(&self) -> Option<&Arc<KernelCall>> {
        if let Self::Kernel(call) | Self::Cooperative(call) = self { Some(call) } else { None }
    }

    pub fn children(&self) -> &[Child] {
        match self {
            Self::Child(child) => std::slice::from_ref(child),
            Self::Conditional(conditional) => &conditional.bodies,
            _ => &[],
        }
    }

    /// A copy that later changes to inner graphs leave alone.
    pub fn snapshot(&self) -> Result<Self> {
        match self {
            Self::Child(child) => Child::copy_of(&child.graph).map(Self::Child),
            Self::Conditional(conditional) => conditional.snapshot().map(Self::Conditional),
            _ => Ok(self.clone()),
        }
    }

    /// Takes new parameters. The kind stays, and so does cooperation.
    pub fn replace(&mut self, new: Self) -> Result {
        require(self.kind() == new.kind())?;
        *self = match (&*self, new) {
            (Self::Cooperative(_), Self::Kernel(call)) => Self::Cooperative(call),
            (_, new) => new,
        };
        Ok(())
    }

    /// # Safety
    /// The memory that the operation names stays valid until it has run.
    pub unsafe fn submit(&self, stream: &CudaStream) -> Result {
        // SAFETY: the caller guarantees the memory.
        unsafe { self.submit_with(stream, &mut Lanes::default()) }
    }

    /// The branches of inner graphs take their streams from `lanes`.
    ///
    /// # Safety
    /// As for [`submit`](Self::submit).
    pub unsafe fn submit_with(&self, stream: &CudaStream, lanes: &mut Lanes) -> Result {
        // SAFETY: the caller guarantees the memory.
        let submit = |submission| Ok(unsafe { stream.queue.submit(submission) }?);
        match self {
            // SAFETY: as above.
            Self::Kernel(call) => Ok(unsafe { device_launches::submit(stream, call.launch.clone()) }?),
            Self::Library(call) => call(stream),
            // SAFETY: as above.
            Self::Copy(copy) => unsafe { replay(*copy, stream) },
            Self::Fill(fill) => submit(Command::Fill(fill.clone()).into()),
            &Self::Host(call) => submit(Command::Host(Box::new(move || call.run())).into()),
            // SAFETY: as above.
            Self::Cooperative(call) => in_turn(stream, || unsafe { Self::Kernel(call.clone()).submit(stream) }),
            // SAFETY: as above.
            Self::Child(child) => unsafe { lanes.submit(&Plan::of(&child.graph)?, stream) },
            // SAFETY: as above.
            Self::Conditional(conditional) => unsafe { lanes.submit_conditional(conditional, stream) },
            Self::Empty => Ok(()),
            Self::WaitEvent(event) => EVENTS.get(*event)?.delay(stream),
            Self::RecordEvent(event) => EVENTS.get(*event)?.record(stream),
            Self::Allocate(memory) => {
                memory.lend();
                Ok(())
            }
            Self::Free(memory) => {
                let keep_alive = Box::new(GraphMemory::reclaim(memory.address()));
                submit(Submission { keep_alive: Some(keep_alive), ..Command::Marker.into() })
            }
        }
    }
}
