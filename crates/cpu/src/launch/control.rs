//! Ends a launch early, on all the threads that work on it.

use std::sync::{Arc, Mutex, OnceLock};
use std::time::Duration;

use smallvec::SmallVec;
use warploom_runtime::{Error, Fault, FaultKind, Result};

use crate::fork::unpoisoned;
use crate::trap;

/// An interrupt misses a thread that is in a call to the host just then, so it is repeated.
const INTERRUPT_INTERVAL: Duration = Duration::from_micros(500);

pub struct Control {
    kernel: Arc<str>,
    failure: OnceLock<Error>,
    /// Threads in compiled code, which polls nothing.
    interruptible: Mutex<SmallVec<[libc::pthread_t; 4]>>,
}

impl Control {
    pub fn new(kernel: Arc<str>) -> Self {
        Self { kernel, failure: OnceLock::new(), interruptible: Mutex::default() }
    }

    pub fn has_failed(&self) -> bool {
        self.failure.get().is_some()
    }

    pub fn outcome(&self) -> Result<()> {
        self.failure.get().cloned().map_or(Ok(()), Err)
    }

    /// The first fault counts. Other blocks might wait for the failed one for ever, so their threads are stopped.
    pub fn fault(&self, kind: FaultKind, cause: String) {
        if self.failure.set(Fault { kind, kernel: self.kernel.to_string(), cause }.into()).is_err() {
            return;
        }
        while self.interrupt_all() {
            std::thread::sleep(INTERRUPT_INTERVAL);
        }
    }

    /// Returns whether there was any thread to interrupt.
    fn interrupt_all(&self) -> bool {
        let threads = unpoisoned(self.interruptible.lock());
        // SAFETY: a thread takes itself off the list, under this lock, before it goes on to anything else.
        threads.iter().for_each(|&thread| unsafe { trap::interrupt(thread) });
        !threads.is_empty()
    }

    /// Lets a failure interrupt this thread during `body`, which must not call [`fault`](Self::fault) itself.
    pub fn interruptibly<R>(&self, body: impl FnOnce() -> R) -> R {
        struct Listed<'a>(&'a Control, libc::pthread_t);
        impl Drop for Listed<'_> {
            fn drop(&mut self) {
                unpoisoned(self.0.interruptible.lock()).retain(|thread| *thread != self.1);
            }
        }
        // SAFETY: the call has no precondition.
        let listed = Listed(self, unsafe { libc::pthread_self() });
        unpoisoned(self.interruptible.lock()).push(listed.1);
        body()
    }
}
