//! Types, their layout, and their names in LLVM.

use std::fmt::{self, Display};
use std::rc::Rc;

use spirv::{AccessQualifier, Dim, StorageClass};

use crate::binary::{Id, Operands};
use crate::error::{Result, ensure, unsupported};
use crate::limits;

#[derive(Clone, Debug)]
pub enum Type {
    Void,
    Number(Number),
    Aggregate(Rc<Aggregate>),
    /// The pointee is kept as an id, since it may be defined later.
    Pointer(Space, Option<Id>),
    Image(Image),
    Sampler,
    SampledImage(Image),
    Event,
    /// A function or an opaque struct, neither of which is a value.
    Abstract,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Bool,
    Integer,
    Real,
}

/// A scalar, which has one lane, or a vector.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Number {
    pub kind: Kind,
    pub bits: u32,
    pub lanes: u32,
}

/// The address spaces of LLVM's PTX target, where a private address is a generic one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Space {
    Generic = 0,
    Global = 1,
    Local = 3,
    Constant = 4,
}

#[derive(Debug)]
pub struct Aggregate {
    pub id: Id,
    pub members: Members,
    pub layout: Layout,
}

#[derive(Debug)]
pub enum Members {
    Array(Type, u64),
    Struct { fields: Vec<Type>, is_packed: bool },
}

#[derive(Clone, Copy, Debug)]
pub struct Layout {
    pub size: u64,
    pub align: u64,
    /// One for itself, and one for each element or field within, at any depth.
    pub parts: u64,
    nesting: u32,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Image {
    /// The number of coordinates, without the layer.
    pub axes: u32,
    pub is_buffer: bool,
    pub is_array: bool,
    pub is_depth: bool,
    pub access: AccessQualifier,
}

impl Number {
    pub const BOOL: Self = Self { kind: Kind::Bool, bits: 1, lanes: 1 };
    pub const INT: Self = Self::integer(32);
    pub const LONG: Self = Self::integer(64);
    pub const FLOAT: Self = Self::real(32);

    pub const fn integer(bits: u32) -> Self {
        Self { kind: Kind::Integer, bits, lanes: 1 }
    }

    pub const fn real(bits: u32) -> Self {
        Self { kind: Kind::Real, bits, lanes: 1 }
    }

    pub const fn times(self, lanes: u32) -> Self {
        Self { lanes, ..self }
    }

    pub const fn scalar(self) -> Self {
        self.times(1)
    }

    /// As the name of an overloaded intrinsic ends: `v4f32`.
    pub fn suffix(self) -> String {
        let scalar = format!("{}{}", if self.kind == Kind::Real { 'f' } else { 'i' }, self.bits);
        if self.lanes == 1 { scalar } else { format!("v{}{scalar}", self.lanes) }
    }

    /// As OpenCL C calls it: `uint4`.
    pub fn source_name(self, is_signed: bool) -> String {
        let name = match (self.kind, self.bits) {
            (Kind::Bool, _) => "bool",
            (Kind::Real, 16) => "half",
            (Kind::Real, 32) => "float",
            (Kind::Real, _) => "double",
            (Kind::Integer, 8) => "char",
            (Kind::Integer, 16) => "short",
            (Kind::Integer, 32) => "int",
            (Kind::Integer, _) => "long",
        };
        let prefix = if self.kind == Kind::Integer && !is_signed { "u" } else { "" };
        format!("{prefix}{name}{}", self.width())
    }

    /// The lanes as they end a name of OpenCL C; nothing for a scalar.
    pub fn width(self) -> String {
        if self.lanes == 1 { String::new() } else { self.lanes.to_string() }
    }
}

impl Space {
    pub fn of(class: StorageClass) -> Result<Self> {
        Ok(match class {
            StorageClass::Function | StorageClass::Generic | StorageClass::Input => Self::Generic,
            StorageClass::CrossWorkgroup => Self::Global,
            StorageClass::Workgroup => Self::Local,
            StorageClass::UniformConstant => Self::Constant,
            _ => return unsupported(format_args!("the storage class {class:?}")),
        })
    }
}

impl Image {
    /// From the operands of `OpTypeImage` that follow the result.
    pub fn read(mut operands: Operands) -> Result<Self> {
        let (_sampled_type, dim) = (operands.word()?, operands.one_of(Dim::from_u32)?);
        let (is_depth, is_array) = (operands.word()? == 1, operands.word()? == 1);
        ensure!(operands.word()? == 0, "multisampled images are not supported");
        let (_sampled, _format) = (operands.word()?, operands.word()?);
        let access =
            if operands.is_empty() { AccessQualifier::ReadOnly } else { operands.one_of(AccessQualifier::from_u32)? };
        let axes = match (dim, is_array, is_depth) {
            (Dim::Dim1D, _, false) | (Dim::DimBuffer, false, false) => 1,
            (Dim::Dim2D, ..) => 2,
            (Dim::Dim3D, false, false) => 3,
            _ => return Err("OpenCL has no such image".into()),
        };
        Ok(Self { axes, is_buffer: dim == Dim::DimBuffer, is_array, is_depth, access })
    }

