//! Formats the arguments of a kernel's `printf`.
//!
//! They lie one after another, each at its natural alignment. Scalars are promoted as in C, and vectors are not.
//! The C library sees one conversion at a time, in a format that is rebuilt from its checked parts.

use std::ffi::{CStr, CString, c_char};

use warploom_ir::{Conversion, Type, eval};

use super::{KernelMemory, MAX_STRING_BYTES};

/// Widths and precisions are cut to this.
const MAX_FIELD: i64 = 1 << 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Dialect {
    Cuda,
    /// Has vectors, as in `%v4hlf`.
    OpenCl,
}

pub struct Formatted {
    pub text: Vec<u8>,
    pub arguments: u32,
    /// Whether some `%` starts no conversion. It is then printed as it stands.
    pub is_malformed: bool,
}

pub fn format(memory: KernelMemory, dialect: Dialect, format: &[u8], arguments: u64) -> Formatted {
    let mut formatter = Formatter { memory, dialect, rest: format, arguments, offset: 0, count: 0, text: Vec::new() };
    let mut is_malformed = false;
    while let Some(&byte) = formatter.rest.split_off_first() {
        let (rest, offset, count) = (formatter.rest, formatter.offset, formatter.count);
        if byte != b'%' || formatter.conversion().is_none() {
            (formatter.rest, formatter.offset, formatter.count) = (rest, offset, count);
            formatter.text.push(byte);
            is_malformed |= byte == b'%';
        }
    }
    Formatted { text: formatter.text, arguments: formatter.count, is_malformed }
}

struct Formatter<'a> {
    memory: KernelMemory,
    dialect: Dialect,
    rest: &'a [u8],
    arguments: u64,
    offset: u64,
    count: u32,
    text: Vec<u8>,
}

/// What stands between `%` and the letter of a conversion.
struct Field {
    /// The flags and the width, as C writes them.
    padding: String,
    precision: Option<i64>,
    /// The elements of a vector.
    elements: Option<u64>,
    length: Option<Type>,
}

enum Argument<'a> {
    Int(i32),
    Long(i64),
    Double(f64),
    String(&'a CStr),
}

