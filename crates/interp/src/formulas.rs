//! A loop over all lanes for each common arithmetic operation, which the Rust compiler turns into vector code.
//!
//! Idle lanes compute on whatever their registers hold. That is harmless, since every operation is total.

use warploom_ir::{BinaryOp, Condition, Conversion, Op, Type, UnaryOp, eval};

use crate::registers::{LANES, Mask, Reg, Registers, Word};

/// Computes one operation at one type, with code that this CPU runs.
#[derive(Clone, Copy)]
pub struct Formula(unsafe fn(&mut Registers, &[Reg], Reg, Mask));

/// Evaluates the body with a constant that equals the value, if that is one of the variants listed.
macro_rules! specialise {
    ($name:ident: $enum:ident = $value:expr, [$($variant:ident)*], $body:expr) => {
        match $value {
            $($enum::$variant => {
                const $name: $enum = $enum::$variant;
                $body
            })*
            #[allow(unreachable_patterns)]
            _ => None,
        }
    };
}

/// Makes the formula for an expression of one lane's operands, which have the types listed.
macro_rules! formula {
    (|$($arg:ident: $ty:path),+| -> $result:path => $expression:expr) => {{
        struct This;
        impl Lanewise for This {
            #[inline(always)]
            fn apply(registers: &mut Registers, args: &[Reg], result: Reg, lanes: Mask) {
                let &[$($arg),+] = args else { unreachable!("the verifier counts operands") };
                $(let $arg = registers.read::<WordOf<{ matches!($ty, Type::I64) }>>($arg);)+
                let mut values: [WordOf<{ matches!($result, Type::I64) }>; LANES] = [0; LANES];
                for (lane, value) in values.iter_mut().enumerate() {
                    $(let $arg: u64 = $arg[lane].into();)+
                    *value = Word::cut($expression);
                }
                registers.write(result, &values, lanes);
            }
        }
        Some(Formula::of::<This>())
    }};
}

impl Formula {
    /// `operand` is the type of the last argument. Operations that are rare, or too slow to spend on idle lanes, have
    /// no formula.
    pub fn find(op: Op, operand: Type, result: Type) -> Option<Formula> {
        match op {
            Op::Binary(op) if result == Type::I1 => specialise!(OP: BinaryOp = op, [And Or Xor],
                formula!(|a: Type::I1, b: Type::I1| -> Type::I1 => eval::binary(OP, Type::I1, a, b))),
            Op::Binary(op) => specialise!(TY: Type = result, [I32 I64], specialise!(OP: BinaryOp = op,
                [Add Sub Mul And Or Xor Shl LShr AShr UMin UMax SMin SMax FAdd FSub FMul FDiv FMin FMax],
                formula!(|a: TY, b: TY| -> TY => eval::binary(OP, TY, a, b)))),
            Op::Unary(op) => specialise!(TY: Type = result, [I32 I64], specialise!(OP: UnaryOp = op,
                [FNeg FAbs FSqrt Floor RoundToEven],
                formula!(|a: TY| -> TY => eval::unary(OP, TY, a)))),
            Op::Fma => specialise!(TY: Type = result, [I32 I64],
                formula!(|a: TY, b: TY, c: TY| -> TY => eval::fma(TY, a, b, c))),
            Op::Compare(condition) => specialise!(TY: Type = operand, [I32 I64], specialise!(OP: Condition = condition,
                [Eq Ne ULt ULe SLt SLe FEq FNe FLt FLe FUnordered],
                formula!(|a: TY, b: TY| -> Type::I1 => eval::compare(OP, TY, a, b).into()))),
            Op::Select => specialise!(TY: Type = result, [I1 I32 I64],
                formula!(|holds: Type::I1, a: TY, b: TY| -> TY => if holds != 0 { a } else { b })),
            Op::Convert(conversion) => specialise!(FROM: Type = operand, [I32 I64],
                specialise!(TO: Type = result, [I32 I64], specialise!(OP: Conversion = conversion,
                    [ZeroExtend SignExtend Truncate SignedToFloat FloatToSigned],
                    formula!(|a: FROM| -> TO => eval::convert(OP, FROM, TO, a))))),
            _ => None,
        }
    }

    fn of<L: Lanewise>() -> Formula {
        #[cfg(target_arch = "x86_64")]
        if is_x86_feature_detected!("avx2") && is_x86_feature_detected!("fma") {
            #[target_feature(enable = "avx2,fma")]
            fn with_avx2<L: Lanewise>(registers: &mut Registers, args: &[Reg], result: Reg, lanes: Mask) {
                L::apply(registers, args, result, lanes);
            }
            return Formula(with_avx2::<L>);
        }
        Formula(L::apply)
    }

    #[inline(always)]
    pub fn apply(self, registers: &mut Registers, args: &[Reg], result: Reg, lanes: Mask) {
        // SAFETY: `Formula::of` has checked that the CPU has the function's features.
        unsafe { self.0(registers, args, result, lanes) }
    }
}

trait Lanewise {
    fn apply(registers: &mut Registers, args: &[Reg], result: Reg, lanes: Mask);
}

/// Maps a type that is known at compile time to its [`Word`].
type WordOf<const WIDE: bool> = <Width<WIDE> as Stored>::Word;

struct Width<const WIDE: bool>;

trait Stored {
    type Word: Word;
}

impl Stored for Width<false> {
    type Word = u32;
}

impl Stored for Width<true> {
    type Word = u64;
}
