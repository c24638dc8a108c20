//! The C boundary: makes entry points of plain functions that take checked arguments and return a `Result`.
//!
//! OpenCL's functions come in a few shapes, which differ in their last parameters. Each shape has a constructor here
//! that handles those parameters, converts the others with [`FromC`], and stops panics. The compiler checks the
//! outcome against the C signature in the dispatch table.

use std::any::type_name;
use std::ffi::c_void;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::{mem, ptr};

use opencl_sys::*;
use warploom_runtime::calls;

use super::arguments::{FromC, In, Out};
use super::event::wait_list;
use super::info::Info;
use super::queue::enqueue;
use crate::error::Result;
use crate::objects::handle::{self, Object};
use crate::objects::queue::{Command, Queue};

/// A function with the parameters `Arguments`, which has an entry point of type `C` in the shape `Shape`.
pub trait Entry<Shape, Arguments, C>: Copy {
    const POINT: C;
}

macro_rules! shapes {
    ($($(#[$doc:meta])* $constructor:ident: $shape:ident;)*) => {$(
        pub struct $shape;

        $(#[$doc])*
        pub const fn $constructor<F: Entry<$shape, Arguments, C>, Arguments, C>(_: F) -> Option<C> {
            Some(F::POINT)
        }
    )*};
}

shapes! {
    /// Returns a status.
    status: Status;
    /// Returns a value, and drops the error.
    value: Value;
    /// Returns a new object, and ends with `errcode_ret`.
    creates: Creates;
    /// Returns a status, and ends with `param_value_size`, `param_value` and `param_value_size_ret`.
    query: Query;
    /// Returns a status, starts with a queue, and ends with a wait list and `event`.
    enqueues: Enqueues;
    /// Like [`enqueues`], but returns a pointer and ends with `errcode_ret`.
    maps: Maps;
}

/// What a function of the shape [`creates`] returns.
pub trait Created {
    fn into_c(self) -> (*mut c_void, cl_int);
}

impl<T: Object> Created for Arc<T> {
    fn into_c(self) -> (*mut c_void, cl_int) {
        (handle::retain(self), CL_SUCCESS)
    }
}

/// A handle that comes with a status of its own, as the program of a failed link does.
impl Created for (*mut c_void, cl_int) {
    fn into_c(self) -> Self {
        self
    }
}

/// What a function of the shape [`value`] returns, and what it returns after an error.
pub trait Fallback {
    const FALLBACK: Self;
}

impl Fallback for () {
    const FALLBACK: Self = ();
}

impl Fallback for *mut c_void {
    const FALLBACK: Self = ptr::null_mut();
}

/// `function` is the type name of what serves the call.
fn guarded<T>(function: &str, call: impl FnOnce() -> Result<T>) -> Result<T> {
    let _call = calls::begin();
    catch_unwind(AssertUnwindSafe(call)).unwrap_or(Err(CL_OUT_OF_HOST_MEMORY)).inspect_err(|&code| fail(function, code))
}

/// Lets a checker know.
fn fail(function: &str, code: cl_int) {
    calls::failed(|| {
        let [status, meaning] = crate::status::describe(code);
        [super::dispatch::call_served_by(function), status, meaning]
    });
}

fn status_of(function: &str, call: impl FnOnce() -> Result) -> cl_int {
    guarded(function, call).err().unwrap_or(CL_SUCCESS)
}

/// # Safety
/// `errcode_ret` is null or writable.
unsafe fn pointer_of<T: Created>(
    function: &str,
    errcode_ret: *mut cl_int,
    call: impl FnOnce() -> Result<T>,
) -> *mut c_void {
    let created = guarded(function, || call().map(T::into_c));
    if let Ok((_, code @ ..CL_SUCCESS)) = created {
        fail(function, code);
    }
    let (pointer, code) = created.unwrap_or_else(|code| (ptr::null_mut(), code));
    // SAFETY: the caller's promise.
    unsafe { Out::new(errcode_ret) }.set(code);
    pointer
}

/// The parameters that every command has.
struct Enqueue(cl_command_queue, cl_uint, *const cl_event, *mut cl_event);

impl Enqueue {
    /// # Safety
    /// The parameters are as the specification demands.
    unsafe fn run<T>(self, make: impl FnOnce(&Arc<Queue>) -> Result<(Command, T)>) -> Result<T> {
        let Self(queue, count, events, event) = self;
        // SAFETY: the caller's promise.
        let (events, event) = unsafe { (In::new(events), Out::new(event)) };
        let queue = handle::look_up::<Queue>(queue)?;
        let after = wait_list(&queue, count, events)?;
        let (command, result) = make(&queue)?;
        enqueue(&queue, command, after, event)?;
        Ok(result)
    }
}

/// The one value of a function's own type.
fn function<F: Copy>() -> F {
    const { assert!(size_of::<F>() == 0, "an entry point needs a named function") };
    // SAFETY: the type has no bytes, and the shape's constructor was given a value of it, which is `Copy`.
    unsafe { mem::zeroed() }
}

/// Implements one shape for one number of arguments. `$call` names a closure that converts them and calls `F`.
macro_rules! entry {
    (
        [$($name:ident $Rust:ident $C:ident)*] $shape:ident<$($Extra:ident: $bound:ident)?>
        Fn($($lead:ident: $Lead:ty)?) -> $result:ty
        as fn($($first:ident: $First:ty,)? .. $(, $last:ident: $Last:ty)*) -> $returns:ty = |$call:ident| $body:expr
    ) => {
        impl<F, $($Extra: $bound,)? $($Rust: FromC<$C>, $C,)*>
            Entry<$shape, ($($Rust,)*), unsafe extern "C" fn($($First,)? $($C,)* $($Last),*) -> $returns> for F
        where
            F: Copy + Fn($($Lead,)? $($Rust),*) -> Result<$result>,
        {
            const POINT: unsafe extern "C" fn($($First,)? $($C,)* $($Last),*) -> $returns = {
                unsafe extern "C" fn point<F, $($Extra: $bound,)? $($Rust: FromC<$C>, $C,)*>(
                    $($first: $First,)? $($name: $C,)* $($last: $Last),*
                ) -> $returns
                where
                    F: Copy + Fn($($Lead,)? $($Rust),*) -> Result<$result>,
                {
                    #[allow(unused_unsafe)]
                    // SAFETY: the program passes the arguments that the specification demands.
                    unsafe {
                        let $call = |$($lead: $Lead)?| function::<F>()($($lead,)? $($Rust::from_c($name)?),*);
                        $body
                    }
                }
                point::<F, $($Extra,)? $($Rust, $C),*>
            };
        }
    };
}

/// Implements every shape for the given arguments, and for each shorter list.
macro_rules! entries {
    ($($name:ident $Rust:ident $C:ident),*) => {
        entry!([$($name $Rust $C)*] Status<> Fn() -> () as fn(..) -> cl_int = |call| {
            status_of(type_name::<F>(), call)
        });
        entry!([$($name $Rust $C)*] Value<T: Fallback> Fn() -> T as fn(..) -> T = |call| {
            guarded(type_name::<F>(), call).unwrap_or(T::FALLBACK)
        });
        entry!([$($name $Rust $C)*] Creates<T: Created> Fn() -> T
            as fn(.., errcode_ret: *mut cl_int) -> *mut c_void = |call| pointer_of(type_name::<F>(), errcode_ret, call));
        entry!([$($name $Rust $C)*] Query<> Fn() -> Info
            as fn(.., capacity: usize, value: *mut c_void, size_ret: *mut usize) -> cl_int = |call| {
            status_of(type_name::<F>(), || call()?.deliver(capacity, Out::new(value.cast()), Out::new(size_ret)))
        });
        entry!([$($name $Rust $C)*] Enqueues<> Fn(queue: &Arc<Queue>) -> Command
            as fn(queue: cl_command_queue, .., count: cl_uint, events: *const cl_event, event: *mut cl_event) -> cl_int
            = |call| status_of(type_name::<F>(), || {
                Enqueue(queue, count, events, event).run(|queue| Ok((call(queue)?, ())))
            }));
        entry!([$($name $Rust $C)*] Maps<> Fn(queue: &Arc<Queue>) -> (Command, *mut c_void)
            as fn(
                queue: cl_command_queue, ..,
                count: cl_uint, events: *const cl_event, event: *mut cl_event, errcode_ret: *mut cl_int
            ) -> *mut c_void
            = |call| pointer_of(type_name::<F>(), errcode_ret, || {
                Ok((Enqueue(queue, count, events, event).run(call)?, CL_SUCCESS))
            }));
        entries!(@shorter $($name $Rust $C),*);
    };
    (@shorter) => {};
    (@shorter $dropped:ident $Dropped:ident $DroppedC:ident $(, $name:ident $Rust:ident $C:ident)*) => {
        entries!($($name $Rust $C),*);
    };
}

entries!(a R0 C0, b R1 C1, c R2 C2, d R3 C3, e R4 C4, f R5 C5, g R6 C6, h R7 C7, i R8 C8, j R9 C9);
