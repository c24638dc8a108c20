//! Where Warploom may write.

use std::fs::DirBuilder;
use std::io::{self, Write};
use std::os::unix::fs::{DirBuilderExt, MetadataExt};
use std::path::{Path, PathBuf};

/// Warploom's folder under an XDG base directory, whose default is `in_home`.
pub(crate) fn xdg(variable: &str, in_home: &str) -> Option<PathBuf> {
    let absolute = |name| std::env::var_os(name).map(PathBuf::from).filter(|path| path.is_absolute());
    Some(absolute(variable).or_else(|| Some(absolute("HOME")?.join(in_home)))?.join("warploom"))
}

/// A folder under the temporary directory that only this user can write, for those without a usable home.
pub(crate) fn private_temporary() -> io::Result<PathBuf> {
    // SAFETY: `geteuid` has no preconditions.
    let user = unsafe { libc::geteuid() };
    let folder = std::path::absolute(std::env::temp_dir())?.join(format!("warploom-{user}"));
    DirBuilder::new().recursive(true).mode(0o700).create(&folder)?;
    let found = folder.symlink_metadata()?;
    if !found.is_dir() || found.uid() != user || found.mode() & 0o022 != 0 {
        return Err(io::Error::other(format!("other users can write to {}", folder.display())));
    }
    Ok(folder)
}

/// Writes a file so that a reader sees all of it or none of it.
pub(crate) fn write_by_rename(folder: &Path, name: &str, parts: &[&[u8]]) -> io::Result<()> {
    std::fs::create_dir_all(folder)?;
    let mut file = tempfile::NamedTempFile::new_in(folder)?;
    parts.iter().try_for_each(|part| file.write_all(part))?;
    file.persist(folder.join(name))?;
    Ok(())
}
