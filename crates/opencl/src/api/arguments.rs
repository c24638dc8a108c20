//! The types that entry points take in place of C's.
//!
//! [`In`] and [`Out`] carry the program's promise that a pointer is null or has as many elements as the specification
//! says. Only `unsafe` code makes them, and their users pass the counts that the specification names.

use std::ffi::{CStr, c_char, c_void};
use std::sync::Arc;
use std::{ptr, slice};

use opencl_sys::*;
use warploom_runtime::Address;

use crate::error::{Result, require};
use crate::objects::handle::{self, Object};

pub trait FromC<C>: Sized {
    /// # Safety
    /// `raw` is what the specification demands for its parameter.
    unsafe fn from_c(raw: C) -> Result<Self>;
}

/// Lists the conversions, each as `[generics] C type => Rust type: |raw| expression`.
macro_rules! conversions {
    ($($(#[$doc:meta])* [$($generics:tt)*] $c:ty => $rust:ty: |$raw:ident| $body:expr;)*) => {$(
        $(#[$doc])*
        impl<$($generics)*> FromC<$c> for $rust {
            unsafe fn from_c($raw: $c) -> Result<Self> {
                #[allow(unused_unsafe)]
                // SAFETY: the caller's promise.
                unsafe { $body }
            }
        }
    )*};
}

conversions! {
    [T] T => T: |raw| Ok(raw);
    [] cl_bool => bool: |raw| Ok(raw != CL_FALSE);
    [T: Object] *mut c_void => Arc<T>: |raw| handle::look_up(raw);
    [T: Object] *mut c_void => Option<Arc<T>>: |raw| (!raw.is_null()).then(|| handle::look_up(raw)).transpose();
    [] *mut c_void => UserData: |raw| Ok(UserData(raw));
    [] *mut c_void => HostAddress: |raw| HostAddress::new(raw);
    [] *const c_void => HostAddress: |raw| HostAddress::new(raw);
    [] usize => u64: |raw| Ok(raw as u64);
    [T] *const T => In<T>: |raw| Ok(In::new(raw));
    [T] *mut T => In<T>: |raw| Ok(In::new(raw));
    [T] *mut T => Out<T>: |raw| Ok(Out::new(raw));
    /// An origin or a region, which may not be left out.
    [] *const usize => [usize; 3]: |raw| In::new(raw.cast()).read().ok_or(CL_INVALID_VALUE);
}

/// An array or value that the program lends for the call.
#[derive(Clone, Copy)]
pub struct In<T>(*const T);

impl<T> In<T> {
    pub const ABSENT: Self = Self(ptr::null());

    /// # Safety
    /// `pointer` is null, or readable during the call for as many elements as its user asks.
    pub unsafe fn new(pointer: *const T) -> Self {
        Self(pointer)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn cast<U>(&self) -> In<U> {
        In(self.0.cast())
    }

    pub fn slice(&self, count: usize) -> Option<&[T]> {
        // SAFETY: the promise made to `new`.
        (!self.is_null()).then(|| unsafe { slice::from_raw_parts(self.0, count) })
    }

    /// A list that has at least one element.
    pub fn required(&self, count: cl_uint) -> Result<&[T]> {
        self.slice(count as usize).filter(|list| !list.is_empty()).ok_or(CL_INVALID_VALUE)
    }

    /// A list that is null exactly when it is empty.
    pub fn optional(&self, count: cl_uint) -> Result<&[T]> {
        require(self.is_null() == (count == 0), CL_INVALID_VALUE)?;
        Ok(self.slice(count as usize).unwrap_or_default())
    }
}

impl<T: Copy> In<T> {
    pub fn read(&self) -> Option<T> {
        self.read_at(0)
    }

    pub fn read_at(&self, index: usize) -> Option<T> {
        // SAFETY: the promise made to `new`.
        (!self.is_null()).then(|| unsafe { self.0.add(index).read_unaligned() })
    }
}

impl<T: Copy + Default + PartialEq> In<T> {
    /// The names and values of a property list with its final zero, or nothing if it is null.
    /// A repeated name gives the error `repeated`.
    pub fn properties(&self, repeated: cl_int) -> Result<Vec<T>> {
        let mut list = Vec::new();
        while let Some(name) = self.read_at(list.len()) {
            require(pairs(&list).all(|(earlier, _)| earlier != name), repeated)?;
            list.push(name);
            if name == T::default() {
                break;
            }
            list.extend(self.read_at(list.len()));
        }
        Ok(list)
    }
}

/// The names and values in a list from [`In::properties`].
pub fn pairs<T: Copy>(list: &[T]) -> impl Iterator<Item = (T, T)> {
    list.as_chunks().0.iter().map(|&[name, value]| (name, value))
}

impl In<c_char> {
    /// The bytes before the terminating zero.
    pub fn bytes(&self) -> Option<&[u8]> {
        // SAFETY: the promise made to `new`.
        (!self.is_null()).then(|| unsafe { CStr::from_ptr(self.0) }.to_bytes())
    }

    pub fn text(&self) -> Option<String> {
        self.bytes().map(|bytes| String::from_utf8_lossy(bytes).into_owned())
    }
}

impl<T> In<*const T> {
    /// The arrays that a list of at least one pointer leads to.
    pub fn each(&self, count: cl_uint) -> Result<Vec<In<T>>> {
        Ok(self.required(count)?.iter().map(|&pointer| In(pointer)).collect())
    }
}

/// A pointer to the program's memory that a command uses later, and that may not be null.
pub struct HostAddress(pub Address);

impl HostAddress {
    fn new(pointer: *const c_void) -> Result<Self> {
        require(!pointer.is_null(), CL_INVALID_VALUE).map(|()| Self(pointer as Address))
    }
}

/// A place for a result, which the program may leave out.
pub struct Out<T>(*mut T);

impl<T> Out<T> {
    pub const UNWANTED: Self = Self(ptr::null_mut());

    /// # Safety
    /// `pointer` is null, or writable during the call for as many elements as its user asks.
    pub unsafe fn new(pointer: *mut T) -> Self {
        Self(pointer)
    }

    pub fn is_null(&self) -> bool {
        self.0.is_null()
    }

    pub fn cast<U>(self) -> Out<U> {
        Out(self.0.cast())
    }

    pub fn set(&self, value: T) {
        self.fill([value]);
    }

    /// Consumes `values` only if the program wants them.
    pub fn fill(&self, values: impl IntoIterator<Item = T>) {
        if !self.is_null() {
            for (index, value) in values.into_iter().enumerate() {
                // SAFETY: the promise made to `new`.
                unsafe { ptr::write_unaligned(self.0.add(index), value) };
            }
        }
    }

    /// The place that element `index` of an array of pointers leads to.
    pub fn pointee<U>(&self, index: usize) -> Out<U> {
        Out(In(self.0.cast::<*mut U>()).read_at(index).unwrap_or(ptr::null_mut()))
    }
}

/// A pointer that the driver only hands back to a callback.
#[derive(Clone, Copy)]
pub struct UserData(*mut c_void);

// SAFETY: the specification lets callbacks run on any thread.
unsafe impl Send for UserData {}
// SAFETY: as above.
unsafe impl Sync for UserData {}

/// A callback that is told of one object.
pub type Notify = Option<unsafe extern "C" fn(*mut c_void, *mut c_void)>;

impl UserData {
    pub fn get(self) -> *mut c_void {
        self.0
    }

    /// Checks the rule that data comes only with a callback.
    pub fn needs<F>(self, callback: Option<F>) -> Result {
        require(callback.is_some() || self.0.is_null(), CL_INVALID_VALUE)
    }

    /// A closure that announces the end of `object` to `callback`, which may not be null.
    pub fn destructor<T: Object>(self, callback: Notify, object: &Arc<T>) -> Result<impl FnOnce() + Send + use<T>> {
        require(callback.is_some(), CL_INVALID_VALUE)?;
        let handle = Self(handle::expose(object));
        Ok(move || self.notify(callback, handle.get()))
    }

    /// Calls `callback`, if there is one, for the object `handle`.
    pub fn notify(self, callback: Notify, handle: *mut c_void) {
        if let Some(callback) = callback {
            // SAFETY: the program gave this callback with this data.
            unsafe { callback(handle, self.0) };
        }
    }
}

/// Looks up each handle of a list.
pub fn objects<T: Object>(handles: &[*mut c_void]) -> Result<Vec<Arc<T>>> {
    handles.iter().map(|&raw| handle::look_up(raw)).collect()
}
