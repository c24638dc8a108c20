//! The checker and the profiler. Each is a [`Tool`]: the CPU device tells it what the program does, and runs launches
//! under its observers.

mod check;
mod host;
mod profile;
mod tool;

pub use check::{Checker, Sink};
pub use host::{check_process, finish_process};
pub use profile::{Profiler, finish_profile};
pub use tool::{Boundary, Code, Engine, Run, Share, StreamName, StreamRole, Tool, Trespass, Waited, Watch};
