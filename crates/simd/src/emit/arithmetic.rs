//! The IR's arithmetic, on scalars and vectors alike. Where LLVM would give poison or trap, the IR's result is built.

use warploom_ir::*;

use crate::llvm::{Code, Ty, Val};

pub fn unary(code: &mut Code, op: UnaryOp, a: Val) -> Val {
    let (int, float) = (code.as_int(a), |code: &mut Code| code.as_float(a));
    let name = match op {
        UnaryOp::Popcount => return code.intrinsic("ctpop", &[int]),
        UnaryOp::LeadingZeros => return code.count_zeros("ctlz", int),
        UnaryOp::BitReverse => return code.intrinsic("bitreverse", &[int]),
        UnaryOp::FNeg => {
            let a = float(code);
            return code.pure(a.ty, format!("fneg {a}"));
        }
        UnaryOp::FAbs => "fabs",
        UnaryOp::FSqrt => "sqrt",
        UnaryOp::Floor => "floor",
        UnaryOp::Ceil => "ceil",
        UnaryOp::RoundToZero => "trunc",
        // Kernels run in the default rounding mode, and every C library has this one.
        UnaryOp::RoundToEven => "rint",
    };
    let a = float(code);
    code.intrinsic(name, &[a])
}

pub fn binary(code: &mut Code, op: BinaryOp, a: Val, b: Val) -> Val {
    use BinaryOp::*;
    let [a, b] = [a, b].map(|x| if op.is_float() { code.as_float(x) } else { code.as_int(x) });
    match op {
        Add | Sub | Mul | And | Or | Xor | FAdd | FSub | FMul | FDiv => code.binary(op.name(), a, b),
        UMin | UMax | SMin | SMax => code.intrinsic(op.name(), &[a, b]),
        Shl | LShr | AShr => shift(code, op, a, b),
        UDiv | SDiv | URem | SRem => divide(code, op, a, b),
        FMin | FMax => float_extreme(code, op == FMin, a, b),
        UMulHigh | SMulHigh => {
            let bits = a.ty.bits();
            let [a, b] = [a, b].map(|x| code.resize(x, 2 * bits, op == SMulHigh));
            let product = code.binary("mul", a, b);
            let high = code.binary_with("lshr", product, bits.into());
            code.resize(high, bits, false)
        }
    }
}

fn shift(code: &mut Code, op: BinaryOp, a: Val, by: Val) -> Val {
    let bits = i64::from(a.ty.bits());
    if code.as_constant(by).is_some_and(|by| (0..bits).contains(&by)) {
        return code.binary(op.name(), a, by);
    }
    if op == BinaryOp::AShr {
        let most = code.constant(a.ty, bits - 1);
        let clamped = code.intrinsic("umin", &[by, most]);
        return code.binary("ashr", a, clamped);
    }
    let (fits, shifted, zero) =
        (code.compare_with("icmp ult", by, bits), code.binary(op.name(), a, by), code.constant(a.ty, 0));
    code.select(fits, shifted, zero)
}

fn divide(code: &mut Code, op: BinaryOp, a: Val, b: Val) -> Val {
    if code.as_constant(b).is_some_and(|divisor| divisor != 0 && divisor != -1) {
        return code.binary(op.name(), a, b);
    }
    let signed = matches!(op, BinaryOp::SDiv | BinaryOp::SRem);
    // The divisor may come from an idle lane, and LLVM must not reason from its being undefined.
    let b = code.pure(b.ty, format!("freeze {b}"));
    let (is_zero, is_minus_one) = (code.compare_with("icmp eq", b, 0), code.compare_with("icmp eq", b, -1));
    let is_awkward = if signed { code.binary("or", is_zero, is_minus_one) } else { is_zero };
    let (one, ones) = (code.constant(a.ty, 1), code.constant(a.ty, -1));
    let divisor = code.select(is_awkward, one, b);

    let mut quotient = if a.ty.lanes > 1 && a.ty.bits() <= 32 {
        // Vector units divide only floats. A double's quotient of two 32-bit integers truncates to the exact one.
        let [x, y] = [a, divisor].map(|x| code.cast(if signed { "sitofp" } else { "uitofp" }, x, a.ty.to_float(64)));
        let exact = code.binary("fdiv", x, y);
        code.cast(if signed { "fptosi" } else { "fptoui" }, exact, a.ty)
    } else {
        code.binary(if signed { "sdiv" } else { "udiv" }, a, divisor)
    };
    if signed {
        let negated = code.binary("mul", a, ones);
        quotient = code.select(is_minus_one, negated, quotient);
    }
    if matches!(op, BinaryOp::UDiv | BinaryOp::SDiv) {
        return code.select(is_zero, ones, quotient);
    }
    let whole = code.binary("mul", quotient, b);
    code.binary("sub", a, whole)
}

