//! What the tools find, as data, and the forms in which users read it.
//!
//! Records travel from the program's processes to the command through the [`channel`]. No other crate knows the
//! formats of reports.

pub mod channel;
pub mod check;
pub mod diff;
mod finding;
mod pattern;
pub mod profile;
mod progress;
mod ranks;
mod sources;

pub use channel::Process;
pub use finding::{Finding, Kind, Label, Place};
pub use pattern::names_kernel;
pub use ranks::Ranks;
pub use sources::Sources;

/// Such as "1 finding" and "2 findings".
pub fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// Names and source text are the program's, and must not drive the terminal.
fn printable(text: &str) -> String {
    text.replace(|character: char| character.is_control() && character != '\n', "\u{fffd}")
}
