//! `--html`: one page that needs nothing else. Its scripts draw it from data, which they only ever set as text.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::advice::Advice;
use super::balance::Load;
use super::h100::{Occupancy, Roofline};
use super::json::KernelEntry;
use super::timeline::Chart;
use super::{Example, Kernel, Report};
use crate::{Place, Sources};

const STYLE: &str = include_str!("style.css");
const SCRIPTS: [&str; 4] =
    [include_str!("elements.js"), include_str!("warp.js"), include_str!("charts.js"), include_str!("report.js")];

/// The lines that are shown around each that has run.
const LINES_BEFORE: u32 = 5;
const LINES_AFTER: u32 = 2;
const MOST_LINE_CHARACTERS: usize = 400;

#[derive(Serialize)]
struct Data<'a> {
    kernels: Vec<KernelView<'a>>,
    advice: Vec<Advice<'a>>,
    ranks: Vec<Load>,
    timeline: Chart<'a>,
}

#[derive(Serialize)]
struct KernelView<'a> {
    #[serde(flatten)]
    entry: KernelEntry<'a>,
    examples: Vec<(&'a Place, &'a Example)>,
    /// By file and line. A line that cannot be read is empty.
    source: BTreeMap<&'a str, BTreeMap<u32, String>>,
    occupancy_by_block_size: Vec<Occupancy>,
    roofline: Roofline,
}

impl Report {
    pub fn html(&self, sources: &mut Sources) -> String {
        let kernels = self.ranked_kernels().into_iter().map(|kernel| self.view(kernel, sources)).collect();
        let data = Data { kernels, advice: self.advice(), ranks: self.loads(), timeline: self.timeline.chart() };
        // Only `<` can end a script element, and JSON has it only in strings, where an escape means the same.
        let data = serde_json::to_string(&data).expect("keys are strings or numbers").replace('<', "\\u003c");
        format!(include_str!("page.html"), style = STYLE, data = data, script = SCRIPTS.concat())
    }

    fn view<'a>(&self, kernel: &'a Kernel, sources: &mut Sources) -> KernelView<'a> {
        let examples = kernel.lines.iter().flat_map(|(place, line)| line.examples.values().map(move |it| (place, it)));
        KernelView {
            entry: self.kernel_entry(kernel),
            examples: examples.collect(),
            source: excerpts(kernel, sources),
            occupancy_by_block_size: Occupancy::by_block_size(&kernel.shape),
            roofline: Roofline::of(&kernel.counters),
        }
    }
}

fn excerpts<'a>(kernel: &'a Kernel, sources: &mut Sources) -> BTreeMap<&'a str, BTreeMap<u32, String>> {
    let mut counted = BTreeMap::<&str, BTreeSet<u32>>::new();
    kernel.lines.keys().for_each(|place| _ = counted.entry(&place.file).or_default().insert(place.line));
    let excerpt = |(file, counted): (&'a str, BTreeSet<u32>)| {
        let text = sources.text(file).unwrap_or_default();
        let is_near = |line: u32| {
            counted.range(line.saturating_sub(LINES_AFTER)..=line.saturating_add(LINES_BEFORE)).next().is_some()
        };
        let near = (1..).zip(text.lines()).filter(|&(line, _)| is_near(line));
        let near = near.map(|(line, code)| (line, code.chars().take(MOST_LINE_CHARACTERS).collect()));
        (file, counted.iter().map(|&line| (line, String::new())).chain(near).collect())
    };
    counted.into_iter().map(excerpt).collect()
}
