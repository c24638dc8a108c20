//! Adding each kind of node to a graph, and changing it there or in an instantiated graph.

use warploom_runtime::{Copy3d, Fill3d};

use super::copy::Parameters3d;
use super::graph::handles;
use super::launch::KernelParameters;
use super::pitched::plane;
use super::prelude::*;
use crate::events::EVENTS;
use crate::graphs::{Child, Executable, Graph, GraphMemory, HostCall, Operation};
use crate::transfer::{Direction, copy_operation, fill_operation};

const USED_NOW: u32 = 0;
const MOST_USED: u32 = 1;
const RESERVED_NOW: u32 = 2;
const MOST_RESERVED: u32 = 3;

/// A `cudaMemsetParams`.
#[repr(C)]
pub struct FillParameters {
    to: Address,
    pitch: u64,
    value: u32,
    element_bytes: u32,
    /// In elements.
    width: u64,
    height: u64,
}

impl FillParameters {
    pub fn operation(&self) -> Result<Operation> {
        let row_bytes = self.width.saturating_mul(self.element_bytes.into());
        require(matches!(self.element_bytes, 1 | 2 | 4) && (self.height <= 1 || row_bytes <= self.pitch))?;
        let pattern = self.value.to_le_bytes()[..self.element_bytes as usize].to_vec();
        fill_operation(Fill3d { to: plane(self.to, self.pitch), extent: [row_bytes, self.height, 1], pattern })
    }
}

/// A `cudaMemAllocNodeParams`.
#[repr(C)]
pub struct AllocationParameters {
    pool_properties: [u64; 11],
    access: [u64; 2],
    bytes: u64,
    address: Address,
}

impl AllocationParameters {
    pub fn operation(&mut self) -> Result<Operation> {
        let memory = GraphMemory::allocate(Context::current()?, self.bytes)?;
        self.address = memory.address();
        Ok(Operation::Allocate(memory))
    }
}

pub fn given<T>(parameters: Option<T>) -> Result<T> {
    parameters.ok_or(cudaErrorInvalidValue)
}

/// Exports the functions that make an operation from the same parameters: one that adds a node, and perhaps one that
/// changes a node in a graph and one that changes it in an instantiated graph.
macro_rules! nodes {
    ($entry:ident: $($add:ident $(, $set:ident, $update:ident)? ($($parameters:tt)*) => $operation:expr;)*) => {
        $($crate::api::node::nodes!(@each $entry, $add $(, $set, $update)? ($($parameters)*) => $operation);)*
    };
    (@each $entry:ident, $add:ident($($name:ident: $type:ty),*) => $operation:expr) => {
        #[apply($entry)]
        #[allow(clippy::too_many_arguments)]
        pub unsafe fn $add(
            node: Out<Handle>, graph: Handle, after: *const Handle, count: usize, $($name: $type),*
        ) -> Result {
            // SAFETY: the program gives `count` dependencies.
            let after = unsafe { handles(after, count) }?;
            node.set_with(|| Graph::get(graph)?.add($operation?, after))
        }
    };
    (@each $entry:ident, $add:ident, $set:ident, $update:ident($($name:ident: $type:ty),*) => $operation:expr) => {
        $crate::api::node::nodes!(@each $entry, $add($($name: $type),*) => $operation);

        #[apply($entry)]
        pub unsafe fn $set(node: Handle, $($name: $type),*) -> Result {
            Graph::of(node)?.replace(node, $operation?)
        }

        #[apply($entry)]
        pub unsafe fn $update(executable: Handle, node: Handle, $($name: $type),*) -> Result {
            Executable::get(executable)?.lock().step(node)?.operation.replace($operation?)
        }
    };
}
pub(super) use nodes;

nodes! { entry:
    cudaGraphAddKernelNode, cudaGraphKernelNodeSetParams, cudaGraphExecKernelNodeSetParams
        (parameters: Option<&KernelParameters>) => {
            // SAFETY: the program gives the arguments.
            unsafe { given(parameters)?.operation() }
        };
    cudaGraphAddMemcpyNode, cudaGraphMemcpyNodeSetParams, cudaGraphExecMemcpyNodeSetParams
        (parameters: Option<&Parameters3d>) => given(parameters)?.operation();
    cudaGraphAddMemcpyNode1D, cudaGraphMemcpyNodeSetParams1D, cudaGraphExecMemcpyNodeSetParams1D
        (to: Address, from: Address, size: u64, direction: Direction)
        => copy_operation(Copy3d::linear(to, from, size), direction);
    cudaGraphAddMemsetNode, cudaGraphMemsetNodeSetParams, cudaGraphExecMemsetNodeSetParams
        (parameters: Option<&FillParameters>) => given(parameters)?.operation();
    cudaGraphAddHostNode, cudaGraphHostNodeSetParams, cudaGraphExecHostNodeSetParams
        (call: Option<&HostCall>) => given(call)?.operation();
    cudaGraphAddEventRecordNode, cudaGraphEventRecordNodeSetEvent, cudaGraphExecEventRecordNodeSetEvent
        (event: Handle) => EVENTS.get(event).and(Ok(Operation::RecordEvent(event)));
    cudaGraphAddEventWaitNode, cudaGraphEventWaitNodeSetEvent, cudaGraphExecEventWaitNodeSetEvent
        (event: Handle) => EVENTS.get(event).and(Ok(Operation::WaitEvent(event)));
    cudaGraphAddChildGraphNode(child: Handle) => Child::copy_of(&*Graph::get(child)?).map(Operation::Child);
    cudaGraphAddEmptyNode() => Result::<_>::Ok(Operation::Empty);
    cudaGraphAddMemAllocNode(parameters: Option<&mut AllocationParameters>) => given(parameters)?.operation();
    cudaGraphAddMemFreeNode(address: Address) => GraphMemory::at(address).map(Operation::Free);
}

