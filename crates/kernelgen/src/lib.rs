//! Generates kernels, and tests the vectoriser against the interpreter on them. No part of the product depends on it.
//!
//! A seed gives a [`Script`], a structured program that is free of races and ends, whatever parts of it are removed.
//! A script gives a [`Case`], which is a module of IR with its launch and its memory. [`compare`] runs a case in both
//! engines, and [`reduce`] shrinks a script for as long as it fails.

mod case;
mod cuda_source;
mod generate;
mod lower;
mod reduce;
mod run;
mod script;

pub use case::{Buffer, Case, SCALAR_BYTES};
pub use cuda_source::branching_cuda_source;
pub use reduce::reduce;
pub use run::{Failure, Verdict, compare, interpret};
pub use script::Script;
