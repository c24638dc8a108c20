//! CUDA's runtime API, driver API and NVRTC, on any [`Device`](warploom_runtime::Device).
//!
//! `api` holds the exported functions; the other modules hold the state and the rules that they share. Nothing is
//! torn down at exit, so static destructors and exit handlers can make any call.

// Functions, errors and fields keep the names that CUDA gives them.
#![allow(non_snake_case, non_upper_case_globals)]

mod api;
mod context;
mod cooperation;
mod device_launches;
mod driver_contexts;
mod entry;
mod error;
mod events;
mod graphics;
mod graphs;
mod handles;
mod ipc;
pub mod library;
mod linked;
mod memory;
mod pool;
mod program;
mod properties;
mod registry;
mod streams;
mod textures;
mod transfer;
mod virtual_memory;

pub use context::{DeviceSource, install};
