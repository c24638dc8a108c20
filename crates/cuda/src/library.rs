//! What libraries such as cuBLAS build on.

pub use crate::context::Context;
pub use crate::entry::Out;
pub use crate::error::*;
pub use crate::graphs::{Destination, Operation};
pub use crate::handles::{Handle, Handles};
pub use crate::memory::locate;
pub use crate::streams::CudaStream;
pub use crate::transfer::{Direction, Timing, copy};
