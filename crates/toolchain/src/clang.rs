//! Finds a clang that is new enough.

use std::fs;
use std::path::{Path, PathBuf};

use crate::process::Command;
use crate::stamp::Stamp;
use crate::{Context, Error, Key, Result, Store};

/// Older versions misread the LLVM IR that the vectoriser writes.
pub(crate) const OLDEST_VERSION: u32 = 22;
/// The search prefers the version that Warploom is tested with.
const NAMES: [&str; 5] = ["clang-22", "clang", "clang-23", "clang-24", "clang-25"];
/// Searched after `PATH`, which a host program may have emptied.
const SYSTEM_FOLDERS: [&str; 2] = ["/usr/local/bin", "/usr/bin"];

#[derive(Clone, Debug)]
pub struct Clang {
    path: PathBuf,
    identity: Key,
}

impl Clang {
    /// The clang that `WARPLOOM_CLANG` names, or else the first usable one. Only its first use starts it.
    pub fn find(store: &Store) -> Result<Self> {
        let Some(name) = std::env::var_os("WARPLOOM_CLANG").filter(|name| !name.is_empty()) else {
            let mut candidates = NAMES.iter().flat_map(|name| on_search_path(Path::new(name)));
            return candidates.find_map(|path| Self::examine(&path, store).ok()).ok_or(Error::NoClang);
        };
        let named = PathBuf::from(name);
        let bare = named.components().count() == 1;
        let path = bare.then(|| on_search_path(&named).next()).flatten().unwrap_or_else(|| named.clone());
        Self::examine(&path, store).map_err(|reason| Error::UnusableClang { path: named, reason })
    }

    /// Changes when clang is replaced or upgraded.
    pub fn identity(&self) -> Key {
        self.identity
    }

    pub fn path(&self) -> &Path {
        &self.path
    }

    pub fn command(&self) -> Command<'_> {
        Command::new(&self.path)
    }

    /// On failure, gives the end of a sentence that says why `path` is of no use.
    fn examine(path: &Path, store: &Store) -> std::result::Result<Self, String> {
        let unreadable = |cause| format!("cannot be read: {cause}");
        let path = std::path::absolute(path).map_err(unreadable)?;
        let identity = Key::new("clang").with(Stamp::of(&path).map_err(unreadable)?.key);
        let clang = Self { path, identity };
        let banner = clang.banner(store).map_err(|failure| format!("does not run ({failure})"))?;
        match major_version(&String::from_utf8_lossy(&banner)) {
            Some(OLDEST_VERSION..) => Ok(clang),
            Some(version) => Err(format!("is clang {version}")),
            None => Err("is not clang".to_owned()),
        }
    }

    fn banner(&self, store: &Store) -> Result<Vec<u8>> {
        const FILE: &str = "version.txt";
        let folder = store.item("clang", self.identity, |folder| {
            fs::write(folder.join(FILE), self.command().arg("--version").run()?.stdout).on_path("write to", folder)
        })?;
        fs::read(folder.join(FILE)).on_path("read from", &folder)
    }
}

pub(crate) fn on_search_path(name: &Path) -> impl Iterator<Item = PathBuf> {
    let listed: Vec<_> = std::env::split_paths(&std::env::var_os("PATH").unwrap_or_default()).collect();
    let folders = listed.into_iter().filter(|folder| folder.is_absolute()).chain(SYSTEM_FOLDERS.map(PathBuf::from));
    folders.map(move |folder| folder.join(name)).filter(|path| path.is_file())
}

fn major_version(banner: &str) -> Option<u32> {
    banner.split_once("clang version ")?.1.split('.').next()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn versions_are_read_from_the_banner() {
        assert_eq!(major_version("Debian clang version 22.1.8 (1~deb12u1)\nTarget: x86_64"), Some(22));
        assert_eq!(major_version("gcc (Debian 12.2.0-14) 12.2.0"), None);
    }
}
