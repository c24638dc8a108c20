//! The SSA form of GPU code that every engine runs.
