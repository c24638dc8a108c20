//! The little that is read from PTX, and changed in it, before the driver compiles it.
//!
//! This only finds functions and statements, and leaves every judgement to the driver.

mod adapt;
mod scan;
mod signature;

pub use adapt::Watchdog;
pub use scan::Ptx;
pub use signature::Signature;
