//! Splits PTX into its top-level declarations and definitions.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `.version`, `.target` and `.address_size`.
    Heading,
    File,
    Variable,
    Function,
    Kernel,
    /// Sections of debugging data, and pragmas.
    Other,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Linkage {
    Internal,
    Visible,
    Weak,
    Extern,
}

#[derive(Debug)]
pub(crate) struct Item<'a> {
    pub kind: Kind,
    pub linkage: Linkage,
    /// Empty unless it is a variable, a function or a kernel.
    pub name: &'a str,
    pub is_shared: bool,
    /// Up to a function's body, or all of another item.
    pub head: &'a str,
    pub text: &'a str,
}

impl Item<'_> {
    pub fn is_definition(&self) -> bool {
        match self.kind {
            Kind::Variable => self.linkage != Linkage::Extern,
            Kind::Function | Kind::Kernel => self.head.len() < self.text.len(),
            _ => false,
        }
    }
}

/// Where the words, strings and single signs of `text` are. Comments are left out.
pub(crate) fn tokens(text: &str) -> impl Iterator<Item = Range<usize>> {
    let is_word = |sign: char| sign.is_ascii_alphanumeric() || "_$%".contains(sign);
    let mut end = 0;
    std::iter::from_fn(move || {
        let mut rest = text[end..].trim_start();
        while let Some((_, close)) = [("//", "\n"), ("/*", "*/")].into_iter().find(|(open, _)| rest.starts_with(open)) {
            rest = rest[2..].split_once(close).map_or("", |(_, next)| next.trim_start());
        }
        let first = rest.chars().next()?;
        let after = &rest[first.len_utf8()..];
        let further = match first {
            '"' => string_length(after),
            _ if first == '.' || is_word(first) => after.find(|sign| !is_word(sign)).unwrap_or(after.len()),
            _ => 0,
        };
        end = text.len() - after.len() + further;
        Some(text.len() - rest.len()..end)
    })
}

/// Up to and with the closing quote.
fn string_length(rest: &str) -> usize {
    let mut is_escaped = false;
    let closes = |byte| {
        let was_escaped = std::mem::replace(&mut is_escaped, false);
        is_escaped = byte == b'\\' && !was_escaped;
        byte == b'"' && !was_escaped
    };
    rest.bytes().position(closes).map_or(rest.len(), |at| at + 1)
}

pub(crate) fn split(ptx: &str) -> Vec<Item<'_>> {
    let (mut items, mut rest) = (Vec::new(), ptx);
    while let Some(first) = tokens(rest).next() {
        rest = &rest[first.start..];
        let item = first_item(rest);
        rest = &rest[item.text.len()..];
        items.push(item);
    }
    items
}

fn first_item(text: &str) -> Item<'_> {
    let mut item = Item { kind: Kind::Other, linkage: Linkage::Internal, name: "", is_shared: false, head: text, text };
    let (mut depth, mut body) = (0, None);
    for token in tokens(text) {
        let word = &text[token.clone()];
        match (word, depth) {
            (".version" | ".target" | ".address_size" | ".file", 0) => {
                let (kind, line) = (if word == ".file" { Kind::File } else { Kind::Heading }, text.lines().next());
                return Item { kind, head: line.unwrap_or(text), text: line.unwrap_or(text), ..item };
            }
            (".visible", 0) => item.linkage = Linkage::Visible,
            (".weak" | ".common", 0) => item.linkage = Linkage::Weak,
            (".extern", 0) => item.linkage = Linkage::Extern,
            (".func", 0) => item.kind = Kind::Function,
            (".entry", 0) => item.kind = Kind::Kernel,
            (".global" | ".const" | ".shared", 0) => (item.kind, item.is_shared) = (Kind::Variable, word == ".shared"),
            ("{", 0) if item.kind != Kind::Variable => (depth, body) = (1, Some(token.start)),
            ("{" | "(", _) => depth += 1,
            ("}", 1) if body.is_some() => {
                return Item { head: &text[..body.unwrap_or(0)], text: &text[..token.end], ..item };
            }
            ("}" | ")", _) => depth -= 1,
            (";", 0) => return Item { head: &text[..token.end], text: &text[..token.end], ..item },
            (_, 0) if item.name.is_empty() && item.kind != Kind::Other && is_name(word) => item.name = word,
            _ => {}
        }
    }
    item
}

fn is_name(word: &str) -> bool {
    word.starts_with(|sign: char| sign.is_ascii_alphabetic() || "_$".contains(sign))
}