impl Formatter<'_> {
    /// Handles what follows a `%`, if it is a conversion.
    fn conversion(&mut self) -> Option<()> {
        let field = self.field()?;
        match char::from(*self.rest.split_off_first()?) {
            '%' => self.text.push(b'%'),
            letter @ ('d' | 'i' | 'o' | 'u' | 'x' | 'X') => self.integers(&field, letter),
            letter @ ('a' | 'A' | 'e' | 'E' | 'f' | 'F' | 'g' | 'G') => self.floats(&field, letter),
            'c' => {
                let character = self.scalar(Type::I32) as i32;
                self.print(&field, "c", Argument::Int(character));
            }
            'p' => {
                let address = self.scalar(Type::I64) as i64;
                self.print(&field, "p", Argument::Long(address));
            }
            's' => {
                let limit = field.precision.map_or(MAX_STRING_BYTES, |precision| precision as usize);
                let address = self.scalar(Type::I64);
                let string =
                    CString::new(self.memory.string(address, limit).unwrap_or_else(|| b"(null)".into())).ok()?;
                self.print(&field, "s", Argument::String(&string));
            }
            'n' => _ = self.scalar(Type::I64),
            _ => return None,
        }
        Some(())
    }

    fn field(&mut self) -> Option<Field> {
        let mut padding = String::new();
        while let Some(flag) = ["-", "+", " ", "#", "0"].into_iter().find(|flag| self.eat(flag)) {
            padding += flag;
        }
        padding.extend(self.amount().filter(|&width| width != 0).map(|width| width.to_string()));
        let precision = self.eat(".").then(|| self.amount().unwrap_or(0)).filter(|&precision| precision >= 0);
        let elements = match self.dialect == Dialect::OpenCl && self.eat("v") {
            true => Some(self.number().filter(|count| matches!(count, 2 | 3 | 4 | 8 | 16))? as u64),
            false => None,
        };
        let long = ["ll", "l", "z", "j", "t", "L"].map(|name| (name, Type::I64));
        let mut lengths = [("hh", Type::I8), ("hl", Type::I32), ("h", Type::I16)].into_iter().chain(long);
        let length = lengths.find(|(name, _)| self.eat(name)).map(|(_, ty)| ty);
        Some(Field { padding, precision, elements, length })
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn number(&mut self) -> Option<i64> {
        let digits = self.rest.split_off(..self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
        digits.iter().map(|digit| i64::from(digit - b'0')).reduce(|number, digit| (number * 10 + digit).min(MAX_FIELD))
    }

    /// A width or a precision, which `*` takes from the arguments.
    fn amount(&mut self) -> Option<i64> {
        if self.eat("*") {
            return Some(Type::I32.sign_extend(self.scalar(Type::I32)).clamp(-MAX_FIELD, MAX_FIELD));
        }
        self.number()
    }

    /// The address of the next argument.
    fn next(&mut self, bytes: u64) -> u64 {
        let offset = self.offset.next_multiple_of(bytes);
        (self.offset, self.count) = (offset + bytes, self.count + 1);
        self.arguments.wrapping_add(offset)
    }

    fn scalar(&mut self, ty: Type) -> u64 {
        self.elements(ty, 1)[0]
    }

    /// With no list of arguments, each is zero.
    fn elements(&mut self, ty: Type, count: u64) -> Vec<u64> {
        let bytes = u64::from(ty.bytes());
        let address = self.next(bytes * count.next_power_of_two());
        let read = |index| self.memory.integer(address.wrapping_add(index * bytes), bytes);
        (0..count).map(|index| if self.arguments == 0 { 0 } else { read(index) }).collect()
    }

    fn integers(&mut self, field: &Field, letter: char) {
        let ty = field.length.unwrap_or(Type::I32);
        let stored = if field.elements.is_some() { ty } else { ty.max(Type::I32) };
        let extend = |bits| if matches!(letter, 'd' | 'i') { ty.sign_extend(bits) } else { (bits & ty.mask()) as i64 };
        self.list(field, stored, &format!("ll{letter}"), |bits| Argument::Long(extend(bits)));
    }

    fn floats(&mut self, field: &Field, letter: char) {
        let stored = field.elements.map_or(Type::I64, |_| field.length.unwrap_or(Type::I32).max(Type::I16));
        let widen = |bits, from, to| {
            if stored <= from { eval::convert(Conversion::FloatToFloat, from, to, bits) } else { bits }
        };
        let double = |bits| f64::from_bits(widen(widen(bits, Type::I16, Type::I32), Type::I32, Type::I64));
        self.list(field, stored, &letter.to_string(), |bits| Argument::Double(double(bits)));
    }

    /// Prints a scalar, or a vector with commas between its elements.
    fn list(&mut self, field: &Field, stored: Type, conversion: &str, argument: impl Fn(u64) -> Argument<'static>) {
        for (index, bits) in self.elements(stored, field.elements.unwrap_or(1)).into_iter().enumerate() {
            self.text.extend((index > 0).then_some(b','));
            self.print(field, conversion, argument(bits));
        }
    }

    fn print(&mut self, field: &Field, conversion: &str, argument: Argument) {
        let precision = field.precision.map(|precision| format!(".{precision}")).unwrap_or_default();
        let format = format!("%{}{precision}{conversion}\0", field.padding);
        let start = self.text.len();
        let mut room = 64;
        loop {
            self.text.resize(start + room, 0);
            let (buffer, format) = (self.text[start..].as_mut_ptr().cast::<c_char>(), format.as_ptr().cast());
            // SAFETY: the buffer has that much room, and the format has one conversion, which suits the argument.
            let length = unsafe {
                match argument {
                    Argument::Int(value) => libc::snprintf(buffer, room, format, value),
                    Argument::Long(value) => libc::snprintf(buffer, room, format, value),
                    Argument::Double(value) => libc::snprintf(buffer, room, format, value),
                    Argument::String(value) => libc::snprintf(buffer, room, format, value.as_ptr()),
                }
            };
            let length = usize::try_from(length).unwrap_or(0);
            if length < room {
                return self.text.truncate(start + length);
            }
            room = length + 1;
        }
    }
}