fn float_extreme(code: &mut Code, least: bool, a: Val, b: Val) -> Val {
    let predicate = if least { "fcmp olt" } else { "fcmp ogt" };
    let pick = |code: &mut Code, a: Val, b: Val| {
        let wins = code.compare(predicate, a, b);
        code.select(wins, a, b)
    };
    // Against a constant that is a number, the machine's instruction is right, unless the wrong zero could win.
    let is_plain = |code: &Code, value: Val| {
        let is_nan = |bits: i64| {
            if value.ty.bits() == 32 {
                f32::from_bits(bits as u32).is_nan()
            } else {
                f64::from_bits(bits as u64).is_nan()
            }
        };
        let losing_zero = if least { 0 } else { i64::MIN >> (64 - value.ty.bits()) };
        code.as_constant(value).is_some_and(|bits| !is_nan(bits) && bits != losing_zero)
    };
    if let Some((x, constant)) = [(a, b), (b, a)].into_iter().find(|&(_, constant)| is_plain(code, constant)) {
        return pick(code, x, constant);
    }
    // The two orders differ only for zeros, whose signs combine, and for a NaN, where each gives its second operand.
    let (a_is_nan, b_is_nan) = (code.compare("fcmp uno", a, a), code.compare("fcmp uno", b, b));
    let (x, y) = (code.select(a_is_nan, b, a), code.select(b_is_nan, a, b));
    let [first, second] = [(x, y), (y, x)].map(|(x, y)| {
        let picked = pick(code, x, y);
        code.as_int(picked)
    });
    let combined = code.binary(if least { "or" } else { "and" }, first, second);
    code.as_float(combined)
}

pub fn fma(code: &mut Code, args: [Val; 3]) -> Val {
    let args = args.map(|arg| code.as_float(arg));
    code.intrinsic("fma", &args)
}

pub fn compare(code: &mut Code, condition: Condition, a: Val, b: Val) -> Val {
    let [a, b] = [a, b].map(|x| if condition.is_float() { code.as_float(x) } else { code.as_int(x) });
    let predicate = match condition {
        Condition::FEq => "fcmp oeq",
        Condition::FNe => "fcmp one",
        Condition::FLt => "fcmp olt",
        Condition::FLe => "fcmp ole",
        Condition::FUnordered => "fcmp uno",
        integer => &format!("icmp {}", integer.name()),
    };
    code.compare(predicate, a, b)
}

pub fn convert(code: &mut Code, conversion: Conversion, a: Val, to: Type) -> Val {
    let (bits, float) = (to.bits(), a.ty.to_float(to.bits()));
    match conversion {
        Conversion::ZeroExtend | Conversion::Truncate => code.resize(a, bits, false),
        Conversion::SignExtend => code.resize(a, bits, true),
        Conversion::SignedToFloat | Conversion::UnsignedToFloat => {
            let a = code.as_int(a);
            code.cast(if conversion == Conversion::SignedToFloat { "sitofp" } else { "uitofp" }, a, float)
        }
        Conversion::FloatToSigned | Conversion::FloatToUnsigned => {
            let a = code.as_float(a);
            saturate(code, a, a.ty.to_int(bits), conversion == Conversion::FloatToSigned)
        }
        Conversion::FloatToFloat => {
            let a = code.as_float(a);
            code.cast(if bits > a.ty.bits() { "fpext" } else { "fptrunc" }, a, float)
        }
    }
}

/// LLVM's own saturating conversion takes vectors apart.
fn saturate(code: &mut Code, a: Val, to: Ty, signed: bool) -> Val {
    let bound = |code: &mut Code, value: f64| {
        code.constant(a.ty, if a.ty.bits() == 32 { (value as f32).to_bits().into() } else { value.to_bits() as i64 })
    };
    let magnitude_bits = to.bits() - u32::from(signed);
    let limit = 2f64.powi(magnitude_bits as i32);
    let (floor, ceiling) = (bound(code, if signed { -limit } else { 0.0 }), bound(code, limit));
    let above_floor = code.compare("fcmp ogt", a, floor);
    let raised = code.select(above_floor, a, floor);
    let converted = code.cast(if signed { "fptosi" } else { "fptoui" }, raised, to);
    let (too_large, largest) =
        (code.compare("fcmp oge", a, ceiling), code.constant(to, (u64::MAX >> (64 - magnitude_bits)) as i64));
    let clamped = code.select(too_large, largest, converted);
    if !signed {
        return clamped;
    }
    let (is_number, zero) = (code.compare("fcmp ord", a, a), code.constant(to, 0));
    code.select(is_number, clamped, zero)
}
