//! The protocol of every `clGet*Info` call: a value's size, then its bytes.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use smallvec::SmallVec;

use super::arguments::Out;
use crate::error::{Result, require};
use crate::objects::handle::{self, Object};

type Bytes = SmallVec<[u8; 32]>;

/// The answer to a query.
pub enum Info {
    Value(Bytes),
    /// Answers that go where the program's array of pointers says, as binaries do.
    Scattered(Vec<Vec<u8>>),
}

impl Info {
    pub fn deliver(self, capacity: usize, value: Out<u8>, size_ret: Out<usize>) -> Result {
        let size = match &self {
            Self::Value(bytes) => bytes.len(),
            Self::Scattered(parts) => parts.len() * size_of::<*mut u8>(),
        };
        require(value.is_null() || capacity >= size, CL_INVALID_VALUE)?;
        match self {
            Self::Value(bytes) => value.fill(bytes),
            Self::Scattered(parts) => parts.into_iter().enumerate().for_each(|(at, part)| value.pointee(at).fill(part)),
        }
        size_ret.set(size);
        Ok(())
    }
}

/// A value with a C form.
pub trait Answer {
    fn append_to(&self, bytes: &mut Bytes);

    fn info(&self) -> Info {
        let mut bytes = Bytes::new();
        self.append_to(&mut bytes);
        Info::Value(bytes)
    }
}

macro_rules! integer_answers {
    ($($type:ty)*) => {$(
        impl Answer for $type {
            fn append_to(&self, bytes: &mut Bytes) {
                bytes.extend_from_slice(&self.to_ne_bytes());
            }
        }
    )*};
}
integer_answers!(u8 i32 u32 u64 isize usize);

impl Answer for bool {
    fn append_to(&self, bytes: &mut Bytes) {
        cl_bool::from(*self).append_to(bytes);
    }
}

impl Answer for str {
    fn append_to(&self, bytes: &mut Bytes) {
        bytes.extend_from_slice(self.as_bytes());
        bytes.push(0);
    }
}

impl Answer for *mut c_void {
    fn append_to(&self, bytes: &mut Bytes) {
        self.expose_provenance().append_to(bytes);
    }
}

impl<T: Object> Answer for Arc<T> {
    fn append_to(&self, bytes: &mut Bytes) {
        handle::expose(self).append_to(bytes);
    }
}

impl<T: Object> Answer for Option<&Arc<T>> {
    fn append_to(&self, bytes: &mut Bytes) {
        self.map_or(std::ptr::null_mut(), handle::expose).append_to(bytes);
    }
}

impl<T: Answer> Answer for [T] {
    fn append_to(&self, bytes: &mut Bytes) {
        self.iter().for_each(|element| element.append_to(bytes));
    }
}

/// A `cl_name_version`.
pub struct Versioned<'a>(pub &'a str, pub cl_version);

impl Answer for Versioned<'_> {
    fn append_to(&self, bytes: &mut Bytes) {
        self.1.append_to(bytes);
        let end = bytes.len() + CL_NAME_VERSION_MAX_NAME_SIZE;
        self.0.append_to(bytes);
        bytes.resize(end, 0);
    }
}

/// The answer for an empty list.
pub fn nothing() -> Info {
    Info::Value(Bytes::new())
}

pub const fn version(major: u32, minor: u32) -> cl_version {
    (major << CL_VERSION_MINOR_BITS | minor) << CL_VERSION_PATCH_BITS
}

/// The protocol of the calls that list handles: at most `capacity` of them, their number, or both.
pub fn deliver_list<T>(
    capacity: cl_uint,
    list: Out<T>,
    count: Out<cl_uint>,
    find: impl FnOnce() -> Result<Vec<T>>,
) -> Result {
    require(if list.is_null() { !count.is_null() } else { capacity > 0 }, CL_INVALID_VALUE)?;
    let found = find().inspect_err(|_| count.set(0))?;
    count.set(found.len() as cl_uint);
    list.fill(found.into_iter().take(capacity as usize));
    Ok(())
}

/// The same for new objects, which must all fit. They are made only if the program wants them.
pub fn deliver_new<T: Object>(
    capacity: cl_uint,
    list: Out<*mut c_void>,
    count: Out<cl_uint>,
    number: usize,
    make: impl FnOnce() -> Result<Vec<Arc<T>>>,
) -> Result {
    if !list.is_null() {
        require(capacity as usize >= number, CL_INVALID_VALUE)?;
        list.fill(make()?.into_iter().map(handle::retain));
    }
    count.set(number as cl_uint);
    Ok(())
}
