//! Tells whether files have changed, without reading them.

use std::ffi::{CStr, OsStr, OsString};
use std::io;
use std::os::unix::ffi::{OsStrExt, OsStringExt};
use std::os::unix::fs::MetadataExt;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::time::{Duration, SystemTime};

use crate::Key;

/// The state of one file. It includes the inode's change time, which no program can set back.
pub(crate) struct Stamp {
    pub(crate) key: Key,
    pub(crate) changed: SystemTime,
}

impl Stamp {
    pub(crate) fn of(path: &Path) -> io::Result<Self> {
        let file = path.metadata()?;
        let changed = Duration::new(file.ctime() as u64, file.ctime_nsec() as u32);
        let fields = [file.ino(), file.len(), changed.as_nanos() as u64].map(u64::to_le_bytes);
        Ok(Self { key: Key::new("stamp").with(fields.as_flattened()), changed: SystemTime::UNIX_EPOCH + changed })
    }
}

/// The library or executable that holds this code.
pub(crate) fn own_file() -> Option<PathBuf> {
    let own = loaded_object(own_file as *const libc::c_void)?;
    // SAFETY: `getauxval` has no preconditions.
    let executable = loaded_object(unsafe { libc::getauxval(libc::AT_PHDR) } as *const libc::c_void)?;
    if own.dli_fbase == executable.dli_fbase {
        return std::env::current_exe().ok();
    }
    // SAFETY: the loader keeps the name for as long as this code is loaded.
    let name = unsafe { CStr::from_ptr(own.dli_fname) };
    Path::new(OsStr::from_bytes(name.to_bytes())).canonicalize().ok()
}

fn loaded_object(address: *const libc::c_void) -> Option<libc::Dl_info> {
    let mut found = std::mem::MaybeUninit::uninit();
    // SAFETY: `dladdr` takes any address, and fills `found` when it returns non-zero.
    unsafe { (libc::dladdr(address, found.as_mut_ptr()) != 0).then(|| found.assume_init()) }
}

/// Differs between any two builds of Warploom. It belongs in the key of whatever Warploom's own code generates.
pub fn build_identity() -> Key {
    static IDENTITY: LazyLock<Key> = LazyLock::new(|| match own_file().map(|file| Stamp::of(&file)) {
        Some(Ok(stamp)) => stamp.key,
        // The file was deleted after it was loaded: share results with nobody.
        _ => Key::new("unknown build").with(format!("{:?} {}", SystemTime::now(), std::process::id())),
    });
    *IDENTITY
}

/// The prerequisites of the first rule in a Makefile that clang wrote for `-MD`.
pub fn parse_dependency_file(text: &[u8]) -> Vec<PathBuf> {
    let mut words = vec![Vec::new()];
    let mut rest = text;
    loop {
        let (literal, length) = match rest {
            [] | [b'\n', ..] => break,
            [b'\\', b'\n', ..] => (None, 2),
            [b' ', ..] => (None, 1),
            [b'\\', byte @ (b' ' | b'#'), ..] | [b'$', byte @ b'$', ..] => (Some(*byte), 2),
            [byte, ..] => (Some(*byte), 1),
        };
        match (literal, words.last_mut()) {
            (Some(byte), Some(word)) => word.push(byte),
            _ => words.push(Vec::new()),
        }
        rest = &rest[length..];
    }
    let prerequisites = words.into_iter().skip_while(|word| !word.ends_with(b":")).skip(1);
    prerequisites.filter(|word| !word.is_empty()).map(|word| OsString::from_vec(word).into()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn dependency_files_keep_spaces_and_accents() {
        let text = "my\\ out.o: a\\ b/é.cu \\\n  /usr/include/stdio.h c$$\\#.h\n\nc.h:\n";
        let expected = ["a b/é.cu", "/usr/include/stdio.h", "c$#.h"].map(PathBuf::from);
        assert_eq!(parse_dependency_file(text.as_bytes()), expected);
    }
}
