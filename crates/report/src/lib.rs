//! What `warploom check` finds, as data.

mod finding;

pub use finding::{Finding, Kind, Label, Place};
