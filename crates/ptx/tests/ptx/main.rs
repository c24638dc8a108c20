//! Runs PTX in the interpreter, against models that follow the manual's text and share no code with the front end.

mod bits;
mod errors;
mod floats;
mod harness;
mod integers;
mod matrices;
mod modules;
mod video;
mod warps;
