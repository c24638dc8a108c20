//! Unpacked files: the library, the headers, and what clang makes of them once.
//!
//! Each item is a folder named by a hash of what went into it. It appears by rename and never changes, so versions
//! of Warploom live side by side, and a built program keeps the library that it was linked with.
//! What has not been used for a month goes when something new is unpacked.

use std::fs::{self, File};
use std::io::Write;
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::time::Duration;

use tempfile::TempDir;

use crate::{Claim, Context, Error, Key, Result, cache, folders, stamp};

/// The file name of the shared library.
pub const LIBRARY_FILE: &str = "libwarploom.so";
/// The item that holds the library, in its folder [`LIBRARY_FOLDER`].
pub const LIBRARY_ITEM: &str = "runtime";
pub const LIBRARY_FOLDER: &str = "lib64";

const KEPT_UNUSED: Duration = Duration::from_secs(30 * 24 * 60 * 60);

#[derive(Clone, Debug)]
pub struct Store {
    /// In order of preference.
    roots: Vec<PathBuf>,
}

impl Store {
    /// The store that this library was unpacked into, then the one under `XDG_DATA_HOME`.
    /// A program may run with another `HOME` than the one that Warploom was set up in.
    pub fn open() -> Self {
        let own = stamp::own_file().and_then(|file| item_around(&file)).inspect(|item| note_use(item));
        let in_home = folders::xdg("XDG_DATA_HOME", ".local/share").filter(|root| folders::allows_execution(root));
        Self { roots: own.as_deref().and_then(Path::parent).map(Path::to_owned).into_iter().chain(in_home).collect() }
    }

    /// The folder of an item. If it does not exist yet, `fill` writes its files into the folder that it is given.
    pub fn item(&self, name: &str, key: Key, fill: impl Fn(&Path) -> Result<()>) -> Result<PathBuf> {
        let name = format!("{name}-{key}");
        if let Some(found) = self.roots.iter().map(|root| root.join(&name)).find(|folder| is_item(folder)) {
            note_use(&found);
            return Ok(found);
        }
        self.in_usable_root(|root| {
            let folder = root.join(&name);
            let _claim = (!is_item(&folder)).then(|| Claim::take_or_wait(root.join(format!(".{name}.lock"))));
            if !is_item(&folder) {
                create(root, &folder, &fill)?;
                sweep(root, &folder);
            }
            note_use(&folder);
            Ok(folder)
        })
    }

    /// A private folder beside the items, which goes when it is dropped.
    pub fn temporary_folder(&self) -> Result<TempDir> {
        self.in_usable_root(|root| temporary_in(root, 0o700))
    }

    /// Turns to the temporary directory if no root can be written, or the disk or the user's quota runs out.
    fn in_usable_root<T>(&self, write: impl Fn(&Path) -> Result<T>) -> Result<T> {
        match self.roots.iter().find(|root| is_writable(root)).map(|root| write(root)) {
            // clang writes some items, and a full disk is then its error.
            None | Some(Err(Error::Io { .. } | Error::Compile { .. })) => {
                write(&folders::private_temporary().context("find a folder to unpack into (set XDG_DATA_HOME)")?)
            }
            Some(outcome) => outcome,
        }
    }
}

/// Whether a file lies in an item of any store. A program may have been built with another one than today's.
pub fn holds(file: &Path) -> bool {
    let is_in_store = |item: &&Path| {
        item.parent().and_then(Path::file_name).is_some_and(|root| root.as_encoded_bytes().starts_with(b"warploom"))
    };
    file.ancestors().filter(is_in_store).any(|item| kind_of(item).is_some())
}

/// The name of an item without its key.
fn kind_of(item: &Path) -> Option<&str> {
    let (kind, key) = item.file_name()?.to_str()?.rsplit_once('-')?;
    (key.len() == 32 && key.bytes().all(|digit| digit.is_ascii_hexdigit())).then_some(kind)
}

/// A link is only what is left of one.
fn is_item(folder: &Path) -> bool {
    folder.symlink_metadata().is_ok_and(|found| found.is_dir() && folders::is_trusted(&found))
}

