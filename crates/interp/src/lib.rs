//! The interpreter, which runs every kernel.
