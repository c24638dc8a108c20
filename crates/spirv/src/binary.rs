//! The physical layout of a module: its header, its instructions and their operands.

use std::any::type_name;

use spirv::{MAGIC_NUMBER, Op};

use crate::error::{Error, Result, ensure};
use crate::{VERSIONS, limits};

pub type Id = u32;

const HEADER_WORDS: usize = 5;

pub fn check_header(bytes: &[u8]) -> std::result::Result<(), Error> {
    let header = words(bytes.get(..4 * HEADER_WORDS).unwrap_or_default());
    let problem = match header[..] {
        [MAGIC_NUMBER, version, ..] => match (version >> 16, version >> 8 & 0xff) {
            (major, minor) if !VERSIONS.contains(&(major, minor)) => format!("SPIR-V {major}.{minor} is not supported"),
            _ if !bytes.len().is_multiple_of(4) => format!("its {} bytes are not a whole number of words", bytes.len()),
            _ if bytes.len() > limits::MODULE_BYTES => format!("it exceeds {} MiB", limits::MODULE_BYTES >> 20),
            _ => return Ok(()),
        },
        _ => "it does not start with SPIR-V's header".to_owned(),
    };
    Err(Error::new(problem))
}

/// The magic number tells the order of bytes.
pub fn words(bytes: &[u8]) -> Vec<u32> {
    let read = if bytes.starts_with(&MAGIC_NUMBER.to_be_bytes()) { u32::from_be_bytes } else { u32::from_le_bytes };
    bytes.as_chunks().0.iter().copied().map(read).collect()
}

pub fn instructions(words: &[u32]) -> std::result::Result<Vec<Instruction<'_>>, Error> {
    let mut instructions = Vec::new();
    let mut start = HEADER_WORDS;
    while let Some(&first) = words.get(start) {
        let (length, code) = (first as usize >> 16, first & 0xffff);
        let op = Op::from_u32(code).ok_or_else(|| Error::at(start, None, format!("{code} is no opcode")))?;
        let wrong_length = || Error::at(start, Some(op), format!("a length of {length} words does not fit the module"));
        let operands = Operands(words.get(start + 1..start + length).ok_or_else(wrong_length)?);
        instructions.push(Instruction { op, operands, start });
        start += length;
    }
    Ok(instructions)
}

#[derive(Clone, Copy)]
pub struct Instruction<'a> {
    pub op: Op,
    pub operands: Operands<'a>,
    start: usize,
}

impl Instruction<'_> {
    /// Gives a problem the place of this instruction.
    pub fn blame<T>(&self, result: Result<T>) -> std::result::Result<T, Error> {
        result.map_err(|problem| Error::at(self.start, Some(self.op), problem))
    }
}

/// The operands that are still to be read.
#[derive(Clone, Copy, Default)]
pub struct Operands<'a>(&'a [u32]);

impl<'a> Operands<'a> {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn optional(&mut self) -> Option<u32> {
        self.0.split_off_first().copied()
    }

    pub fn word(&mut self) -> Result<u32> {
        Ok(self.optional().ok_or("an operand is missing")?)
    }

    pub fn rest(&mut self) -> &'a [u32] {
        std::mem::take(&mut self.0)
    }

    /// A literal number of so many bits.
    pub fn literal(&mut self, bits: u32) -> Result<u64> {
        let low = u64::from(self.word()?);
        Ok(if bits > 32 { u64::from(self.word()?) << 32 | low } else { low & ((1 << bits) - 1) })
    }

    pub fn one_of<T>(&mut self, from_word: fn(u32) -> Option<T>) -> Result<T> {
        let word = self.word()?;
        from_word(word).ok_or_else(|| format!("{word} is no {}", type_name::<T>().trim_start_matches("spirv::")))
    }

    pub fn string(&mut self) -> Result<String> {
        let bytes = Vec::from_iter(self.0.iter().flat_map(|word| word.to_le_bytes()).take_while(|&byte| byte != 0));
        ensure!(bytes.len() < 4 * self.0.len(), "a string has no end");
        self.0 = &self.0[bytes.len() / 4 + 1..];
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}
