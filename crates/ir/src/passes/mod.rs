//! Transformations that keep what a thread does.

mod bounds;
mod dead_code;
mod division;
mod fold;
mod inline;
mod known_bits;
mod loop_form;
mod merge_accesses;
mod promote;
mod reducible;
mod rotation;
mod simplify;
mod spaces;
mod unroll;

pub use dead_code::{remove_dead_code, remove_trivial_params};
pub use inline::inline;
pub use loop_form::{canonicalise_loops, close_loops};
pub use merge_accesses::merge_accesses;
pub use promote::promote;
pub use simplify::simplify;
pub use spaces::infer_spaces;
pub use unroll::unroll_short_loops;
