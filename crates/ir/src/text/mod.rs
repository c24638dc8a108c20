//! The text form, for dumps and tests: `Display` writes it, and `str::parse` reads a module back.
//!
//! ```text
//! file "sum.cu"
//! var0 = const "step" bytes 4 align 4 initial 01000000
//! kernel fn0 param 0 8 pointer
//!
//! fn0 = function "sum" -> () {
//! block0:
//!     v0: i64 = load.param 0_i32
//!     v1: i32 = thread_index.x @0:3
//!     v2: i1 = compare.ult v1, 10_i32
//!     branch v2, block1(v1), block1(-1_i32)
//! block1(v3: i32):
//!     store.global v0, v3
//!     return
//! }
//! ```
//!
//! `@0:3` is a [`crate::Location`], and `;` starts a comment. The alternate format, `{:#}`, numbers values and blocks in
//! order of appearance, so that functions that are alike print alike.

mod op;
mod parse;
mod print;

pub use parse::ParseError;
