//! Makes OpenCL's PTX into what CUDA's driver can launch.
//!
//! - `%envreg`, and the place in a range that exceeds CUDA's grid, come from one more parameter: the [`Extras`].
//!   Other functions cannot read a kernel's parameters, so they find a copy in shared memory.
//! - A `local` argument is an offset, and becomes an address in the dynamic shared memory.
//! - A `constant` argument is a buffer like any other, so all constant memory becomes global memory.

use std::mem::offset_of;
use std::ops::Range;

use super::adapt::Edit;
use super::scan::{Function, Ptx};
use crate::range::{Extras, LOCAL_ALIGNMENT};

const EXTRAS_BYTES: usize = size_of::<Extras>();

/// Where a function reads the extras from.
#[derive(Clone, Copy)]
struct Place {
    space: &'static str,
    name: &'static str,
}

const PARAMETER: Place = Place { space: "param", name: "wl_extras" };
const SHARED_COPY: Place = Place { space: "shared", name: "wl_shared_extras" };

impl Place {
    fn load(self, register: &str, offset: usize) -> String {
        format!("ld.{}.u32 {register}, [{}+{offset}];", self.space, self.name)
    }

    /// What takes the place of a `mov` from `special`, if that has to change.
    fn read(self, register: &str, special: &str) -> Option<String> {
        let word = |array: usize, index: usize| array + index * size_of::<u32>();
        if let Some(number) = special.strip_prefix("%envreg") {
            let offset = match number.parse().ok()? {
                number @ 26..=27 => word(offset_of!(Extras, print_buffer), number - 26),
                number => word(offset_of!(Extras, environment), number),
            };
            return Some(self.load(register, offset));
        }
        let (name, axis) = special.split_once('.')?;
        let axis = ["y", "z"].iter().position(|&known| known == axis)?;
        match name {
            "%nctaid" => Some(self.load(register, word(offset_of!(Extras, groups), axis))),
            "%ctaid" => Some(format!(
                "{{ .reg .b32 %wl_first; {} mov.u32 {register}, {special}; add.u32 {register}, {register}, %wl_first; }}",
                self.load("%wl_first", word(offset_of!(Extras, first_group), axis))
            )),
            _ => None,
        }
    }
}

impl Ptx<'_> {
    pub(super) fn opencl_edits(&self) -> Vec<Edit> {
        let mut edits = Vec::from_iter((0..self.tokens.len()).filter_map(|at| self.constant_as_global(at)));
        edits.extend(self.find(0, &[".address_size"]).filter(|at| at + 1 < self.tokens.len()).map(|at| {
            let dynamic = format!(".extern .shared .align {LOCAL_ALIGNMENT} .b8 wl_dynamic[];");
            self.after(at + 1, format!(" {dynamic} .shared .align 4 .b8 {}[{EXTRAS_BYTES}];", SHARED_COPY.name))
        }));
        let (kernels, others): (Vec<_>, Vec<_>) =
            self.functions.iter().partition(|it| self.word(it.keyword) == ".entry");
        let in_others = Vec::from_iter(others.iter().flat_map(|function| self.read_extras(function, SHARED_COPY)));
        for kernel in kernels {
            let Some(list_end) = self.find(kernel.keyword, &[")"]).filter(|&at| at < kernel.opening_brace) else {
                continue;
            };
            let comma = if self.word(list_end - 1) == "(" { "" } else { ", " };
            edits.push(self.before(list_end, format!("{comma}.param .align 4 .b8 {}[{EXTRAS_BYTES}]", PARAMETER.name)));
            edits.extend(self.read_extras(kernel, PARAMETER));
            edits.extend(self.place_local_arguments(kernel, list_end));
            if !in_others.is_empty() && kernel.instructions().flatten().any(|at| self.word(at).starts_with("call")) {
                edits.push(self.after(kernel.opening_brace, share_extras()));
            }
        }
        edits.extend(in_others);
        edits
    }

    fn constant_as_global(&self, at: usize) -> Option<Edit> {
        let (before, after) = self.word(at).split_once(".const")?;
        let global = if before == "ld" { ".global.nc" } else { ".global" };
        let is_space = !before.starts_with('"') && (after.is_empty() || after.starts_with('.'));
        is_space.then(|| self.replace(at..at + 1, format!("{before}{global}{after}")))
    }

    fn read_extras(&self, function: &Function, place: Place) -> impl Iterator<Item = Edit> {
        function.instructions().filter(|tokens| self.word(tokens.start).starts_with("mov.")).filter_map(move |tokens| {
            let text = place.read(self.word(tokens.start + 1), self.word(tokens.start + 3))?;
            Some(self.replace(tokens, text))
        })
    }

    /// Such a parameter is `.param .u64 .ptr .shared .align N NAME`.
    fn place_local_arguments(&self, kernel: &Function, list_end: usize) -> Vec<Edit> {
        let mut edits = Vec::new();
        for at in (kernel.keyword..list_end).filter(|&at| [self.word(at), self.word(at + 1)] == [".ptr", ".shared"]) {
            let Some(name) = self.find(at, &[",", ")"]).map(|end| end - 1) else { continue };
            let loads_it = |tokens: &Range<usize>| {
                let opcode = self.word(tokens.start);
                opcode.starts_with("ld.param")
                    && opcode.ends_with("64")
                    && self.word(tokens.start + 4) == self.word(name)
            };
            // The driver has its own idea of what the attribute asks for.
            edits.push(self.replace(at..name, String::new()));
            let loads = kernel.instructions().filter(loads_it);
            edits.extend(loads.map(|load| self.after(load.end - 1, offset_to_address(self.word(load.start + 1)))));
        }
        edits
    }
}

