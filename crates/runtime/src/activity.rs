//! Counts the threads that are inside Warploom, so that `fork` can wait for a moment at which none is.
//!
//! Only the forking thread lives on in the child, where a lock that another thread held would never open.

use std::cell::Cell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

/// For a thread that waits for a pause to end, or to become quiet.
pub const LOOK_INTERVAL: Duration = Duration::from_micros(200);

static BUSY_THREADS: AtomicU32 = AtomicU32::new(0);
static PAUSES: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static DEPTH: Cell<u32> = const { Cell::new(0) };
}

/// The thread that made it is inside Warploom until it drops it.
pub struct Busy(());

impl Busy {
    /// For a call by the program. It waits for the end of a [`Pause`].
    pub fn in_call() -> Self {
        loop {
            let busy = Self::at_work();
            if DEPTH.get() > 1 || PAUSES.load(SeqCst) == 0 {
                return busy;
            }
            drop(busy);
            std::thread::sleep(LOOK_INTERVAL);
        }
    }

    /// For work that a call in progress may be waiting for.
    pub fn at_work() -> Self {
        if DEPTH.replace(DEPTH.get() + 1) == 0 {
            BUSY_THREADS.fetch_add(1, SeqCst);
        }
        Self(())
    }
}

impl Drop for Busy {
    fn drop(&mut self) {
        if DEPTH.replace(DEPTH.get() - 1) == 1 {
            BUSY_THREADS.fetch_sub(1, SeqCst);
        }
    }
}

/// Holds back other threads' new calls until it is dropped.
pub struct Pause {
    _own_thread: Busy,
}

impl Pause {
    pub fn begin() -> Self {
        PAUSES.fetch_add(1, SeqCst);
        Self { _own_thread: Busy::at_work() }
    }

    /// Whether no other thread is busy.
    pub fn is_quiet(&self) -> bool {
        BUSY_THREADS.load(SeqCst) == 1
    }

    /// For the child of a `fork`.
    pub fn forget_other_threads(&mut self) {
        BUSY_THREADS.store(1, SeqCst);
        PAUSES.store(1, SeqCst);
    }
}

impl Drop for Pause {
    fn drop(&mut self) {
        PAUSES.fetch_sub(1, SeqCst);
    }
}
