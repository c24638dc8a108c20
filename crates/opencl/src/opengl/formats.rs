//! The internal formats of OpenGL that have a counterpart in OpenCL.

use opencl_sys::*;

/// A format, as OpenCL and as OpenGL's transfers name it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Format {
    pub order: cl_channel_order,
    pub channel: cl_channel_type,
    pub(super) internal: i32,
    pub(super) components: u32,
    pub(super) component_type: u32,
}

/// Each order, with OpenGL's name for it in a transfer of reals and of integers.
const ORDERS: [(cl_channel_order, u32, u32); 3] =
    [(CL_R, 0x1903, 0x8d94), (CL_RG, 0x8227, 0x8228), (CL_RGBA, 0x1908, 0x8d99)];

/// Each type of channel, OpenGL's type for it in a transfer, and its internal format in each of the orders.
const CHANNELS: [(cl_channel_type, u32, [i32; 3]); 13] = [
    (CL_UNORM_INT8, 0x1401, [0x1903, 0x8227, 0x1908]), // GL_RED, GL_RG, GL_RGBA
    (CL_UNORM_INT8, 0x1401, [0x8229, 0x822b, 0x8058]), // GL_R8
    (CL_UNORM_INT16, 0x1403, [0x822a, 0x822c, 0x805b]), // GL_R16
    (CL_SNORM_INT8, 0x1400, [0x8f94, 0x8f95, 0x8f97]), // GL_R8_SNORM
    (CL_SNORM_INT16, 0x1402, [0x8f98, 0x8f99, 0x8f9b]), // GL_R16_SNORM
    (CL_HALF_FLOAT, 0x140b, [0x822d, 0x822f, 0x881a]), // GL_R16F
    (CL_FLOAT, 0x1406, [0x822e, 0x8230, 0x8814]),      // GL_R32F
    (CL_SIGNED_INT8, 0x1400, [0x8231, 0x8237, 0x8d8e]), // GL_R8I
    (CL_SIGNED_INT16, 0x1402, [0x8233, 0x8239, 0x8d88]), // GL_R16I
    (CL_SIGNED_INT32, 0x1404, [0x8235, 0x823b, 0x8d82]), // GL_R32I
    (CL_UNSIGNED_INT8, 0x1401, [0x8232, 0x8238, 0x8d7c]), // GL_R8UI
    (CL_UNSIGNED_INT16, 0x1403, [0x8234, 0x823a, 0x8d76]), // GL_R16UI
    (CL_UNSIGNED_INT32, 0x1405, [0x8236, 0x823c, 0x8d70]), // GL_R32UI
];

impl Format {
    pub(super) fn of(internal: i32) -> Option<Self> {
        // OpenGL 1.0 took the number of components.
        let internal = if internal == 4 { CHANNELS[0].2[2] } else { internal };
        CHANNELS.into_iter().find_map(|(channel, component_type, formats)| {
            let (order, reals, integers) = ORDERS[formats.iter().position(|&format| format == internal)?];
            let components = if (CL_SIGNED_INT8..=CL_UNSIGNED_INT32).contains(&channel) { integers } else { reals };
            Some(Self { order, channel, internal, components, component_type })
        })
    }
}
