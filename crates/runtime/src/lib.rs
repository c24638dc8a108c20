//! What CUDA's and OpenCL's APIs have in common: devices, memory, modules, streams and events.
//!
//! An API drives a [`Device`] without knowing which kind it is, and a device serves without knowing which API
//! asks. Errors are therefore this crate's own [`Error`]; each API turns them into its codes.

pub mod activity;
pub mod calls;
mod clock;
mod command;
mod computation;
mod device;
mod error;
mod event;
mod info;
mod memory;
mod module;
pub mod occupancy;
mod out_of_order;
pub mod rank;
pub mod settings;
mod signal;
mod stream;

pub use clock::{now, uncounted};
pub use command::{Binding, BindingKind, Command, Copy3d, Fill3d, Launch, Pitched, Submission};
pub use computation::{Area, Computation, Spread};
pub use device::{Device, Limit};
pub use error::{Error, Fault, FaultKind, LaunchError, Result, report};
pub use event::{Event, EventSource, Stage, Times, Witness};
pub use info::{Capability, Card, DeviceInfo, DeviceKind, LaunchLimits, WARP_SIZE};
pub use memory::{ALLOCATION_ALIGNMENT, Address, Allocation, AllocationTable, MemoryKind, MemoryUsage};
pub use module::{Kernel, KernelInfo, Module, ModuleSource, Parameter, Variable, display_name};
pub use out_of_order::OutOfOrderStream;
pub use settings::Settings;
pub use signal::pass_signal_on;
pub use stream::{Stream, StreamKind};
