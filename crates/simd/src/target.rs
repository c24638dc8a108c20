//! The vector instruction sets that code is generated for.

use serde::{Deserialize, Serialize};

/// The levels of the x86-64 psABI that matter to vector code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Target {
    Sse2,
    Avx2,
    Avx512,
}

impl Target {
    pub const ALL: [Target; 3] = [Target::Sse2, Target::Avx2, Target::Avx512];

    /// The best that this CPU runs.
    pub fn host() -> Target {
        macro_rules! has {
            ($($feature:tt)*) => { $(std::arch::is_x86_feature_detected!($feature))&&* };
        }
        if !has!("avx2" "fma" "f16c" "bmi1" "bmi2" "lzcnt" "movbe") {
            Target::Sse2
        } else if has!("avx512f" "avx512bw" "avx512cd" "avx512dq" "avx512vl") {
            Target::Avx512
        } else {
            Target::Avx2
        }
    }

    /// How many 32-bit lanes a vector register holds.
    pub(crate) fn register_lanes(self) -> u32 {
        match self {
            Target::Sse2 => 4,
            Target::Avx2 => 8,
            Target::Avx512 => 16,
        }
    }

    pub(crate) fn registers(self) -> u32 {
        if self == Target::Avx512 { 32 } else { 16 }
    }

    pub(crate) fn widest_gang(self) -> u32 {
        (8 * self.register_lanes()).min(64)
    }

    /// Whether masks have registers of their own. Otherwise they are vectors of 32-bit lanes.
    pub(crate) fn has_mask_registers(self) -> bool {
        self == Target::Avx512
    }

    /// Whether loads and stores of such elements can skip lanes.
    pub(crate) fn can_mask_access(self, element_bytes: u32) -> bool {
        self == Target::Avx512 || (self == Target::Avx2 && element_bytes >= 4)
    }

    pub(crate) fn can_gather(self, element_bytes: u32) -> bool {
        self >= Target::Avx2 && element_bytes >= 4
    }

    pub(crate) fn can_scatter(self, element_bytes: u32) -> bool {
        self == Target::Avx512 && element_bytes >= 4
    }

    /// LLVM's function attributes for the target.
    pub(crate) fn attributes(self) -> &'static str {
        match self {
            Target::Sse2 => r#""target-cpu"="x86-64""#,
            Target::Avx2 => r#""target-cpu"="x86-64-v3" "target-features"="+fast-gather""#,
            Target::Avx512 => r#""target-cpu"="x86-64-v4" "prefer-vector-width"="512" "min-legal-vector-width"="512""#,
        }
    }
}
