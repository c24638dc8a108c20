//! Operands and initialisers. Constant expressions are folded as they are read.

use super::{Parsed, Parser};
use crate::ast::{Literal, Operand};
use crate::error::Flaw;
use crate::lexer::Token;

/// The binary operators, from the loosest to the tightest.
const PRECEDENCE: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

impl<'a> Parser<'a> {
    pub(super) fn operand(&mut self) -> Parsed<Operand<'a>> {
        let (at, first) = (self.at, self.binary(0)?);
        if !self.eat("?") {
            return Ok(first);
        }
        let then = self.nested(Self::operand)?;
        self.expect(":")?;
        let otherwise = self.nested(Self::operand)?;
        Ok(if integer_of(&first, at)? != 0 { then } else { otherwise })
    }

    pub(super) fn integer(&mut self) -> Parsed<i64> {
        let at = self.at;
        integer_of(&self.nested(Self::operand)?, at)
    }

    fn binary(&mut self, loosest: usize) -> Parsed<Operand<'a>> {
        let mut left = self.unary()?;
        while !matches!(self.text, "," | ";" | "]")
            && let Some(level) = (loosest..PRECEDENCE.len()).find(|&level| PRECEDENCE[level].contains(&self.text))
        {
            let (at, operator) = (self.at, self.advance());
            let right = self.nested(|parser| parser.binary(level + 1))?;
            left = combine(operator, left, right).ok_or_else(|| misapplied(operator, at))?;
        }
        Ok(left)
    }

    fn unary(&mut self) -> Parsed<Operand<'a>> {
        match self.text {
            "+" | "-" | "!" | "~" => {
                let (at, operator) = (self.at, self.advance());
                apply(operator, self.nested(Self::unary)?).ok_or_else(|| misapplied(operator, at))
            }
            "(" | "[" | "{" => self.nested(Self::group),
            _ if self.token == Token::Word => self.named(),
            _ => {
                let literal = self.literal()?;
                match literal.as_integer() {
                    Some(mask) if mask != 0 && self.text == "(" => self.masked(mask.trailing_zeros() / 8),
                    _ => Ok(Operand::Literal(literal)),
                }
            }
        }
    }

    fn group(&mut self) -> Parsed<Operand<'a>> {
        match self.advance() {
            "[" => self.list("]", Self::operand).map(Operand::Brackets),
            "{" => self.list("}", Self::initialiser_field).map(Operand::Braces),
            _ if matches!(self.text, ".s64" | ".u64") => {
                let signed = self.advance() == ".s64";
                self.expect(")")?;
                let at = self.at;
                Ok(Operand::Literal(integer(integer_of(&self.unary()?, at)?.into(), signed)))
            }
            _ => Ok(match self.list(")", Self::operand)? {
                parts if matches!(parts[..], [Operand::Literal(_)]) => parts[0].clone(),
                parts => Operand::Parentheses(parts),
            }),
        }
    }

    /// An operand, or the `field = value` of a texture reference.
    fn initialiser_field(&mut self) -> Parsed<Operand<'a>> {
        let operand = self.operand()?;
        if self.eat("=") { self.operand() } else { Ok(operand) }
    }

    fn named(&mut self) -> Parsed<Operand<'a>> {
        let name = self.advance();
        Ok(if self.token == Token::Dotted {
            Operand::Component(name, &self.advance()[1..])
        } else if name == "generic" && self.eat("(") {
            // The variables that an initialiser can name have the same address in generic space.
            let name = self.name()?;
            self.expect(")")?;
            Operand::Name(name)
        } else if self.eat("[") {
            let index = self.integer()?;
            self.expect("]")?;
            Operand::Element(name, index)
        } else if name == "WARP_SZ" {
            Operand::Literal(Literal::Signed(warploom_ir::WARP_SIZE.into()))
        } else {
            Operand::Name(name)
        })
    }

    fn masked(&mut self, byte: u32) -> Parsed<Operand<'a>> {
        self.expect("(")?;
        let inner = self.nested(Self::operand)?;
        self.expect(")")?;
        Ok(match integer_of(&inner, self.at) {
            Ok(value) => Operand::Literal(Literal::Signed((value >> (8 * byte)) & 0xff)),
            Err(_) => Operand::AddressByte(byte, Box::new(inner)),
        })
    }

    fn literal(&mut self) -> Parsed<Literal> {
        let bits = |text: &str| u64::from_str_radix(&text[2..], 16).ok();
        let literal = match self.token {
            Token::Integer => {
                let (is_unsigned, value) = (self.text.ends_with('U'), self.number::<u64>()?);
                return Ok(integer(value.into(), !is_unsigned && i64::try_from(value).is_ok()));
            }
            Token::SingleBits => bits(self.text).map(|bits| Literal::Single(bits as u32)),
            Token::DoubleBits => bits(self.text).map(f64::from_bits).map(Literal::Double),
            Token::Decimal => self.text.parse().ok().map(Literal::Double),
            _ => None,
        };
        let Some(literal) = literal else { return self.expected("an operand") };
        self.advance();
        Ok(literal)
    }
}

