//! Splits PTX into tokens, functions and statements.

use std::ops::Range;

/// A word, a string or one other character.
#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub text: &'a str,
    pub start: usize,
}

impl Token<'_> {
    pub fn end(&self) -> usize {
        self.start + self.text.len()
    }
}

pub struct Ptx<'a> {
    pub(super) text: &'a str,
    pub(super) tokens: Vec<Token<'a>>,
    pub(super) functions: Vec<Function>,
}

/// A definition. Its parts are indices of tokens.
pub struct Function {
    /// `.entry` or `.func`.
    pub keyword: usize,
    pub opening_brace: usize,
    pub statements: Vec<Statement>,
}

impl Function {
    pub fn instructions(&self) -> impl Iterator<Item = Range<usize>> {
        self.statements.iter().filter_map(|statement| match statement {
            Statement::Instruction(tokens) => Some(tokens.clone()),
            Statement::Label(_) => None,
        })
    }
}

pub enum Statement {
    Label(usize),
    /// An instruction or a declaration, with its semicolon.
    Instruction(Range<usize>),
}

impl<'a> Ptx<'a> {
    pub fn scan(text: &'a str) -> Self {
        let mut ptx = Self { text, tokens: tokenize(text), functions: Vec::new() };
        let mut next = 0;
        while let Some(start) = ptx.find(next, &[".entry", ".func"]) {
            let Some(end) = ptx.find(start, &["{", ";"]) else { break };
            next = end;
            if ptx.word(end) == "{" {
                let statements = ptx.body(&mut next);
                ptx.functions.push(Function { keyword: start, opening_brace: end, statements });
            }
        }
        ptx
    }

    /// Empty past the end.
    pub(super) fn word(&self, index: usize) -> &'a str {
        self.tokens.get(index).map_or("", |token| token.text)
    }

    pub(super) fn find(&self, from: usize, words: &[&str]) -> Option<usize> {
        (from..self.tokens.len()).find(|&index| words.contains(&self.word(index)))
    }

    /// Reads from the opening brace at `next` through the closing one.
    fn body(&self, next: &mut usize) -> Vec<Statement> {
        let (mut statements, mut depth) = (Vec::new(), 0);
        while *next < self.tokens.len() {
            let start = *next;
            *next += 1;
            match self.word(start) {
                "{" => depth += 1,
                "}" if depth == 1 => break,
                "}" => depth -= 1,
                ".loc" => *next = self.next_line(start),
                _ if self.word(start + 1) == ":" && self.word(start + 2) != ":" => {
                    statements.push(Statement::Label(start));
                    *next += 1;
                }
                _ => {
                    *next = self.find(start, &[";"]).map_or(self.tokens.len(), |semicolon| semicolon + 1);
                    statements.push(Statement::Instruction(start..*next));
                }
            }
        }
        statements
    }

    fn next_line(&self, index: usize) -> usize {
        let start = self.tokens[index].start;
        let line_end = self.text[start..].find('\n').map_or(self.text.len(), |length| start + length);
        self.tokens.partition_point(|token| token.start < line_end)
    }
}

fn tokenize(text: &str) -> Vec<Token<'_>> {
    let is_word = |c: char| c.is_ascii_alphanumeric() || "_$%.".contains(c);
    let (mut tokens, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let through = |skipped, end: &str| rest[skipped..].find(end).map_or(rest.len(), |at| skipped + at + end.len());
        let (length, is_token) = match first {
            '/' if rest.starts_with("//") => (through(2, "\n"), false),
            '/' if rest.starts_with("/*") => (through(2, "*/"), false),
            '"' => (string_length(rest), true),
            _ if is_word(first) => (rest.find(|c| !is_word(c)).unwrap_or(rest.len()), true),
            _ => (first.len_utf8(), !first.is_whitespace()),
        };
        if is_token {
            tokens.push(Token { text: &rest[..length], start });
        }
        start += length;
    }
    tokens
}

fn string_length(text: &str) -> usize {
    let mut escaped = false;
    let closes = |byte| {
        let closes = byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        closes
    };
    text.bytes().skip(1).position(closes).map_or(text.len(), |inside| inside + 2)
}
