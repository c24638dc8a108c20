//! `--sarif`: SARIF 2.1.0, which code review services show beside the source.

use serde_json::{Value, json};

use super::{Entry, Report};
use crate::{Kind, Label};

impl Report {
    pub fn sarif(&self) -> String {
        let rule = |kind: &Kind| json!({"id": kind.name(), "shortDescription": {"text": kind.meaning()}});
        let rules: Vec<_> = Kind::ALL.iter().map(rule).collect();
        let document = json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "Warploom", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "results": self.entries.values().map(result).collect::<Vec<_>>(),
            }],
        });
        format!("{document:#}\n")
    }
}

fn result(entry: &Entry) -> Value {
    let finding = &entry.finding;
    let message_in_ranks = finding.message.clone() + &entry.ranks.between(" (in ", ")");
    let lines = [&message_in_ranks, &finding.at.text].into_iter().chain(&finding.notes).chain(&finding.help);
    let text = lines.filter(|line| !line.is_empty()).map(String::as_str).collect::<Vec<_>>().join("\n");
    let mut related: Vec<_> = entry.further_labels().filter_map(location).collect();
    related.iter_mut().zip(1..).for_each(|(location, id)| location["id"] = id.into());
    json!({
        "ruleId": finding.kind.name(),
        "ruleIndex": finding.kind as usize,
        "level": "error",
        "message": message(&text),
        "occurrenceCount": finding.count,
        "locations": location(&finding.at).as_slice(),
        "relatedLocations": related,
        "properties": {"kernel": finding.kernel, "ranks": entry.ranks},
    })
}

fn location(label: &Label) -> Option<Value> {
    let place = label.place.as_ref()?;
    let physical = json!({"artifactLocation": {"uri": uri(&place.file)}, "region": {"startLine": place.line.max(1)}});
    Some(json!({"physicalLocation": physical, "message": message(&label.text)}))
}

/// Unescaped, brackets would make links and braces placeholders.
fn message(text: &str) -> Value {
    let escapes = [("\\", "\\\\"), ("[", "\\["), ("]", "\\]"), ("{", "{{"), ("}", "}}")];
    json!({"text": escapes.iter().fold(text.to_owned(), |text, (plain, escaped)| text.replace(plain, escaped))})
}

fn uri(file: &str) -> String {
    let encode = |byte: u8| match byte {
        b'/' | b'-' | b'.' | b'_' | b'~' | b'0'..=b'9' | b'a'..=b'z' | b'A'..=b'Z' => char::from(byte).to_string(),
        _ => format!("%{byte:02X}"),
    };
    let scheme = if file.starts_with('/') { "file://" } else { "" };
    scheme.to_owned() + &file.bytes().map(encode).collect::<String>()
}
