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
        let lines = Lines::new(text);
        let line = lines.number_at(self.at);
        let before = &text[lines.starts[line - 1]..text.floor_char_boundary(self.at)];
        Error { line: line as u32, column: before.chars().count() as u32 + 1, message: self.message }
    }
}

pub struct Lines {
    starts: Vec<usize>,
}

impl Lines {
    pub fn new(text: &str) -> Lines {
        Lines { starts: std::iter::once(0).chain(text.match_indices('\n').map(|(end, _)| end + 1)).collect() }
    }

    pub fn number_at(&self, offset: usize) -> usize {
        self.starts.partition_point(|&start| start <= offset)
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
