//! cuBLAS, cuBLASLt, cuFFT and the host API of cuRAND, on CUDA's streams.
//!
//! A call checks its arguments and makes a `job` of them: operands, and arithmetic from `warploom-numerics`. The job
//! runs on the CPU's cores. On a GPU it gives way to the `vendor`'s own library, or is staged through the host.

// Functions and parameters keep the names that NVIDIA documents.
#![allow(non_snake_case, non_camel_case_types)]

mod blas;
mod data_type;
mod entry;
mod fft;
mod job;
mod random;
mod vendor;
