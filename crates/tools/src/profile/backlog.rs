//! Lets the launches finish that a program leaves behind at its end, so that they are counted too.

use std::sync::atomic::{AtomicU32, AtomicUsize, Ordering::SeqCst};
use std::time::{Duration, Instant};

use warploom_runtime::report;

/// A kernel may be endless, or wait for an event that never comes.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const POLL_INTERVAL: Duration = Duration::from_millis(1);

static PENDING: AtomicUsize = AtomicUsize::new(0);
/// A forked child inherits the count, but none of the launches.
static OWNER: AtomicU32 = AtomicU32::new(0);

/// Stands for a launch from its submission to its end.
pub struct Pending(());

impl Pending {
    pub fn new() -> Self {
        let process = std::process::id();
        if ![0, process].contains(&OWNER.swap(process, SeqCst)) {
            PENDING.store(0, SeqCst);
        }
        PENDING.fetch_add(1, SeqCst);
        Self(())
    }
}

impl Drop for Pending {
    fn drop(&mut self) {
        _ = PENDING.fetch_update(SeqCst, SeqCst, |count| count.checked_sub(1));
    }
}

/// For the very end of the process.
pub fn finish_profile() {
    let start = Instant::now();
    while OWNER.load(SeqCst) == std::process::id() && PENDING.load(SeqCst) > 0 {
        if start.elapsed() > LONGEST_WAIT {
            return report("the program ended without waiting for a kernel, which the profile leaves out");
        }
        std::thread::sleep(POLL_INTERVAL);
    }
}
