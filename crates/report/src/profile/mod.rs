//! The profiler's report: counts by launch, kernel and line, the advice that follows from them, and their forms.

mod advice;
mod balance;
mod baseline;
mod counters;
mod h100;
mod json;
mod page;
mod record;
mod table;
mod terminal;
#[cfg(test)]
mod tests;
mod timeline;

use std::collections::{BTreeMap, BTreeSet, HashMap};

pub use baseline::{Baseline, Comparison};
pub use counters::Counters;
pub use h100::SECTOR_BYTES;
pub use record::{Coverage, Example, Measurement, Options, Record, Shape, Traffic, Work};
use warploom_runtime::WARP_SIZE;

use self::h100::Occupancy;
use self::timeline::Timeline;
use crate::{Place, Process, Ranks, Sources};

#[derive(Default)]
pub struct Report {
    options: Options,
    /// The user's count, in place of the estimates.
    registers: Option<u32>,
    /// In the order of their first launches.
    kernels: Vec<Kernel>,
    kernel_numbers: HashMap<String, usize>,
    /// The kernels that ran and were not chosen.
    passed_over: BTreeSet<String>,
    launches: Vec<Launch>,
    timeline: Timeline,
}

/// All launches under one name.
#[derive(Default)]
struct Kernel {
    name: String,
    launches: u64,
    ranks: Ranks,
    counters: Counters,
    lines: BTreeMap<Place, Line>,
    /// Of the costliest launch, with that cost.
    shape: Shape,
    highest_cost: f64,
    is_sampled: bool,
    has_failed: bool,
}

#[derive(Default)]
struct Line {
    counters: Counters,
    examples: BTreeMap<Traffic, Example>,
}

struct Launch {
    /// An index into [`Report::kernels`].
    kernel: usize,
    rank: Option<u32>,
    start: u64,
    shape: Shape,
    coverage: Coverage,
    counters: Counters,
}

impl Report {
    pub fn new(options: Options, registers: Option<u32>) -> Self {
        Self { options, registers, ..Self::default() }
    }

    pub fn add(&mut self, process: Process, record: Record, sources: &mut Sources) {
        self.timeline.add(process, &record);
        let Work::Launch { kernel: name, measurement } = record.work else { return };
        let Some(Measurement { shape, coverage, lines, examples }) = measurement else {
            self.passed_over.insert(name);
            return;
        };
        let number = self.number_of(&name);
        let counters = lines.iter().map(|(_, counters)| *counters).sum();
        let (start, shape) = (record.time[0], self.settle(shape));
        let launch = Launch { kernel: number, rank: process.rank, start, shape, coverage, counters };

        let kernel = &mut self.kernels[number];
        kernel.add_launch(&launch);
        // Naming a source string reads all of it, so once for each launch is enough.
        let mut files = HashMap::new();
        let mut rename = |Place { file, line }| {
            let known = files.entry(file).or_insert_with_key(|file| sources.name_in_kernel(process, &name, file));
            Place { file: known.clone(), line }
        };
        for (place, counters) in lines.into_iter().filter_map(|(place, counters)| Some((place?, counters))) {
            kernel.lines.entry(rename(place)).or_default().counters += counters;
        }
        for (place, example) in examples {
            kernel.lines.entry(rename(place)).or_default().add_example(example);
        }
        self.launches.push(launch);
    }

    fn number_of(&mut self, name: &str) -> usize {
        *self.kernel_numbers.entry(name.into()).or_insert_with(|| {
            self.kernels.push(Kernel { name: name.into(), ..Kernel::default() });
            self.kernels.len() - 1
        })
    }

    /// Decides the register count. An estimate is cut to what lets the block run, as launch bounds would cut it.
    fn settle(&self, mut shape: Shape) -> Shape {
        shape.registers_per_thread = self.registers.unwrap_or(shape.registers_per_thread);
        while self.registers.is_none()
            && shape.registers_per_thread > WARP_SIZE
            && Occupancy::of(&shape).blocks_per_multiprocessor == 0
        {
            shape.registers_per_thread -= 1;
        }
        shape
    }

    /// The costliest first.
    fn ranked_kernels(&self) -> Vec<&Kernel> {
        let mut kernels: Vec<_> = self.kernels.iter().collect();
        kernels.sort_by(|a, b| b.cost().total_cmp(&a.cost()).then(a.name.cmp(&b.name)));
        kernels
    }
}

impl Kernel {
    fn add_launch(&mut self, launch: &Launch) {
        let cost = h100::cost(&launch.counters);
        if self.launches == 0 || cost > self.highest_cost {
            (self.shape, self.highest_cost) = (launch.shape, cost);
        }
        self.launches += 1;
        self.ranks.add(launch.rank);
        self.counters += launch.counters;
        self.is_sampled |= matches!(launch.coverage, Coverage::Sampled(_));
        self.has_failed |= launch.coverage == Coverage::Failed;
    }

    fn cost(&self) -> f64 {
        h100::cost(&self.counters)
    }
}

impl Line {
    fn add_example(&mut self, example: Example) {
        let kept = self.examples.entry(example.traffic).or_insert_with(|| example.clone());
        if example.badness() > kept.badness() {
            *kept = example;
        }
    }
}
