//! Finds NVIDIA's `libcuda.so.1`. By that name alone, the dynamic loader may well find Warploom.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::path::PathBuf;

use libloading::os::unix::Library;

/// Libraries that are installed beside the driver, and that Warploom never stands in for.
const NEIGHBOURS: [&str; 2] = ["libnvidia-ptxjitcompiler.so.1", "libnvidia-ml.so.1"];

/// Exported by every version of Warploom's own library.
const OWN_SYMBOL: &CStr = c"warploomListDevices";

/// The installed drivers, in the dynamic loader's order of preference.
pub fn candidates() -> impl Iterator<Item = Library> {
    NEIGHBOURS.into_iter().filter_map(|neighbour| {
        // SAFETY: the file is the system's driver or Warploom's library, and either may be loaded at any time.
        let driver = unsafe { Library::new(folder_of(neighbour)?.join("libcuda.so.1")) }.ok()?;
        // SAFETY: the symbol is not used.
        unsafe { driver.get::<*const ()>(OWN_SYMBOL) }.is_err().then_some(driver)
    })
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
