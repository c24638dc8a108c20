//! The repairs that need clang to point at the place.
//!
//! | nvcc accepts | Repair |
//! |---|---|
//! | Declarations of one function that differ in `__host__` and `__device__` | Each gets those of the other |
//! | A call of a host function, in a `__host__ __device__` one that no kernel calls | That one is `inline` for the device |
//! | A `__shared__` object whose constructor does not run | A reference to shared bytes |
//! | `__device__ __shared__` in a function | `__shared__` |
//! | `int a[n] = {0};` | `memset` |
//! | `#pragma unroll` before what is no loop | It goes |

use std::path::Path;

use super::complaints::{Complaint, Remark};
use super::source::{Edit, Source};

const SPACES: [&str; 2] = ["__host__", "__device__"];
/// `host_defines.h` defines it.
const INLINE_FOR_DEVICE: &str = "__WL_INLINE_FOR_DEVICE";

/// A token in a file that can be repaired.
#[derive(Clone, Copy)]
pub(super) struct Place<'a> {
    pub file: &'a Path,
    pub source: &'a Source<'a>,
    pub token: usize,
}

/// The edits that answer a complaint, each with its file.
pub(super) fn remedy<'a>(
    complaint: &Complaint,
    locate: impl Fn(&Remark) -> Option<Place<'a>>,
) -> Option<Vec<(&'a Path, Edit)>> {
    let says = |part| complaint.error.text.contains(part);
    let within = |remark, repair: fn(&Source<'a>, usize) -> Option<Vec<Edit>>| {
        let Place { file, source, token } = locate(remark)?;
        Some(repair(source, token)?.into_iter().map(|edit| (file, edit)).collect())
    };
    let counterpart = ["previous declaration is here", "declaration nearly matches", "target attributes do not match"];
    if says(" cannot overload __") || says("does not match any declaration") || says("no function template matches") {
        let other = counterpart.into_iter().find_map(|part| complaint.last_note(part))?;
        share_spaces([locate(&complaint.error)?, locate(other)?], &complaint.error.text)
    } else if says("reference to __host__ ") && says(" in __host__ __device__ function") {
        within(complaint.last_note("called by ").unwrap_or(&complaint.error), Source::inline_for_device)
    } else if says("initialization is not supported for __shared__") {
        within(&complaint.error, Source::shared_bytes)
    } else if says("are not allowed on non-static local variables") {
        within(&complaint.error, Source::only_shared)
    } else if says("variable-sized object may not be initialized") {
        within(&complaint.error, Source::zeroed_array)
    } else if says("loop to follow '#pragma unroll'") {
        within(&complaint.error, Source::without_pragma)
    } else {
        None
    }
}

/// The error may name the spaces, which macros often hide in the text.
fn share_spaces<'a>(declarations: [Place<'a>; 2], error: &str) -> Option<Vec<(&'a Path, Edit)>> {
    let spaces = match declarations.map(|place| place.source.spaces_of(place.token)) {
        _ if error.contains("__global__") => return None,
        _ if error.contains("__host__ __device__") => SPACES.to_vec(),
        [one, other] if one == other => return None,
        [one, other] => [one, other].concat(),
    };
    let add = |Place { file, source, token }| {
        (file, source.insert_before(source.specifiers_start(token), spaces.join(" ") + " "))
    };
    Some(declarations.map(add).into())
}