    /// As OpenCL C calls it, without the final `_t`.
    pub fn stem(self) -> String {
        let words = [(self.is_buffer, "_buffer"), (self.is_array, "_array"), (self.is_depth, "_depth")];
        let ending = String::from_iter(words.iter().filter(|(applies, _)| *applies).map(|(_, word)| *word));
        format!("image{}d{ending}", self.axes)
    }
}

impl Aggregate {
    pub fn new(id: Id, members: Members) -> Result<Self> {
        let mut layout = match &members {
            Members::Array(element, length) => {
                let each = element.layout()?;
                Layout { size: each.size.saturating_mul(*length), parts: each.parts.saturating_mul(*length), ..each }
            }
            Members::Struct { fields, is_packed } => struct_layout(fields, *is_packed)?,
        };
        layout.parts = layout.parts.saturating_add(1);
        layout.nesting += 1;
        ensure!(layout.nesting <= limits::NESTING, "types are nested more than {} deep", limits::NESTING);
        ensure!(layout.parts <= limits::PARTS_OF_VARIABLE, "the type has over {} parts", limits::PARTS_OF_VARIABLE);
        Ok(Self { id, members, layout })
    }

    pub fn is_packed(&self) -> bool {
        matches!(self.members, Members::Struct { is_packed: true, .. })
    }
}

fn struct_layout(fields: &[Type], is_packed: bool) -> Result<Layout> {
    let mut whole = Layout { size: 0, align: 1, parts: 0, nesting: 0 };
    for field in fields {
        let field = field.layout()?;
        let align = if is_packed { 1 } else { field.align };
        whole.size = whole.size.next_multiple_of(align) + field.size;
        whole.align = whole.align.max(align);
        whole.parts += field.parts;
        whole.nesting = whole.nesting.max(field.nesting);
    }
    Ok(Layout { size: whole.size.next_multiple_of(whole.align), ..whole })
}

impl Type {
    pub fn pointer(space: Space) -> Self {
        Self::Pointer(space, None)
    }

    pub fn layout(&self) -> Result<Layout> {
        let (size, align) = match self {
            Self::Void | Self::Abstract => return Err("a type without a size is used for a value".into()),
            Self::Aggregate(aggregate) => return Ok(aggregate.layout),
            Self::Number(number) => [(number.bits * number.lanes).div_ceil(8).next_power_of_two().into(); 2].into(),
            Self::SampledImage(_) => (16, 8),
            Self::Pointer(..) | Self::Image(_) | Self::Sampler | Self::Event => (8, 8),
        };
        Ok(Layout { size, align, parts: 1, nesting: 0 })
    }

    /// Checks that a function can hold a value of this type.
    pub fn check_value(&self) -> Result {
        let most = limits::PARTS_OF_VALUE;
        ensure!(self.layout()?.parts <= most, "a value of over {most} parts is used whole");
        Ok(())
    }

    pub fn number(&self) -> Result<Number> {
        if let Self::Number(number) = self { Ok(*number) } else { Err(format!("{self} is not a scalar or a vector")) }
    }

    pub fn number_of(&self, kind: Kind) -> Result<Number> {
        self.number().ok().filter(|it| it.kind == kind).ok_or_else(|| format!("{self} is not of the kind {kind:?}"))
    }

    pub fn space(&self) -> Result<Space> {
        if let Self::Pointer(space, _) = self { Ok(*space) } else { Err(format!("{self} is not a pointer")) }
    }

    /// The number of components, elements or fields.
    pub fn length(&self) -> u64 {
        match self {
            Self::Number(number) if number.lanes > 1 => number.lanes.into(),
            Self::Aggregate(aggregate) => match &aggregate.members {
                Members::Array(_, length) => *length,
                Members::Struct { fields, .. } => fields.len() as u64,
            },
            _ => 0,
        }
    }

    pub fn member(&self, index: u64) -> Result<Self> {
        ensure!(index < self.length(), "{self} has no member {index}");
        Ok(match self {
            Self::Aggregate(aggregate) => match &aggregate.members {
                Members::Array(element, _) => element.clone(),
                Members::Struct { fields, .. } => fields[index as usize].clone(),
            },
            _ => self.number()?.scalar().into(),
        })
    }

    /// Checks that LLVM sees no difference to `wanted`.
    pub fn expect(&self, wanted: &Self) -> Result {
        let agree = match (self, wanted) {
            (Self::Number(found), Self::Number(wanted)) => found == wanted,
            (Self::Pointer(found, _), Self::Pointer(wanted, _)) => found == wanted,
            _ => self.to_string() == wanted.to_string(),
        };
        ensure!(agree, "a value has the type {self}, where {wanted} is needed");
        Ok(())
    }
}

impl From<Number> for Type {
    fn from(number: Number) -> Self {
        Self::Number(number)
    }
}

impl Display for Number {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.kind {
            _ if self.lanes > 1 => write!(out, "<{} x {}>", self.lanes, self.scalar()),
            Kind::Real => out.write_str(&self.source_name(true)),
            Kind::Bool | Kind::Integer => write!(out, "i{}", self.bits),
        }
    }
}

impl Display for Type {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Void | Self::Abstract => out.write_str("void"),
            Self::Number(number) => number.fmt(out),
            Self::Aggregate(aggregate) => match &aggregate.members {
                Members::Array(element, length) => write!(out, "[{length} x {element}]"),
                Members::Struct { .. } => write!(out, "%struct.{}", aggregate.id),
            },
            Self::Pointer(Space::Generic, _) | Self::Event => out.write_str("ptr"),
            Self::Pointer(space, _) => write!(out, "ptr addrspace({})", *space as u32),
            Self::Image(_) => Self::pointer(Space::Global).fmt(out),
            Self::Sampler => Self::pointer(Space::Constant).fmt(out),
            Self::SampledImage(image) => write!(out, "{{ {}, {} }}", Self::Image(*image), Self::Sampler),
        }
    }
}

/// Items with commas between them.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}
