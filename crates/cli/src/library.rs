//! The embedded shared library, which programs load.

use std::fs;
use std::path::PathBuf;

use warploom_toolchain::store::{LIBRARY_FILE, LIBRARY_FOLDER, LIBRARY_ITEM};
use warploom_toolchain::{Context, Key, Result, Store};

static BYTES: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/library"));

/// The library's absolute path. It is written there on first use.
pub fn unpack() -> Result<PathBuf> {
    let item = Store::open().item(LIBRARY_ITEM, Key::new(env!("LIBRARY_HASH")), |item| {
        let folder = item.join(LIBRARY_FOLDER);
        fs::create_dir(&folder).and_then(|()| fs::write(folder.join(LIBRARY_FILE), BYTES)).on_path("write to", &folder)
    })?;
    Ok(item.join(LIBRARY_FOLDER).join(LIBRARY_FILE))
}
