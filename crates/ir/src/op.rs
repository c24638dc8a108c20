//! The operations, with their operands and results.

use crate::{FuncId, Slot, VariableId};

/// Declares an enum whose variants have a name in the text form.
macro_rules! named {
    ($(#[$meta:meta])* $name:ident { $($(#[$doc:meta])* $variant:ident = $text:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
        pub enum $name { $($(#[$doc])* $variant,)* }

        impl $name {
            pub const ALL: &[Self] = &[$(Self::$variant,)*];

            pub fn name(self) -> &'static str {
                match self { $(Self::$variant => $text,)* }
            }

            pub fn from_name(name: &str) -> Option<Self> {
                Self::ALL.iter().copied().find(|variant| variant.name() == name)
            }
        }
    };
}

named! {
    /// The width of a value. Float arithmetic reads `I32` as `f32` and `I64` as `f64`.
    Type { I1 = "i1", I8 = "i8", I16 = "i16", I32 = "i32", I64 = "i64", }
}

impl Type {
    #[inline]
    pub fn bits(self) -> u32 {
        match self {
            Type::I1 => 1,
            Type::I8 => 8,
            Type::I16 => 16,
            Type::I32 => 32,
            Type::I64 => 64,
        }
    }

    pub fn from_bits(bits: u32) -> Option<Type> {
        Type::ALL.iter().copied().find(|ty| ty.bits() == bits)
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    /// All of the type's bits set.
    #[inline]
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.bits())
    }

    #[inline]
    pub fn sign_extend(self, bits: u64) -> i64 {
        let unused = 64 - self.bits();
        (bits << unused) as i64 >> unused
    }
}

named! {
    /// The result has the operand's type. Counting applies to `I32` and `I64`.
    UnaryOp {
        Popcount = "popcount",
        /// Zero has as many as the type has bits.
        LeadingZeros = "leading_zeros",
        BitReverse = "bit_reverse",
        FNeg = "fneg", FAbs = "fabs", FSqrt = "fsqrt",
        Floor = "floor", Ceil = "ceil", RoundToZero = "round_to_zero", RoundToEven = "round_to_even",
    }
}

named! {
    /// Both operands and the result have one type. Of these, `I1` has only `And`, `Or` and `Xor`.
    BinaryOp {
        Add = "add", Sub = "sub", Mul = "mul", UMulHigh = "umul_high", SMulHigh = "smul_high",
        /// Division by zero sets every bit, signed or not.
        UDiv = "udiv",
        /// The lowest number divided by -1 wraps.
        SDiv = "sdiv",
        /// A remainder is `a - a / b * b`, also where `b` is zero.
        URem = "urem",
        SRem = "srem",
        And = "and", Or = "or", Xor = "xor",
        /// As in PTX, a shift by the width or more shifts every bit out.
        Shl = "shl",
        LShr = "lshr", AShr = "ashr",
        UMin = "umin", UMax = "umax", SMin = "smin", SMax = "smax",
        FAdd = "fadd", FSub = "fsub", FMul = "fmul", FDiv = "fdiv",
        /// A NaN operand is dropped, and -0 is below +0.
        FMin = "fmin",
        FMax = "fmax",
    }
}

impl BinaryOp {
    pub fn is_float(self) -> bool {
        self >= BinaryOp::FAdd
    }

    pub fn is_commutative(self) -> bool {
        use BinaryOp::*;
        matches!(self, Add | Mul | UMulHigh | SMulHigh | And | Or | Xor | UMin | UMax | SMin | SMax | FAdd | FMul)
    }
}

named! {
    /// A comparison, which gives `I1`. Those of floats are false for a NaN, apart from `FUnordered`.
    /// The others come from swapping the operands or inverting the result.
    Condition {
        Eq = "eq", Ne = "ne", ULt = "ult", ULe = "ule", SLt = "slt", SLe = "sle",
        FEq = "feq", FNe = "fne", FLt = "flt", FLe = "fle", FUnordered = "funordered",
    }
}

impl Condition {
    pub fn is_float(self) -> bool {
        self >= Condition::FEq
    }
}

named! {
    /// A conversion from the operand's type to the result's. Floats round to nearest, ties to even.
    Conversion {
        ZeroExtend = "zext", SignExtend = "sext", Truncate = "trunc",
        /// From `I32` or `I64`, to `f32` or `f64`.
        SignedToFloat = "signed_to_float",
        UnsignedToFloat = "unsigned_to_float",
        /// To `I32` or `I64`. Rounds towards zero and saturates; a NaN gives 0.
        FloatToSigned = "float_to_signed",
        FloatToUnsigned = "float_to_unsigned",
        /// Between `f32` and `f64`, or between `f32` and half precision, which is held in `I16`.
        FloatToFloat = "float_to_float",
    }
}

named! {
    Rounding { Nearest = "rn", Zero = "rz", Down = "rm", Up = "rp", }
}

named! {
    /// Rare float operations that software carries out, in any rounding mode.
    SoftOp {
        Add = "add", Mul = "mul", Div = "div", Fma = "fma", Sqrt = "sqrt",
        /// From `I64` to the result's format: half precision, `f32` or `f64`.
        FromSigned = "from_signed",
        FromUnsigned = "from_unsigned",
        /// From `f64` to the result's format: half precision or `f32`.
        Narrow = "narrow",
        /// From `f64` to bfloat16, in `I16`.
        NarrowToBfloat = "narrow_to_bfloat",
    }
}

named! {
    /// Where an address points.
    Space {
        /// A host address, which may lie in any of the other spaces.
        Generic = "generic",
        /// A host address.
        Global = "global",
        /// A host address of memory that no kernel writes.
        Const = "const",
        /// An offset into the block's shared memory.
        Shared = "shared",
        /// An offset into the thread's private memory.
        Local = "local",
        /// An offset into the kernel's parameters.
        Param = "param",
    }
}

impl Space {
    pub fn address_type(self) -> Type {
        match self {
            Space::Generic | Space::Global | Space::Const => Type::I64,
            Space::Shared | Space::Local | Space::Param => Type::I32,
        }
    }
}

/// How a load or store reaches memory. It moves 1 to 8 adjacent values of one type, which is not `I1`, and its address
/// should be aligned to their total size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Access {
    pub space: Space,
    /// Other threads may touch the same bytes meanwhile: `volatile`, `relaxed`, `acquire`, `release`, `.cg` or `.cv`.
    pub volatile: bool,
    /// It is `relaxed`, `acquire` or `release`, and so races with no other atomic access.
    pub atomic: bool,
}

impl Access {
    pub fn plain(space: Space) -> Access {
        Access { space, volatile: false, atomic: false }
    }

    pub fn atomic(space: Space) -> Access {
        Access { space, volatile: true, atomic: true }
    }
}

named! {
    /// Takes an address and an operand, and gives the old value.
    AtomicOp {
        Add = "add", And = "and", Or = "or", Xor = "xor", UMin = "umin", UMax = "umax", SMin = "smin", SMax = "smax",
        Exchange = "exchange",
        /// Takes the address, the expected value and the new one.
        CompareExchange = "compare_exchange",
        /// Counts up to the operand, then starts again at 0.
        Increment = "increment",
        /// Counts down to 0, then starts again at the operand.
        Decrement = "decrement",
        FAdd = "fadd",
    }
}

named! {
    /// The threads that an atomic or a fence concerns.
    Scope { Block = "block", Device = "device", System = "system", }
}

named! {
    Axis { X = "x", Y = "y", Z = "z", }
}

/// An `I32` that stays the same throughout a thread.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Special {
    ThreadIndex(Axis),
    BlockSize(Axis),
    BlockIndex(Axis),
    GridSize(Axis),
    /// The thread's number in its block, with x running fastest. Each run of 32 is a warp.
    ThreadRank,
    DynamicSharedBytes,
    /// One of the launch's [`ENVIRONMENT_WORDS`].
    Environment(u8),
}

