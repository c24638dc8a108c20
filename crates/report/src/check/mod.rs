//! The report of `warploom check`: records are merged by cause, and written for people, scripts or code review.

mod json;
mod record;
mod sarif;
mod suppress;
mod terminal;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

pub use record::{Frame, Occurrence, Record, Selection, Stack};
pub use suppress::{BadSuppression, Suppressions};

use crate::{Finding, Kind, Label, Place, Process, Ranks, Sources};

/// A finding with its places as the report names them.
#[derive(Debug)]
struct Entry {
    finding: Finding,
    history: Vec<Label>,
    ranks: Ranks,
}

impl Entry {
    /// All but the main one.
    fn further_labels(&self) -> impl Iterator<Item = &Label> {
        self.finding.other.iter().chain(&self.history)
    }

    /// The order is that of the report.
    fn cause(&self) -> Cause {
        let Finding { kind, kernel, message, at, other, .. } = &self.finding;
        let mut places = [at.place.clone(), other.as_ref().and_then(|other| other.place.clone())];
        // Which side of a race comes first is chance.
        if matches!(kind, Kind::Race | Kind::BarrierDivergence) && other.is_some() {
            places.sort();
        }
        let call = matches!(kind, Kind::ApiError | Kind::InvalidLaunch).then(|| message.clone());
        Cause { kind: *kind, places, kernel: kernel.clone(), call }
    }
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Cause {
    kind: Kind,
    places: [Option<Place>; 2],
    kernel: Option<String>,
    /// One line can hold several calls.
    call: Option<String>,
}

#[derive(Default)]
pub struct Report {
    selection: Selection,
    suppressions: Suppressions,
    entries: BTreeMap<Cause, Entry>,
    suppressed: BTreeSet<Cause>,
    /// All that were launched, selected or not.
    kernels: BTreeSet<String>,
    /// Those that have launched one.
    ranks: Ranks,
}

impl Report {
    pub fn new(selection: Selection, suppressions: Suppressions) -> Self {
        Self { selection, suppressions, ..Self::default() }
    }

    pub fn has_findings(&self) -> bool {
        !self.entries.is_empty()
    }

    /// `lines_of` gives the user's own lines in a stack, innermost first.
    pub fn add(
        &mut self,
        process: Process,
        record: Record,
        sources: &mut Sources,
        lines_of: impl FnMut(&Stack) -> Vec<Place>,
    ) {
        match record {
            Record::Kernel(name) => {
                self.kernels.insert(name);
                self.ranks.add(process.rank);
            }
            Record::Finding(occurrence) if self.selection.has(&occurrence.finding) => {
                self.merge(locate(process, *occurrence, sources, lines_of));
            }
            Record::Finding(_) => {}
        }
    }

    /// The first occurrence in the lowest rank gives the words.
    fn merge(&mut self, mut entry: Entry) {
        let cause = entry.cause();
        if self.suppressions.cover(&entry.finding) {
            self.suppressed.insert(cause);
        } else if let Some(first) = self.entries.get_mut(&cause) {
            let rank = entry.ranks.lowest();
            if rank < first.ranks.lowest() {
                std::mem::swap(&mut first.finding, &mut entry.finding);
                first.history = entry.history;
            }
            first.ranks.add(rank);
            first.finding.count = first.finding.count.saturating_add(entry.finding.count);
        } else {
            self.entries.insert(cause, entry);
        }
    }
}

fn locate(
    process: Process,
    Occurrence { mut finding, stack, history }: Occurrence,
    sources: &mut Sources,
    mut lines_of: impl FnMut(&Stack) -> Vec<Place>,
) -> Entry {
    let kernel = finding.kernel.as_deref().unwrap_or_default();
    for place in [&mut finding.at].into_iter().chain(&mut finding.other).flat_map(|label| &mut label.place) {
        place.file = sources.name_in_kernel(process, kernel, &place.file);
    }
    let mut named_lines_of =
        |stack: &Stack| lines_of(stack).into_iter().map(|place| Place { file: sources.name(place.file), ..place });
    // A call often stands in a small wrapper, whose caller tells more.
    let caller = |place| Label { place: Some(place), text: "in this call".into() };
    if let Some(mut lines) = stack.as_ref().map(&mut named_lines_of) {
        finding.at.place = lines.next();
        finding.other = lines.next().map(caller);
    }
    let mut labels = Vec::new();
    for (text, stack) in history {
        let lines: Vec<_> = named_lines_of(&stack).take(2).collect();
        match &lines[..] {
            [inner, outer] if inner.file != outer.file => {
                let text = format!("{text}, through {}:{}", inner.file, inner.line);
                labels.push(Label { place: Some(outer.clone()), text });
            }
            [place, ..] => labels.push(Label { place: Some(place.clone()), text }),
            [] => {}
        }
    }
    let mut ranks = Ranks::default();
    ranks.add(process.rank);
    Entry { finding, history: labels, ranks }
}
