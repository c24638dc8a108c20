//! `warploom cache`: shows the cache, or empties it.

use std::fs;
use std::io::ErrorKind;

use anyhow::{Context, Result, bail};
use warploom_toolchain::Cache;

#[derive(clap::Args)]
pub struct Arguments {
    /// Remove all entries. Programs that are running are not disturbed
    #[arg(long)]
    clear: bool,
}

pub fn manage(Arguments { clear }: Arguments) -> Result<()> {
    let cache = Cache::open();
    let folder = cache.folder().context("there is no cache, since no folder can be written; set XDG_CACHE_HOME")?;
    let entries = cache.entries();
    if clear {
        for (path, _) in &entries {
            // A run may have trimmed it away meanwhile.
            if let Some(cause) = fs::remove_file(path).err().filter(|cause| cause.kind() != ErrorKind::NotFound) {
                bail!("cannot remove {}: {cause}", path.display());
            }
        }
    }
    let mebibytes = entries.iter().map(|(_, bytes)| bytes).sum::<u64>() as f64 / f64::from(1 << 20);
    let verb = if clear { "removed" } else { "holds" };
    crate::print(format!("{}: {verb} {} entries, {mebibytes:.1} MiB\n", folder.display(), entries.len()).as_bytes())
}
