//! The repairs that the text alone calls for.
//!
//! | nvcc | clang |
//! |---|---|
//! | `k<< <g, b>> >()`, as Visual Studio formats it | `k<<<g, b>>>()` |
//! | `extern __shared__ int s[16];` | `extern __shared__ int s[];` |
//! | `asm("mov.u32 %0, %laneid;" : "=r"(x))` | `%%laneid` |
//! | `extern "C"__global__` | `extern "C" __global__` |
//! | `#define UNROLL #pragma unroll` | `_Pragma("unroll")` |
//! | `#ifdef __NVCC__`, in a file that does not know of clang's `__CUDA__` | `#ifdef __CUDA__` |

use super::source::{Edit, Source};

impl Source<'_> {
    pub(super) fn respellings(&self) -> Vec<Edit> {
        let mut edits = Vec::new();
        for index in 0..self.tokens.len() {
            match self.token(index) {
                b"<" => edits.extend(self.launch(index).into_iter().flatten()),
                b"__shared__" => edits.extend(self.dynamic_shared_size(index)),
                b"asm" | b"__asm" | b"__asm__" => edits.extend(self.assembly_registers(index)),
                b"\"C\"" => edits.extend(self.space_after_linkage(index)),
                b"pragma" => edits.extend(self.pragma_in_macro(index).into_iter().flatten()),
                _ => {}
            }
        }
        edits.extend(self.tests_for_nvcc());
        edits
    }

    /// Such a file means any compiler of CUDA. One that knows of both would use what only nvcc has.
    pub(super) fn tests_for_nvcc(&self) -> Vec<Edit> {
        let places = |word: &'static str| (0..self.tokens.len()).filter(move |&at| self.token(at) == word.as_bytes());
        if places("__CUDA__").next().is_some() {
            return Vec::new();
        }
        places("__NVCC__").map(|index| self.replace(index, "__CUDA__")).collect()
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
        Some(self.blank(self.tokens[open].end..self.tokens[close].start))
    }

    fn pragma_in_macro(&self, keyword: usize) -> Option<[Edit; 2]> {
        let directive = self.directive_of(keyword).filter(|&start| self.token(start + 1) == b"define")?;
        let words = (keyword..self.tokens.len()).take_while(|&index| self.directive_of(index) == Some(directive));
        let end = self.tokens[words.last().filter(|_| self.token(keyword - 1) == b"#")?].end;
        let opening = self.tokens[keyword - 1].start..self.tokens[keyword].end;
        let is_plain = !self.text[opening.start..end].iter().any(|byte| b"\"\n".contains(byte));
        is_plain.then(|| {
            [Edit { range: opening, text: b"_Pragma(\"".into() }, Edit { range: end..end, text: b"\")".into() }]
        })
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
        strings.map(|index| self.replace(index, escape_registers(self.token(index)))).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    fn repair(text: &[u8]) -> Option<Vec<u8>> {
        let source = Source::new(text);
        Some(source.edited(source.respellings())).filter(|repaired| repaired != text)
    }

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
            (
                "#define U #pragma unroll 4 // all\n#pragma once",
                "#define U _Pragma(\" unroll 4\") // all\n#pragma once",
            ),
            ("#ifdef __NVCC__ // __CUDA__", "#ifdef __CUDA__ // __CUDA__"),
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
            /* k<< <1, 1>> >(); */ puts("\" k<< <1, 1>> >()"); R"x(" k<< <1, 1>> >())x"; asm("mov.u32 a, %laneid;");
            #if __NVCC__ || __CUDA__"#;
        assert_eq!(repaired(text), None);
    }

    #[test]
    fn any_text_keeps_its_lines() {
        let pieces =
            ["<", ">", "(", ")", " ", "\n", "\"", "'", "\\", "/*", "*/", "//", "R\"", ";", ":", "[", "]", "%a"];
        let pieces =
            [&pieces[..], &["<< <", ">> >(", "extern __shared__ ", "asm(", "#define a #pragma ", "é"]].concat();
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..5000 {
            let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
            let lines = |bytes: &[u8]| bytes.iter().filter(|&&byte| byte == b'\n').count();
            assert!(repair(text.as_bytes()).is_none_or(|bytes| lines(&bytes) == lines(text.as_bytes())), "{text}");
        }
    }
}
