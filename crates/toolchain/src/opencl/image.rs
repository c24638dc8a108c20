//! Images and samplers as kernels see them. `device/opencl/texel.h` reads the same layout.

use half::f16;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageKind {
    Image1d,
    Image1dBuffer,
    Image1dArray,
    Image2d,
    Image2dArray,
    Image3d,
}

/// How the bits of a channel become a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
enum Encoding {
    SignedNormalized = 0,
    UnsignedNormalized = 1,
    Signed = 2,
    Unsigned = 3,
    Float = 4,
}

#[derive(Debug, PartialEq, Eq)]
struct ChannelType {
    code: u32,
    bytes: u32,
    encoding: Encoding,
}

const CHANNEL_TYPES: &[ChannelType] = &[
    ChannelType { code: 0x10D0, bytes: 1, encoding: Encoding::SignedNormalized },
    ChannelType { code: 0x10D1, bytes: 2, encoding: Encoding::SignedNormalized },
    ChannelType { code: 0x10D2, bytes: 1, encoding: Encoding::UnsignedNormalized },
    ChannelType { code: 0x10D3, bytes: 2, encoding: Encoding::UnsignedNormalized },
    ChannelType { code: 0x10D7, bytes: 1, encoding: Encoding::Signed },
    ChannelType { code: 0x10D8, bytes: 2, encoding: Encoding::Signed },
    ChannelType { code: 0x10D9, bytes: 4, encoding: Encoding::Signed },
    ChannelType { code: 0x10DA, bytes: 1, encoding: Encoding::Unsigned },
    ChannelType { code: 0x10DB, bytes: 2, encoding: Encoding::Unsigned },
    ChannelType { code: 0x10DC, bytes: 4, encoding: Encoding::Unsigned },
    ChannelType { code: 0x10DD, bytes: 2, encoding: Encoding::Float },
    ChannelType { code: 0x10DE, bytes: 4, encoding: Encoding::Float },
];

#[derive(Debug, PartialEq, Eq)]
struct ChannelOrder {
    code: u32,
    /// For each stored channel, the component of a colour that is written to it.
    written: &'static [u32],
    /// For each component of a colour, the stored channel that it is read from, or `ZERO` or `ONE`.
    read: [u32; 4],
    /// The channel types that the specification allows with this order.
    types: Types,
}

#[derive(Debug, PartialEq, Eq)]
enum Types {
    All,
    Bytes,
    NotIntegers,
    Depths,
}

const ZERO: u32 = 4;
const ONE: u32 = 5;

const CHANNEL_ORDERS: &[ChannelOrder] = &[
    ChannelOrder { code: 0x10B0, written: &[0], read: [0, ZERO, ZERO, ONE], types: Types::All }, // CL_R
    ChannelOrder { code: 0x10B1, written: &[3], read: [ZERO, ZERO, ZERO, 0], types: Types::All }, // CL_A
    ChannelOrder { code: 0x10B2, written: &[0, 1], read: [0, 1, ZERO, ONE], types: Types::All }, // CL_RG
    ChannelOrder { code: 0x10B3, written: &[0, 3], read: [0, ZERO, ZERO, 1], types: Types::All }, // CL_RA
    ChannelOrder { code: 0x10B5, written: &[0, 1, 2, 3], read: [0, 1, 2, 3], types: Types::All }, // CL_RGBA
    ChannelOrder { code: 0x10B6, written: &[2, 1, 0, 3], read: [2, 1, 0, 3], types: Types::Bytes }, // CL_BGRA
    ChannelOrder { code: 0x10B7, written: &[3, 0, 1, 2], read: [1, 2, 3, 0], types: Types::Bytes }, // CL_ARGB
    ChannelOrder { code: 0x10B8, written: &[0], read: [0, 0, 0, 0], types: Types::NotIntegers }, // CL_INTENSITY
    ChannelOrder { code: 0x10B9, written: &[0], read: [0, 0, 0, ONE], types: Types::NotIntegers }, // CL_LUMINANCE
    ChannelOrder { code: 0x10BD, written: &[0], read: [0, ZERO, ZERO, ONE], types: Types::Depths }, // CL_DEPTH
    ChannelOrder { code: 0x10C3, written: &[3, 2, 1, 0], read: [3, 2, 1, 0], types: Types::Bytes }, // CL_ABGR
];

/// A format that kernels can read and write.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageFormat {
    order: &'static ChannelOrder,
    channel: &'static ChannelType,
}

impl ImageFormat {
    /// The formats of one kind of image.
    pub fn all(kind: ImageKind) -> impl Iterator<Item = Self> {
        CHANNEL_ORDERS
            .iter()
            .flat_map(|order| CHANNEL_TYPES.iter().map(move |channel| Self { order, channel }))
            .filter(move |format| format.suits(kind))
    }

    /// Looks up a `cl_channel_order` and a `cl_channel_type`.
    pub fn find(kind: ImageKind, channel_order: u32, channel_type: u32) -> Option<Self> {
        Self::all(kind).find(|format| (format.channel_order(), format.channel_type()) == (channel_order, channel_type))
    }

    pub fn channel_order(self) -> u32 {
        self.order.code
    }

