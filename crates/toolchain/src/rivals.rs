//! Finds the files that a compiler might read in place of those that it did read: a new `a/x.h` hides `b/x.h`.
//!
//! The order of the search is not known here, so every namesake in a searched folder counts.

use std::collections::{BTreeSet, HashSet};
use std::ffi::{OsStr, OsString};
use std::fs;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use crate::store;

/// As in `#include <a/b/c/x.h>`.
const MOST_SUBFOLDERS: u32 = 3;
/// Only packages write under these, and listing it would slow every run.
const SYSTEM_ROOTS: [&str; 3] = ["/usr/include", "/usr/lib", "/lib"];
const FOLDER_FLAGS: [&str; 4] = ["-I", "-isystem", "-iquote", "-L"];

/// The folders that flags, each joined with its value, add to a search. Each ends with a slash, as those in a list of
/// [sources](crate::Cache::put_derived) must.
pub fn searched_folders<'a>(flags: impl IntoIterator<Item = &'a OsStr>) -> Vec<PathBuf> {
    let value = |flag: &'a OsStr| FOLDER_FLAGS.iter().find_map(|name| flag.as_bytes().strip_prefix(name.as_bytes()));
    flags.into_iter().filter_map(value).map(|folder| Path::new(".").join(OsStr::from_bytes(folder)).join("")).collect()
}

/// The namesakes of `files` that lie beside one of them, or in one of the `listed` folders.
pub(crate) fn find(files: &[&Path], listed: Vec<&Path>) -> BTreeSet<PathBuf> {
    let parents = BTreeSet::from_iter(files.iter().filter_map(|file| Some(file.parent()?.as_os_str())));
    let names = Names {
        files: files.iter().filter_map(|file| file.file_name()).flat_map(with_twin).collect(),
        folders: parents.iter().flat_map(|parent| Path::new(parent).iter()).collect(),
    };
    let mut found = BTreeSet::new();
    for folder in BTreeSet::from_iter(parents.iter().map(Path::new).chain(listed).filter(|folder| is_users(folder))) {
        names.search(&Path::new(".").join(folder), MOST_SUBFOLDERS, &mut found);
    }
    found
}

pub(crate) fn is_users(path: &Path) -> bool {
    !is_system(path) && !store::holds(path)
}

fn is_system(path: &Path) -> bool {
    SYSTEM_ROOTS.iter().any(|root| path.starts_with(root))
}

/// `-lf` takes `libf.so` or `libf.a`.
fn with_twin(name: &OsStr) -> impl Iterator<Item = OsString> {
    let is_library = Path::new(name).extension().is_some_and(|extension| extension == "a" || extension == "so");
    let twins = ["a", "so"].into_iter().filter(move |_| is_library);
    twins.map(move |extension| Path::new(name).with_extension(extension).into()).chain([name.to_owned()])
}

struct Names<'a> {
    files: HashSet<OsString>,
    folders: HashSet<&'a OsStr>,
}

impl Names<'_> {
    fn search(&self, folder: &Path, depth: u32, found: &mut BTreeSet<PathBuf>) {
        for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
            let name = entry.file_name();
            if self.files.contains(&name) && entry.path().is_file() {
                found.insert(entry.path());
            } else if depth > 0 && self.folders.contains(&*name) && !is_system(&entry.path()) {
                self.search(&entry.path(), depth - 1, found);
            }
        }
    }
}
