//! Runs clang, and holds the disk cache, the headers and the device library. No other crate starts a compiler.
//!
//! Everything here may run inside a user's process, on any thread. With a warm cache it starts no subprocess.

mod cache;
mod claim;
mod clang;
mod device;
mod error;
pub mod flags;
mod folders;
mod gpu;
pub mod image;
mod key;
pub mod link;
mod native;
pub mod opencl;
mod process;
pub mod program;
mod rivals;
mod stamp;
pub mod store;
mod unoptimised;

use std::sync::LazyLock;

pub use cache::Cache;
pub use claim::Claim;
pub use clang::Clang;
pub use device::DeviceLibrary;
pub use error::{Context, Error, Result};
pub use gpu::Tuning;
pub use key::Key;
pub use process::{Command, Output, Running, memory_file};
pub use rivals::searched_folders;
pub use stamp::{build_identity, parse_dependency_file};
pub use store::Store;

/// A usable clang, and the places where its results are kept.
#[derive(Debug)]
pub struct Toolchain {
    pub clang: Clang,
    pub cache: Cache,
    pub store: Store,
}

impl Toolchain {
    /// The toolchain that the environment names at the first call.
    pub fn get() -> Result<&'static Self> {
        static FOUND: LazyLock<Result<Toolchain>> = LazyLock::new(|| {
            let store = Store::open();
            Ok(Toolchain { clang: Clang::find(&store)?, cache: Cache::open(), store })
        });
        FOUND.as_ref().map_err(Error::clone)
    }
}
