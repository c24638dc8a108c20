//! Tests that use the `warploom` executable as a user does.

mod cache;
mod check_command;
mod check_manual;
mod compile_errors;
mod compiler;
mod cuda_api;
mod examples;
mod faults;
mod harness;
mod kernel_faults;
mod opencl_api;
mod opencl_c;
mod profile;
mod programs;
mod projects;
mod running;
mod vectoriser;
