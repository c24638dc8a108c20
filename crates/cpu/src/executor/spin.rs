//! Bounded spinning, which saves the tens of microseconds that waking a thread takes.

use std::time::{Duration, Instant};

const LIMIT: Duration = Duration::from_micros(500);
/// Each look takes a cache line away from the thread that works, so looks are spaced out.
const INTERVAL: Duration = Duration::from_nanos(250);
/// How often other threads are offered the core, in case the one that we wait for has none.
const YIELD_INTERVAL: Duration = Duration::from_micros(25);

/// Returns whether the condition came to hold in time.
pub fn until(condition: impl FnMut() -> bool) -> bool {
    until_every(INTERVAL, condition)
}

pub fn until_every(interval: Duration, mut condition: impl FnMut() -> bool) -> bool {
    let start = Instant::now();
    let (mut now, mut last_yield) = (start, start);
    while !condition() {
        if now - start > LIMIT {
            return false;
        }
        if now - last_yield > YIELD_INTERVAL {
            std::thread::yield_now();
            last_yield = now;
        }
        let next_look = Instant::now() + interval;
        while now < next_look {
            std::hint::spin_loop();
            now = Instant::now();
        }
    }
    true
}
