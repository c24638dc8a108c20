//! Logic, shifts and bit fields. The IR's shifts clamp their amount as PTX's do, which these formulas rely on.

use warploom_ir::{Type, UnaryOp};

use super::integer::{by_name, field};
use super::{ARITHMETIC_WIDTHS, WORD, WORD_OR_DOUBLE};
use crate::emit::Term;
use crate::error::{Failure, Outcome, malformed};
use crate::lower::Site;
use crate::scalar::Scalar;

const U32: Scalar = Scalar::U32;

pub fn logic(site: &Site) -> Outcome {
    let scalar = site.scalar(|scalar| scalar.is_integer() || scalar == Scalar::PREDICATE && site.opcode() != "cnot")?;
    if let Some(op) = by_name(site.opcode(), scalar) {
        let [a, b] = site.sources([scalar; 2])?;
        return site.set(a.binary(op, b));
    }
    let [a] = site.sources([scalar])?;
    site.set(if site.opcode() == "not" { !a } else { a.eq(0).to(a.ty) })
}

pub fn lookup_logic(site: &Site) -> Outcome {
    site.integer(WORD)?;
    if site.one_of(&["and", "or"]).is_some() {
        return Err(Failure::Unsupported);
    }
    let [a, b, c, table] = site.sources([U32; 4])?;
    let Some(table) = table.as_constant() else { return malformed("the table of `lop3` must be a constant") };
    site.set(truth_table(table, &[a, b, c]).unwrap_or_else(|bit| a.like(u64::from(bit).wrapping_neg())))
}

/// Splits the table on its first input. A function that is constant gives that constant as the error.
fn truth_table<'e>(table: u64, inputs: &[Term<'e>]) -> Result<Term<'e>, bool> {
    let Some((&first, rest)) = inputs.split_first() else { return Err(table & 1 != 0) };
    let half = 1 << rest.len();
    let (clear, differing) = (truth_table(table, rest), truth_table(table ^ (table >> half), rest));
    let change = match differing {
        Err(false) => return clear,
        Err(true) => first,
        Ok(differing) => first & differing,
    };
    Ok(match clear {
        Ok(clear) => clear ^ change,
        Err(true) => !change,
        Err(false) => change,
    })
}

pub fn shift(site: &Site) -> Outcome {
    let scalar = site.integer(ARITHMETIC_WIDTHS)?;
    let [a, amount] = site.sources([scalar, U32])?;
    let amount = if a.ty < amount.ty { amount.umin(a.bits()) } else { amount }.to(a.ty);
    site.set(match site.opcode() {
        "shl" => a << amount,
        _ if scalar.is_signed() => a.ashr(amount),
        _ => a >> amount,
    })
}

pub fn funnel_shift(site: &Site) -> Outcome {
    site.integer(WORD)?;
    let [low, high, amount] = site.sources([U32; 3])?;
    let amount = clamp_or_wrap(site)?(amount);
    let rest = amount.like(32) - amount;
    site.set(match site.require(&["l", "r"])? {
        "l" => (high << amount) | (low >> rest),
        _ => (high << rest) | (low >> amount),
    })
}

/// How the instruction limits a bit position.
pub fn clamp_or_wrap(site: &Site) -> Outcome<fn(Term) -> Term> {
    Ok(if site.require(&["clamp", "wrap"])? == "clamp" { |amount| amount.umin(32) } else { |amount| amount & 31 })
}

pub fn count(site: &Site) -> Outcome {
    let [a] = site.sources([site.integer(WORD_OR_DOUBLE)?])?;
    site.set(match site.opcode() {
        "popc" => a.unary(UnaryOp::Popcount).to(Type::I32),
        "clz" => a.unary(UnaryOp::LeadingZeros).to(Type::I32),
        _ => a.unary(UnaryOp::BitReverse),
    })
}

pub fn find_highest(site: &Site) -> Outcome {
    let scalar = site.integer(WORD_OR_DOUBLE)?;
    let [a] = site.sources([scalar])?;
    let top = a.bits() - 1;
    let a = if scalar.is_signed() { a ^ a.ashr(top) } else { a };
    let zeros = a.unary(UnaryOp::LeadingZeros).to(Type::I32);
    site.set(if site.flag("shiftamt") { zeros.unless(a.eq(0), u64::MAX) } else { zeros.like(top) - zeros })
}

