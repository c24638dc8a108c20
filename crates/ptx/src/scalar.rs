//! The types that PTX writes on declarations and instructions.

use warploom_ir::Type;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Predicate,
    Bits,
    Unsigned,
    Signed,
    /// `f32` and `f64`.
    Float,
    /// `f16`, or two of them in 32 bits.
    Half,
    /// `bf16`, or two of them in 32 bits.
    Bfloat,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Scalar {
    pub kind: Kind,
    pub ty: Type,
}

impl Scalar {
    pub const PREDICATE: Scalar = Scalar { kind: Kind::Predicate, ty: Type::I1 };
    pub const U32: Scalar = Scalar { kind: Kind::Unsigned, ty: Type::I32 };
    pub const F32: Scalar = Scalar { kind: Kind::Float, ty: Type::I32 };

    pub fn bits(ty: Type) -> Scalar {
        Scalar { kind: Kind::Bits, ty }
    }

    /// Takes a name without its dot.
    pub fn from_name(name: &str) -> Option<Scalar> {
        let (kind, ty) = match name {
            "pred" => return Some(Scalar::PREDICATE),
            "f16" => (Kind::Half, Type::I16),
            "f16x2" => (Kind::Half, Type::I32),
            "bf16" => (Kind::Bfloat, Type::I16),
            "bf16x2" => (Kind::Bfloat, Type::I32),
            "f32" => (Kind::Float, Type::I32),
            "f64" => (Kind::Float, Type::I64),
            _ => {
                let (letter, width) = name.split_at_checked(1)?;
                let kind = match letter {
                    "b" => Kind::Bits,
                    "u" => Kind::Unsigned,
                    "s" => Kind::Signed,
                    _ => return None,
                };
                (kind, Type::from_bits(width.parse().ok()?).filter(|&ty| ty != Type::I1)?)
            }
        };
        Some(Scalar { kind, ty })
    }

    pub fn is_signed(self) -> bool {
        self.kind == Kind::Signed
    }

    pub fn is_integer(self) -> bool {
        matches!(self.kind, Kind::Bits | Kind::Unsigned | Kind::Signed)
    }

    pub fn is_float(self) -> bool {
        self.kind == Kind::Float || self.is_short_float()
    }

    pub fn is_short_float(self) -> bool {
        matches!(self.kind, Kind::Half | Kind::Bfloat)
    }

    /// Whether it holds two 16-bit floats.
    pub fn is_pair(self) -> bool {
        self.is_short_float() && self.ty == Type::I32
    }

    /// The type of each half of a pair; otherwise the type itself.
    pub fn element(self) -> Scalar {
        if self.is_pair() { Scalar { ty: Type::I16, ..self } } else { self }
    }

    /// The lowest and highest value of an integer type.
    pub fn range(self) -> (i128, i128) {
        integer_range(self.ty.bits().into(), self.is_signed())
    }
}

pub fn integer_range(bits: u64, signed: bool) -> (i128, i128) {
    let mask = (1 << bits) - 1;
    if signed { (!(mask >> 1), mask >> 1) } else { (0, mask) }
}
