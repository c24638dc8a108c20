//! The C boundary: how a function that returns a [`Result`] becomes one that returns a `cudaError_t`.

use std::cell::Cell;
use std::ffi::CStr;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind};

use warploom_runtime::calls;

use crate::context::Context;
use crate::driver_contexts::{self, IN_DRIVER_CALL};
use crate::error::*;

// Neither has a destructor, so both serve calls that are made while the thread or the process ends.
thread_local! {
    pub static LAST_ERROR: Cell<Status> = const { Cell::new(cudaSuccess) };
    /// Whether the call in progress came through a `_ptsz` name.
    pub static PER_THREAD_DEFAULT_STREAM: Cell<bool> = const { Cell::new(false) };
}

/// Exports a function under its own name, or under that name with a suffix and through another caller.
macro_rules! entry {
    ($(#[$meta:meta])* $visibility:vis $($word:ident)+ ($($parameters:tt)*) -> Result $body:block) => {
        $(#[$meta])* $visibility $($word)+ ($($parameters)*) -> Result $body
        $crate::entry::entry!(@export "", call, $($word)+ ($($parameters)*));
    };
    (@export $suffix:literal, $caller:ident, unsafe fn $($signature:tt)*) => {
        $crate::entry::entry!(@export $suffix, $caller, fn $($signature)*);
    };
    (@export $suffix:literal, $caller:ident, fn $name:ident($($parameter:ident: $type:ty),* $(,)?)) => {
        const _: () = {
            #[unsafe(export_name = concat!(stringify!($name), $suffix))]
            #[allow(unused_unsafe)]
            unsafe extern "C" fn exported($($parameter: $type),*) -> $crate::error::Status {
                // SAFETY: the program keeps the rules that CUDA documents for this function.
                let body = || unsafe { $name($($parameter),*) };
                $crate::entry::watched(stringify!($name), || $crate::entry::$caller(body))
            }
        };
    };
}

/// Exports a function that can use the default stream, and its `_ptsz` twin.
macro_rules! streamed_entry {
    ($(#[$meta:meta])* $visibility:vis $($word:ident)+ ($($parameters:tt)*) -> Result $body:block) => {
        $crate::entry::entry!($(#[$meta])* $visibility $($word)+ ($($parameters)*) -> Result $body);
        $crate::entry::entry!(@export "_ptsz", call_per_thread, $($word)+ ($($parameters)*));
    };
}

pub(crate) use {entry, streamed_entry};

/// Lets a checker know if the call fails.
pub fn watched(name: &'static str, call: impl FnOnce() -> Status) -> Status {
    let _call = calls::begin();
    let status = call();
    if !matches!(status, cudaSuccess | cudaErrorNotReady) {
        let text = |text: &'static CStr| text.to_str().unwrap_or_default();
        let status_name = || status.driver_name().filter(|_| !name.contains("cuda")).unwrap_or(status.name());
        calls::failed(|| [name, text(status_name()), text(status.description())]);
    }
    status
}

pub fn call(body: impl FnOnce() -> Result) -> Status {
    match catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(cudaErrorUnknown)) {
        Ok(()) => cudaSuccess,
        Err(cudaErrorNotReady) => cudaErrorNotReady,
        Err(status) => {
            LAST_ERROR.set(status);
            status
        }
    }
}

pub fn call_per_thread(body: impl FnOnce() -> Result) -> Status {
    let before = PER_THREAD_DEFAULT_STREAM.replace(true);
    let status = call(body);
    PER_THREAD_DEFAULT_STREAM.set(before);
    status
}

/// For the driver API, which has no last error, and fewer codes for a bad argument.
pub fn call_driver(body: impl FnOnce() -> Result) -> Status {
    let before = IN_DRIVER_CALL.replace(true);
    let outcome = catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(cudaErrorUnknown));
    IN_DRIVER_CALL.set(before);
    outcome.map_or_else(|status| status.driver_name().map_or(cudaErrorInvalidValue, |_| status), |()| cudaSuccess)
}

pub fn call_initialised(body: impl FnOnce() -> Result) -> Status {
    call_driver(|| if Context::are_opened() { body() } else { Err(cudaErrorInitializationError) })
}

pub fn call_in_context(body: impl FnOnce() -> Result) -> Status {
    call_initialised(|| driver_contexts::device_of(driver_contexts::current()?).and_then(|_| body()))
}

/// Where the program wants a result.
#[repr(transparent)]
pub struct Out<'a, T>(Option<&'a mut MaybeUninit<T>>);

impl<T> Out<'_, T> {
    /// For the library's own calls.
    pub fn to(place: &mut T) -> Out<'_, T>
    where
        T: Copy,
    {
        // SAFETY: both types have one layout, and only whole values are written.
        Out(Some(unsafe { &mut *std::ptr::from_mut(place).cast() }))
    }

    pub fn is_null(&self) -> bool {
        self.0.is_none()
    }

    pub fn set(self, value: T) -> Result {
        self.set_with(|| Ok(value))
    }

    /// Makes nothing unless there is a place for it.
    pub fn set_with(self, make: impl FnOnce() -> Result<T>) -> Result {
        self.0.ok_or(cudaErrorInvalidValue)?.write(make()?);
        Ok(())
    }

    /// For a result that the program may decline.
    pub fn offer(self, value: T) {
        if let Some(place) = self.0 {
            place.write(value);
        }
    }

    pub fn reborrow(&mut self) -> Out<'_, T> {
        Out(self.0.as_deref_mut())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_error_outlives_successes_and_waits() {
        assert_eq!(call(|| Err(cudaErrorInvalidDevice)), cudaErrorInvalidDevice);
        assert_eq!(call(|| Ok(())), cudaSuccess);
        assert_eq!(call(|| Err(cudaErrorNotReady)), cudaErrorNotReady);
        assert_eq!(LAST_ERROR.get(), cudaErrorInvalidDevice);
    }

    #[test]
    fn a_panic_becomes_an_error() {
        assert_eq!(call_per_thread(|| panic!("expected by the test")), cudaErrorUnknown);
        assert!(!PER_THREAD_DEFAULT_STREAM.get());
    }
}
