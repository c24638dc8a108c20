//! Samplers.

use std::sync::Arc;

use opencl_sys::*;

use super::context::Context;
use super::handle::{Handle, object};

pub struct Sampler {
    pub handle: Handle<Sampler>,
    pub context: Arc<Context>,
    pub normalized_coordinates: bool,
    pub addressing_mode: cl_addressing_mode,
    pub filter_mode: cl_filter_mode,
    pub properties: Vec<cl_sampler_properties>,
}
object!(Sampler, CL_INVALID_SAMPLER);
