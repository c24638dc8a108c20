//! Tests that use the `warploom` executable as a user does.

mod cache;
mod check_command;
mod check_manual;
mod clusters;
mod compatibility;
mod compile_errors;
mod compiler;
mod cuda_api;
#[cfg(debug_assertions)]
mod diff;
mod examples;
mod faults;
mod gpu;
mod harness;
mod kernel_faults;
mod launching_kernels;
mod libraries;
mod limits;
mod manual;
mod opencl_api;
mod opencl_c;
mod opengl;
mod profile;
mod programs;
mod projects;
mod released;
mod running;
#[cfg(debug_assertions)]
mod separate_memory;
mod spirv;
mod survival;
mod upkeep;
mod vectoriser;
