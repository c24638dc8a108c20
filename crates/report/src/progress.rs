//! The progress bar of a long launch.
//!
//! The launch's own process draws it, so that it is gone before the program prints its results. It stands after the
//! cursor and leaves that in place, so it spoils no line that the program has begun.

use std::fs::OpenOptions;
use std::io::Write;
use std::os::unix::fs::OpenOptionsExt;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use crate::printable;

/// Erases the bar.
pub const ERASE: &str = "\x1b[K";
/// Save the cursor and stop lines from wrapping; then undo both.
const BEFORE: &str = "\x1b7\x1b[?7l";
const AFTER: &str = "\x1b[?7h\x1b8";
const WIDTH: usize = 24;

/// A shorter launch shows no bar.
const PATIENCE: Duration = Duration::from_secs(1);
const INTERVAL: Duration = Duration::from_millis(100);

pub struct Bar {
    /// Does not exist unless the user has a terminal.
    terminal: PathBuf,
    /// When the launch in progress is next drawn.
    due: Option<Instant>,
    is_shown: bool,
}

impl Bar {
    pub fn new(terminal: PathBuf) -> Self {
        Self { terminal, due: None, is_shown: false }
    }

    pub fn update(&mut self, kernel: &str, done: u64, blocks: u64) {
        let Some(text) = self.change(Instant::now(), kernel, done, blocks) else { return };
        let terminal = OpenOptions::new().write(true).custom_flags(libc::O_NOCTTY).open(&self.terminal);
        _ = terminal.and_then(|mut terminal| terminal.write_all(text.as_bytes()));
    }

    fn change(&mut self, now: Instant, kernel: &str, done: u64, blocks: u64) -> Option<String> {
        if done >= blocks {
            self.due = None;
            return std::mem::take(&mut self.is_shown).then(|| ERASE.into());
        }
        if now < *self.due.get_or_insert(now + PATIENCE) {
            return None;
        }
        (self.due, self.is_shown) = (Some(now + INTERVAL), true);
        let filled = "=".repeat((done as f64 / blocks as f64 * WIDTH as f64) as usize);
        Some(format!("{BEFORE}[{filled:WIDTH$}] {done}/{blocks} blocks of {:.30}{ERASE}{AFTER}", printable(kernel)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_long_launch_is_drawn_and_it_leaves_no_trace() {
        let (mut bar, start) = (Bar::new(PathBuf::new()), Instant::now());
        let mut at = |milliseconds, done| bar.change(start + Duration::from_millis(milliseconds), "sum", done, 8);
        assert_eq!([at(0, 1), at(900, 8), at(950, 1), at(1500, 2)], [None, None, None, None]);
        let drawn = format!("{BEFORE}[============            ] 4/8 blocks of sum{ERASE}{AFTER}");
        assert_eq!([at(2000, 4), at(2001, 5), at(2002, 8)], [Some(drawn), None, Some(ERASE.into())]);
    }
}
