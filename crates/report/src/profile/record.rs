//! What the command asks of a profiled process, and what that sends back.

use serde::{Deserialize, Serialize};

use super::Counters;
use crate::{Place, names_kernel};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// Patterns. An empty list stands for all kernels.
    pub kernels: Vec<String>,
    /// About how many blocks of a launch to observe.
    pub sample: Option<u64>,
}

impl Options {
    pub fn has_kernel(&self, kernel: &str) -> bool {
        self.kernels.is_empty() || self.kernels.iter().any(|pattern| names_kernel(pattern, kernel))
    }
}

/// A command that has ended.
#[derive(Debug, Serialize, Deserialize)]
pub struct Record {
    /// Its name is unique in the process.
    pub stream: String,
    /// Its start and end, in nanoseconds since 1970.
    pub time: [u64; 2],
    pub work: Work,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Work {
    /// A kernel that was not chosen has no measurement.
    Launch { kernel: String, measurement: Option<Measurement> },
    /// A copy or a fill.
    Transfer { name: String, bytes: u64 },
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Measurement {
    pub shape: Shape,
    pub coverage: Coverage,
    /// A line that is absent from the line table has no place.
    pub lines: Vec<(Option<Place>, Counters)>,
    /// Empty if the kernel's previous launch had the same.
    pub examples: Vec<(Place, Example)>,
}

#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Shape {
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub static_shared_bytes: u32,
    pub dynamic_shared_bytes: u32,
    pub registers_per_thread: u32,
}

impl Shape {
    pub fn blocks(&self) -> u64 {
        self.grid.into_iter().map(u64::from).fold(1, u64::saturating_mul)
    }

    pub fn threads(&self) -> u32 {
        self.block.iter().product()
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Coverage {
    Whole,
    /// The counts are scaled up from so many blocks.
    Sampled(u64),
    /// The counts end where the launch failed.
    Failed,
}

/// The kinds of access whose cost depends on how the lanes' addresses lie.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Traffic {
    GlobalLoad,
    GlobalStore,
    SharedLoad,
    SharedStore,
}

/// The worst request of one kind on one line.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Example {
    pub traffic: Traffic,
    /// The shared array, where it is known.
    pub array: Option<String>,
    pub bytes_per_lane: u32,
    /// Less than that, if the access is merged from several.
    pub element_bytes: u32,
    /// For each active lane. Global addresses count from a multiple of 128 just below the lowest.
    pub addresses: Vec<Option<u64>>,
    /// Sectors or wavefronts.
    pub cost: u32,
    pub least_cost: u32,
    /// Shared memory serves this many lanes at a time.
    pub lanes_per_group: u32,
    /// The bytes between neighbouring lanes, if all wasteful requests of the line agree.
    pub stride: Option<u64>,
}

impl Example {
    /// Whether the lanes would take one element after another, if all were active.
    pub fn is_contiguous(&self) -> bool {
        let start = |(lane, address): (u64, &Option<u64>)| {
            Some((*address)?.wrapping_sub(lane * u64::from(self.bytes_per_lane)))
        };
        let starts: Vec<_> = (0..).zip(&self.addresses).filter_map(start).collect();
        starts.iter().all(|&start| start == starts[0])
    }

    /// The waste first.
    pub fn badness(&self) -> (u32, u32) {
        (self.cost - self.least_cost, self.cost)
    }
}
