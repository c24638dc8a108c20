//! The embedded shared library, which programs load.

use std::fs;
use std::path::PathBuf;

use warploom_toolchain::store::{LIBRARY_FILE, LIBRARY_FOLDER, LIBRARY_ITEM};
use warploom_toolchain::{Context, Key, Result, Store};

/// The names by which programs open CUDA's libraries while they run.
#[rustfmt::skip]
const ALIASES: [&str; 16] = [
    "libcuda.so", "libcuda.so.1", "libnvrtc.so", "libnvrtc.so.12", "libnvrtc.so.13",
    "libcublas.so", "libcublas.so.12", "libcublas.so.13", "libcublasLt.so", "libcublasLt.so.12", "libcublasLt.so.13",
    "libcufft.so", "libcufft.so.11", "libcufft.so.12", "libcurand.so", "libcurand.so.10",
];

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));

/// The library's absolute path. It is written there on first use.
pub fn unpack() -> Result<PathBuf> {
    let item = Store::open().item(LIBRARY_ITEM, Key::new(env!("LIBRARY_HASH")), |item| {
        let folder = item.join(LIBRARY_FOLDER);
        let link = |alias| std::os::unix::fs::symlink(LIBRARY_FILE, folder.join(alias));
        let written = fs::create_dir(&folder).and_then(|()| fs::write(folder.join(LIBRARY_FILE), BYTES));
        written.and_then(|()| ALIASES.into_iter().try_for_each(link)).on_path("write to", &folder)
    })?;
    Ok(item.join(LIBRARY_FOLDER).join(LIBRARY_FILE))
}
