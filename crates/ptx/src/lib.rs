//! The PTX front end: from the text that clang or nvcc writes to a [`Module`].
//!
//! Malformed text is an [`Error`]. Valid PTX that Warploom cannot run is not: it sets the
//! [refusal](warploom_ir::Function::refusal) of its function, and the module's other kernels still work.
//!
//! `lexer` and `parser` give the `ast`. `lower` turns its declarations into symbols and walks its bodies, and
//! `instructions` expands each instruction into the few operations of the IR, written with `emit`.

mod ast;
mod emit;
mod error;
mod instructions;
mod lexer;
mod lower;
mod parser;
mod scalar;

use warploom_ir::Module;

pub use error::Error;
use parser::Bodies;

const MAX_TEXT_BYTES: usize = 256 << 20;

pub fn parse(text: &str) -> Result<Module, Error> {
    translate(text, Bodies::Keep, false)
}

/// Like [`parse`], but each function [keeps its loads](warploom_ir::Function::keeps_loads).
pub fn parse_keeping_loads(text: &str) -> Result<Module, Error> {
    translate(text, Bodies::Keep, true)
}

/// Gives only the kernels with their parameters, and the variables outside functions. Every body is left empty.
pub fn parse_declarations(text: &str) -> Result<Module, Error> {
    translate(text, Bodies::Skip, false)
}

fn translate(text: &str, bodies: Bodies, keeps_loads: bool) -> Result<Module, Error> {
    if text.len() > MAX_TEXT_BYTES {
        let message = format!("the text is longer than the limit of {} MiB", MAX_TEXT_BYTES >> 20);
        return Err(Error { line: 1, column: 1, message });
    }
    let text = text.trim_start_matches('\u{feff}').trim_end_matches('\0');
    parser::parse(text, bodies)
        .and_then(|source| lower::lower(text, &source, keeps_loads))
        .map_err(|flaw| flaw.locate(text))
}
