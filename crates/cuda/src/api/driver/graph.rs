//! The graph functions whose parameters are the driver API's own.

use super::memory::Description3d;
use super::{in_context, write_text};
use crate::api::graph::{cudaGraphInstantiateWithFlags, handles};
use crate::api::node::{FillParameters, given, nodes};
use crate::api::prelude::*;
use crate::graphs::{Executable, Graph};
use crate::transfer::{Direction, copy_operation};

// A context may follow the parameters. Addresses tell their device without it.
nodes! { in_context:
    cuGraphAddMemcpyNode, cuGraphMemcpyNodeSetParams, cuGraphExecMemcpyNodeSetParams
        (description: Option<&Description3d>) => copy_operation(given(description)?.to_copy()?, Direction::INFERRED);
    cuGraphAddMemsetNode, cuGraphMemsetNodeSetParams, cuGraphExecMemsetNodeSetParams
        (parameters: Option<&FillParameters>) => given(parameters)?.operation();
}

/// The form of CUDA 11.
#[apply(in_context)]
unsafe fn cuGraphInstantiate_v2(
    executable: Out<Handle>,
    graph: Handle,
    faulty_node: Out<Handle>,
    log: *mut u8,
    room: usize,
) -> Result {
    faulty_node.offer(Handle::NULL);
    // SAFETY: the program gives the room.
    unsafe { write_text(log, if log.is_null() { 0 } else { room }, "") };
    cudaGraphInstantiateWithFlags(executable, graph, 0)
}
