//! The symbols of OpenCL C's overloaded functions, by the Itanium C++ ABI.

use spirv::AccessQualifier;

use crate::error::Result;
use crate::types::{Kind, Number, Space, Type};

/// The codes that make up a type, from the outside in: `P`, `U3AS1K`, `Dv4_`, `f`.
#[derive(Clone, Debug, PartialEq)]
pub struct Parameter(Vec<String>);

const ATOMIC: &str = "U7_Atomic";
const HALF: &str = "Dh";

impl Parameter {
    pub fn number(number: Number, is_signed: bool) -> Self {
        let [unsigned, signed] = match (number.kind, number.bits) {
            (Kind::Bool, _) => ["b"; 2],
            (Kind::Real, 16) => [HALF; 2],
            (Kind::Real, 32) => ["f"; 2],
            (Kind::Real, _) => ["d"; 2],
            (Kind::Integer, 8) => ["h", "c"],
            (Kind::Integer, 16) => ["t", "s"],
            (Kind::Integer, 32) => ["j", "i"],
            (Kind::Integer, _) => ["m", "l"],
        };
        let scalar = Self(vec![if is_signed { signed } else { unsigned }.to_owned()]);
        if number.lanes == 1 { scalar } else { scalar.within(format!("Dv{}_", number.lanes)) }
    }

    /// Any type but a pointer, whose qualifiers only the caller knows.
    pub fn of(ty: &Type, is_signed: bool) -> Result<Self> {
        Ok(match ty {
            Type::Image(image) => {
                let access = match image.access {
                    AccessQualifier::ReadOnly => "ro",
                    AccessQualifier::WriteOnly => "wo",
                    AccessQualifier::ReadWrite => "rw",
                };
                Self::named(&format!("ocl_{}_{access}", image.stem()))
            }
            Type::Sampler => Self::named("ocl_sampler"),
            Type::Event => Self::named("ocl_event"),
            _ => Self::number(ty.number()?, is_signed),
        })
    }

    pub fn void() -> Self {
        Self(vec!["v".to_owned()])
    }

    pub fn named(name: &str) -> Self {
        Self(vec![format!("{}{name}", name.len())])
    }

    pub fn atomic(self) -> Self {
        self.within(ATOMIC)
    }

    /// `qualifiers` holds `V` for volatile and `K` for const.
    pub fn pointer(self, space: Space, qualifiers: &str) -> Self {
        self.within(qualification(space, qualifiers)).within("P")
    }

    fn within(mut self, code: impl Into<String>) -> Self {
        self.0.splice(..0, Some(code.into()).filter(|code| !code.is_empty()));
        self
    }
}

fn qualification(space: Space, qualifiers: &str) -> String {
    if space == Space::Generic { qualifiers.to_owned() } else { format!("U3AS{}{qualifiers}", space as u32) }
}

/// Any type but a fundamental one is spelled out once, and then referred to by its number.
fn remember(known: &mut Vec<Vec<String>>, codes: &[String], spelled_out: usize) {
    let is_fundamental = |ty: &[String]| matches!(ty, [code] if !code.starts_with(|c: char| c.is_ascii_digit()));
    let new = (0..spelled_out).rev().map(|start| &codes[start..]).filter(|ty| !is_fundamental(ty));
    known.extend(new.map(Vec::from));
}

pub fn mangle(name: &str, parameters: &[Parameter]) -> String {
    let mut symbol = format!("_Z{}{name}{}", name.len(), if parameters.is_empty() { "v" } else { "" });
    let mut known = Vec::new();
    for Parameter(codes) in parameters {
        let number_of = |start| known.iter().position(|ty: &Vec<_>| *ty == codes[start..]);
        let repeated = (0..codes.len()).find_map(|start| Some((start, number_of(start)?)));
        let spelled_out = repeated.map_or(codes.len(), |(start, _)| start);
        symbol += &codes[..spelled_out].concat();
        match repeated {
            Some((_, 0)) => symbol += "S_",
            Some((_, number)) => symbol += &format!("S{:X}_", number - 1),
            None => {}
        }
        remember(&mut known, codes, spelled_out);
    }
    symbol
}