impl Source<'_> {
    fn spaces_of(&self, name: usize) -> Vec<&'static str> {
        SPACES.into_iter().filter(|space| self.has(self.statement_start(name)..name, space)).collect()
    }

    fn has(&self, mut tokens: impl Iterator<Item = usize>, word: &str) -> bool {
        tokens.any(|index| self.token(index) == word.as_bytes())
    }

    /// Where the declaration around a token goes on after `template <...>` and `extern "C"`.
    fn specifiers_start(&self, token: usize) -> usize {
        let is_prefix = |&index: &usize| matches!(self.token(index), b"template" | b"<" | b"extern" | b"\"C\"");
        self.outermost(self.statement_start(token)).find(|index| !is_prefix(index)).unwrap_or(token)
    }

    /// clang then compiles the function around `call` for the device only if device code calls it.
    fn inline_for_device(&self, call: usize) -> Option<Vec<Edit>> {
        let mut depth = 0;
        let open_braces = (0..call).rev().filter(|&index| {
            depth += i32::from(self.token(index) == b"}") - i32::from(self.token(index) == b"{");
            let is_open = depth < 0;
            depth = depth.max(0);
            is_open
        });
        let heads = open_braces.map(|brace| self.statement_start(brace)..brace);
        let head = heads.filter(|head| self.has(head.clone(), "(")).last()?;
        let is_in_vain = ["__global__", "inline", INLINE_FOR_DEVICE].iter().any(|word| self.has(head.clone(), word));
        (!is_in_vain)
            .then(|| vec![self.insert_before(self.specifiers_start(head.end), format!("{INLINE_FOR_DEVICE} "))])
    }

    /// The declaration becomes one of the variables' types.
    fn shared_bytes(&self, name: usize) -> Option<Vec<Edit>> {
        let start = self.statement_start(name);
        let tokens: Vec<_> = self.outermost(start).collect();
        let end = self.statement(start).last()? + 1;
        if !self.has(start..name, "__shared__") || self.has(start..end, "=") || self.token(end) != b";" {
            return None;
        }
        let (mut edits, mut variables) = (Vec::new(), ";".to_owned());
        for index in tokens {
            match (self.token(index), self.token(index + 1)) {
                (b"__shared__", _) => edits.push(self.replace(index, "typedef")),
                (b"static" | b"__device__", _) => edits.push(self.replace(index, "")),
                (word, b"[" | b"," | b";") if word != b"[" => {
                    let name = String::from_utf8_lossy(word);
                    let alias = format!("__type_of_{name}");
                    // The storage has the variable's name too, for the checker's reports.
                    variables += &format!(
                        " {alias} *__at_{name}; {{ __shared__ __align__(__alignof__({alias})) char {name}[sizeof({alias})]; \
                         __at_{name} = ({alias} *){name}; }} {alias} &{name} = *__at_{name};"
                    );
                    edits.push(self.replace(index, alias));
                }
                _ => {}
            }
        }
        edits.push(self.replace(end, variables));
        Some(edits)
    }

    fn only_shared(&self, keyword: usize) -> Option<Vec<Edit>> {
        let is_shared = self.has(self.statement(self.statement_start(keyword)), "__shared__");
        (is_shared && self.token(keyword) == b"__device__").then(|| vec![self.replace(keyword, "")])
    }

    fn zeroed_array(&self, inside: usize) -> Option<Vec<Edit>> {
        let tokens: Vec<_> = self.outermost(self.statement_start(inside)).collect();
        let &name = tokens.iter().rfind(|&&index| index <= inside && self.token(index) != b"[")?;
        let &after = tokens.iter().find(|&&index| index > name && self.token(index) != b"[")?;
        let end = self.statement(after).last()? + 1;
        let is_zero = |index| matches!(self.token(index), b"=" | b"{" | b"}" | b"0" | b"." | b"0f" | b"f" | b"false");
        let name = String::from_utf8_lossy(self.token(name));
        (self.token(end) == b";" && (after..end).all(is_zero)).then(|| {
            let initialiser = self.blank(self.tokens[after].start..self.tokens[end].start);
            vec![initialiser, self.replace(end, format!("; __builtin_memset({name}, 0, sizeof {name});"))]
        })
    }

    fn without_pragma(&self, statement: usize) -> Option<Vec<Edit>> {
        let last = statement.checked_sub(1)?;
        let first = self.directive_of(last).filter(|&first| self.token(first + 2) == b"unroll")?;
        Some(vec![self.blank(self.tokens[first].start..self.tokens[last].end)])
    }
}