fn note_use(item: &Path) {
    _ = File::open(item).and_then(|folder| cache::note_use(&folder));
}

fn temporary_in(root: &Path, mode: u32) -> Result<TempDir> {
    tempfile::Builder::new().permissions(fs::Permissions::from_mode(mode)).tempdir_in(root).on_path("write to", root)
}

fn create(root: &Path, folder: &Path, fill: impl FnOnce(&Path) -> Result<()>) -> Result<()> {
    let draft = temporary_in(root, 0o755)?;
    fill(draft.path())?;
    if !is_item(folder) {
        discard(root, folder);
    }
    match fs::rename(draft.path(), folder) {
        Err(_) if is_item(folder) => Ok(()),
        renamed => renamed.on_path("create", folder),
    }
}

/// Nobody ever sees a part of what goes.
fn discard(root: &Path, path: &Path) {
    _ = temporary_in(root, 0o700).map(|bin| fs::rename(path, bin.path().join("old")));
}

/// Removes the items that have long been unused, and what killed runs have left. Executables name the item of their
/// library, so an old library goes only for a link to a new one, which runs them too.
fn sweep(root: &Path, new: &Path) {
    let is_library = |item: &Path| kind_of(item) == Some(LIBRARY_ITEM);
    for entry in fs::read_dir(root).into_iter().flatten().flatten() {
        let (path, changed) = (entry.path(), entry.metadata().and_then(|found| found.modified()));
        let is_old = changed.is_ok_and(|time| time.elapsed().is_ok_and(|age| age > KEPT_UNUSED));
        if is_library(&path) {
            if is_library(new) && (is_old || path.is_symlink()) {
                discard(root, &path);
                _ = std::os::unix::fs::symlink(new.strip_prefix(root).unwrap_or(new), path);
            }
        } else if is_old && (kind_of(&path).is_some() || entry.file_name().as_encoded_bytes().starts_with(b".")) {
            discard(root, &path);
        }
    }
}

/// A full disk still has room for an empty file.
fn is_writable(root: &Path) -> bool {
    tempfile::tempfile_in(root).and_then(|mut file| file.write_all(b"?")).is_ok()
}

fn item_around(library: &Path) -> Option<PathBuf> {
    let item = library.parent().filter(|folder| folder.ends_with(LIBRARY_FOLDER))?.parent()?;
    item.file_name()?.to_str()?.strip_prefix(LIBRARY_ITEM)?.strip_prefix('-')?;
    Some(item.to_owned())
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};

    use super::*;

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
    fn unused_items_go_and_an_old_library_leads_to_the_new_one() {
        let root = tempfile::tempdir().unwrap();
        let store = Store { roots: vec![root.path().into()] };
        let make = |name, text: &str| {
            store.item(name, Key::new(text), |folder| fs::write(folder.join("file"), text).context("write")).unwrap()
        };
        let [library, unused, used] = [(LIBRARY_ITEM, "old"), ("a", "old"), ("b", "old")].map(|it| make(it.0, it.1));
        let (draft, strangers) = (store.temporary_folder().unwrap().keep(), root.path().join("notes"));
        fs::write(&strangers, "").unwrap();
        for path in [&library, &unused, &used, &draft, &strangers] {
            File::open(path).unwrap().set_modified(std::time::SystemTime::now() - 2 * KEPT_UNUSED).unwrap();
        }
        make("b", "old");
        make(LIBRARY_ITEM, "new");
        assert_eq!([unused, used, draft, strangers].map(|path| path.exists()), [false, true, false, true]);
        assert_eq!(fs::read(library.join("file")).unwrap(), b"new");
        assert_eq!(fs::read(make(LIBRARY_ITEM, "old").join("file")).unwrap(), b"old");
    }

    #[test]
    fn only_an_unpacked_library_names_a_store() {
        assert_eq!(item_around(Path::new("/d/runtime-1f/lib64/libwarploom.so")), Some("/d/runtime-1f".into()));
        assert_eq!(item_around(Path::new("/usr/lib64/libwarploom.so")), None);
    }
}
