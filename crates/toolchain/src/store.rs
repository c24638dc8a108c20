//! Unpacked files: the library, the headers, and what clang makes of them once.
//!
//! Each item is a folder named by a hash of what went into it. It appears by rename and never changes, so versions
//! of Warploom live side by side, and a built program keeps the library that it was linked with.

use std::fs::{self, File};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::{Context, Key, Result, folders, stamp};

/// The file name of the shared library.
pub const LIBRARY_FILE: &str = "libwarploom.so";
/// The item that holds the library, in its folder [`LIBRARY_FOLDER`].
pub const LIBRARY_ITEM: &str = "runtime";
pub const LIBRARY_FOLDER: &str = "lib64";

#[derive(Clone, Debug)]
pub struct Store {
    /// In order of preference.
    roots: Vec<PathBuf>,
}

impl Store {
    /// The store that this library was unpacked into, then the one under `XDG_DATA_HOME`.
    /// A program may run with another `HOME` than the one that Warploom was set up in.
    pub fn open() -> Self {
        let own = stamp::own_file().and_then(|file| root_around(&file));
        Self { roots: own.into_iter().chain(folders::xdg("XDG_DATA_HOME", ".local/share")).collect() }
    }

    /// The folder of an item. If it does not exist yet, `fill` writes its files into the folder that it is given.
    pub fn item(&self, name: &str, key: Key, fill: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
        let name = format!("{name}-{key}");
        if let Some(found) = self.roots.iter().map(|root| root.join(&name)).find(|folder| folder.is_dir()) {
            return Ok(found);
        }
        let root = match self.roots.iter().find(|root| is_writable(root)) {
            Some(root) => root.clone(),
            None => folders::private_temporary().context("find a folder to unpack into (set XDG_DATA_HOME)")?,
        };
        let folder = root.join(&name);
        // Runs that start together wait for one of them to do the work. The rename is safe without the lock.
        let lock_path = root.join(format!(".{name}.lock"));
        let _lock = File::create(&lock_path).inspect(|lock| _ = lock.lock());
        let created = if folder.is_dir() { Ok(()) } else { create(&root, &folder, fill) };
        _ = fs::remove_file(lock_path);
        created.map(|()| folder)
    }
}

/// Whether a file lies in an item of any store. A program may have been built with another one than today's.
pub fn holds(file: &Path) -> bool {
    let is_key = |text: &str| text.len() == 32 && text.bytes().all(|digit| digit.is_ascii_hexdigit());
    let is_in_store = |item: &&Path| {
        item.parent().and_then(Path::file_name).is_some_and(|root| root.as_encoded_bytes().starts_with(b"warploom"))
    };
    file.ancestors().filter(is_in_store).any(|item| item.to_string_lossy().rsplit('-').next().is_some_and(is_key))
}

fn create(root: &Path, folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let readable = fs::Permissions::from_mode(0o755);
    let draft = tempfile::Builder::new().permissions(readable).tempdir_in(root).on_path("write to", root)?;
    fill(draft.path())?;
    match fs::rename(draft.path(), folder) {
        Err(_) if folder.is_dir() => Ok(()),
        renamed => renamed.on_path("create", folder),
    }
}

fn is_writable(root: &Path) -> bool {
    fs::create_dir_all(root).is_ok() && tempfile::tempfile_in(root).is_ok()
}

fn root_around(library: &Path) -> Option<PathBuf> {
    let item = library.parent().filter(|folder| folder.ends_with(LIBRARY_FOLDER))?.parent()?;
    item.file_name()?.to_str()?.strip_prefix(LIBRARY_ITEM)?.strip_prefix('-')?;
    item.parent().map(Path::to_owned)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;
    use crate::Error;

    #[test]
    fn an_item_is_made_once_and_a_failure_leaves_nothing() {
        let root = tempfile::tempdir().unwrap();
        let (store, key) = (Store { roots: vec![root.path().into()] }, Key::new("test"));
        assert!(store.item("item", key, |_| Err(Error::NoClang)).is_err());
        assert_eq!(fs::read_dir(root.path()).unwrap().count(), 0);

        let fills = AtomicU32::new(0);
        let fill = |folder: &Path| {
            fills.fetch_add(1, Ordering::Relaxed);
            fs::write(folder.join("file"), "text").context("write")
        };
        std::thread::scope(|scope| {
            for _ in 0..8 {
                scope.spawn(|| assert!(store.item("item", key, fill).unwrap().join("file").is_file()));
            }
        });
        assert_eq!(fills.into_inner(), 1);
    }

    #[test]
    fn only_an_unpacked_library_names_a_store() {
        assert_eq!(root_around(Path::new("/d/warploom/runtime-1f/lib64/libwarploom.so")), Some("/d/warploom".into()));
        assert_eq!(root_around(Path::new("/usr/lib64/libwarploom.so")), None);
    }
}
