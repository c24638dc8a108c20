//! Lets one of many processes do a piece of work while the others wait for its result.
//!
//! It only saves time: whoever cannot lock, or has waited in vain, does the work too.

use std::fs::{self, File, TryLockError};
use std::path::PathBuf;
use std::time::{Duration, Instant};

/// The one that works may have been stopped, as by Ctrl-Z.
const PATIENCE: Duration = Duration::from_secs(120);
const LOOK_INTERVAL: Duration = Duration::from_millis(5);

/// Others wait until it is dropped, or its process ends.
#[derive(Default)]
pub struct Claim(Option<(File, PathBuf)>);

impl Claim {
    /// Takes the lock at `path`, or else waits until it is free. Those who waited hold up nobody, so that work whose
    /// result cannot be stored is not done by one after another.
    pub(crate) fn take_or_wait(path: PathBuf) -> Self {
        let Ok(file) = File::options().read(true).append(true).create(true).open(&path) else { return Self(None) };
        if !matches!(file.try_lock(), Err(TryLockError::WouldBlock)) {
            return Self(Some((file, path)));
        }
        let start = Instant::now();
        while matches!(file.try_lock_shared(), Err(TryLockError::WouldBlock)) && start.elapsed() < PATIENCE {
            std::thread::sleep(LOOK_INTERVAL);
        }
        Self(None)
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        if let Some((file, path)) = &self.0 {
            _ = fs::remove_file(path);
            // Closing would not do, as a forked child may still have the file open.
            _ = file.unlock();
        }
    }
}