fn misapplied(operator: &str, at: usize) -> Flaw {
    Flaw::new(at, format!("`{operator}` does not apply to these operands"))
}

fn integer_of(operand: &Operand, at: usize) -> Parsed<i64> {
    let value = if let Operand::Literal(literal) = operand { literal.as_integer() } else { None };
    value.map(|value| value as i64).ok_or_else(|| Flaw::new(at, "expected a constant integer"))
}

fn integer(value: i128, signed: bool) -> Literal {
    if signed { Literal::Signed(value as i64) } else { Literal::Unsigned(value as u64) }
}

fn apply<'a>(operator: &str, operand: Operand<'a>) -> Option<Operand<'a>> {
    let Operand::Literal(literal) = operand else {
        return match operator {
            "!" => Some(Operand::Not(Box::new(operand))),
            "-" => Some(Operand::Negated(Box::new(operand))),
            _ => None,
        };
    };
    Some(Operand::Literal(match (operator, literal) {
        ("+", _) => literal,
        ("-", Literal::Single(bits)) => Literal::Single(bits ^ (1 << 31)),
        ("-", Literal::Double(value)) => Literal::Double(-value),
        ("-", _) => fold("-", Literal::Signed(0), literal)?,
        ("!", _) => Literal::Signed((literal.as_integer()? == 0).into()),
        _ => Literal::Unsigned(!literal.as_integer()?),
    }))
}

fn combine<'a>(operator: &str, left: Operand<'a>, right: Operand<'a>) -> Option<Operand<'a>> {
    match (operator, &left, &right) {
        (_, &Operand::Literal(a), &Operand::Literal(b)) => fold(operator, a, b).map(Operand::Literal),
        ("|", Operand::Name(_) | Operand::Braces(_), Operand::Name(_)) => Some(Operand::Pair(Box::new([left, right]))),
        ("+" | "-", _, &Operand::Literal(step)) => {
            let (name, offset) = left.as_named()?;
            Some(Operand::Offset(name, fold(operator, Literal::Signed(offset), step)?.as_integer()? as i64))
        }
        _ => None,
    }
}

fn fold(operator: &str, left: Literal, right: Literal) -> Option<Literal> {
    let (Some(a), Some(b)) = (left.as_integer(), right.as_integer()) else {
        let (a, b) = (left.as_double(), right.as_double());
        return compare(operator, a, b).or(match operator {
            "+" => Some(Literal::Double(a + b)),
            "-" => Some(Literal::Double(a - b)),
            "*" => Some(Literal::Double(a * b)),
            "/" => Some(Literal::Double(a / b)),
            _ => None,
        });
    };
    let is_signed = |literal| matches!(literal, Literal::Signed(_));
    let signed = is_signed(left) && (is_signed(right) || matches!(operator, "<<" | ">>")) && operator != "%";
    let [a, b] = [a, b].map(|bits| if signed { i128::from(bits as i64) } else { i128::from(bits) });
    let value = match operator {
        "+" => a + b,
        "-" => a - b,
        "*" => a.wrapping_mul(b),
        "/" => a.checked_div(b)?,
        "%" => a.checked_rem(b)?,
        "&" => a & b,
        "|" => a | b,
        "^" => a ^ b,
        "<<" => a << (b as u32).min(64),
        ">>" => a >> (b as u32).min(64),
        "&&" => (a != 0 && b != 0).into(),
        "||" => (a != 0 || b != 0).into(),
        _ => return compare(operator, a, b),
    };
    Some(integer(value, signed))
}

fn compare<T: PartialOrd>(operator: &str, a: T, b: T) -> Option<Literal> {
    let holds = match operator {
        "==" => a == b,
        "!=" => a != b,
        "<" => a < b,
        ">" => a > b,
        "<=" => a <= b,
        ">=" => a >= b,
        _ => return None,
    };
    Some(Literal::Signed(holds.into()))
}
