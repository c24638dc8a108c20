//! Arrays, and the descriptors through which kernels sample them. The sampling is in the headers, under `textures/`.

mod array;
mod descriptor;
mod format;
mod mipmap;

pub use array::{ARRAYS, Array};
pub use descriptor::{LevelChoice, OBJECTS, Object, Sampler, Texels};
pub use format::{FLOAT, Format, SIGNED, UNSIGNED};
pub use mipmap::{MIPMAPS, Mipmap};
