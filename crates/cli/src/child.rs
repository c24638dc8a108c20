//! Runs the user's program, and ends as it ends.

use std::io;
use std::mem::MaybeUninit;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Command, ExitStatus};
use std::time::Duration;

use libc::{SIGCHLD, SIGHUP, SIGINT, SIGPIPE, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2, c_int, pid_t};

use crate::descendants;

/// They ask the program to end.
pub const ENDING: [c_int; 4] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM];
const FORWARDED: [c_int; 6] = [SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGUSR1, SIGUSR2];
const ATTENDING_INTERVAL: Duration = Duration::from_millis(100);

/// Signals sent to this process go to the program, and the program does not outlive this process. If one of them
/// ends the program, its children end too. Meanwhile `attend` is called a few times a second. Gives the exit
/// status, as a shell would.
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
    descendants::adopt_orphans();
    let (program, mut is_interrupted) = (command.spawn()?.id() as pid_t, false);
    let status = loop {
        if let Some(status) = reap_children(program)? {
            break status;
        }
        if let Some(signal) = next_signal(&awaited, ATTENDING_INTERVAL) {
            is_interrupted |= ENDING.contains(&signal.si_signo);
            forward(signal, program);
        }
        attend();
    };
    // A terminal's Ctrl-C may have ended the program before this process has seen it.
    is_interrupted |= next_signal(&awaited, Duration::ZERO).is_some_and(|signal| ENDING.contains(&signal.si_signo));
    if is_interrupted && !status.success() {
        descendants::end_all();
    }
    Ok(exit_code(status))
}

/// Takes the status of adopted children too, and gives the program's once it has ended.
fn reap_children(program: pid_t) -> io::Result<Option<ExitStatus>> {
    loop {
        let mut status = 0;
        // SAFETY: `status` is valid for writing.
        match unsafe { libc::waitpid(-1, &mut status, libc::WNOHANG) } {
            ..0 => return Err(io::Error::last_os_error()),
            0 => return Ok(None),
            child if child == program => return Ok(Some(ExitStatus::from_raw(status))),
            _ => {}
        }
    }
}

/// Blocks the signals that [`next_signal`] waits for. Gives their set and the previous mask.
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

fn next_signal(awaited: &libc::sigset_t, patience: Duration) -> Option<libc::siginfo_t> {
    let patience = libc::timespec { tv_sec: patience.as_secs() as _, tv_nsec: patience.subsec_nanos().into() };
    let mut info = MaybeUninit::zeroed();
    // SAFETY: `info` is valid when zeroed.
    unsafe { (libc::sigtimedwait(awaited, info.as_mut_ptr(), &patience) > 0).then(|| info.assume_init()) }
}

fn forward(signal: libc::siginfo_t, program: pid_t) {
    match signal.si_signo {
        SIGCHLD => {}
        // A terminal's Ctrl-C has reached the program already.
        _ if signal.si_code == libc::SI_KERNEL => {}
        // A shell that gets this one waits for its command to get it too.
        SIGINT => descendants::signal_group_of(program, SIGINT),
        // SAFETY: the program has not been reaped, so its id is still its own.
        other => _ = unsafe { libc::kill(program, other) },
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
