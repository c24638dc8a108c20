//! The callbacks that announce an object's end.

use parking_lot::Mutex;

/// Runs its callbacks when dropped, the latest first.
#[derive(Default)]
pub struct Destructors(Mutex<Vec<Box<dyn FnOnce() + Send>>>);

impl Destructors {
    pub fn push(&self, callback: impl FnOnce() + Send + 'static) {
        self.0.lock().push(Box::new(callback));
    }
}

impl Drop for Destructors {
    fn drop(&mut self) {
        self.0.get_mut().drain(..).rev().for_each(|callback| callback());
    }
}
