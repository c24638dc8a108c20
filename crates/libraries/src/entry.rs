//! The C boundary: why a call fails, and how that becomes a status of its library and a line for the user.

use std::collections::BTreeSet;
use std::panic::{AssertUnwindSafe, catch_unwind};

use parking_lot::Mutex;
use warploom_cuda::library::{self as cuda, Out};
use warploom_runtime::calls::{self, Cause};
use warploom_runtime::report;

pub type Result<T = ()> = std::result::Result<T, Refusal>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    BadHandle,
    BadValue,
    BadSize,
    BadType,
    Misaligned,
    Unsupported,
    NoDevice,
    NoMemory,
    CopyFailed,
    /// CUDA has refused the work, or an earlier kernel has faulted.
    NotRun,
    Panic,
    /// The status of NVIDIA's own library.
    Vendor(i32),
}

pub struct Refusal {
    pub reason: Reason,
    /// Absent where CUDA has already given it.
    pub cause: Option<Cause>,
}

impl Reason {
    pub fn because(self, text: impl Into<String>) -> Refusal {
        Refusal { reason: self, cause: Some(Cause::new(text)) }
    }

    pub fn unless(self, rule: bool, text: impl FnOnce() -> String) -> Result {
        if rule { Ok(()) } else { Err(self.because(text())) }
    }
}

impl From<Reason> for Refusal {
    fn from(reason: Reason) -> Self {
        Self { reason, cause: None }
    }
}

impl From<cuda::Status> for Refusal {
    fn from(status: cuda::Status) -> Self {
        match status {
            cuda::cudaErrorNoDevice => Reason::NoDevice.into(),
            cuda::cudaErrorMemoryAllocation => Reason::NoMemory.into(),
            cuda::cudaErrorInvalidResourceHandle => Reason::NotRun.because("its stream was destroyed or never created"),
            _ => Reason::NotRun.into(),
        }
    }
}

/// For a part of the library that Warploom leaves out.
pub fn unsupported(what: impl std::fmt::Display) -> Refusal {
    Reason::Unsupported.because(format!("Warploom does not provide {what}"))
}

pub fn bad_handle(what: &str) -> Refusal {
    Reason::BadHandle.because(format!("the {what} was destroyed or never created"))
}

pub fn give<T>(place: Out<T>, value: T) -> Result {
    give_with(place, || Ok(value))
}

/// Makes nothing unless there is a place for it.
pub fn give_with<T>(place: Out<T>, make: impl FnOnce() -> Result<T>) -> Result {
    Reason::BadValue.unless(!place.is_null(), || "the place for the result is a null pointer".into())?;
    make().map(|value| place.offer(value))
}

/// The part of a version that a `libraryPropertyType` names.
pub fn version_part(version: [i32; 3], property: u32) -> Result<i32> {
    version.get(property as usize).copied().ok_or_else(|| Reason::BadValue.because("there is no such property"))
}

/// Its texts end in a NUL.
#[derive(Clone, Copy)]
pub struct Status {
    pub code: i32,
    pub name: &'static str,
    pub description: &'static str,
}

/// Defines the statuses of a table that the headers include too.
macro_rules! statuses {
    ($(WARPLOOM_STATUS($name:ident, $code:literal, $description:literal))*) => {
        $(const $name: $crate::entry::Status = $crate::entry::Status {
            code: $code,
            name: concat!(stringify!($name), "\0"),
            description: concat!($description, "\0"),
        };)*
        const STATUSES: &[$crate::entry::Status] = &[$($name),*];
    };
}

pub struct Library {
    pub statuses: &'static [Status],
    pub status_for: fn(Reason) -> Status,
}

impl Library {
    pub fn status(&self, code: i32) -> Option<Status> {
        self.statuses.iter().copied().find(|status| status.code == code)
    }

    #[inline(never)]
    pub fn enter(&self, name: &'static str, body: &mut dyn FnMut() -> Result) -> i32 {
        let _call = calls::begin();
        let Err(Refusal { reason, cause }) = catch_unwind(AssertUnwindSafe(body)).unwrap_or(Err(Reason::Panic.into()))
        else {
            return 0;
        };
        let name = name.trim_end_matches("_v2");
        cause.into_iter().for_each(|cause| tell(name, cause));
        let own = if let Reason::Vendor(code) = reason { self.status(code) } else { None };
        let status = own.unwrap_or_else(|| (self.status_for)(reason));
        calls::failed(|| [name, status.name, status.description].map(|text| text.trim_end_matches('\0')));
        status.code
    }
}

/// Many programs never look at a status. A loop that repeats a mistake still gives one line.
fn tell(call: &'static str, cause: Cause) {
    static TOLD: Mutex<BTreeSet<&str>> = Mutex::new(BTreeSet::new());
    if calls::watcher().is_some() {
        calls::explain(|| cause);
    } else if TOLD.lock().insert(call) {
        report(format_args!("{call} failed: {}", cause.text));
    }
}

/// Exports functions of a library. Each body gives a [`Result`], and may use `unsafe` for what the program promises.
macro_rules! entries {
    ($library:path; $(fn $name:ident($($parameter:ident: $type:ty),*) => $body:expr;)*) => {$(
        #[unsafe(no_mangle)]
        unsafe extern "C" fn $name($($parameter: $type),*) -> i32 {
            let mut body = Some(move || -> $crate::entry::Result { $body });
            $library.enter(stringify!($name), &mut || body.take().map_or(Ok(()), |body| body()))
        }
    )*};
}

pub(crate) use {entries, statuses};
