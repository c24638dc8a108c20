//! Transformations that keep what a thread does.

mod dead_code;

pub use dead_code::{remove_dead_code, remove_trivial_params};
