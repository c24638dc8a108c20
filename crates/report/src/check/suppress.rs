//! `--suppress`: a file with one rule a line, such as `kind=race kernel=scan file=scan.cu line=12`.

use std::ops::RangeInclusive;

use crate::pattern::{names_file, names_kernel};
use crate::{Finding, Kind, Place};

#[derive(Debug, PartialEq, thiserror::Error)]
#[error("{line}: {cause}")]
pub struct BadSuppression {
    pub line: usize,
    pub cause: String,
}

#[derive(Debug, Default)]
pub struct Suppressions(Vec<Rule>);

/// Covers the findings that meet all of its conditions.
#[derive(Debug, Default)]
struct Rule {
    kind: Option<Kind>,
    kernel: Option<String>,
    file: Option<String>,
    lines: Option<RangeInclusive<u32>>,
}

impl Suppressions {
    /// Adds the rules of one file.
    pub fn read(&mut self, bytes: &[u8]) -> Result<(), BadSuppression> {
        let bytes = bytes.strip_prefix("\u{feff}".as_bytes()).unwrap_or(bytes);
        for (text, line) in bytes.split(|&byte| byte == b'\n').zip(1..) {
            self.0.extend(Rule::parse(text).map_err(|cause| BadSuppression { line, cause })?);
        }
        Ok(())
    }

    pub fn cover(&self, finding: &Finding) -> bool {
        self.0.iter().any(|rule| rule.covers(finding))
    }
}

impl Rule {
    /// `None` for a line that is blank or a comment.
    fn parse(line: &[u8]) -> Result<Option<Self>, String> {
        let text = str::from_utf8(line).ok().filter(|text| !text.contains('\0')).ok_or("this is not UTF-8 text")?;
        let words = shlex::split(text.trim()).ok_or("a quote is not closed")?;
        let mut rule = Self::default();
        words.iter().try_for_each(|word| rule.add_condition(word))?;
        Ok((!words.is_empty()).then_some(rule))
    }

    fn add_condition(&mut self, word: &str) -> Result<(), String> {
        let (key, value) = word.split_once('=').unwrap_or((word, ""));
        let is_repeated = match (key, value) {
            ("kind" | "kernel" | "file" | "line", "") => return Err(format!("`{key}` needs a value: {key}=VALUE")),
            ("kind", _) => self.kind.replace(value.parse()?).is_some(),
            ("kernel", _) => self.kernel.replace(value.into()).is_some(),
            ("file", _) => self.file.replace(value.into()).is_some(),
            ("line", _) => self.lines.replace(parse_lines(value)?).is_some(),
            _ => return Err(format!("expected kind=, kernel=, file= or line=, not `{}`", word.escape_debug())),
        };
        if is_repeated { Err(format!("`{key}` stands twice; give each rule a line of its own")) } else { Ok(()) }
    }

    /// Either side of a race will do.
    fn covers(&self, finding: &Finding) -> bool {
        let is_here = |place: &Place| {
            self.file.as_ref().is_none_or(|file| names_file(file, &place.file))
                && self.lines.as_ref().is_none_or(|lines| lines.contains(&place.line))
        };
        let is_anywhere = self.file.is_none() && self.lines.is_none();
        let is_kernel = |pattern: &String| finding.kernel.as_ref().is_some_and(|name| names_kernel(pattern, name));
        self.kind.is_none_or(|kind| kind == finding.kind)
            && self.kernel.as_ref().is_none_or(is_kernel)
            && (is_anywhere || [&finding.at].into_iter().chain(&finding.other).flat_map(|it| &it.place).any(is_here))
    }
}

fn parse_lines(text: &str) -> Result<RangeInclusive<u32>, String> {
    let (first, last) = text.split_once('-').unwrap_or((text, text));
    let lines = first.parse().ok().zip(last.parse().ok()).filter(|(first, last)| (1..=*last).contains(first));
    lines.map(|(first, last)| first..=last).ok_or_else(|| format!("expected a line such as 12 or 12-20, not `{text}`"))
}
