//! The checker and the profiler. Each is a [`Tool`]: the CPU device tells it what the program does, and runs launches
//! under its observers.

mod tool;

pub use tool::{Code, Engine, Run, Share, StreamName, StreamRole, Tool, Waited, Watch};
