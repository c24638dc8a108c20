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
}
