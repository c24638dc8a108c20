//! The functions that take the parameters of any kind of node, and conditional nodes, which only they can make.

use std::mem::ManuallyDrop;

use super::copy::Parameters3d;
use super::graph::handles;
use super::launch::KernelParameters;
use super::node::{AllocationParameters, FillParameters, given, nodes};
use super::prelude::*;
use crate::events::EVENTS;
use crate::graphs::{Child, Condition, Conditional, Executable, Graph, GraphMemory, HostCall, NodeKind, Operation};

const ASSIGN_DEFAULT: u32 = 1;

/// A `cudaGraphNodeParams`.
#[repr(C)]
pub struct NodeParameters {
    kind: u32,
    reserved: [u32; 3],
    of: ByKind,
}

#[repr(C)]
union ByKind {
    kernel: ManuallyDrop<KernelParameters>,
    copy: ManuallyDrop<CopyParameters>,
    fill: ManuallyDrop<FillParameters>,
    host: HostCall,
    graph_or_event: Handle,
    allocation: ManuallyDrop<AllocationParameters>,
    freed: Address,
    conditional: ConditionalParameters,
}

/// A `cudaMemcpyNodeParams`.
#[repr(C)]
struct CopyParameters {
    reserved: [u32; 4],
    copy: Parameters3d,
}

/// A `cudaConditionalNodeParams`.
#[derive(Clone, Copy)]
#[repr(C)]
struct ConditionalParameters {
    condition: Address,
    kind: u32,
    count: u32,
    bodies: *const Handle,
}

impl ConditionalParameters {
    fn operation(&mut self) -> Result<Operation> {
        let conditional = Conditional::new(Condition::at(self.condition)?, self.kind, self.count)?;
        self.bodies = conditional.handles.as_ptr();
        Ok(Operation::Conditional(conditional))
    }
}

impl NodeParameters {
    /// # Safety
    /// The member of the kind is set, and a kernel's arguments are there.
    unsafe fn operation(&mut self) -> Result<Operation> {
        let of = &mut self.of;
        let event = |handle| EVENTS.get(handle).and(Ok(handle));
        // SAFETY: the caller guarantees both.
        unsafe {
            match self.kind {
                NodeKind::KERNEL => of.kernel.operation(),
                NodeKind::COPY => of.copy.copy.operation(),
                NodeKind::FILL => of.fill.operation(),
                NodeKind::HOST => of.host.operation(),
                NodeKind::CHILD => Child::copy_of(&*Graph::get(of.graph_or_event)?).map(Operation::Child),
                NodeKind::EMPTY => Ok(Operation::Empty),
                NodeKind::WAIT_EVENT => event(of.graph_or_event).map(Operation::WaitEvent),
                NodeKind::RECORD_EVENT => event(of.graph_or_event).map(Operation::RecordEvent),
                NodeKind::ALLOCATE => AllocationParameters::operation(&mut of.allocation),
                NodeKind::FREE => GraphMemory::at(of.freed).map(Operation::Free),
                NodeKind::CONDITIONAL => of.conditional.operation(),
                _ => Err(cudaErrorInvalidValue),
            }
        }
    }
}

nodes! { entry:
    cudaGraphAddNode, cudaGraphNodeSetParams, cudaGraphExecNodeSetParams
        (parameters: Option<&mut NodeParameters>) => {
            // SAFETY: the program gives what the kind needs.
            unsafe { given(parameters)?.operation() }
        };
}

#[apply(entry)]
fn cudaGraphConditionalHandleCreate(handle: Out<Address>, graph: Handle, default: u32, flags: u32) -> Result {
    require(flags <= ASSIGN_DEFAULT)?;
    let graph = Graph::get(graph)?;
    let condition = Condition::new(Context::current()?, (flags == ASSIGN_DEFAULT).then_some(default))?;
    handle.set(condition.handle())?;
    graph.conditions.lock().push(condition);
    Ok(())
}
