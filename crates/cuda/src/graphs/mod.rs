//! Graphs of work. A launch submits the nodes to one stream, in an order that keeps their dependencies.

mod capture;
mod executable;
mod graph;
mod memory;
mod operation;

pub use capture::{Branch, Destination, forget_captures, refuse_capture, refuse_legacy_stream};
pub use executable::{EXECUTABLES, Executable};
pub use graph::{Child, GRAPHS, Graph};
pub use memory::GraphMemory;
pub use operation::{HostCall, KernelCall, Operation};
