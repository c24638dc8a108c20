//! Asks the library which devices there are.

use std::ffi::{CStr, c_char, c_int, c_void};

use anyhow::{Context, Result, ensure};

use crate::library;

type Receive = unsafe extern "C" fn(line: *const c_char, text: *mut c_void);
type ListDevices = unsafe extern "C" fn(receive: Receive, text: *mut c_void) -> c_int;

const CHOICE: &str = "WARPLOOM_DEVICE";

pub fn print() -> Result<()> {
    let choice = std::env::var(CHOICE).ok().filter(|choice| !choice.is_empty());
    crate::print(list(choice.as_deref().unwrap_or("all"))?.as_bytes())
}

/// One line for each device that `choice` selects, or the reason why there is none.
pub fn list(choice: &str) -> Result<String> {
    let path = library::unpack()?;
    let mut text = String::new();
    // SAFETY: this process has no other thread yet. The library is Warploom's own, and its entry has this type.
    let status = unsafe {
        std::env::set_var(CHOICE, choice);
        let library = libloading::Library::new(&path).with_context(|| format!("cannot load {}", path.display()))?;
        library.get::<ListDevices>("warploomListDevices")?(receive, (&raw mut text).cast())
    };
    ensure!(status == 0, "{}", text.trim_end());
    Ok(text)
}

/// # Safety
/// `line` is a C string, and `text` points to a `String` that nothing else is using.
unsafe extern "C" fn receive(line: *const c_char, text: *mut c_void) {
    // SAFETY: the caller guarantees both.
    let (line, text) = unsafe { (CStr::from_ptr(line), &mut *text.cast::<String>()) };
    text.extend([&line.to_string_lossy(), "\n"]);
}
