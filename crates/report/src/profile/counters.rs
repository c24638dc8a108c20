//! What is counted for a launch and for a line.

use std::iter::Sum;
use std::ops::AddAssign;

use serde::{Deserialize, Serialize};

macro_rules! counters {
    ($($(#[$doc:meta])* $name:ident,)*) => {
        /// A request is one access by a warp with at least one active lane. Serialising leaves zeros out.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
        #[serde(default)]
        pub struct Counters {
            $($(#[$doc])* #[serde(skip_serializing_if = "is_zero")] pub $name: u64,)*
        }

        impl Counters {
            pub fn named(&self) -> impl Iterator<Item = (&'static str, u64)> {
                [$((stringify!($name), self.$name)),*].into_iter()
            }

            fn zip_with(&self, other: &Self, combine: impl Fn(u64, u64) -> u64) -> Self {
                Self { $($name: combine(self.$name, other.$name)),* }
            }
        }
    };
}

counters! {
    global_load_requests,
    global_load_sectors,
    global_store_requests,
    global_store_sectors,
    shared_load_requests,
    shared_load_wavefronts,
    shared_store_requests,
    shared_store_wavefronts,
    /// Beyond the fewest that could hold a request's distinct bytes.
    global_load_excess_sectors,
    global_store_excess_sectors,
    shared_load_bank_conflicts,
    shared_store_bank_conflicts,
    constant_requests,
    /// A request's distinct addresses, less one.
    constant_replays,
    local_load_requests,
    local_store_requests,
    global_atomic_requests,
    global_atomic_sectors,
    shared_atomic_requests,
    /// The most lanes of a request that have one address, less one.
    atomic_collisions,
    /// What the lanes asked for.
    global_bytes,
    shared_bytes,
    local_bytes,
    /// Of a warp.
    instructions,
    /// Summed over the instructions.
    active_lanes,
    branches,
    divergent_branches,
    /// Of a lane. A fused multiply-add is two.
    float_operations,
    double_operations,
}

fn is_zero(count: &u64) -> bool {
    *count == 0
}

impl Counters {
    /// What `whole` blocks would give, if these are the counts of `part` of them.
    pub fn scaled(&self, part: u64, whole: u64) -> Self {
        let scale = |count| (u128::from(count) * u128::from(whole) + u128::from(part / 2)) / u128::from(part.max(1));
        self.zip_with(self, |count, _| scale(count).try_into().unwrap_or(u64::MAX))
    }

    pub fn global_requests(&self) -> u64 {
        self.global_load_requests.saturating_add(self.global_store_requests)
    }

    pub fn global_sectors(&self) -> u64 {
        self.global_load_sectors.saturating_add(self.global_store_sectors)
    }

    pub fn shared_requests(&self) -> u64 {
        self.shared_load_requests.saturating_add(self.shared_store_requests)
    }

    pub fn shared_wavefronts(&self) -> u64 {
        self.shared_load_wavefronts.saturating_add(self.shared_store_wavefronts)
    }

    pub fn bank_conflicts(&self) -> u64 {
        self.shared_load_bank_conflicts.saturating_add(self.shared_store_bank_conflicts)
    }

    pub fn atomic_requests(&self) -> u64 {
        self.global_atomic_requests.saturating_add(self.shared_atomic_requests)
    }
}

impl AddAssign for Counters {
    fn add_assign(&mut self, other: Self) {
        *self = self.zip_with(&other, u64::saturating_add);
    }
}

impl Sum for Counters {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        parts.fold(Self::default(), |total, part| total.zip_with(&part, u64::saturating_add))
    }
}
