//! Respells what nvcc accepts and clang does not. Every line keeps its number.
//!
//! | nvcc | clang |
//! |---|---|
//! | `k<< <g, b>> >()`, as Visual Studio formats it | `k<<<g, b>>>()` |
//! | `extern __shared__ int s[16];` | `extern __shared__ int s[];` |
//! | `asm("mov.u32 %0, %laneid;" : "=r"(x))` | `%%laneid` |
//! | `extern "C"__global__` | `extern "C" __global__` |
//! | `__shared__ cuda::barrier<S> b;`, whose constructor does not run | a reference to shared bytes |

use std::ops::Range;

/// The repaired text, or `None` if there is nothing to repair.
pub(super) fn repair(text: &[u8]) -> Option<Vec<u8>> {
    let source = Source { text, tokens: tokenise(text) };
    let mut edits = Vec::new();
    for index in 0..source.tokens.len() {
        match source.token(index) {
            b"<" => edits.extend(source.launch(index).into_iter().flatten()),
            b"__shared__" => {
                edits.extend(source.dynamic_shared_size(index).into_iter().chain(source.shared_barrier(index)))
            }
            b"asm" | b"__asm" | b"__asm__" => edits.extend(source.assembly_registers(index)),
            b"\"C\"" => edits.extend(source.space_after_linkage(index)),
            _ => {}
        }
    }
    edits.sort_by_key(|edit| edit.range.start);
    let (mut repaired, mut done) = (Vec::with_capacity(text.len()), 0);
    for edit in edits {
        if let Some(kept) = text.get(done..edit.range.start) {
            repaired.extend(kept.iter().chain(&edit.text));
            done = edit.range.end;
        }
    }
    repaired.extend(&text[done..]);
    (repaired != text).then_some(repaired)
}

struct Edit {
    range: Range<usize>,
    text: Vec<u8>,
}

struct Source<'a> {
    text: &'a [u8],
    tokens: Vec<Range<usize>>,
}

impl Source<'_> {
    /// Empty outside the file.
    fn token(&self, index: usize) -> &[u8] {
        self.tokens.get(index).map_or(&[], |range| &self.text[range.clone()])
    }

    fn spells(&self, start: usize, punctuation: &[u8]) -> bool {
        punctuation.iter().enumerate().all(|(offset, &byte)| self.token(start + offset) == [byte])
    }

    /// The tokens from `start` to the end of its statement, with a bound that keeps the whole repair linear.
    fn statement(&self, start: usize) -> impl Iterator<Item = usize> {
        const LONGEST: usize = 4096;
        (start..start + LONGEST).take_while(|&index| !matches!(self.token(index), b";" | b""))
    }

    fn launch(&self, open: usize) -> Option<[Edit; 2]> {
        // `operator<< <T>` names a template.
        if !self.spells(open, b"<<<") || self.token(open.wrapping_sub(1)) == b"operator" {
            return None;
        }
        let close = self.statement(open).find(|&index| self.spells(index, b">>>("))?;
        Some([open, close].map(|first| self.join_chevrons(first)))
    }

    /// Moves whatever lies between three chevrons behind them.
    fn join_chevrons(&self, first: usize) -> Edit {
        let [a, b, c] = [0, 1, 2].map(|offset| self.tokens[first + offset].start);
        Edit { range: a..c + 1, text: [&[self.text[a]; 3], &self.text[a + 1..b], &self.text[b + 1..c]].concat() }
    }

    fn dynamic_shared_size(&self, keyword: usize) -> Option<Edit> {
        (keyword.saturating_sub(2)..keyword + 2).find(|&index| self.token(index) == b"extern")?;
        let open = self.statement(keyword).find(|&index| self.token(index) == b"[")?;
        let close = self.statement(open).find(|&index| self.token(index) == b"]")?;
        let range = self.tokens[open].end..self.tokens[close].start;
        let blank = |&byte| if matches!(byte, b'\n' | b'\r' | b'\\') { byte } else { b' ' };
        Some(Edit { text: self.text[range.clone()].iter().map(blank).collect(), range })
    }

    fn shared_barrier(&self, keyword: usize) -> Option<Edit> {
        let is_barrier = self.token(keyword + 1) == b"cuda"
            && self.spells(keyword + 2, b"::")
            && matches!(self.token(keyword + 4), b"barrier" | b"pipeline_shared_state");
        let name = self.statement(keyword).last().filter(|&name| is_barrier && self.token(name - 1) == b">")?;
        let [start, end] = [self.tokens[keyword].end, self.tokens[name].start];
        let (ty, variable) = (&self.text[start..end], self.token(name));
        let (bytes, alias) = ([b"__bytes_of_", variable].concat(), [b"__type_of_", variable].concat());
        #[rustfmt::skip]
        let text: [&[u8]; 16] = [
            b"typedef", ty, b" ", &alias, b"; __shared__ __align__(16) char ", &bytes, b"[sizeof(", &alias, b")]; ",
            &alias, b" &", variable, b" = *(", &alias, b" *)", &bytes,
        ];
        let range = self.tokens[keyword].start..self.tokens[name].end;
        Some(Edit { range, text: text.concat() })
    }

    fn space_after_linkage(&self, literal: usize) -> Option<Edit> {
        let end = self.tokens[literal].end;
        let is_joined = self.token(literal.wrapping_sub(1)) == b"extern" && self.text.get(end) == Some(&b'_');
        is_joined.then(|| Edit { range: end..end, text: b" ".to_vec() })
    }

    /// Doubles the `%` of named registers. A statement without operands has no escapes.
    fn assembly_registers(&self, keyword: usize) -> Vec<Edit> {
        let Some(colon) = self.statement(keyword).find(|&index| self.token(index) == b":") else { return Vec::new() };
        let strings = (keyword..colon).filter(|&index| self.token(index).starts_with(b"\""));
        strings
            .map(|index| Edit { range: self.tokens[index].clone(), text: escape_registers(self.token(index)) })
            .collect()
    }
}

