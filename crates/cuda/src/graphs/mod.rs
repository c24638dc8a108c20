//! Graphs of work. A launch submits the nodes to streams one by one, so no device knows of graphs.

mod capture;
mod conditional;
mod dot;
mod executable;
mod graph;
mod memory;
mod operation;
mod plan;

pub use capture::{Branch, Destination, forget_captures, refuse_capture, refuse_legacy_stream};
pub use conditional::{Condition, Conditional};
pub use executable::{EXECUTABLES, Executable};
pub use graph::{Child, GRAPHS, Graph};
pub use memory::GraphMemory;
pub use operation::{HostCall, KernelCall, NodeKind, Operation};
pub use plan::{Lanes, Plan, Step};
