//! Runs the user's program, and ends as it ends.

use std::io;
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, Command, ExitStatus};

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2};

const FORWARDED: [libc::c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
const ATTENDING_INTERVAL: libc::timespec = libc::timespec { tv_sec: 0, tv_nsec: 100_000_000 };

/// Signals sent to this process go to the program, and the program does not outlive this process. Meanwhile
/// `attend` is called a few times a second. Gives the exit status, as a shell would.
pub fn run(command: &mut Command, mut attend: impl FnMut()) -> io::Result<u8> {
    let (awaited, previous) = hold_signals();
    // SAFETY: the hook makes only system calls, which are safe between `fork` and `exec`.
    unsafe {
        command.pre_exec(move || {
            libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL);
            libc::sigprocmask(libc::SIG_SETMASK, &previous, std::ptr::null_mut());
            Ok(())
        });
    }
    let mut child = command.spawn()?;
    loop {
        match child.try_wait()? {
            Some(status) => return Ok(exit_code(status)),
            None => forward_next(&awaited, &child),
        }
        attend();
    }
}

/// Blocks the signals that [`forward_next`] waits for. Gives their set and the previous mask.
fn hold_signals() -> (libc::sigset_t, libc::sigset_t) {
    let (mut set, mut previous) = (MaybeUninit::uninit(), MaybeUninit::zeroed());
    // SAFETY: the calls get valid signals, and initialise both sets.
    unsafe {
        // An inherited SIG_IGN would discard the program's status.
        libc::signal(SIGCHLD, libc::SIG_DFL);
        libc::sigemptyset(set.as_mut_ptr());
        for signal in FORWARDED.into_iter().chain([SIGCHLD]) {
            libc::sigaddset(set.as_mut_ptr(), signal);
        }
        libc::sigprocmask(libc::SIG_BLOCK, set.as_ptr(), previous.as_mut_ptr());
        (set.assume_init(), previous.assume_init())
    }
}

fn forward_next(awaited: &libc::sigset_t, child: &Child) {
    let mut info = MaybeUninit::<libc::siginfo_t>::zeroed();
    // SAFETY: `info` is valid when zeroed, and the child has not been reaped, so its id is still its own.
    unsafe {
        let signal = libc::sigtimedwait(awaited, info.as_mut_ptr(), &ATTENDING_INTERVAL);
        // A terminal's Ctrl-C has reached the program already.
        if FORWARDED.contains(&signal) && info.assume_init().si_code != libc::SI_KERNEL {
            libc::kill(child.id() as libc::pid_t, signal);
        }
    }
}

fn exit_code(status: ExitStatus) -> u8 {
    let Some(signal) = status.signal() else { return status.code().unwrap_or_default() as u8 };
    // A shell would name a crash, but now sees only a status.
    if signal != SIGPIPE && !FORWARDED.contains(&signal) {
        crate::tell(&format!("warploom: the program's host code ended with {status}\n"));
    }
    128 + signal as u8
}