/// The name and the parameters in a symbol that was mangled for SPIR, with the address spaces of PTX.
pub fn demangle_for_ptx(symbol: &str) -> Option<(&str, Vec<Parameter>)> {
    const LONGEST_BUILT_IN: usize = 200;
    let mut rest = symbol.strip_prefix("_Z").filter(|rest| rest.is_ascii() && rest.len() <= LONGEST_BUILT_IN)?;
    let name = take_name(&mut rest)?.trim_start_matches(|c: char| c.is_ascii_digit());
    let (mut known, mut parameters) = (Vec::new(), Vec::new());
    while !rest.is_empty() {
        let codes = take_type(&mut rest, &mut known)?;
        parameters.push(Parameter(codes.iter().map(|code| for_ptx(code)).filter(|code| !code.is_empty()).collect()));
    }
    Some((name, parameters))
}

fn for_ptx(code: &str) -> String {
    match code.strip_prefix("U3AS").and_then(|rest| rest.split_at_checked(1)) {
        Some(("0" | "4", qualifiers)) => qualification(Space::Generic, qualifiers),
        Some(("2", qualifiers)) => qualification(Space::Constant, qualifiers),
        _ => code.to_owned(),
    }
}

fn take_type(rest: &mut &str, known: &mut Vec<Vec<String>>) -> Option<Vec<String>> {
    let mut codes = Vec::new();
    while let Some(length) = outer_code_length(rest) {
        codes.push(take(rest, length)?.to_owned());
    }
    let mut spelled_out = codes.len() + 1;
    match rest.bytes().next()? {
        b'S' => {
            let digits = take(rest, rest.find('_')? + 1)?[1..].trim_end_matches('_');
            let number = if digits.is_empty() { 0 } else { usize::from(u8::from_str_radix(digits, 36).ok()?) + 1 };
            codes.extend_from_slice(known.get(number)?);
            spelled_out -= 1;
        }
        b'0'..=b'9' => codes.push(take_name(rest)?.to_owned()),
        _ => codes.push(take(rest, if rest.starts_with(HALF) { HALF.len() } else { 1 })?.to_owned()),
    }
    remember(known, &codes, spelled_out);
    Some(codes)
}

/// Of the code at the start of `text`, if that makes a type from another.
fn outer_code_length(text: &str) -> Option<usize> {
    let after_space = text.strip_prefix("U3AS").and_then(|rest| rest.get(1..)).unwrap_or(text);
    match text.len() - after_space.trim_start_matches(['V', 'K']).len() {
        0 if text.starts_with('P') => Some(1),
        0 if text.starts_with(ATOMIC) => Some(ATOMIC.len()),
        0 if text.starts_with("Dv") => Some(text.find('_')? + 1),
        0 => None,
        qualifiers => Some(qualifiers),
    }
}

/// A name with the length that leads it.
fn take_name<'a>(rest: &mut &'a str) -> Option<&'a str> {
    let digits = rest.find(|c: char| !c.is_ascii_digit())?;
    take(rest, digits + usize::from(rest[..digits].parse::<u8>().ok()?))
}

fn take<'a>(rest: &mut &'a str, length: usize) -> Option<&'a str> {
    let taken;
    (taken, *rest) = rest.split_at_checked(length)?;
    Some(taken)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Each pair is what clang writes for the two targets.
    #[test]
    fn symbols_move_from_spir_to_ptx() {
        for (spir, ptx) in [
            ("_Z12get_work_dimv", "_Z12get_work_dimv"),
            ("_Z10atomic_incPU3AS3Vi", "_Z10atomic_incPU3AS3Vi"),
            ("_Z6vload4mPU3AS2KDh", "_Z6vload4mPU3AS4KDh"),
            ("_Z6remquoDv2_fS_PU3AS4Dv2_i", "_Z6remquoDv2_fS_PDv2_i"),
            ("_Z12write_imagei14ocl_image3d_woDv4_iS0_", "_Z12write_imagei14ocl_image3d_woDv4_iS0_"),
            ("_Z1fPU3AS4VU7_AtomiciPU3AS4ii12memory_orderS4_", "_Z1fPVU7_AtomiciPii12memory_orderS3_"),
        ] {
            let (name, parameters) = demangle_for_ptx(spir).unwrap();
            assert_eq!(mangle(name, &parameters), ptx);
        }
    }
}
