//! `--baseline`: an earlier run's JSON, and how each kernel has changed since.

use std::collections::BTreeMap;

use serde::Deserialize;

use super::table::{columns, short};
use super::terminal::brief;
use super::{Counters, Options, Report, h100, json};

/// A name, and the figure behind it.
type Measure = (&'static str, fn(&Counters) -> u64);

/// What explains a change of cost.
const MEASURES: [Measure; 8] = [
    ("global sectors", Counters::global_sectors),
    ("shared wavefronts", Counters::shared_wavefronts),
    ("bank conflicts", Counters::bank_conflicts),
    ("constant replays", |counters| counters.constant_replays),
    ("local bytes", |counters| counters.local_bytes),
    ("atomic collisions", |counters| counters.atomic_collisions),
    ("divergent branches", |counters| counters.divergent_branches),
    ("instructions", |counters| counters.instructions),
];

/// The totals of each kernel.
pub struct Baseline(BTreeMap<String, Counters>);

#[derive(Deserialize)]
struct Document {
    version: u32,
    launches: Vec<Launch>,
}

#[derive(Deserialize)]
struct Launch {
    kernel: String,
    counters: Counters,
}

impl Baseline {
    /// Keeps the kernels that the options choose.
    pub fn parse(bytes: &[u8], options: &Options) -> Result<Self, String> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        let Document { version, launches } = serde_json::from_slice(bytes).map_err(|error| error.to_string())?;
        if version != json::VERSION {
            return Err(format!("its version is {version}, and this Warploom reads version {}", json::VERSION));
        }
        let mut totals = BTreeMap::<_, Counters>::new();
        launches.into_iter().for_each(|launch| *totals.entry(launch.kernel).or_default() += launch.counters);
        totals.retain(|kernel, _| options.has_kernel(kernel));
        Ok(Self(totals))
    }
}

pub struct Comparison {
    pub text: String,
    pub has_regression: bool,
}

impl Report {
    /// With a limit, it is a regression if the cost of a kernel, or of all together, has risen by more percent.
    pub fn compare(&self, Baseline(before): &Baseline, limit: Option<f64>) -> Comparison {
        let (mut rows, mut regressions) = (Vec::new(), Vec::new());
        let mut add = |name: String, old: Option<&Counters>, new: Option<&Counters>| {
            let [old_cost, new_cost] = [old, new].map(|counters| counters.map(h100::cost));
            if old_cost.zip(new_cost).zip(limit).is_some_and(|((old, new), limit)| new > old * (1.0 + limit / 100.0)) {
                regressions.push(name.clone());
            }
            rows.push(row(format!("{name}: cost"), old_cost, new_cost));
            let measures =
                old.zip(new).into_iter().flat_map(|(old, new)| MEASURES.map(|(name, of)| (name, of(old), of(new))));
            let changed = measures.filter(|(_, old, new)| old != new);
            rows.extend(changed.map(|(name, old, new)| row(format!("  {name}"), Some(old as f64), Some(new as f64))));
        };
        for kernel in self.ranked_kernels() {
            add(brief(&kernel.name), before.get(&kernel.name), Some(&kernel.counters));
        }
        let gone: Vec<_> = before.iter().filter(|(name, _)| !self.kernel_numbers.contains_key(*name)).collect();
        gone.iter().for_each(|(name, counters)| add(brief(name), Some(counters), None));
        // The total also catches a kernel that has got worse under a new name.
        if self.kernels.len() + gone.len() != 1 {
            let after = self.kernels.iter().map(|kernel| kernel.counters).sum();
            add("all kernels".into(), Some(&before.values().copied().sum()), Some(&after));
        }
        let mut text =
            format!("\n{}\n", columns(["against the baseline", "before", "after", "change"], &rows).join("\n"));
        if let Some(limit) = limit.filter(|_| !regressions.is_empty()) {
            text +=
                &format!("warploom profile: the cost has risen by more than {limit}% for {}\n", regressions.join(", "));
        }
        Comparison { text, has_regression: !regressions.is_empty() }
    }
}

fn row(name: String, old: Option<f64>, new: Option<f64>) -> [String; 4] {
    let change = match (old, new) {
        _ if old == new => "same".into(),
        (None | Some(0.0), _) => "new".into(),
        (_, None) => "gone".into(),
        (Some(old), Some(new)) => format!("{:+.1}%", 100.0 * (new - old) / old),
    };
    let [old, new] = [old, new].map(|figure| figure.map_or("-".into(), short));
    [name, old, new, change]
}
