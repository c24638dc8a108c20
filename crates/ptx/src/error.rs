//! Why a text is not a module, and why an instruction has no translation.

/// Malformed PTX. Lines and columns count from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}, column {column}: {message}")]
pub struct Error {
    pub line: u32,
    pub column: u32,
    pub message: String,
}

/// An [`Error`] at a byte offset, which is all that the parser keeps track of.
#[derive(Debug)]
pub struct Flaw {
    pub at: usize,
    pub message: String,
}

impl Flaw {
    pub fn new(at: usize, message: impl Into<String>) -> Flaw {
        Flaw { at, message: message.into() }
    }

    pub fn locate(self, text: &str) -> Error {
        let before = &text[..text.floor_char_boundary(self.at)];
        let line_start = before.rfind('\n').map_or(0, |end| end + 1);
        Error {
            line: before.matches('\n').count() as u32 + 1,
            column: before[line_start..].chars().count() as u32 + 1,
            message: self.message,
        }
    }
}

#[derive(Debug)]
pub enum Failure {
    /// The whole module is rejected, with this message.
    Malformed(String),
    /// Only the function is refused. The phrase names what it needs.
    Needs(String),
    /// Like `Needs`, for this form of the instruction.
    Unsupported,
}

pub type Outcome<T = ()> = Result<T, Failure>;

pub fn malformed<T>(message: impl Into<String>) -> Outcome<T> {
    Err(Failure::Malformed(message.into()))
}
