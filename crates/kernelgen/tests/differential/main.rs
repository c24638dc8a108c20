//! The vectoriser against the interpreter.

mod classic;
mod generated;
