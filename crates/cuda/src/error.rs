//! `cudaError_t`, and which one each of the runtime's errors becomes.

use std::ffi::CStr;

use warploom_runtime::calls::{self, Cause};
use warploom_runtime::{Error, FaultKind, LaunchError};

pub type Result<T = (), E = Status> = std::result::Result<T, E>;

/// A `cudaError_t`. A program can pass any number as one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(transparent)]
pub struct Status(i32);

macro_rules! errors {
    ($(WARPLOOM_ERROR($name:ident, $code:literal, $description:literal))*) => {
        $(pub const $name: Status = Status($code);)*

        /// Each error with its name and description, which end in a NUL.
        const TEXTS: &[(Status, [&str; 2])] =
            &[$(($name, [concat!(stringify!($name), "\0"), concat!($description, "\0")])),*];
    };
}
include!(concat!(env!("OUT_DIR"), "/errors.rs"));

macro_rules! driver_errors {
    ($(WARPLOOM_DRIVER_ERROR($name:ident, $code:literal))*) => {
        /// Each `CUresult` with its name, which ends in a NUL.
        const DRIVER_NAMES: &[(Status, &str)] = &[$((Status($code), concat!(stringify!($name), "\0"))),*];
    };
}
include!(concat!(env!("OUT_DIR"), "/driver_errors.rs"));

impl Status {
    /// Its name as a `CUresult`, unless only the runtime API has the code.
    pub fn driver_name(self) -> Option<&'static CStr> {
        let (_, name) = DRIVER_NAMES.iter().find(|(status, _)| *status == self)?;
        CStr::from_bytes_with_nul(name.as_bytes()).ok()
    }

    pub fn name(self) -> &'static CStr {
        self.text(0)
    }

    pub fn description(self) -> &'static CStr {
        self.text(1)
    }

    fn text(self, column: usize) -> &'static CStr {
        let row = TEXTS.iter().find(|(status, _)| *status == self);
        row.and_then(|(_, texts)| CStr::from_bytes_with_nul(texts[column].as_bytes()).ok())
            .unwrap_or(c"unrecognized error code")
    }
}

impl From<Error> for Status {
    fn from(error: Error) -> Self {
        calls::explain(|| Cause::from(&error));
        match error {
            Error::OutOfMemory => cudaErrorMemoryAllocation,
            Error::InvalidLaunch(LaunchError::RequiredBlock { .. }) => cudaErrorInvalidConfiguration,
            Error::InvalidValue(_) | Error::NotAllocated(_) | Error::InvalidLaunch(_) => cudaErrorInvalidValue,
            Error::AlreadyRegistered(_) => cudaErrorHostMemoryAlreadyRegistered,
            Error::NotRegistered(_) => cudaErrorHostMemoryNotRegistered,
            Error::InvalidModule(_) => cudaErrorInvalidPtx,
            Error::NotFound(_) => cudaErrorSymbolNotFound,
            Error::Unsupported(_) => cudaErrorNotSupported,
            Error::Fault(fault) => fault.kind.into(),
            Error::DependencyFailed | Error::Cancelled(_) => cudaErrorLaunchFailure,
            Error::Unavailable(_) => cudaErrorDevicesUnavailable,
            // NVIDIA's driver and its runtime number their errors alike.
            Error::Driver { code, .. } => Status(code),
        }
    }
}

impl From<FaultKind> for Status {
    fn from(kind: FaultKind) -> Self {
        match kind {
            FaultKind::IllegalAddress | FaultKind::StackOverflow => cudaErrorIllegalAddress,
            FaultKind::MisalignedAddress => cudaErrorMisalignedAddress,
            FaultKind::IllegalInstruction => cudaErrorIllegalInstruction,
            FaultKind::Trap => cudaErrorLaunchFailure,
            FaultKind::Assert => cudaErrorAssert,
            FaultKind::Timeout | FaultKind::Deadlock => cudaErrorLaunchTimeout,
        }
    }
}

/// Fails with `cudaErrorInvalidValue` unless the arguments obey a rule.
pub fn require(rule: bool) -> Result {
    if rule { Ok(()) } else { Err(cudaErrorInvalidValue) }
}

/// `cudaErrorInvalidValue`, with its cause for a checker.
pub fn invalid(cause: impl FnOnce() -> Cause) -> Status {
    calls::explain(cause);
    cudaErrorInvalidValue
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn codes_have_texts() {
        assert_eq!((Status(2).name(), Status(2).description()), (c"cudaErrorMemoryAllocation", c"out of memory"));
        assert_eq!(Status(-5).name(), c"unrecognized error code");
    }

    #[test]
    fn no_code_stands_twice() {
        assert!(TEXTS.is_sorted_by(|a, b| a.0.0 < b.0.0));
    }
}
