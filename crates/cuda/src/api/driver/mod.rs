//! The driver API, as `cuda.h` declares it. It shares the runtime API's handles and state, and most error codes.

mod absent;
mod context;
mod graph;
mod image;
mod kernel;
mod legacy;
mod library;
mod link;
mod memory;
mod module;
mod nvjitlink;
mod references;
mod texture;
mod twins;
mod virtual_memory;

use std::ffi::{CStr, c_char};

pub use self::module::forget_modules;
use crate::error::*;

/// Makes attributes that export a function through a caller, under its name with each of the suffixes.
/// `$d` is a dollar sign, for the macros that this one defines.
macro_rules! exporters {
    ($d:tt $($attribute:ident: $caller:ident [$($suffix:literal),*];)*) => {$(
        macro_rules! $attribute {
            (
                $d(#[$d meta:meta])*
                $d visibility:vis $d($d word:ident)+ ($d($d parameters:tt)*) -> Result $d body:block
            ) => {
                $d(#[$d meta])* $d visibility $d($d word)+ ($d($d parameters)*) -> Result $d body
                $($crate::entry::entry!(@export $suffix, $caller, $d($d word)+ ($d($d parameters)*));)*
            };
        }
        pub(crate) use $attribute;
    )*};
}

// Bindings for other languages ask for a function by the name of its second version, where NVIDIA has made one.
exporters! { $
    at_any_time: call_driver [""];
    initialised: call_initialised [""];
    initialised_v2: call_initialised ["", "_v2"];
    in_context: call_in_context [""];
    in_context_v2: call_in_context ["", "_v2"];
    in_context_v3: call_in_context ["", "_v2", "_v3"];
}

/// # Safety
/// `text` is null or a C string that outlives `'a`.
unsafe fn text<'a>(text: *const c_char) -> Result<&'a CStr> {
    // SAFETY: the caller guarantees the string.
    require(!text.is_null()).map(|()| unsafe { CStr::from_ptr(text) })
}

/// Copies as much of `text` as fits with a NUL, and gives the number of bytes that it wrote.
///
/// # Safety
/// `to` has room for `room` bytes.
unsafe fn write_text(to: *mut u8, room: usize, text: &str) -> usize {
    let Some(most) = room.checked_sub(1) else { return 0 };
    let kept = [&text.as_bytes()[..text.floor_char_boundary(most)], b"\0"].concat();
    // SAFETY: the caller guarantees the room.
    unsafe { to.copy_from_nonoverlapping(kept.as_ptr(), kept.len()) };
    kept.len()
}
