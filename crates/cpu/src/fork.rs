//! Locks that survive `fork`.
//!
//! Only the forking thread lives on in the child. It takes every [`Lock`] first, so that none is held by a thread
//! that is gone, and each lock's owner says what else the child has to forget. For the sake of all other locks, it
//! waits a little for other threads to end their calls and commands.

use std::cell::RefCell;
use std::sync::atomic::{AtomicU32, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError, TryLockError};
use std::time::{Duration, Instant};

use warploom_runtime::activity::{LOOK_INTERVAL, Pause};

/// A thread that is busy for longer runs a kernel, compiles one or waits for one, and holds no lock meanwhile.
const PATIENCE: Duration = Duration::from_millis(250);

static GENERATION: AtomicU32 = AtomicU32::new(0);
static LOCKS: Mutex<Vec<&'static dyn Registered>> = Mutex::new(Vec::new());

thread_local! {
    static HELD: RefCell<Vec<Box<dyn Held>>> = const { RefCell::new(Vec::new()) };
}

/// A mutex for state that lasts as long as the process: its memory is never freed.
pub struct Lock<T: 'static>(&'static Inner<T>);

struct Inner<T> {
    mutex: Mutex<T>,
    in_child: fn(&mut T),
}

impl<T: Send> Lock<T> {
    pub fn new(value: T) -> Self {
        Self::with_repair(value, |_| {})
    }

    /// `in_child` runs in each new child process.
    pub fn with_repair(value: T, in_child: fn(&mut T)) -> Self {
        watch_forks();
        let inner = Box::leak(Box::new(Inner { mutex: Mutex::new(value), in_child }));
        unpoisoned(LOCKS.lock()).push(inner);
        Self(inner)
    }

    pub fn lock(&self) -> MutexGuard<'static, T> {
        unpoisoned(self.0.mutex.lock())
    }
}

/// Call it before any thread can be inside Warploom, or a `fork` may catch one in the middle of its start.
pub fn watch_forks() {
    static HOOKS: Once = Once::new();
    // SAFETY: the hooks are plain functions of a library that is never unloaded.
    HOOKS.call_once(|| _ = unsafe { libc::pthread_atfork(Some(before), Some(in_parent), Some(in_the_child)) });
}

/// Differs between a process and its forked child.
pub fn generation() -> u32 {
    GENERATION.load(Ordering::Relaxed)
}

/// A panic has been reported where it happened; refusing all later calls would help nobody.
pub fn unpoisoned<T>(result: Result<T, PoisonError<T>>) -> T {
    result.unwrap_or_else(PoisonError::into_inner)
}

trait Registered: Sync {
    fn try_hold(&'static self) -> Option<Box<dyn Held>>;
}

trait Held {
    fn repair(&mut self);
}

impl<T: Send> Registered for Inner<T> {
    fn try_hold(&'static self) -> Option<Box<dyn Held>> {
        let guard = match self.mutex.try_lock() {
            Ok(guard) => guard,
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner(),
            Err(TryLockError::WouldBlock) => return None,
        };
        Some(Box::new((guard, self.in_child)))
    }
}

impl<T> Held for (MutexGuard<'static, T>, fn(&mut T)) {
    fn repair(&mut self) {
        self.1(&mut self.0);
    }
}

impl Held for Pause {
    fn repair(&mut self) {
        self.forget_other_threads();
    }
}

/// Taking all locks or none needs no order among them.
extern "C" fn before() {
    let (pause, start) = (Pause::begin(), Instant::now());
    loop {
        let locks = unpoisoned(LOCKS.lock());
        let held = locks.iter().map(|lock| lock.try_hold()).collect::<Option<Vec<_>>>();
        if let Some(mut held) = held.filter(|_| pause.is_quiet() || start.elapsed() > PATIENCE) {
            held.push(Box::new(pause));
            held.push(Box::new((locks, (|_| {}) as fn(&mut _))));
            // A thread that is past its destructors forks without the locks.
            _ = HELD.try_with(|slot| slot.replace(held));
            return;
        }
        drop(locks);
        std::thread::sleep(LOOK_INTERVAL);
    }
}

extern "C" fn in_parent() {
    _ = HELD.try_with(RefCell::take);
}

extern "C" fn in_the_child() {
    GENERATION.fetch_add(1, Ordering::Relaxed);
    _ = HELD.try_with(|held| held.take().iter_mut().for_each(|held| held.repair()));
}
