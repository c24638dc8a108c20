//! The arithmetic of cuBLAS, cuFFT and cuRAND, in host memory and on the caller's threads.
//!
//! It knows no API. Kinds of number are values and not type parameters, so all loops are compiled here, and once.

mod elementwise;
pub mod fourier;
mod layer;
mod layout;
mod number;
mod product;
pub mod random;
mod reduction;
mod solve;
mod view;
mod workers;

pub use elementwise::{add, copy, multiply_elements, rotate, scale, swap};
pub use layer::{Activation, Layer, sum_rows};
pub use layout::{Footprint, Form, Layout, Triangle};
pub use number::{Kind, Wide};
pub use product::multiply;
pub use reduction::{absolute_sum, dot, extreme_index, norm};
pub use solve::{factorise, invert, invert_factorised, solve_factorised, solve_triangular, zero_pivot};
pub use view::View;
pub use workers::Workers;
