//! The processes that this one has started, and those that they have.

use std::collections::HashMap;
use std::fs;
use std::time::{Duration, Instant};

use libc::{c_int, pid_t};

/// The time to clean up between `SIGTERM` and `SIGKILL`, and then to go.
const GRACE: Duration = Duration::from_millis(500);
pub const LOOK_INTERVAL: Duration = Duration::from_millis(10);

/// From now on, a process whose parent ends stays a descendant.
pub fn adopt_orphans() {
    // SAFETY: the call changes only a flag of this process.
    unsafe { libc::prctl(libc::PR_SET_CHILD_SUBREAPER, 1) };
}

/// Gives whether there were any.
pub fn signal(signal: c_int) -> bool {
    signal_where(signal, |_| true)
}

/// Reaches those that a terminal's key would, with `member` in the foreground.
pub fn signal_group_of(member: pid_t, signal: c_int) {
    // SAFETY: the call only asks.
    signal_where(signal, |process| unsafe { libc::getpgid(process) == libc::getpgid(member) });
}

pub fn end_all() {
    let start = Instant::now();
    let mut next = libc::SIGTERM;
    while signal(next) && start.elapsed() < 2 * GRACE {
        std::thread::sleep(LOOK_INTERVAL);
        next = if start.elapsed() < GRACE { 0 } else { libc::SIGKILL };
    }
}

fn signal_where(signal: c_int, is_chosen: impl Fn(pid_t) -> bool) -> bool {
    let chosen: Vec<_> = living().into_iter().filter(|&process| is_chosen(process)).collect();
    // SAFETY: the call touches no memory.
    chosen.iter().for_each(|&process| _ = unsafe { libc::kill(process, signal) });
    !chosen.is_empty()
}

/// Parents come before their children.
fn living() -> Vec<pid_t> {
    let mut children = HashMap::<_, Vec<_>>::new();
    let entries = fs::read_dir("/proc").into_iter().flatten().flatten();
    for process in entries.filter_map(|entry| entry.file_name().to_str()?.parse().ok()) {
        parent_of_living(process).into_iter().for_each(|parent| children.entry(parent).or_default().push(process));
    }
    let (mut found, mut generation) = (Vec::new(), vec![std::process::id() as pid_t]);
    while !generation.is_empty() {
        generation = generation.iter().filter_map(|parent| children.remove(parent)).flatten().collect();
        found.extend(&generation);
    }
    found
}

fn parent_of_living(process: pid_t) -> Option<pid_t> {
    let status = fs::read(format!("/proc/{process}/stat")).ok()?;
    // The state and the parent follow the name, which may hold any bytes.
    let mut fields = str::from_utf8(status.rsplit(|&byte| byte == b')').next()?).ok()?.split_whitespace();
    fields.next().filter(|&state| state != "Z")?;
    fields.next()?.parse().ok()
}
