//! The entry points. Each checks its arguments against the specification, and leaves the rest to `objects`.

// The specification fixes the parameters.
#![allow(clippy::too_many_arguments)]

mod arguments;
mod buffer;
mod build;
mod context;
mod device;
mod device_info;
pub mod dispatch;
mod entry;
mod event;
mod gl_sharing;
mod image;
mod image_requirements;
mod image_transfer;
mod info;
mod kernel;
mod kernel_info;
mod launch;
mod memory;
mod platform;
mod program;
mod queue;
mod references;
mod sampler;
mod svm;
mod transfer;
mod unsupported;
