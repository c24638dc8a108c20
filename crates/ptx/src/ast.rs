//! PTX as it is written. Each `at` is a byte offset into the text, and no name includes a leading dot.

use smallvec::SmallVec;
use warploom_ir::Type;

use crate::scalar::{Kind, Scalar};

#[derive(Default)]
pub struct Module<'a> {
    pub variables: Vec<Declaration<'a>>,
    pub functions: Vec<Function<'a>>,
    /// Each alias, and the function that it stands for.
    pub aliases: Vec<(&'a str, &'a str)>,
    pub files: Vec<(u32, String)>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Storage {
    Register,
    Global,
    Const,
    Shared,
    Local,
    Param,
}

#[derive(Clone)]
pub struct Declaration<'a> {
    pub at: usize,
    pub name: &'a str,
    pub storage: Storage,
    pub type_name: &'a str,
    /// The `N` of `.vN`, or 1.
    pub components: u32,
    pub align: Option<u32>,
    pub is_extern: bool,
    pub is_pointer: bool,
    /// The `N` of `name<N>`.
    pub count: Option<u32>,
    /// An array's lengths, with 0 for one that is left open.
    pub dimensions: SmallVec<[u64; 1]>,
    pub initialiser: Option<Operand<'a>>,
}

impl Declaration<'_> {
    /// `None` for the types that Warploom has no values of, such as `.texref`.
    pub fn scalar(&self) -> Option<Scalar> {
        Scalar::from_name(self.type_name)
    }

    /// The type and the number of a register's components. One of 128 bits has two.
    pub fn register_type(&self) -> Option<(Type, u32)> {
        match (self.type_name, self.components) {
            ("b128", 1) => Some((Type::I64, 2)),
            _ => Some((self.scalar()?.ty, self.components)),
        }
    }

    fn element_bytes(&self) -> u32 {
        self.components * self.scalar().map_or(if self.type_name == "b128" { 16 } else { 8 }, |it| it.ty.bytes())
    }

    pub fn bytes(&self) -> u64 {
        self.dimensions.iter().fold(self.element_bytes().into(), |bytes, &length| bytes.saturating_mul(length))
    }

    pub fn alignment(&self) -> u32 {
        self.align.unwrap_or(self.element_bytes())
    }
}

#[derive(Default)]
pub struct Function<'a> {
    pub at: usize,
    pub name: &'a str,
    pub is_kernel: bool,
    /// Another definition may stand in for this one.
    pub is_weak: bool,
    pub returns: Vec<Declaration<'a>>,
    pub params: Vec<Declaration<'a>>,
    pub max_threads: Option<[u32; 3]>,
    pub required_block: Option<[u32; 3]>,
    pub body: Option<Vec<Statement<'a>>>,
}

pub enum Statement<'a> {
    Scope(Vec<Statement<'a>>),
    Declaration(Box<Declaration<'a>>),
    Label { at: usize, name: &'a str },
    BranchTargets { name: &'a str, labels: Vec<&'a str> },
    Location { file: u32, line: u32 },
    Instruction(Instruction<'a>),
}

pub struct Instruction<'a> {
    pub at: usize,
    pub guard: Option<Operand<'a>>,
    pub opcode: &'a str,
    pub modifiers: Vec<&'a str>,
    pub operands: Vec<Operand<'a>>,
}

impl Instruction<'_> {
    /// The opcode with its modifiers.
    pub fn spelling(&self) -> String {
        self.modifiers.iter().fold(self.opcode.to_owned(), |text, modifier| text + "." + modifier)
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Literal {
    Signed(i64),
    Unsigned(u64),
    /// The bits of an `f32`.
    Single(u32),
    Double(f64),
}

impl Literal {
    pub fn as_integer(self) -> Option<u64> {
        match self {
            Literal::Signed(value) => Some(value as u64),
            Literal::Unsigned(value) => Some(value),
            Literal::Single(_) | Literal::Double(_) => None,
        }
    }

    pub fn as_double(self) -> f64 {
        match self {
            Literal::Signed(value) => value as f64,
            Literal::Unsigned(value) => value as f64,
            Literal::Single(bits) => f32::from_bits(bits).into(),
            Literal::Double(value) => value,
        }
    }

    /// The bits that it gives an operand of this type, if it suits the type.
    pub fn bits_as(self, scalar: Scalar) -> Option<u64> {
        match (self, self.as_integer(), scalar.ty) {
            (_, Some(value), Type::I1) => Some((value != 0).into()),
            (_, Some(value), ty) if scalar.kind != Kind::Float => Some(value & ty.mask()),
            (Literal::Single(bits), _, Type::I32) => Some(bits.into()),
            (_, _, Type::I32) => Some((self.as_double() as f32).to_bits().into()),
            (_, _, Type::I64) => Some(self.as_double().to_bits()),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand<'a> {
    Literal(Literal),
    Name(&'a str),
    /// `%tid.x`, `vector.w` or `register.b0`.
    Component(&'a str, &'a str),
    /// `name+4`
    Offset(&'a str, i64),
    /// `name[4]`
    Element(&'a str, i64),
    /// `0xff00(name)`: one byte of an address, by its index.
    AddressByte(u32, Box<Operand<'a>>),
    Not(Box<Operand<'a>>),
    Negated(Box<Operand<'a>>),
    /// `p|q`
    Pair(Box<[Operand<'a>; 2]>),
    /// `[a]`; texture instructions have several parts.
    Brackets(Vec<Operand<'a>>),
    Braces(Vec<Operand<'a>>),
    Parentheses(Vec<Operand<'a>>),
}

impl<'a> Operand<'a> {
    /// The parts of a list in braces or parentheses; anything else is a list of one.
    pub fn parts(&self) -> &[Operand<'a>] {
        match self {
            Operand::Braces(parts) | Operand::Parentheses(parts) => parts,
            _ => std::slice::from_ref(self),
        }
    }

    /// The name and the offset of `name` or `name+4`.
    pub fn as_named(&self) -> Option<(&'a str, i64)> {
        match *self {
            Operand::Name(name) => Some((name, 0)),
            Operand::Offset(name, offset) => Some((name, offset)),
            _ => None,
        }
    }
}
