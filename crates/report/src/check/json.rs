//! `--json`. Fields may be added to version 1, but none may go or change.

use serde::Serialize;

use super::{Entry, Report};
use crate::{Kind, Label, Ranks};

#[derive(Serialize)]
struct Document<'a> {
    version: u32,
    program_exit: u8,
    suppressed: usize,
    #[serde(skip_serializing_if = "Ranks::is_empty")]
    ranks: &'a Ranks,
    findings: Vec<Finding<'a>>,
}

#[derive(Serialize)]
struct Finding<'a> {
    kind: Kind,
    kernel: Option<&'a str>,
    file: Option<&'a str>,
    line: Option<u32>,
    other_file: Option<&'a str>,
    other_line: Option<u32>,
    count: u64,
    #[serde(skip_serializing_if = "Ranks::is_empty")]
    ranks: &'a Ranks,
    message: &'a str,
    labels: Vec<Line<'a>>,
    notes: &'a [String],
    help: Option<&'a str>,
}

#[derive(Clone, Copy, Serialize)]
struct Line<'a> {
    file: Option<&'a str>,
    line: Option<u32>,
    text: &'a str,
}

impl Report {
    pub fn json(&self, program_exit: u8) -> String {
        let findings = self.entries.values().map(finding).collect();
        let document =
            Document { version: 1, program_exit, suppressed: self.suppressed.len(), ranks: &self.ranks, findings };
        serde_json::to_string_pretty(&document).expect("the document has only strings for keys") + "\n"
    }
}

fn finding(entry: &Entry) -> Finding<'_> {
    let found = &entry.finding;
    let (at, other) = (line(&found.at), found.other.as_ref().map(line));
    Finding {
        kind: found.kind,
        kernel: found.kernel.as_deref(),
        file: at.file,
        line: at.line,
        other_file: other.and_then(|other| other.file),
        other_line: other.and_then(|other| other.line),
        count: found.count,
        ranks: &entry.ranks,
        message: &found.message,
        labels: [at].into_iter().chain(entry.further_labels().map(line)).collect(),
        notes: &found.notes,
        help: found.help.as_deref(),
    }
}

fn line(label: &Label) -> Line<'_> {
    let place = label.place.as_ref();
    Line { file: place.map(|place| &*place.file), line: place.map(|place| place.line), text: &label.text }
}