fn escape_registers(mut rest: &[u8]) -> Vec<u8> {
    let mut escaped = Vec::new();
    loop {
        let (text, length): (&[u8], _) = match rest {
            [] => return escaped,
            [b'%', b'%', ..] => (b"%%", 2),
            [b'%', next, ..] if next.is_ascii_alphabetic() => (b"%%", 1),
            _ => (&rest[..1], 1),
        };
        escaped.extend(text);
        rest = &rest[length..];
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

#[cfg(test)]
mod tests {
    use super::*;

    fn repaired(text: &str) -> Option<String> {
        repair(text.as_bytes()).map(|bytes| String::from_utf8(bytes).unwrap())
    }

    #[test]
    fn each_form_is_respelled() {
        let cases = [
            ("k<int> << <n >> 1, 32 >> > (p);", "k<int> <<< n >> 1, 32 >>>  (p);"),
            ("k< < <1,\r\n 1> >\r\n>();", "k<<<  1,\r\n 1>>> \r\n();"),
            ("int n = 1'000; k<<<n, 1>> >();", "int n = 1'000; k<<<n, 1>>> ();"),
            ("extern \"C\"__global__ void k();", "extern \"C\" __global__ void k();"),
            ("extern __shared__ int s[16][2];", "extern __shared__ int s[  ][2];"),
            (
                r#"asm volatile("mov.u32 %0, %laneid; %%a" : "=r"(x));"#,
                r#"asm volatile("mov.u32 %0, %%laneid; %%a" : "=r"(x));"#,
            ),
        ];
        for (text, expected) in cases {
            assert_eq!(repaired(text).as_deref(), Some(expected));
        }
    }

    #[test]
    fn look_alikes_are_left_alone() {
        let text = r#"k<<<1, 1>>>(); friend S &operator<< <T>(S &, A<B<C<T> > >()); __shared__ int s[16];
            // k<< <1, 1>> >();
            /* k<< <1, 1>> >(); */ puts("\" k<< <1, 1>> >()"); R"x(" k<< <1, 1>> >())x"; asm("mov.u32 a, %laneid;");"#;
        assert_eq!(repaired(text), None);
    }

    #[test]
    fn any_text_keeps_its_lines() {
        let pieces =
            ["<", ">", "(", ")", " ", "\n", "\"", "'", "\\", "/*", "*/", "//", "R\"", ";", ":", "[", "]", "%a"];
        let pieces = [&pieces[..], &["<< <", ">> >(", "extern __shared__ ", "asm(", "é"]].concat();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
            assert!(repair(text.as_bytes()).is_none_or(|bytes| lines(&bytes) == lines(text.as_bytes())), "{text}");
        }
    }
}
