//! Finds NVIDIA's `libcuda.so.1`. By that name alone, the dynamic loader may well find Warploom.

use std::ffi::{CStr, OsStr, c_char};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use libloading::os::unix::Library;
use warploom_toolchain::memory_file;

/// Libraries that are installed beside the driver, and that Warploom never stands in for.
const NEIGHBOURS: [&str; 2] = ["libnvidia-ptxjitcompiler.so.1", "libnvidia-ml.so.1"];

/// Exported by every version of Warploom's own library.
const OWN_SYMBOL: &CStr = c"warploomListDevices";

/// The installed drivers, in the dynamic loader's order of preference.
pub fn candidates() -> impl Iterator<Item = (Library, PathBuf)> {
    NEIGHBOURS.into_iter().filter_map(|neighbour| {
        let path = folder_of(neighbour)?.join("libcuda.so.1");
        // SAFETY: the file is the system's driver or Warploom's library, and either may be loaded at any time.
        let driver = unsafe { Library::new(&path) }.ok()?;
        // SAFETY: the symbol is not used.
        unsafe { driver.get::<*const ()>(OWN_SYMBOL) }.is_err().then_some((driver, path))
    })
}

/// The driver at `path` with fresh state. The dynamic loader loads no file twice, so this is a copy in memory.
pub fn load_again(path: &Path) -> Result<Library, String> {
    let copy =
        std::fs::read(path).and_then(|bytes| memory_file(c"libcuda", &bytes)).map_err(|error| error.to_string())?;
    // SAFETY: it is the driver. Its file stays open, so that no other library gets the same name.
    unsafe { Library::new(format!("/proc/self/fd/{}", copy.into_raw_fd())) }.map_err(|error| error.to_string())
}

/// Where the dynamic loader finds a library, which then stays loaded.
fn folder_of(name: &str) -> Option<PathBuf> {
    let mut folder = [0 as c_char; libc::PATH_MAX as usize];
    // SAFETY: the library is part of the driver, and `dlinfo` writes a path of at most `PATH_MAX` bytes with its NUL.
    unsafe {
        let handle = Library::new(name).ok()?.into_raw();
        let found = libc::dlinfo(handle, libc::RTLD_DI_ORIGIN, folder.as_mut_ptr().cast()) == 0;
        found.then(|| OsStr::from_bytes(CStr::from_ptr(folder.as_ptr()).to_bytes()).into())
    }
}
