//! The handles that programs hold. They are looked up and never reused, so a stale one is an error.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::error::*;

/// Has the size of a pointer, which is what C takes it for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[repr(transparent)]
pub struct Handle(pub usize);

impl Handle {
    pub const NULL: Self = Self(0);

    /// One that nothing else has, of any type.
    pub fn unique() -> Self {
        static NEXT: AtomicUsize = AtomicUsize::new(0x1000);
        Self(NEXT.fetch_add(16, Ordering::Relaxed))
    }
}

pub struct Handles<T>(RwLock<FxHashMap<Handle, Arc<T>>>);

impl<T> Default for Handles<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> Handles<T> {
    pub const fn new() -> Self {
        Self(RwLock::new(FxHashMap::with_hasher(FxBuildHasher)))
    }

    pub fn insert(&self, object: T) -> Handle {
        let handle = Handle::unique();
        self.0.write().insert(handle, Arc::new(object));
        handle
    }

    pub fn get(&self, handle: Handle) -> Result<Arc<T>> {
        self.0.read().get(&handle).cloned().ok_or(cudaErrorInvalidResourceHandle)
    }

    pub fn remove(&self, handle: Handle) -> Result<Arc<T>> {
        self.0.write().remove(&handle).ok_or(cudaErrorInvalidResourceHandle)
    }

    pub fn all(&self) -> Vec<Arc<T>> {
        self.0.read().values().cloned().collect()
    }

    pub fn remove_where(&self, mut doomed: impl FnMut(&T) -> bool) {
        self.0.write().retain(|_, object| !doomed(object));
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stale_and_foreign_handles_are_refused() {
        let (numbers, words) = (Handles::new(), Handles::new());
        let (one, word) = (numbers.insert(1), words.insert("word"));
        assert_eq!(numbers.remove(one).as_deref(), Ok(&1));
        numbers.insert(2);
        for handle in [one, word, Handle::NULL] {
            assert_eq!(numbers.get(handle), Err(cudaErrorInvalidResourceHandle));
        }
    }
}
