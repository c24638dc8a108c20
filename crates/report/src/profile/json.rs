//! `--json`. Fields may be added to version 1, but none may go or change.

use serde::{Serialize, Serializer};

use super::h100::{self, Occupancy};
use super::{Counters, Coverage, Kernel, Launch, Report, Shape};
use crate::{Place, Ranks};

pub const VERSION: u32 = 1;

/// What launches, kernels and lines all have.
#[derive(Serialize)]
pub struct Figures<'a> {
    cost: f64,
    #[serde(serialize_with = "with_zeros")]
    counters: &'a Counters,
}

impl<'a> From<&'a Counters> for Figures<'a> {
    fn from(counters: &'a Counters) -> Self {
        Self { cost: h100::cost(counters), counters }
    }
}

fn with_zeros<S: Serializer>(counters: &Counters, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_map(counters.named())
}

#[derive(Serialize)]
struct Resources {
    #[serde(flatten)]
    shape: Shape,
    registers_estimated: bool,
    occupancy: Occupancy,
}

#[derive(Serialize)]
struct LaunchEntry<'a> {
    kernel: &'a str,
    #[serde(skip_serializing_if = "Option::is_none")]
    rank: Option<u32>,
    #[serde(flatten)]
    resources: Resources,
    sampled_blocks: Option<u64>,
    failed: bool,
    #[serde(flatten)]
    figures: Figures<'a>,
}

#[derive(Serialize)]
pub struct KernelEntry<'a> {
    kernel: &'a str,
    launches: u64,
    #[serde(skip_serializing_if = "Ranks::is_empty")]
    ranks: &'a Ranks,
    #[serde(flatten)]
    resources: Resources,
    sampled: bool,
    failed: bool,
    #[serde(flatten)]
    figures: Figures<'a>,
    lines: Vec<LineEntry<'a>>,
}

#[derive(Serialize)]
struct LineEntry<'a> {
    #[serde(flatten)]
    place: &'a Place,
    #[serde(flatten)]
    figures: Figures<'a>,
}

impl Report {
    /// Each launch, kernel and piece of advice has one line, which keeps a long run's report small and fit for `grep`.
    pub fn json(&self, program_exit: u8) -> String {
        let mut launches: Vec<_> = self.launches.iter().collect();
        launches.sort_by_key(|launch| launch.start);
        let mut text = format!("{{\"version\": {VERSION}, \"program_exit\": {program_exit}");
        append_list(&mut text, "launches", launches.into_iter().map(|launch| self.launch_entry(launch)));
        append_list(&mut text, "kernels", self.ranked_kernels().into_iter().map(|kernel| self.kernel_entry(kernel)));
        append_list(&mut text, "advice", self.advice().into_iter());
        if let loads @ [_, ..] = &self.loads()[..] {
            append_list(&mut text, "ranks", loads.iter());
        }
        text + "}\n"
    }

    fn resources(&self, shape: Shape) -> Resources {
        Resources { shape, registers_estimated: self.registers.is_none(), occupancy: Occupancy::of(&shape) }
    }

    fn launch_entry<'a>(&'a self, launch: &'a Launch) -> LaunchEntry<'a> {
        LaunchEntry {
            kernel: &self.kernels[launch.kernel].name,
            rank: launch.rank,
            resources: self.resources(launch.shape),
            sampled_blocks: if let Coverage::Sampled(blocks) = launch.coverage { Some(blocks) } else { None },
            failed: launch.coverage == Coverage::Failed,
            figures: (&launch.counters).into(),
        }
    }

    pub(super) fn kernel_entry<'a>(&self, kernel: &'a Kernel) -> KernelEntry<'a> {
        let lines = kernel.lines.iter().map(|(place, line)| LineEntry { place, figures: (&line.counters).into() });
        KernelEntry {
            kernel: &kernel.name,
            launches: kernel.launches,
            ranks: &kernel.ranks,
            resources: self.resources(kernel.shape),
            sampled: kernel.is_sampled,
            failed: kernel.has_failed,
            figures: (&kernel.counters).into(),
            lines: lines.collect(),
        }
    }
}

fn append_list(text: &mut String, name: &str, items: impl Iterator<Item = impl Serialize>) {
    *text += &format!(",\n\"{name}\": [");
    for (index, item) in items.enumerate() {
        *text += if index == 0 { "\n" } else { ",\n" };
        *text += &serde_json::to_string(&item).expect("the entries have only strings for keys");
    }
    text.push(']');
}
