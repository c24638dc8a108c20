//! OpenCL's objects, made of the runtime's. They know no C pointer, and trust the checks of the `api` layer.

pub mod context;
pub mod destructors;
pub mod device;
pub mod event;
pub mod gl_twin;
pub mod handle;
pub mod image;
pub mod kernel;
pub mod memory;
mod migration;
pub mod platform;
pub mod program;
pub mod queue;
pub mod range;
pub mod region;
pub mod replicas;
pub mod sampler;
pub mod space;
pub mod storage;
