//! Why a module is refused.

use spirv::Op;

/// The text names the place, if there is one, by the offset that `spirv-dis --offsets` prints.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub struct Error(String);

/// A reason that has no place yet.
pub type Problem = String;
pub type Result<T = ()> = std::result::Result<T, Problem>;

impl Error {
    pub(crate) fn new(problem: impl Into<Problem>) -> Self {
        Self(problem.into())
    }

    pub(crate) fn at(word: usize, op: Option<Op>, problem: Problem) -> Self {
        let name = op.map(|op| format!(" (Op{op:?})")).unwrap_or_default();
        Self(format!("at offset {:#x}{name}: {problem}", word * 4))
    }
}

/// Returns a problem unless the condition holds.
macro_rules! ensure {
    ($condition:expr, $($problem:tt)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err(format!($($problem)*));
        }
    };
}
pub(crate) use ensure;

pub fn unsupported<T>(what: impl std::fmt::Display) -> Result<T> {
    Err(format!("{what} is not supported"))
}