    pub fn channel_type(self) -> u32 {
        self.channel.code
    }

    pub fn channel_bytes(self) -> u32 {
        self.channel.bytes
    }

    pub fn has_floats(self) -> bool {
        self.channel.encoding == Encoding::Float
    }

    pub fn texel_bytes(self) -> usize {
        self.order.written.len() * self.channel.bytes as usize
    }

    /// The stored texel for the colour of `clEnqueueFillImage`: the bits of four floats or four integers.
    pub fn pack(self, color: [u32; 4]) -> Vec<u8> {
        let stored = |&component: &u32| self.channel.encode(color[component as usize]).to_le_bytes();
        self.order.written.iter().flat_map(|c| stored(c).into_iter().take(self.channel.bytes as usize)).collect()
    }

    fn suits(self, kind: ImageKind) -> bool {
        let &ChannelType { bytes, encoding, .. } = self.channel;
        match self.order.types {
            Types::All => true,
            Types::Bytes => bytes == 1,
            Types::NotIntegers => !matches!(encoding, Encoding::Signed | Encoding::Unsigned),
            Types::Depths => {
                matches!(kind, ImageKind::Image2d | ImageKind::Image2dArray)
                    && matches!((encoding, bytes), (Encoding::UnsignedNormalized, 2) | (Encoding::Float, 4))
            }
        }
    }
}

impl ChannelType {
    fn encode(&self, component: u32) -> u32 {
        let unsigned_max = u32::MAX >> (32 - 8 * self.bytes);
        let signed_max = (unsigned_max >> 1) as i32;
        let real = f32::from_bits(component);
        match self.encoding {
            Encoding::SignedNormalized => (real.clamp(-1.0, 1.0) * signed_max as f32).round_ties_even() as i32 as u32,
            Encoding::UnsignedNormalized => (real.clamp(0.0, 1.0) * unsigned_max as f32).round_ties_even() as u32,
            Encoding::Signed => (component as i32).clamp(-signed_max - 1, signed_max) as u32,
            Encoding::Unsigned => component.min(unsigned_max),
            Encoding::Float if self.bytes == 2 => f16::from_f32(real).to_bits().into(),
            Encoding::Float => component,
        }
    }
}

/// Where an image's texels lie: (x, y, z) is at `data + x * texel_bytes + y * row_pitch + z * slice_pitch`.
/// The layers of an array, 1D or 2D, count as z. Unused dimensions have size 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ImageDescriptor {
    /// A device address, aligned to the texel's size.
    pub data: u64,
    pub row_pitch: u64,
    pub slice_pitch: u64,
    pub size: [u32; 3],
    pub format: ImageFormat,
}

impl ImageDescriptor {
    /// What the device memory behind an image argument holds. It needs an alignment of 16.
    pub fn to_bytes(&self) -> Vec<u8> {
        let ImageFormat { order, channel } = self.format;
        let written = std::array::from_fn(|at| order.written.get(at).copied().unwrap_or(0));
        let [width, height, depth] = self.size;
        let words = [
            [width, height, depth, self.format.texel_bytes() as u32],
            order.read,
            written,
            [order.code, channel.code, channel.bytes, channel.encoding as u32],
        ];
        let addresses = [self.data, self.row_pitch, self.slice_pitch];
        let words = words.into_iter().flatten().flat_map(u32::to_le_bytes);
        words.chain(addresses.into_iter().flat_map(u64::to_le_bytes)).collect()
    }
}

/// The value of a sampler argument: the `CLK_*` bits that the same sampler has in source code.
/// The modes are a valid `cl_addressing_mode` and `cl_filter_mode`.
pub fn sampler_bits(normalized_coordinates: bool, addressing_mode: u32, filter_mode: u32) -> u64 {
    const CL_ADDRESS_NONE: u32 = 0x1130;
    const CL_FILTER_NEAREST: u32 = 0x1140;
    let addressing = (addressing_mode - CL_ADDRESS_NONE) << 1;
    let filter = 0x10 << (filter_mode - CL_FILTER_NEAREST);
    u64::from(u32::from(normalized_coordinates) | addressing | filter)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pack(order: u32, channel: u32, color: [u32; 4]) -> Vec<u8> {
        ImageFormat::find(ImageKind::Image2d, order, channel).unwrap().pack(color)
    }

    #[test]
    fn colours_are_ordered_rounded_and_saturated() {
        let color = [0.5, -2.0, 3.0, f32::NAN].map(f32::to_bits);
        assert_eq!(pack(0x10B6, 0x10D2, color), [255, 0, 128, 0]);
        assert_eq!(pack(0x10B2, 0x10D0, color), [64, -127i8 as u8]);
        assert_eq!(pack(0x10B0, 0x10DD, color), [0x00, 0x38]);
        assert_eq!(pack(0x10B3, 0x10D7, [300, 0, 0, -300i32 as u32]), [127, 128]);
    }

    #[test]
    fn reading_undoes_writing() {
        for order in CHANNEL_ORDERS {
            for (channel, &component) in order.written.iter().enumerate() {
                assert_eq!(order.read[component as usize], channel as u32, "order {:#x}", order.code);
            }
        }
    }
}
