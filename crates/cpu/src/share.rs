//! Divides the machine's cores among the ranks of an MPI job, and a process's cores among its devices.

use std::fs;
use std::os::unix::process::parent_id;

use warploom_runtime::rank::Rank;

/// The cores that affinity and the CPU quota allow, or a rank's share of them.
pub fn of_process() -> u32 {
    let own = std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    let Some(rank) = Rank::of_this_process() else { return own };
    // A rank may be bound to a part of the job's cores, which it has alone or with others. A quota is for the whole job.
    let has_quota = affinity(0).is_some_and(|cores| own < cores);
    let of_job = affinity(launcher(rank)).filter(|_| !has_quota).unwrap_or(own);
    (of_job / rank.on_machine).clamp(1, own)
}

/// The most threads that work on one command of the device with this index.
pub fn of_device(cores: u32, index: u32, devices: u32) -> u32 {
    // Ranks mostly take one device each, which should then have all the cores of its rank.
    let on_machine = cores.saturating_mul(Rank::of_this_process().map_or(1, |rank| rank.on_machine));
    (on_machine / devices + u32::from(index < on_machine % devices)).clamp(1, cores)
}

/// The nearest ancestor that is no part of the rank, as a wrapper script is.
fn launcher(rank: Rank) -> u32 {
    let setting = format!("{}=", rank.variable);
    let is_in_rank = |process: u32| {
        let environment = fs::read(format!("/proc/{process}/environ")).unwrap_or_default();
        environment.split(|&byte| byte == 0).any(|entry| entry.starts_with(setting.as_bytes()))
    };
    let parent = |process: &u32| {
        let status = fs::read_to_string(format!("/proc/{process}/status")).ok()?;
        status.lines().find_map(|line| line.strip_prefix("PPid:"))?.trim().parse().ok()
    };
    std::iter::successors(Some(parent_id()), parent).find(|&process| !is_in_rank(process)).unwrap_or(0)
}

/// How many cores a process may run on. 0 stands for this thread.
fn affinity(process: u32) -> Option<u32> {
    // SAFETY: zeros are a valid set, and the call writes no more than its size.
    unsafe {
        let mut set = std::mem::zeroed();
        let is_known = libc::sched_getaffinity(process as libc::pid_t, size_of_val(&set), &mut set) == 0;
        is_known.then(|| libc::CPU_COUNT(&set) as u32)
    }
}
