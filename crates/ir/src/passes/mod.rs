//! Transformations that keep what a thread does.

mod dead_code;
mod division;
mod fold;
mod known_bits;
mod loop_form;
mod reducible;
mod simplify;
mod spaces;

pub use dead_code::{remove_dead_code, remove_trivial_params};
pub use loop_form::{canonicalise_loops, close_loops};
pub use simplify::simplify;
pub use spaces::infer_spaces;
