//! cuBLAS. `routines` makes the exported functions of a table, which each level has.

mod arguments;
mod copies;
mod descriptor;
mod factorisation;
mod level1;
mod level2;
mod level3;
mod matmul;
mod products;
mod routine;
mod session;

use std::ffi::c_char;

use crate::entry::{Library, Reason};

include!(concat!(env!("OUT_DIR"), "/cublas.rs"));

static BLAS: Library = Library {
    statuses: STATUSES,
    status_for: |reason| match reason {
        Reason::BadHandle | Reason::NoDevice => CUBLAS_STATUS_NOT_INITIALIZED,
        Reason::BadValue | Reason::BadSize | Reason::BadType | Reason::Misaligned => CUBLAS_STATUS_INVALID_VALUE,
        Reason::Unsupported => CUBLAS_STATUS_NOT_SUPPORTED,
        Reason::NoMemory => CUBLAS_STATUS_ALLOC_FAILED,
        Reason::CopyFailed => CUBLAS_STATUS_MAPPING_ERROR,
        Reason::NotRun => CUBLAS_STATUS_EXECUTION_FAILED,
        Reason::Panic | Reason::Vendor(_) => CUBLAS_STATUS_INTERNAL_ERROR,
    },
};

macro_rules! texts {
    ($($name:ident: $field:ident),*) => {$(
        #[unsafe(no_mangle)]
        extern "C" fn $name(code: i32) -> *const c_char {
            BLAS.status(code).map_or("<unknown>\0", |status| status.$field).as_ptr().cast()
        }
    )*};
}

texts!(cublasGetStatusName: name, cublasGetStatusString: description);
texts!(cublasLtGetStatusName: name, cublasLtGetStatusString: description);
