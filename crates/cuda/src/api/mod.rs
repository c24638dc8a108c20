//! The exported functions, grouped as `cuda_runtime_api.h` declares them. They convert and check arguments.

mod allocation;
mod any_node;
mod array;
mod capture;
mod cooperative;
mod copy;
mod device;
mod driver;
mod event;
mod fill;
mod function;
mod graph;
mod graphics;
mod ipc;
mod launch;
mod launch_attributes;
mod managed;
mod node;
mod nvrtc;
mod peer;
mod pitched;
mod pool;
mod registration;
mod status;
mod stream;
mod symbol;
mod texture;

/// What every file of entry points needs.
mod prelude {
    pub use macro_rules_attribute::apply;
    pub use warploom_runtime::Address;

    pub use crate::context::Context;
    pub use crate::entry::Out;
    pub(crate) use crate::entry::{entry, streamed_entry};
    pub use crate::error::*;
    pub use crate::handles::Handle;
    pub use crate::streams::CudaStream;
}

pub use launch::report_refusal;
