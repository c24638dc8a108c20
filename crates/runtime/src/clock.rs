//! The clock of all event times.

use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Instant;

/// How far the clock is behind the real one.
static LAG: AtomicU64 = AtomicU64::new(0);
static LATEST_READING: AtomicU64 = AtomicU64::new(1);

fn real_time() -> u64 {
    static ORIGIN: LazyLock<Instant> = LazyLock::new(Instant::now);
    ORIGIN.elapsed().as_nanos() as u64
}

/// Nanoseconds that never fall, and are never zero.
pub fn now() -> u64 {
    let lag = LAG.load(Ordering::Acquire);
    let time = real_time().saturating_sub(lag);
    LATEST_READING.fetch_max(time, Ordering::AcqRel).max(time)
}

/// Leaves the time that `work` takes out of event times, so that a kernel's time does not include compiling it.
/// Time that another thread has already read off the clock stays counted.
pub fn uncounted<R>(work: impl FnOnce() -> R) -> R {
    now();
    let result = work();
    LAG.fetch_max(real_time().saturating_sub(LATEST_READING.load(Ordering::Acquire)), Ordering::AcqRel);
    result
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn uncounted_work_sets_the_clock_back_but_never_below_a_reading() {
        let pause = Duration::from_millis(20);
        let during = uncounted(|| {
            std::thread::sleep(pause);
            let reading = now();
            std::thread::sleep(pause);
            reading
        });
        let after = now();
        assert!(during <= after && after + pause.as_nanos() as u64 <= real_time());
    }
}
