//! Reads the files that options name. They may be pipes, whose size is not known beforehand.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use anyhow::{Context, Result, ensure};

pub const MOST_TEXT_BYTES: u64 = 16 << 20;
pub const MOST_REPORT_BYTES: u64 = 1 << 30;

pub fn read(path: &Path, limit: u64) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes));
    let length = read.with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(length as u64 <= limit, "{} is larger than the limit of {} MiB", path.display(), limit >> 20);
    Ok(bytes)
}