fn offset_to_address(register: &str) -> String {
    format!(
        " {{ .reg .b64 %wl_word; {} sub.s64 {register}, {register}, %wl_word; \
         mov.u64 %wl_word, wl_dynamic; add.s64 {register}, {register}, %wl_word; }}",
        PARAMETER.load("%wl_word", offset_of!(Extras, first_local))
    )
}

/// Every thread writes the same words before it reads any, so no barrier is needed.
fn share_extras() -> String {
    let copy = |offset| {
        format!(" {} st.shared.u32 [{}+{offset}], %wl_word;", PARAMETER.load("%wl_word", offset), SHARED_COPY.name)
    };
    format!(" {{ .reg .b32 %wl_word;{} }}", (0..EXTRAS_BYTES).step_by(size_of::<u32>()).map(copy).collect::<String>())
}

#[cfg(test)]
mod tests {
    use super::*;

    const MODULE: &str = "\
.address_size 64
.const .align 4 .b8 table[4] = {1};
.func helper() { mov.u32 %r1, %nctaid.z; ret; }
.entry calls() { call.uni helper, (); }
.entry kernel(.param .u64 .ptr .const .align 4 weights, .param .u64 .ptr .shared .align 4 tile
) {
    ld.param.b64 %rd1, [tile];
    ld.const.v2.b32 {%r1, %r2}, [%rd2];
    mov.u32 %r3, %envreg2;
    mov.u32 %r4, %ctaid.y;
    mov.u32 %r5, %ctaid.x;
}
.file 1 \"a.const.cl\"
";

    fn adapted(text: &str) -> String {
        let ptx = Ptx::scan(text);
        ptx.edited(ptx.opencl_edits())
    }

    #[test]
    fn each_convention_is_replaced_on_its_own_line() {
        let adapted = adapted(MODULE);
        let expected = [
            ".address_size 64 .extern .shared .align 128 .b8 wl_dynamic[];",
            ".global .align 4 .b8 table[4] = {1};",
            ".func helper() { ld.shared.u32 %r1, [wl_shared_extras+52]; ret; }",
            ".entry calls(.param .align 4 .b8 wl_extras[60]) { { .reg .b32 %wl_word; ld.param.u32 %wl_word, [wl_extras+0];",
            ".entry kernel(.param .u64 .ptr .global .align 4 weights, .param .u64  tile",
            ", .param .align 4 .b8 wl_extras[60]) {",
            "ld.param.b64 %rd1, [tile]; { .reg .b64 %wl_word; ld.param.u32 %wl_word, [wl_extras+56]; sub.s64 %rd1,",
            "ld.global.nc.v2.b32 {%r1, %r2}, [%rd2];",
            "ld.param.u32 %r3, [wl_extras+8];",
            "{ .reg .b32 %wl_first; ld.param.u32 %wl_first, [wl_extras+40]; mov.u32 %r4, %ctaid.y; add.u32 %r4,",
            "mov.u32 %r5, %ctaid.x;",
            "}",
            ".file 1 \"a.const.cl\"",
        ];
        assert_eq!(adapted.lines().count(), expected.len());
        for (line, start) in adapted.lines().zip(expected) {
            assert!(line.trim().starts_with(start), "{line}");
        }
        assert_eq!(adapted.matches("st.shared").count(), EXTRAS_BYTES / 4);
    }

    #[test]
    fn damaged_text_is_passed_on_without_a_panic() {
        for start in 0..MODULE.len() {
            for end in (start..=MODULE.len()).step_by(11).chain([MODULE.len()]) {
                let damaged = [&MODULE[..start], &MODULE[end..]].concat();
                assert!(adapted(&damaged).contains("table") || !damaged.contains("table[4] = {1};\n"));
            }
        }
    }
}
