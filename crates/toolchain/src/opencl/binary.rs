//! Programs as data, and their stored form: what `CL_PROGRAM_BINARIES` gives and `clCreateProgramWithBinary` takes.

use serde::{Deserialize, Serialize};

use super::{Kernel, ptx};

/// The stored form is this mark, the version (32 bits, little-endian), a hash of the rest, and the program as JSON.
const MAGIC: &[u8; 12] = b"WARPLOOM-CL\0";
const VERSION: u32 = 1;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub enum Binary {
    Object(Unit),
    Library(Vec<Unit>),
    Executable(Executable),
}

/// One compiled source, not yet optimised or linked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Unit {
    pub(super) llvm_ir: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Executable {
    /// Self-contained, except that it may call `printf`.
    pub ptx: String,
    /// The same for the checker, if that was asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub unoptimised_ptx: Option<String>,
    /// The same for a GPU, if `ptx` is the CPU's form and both were asked for.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub gpu_ptx: Option<String>,
    pub kernels: Vec<Kernel>,
}

impl Executable {
    /// The storage that the program's variables take in the global address space.
    pub fn global_variable_bytes(&self) -> usize {
        self.ptx.lines().filter_map(ptx::global_variable_bytes).sum()
    }
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum InvalidBinary {
    #[error("not a Warploom program binary")]
    Foreign,
    #[error("the program binary has version {0}, but this Warploom reads version {VERSION}")]
    Version(u32),
    #[error("the program binary is damaged")]
    Damaged,
}

impl Binary {
    pub fn to_bytes(&self) -> Vec<u8> {
        let body = serde_json::to_vec(self).expect("a program has no maps, so it is always valid JSON");
        [MAGIC.as_slice(), &VERSION.to_le_bytes(), blake3::hash(&body).as_bytes(), &body].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Result<Self, InvalidBinary> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(InvalidBinary::Foreign)?;
        let (version, rest) = rest.split_first_chunk().ok_or(InvalidBinary::Damaged)?;
        let version = u32::from_le_bytes(*version);
        if version != VERSION {
            return Err(InvalidBinary::Version(version));
        }
        let (hash, body) = rest.split_first_chunk().ok_or(InvalidBinary::Damaged)?;
        if blake3::hash(body).as_bytes() != hash {
            return Err(InvalidBinary::Damaged);
        }
        serde_json::from_slice(body).map_err(|_| InvalidBinary::Damaged)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn sample() -> Binary {
        Binary::Library(vec![Unit { llvm_ir: "define void @f() {\n  ret void\n}\n".into() }])
    }

    #[test]
    fn a_binary_survives_storage() {
        assert_eq!(Binary::from_bytes(&sample().to_bytes()), Ok(sample()));
    }

    #[test]
    fn every_cut_and_every_changed_byte_is_refused() {
        let bytes = sample().to_bytes();
        for at in 0..bytes.len() {
            let mut changed = bytes.clone();
            changed[at] ^= 1;
            assert!(Binary::from_bytes(&changed).is_err(), "byte {at} changed");
            assert!(Binary::from_bytes(&bytes[..at]).is_err(), "cut at {at}");
        }
    }

    #[test]
    fn another_version_is_named() {
        let mut bytes = sample().to_bytes();
        bytes[MAGIC.len()] = 7;
        assert_eq!(Binary::from_bytes(&bytes), Err(InvalidBinary::Version(7)));
    }
}
