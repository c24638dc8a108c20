//! Threads of our own in a stranger's process.

use std::io;
use std::mem::MaybeUninit;

use crate::{arch, trap};

/// Starts a thread that leaves the program's signals to the program's threads, and that computes in the default
/// floating-point mode whatever its parent has set.
pub fn spawn(name: &str, stack_bytes: usize, body: impl FnOnce() + Send + 'static) -> io::Result<()> {
    let thread = std::thread::Builder::new().name(format!("warploom-{name}")).stack_size(stack_bytes);
    let mut blocked = MaybeUninit::uninit();
    let mut before = MaybeUninit::uninit();
    // SAFETY: `sigfillset` initialises one set and `pthread_sigmask` the other.
    unsafe {
        libc::sigfillset(blocked.as_mut_ptr());
        for signal in trap::SIGNALS {
            libc::sigdelset(blocked.as_mut_ptr(), signal);
        }
        libc::pthread_sigmask(libc::SIG_SETMASK, blocked.as_ptr(), before.as_mut_ptr());
    }
    let started = thread.spawn(|| {
        arch::reset_float_mode();
        body();
    });
    // SAFETY: `before` was filled above.
    unsafe { libc::pthread_sigmask(libc::SIG_SETMASK, before.as_ptr(), std::ptr::null_mut()) };
    started.map(drop)
}