#[apply(entry)]
fn cudaGraphExecChildGraphNodeSetParams(executable: Handle, node: Handle, child: Handle) -> Result {
    Executable::get(executable)?
        .lock()
        .step(node)?
        .operation
        .replace(Operation::Child(Child::copy_of(&*Graph::get(child)?)?))
}

#[apply(entry)]
pub fn cudaGraphKernelNodeGetParams(node: Handle, parameters: Out<KernelParameters>) -> Result {
    let operation = Graph::of(node)?.operation(node)?;
    let call = given(operation.kernel_call())?;
    parameters.set(KernelParameters {
        function: call.function,
        grid: call.launch.grid,
        block: call.launch.block,
        shared_bytes: call.launch.dynamic_shared_bytes,
        arguments: call.arguments.as_ptr().cast(),
        extra: std::ptr::null(),
    })
}

#[apply(entry)]
fn cudaGraphMemsetNodeGetParams(node: Handle, parameters: Out<FillParameters>) -> Result {
    let Operation::Fill(fill) = Graph::of(node)?.operation(node)? else { return Err(cudaErrorInvalidValue) };
    parameters.set(FillParameters {
        to: fill.to.address,
        pitch: fill.to.row_pitch,
        value: fill.pattern.iter().rfold(0, |value, &byte| value << 8 | u32::from(byte)),
        element_bytes: fill.pattern.len() as u32,
        width: fill.extent[0] / fill.pattern.len() as u64,
        height: fill.extent[1],
    })
}

#[apply(entry)]
fn cudaGraphHostNodeGetParams(node: Handle, parameters: Out<HostCall>) -> Result {
    let Operation::Host(call) = Graph::of(node)?.operation(node)? else { return Err(cudaErrorInvalidValue) };
    parameters.set(call)
}

#[apply(entry)]
fn cudaGraphChildGraphNodeGetGraph(node: Handle, graph: Out<Handle>) -> Result {
    let Operation::Child(child) = Graph::of(node)?.operation(node)? else { return Err(cudaErrorInvalidValue) };
    graph.set(child.handle())
}

#[apply(entry)]
pub fn cudaGraphMemcpyNodeGetParams(node: Handle, parameters: Out<Parameters3d>) -> Result {
    let Operation::Copy(copy) = Graph::of(node)?.operation(node)? else { return Err(cudaErrorInvalidValue) };
    parameters.set(Parameters3d::of(copy))
}

#[apply(entry)]
pub fn cudaGraphEventRecordNodeGetEvent(node: Handle, event: Out<Handle>) -> Result {
    let Operation::RecordEvent(found) = Graph::of(node)?.operation(node)? else { return Err(cudaErrorInvalidValue) };
    event.set(found)
}

#[apply(entry)]
pub fn cudaGraphEventWaitNodeGetEvent(node: Handle, event: Out<Handle>) -> Result {
    let Operation::WaitEvent(found) = Graph::of(node)?.operation(node)? else { return Err(cudaErrorInvalidValue) };
    event.set(found)
}

#[apply(entry)]
pub fn cudaGraphMemFreeNodeGetParams(node: Handle, address: Out<Address>) -> Result {
    let Operation::Free(memory) = Graph::of(node)?.operation(node)? else { return Err(cudaErrorInvalidValue) };
    address.set(memory.address())
}

/// Graphs keep no memory in reserve.
#[apply(entry)]
fn cudaDeviceGraphMemTrim(device: i32) -> Result {
    Context::numbered(device).map(drop)
}

#[apply(entry)]
fn cudaDeviceGetGraphMemAttribute(device: i32, attribute: u32, bytes: Out<u64>) -> Result {
    let context = Context::numbered(device)?;
    match attribute {
        USED_NOW | RESERVED_NOW => bytes.set(GraphMemory::total(context)),
        MOST_USED | MOST_RESERVED => bytes.set(context.state.lock().most_graph_bytes),
        _ => Err(cudaErrorInvalidValue),
    }
}

#[apply(entry)]
fn cudaDeviceSetGraphMemAttribute(device: i32, attribute: u32, bytes: Option<&u64>) -> Result {
    let context = Context::numbered(device)?;
    require(matches!(attribute, MOST_USED | MOST_RESERVED) && bytes == Some(&0))?;
    context.state.lock().most_graph_bytes = GraphMemory::total(context);
    Ok(())
}
