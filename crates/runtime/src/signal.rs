//! Warploom's signal handlers live beside the program's own.

use libc::{c_int, c_void, siginfo_t};

/// The others that Warploom handles end the process.
const IGNORED_BY_DEFAULT: c_int = libc::SIGURG;

/// Does what would have happened without Warploom's handler.
///
/// # Safety
/// The arguments are those of a signal that is being handled.
pub unsafe fn pass_signal_on(previous: &libc::sigaction, signal: c_int, info: *mut siginfo_t, context: *mut c_void) {
    type Plain = unsafe extern "C" fn(c_int);
    type WithInfo = unsafe extern "C" fn(c_int, *mut siginfo_t, *mut c_void);
    // SAFETY: the flag tells the type of the program's handler.
    unsafe {
        let is_function = ![libc::SIG_DFL, libc::SIG_IGN].contains(&previous.sa_sigaction);
        if !is_function {
            let was_sent = (*info).si_code <= 0;
            if signal != IGNORED_BY_DEFAULT && !(was_sent && previous.sa_sigaction == libc::SIG_IGN) {
                libc::signal(signal, libc::SIG_DFL);
                libc::raise(signal);
            }
            return;
        }
        if previous.sa_flags & libc::SA_RESETHAND != 0 {
            libc::signal(signal, libc::SIG_DFL);
        }
        if previous.sa_flags & libc::SA_SIGINFO != 0 {
            std::mem::transmute::<usize, WithInfo>(previous.sa_sigaction)(signal, info, context);
        } else {
            std::mem::transmute::<usize, Plain>(previous.sa_sigaction)(signal);
        }
    }
}
