//! Lets Ctrl-C end a build with no compiler left running, and no temporary file left behind.

use std::sync::atomic::{AtomicI32, Ordering};
use std::sync::mpsc::{self, RecvTimeoutError};

use libc::c_int;

use crate::child::ENDING;
use crate::descendants::{self, LOOK_INTERVAL};

/// A build that has not given up after so many looks is waiting for something else than a compiler.
const MOST_LOOKS: u32 = 50;

static RECEIVED: AtomicI32 = AtomicI32::new(0);

/// On a signal, ends the compilers so that `build` fails and cleans up. Only then does the signal have its effect.
pub fn cleaning_up<R>(build: impl FnOnce() -> R) -> R {
    extern "C" fn note(signal: c_int) {
        RECEIVED.store(signal, Ordering::Relaxed);
    }
    let handlers = ENDING.map(|signal| (signal, set_handler(signal, note as *const () as usize)));
    // Under `nohup`, a signal stays ignored.
    handlers.iter().filter(|it| it.1 == libc::SIG_IGN).for_each(|&(signal, ignore)| _ = set_handler(signal, ignore));
    let (is_building, end) = mpsc::channel::<()>();
    std::thread::scope(|scope| {
        scope.spawn(move || {
            let mut looks = 0;
            while looks < MOST_LOOKS && end.recv_timeout(LOOK_INTERVAL) == Err(RecvTimeoutError::Timeout) {
                if RECEIVED.load(Ordering::Relaxed) != 0 {
                    descendants::signal(libc::SIGTERM);
                    looks += 1;
                }
            }
            handlers.into_iter().for_each(|(signal, handler)| _ = set_handler(signal, handler));
            // SAFETY: the call touches no memory, and does nothing for 0.
            unsafe { libc::raise(RECEIVED.load(Ordering::Relaxed)) };
        });
        let _is_building = is_building;
        build()
    })
}

/// Gives the previous one.
fn set_handler(signal: c_int, handler: libc::sighandler_t) -> libc::sighandler_t {
    // SAFETY: the handler is the system's, or only stores a number.
    unsafe { libc::signal(signal, handler) }
}
