//! Where Warploom may write, and whose files it may believe.

use std::ffi::CString;
use std::fs::{DirBuilder, Metadata};
use std::io::{self, Write};
use std::os::unix::ffi::OsStrExt;
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Warploom's folder under an XDG base directory, whose default is `in_home`. It is made if it is missing, and left
/// out if others could put code into it.
pub(crate) fn xdg(variable: &str, in_home: &str) -> Option<PathBuf> {
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    let folder = absolute(variable).or_else(|| Some(absolute("HOME")?.join(in_home)))?.join("warploom");
    create(&folder).and_then(|()| folder.metadata()).is_ok_and(|found| is_trusted(&found)).then_some(folder)
}

/// A folder under the temporary directory that only this user can write, for those without a usable home.
pub(crate) fn private_temporary() -> io::Result<PathBuf> {
    let folder = std::path::absolute(std::env::temp_dir())?.join(format!("warploom-{}", identity().0));
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let found = folder.symlink_metadata()?;
    if !found.is_dir() || !is_trusted(&found) {
        return Err(io::Error::other(format!("other users can write to {}", folder.display())));
    }
    Ok(folder)
}

/// Whether only this user and root can change a file or a folder. A group with the user's own number counts as the user.
pub(crate) fn is_trusted(found: &Metadata) -> bool {
    let (user, group) = identity();
    let writable_by_others = if found.gid() == group && group == user { 0o002 } else { 0o022 };
    [user, 0].contains(&found.uid()) && found.mode() & writable_by_others == 0
}

fn identity() -> (u32, u32) {
    // SAFETY: neither call has a precondition.
    unsafe { (libc::geteuid(), libc::getegid()) }
}

/// Whether a library in the folder can be loaded.
pub(crate) fn allows_execution(folder: &Path) -> bool {
    let Ok(name) = CString::new(folder.as_os_str().as_bytes()) else { return false };
    // SAFETY: zeros are a valid record, and `name` is a C string.
    unsafe {
        let mut mount: libc::statvfs = std::mem::zeroed();
        libc::statvfs(name.as_ptr(), &mut mount) == 0 && mount.f_flag & libc::ST_NOEXEC == 0
    }
}

/// Whatever the umask, only this user can write to the new folders.
pub(crate) fn create(folder: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o755).create(folder)
}

/// Writes a file so that a reader sees all of it or none of it.
pub(crate) fn write_by_rename(folder: &Path, name: &str, parts: &[&[u8]]) -> io::Result<()> {
    create(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.persist(folder.join(name))?;
    Ok(())
}
