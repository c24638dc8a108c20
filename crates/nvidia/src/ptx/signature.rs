//! The layout of each kernel's parameters, which only recent drivers tell.

use std::collections::HashMap;

use warploom_runtime::Parameter;

use super::scan::{Ptx, number};

#[derive(Debug, PartialEq)]
pub struct Signature {
    pub parameters: Vec<Parameter>,
    pub required_block: Option<[u32; 3]>,
}

impl Ptx<'_> {
    /// By the kernel's name.
    pub fn signatures(&self) -> HashMap<String, Signature> {
        let headers = self.functions.iter().map(|function| function.header.clone().map(|index| self.word(index)));
        let kernels = headers.filter_map(|header| match Vec::from_iter(header).as_slice() {
            [".entry", name, rest @ ..] => Some(((*name).to_owned(), signature(rest)?)),
            _ => None,
        });
        kernels.collect()
    }
}

fn signature(words: &[&str]) -> Option<Signature> {
    let (list, directives) = words.split_at(words.iter().position(|&word| word == ")").unwrap_or(0));
    let mut parameters: Vec<Parameter> = Vec::new();
    for declaration in list.split(|&word| word == ".param").skip(1) {
        let (size, alignment) = layout(declaration)?;
        let end = parameters.last().map_or(Some(0), |last| last.offset.checked_add(last.size))?;
        parameters.push(Parameter { offset: end.checked_next_multiple_of(alignment)?, size });
    }
    let required_block = directives.iter().position(|&word| word == ".reqntid").map(|at| {
        let mut sides = directives[at + 1..].iter().filter(|&&word| word != ",").map_while(|word| number(word)).fuse();
        [(); 3].map(|()| sides.next().unwrap_or(1))
    });
    Some(Signature { parameters, required_block })
}

/// The size and alignment of `.align 8 .b8 name[24]` or of `.u64 .ptr .align 1 name`.
fn layout(declaration: &[&str]) -> Option<(usize, usize)> {
    let type_bits = |word: &str| number::<usize>(word.strip_prefix('.')?.strip_prefix(['b', 'u', 's', 'f'])?);
    let (at, bits) = declaration.iter().enumerate().find_map(|(at, word)| Some((at, type_bits(word)?)))?;
    let number_after =
        |words: &[&str], key| words.windows(2).find(|pair| pair[0] == key).and_then(|pair| number(pair[1]));
    // After the type, an alignment is that of the memory pointed to.
    let alignment = number_after(&declaration[..at], ".align").unwrap_or(bits / 8);
    Some((number_after(declaration, "[").unwrap_or(1).checked_mul(bits / 8)?, alignment))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parameters_are_laid_out_by_their_alignment() {
        let text = r#"
            .file 1 "odd \" .entry fake() {}.cu"
            .extern .func (.param .b32 result) vprintf(.param .b64 a, .param .b64 b);
            .visible .entry mixed(.param .u8 c, .param .u64 .ptr .align 1 p, /* .param .u64 no, */ .param .f32 f,
                                  .param .align 16 .b8 s[24]) .reqntid 8, 4 .minnctapersm 2 { ret; }
            .entry bare() { ret; } // .entry commented() {}
        "#;
        let signatures = Ptx::scan(text).signatures();
        let parameters = [(0, 1), (8, 8), (16, 4), (32, 24)].map(|(offset, size)| Parameter { offset, size }).into();
        assert_eq!(signatures["mixed"], Signature { parameters, required_block: Some([8, 4, 1]) });
        assert_eq!(signatures["bare"], Signature { parameters: Vec::new(), required_block: None });
        assert_eq!(signatures.len(), 2);
    }
}
