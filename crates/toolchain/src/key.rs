//! Names for stored results, made from everything that went into them.

use std::ffi::OsStr;
use std::fmt;

/// A hash of a sequence of byte strings.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Key([u8; blake3::OUT_LEN]);

impl Key {
    /// Starts a key. `purpose` keeps different kinds of result apart.
    pub fn new(purpose: &str) -> Self {
        Self(blake3::hash(purpose.as_bytes()).into())
    }

    #[must_use]
    pub fn with(self, part: impl AsRef<[u8]>) -> Self {
        Self(blake3::keyed_hash(&self.0, part.as_ref()).into())
    }

    /// Adds a list of arguments or paths.
    #[must_use]
    pub fn with_all(self, parts: impl IntoIterator<Item: AsRef<OsStr>>) -> Self {
        // No argument or path holds a NUL, so one marks the end of the list.
        parts.into_iter().fold(self, |key, part| key.with(part.as_ref().as_encoded_bytes())).with([0])
    }
}

impl AsRef<[u8]> for Key {
    fn as_ref(&self) -> &[u8] {
        &self.0
    }
}

/// The first 128 bits in hexadecimal, for file names.
impl fmt::Display for Key {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0[..16].iter().try_for_each(|byte| write!(formatter, "{byte:02x}"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn boundaries_between_parts_matter() {
        let key = Key::new("test");
        assert_ne!(key.with("ab").with("c"), key.with("a").with("bc"));
        assert_ne!(key.with_all(["a"]).with_all(["b", "c"]), key.with_all(["a", "b"]).with_all(["c"]));
    }
}
