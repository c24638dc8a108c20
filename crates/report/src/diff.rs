//! The report of `warploom diff`.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use serde::{Deserialize, Serialize};

use crate::{names_kernel, printable};

/// For one launch. Further buffers are only counted.
const MOST_BUFFERS_SHOWN: usize = 4;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Options {
    /// As a part of the larger value. `None` is each type's own.
    pub tolerance: Option<f64>,
    pub absolute_tolerance: Option<f64>,
    /// Patterns. Without any, all kernels are compared.
    pub kernels: Vec<String>,
}

impl Options {
    pub fn selects(&self, kernel: &str) -> bool {
        self.kernels.is_empty() || self.kernels.iter().any(|pattern| names_kernel(pattern, kernel))
    }
}

/// What became of one launch that was to be compared.
#[derive(Debug, Serialize, Deserialize)]
pub enum Record {
    Agreed { kernel: String },
    Skipped { kernel: String, reason: String },
    Differed(Difference),
}

#[derive(Debug, Serialize, Deserialize)]
pub struct Difference {
    /// Counts all launches of the process, from 1.
    pub launch: u64,
    pub kernel: String,
    pub symptom: Symptom,
    pub caveats: Vec<Caveat>,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Symptom {
    /// In the order of the arguments.
    Results(Vec<Mismatch>),
    /// With the cause.
    FaultOnCpu(String),
    FaultOnGpu(String),
}

/// The first element of a buffer that differs.
#[derive(Debug, Serialize, Deserialize)]
pub struct Mismatch {
    /// Such as "argument 2".
    pub buffer: String,
    pub index: i64,
    /// Its type.
    pub element: String,
    pub cpu: String,
    pub gpu: String,
    /// How many of the buffer's elements differ.
    pub count: u64,
    /// The file and line of a store that may have written it.
    pub place: Option<String>,
}

/// Why a correct kernel might give different results.
#[derive(Debug, Serialize, Deserialize)]
pub enum Caveat {
    Atomics,
    Clock,
    FunctionPointers,
}

impl Caveat {
    fn text(&self) -> &'static str {
        match self {
            Self::Atomics => {
                "the kernel has atomic or volatile accesses, so its results may depend on the order in which threads run"
            }
            Self::Clock => "the kernel reads the clock",
            Self::FunctionPointers => "the addresses of functions differ between devices, and the kernel may store one",
        }
    }
}

#[derive(Default)]
pub struct Report {
    options: Options,
    compared: u64,
    /// Each kernel's first, in the order of their arrival.
    differences: Vec<Difference>,
    /// How often, by kernel and reason.
    skipped: BTreeMap<(String, String), u64>,
    kernels: BTreeSet<String>,
}

impl Report {
    pub fn new(options: Options) -> Self {
        Self { options, ..Self::default() }
    }

    pub fn has_differences(&self) -> bool {
        !self.differences.is_empty()
    }

    pub fn add(&mut self, record: Record) {
        let (Record::Agreed { kernel } | Record::Skipped { kernel, .. } | Record::Differed(Difference { kernel, .. })) =
            &record;
        self.kernels.insert(kernel.clone());
        self.compared += u64::from(!matches!(record, Record::Skipped { .. }));
        match record {
            Record::Skipped { kernel, reason } => *self.skipped.entry((kernel, reason)).or_default() += 1,
            Record::Differed(new) if self.differences.iter().all(|known| known.kernel != new.kernel) => {
                self.differences.push(new);
            }
            Record::Agreed { .. } | Record::Differed(_) => {}
        }
    }

    pub fn text(&self) -> String {
        let mut text = String::from_iter(self.differences.iter().map(Difference::text));
        for ((kernel, reason), &count) in &self.skipped {
            _ = writeln!(text, "warploom: kernel `{kernel}` was not compared in {}: {reason}", launches(count));
        }
        let is_unused = |pattern: &&String| !self.kernels.iter().any(|kernel| names_kernel(pattern, kernel));
        for pattern in self.options.kernels.iter().filter(is_unused) {
            _ = writeln!(text, "warploom: no kernel that was launched matches `{pattern}`");
        }
        let verdict = match self.differences.len() {
            0 => "no difference".into(),
            1 => "1 kernel differs".into(),
            count => format!("{count} kernels differ"),
        };
        _ = writeln!(text, "warploom: compared {} on the CPU and the GPU: {verdict}", launches(self.compared));
        printable(&text)
    }
}

impl Difference {
    fn text(&self) -> String {
        let mut text = format!("difference: kernel `{}`, in launch {}\n", self.kernel, self.launch);
        match &self.symptom {
            Symptom::FaultOnCpu(cause) => _ = writeln!(text, "  it failed on the CPU only: {cause}"),
            Symptom::FaultOnGpu(cause) => _ = writeln!(text, "  it failed on the GPU only: {cause}"),
            Symptom::Results(mismatches) => {
                text.extend(mismatches.iter().take(MOST_BUFFERS_SHOWN).map(Mismatch::text));
                if mismatches.len() > MOST_BUFFERS_SHOWN {
                    _ = writeln!(text, "  {} buffers differ in all", mismatches.len());
                }
            }
        }
        self.caveats.iter().for_each(|caveat| _ = writeln!(text, "  note: {}", caveat.text()));
        text + "\n"
    }
}

impl Mismatch {
    fn text(&self) -> String {
        let Self { buffer, index, element, cpu, gpu, count, place } = self;
        let extent = if *count == 1 { "1 element differs".into() } else { format!("{count} elements differ") };
        let place = place.as_ref().map(|place| format!("; stored at {place}")).unwrap_or_default();
        format!("  {buffer}, element {index} ({element}): {cpu} on the CPU, {gpu} on the GPU\n    {extent}{place}\n")
    }
}

fn launches(count: u64) -> String {
    format!("{count} launch{}", if count == 1 { "" } else { "es" })
}
