//! The driver API's contexts. All those of one device share its memory, streams and faults with the runtime API.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;
use std::mem::ManuallyDrop;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use smallvec::SmallVec;

use crate::context::Context;
use crate::error::*;
use crate::handles::{Handle, Handles};

/// The contexts that the program has created.
pub static CREATED: Handles<&'static Context> = Handles::new();
/// By device: its created contexts, and the holds on its primary one.
static USERS: Mutex<BTreeMap<i32, u32>> = Mutex::new(BTreeMap::new());
static RUNTIME_IS_USED: AtomicBool = AtomicBool::new(false);

// None has a destructor, so they serve calls that are made while the thread or the process ends.
thread_local! {
    static STACK: ManuallyDrop<RefCell<SmallVec<[Handle; 4]>>> = ManuallyDrop::default();
    /// Whether the runtime API has made the selected device's primary context current.
    static HAS_PRIMARY: Cell<bool> = const { Cell::new(false) };
    pub static IN_DRIVER_CALL: Cell<bool> = const { Cell::new(false) };
}

pub fn note_use_of_device() {
    if !IN_DRIVER_CALL.get() && !HAS_PRIMARY.replace(true) {
        RUNTIME_IS_USED.store(true, Ordering::Relaxed);
    }
}

pub fn device_of(handle: Handle) -> Result<&'static Context> {
    let primary = Context::all()?.iter().find(|context| context.primary_handle == handle);
    primary.or_else(|| CREATED.get(handle).ok().map(|context| *context)).ok_or(cudaErrorDeviceUninitialized)
}

/// The calling thread's context, or null.
pub fn current() -> Result<Handle> {
    let selected = Context::selected()?;
    Ok(match STACK.with(|stack| stack.borrow().last().copied()) {
        Some(top) if device_of(top).ok().is_none_or(|context| context.ordinal == selected.ordinal) => top,
        None if !HAS_PRIMARY.get() => Handle::NULL,
        // The runtime API has chosen the device.
        _ => selected.primary_handle,
    })
}

pub fn push(handle: Handle) -> Result {
    let (context, below) = (device_of(handle)?, current()?);
    STACK.with(|stack| {
        let mut stack = stack.borrow_mut();
        stack.pop();
        stack.extend([below, handle].into_iter().filter(|&handle| handle != Handle::NULL));
    });
    context.select();
    Ok(())
}

/// Gives the context that was current, or null.
pub fn pop() -> Result<Handle> {
    let former = current()?;
    HAS_PRIMARY.set(false);
    STACK.with(|stack| {
        stack.borrow_mut().pop();
        stack.borrow().last().and_then(|&top| device_of(top).ok()).map(Context::select)
    });
    Ok(former)
}

pub fn retain(context: &Context) {
    *USERS.lock().entry(context.ordinal).or_default() += 1;
}

/// Says whether nothing uses the device any more.
pub fn release(context: &Context) -> Result<bool> {
    let mut users = USERS.lock();
    let count = users.get_mut(&context.ordinal).filter(|count| **count > 0).ok_or(cudaErrorDeviceUninitialized)?;
    *count -= 1;
    Ok(*count == 0 && !RUNTIME_IS_USED.load(Ordering::Relaxed))
}

pub fn is_active(context: &Context) -> bool {
    RUNTIME_IS_USED.load(Ordering::Relaxed) || USERS.lock().get(&context.ordinal).is_some_and(|&count| count > 0)
}
