//! Handles: the pointers by which a program names objects.
//!
//! A handle is the address of a slot in a table of its own type. Slots are never freed, so the loader can read the
//! dispatch table through a released handle, and the driver looks a handle up without dereferencing it. A stale,
//! mistyped or invented handle therefore gives an error.

use std::collections::VecDeque;
use std::ffi::c_void;
use std::ptr;
use std::sync::{Arc, OnceLock, Weak};

use opencl_sys::cl_icd::cl_icd_dispatch;
use opencl_sys::cl_int;
use parking_lot::Mutex;

use crate::error::Result;

/// The loader's view of every handle. It is set before the first object is made.
pub static DISPATCH: OnceLock<&'static cl_icd_dispatch> = OnceLock::new();

/// Each chunk of a table is twice as long as the one before.
const FIRST_CHUNK: usize = 32;
const CHUNKS: usize = 26;
/// A released handle stays invalid for at least this many further releases of its type.
const QUARANTINE: usize = 2048;

/// A type that programs name by handles.
pub trait Object: Send + Sync + Sized + 'static {
    /// The error for a handle that names no object of this type.
    const INVALID: cl_int;
    fn table() -> &'static Table<Self>;
    fn handle(&self) -> &Handle<Self>;
}

/// Implements [`Object`] for a type with a `handle` field.
macro_rules! object {
    ($type:ty, $invalid:expr) => {
        impl $crate::objects::handle::Object for $type {
            const INVALID: opencl_sys::cl_int = $invalid;

            fn table() -> &'static $crate::objects::handle::Table<Self> {
                static TABLE: $crate::objects::handle::Table<$type> = $crate::objects::handle::Table::new();
                &TABLE
            }

            fn handle(&self) -> &$crate::objects::handle::Handle<Self> {
                &self.handle
            }
        }
    };
}
pub(crate) use object;

#[repr(C)]
struct Slot<T> {
    dispatch: Option<&'static cl_icd_dispatch>,
    tenant: Mutex<Tenant<T>>,
}

struct Tenant<T> {
    /// Dangles from the program's last release until a query or a callback hands the handle out again.
    visible: Weak<T>,
    /// Keeps the object alive while the program has references.
    owned: Option<Arc<T>>,
    references: u32,
}

impl<T> Slot<T> {
    fn vacant() -> Self {
        let tenant = Tenant { visible: Weak::new(), owned: None, references: 0 };
        Self { dispatch: DISPATCH.get().copied(), tenant: Mutex::new(tenant) }
    }
}

pub struct Table<T: 'static> {
    chunks: [OnceLock<Box<[Slot<T>]>>; CHUNKS],
    vacant: Mutex<Vacancies<T>>,
}

struct Vacancies<T: 'static> {
    unused: &'static [Slot<T>],
    /// Oldest first.
    released: VecDeque<&'static Slot<T>>,
}

impl<T> Table<T> {
    pub const fn new() -> Self {
        let vacant = Vacancies { unused: &[], released: VecDeque::new() };
        Self { chunks: [const { OnceLock::new() }; CHUNKS], vacant: Mutex::new(vacant) }
    }

    fn find(&self, raw: *mut c_void) -> Option<&Slot<T>> {
        self.chunks.iter().map_while(OnceLock::get).find_map(|chunk| {
            let offset = raw.addr().wrapping_sub(chunk.as_ptr().addr());
            chunk.get(offset / size_of::<Slot<T>>()).filter(|slot| ptr::addr_eq(*slot, raw))
        })
    }

    fn take(&'static self) -> &'static Slot<T> {
        let mut vacant = self.vacant.lock();
        if vacant.released.len() > QUARANTINE
            && let Some(slot) = vacant.released.pop_front()
        {
            return slot;
        }
        if vacant.unused.is_empty() {
            let index = self.chunks.iter().take_while(|chunk| chunk.get().is_some()).count();
            let slots = (0..FIRST_CHUNK << index).map(|_| Slot::vacant());
            vacant.unused = self.chunks[index].get_or_init(|| slots.collect());
        }
        vacant.unused.split_off_first().expect("a chunk is never empty")
    }
}

/// An object's claim on a slot. It takes one only when the program first sees the object.
pub struct Handle<T: Object>(OnceLock<&'static Slot<T>>);

impl<T: Object> Default for Handle<T> {
    fn default() -> Self {
        Self(OnceLock::new())
    }
}

impl<T: Object> Handle<T> {
    fn raw(&self) -> *mut c_void {
        self.0.get().map_or(ptr::null_mut(), |slot| ptr::from_ref(*slot).cast_mut().cast())
    }

    /// The references that the program holds.
    pub fn references(&self) -> u32 {
        self.0.get().map_or(0, |slot| slot.tenant.lock().references)
    }

    fn slot(&self) -> &'static Slot<T> {
        self.0.get_or_init(|| T::table().take())
    }
}

impl<T: Object> Drop for Handle<T> {
    fn drop(&mut self) {
        if let Some(slot) = self.0.take() {
            slot.tenant.lock().visible = Weak::new();
            T::table().vacant.lock().released.push_back(slot);
        }
    }
}

/// Gives the program a handle on `object`, and no reference.
pub fn expose<T: Object>(object: &Arc<T>) -> *mut c_void {
    object.handle().slot().tenant.lock().visible = Arc::downgrade(object);
    object.handle().raw()
}

/// Gives the program a handle on `object`, and one more reference to it.
pub fn retain<T: Object>(object: Arc<T>) -> *mut c_void {
    let slot = object.handle().slot();
    let raw = object.handle().raw();
    let mut tenant = slot.tenant.lock();
    tenant.visible = Arc::downgrade(&object);
    tenant.references += 1;
    tenant.owned = Some(object);
    raw
}

/// Takes one of the program's references back.
pub fn release<T: Object>(object: &Arc<T>) -> Result {
    let mut tenant = object.handle().slot().tenant.lock();
    tenant.references = tenant.references.checked_sub(1).ok_or(T::INVALID)?;
    if tenant.references == 0 {
        tenant.visible = Weak::new();
        tenant.owned = None;
    }
    Ok(())
}

pub fn look_up<T: Object>(raw: *mut c_void) -> Result<Arc<T>> {
    T::table().find(raw).and_then(|slot| slot.tenant.lock().visible.upgrade()).ok_or(T::INVALID)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[derive(Default)]
    struct Thing {
        handle: Handle<Thing>,
    }
    object!(Thing, -1);

    #[test]
    fn only_live_handles_are_found() {
        let mut random = fastrand::Rng::with_seed(1);
        let (mut live, mut released) = (Vec::new(), VecDeque::new());
        for _ in 0..5 * QUARANTINE {
            let raw = retain(Arc::new(Thing::default()));
            assert!(!live.contains(&raw) && !released.contains(&raw));
            assert!(look_up::<Thing>(raw.wrapping_byte_add(8)).is_err());
            live.push(raw);
            if live.len() > 100 {
                let raw = live.swap_remove(random.usize(..live.len()));
                assert_eq!(release(&look_up::<Thing>(raw).unwrap()), Ok(()));
                assert!(look_up::<Thing>(raw).is_err());
                released.push_front(raw);
                released.truncate(QUARANTINE);
            }
        }
        assert!(live.iter().all(|&raw| look_up::<Thing>(raw).is_ok()));
        assert!(look_up::<Thing>(ptr::null_mut()).is_err());
    }
}
