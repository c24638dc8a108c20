//! The report for people, in the style of rustc.

use std::collections::HashMap;
use std::ops::Range;
use std::sync::Arc;

use annotate_snippets::{AnnotationKind, Element, Group, Level, Renderer, Snippet};

use super::{Entry, Report};
use crate::{Kind, Label, Sources, counted, printable};

/// More would scroll the first, and likeliest, causes out of sight.
const MOST_SHOWN: usize = 50;
const MOST_KERNELS_LISTED: usize = 20;
const NO_LINE: &str = "no line is known; compiled code needs `-g`, and its source in place";

/// The text of each file that can be quoted.
type Texts<'a> = HashMap<&'a str, Arc<str>>;

impl Report {
    pub fn text(&self, sources: &mut Sources, colour: bool) -> String {
        let renderer = if colour { Renderer::styled() } else { Renderer::plain() };
        let mut text = String::new();
        for entry in self.entries.values().take(MOST_SHOWN) {
            let places = labels(entry).flat_map(|(_, label)| &label.place);
            let texts = places.filter_map(|place| Some((&*place.file, sources.text(&place.file)?))).collect();
            text += &(renderer.render(&[group(entry, &texts)]) + "\n\n");
        }
        text + &self.warnings() + &self.summary()
    }

    /// A pattern that names nothing would otherwise pass for a clean result.
    fn warnings(&self) -> String {
        let launched: Vec<_> = self.kernels.iter().take(MOST_KERNELS_LISTED).map(|name| format!("`{name}`")).collect();
        let is_idle = |pattern: &&String| !self.kernels.iter().any(|name| crate::names_kernel(pattern, name));
        let warn =
            |pattern| format!("warploom check: no kernel matches `{pattern}`; these ran: {}\n", launched.join(", "));
        self.selection.kernels.iter().filter(|_| !launched.is_empty()).filter(is_idle).map(warn).collect()
    }

    fn summary(&self) -> String {
        let number = |count: usize, noun| if count == 0 { format!("no {noun}s") } else { counted(count as u64, noun) };
        let mut parts = vec![number(self.entries.len(), "finding")];
        if self.entries.len() > MOST_SHOWN {
            parts.push(format!("the first {MOST_SHOWN} shown (--json has all)"));
        }
        if !self.suppressed.is_empty() {
            parts.push(format!("{} suppressed", self.suppressed.len()));
        }
        let checked = self.kernels.iter().filter(|name| self.selection.has_kernel(name)).count();
        let ranks = self.ranks.between(" in ", "");
        format!("warploom check: {}; {} checked{ranks}\n", parts.join(", "), number(checked, "kernel"))
    }
}

fn labels(entry: &Entry) -> impl Iterator<Item = (AnnotationKind, &Label)> {
    let further = entry.further_labels().map(|label| (AnnotationKind::Context, label));
    [(AnnotationKind::Primary, &entry.finding.at)].into_iter().chain(further)
}

fn group<'a>(entry: &'a Entry, texts: &'a Texts) -> Group<'a> {
    let finding = &entry.finding;
    let (snippets, unquoted) = quote(entry, texts);
    let tally = match (finding.kernel.as_ref().filter(|_| finding.kind != Kind::InvalidLaunch), finding.count) {
        (Some(kernel), 1) => Some(format!("in kernel `{kernel}`")),
        (Some(kernel), count) => Some(format!("in kernel `{kernel}`, {count} times")),
        (None, count) => (count > 1).then(|| format!("{count} times")),
    };
    let ranks = (!entry.ranks.is_empty()).then(|| format!("in {}", entry.ranks));
    let notes = unquoted.into_iter().chain(finding.notes.iter().cloned()).chain(tally).chain(ranks);
    Group::with_title(Level::ERROR.primary_title(&finding.message).id(finding.kind.name()))
        .elements(snippets)
        .elements(notes.map(|note| Level::NOTE.message(printable(&note))))
        .elements(finding.help.iter().map(|help| Level::HELP.message(printable(help))))
}

/// One snippet for each file, and a note for each label whose line cannot be shown.
fn quote<'a>(entry: &'a Entry, texts: &'a Texts) -> (Vec<Element<'a>>, Vec<String>) {
    let (mut files, mut notes) = (Vec::<(&str, Vec<_>)>::new(), Vec::new());
    for (kind, label) in labels(entry) {
        let Some(place) = &label.place else {
            notes.push(label.text.clone());
            notes.extend((kind == AnnotationKind::Primary).then(|| NO_LINE.into()));
            continue;
        };
        let Some(span) = texts.get(&*place.file).and_then(|text| span_of_line(text, place.line)) else {
            notes.push(format!("{}:{}: {}", place.file, place.line, label.text));
            continue;
        };
        let annotation = kind.span(span).label(printable(&label.text));
        match files.iter_mut().find(|(file, _)| *file == place.file) {
            Some((_, annotations)) => annotations.push(annotation),
            None => files.push((&place.file, vec![annotation])),
        }
    }
    let snippet = |(file, annotations)| Snippet::source(&*texts[file]).path(file).annotations(annotations).into();
    (files.into_iter().map(snippet).collect(), notes)
}

/// The code on a line, without its indentation and its comment.
fn span_of_line(text: &str, line: u32) -> Option<Range<usize>> {
    let mut lines = text.split_inclusive('\n');
    let start: usize = lines.by_ref().take(line.checked_sub(1)? as usize).map(str::len).sum();
    let whole = lines.next()?;
    let code = whole.split_once("//").map(|(code, _)| code).filter(|code| code.matches('"').count() % 2 == 0);
    let code = code.unwrap_or(whole).trim_end();
    Some(start + code.len() - code.trim_start().len()..start + code.len())
}
