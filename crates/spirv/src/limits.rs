//! Bounds that keep a small module from costing much time or memory. `docs/spirv.md` states them.

pub const MODULE_BYTES: usize = 256 << 20;
pub const LLVM_IR_BYTES: usize = 1 << 30;

/// Of arrays and structs within each other.
pub const NESTING: u32 = 255;

/// These count the elements and fields of a type, at any depth.
pub const PARTS_OF_VARIABLE: u64 = 1 << 32;
pub const PARTS_OF_CONSTANT: u64 = 1 << 24;
/// LLVM splits a value that a function loads, stores or passes whole into its parts.
pub const PARTS_OF_VALUE: u64 = 1 << 14;

/// Of the text of one constant address.
pub const EXPRESSION_BYTES: usize = 16 << 10;
