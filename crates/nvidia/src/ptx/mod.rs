//! The little that is changed in PTX before the driver compiles it.
//!
//! This only finds functions and statements, and leaves every judgement to the driver.

mod adapt;
mod opencl;
mod scan;

pub use adapt::Watchdog;
pub use scan::Ptx;
