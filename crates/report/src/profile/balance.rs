//! How an MPI job's work is spread over its ranks.

use std::collections::BTreeMap;

use serde::Serialize;

use super::table::{columns, short};
use super::{Report, h100};

/// Of more ranks, the terminal lists only the costliest.
const MOST_LISTED: usize = 16;

#[derive(Clone, Copy, Default, Serialize)]
pub struct Load {
    rank: u32,
    launches: u64,
    cost: f64,
}

impl Report {
    /// By rank. Empty for a program that is no MPI job.
    pub(super) fn loads(&self) -> Vec<Load> {
        let mut loads = BTreeMap::new();
        for (rank, launch) in self.launches.iter().filter_map(|launch| Some((launch.rank?, launch))) {
            let load = loads.entry(rank).or_insert(Load { rank, ..Load::default() });
            load.launches += 1;
            load.cost += h100::cost(&launch.counters);
        }
        loads.into_values().collect()
    }

    /// A table and an empty line, if there is anything to compare.
    pub(super) fn balance_text(&self) -> String {
        let mut loads = self.loads();
        if loads.len() < 2 {
            return String::new();
        }
        let total: f64 = loads.iter().map(|load| load.cost).sum();
        let is_cut = loads.len() > MOST_LISTED;
        if is_cut {
            loads.sort_by(|a, b| b.cost.total_cmp(&a.cost));
        }
        let row = |Load { rank, launches, cost }: &Load| {
            let share = format!("{:.0}%", 100.0 * cost / total.max(f64::MIN_POSITIVE));
            [rank.to_string(), launches.to_string(), short(*cost), share]
        };
        let rows: Vec<_> = loads.iter().take(MOST_LISTED).map(row).collect();
        let note = if is_cut { "Only the costliest ranks are listed; --html and --json have all.\n" } else { "" };
        format!("{}\n{note}\n", columns(["rank", "launches", "cost", "share"], &rows).join("\n"))
    }
}