pub fn find_nth(site: &Site) -> Outcome {
    site.integer(WORD)?;
    let [mask, base, offset] = site.sources([U32; 3])?;
    let downwards = offset.is_negative();
    // The candidates, in the order of the search from bit 0 on.
    let ahead = downwards.select(mask.unary(UnaryOp::BitReverse) >> (base ^ 31), mask >> base);
    let ahead = ahead.unless(offset.eq(0), ahead & 1);
    let wanted = offset.abs().unless(offset.eq(0), 1);
    let count_below = |end| (ahead & low_bits(end)).unary(UnaryOp::Popcount);
    let distance = [16, 8, 4, 2, 1].into_iter().fold(base.like(0), |distance, step| {
        count_below(distance + step).ult(wanted).select(distance + step, distance)
    });
    let position = downwards.select(base - distance, base + distance);
    site.set(position.unless(ahead.unary(UnaryOp::Popcount).ult(wanted), u64::MAX))
}

/// A mask of the lowest `count` bits.
fn low_bits(count: Term) -> Term {
    !(count.like(u64::MAX) << count)
}

/// Keeps the lowest `length` bits, which are at most all, and extends them.
fn extend_from<'e>(a: Term<'e>, length: Term<'e>, signed: bool) -> Term<'e> {
    let unused = a.like(a.bits()) - length;
    if signed { (a << unused).ashr(unused) } else { a & low_bits(length) }
}

pub fn extract(site: &Site) -> Outcome {
    let scalar = site.integer(WORD_OR_DOUBLE)?;
    let [a, start, length] = site.sources([scalar, U32, U32])?;
    let [start, length] = [start, length].map(|term| (term & 0xff).to(a.ty));
    let shifted = if scalar.is_signed() { a.ashr(start) } else { a >> start };
    site.set(extend_from(shifted, length.umin(a.bits()), scalar.is_signed()))
}

pub fn insert(site: &Site) -> Outcome {
    let scalar = site.integer(WORD_OR_DOUBLE)?;
    let [piece, base, start, length] = site.sources([scalar, scalar, U32, U32])?;
    let [start, length] = [start, length].map(|term| (term & 0xff).to(base.ty));
    let mask = low_bits(length) << start;
    site.set((base & !mask) | ((piece << start) & mask))
}

pub fn mask(site: &Site) -> Outcome {
    let [start, length] = site.sources([site.integer(WORD)?; 2])?.map(clamp_or_wrap(site)?);
    site.set(low_bits(length) << start)
}

pub fn extend(site: &Site) -> Outcome {
    let scalar = site.integer(WORD)?;
    let [a, length] = site.sources([scalar; 2])?;
    site.set(extend_from(a, clamp_or_wrap(site)?(length), scalar.is_signed()))
}

/// For each mode of `prmt`, the selector that each value of the two control bits stands for.
const PERMUTE_MODES: [(&str, [u64; 4]); 6] = [
    ("f4e", [0x3210, 0x4321, 0x5432, 0x6543]),
    ("b4e", [0x5670, 0x6701, 0x7012, 0x0123]),
    ("rc8", [0x0000, 0x1111, 0x2222, 0x3333]),
    ("ecl", [0x3210, 0x3211, 0x3222, 0x3333]),
    ("ecr", [0x0000, 0x1110, 0x2210, 0x3210]),
    ("rc16", [0x1010, 0x3232, 0x1010, 0x3232]),
];

pub fn permute(site: &Site) -> Outcome {
    let [a, b, control] = site.sources([site.integer(WORD)?; 3])?;
    let selector = match site.take(|name| PERMUTE_MODES.iter().find(|(mode, _)| *mode == name)) {
        Some((_, selectors)) => {
            let table = selectors.iter().rfold(0, |table, selector| table << 16 | selector);
            (site.emit.constant(Type::I64, table) >> ((control & 3) << 4).to(Type::I64)).to(Type::I32)
        }
        None => control,
    };
    site.set(match selector.as_constant() {
        Some(selector) => permute_by_constant([a, b], selector),
        None => (0..4).fold(a.like(0), |result, place| {
            let nibble = selector >> (4 * place);
            let byte = (nibble & 4).eq(0).select(a, b) >> ((nibble & 3) << 3);
            let byte = (nibble & 8).eq(0).select(byte, field(byte, 7, 1, true));
            result | ((byte & 0xff) << (8 * place))
        }),
    })
}

/// Moves each run of neighbouring bytes with one shift.
fn permute_by_constant(words: [Term; 2], selector: u64) -> Term {
    let nibbles: [u64; 4] = std::array::from_fn(|place| selector >> (4 * place) & 15);
    let (mut result, mut place) = (words[0].like(0), 0);
    for run in nibbles.chunk_by(|&a, &b| if a < 8 { b == a + 1 && b % 4 != 0 } else { b == a }) {
        let (word, start, length) = (words[run[0] as usize / 4 % 2], run[0] % 4 * 8, 8 * run.len() as u64);
        let bytes = if run[0] < 8 { word >> start } else { field(word, start + 7, 1, true) };
        result = result | (field(bytes, 0, length, false) << place);
        place += length;
    }
    result
}
