//! Tests that use the `warploom` executable as a user does.

mod cache;
mod compile_errors;
mod compiler;
mod cuda_api;
mod examples;
mod faults;
mod harness;
mod opencl_api;
mod opencl_c;
mod programs;
mod running;
mod vectoriser;
