//! Samplers.

use std::sync::Arc;

use opencl_sys::*;

use super::arguments::{In, pairs};
use super::info::{Answer, Info};
use crate::error::{Result, require};
use crate::objects::context::Context;
use crate::objects::handle::Handle;
use crate::objects::sampler::Sampler;

pub fn create(
    context: Arc<Context>,
    normalized: cl_bool,
    addressing: cl_addressing_mode,
    filter: cl_filter_mode,
) -> Result<Arc<Sampler>> {
    checked(context, [normalized, addressing, filter], Vec::new())
}

pub fn create_with_properties(context: Arc<Context>, properties: In<cl_sampler_properties>) -> Result<Arc<Sampler>> {
    let properties = properties.properties(CL_INVALID_VALUE)?;
    let [mut normalized, mut addressing, mut filter] = [CL_TRUE, CL_ADDRESS_CLAMP, CL_FILTER_NEAREST];
    for (name, value) in pairs(&properties) {
        let setting = match u32::try_from(name) {
            Ok(CL_SAMPLER_NORMALIZED_COORDS) => &mut normalized,
            Ok(CL_SAMPLER_ADDRESSING_MODE) => &mut addressing,
            Ok(CL_SAMPLER_FILTER_MODE) => &mut filter,
            _ => return Err(CL_INVALID_VALUE),
        };
        *setting = value.try_into().map_err(|_| CL_INVALID_VALUE)?;
    }
    checked(context, [normalized, addressing, filter], properties)
}

fn checked(
    context: Arc<Context>,
    [normalized, addressing_mode, filter_mode]: [cl_uint; 3],
    properties: Vec<cl_sampler_properties>,
) -> Result<Arc<Sampler>> {
    require(matches!(normalized, CL_FALSE | CL_TRUE), CL_INVALID_VALUE)?;
    require((CL_ADDRESS_NONE..=CL_ADDRESS_MIRRORED_REPEAT).contains(&addressing_mode), CL_INVALID_VALUE)?;
    require(matches!(filter_mode, CL_FILTER_NEAREST | CL_FILTER_LINEAR), CL_INVALID_VALUE)?;
    let (handle, normalized_coordinates) = (Handle::default(), normalized == CL_TRUE);
    Ok(Arc::new(Sampler { handle, context, normalized_coordinates, addressing_mode, filter_mode, properties }))
}

pub fn get_info(sampler: Arc<Sampler>, name: cl_sampler_info) -> Result<Info> {
    Ok(match name {
        CL_SAMPLER_REFERENCE_COUNT => sampler.handle.references().info(),
        CL_SAMPLER_CONTEXT => sampler.context.info(),
        CL_SAMPLER_NORMALIZED_COORDS => sampler.normalized_coordinates.info(),
        CL_SAMPLER_ADDRESSING_MODE => sampler.addressing_mode.info(),
        CL_SAMPLER_FILTER_MODE => sampler.filter_mode.info(),
        CL_SAMPLER_PROPERTIES => sampler.properties.info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}
