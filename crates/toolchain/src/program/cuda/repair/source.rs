//! The tokens of a file before preprocessing, and edits to its text.

use std::ops::Range;

/// In tokens.
const LONGEST: usize = 4096;

pub(super) struct Edit {
    pub range: Range<usize>,
    pub text: Vec<u8>,
}

pub(super) struct Source<'a> {
    pub text: &'a [u8],
    pub tokens: Vec<Range<usize>>,
}

impl<'a> Source<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, tokens: tokenise(text) }
    }

    /// Of edits that overlap or repeat, the first counts.
    pub fn edited(&self, mut edits: Vec<Edit>) -> Vec<u8> {
        edits.sort_by(|a, b| (a.range.start, &a.text).cmp(&(b.range.start, &b.text)));
        edits.dedup_by(|a, b| (&a.range, &a.text) == (&b.range, &b.text));
        let (mut edited, mut done) = (Vec::with_capacity(self.text.len()), 0);
        for edit in edits {
            if let Some(kept) = self.text.get(done..edit.range.start) {
                edited.extend(kept.iter().chain(&edit.text));
                done = edit.range.end;
            }
        }
        edited.extend(&self.text[done..]);
        edited
    }

    pub fn replace(&self, token: usize, text: impl Into<Vec<u8>>) -> Edit {
        Edit { range: self.tokens[token].clone(), text: text.into() }
    }

    pub fn insert_before(&self, token: usize, text: impl Into<Vec<u8>>) -> Edit {
        let start = self.tokens[token].start;
        Edit { range: start..start, text: text.into() }
    }

    /// Keeps the ends of lines.
    pub fn blank(&self, range: Range<usize>) -> Edit {
        let blank = |&byte| if matches!(byte, b'\n' | b'\r' | b'\\') { byte } else { b' ' };
        Edit { text: self.text[range.clone()].iter().map(blank).collect(), range }
    }

    /// Empty outside the file.
    pub fn token(&self, index: usize) -> &'a [u8] {
        self.tokens.get(index).map_or(&[], |range| &self.text[range.clone()])
    }

    pub fn spells(&self, start: usize, punctuation: &[u8]) -> bool {
        punctuation.iter().enumerate().all(|(offset, &byte)| self.token(start + offset) == [byte])
    }

    /// The tokens from `start` to the end of its statement, with a bound that keeps the whole repair linear.
    pub fn statement(&self, start: usize) -> impl Iterator<Item = usize> {
        (start..start + LONGEST).take_while(|&index| !matches!(self.token(index), b";" | b""))
    }

    /// The token that starts at a place, whose line and column count from 1.
    pub fn token_at(&self, line: usize, column: usize) -> Option<usize> {
        let lines = self.text.split_inclusive(|&byte| byte == b'\n').take(line.checked_sub(1)?);
        let offset = lines.map(<[u8]>::len).sum::<usize>() + column.checked_sub(1)?;
        self.tokens.binary_search_by_key(&offset, |token| token.start).ok()
    }

    /// The `#` of the directive that a token is part of.
    pub fn directive_of(&self, token: usize) -> Option<usize> {
        let mut before = &self.text[..self.tokens[token].start];
        let line_start = loop {
            let Some(end) = before.iter().rposition(|&byte| byte == b'\n') else { break 0 };
            before = &before[..end];
            if !before.ends_with(b"\\") && !before.ends_with(b"\\\r") {
                break end;
            }
        };
        Some(self.tokens.partition_point(|token| token.start < line_start)).filter(|&first| self.token(first) == b"#")
    }

    /// The first token of the statement or declaration that has this one.
    pub fn statement_start(&self, token: usize) -> usize {
        let ends_another = |index: usize| match self.token(index) {
            b";" | b"{" | b"}" => true,
            b":" if matches!(self.token(index.wrapping_sub(1)), b"public" | b"protected" | b"private") => true,
            _ => self.directive_of(index).is_some(),
        };
        let earliest = token.saturating_sub(LONGEST);
        (earliest..token).rfind(|&index| ends_another(index)).map_or(earliest, |end| end + 1)
    }

    /// The tokens from `start` to the end of its statement that lie inside no brackets of any kind, nor close any.
    pub fn outermost(&self, start: usize) -> impl Iterator<Item = usize> {
        let (mut brackets, mut angles) = (0, 0);
        self.statement(start).filter(move |&index| {
            let is_outermost = (brackets, angles) == (0, 0);
            match self.token(index) {
                b"(" | b"[" | b"{" => brackets += 1,
                b")" | b"]" | b"}" => brackets -= 1,
                b"<" if brackets == 0 => angles += 1,
                b">" if brackets == 0 => angles -= 1,
                _ => {}
            }
            is_outermost
        })
    }
}

/// Words, literals and single bytes of punctuation, without comments and white space.
fn tokenise(text: &[u8]) -> Vec<Range<usize>> {
    let (mut tokens, mut start) = (Vec::new(), 0);
    while start < text.len() {
        let rest = &text[start..];
        let through = |end: &[u8], from: usize| {
            rest[from..]
                .windows(end.len())
                .position(|window| window == end)
                .map_or(rest.len(), |at| from + at + end.len())
        };
        let (length, is_token) = match rest {
            [b'/', b'/', ..] => (through(b"\n", 2), false),
            [b'/', b'*', ..] => (through(b"*/", 2), false),
            [b'R', b'"', tail @ ..] => {
                let delimiter = tail.split(|&byte| byte == b'(').next().unwrap_or_default();
                (through(&[b")", &delimiter[..delimiter.len().min(16)], b"\""].concat(), 2), true)
            }
            [b'"' | b'\'', ..] => (quoted_length(rest), true),
            [byte, ..] if byte.is_ascii_whitespace() || *byte == b'\\' => (1, false),
            _ => (word_length(rest).max(1), true),
        };
        tokens.extend(is_token.then_some(start..start + length));
        start += length;
    }
    tokens
}

fn word_length(text: &[u8]) -> usize {
    let is_number = text[0].is_ascii_digit();
    text.iter()
        .take_while(|&&byte| byte.is_ascii_alphanumeric() || byte == b'_' || (is_number && byte == b'\''))
        .count()
}

/// A literal that is never closed ends with its line.
fn quoted_length(text: &[u8]) -> usize {
    let mut length = 1;
    while let Some(&byte) = text.get(length) {
        length += if byte == b'\\' { 2 } else { 1 };
        if byte == text[0] || byte == b'\n' {
            break;
        }
    }
    length.min(text.len())
}
