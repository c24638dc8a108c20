//! nvJitLink, which links as the driver does but needs no device. Mistakes show when the result is loaded.

use std::ffi::{CStr, c_char};
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;

use super::image::read;
use super::link::Link;
use crate::api::nvrtc::{VERSION, exports};
use crate::entry::Out;
use crate::error::Status;
use crate::handles::{Handle, Handles};

enum Failure {
    InvalidInput = 3,
    Internal = 6,
}

impl From<Status> for Failure {
    fn from(_: Status) -> Self {
        Self::InvalidInput
    }
}

type Result<T = ()> = std::result::Result<T, Failure>;

static LINKS: Handles<Mutex<Link>> = Handles::new();

/// # Safety
/// `to` is null, or has room for the text and its NUL.
unsafe fn give(text: &CStr, to: *mut u8) -> Result {
    // SAFETY: the caller guarantees the room.
    let copy = || _ = unsafe { super::write_text(to, usize::MAX, &text.to_string_lossy()) };
    (!to.is_null()).then(copy).ok_or(Failure::InvalidInput)
}

// Options, kinds of input and names follow some of these parameters, and change nothing.
exports! {
    fn nvJitLinkVersion(major: Out<i32>, minor: Out<i32>) {
        Ok(major.set(VERSION[0]).and(minor.set(VERSION[1]))?)
    }

    fn nvJitLinkCreate(link: Out<Handle>) {
        Ok(link.set_with(|| Ok(LINKS.insert(Mutex::default())))?)
    }

    fn nvJitLinkDestroy(link: Option<&mut Handle>) {
        Ok(LINKS.remove(link.map_or(Handle::NULL, |place| std::mem::replace(place, Handle::NULL))).map(drop)?)
    }

    fn nvJitLinkAddData(link: Handle, _kind: u32, image: *const u8, size: usize) {
        // SAFETY: the program gives `size` bytes.
        Ok(unsafe { LINKS.get(link)?.lock().add_bytes(image, size) }?)
    }

    fn nvJitLinkAddFile(link: Handle, _kind: u32, path: *const c_char) {
        // SAFETY: the program gives a C string.
        Ok(LINKS.get(link)?.lock().add(&unsafe { read(path) }?)?)
    }

    fn nvJitLinkComplete(link: Handle) {
        Ok(LINKS.get(link)?.lock().complete()?)
    }
}

/// Exports a function for the size of a text, with its NUL, and one that copies it.
macro_rules! results {
    ($($size:ident, $copy:ident: $text:expr;)*) => {$(exports! {
        fn $size(link: Handle, size: Out<usize>) {
            Ok(size.set($text(&LINKS.get(link)?.lock()).count_bytes() + 1)?)
        }

        fn $copy(link: Handle, to: *mut u8) {
            // SAFETY: the program gives the room.
            unsafe { give($text(&LINKS.get(link)?.lock()), to) }
        }
    })*};
}

fn log(_: &Link) -> &CStr {
    c""
}

results! {
    nvJitLinkGetLinkedCubinSize, nvJitLinkGetLinkedCubin: Link::output;
    nvJitLinkGetLinkedPtxSize, nvJitLinkGetLinkedPtx: Link::output;
    nvJitLinkGetErrorLogSize, nvJitLinkGetErrorLog: log;
    nvJitLinkGetInfoLogSize, nvJitLinkGetInfoLog: log;
}
