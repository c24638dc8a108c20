//! When each stream ran its copies and launches.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use serde::Serialize;

use super::{Record, Work};
use crate::Process;

/// No screen shows more, so a busy stream's commands are joined into about so many bars.
const MOST_BARS: usize = 2000;
/// The streams after these share one row.
const MOST_ROWS: usize = 24;

#[derive(Default)]
pub struct Timeline {
    /// By process and name.
    streams: BTreeMap<(Process, String), Vec<Bar>>,
    names: Vec<String>,
    numbers: HashMap<String, usize>,
}

/// One command, or several that follow closely.
#[derive(Clone, Copy, Serialize)]
struct Bar {
    /// An index into the names. Of several commands, the longest gives it.
    name: usize,
    is_launch: bool,
    /// In nanoseconds.
    start: u64,
    end: u64,
    commands: u64,
    bytes: u64,
}

#[derive(Serialize)]
pub struct Chart<'a> {
    names: &'a [String],
    rows: Vec<Row>,
}

#[derive(Serialize)]
struct Row {
    #[serde(skip)]
    rank: Option<u32>,
    stream: String,
    bars: Vec<Bar>,
}

impl Timeline {
    pub fn add(&mut self, process: Process, Record { stream, time: [start, end], work }: &Record) {
        let (name, is_launch, bytes) = match work {
            Work::Launch { kernel, .. } => (kernel, true, 0),
            Work::Transfer { name, bytes } => (name, false, *bytes),
        };
        let name = *self.numbers.entry(name.clone()).or_insert_with(|| {
            self.names.push(name.clone());
            self.names.len() - 1
        });
        let bar = Bar { name, is_launch, start: *start, end: *end.max(start), commands: 1, bytes };
        self.streams.entry((process, stream.clone())).or_default().push(bar);
    }

    /// Its times count from the first command.
    pub fn chart(&self) -> Chart<'_> {
        let bars = || self.streams.values().flatten();
        let origin = bars().map(|bar| bar.start).min().unwrap_or(0);
        let length = bars().map(|bar| bar.end - origin).max().unwrap_or(0);
        let has_processes = self.streams.keys().map(|key| key.0).collect::<BTreeSet<_>>().len() > 1;
        let mut rows = Vec::new();
        for ((process, stream), bars) in &self.streams {
            let stream = match process.rank {
                Some(rank) => format!("rank {rank}, {stream}"),
                None if has_processes => format!("process {}, {stream}", process.id),
                None => stream.clone(),
            };
            let bars = bars.iter().map(|bar| Bar { start: bar.start - origin, end: bar.end - origin, ..*bar });
            rows.push(Row { rank: process.rank, stream, bars: bars.collect() });
        }
        rows.sort_by_key(|row| (row.rank, row.bars[0].start));
        if rows.len() > MOST_ROWS + 1 {
            let stream = format!("{} more streams", rows.len() - MOST_ROWS);
            let bars = rows.drain(MOST_ROWS..).flat_map(|row| row.bars).collect();
            rows.push(Row { rank: None, stream, bars });
        }
        rows.iter_mut().filter(|row| row.bars.len() > MOST_BARS).for_each(|row| row.thin_out(length));
        Chart { names: &self.names, rows }
    }
}

impl Row {
    /// Joins the bars that lie within one slice of the whole time.
    fn thin_out(&mut self, length: u64) {
        let slice = |time: u64| time / (2 * length / MOST_BARS as u64 + 1);
        self.bars.sort_by_key(|bar| (slice(bar.start), slice(bar.end)));
        let groups = self.bars.chunk_by(|a, b| (slice(a.start), slice(a.end)) == (slice(b.start), slice(b.end)));
        let join = |group: &[Bar]| {
            Some(Bar {
                start: group.iter().map(|bar| bar.start).min()?,
                end: group.iter().map(|bar| bar.end).max()?,
                commands: group.len() as u64,
                bytes: group.iter().map(|bar| bar.bytes).sum(),
                ..*group.iter().max_by_key(|bar| bar.end - bar.start)?
            })
        };
        self.bars = groups.filter_map(join).collect();
    }
}
