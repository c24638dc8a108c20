//! Keeps what went into and came out of the compiler, for `WARPLOOM_DUMP`.

use std::fs;
use std::path::PathBuf;

use warploom_runtime::{Kernel, report};

use crate::kernel::CpuKernel;

/// Leaves room for the rest of the name within a file system's limit.
const MOST_NAME_CHARACTERS: usize = 120;

#[derive(Clone)]
pub struct Dump(PathBuf);

impl Dump {
    pub fn new(folder: PathBuf) -> Self {
        Self(folder)
    }

    /// The file's name has the kernel's, and a hash that keeps kernels of one name or one long prefix apart.
    pub fn write(&self, kernel: &CpuKernel, suffix: &str, contents: &[u8]) {
        let name = &kernel.info().name;
        let hash = kernel.image.ptx_key().with(name).to_string();
        let path = self.0.join(format!("{name:.MOST_NAME_CHARACTERS$}-{hash:.8}.{suffix}"));
        if let Err(error) = fs::create_dir_all(&self.0).and_then(|()| fs::write(&path, contents)) {
            report(format_args!("WARPLOOM_DUMP: cannot write {}: {error}", path.display()));
        }
    }
}
