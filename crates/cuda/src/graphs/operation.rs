//! What a node does.

use std::sync::Arc;

use warploom_runtime::{Address, Command, Copy3d, Fill3d, Launch, Submission};

use super::{Child, GraphMemory};
use crate::context::as_host_function;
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
    Copy(Copy3d),
    Fill(Fill3d),
    Host(HostCall),
    Child(Child),
    Empty,
    WaitEvent(Handle),
    RecordEvent(Handle),
    Allocate(GraphMemory),
    Free(GraphMemory),
}

/// Gives its work to a stream, and may wait for that stream.
pub type LibraryCall = dyn Fn(&CudaStream) -> Result + Send + Sync;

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
    /// Its `cudaGraphNodeType`.
    pub fn kind(&self) -> u32 {
        match self {
            Self::Kernel(_) | Self::Library(_) => 0,
            Self::Copy(_) => 1,
            Self::Fill(_) => 2,
            Self::Host(_) => 3,
            Self::Child(_) => 4,
            Self::Empty => 5,
            Self::WaitEvent(_) => 6,
            Self::RecordEvent(_) => 7,
            Self::Allocate(_) => 10,
            Self::Free(_) => 11,
        }
    }

    /// # Safety
    /// The memory that the operation names stays valid until it has run.
    pub unsafe fn submit(&self, stream: &CudaStream) -> Result {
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
            Self::Child(child) => {
                // SAFETY: as above.
                child.graph.in_order()?.iter().try_for_each(|(_, inner)| unsafe { inner.submit(stream) })
            }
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
