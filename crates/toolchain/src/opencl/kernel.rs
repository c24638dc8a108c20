//! What the source says about a kernel and PTX does not. Sizes and offsets of arguments are in the PTX.

use serde::{Deserialize, Serialize};

use super::{ImageKind, names};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Kernel {
    pub name: String,
    /// One for each parameter of the entry.
    pub arguments: Vec<Argument>,
    pub required_work_group_size: Option<[u32; 3]>,
    pub work_group_size_hint: Option<[u32; 3]>,
    /// As `CL_KERNEL_ATTRIBUTES` gives them: `reqd_work_group_size(8,4,1) vec_type_hint(float4)`.
    pub attributes: String,
    /// False if the kernel cannot tell how its range is divided into work-groups and launches. Where a range is cut
    /// in x, `%envreg7` holds the work-items in x that belong to the other launches.
    pub observes_groups: bool,
}

impl Kernel {
    /// The name of its entry in the PTX.
    pub fn entry_name(&self) -> String {
        names::in_ptx(&self.name)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Argument {
    pub name: String,
    /// As `CL_KERNEL_ARG_TYPE_NAME` gives it: `uint*`.
    pub type_name: String,
    pub kind: ArgumentKind,
    pub is_const: bool,
    pub is_restrict: bool,
    pub is_volatile: bool,
}

/// What the launch passes for an argument. All but `Value` take 64 bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ArgumentKind {
    /// The bytes of a scalar, a vector or a struct.
    Value,
    /// A device address.
    GlobalPointer,
    /// A device address.
    ConstantPointer,
    /// An offset into the work-group's shared memory, a multiple of 128.
    LocalPointer,
    /// The device address of an [`ImageDescriptor`](super::ImageDescriptor).
    Image(ImageKind, ImageAccess),
    /// The value of [`sampler_bits`](super::sampler_bits).
    Sampler,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum ImageAccess {
    ReadOnly,
    WriteOnly,
    ReadWrite,
}