pub const ENVIRONMENT_WORDS: usize = 8;
pub const WARP_SIZE: u32 = 32;

named! {
    /// An exchange among the lanes of a warp. The first operand is the `I32` mask of the lanes that take part, and each
    /// waits for those of them that have not exited.
    WarpOp {
        Sync = "sync",
        /// Takes an `I32` and a lane below 32, and gives that lane's `I32`.
        Shuffle = "shuffle",
        /// Takes an `I1`, and gives the mask of the members for which it holds.
        Ballot = "ballot",
        /// Takes an `I32` or `I64`, and gives the mask of the members with the same value.
        Match = "match",
    }
}

named! {
    /// A function of the host. Pointers are generic `I64` addresses.
    Service {
        /// `(format, arguments) -> i32`
        Printf = "vprintf",
        /// `(format, arguments) -> i32`, with OpenCL's vector formats and return value.
        OpenClPrintf = "printf",
        /// `(bytes) -> pointer`
        Malloc = "malloc",
        /// `(pointer)`
        Free = "free",
        /// `(message, file, line: i32, function, character size: i64)`; ends the launch.
        AssertFail = "__assertfail",
    }
}

impl Service {
    pub fn params(self) -> &'static [Type] {
        match self {
            Service::Printf | Service::OpenClPrintf => &[Type::I64, Type::I64],
            Service::Malloc | Service::Free => &[Type::I64],
            Service::AssertFail => &[Type::I64, Type::I64, Type::I32, Type::I64, Type::I64],
        }
    }

    pub fn results(self) -> &'static [Type] {
        match self {
            Service::Printf | Service::OpenClPrintf => &[Type::I32],
            Service::Malloc => &[Type::I64],
            Service::Free | Service::AssertFail => &[],
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    Unary(UnaryOp),
    Binary(BinaryOp),
    /// `a * b + c`, rounded once.
    Fma,
    Compare(Condition),
    /// Takes an `I1`, the value if it holds, and the value otherwise.
    Select,
    Convert(Conversion),
    Soft(SoftOp, Rounding),

    Special(Special),
    /// The variable's address in its own space.
    VariableAddress(VariableId),
    /// The slot's address in [`Space::Local`].
    SlotAddress(Slot),
    /// From an `I32` offset in shared, local or parameter space to a generic address.
    ToGeneric(Space),
    /// The reverse of [`Op::ToGeneric`].
    FromGeneric(Space),
    /// Whether a generic address lies in the space.
    IsIn(Space),

    /// Takes the address.
    Load(Access),
    /// Takes the address, then the values.
    Store(Access),
    Atomic(AtomicOp, Space, Scope),
    Fence(Scope),

    /// Waits for all threads of the block that have not exited.
    Barrier,
    /// A [`Op::Barrier`] that takes an `I1` and counts the threads for which it holds.
    BarrierCount,
    /// Takes a barrier's number and the count of threads to expect, 0 for all. With a third operand it counts as
    /// [`Op::BarrierCount`] does.
    NamedBarrier {
        waits: bool,
    },
    /// Lets other threads run, and does nothing else. The vectoriser puts it where a thread waits.
    Yield,
    Warp(WarpOp),
    /// Takes the member mask and an `I32`, and folds the members' values.
    WarpReduce(BinaryOp),
    /// The mask of the lanes that run this instruction together.
    ActiveMask,

    /// Nanoseconds, as an `I64` that never falls.
    Clock,
    Call(FuncId),
    /// Takes [`FuncId::address`], then the arguments.
    CallIndirect,
    Service(Service),
}

impl Op {
    /// Whether [`crate::eval::evaluate`] gives the result from the operands alone.
    pub fn is_arithmetic(self) -> bool {
        use Op::*;
        matches!(self, Unary(_) | Binary(_) | Fma | Compare(_) | Select | Convert(_) | Soft(..))
    }

    /// Whether a thread gets the same result from the same operands wherever the instruction stands.
    pub fn is_pure(self) -> bool {
        use Op::*;
        self.is_arithmetic()
            || matches!(
                self,
                Special(_) | VariableAddress(_) | SlotAddress(_) | ToGeneric(_) | FromGeneric(_) | IsIn(_)
            )
    }

    /// Whether the instruction has to run even if nothing uses its results.
    pub fn has_effect(self) -> bool {
        match self {
            Op::Load(access) => access.volatile,
            Op::ActiveMask | Op::Clock => false,
            _ => !self.is_pure(),
        }
    }
}
