//! Turns PTX's texture and surface instructions into calls of the headers' functions, since an object is a descriptor
//! for those and not for any hardware. A reference becomes a variable that holds an object.
//!
//! Every line keeps its number. A form that no function stands for stays, and the device refuses it by name.

use std::borrow::Cow;
use std::collections::{BTreeMap, HashSet};
use std::ops::Range;

use super::runtime_source::{RuntimeOptions, RuntimeSource};
use crate::link::items::{Kind, split, tokens};

const OPCODES: [&str; 6] = ["tex", "tld4", "txq", "suld", "sust", "suq"];
const REFERENCES: [&str; 2] = [".texref", ".surfref"];
/// Where the coordinates lie among a function's arguments, and where all that follows them.
const COORDINATES: usize = 16;
const FURTHER: usize = 32;
const ARGUMENTS: &str = ".param .align 8 .b8 __wl_arguments[64]";
const RESULT: &str = ".param .align 8 .b8 __wl_result[32]";
const PRELUDE: &str = "
struct Arguments { unsigned long long object, unused; union { float f[4]; int i[4]; }; char further[32]; };
struct Result { unsigned long long words[4]; };
template <class T> __WL_DEVICE T further(const Arguments &a, int at) {
  T value;
  return memcpy(&value, a.further + at, sizeof value), value;
}
template <class T> __WL_DEVICE Result give(T value) { Result r = {}; memcpy(&r, &value, sizeof value); return r; }
";

pub fn in_software(ptx: &str) -> Cow<'_, str> {
    if !["tex.", "tld4.", "txq.", "suld.", "sust.", "suq."].iter().chain(&REFERENCES).any(|sign| ptx.contains(sign)) {
        return ptx.into();
    }
    let tokens: Vec<_> = tokens(ptx).collect();
    let mut text = Text { ptx, tokens, references: HashSet::new(), functions: BTreeMap::new() };
    let mut edits: Vec<_> = (0..text.tokens.len()).filter_map(|index| text.edit_at(index)).collect();
    let made = || text.functions.iter().filter_map(|(name, definition)| Some((name, definition.as_deref()?)));
    let first = split(ptx).into_iter().find(|item| item.kind != Kind::Heading);
    let start = first.map_or(0, |item| item.text.as_ptr().addr() - ptx.as_ptr().addr());
    edits
        .insert(0, (start..start, made().map(|(name, _)| format!(".func ({RESULT}) {name}({ARGUMENTS}); ")).collect()));

    let (mut result, mut copied) = (String::new(), 0);
    for (range, replacement) in edits {
        if let Some(kept) = ptx.get(copied..range.start) {
            result.extend([kept, &replacement].into_iter().chain(ptx[range.clone()].matches('\n')));
            copied = range.end;
        }
    }
    result.extend([&ptx[copied..], "\n"].into_iter().chain(made().map(|(_, definition)| definition)));
    result.into()
}

struct Text<'a> {
    ptx: &'a str,
    tokens: Vec<Range<usize>>,
    references: HashSet<&'a str>,
    /// The PTX of each form's function, unless it does not compile.
    functions: BTreeMap<String, Option<String>>,
}

impl<'a> Text<'a> {
    /// Empty outside the text.
    fn word(&self, index: usize, step: isize) -> &'a str {
        let token = index.checked_add_signed(step).and_then(|index| self.tokens.get(index));
        token.map_or("", |range| &self.ptx[range.clone()])
    }

    fn edit_at(&mut self, index: usize) -> Option<(Range<usize>, String)> {
        let [before, word, first, second, third, fourth] = [-1, 0, 1, 2, 3, 4].map(|step| self.word(index, step));
        if REFERENCES.contains(&word) && before == ".global" && second == ";" {
            self.references.insert(first);
            Some((self.tokens[index].clone(), ".u64".into()))
        } else if word == "mov" && third == "," && self.references.contains(fourth) {
            Some((self.tokens[index].start..self.tokens[index + 4].end, format!("ld.global.u64 {second}, [{fourth}]")))
        } else if OPCODES.contains(&word) && first.starts_with('.') {
            self.call_at(index)
        } else {
            None
        }
    }

    fn call_at(&mut self, index: usize) -> Option<(Range<usize>, String)> {
        const LONGEST: usize = 128;
        let start = self.tokens[index].start;
        let end = self.tokens[index..].iter().take(LONGEST).find(|token| &self.ptx[(*token).clone()] == ";")?.start;
        let (spelling, operands) =
            self.ptx[start..end].split_at(self.ptx[start..end].find([' ', '\t', '\n', '{', '['])?);
        let call = Call::new(&spelling.split('.').collect::<Vec<_>>(), &parts(operands))?;
        let name = format!("__wl_{}", spelling.replace('.', "_"));
        self.functions.entry(name.clone()).or_insert_with(|| compile(&name, &call.expression)).as_ref()?;

        let predicate = self.word(index, -1);
        let (first, skip) = match [self.word(index, -3), self.word(index, -2)] {
            [_, "@"] => (index - 2, format!("@!{predicate} bra __wl_done;")),
            ["@", "!"] => (index - 3, format!("@{predicate} bra __wl_done;")),
            _ => (index, String::new()),
        };
        let object = match call.object {
            name if self.references.contains(name) => format!("ld.global.u64 __wl_object, [{name}]"),
            register => format!("mov.b64 __wl_object, {register}"),
        };
        let Call { stores, loads, .. } = call;
        let text = format!(
            "{{ .reg .b64 __wl_object; {skip} {object}; {{ {ARGUMENTS}; {RESULT}; \
             st.param.b64 [__wl_arguments], __wl_object; {stores}call (__wl_result), {name}, (__wl_arguments); \
             {loads}}} __wl_done: }}"
        );
        Some((self.tokens[first].start..end + 1, text))
    }
}

fn compile(name: &str, expression: &str) -> Option<String> {
    let text =
        format!("{PRELUDE}extern \"C\" __device__ Result {name}(Arguments a) {{ return give(({expression})); }}");
    let source = RuntimeSource { name: name.into(), text, headers: Vec::new(), expressions: Vec::new() };
    let ptx = source.compile(&RuntimeOptions::parse(&["-dc".into()]).ok()?).ok()?.ptx;
    let items = split(&ptx).into_iter().filter(|item| item.name == name);
    let lines = items.flat_map(|item| item.text.trim_start_matches(".visible").lines());
    Some(lines.filter(|line| line.split_whitespace().next() != Some(".loc")).flat_map(|line| [line, "\n"]).collect())
}

/// The parts between commas that are in no inner list.
fn parts(list: &str) -> Vec<&str> {
    let mut depth = 0;
    let is_boundary = |sign| {
        depth += i32::from("{[".contains(sign)) - i32::from("}]".contains(sign));
        sign == ',' && depth == 0
    };
    list.split(is_boundary).map(str::trim).collect()
}

/// The parts of a list in braces or brackets. Anything else is a list of one.
fn elements(operand: &str) -> Vec<&str> {
    parts(operand.strip_prefix(['{', '[']).and_then(|inner| inner.strip_suffix(['}', ']'])).unwrap_or(operand))
}

/// What stands for one instruction.
struct Call<'a> {
    /// C++, in terms of the arguments `a`.
    expression: String,
    object: &'a str,
    stores: String,
    loads: String,
}

/// How the functions for a geometry are named, and what they take.
struct Geometry {
    name: &'static str,
    axes: usize,
    /// The layer is the first coordinate in PTX, and the last in C++.
    is_layered: bool,
}

impl Geometry {
    fn named(modifier: &str) -> Option<Self> {
        let (name, axes) = match modifier {
            "1d" => ("1D", 1),
            "2d" => ("2D", 2),
            "3d" => ("3D", 3),
            "cube" => ("Cubemap", 3),
            "a1d" => ("1DLayered", 1),
            "a2d" => ("2DLayered", 2),
            "acube" => ("CubemapLayered", 3),
            _ => return None,
        };
        Some(Self { name, axes, is_layered: modifier.starts_with('a') })
    }

    fn arguments(&self, coordinate: impl Fn(usize) -> String) -> String {
        let axes = (0..self.axes).map(|axis| coordinate(axis + usize::from(self.is_layered)));
        let all = ["a.object".into()].into_iter().chain(axes).chain(self.is_layered.then(|| "a.i[0]".into()));
        all.collect::<Vec<_>>().join(", ")
    }
}

impl<'a> Call<'a> {
    fn new(spelling: &[&str], operands: &[&'a str]) -> Option<Self> {
        let (place, values) = match *operands {
            _ if operands.iter().any(|operand| operand.contains(['|', '/'])) => return None,
            [place, values] if spelling[0] == "sust" => (elements(place), elements(values)),
            [values, place, ..] => (elements(place), elements(values)),
            _ => return None,
        };
        let mut call =
            Self { expression: String::new(), object: place[0], stores: String::new(), loads: String::new() };
        match (spelling, &place[1..]) {
            (["txq" | "suq", property, "b32"], []) => call.query(property, &values),
            (["tex" | "tld4", modifiers @ ..], [at]) => call.sample(modifiers, &elements(at), &values, &operands[2..]),
            (["suld" | "sust", "b", ..], [at]) => call.reach_surface(spelling, &elements(at), &values),
            _ => None,
        }?;
        Some(call)
    }

    fn store(&mut self, ty: &str, bytes: usize, start: usize, values: &[&str]) {
        let store = |(index, value)| format!("st.param.{ty} [__wl_arguments+{}], {value}; ", start + index * bytes);
        self.stores.extend(values.iter().take(4).enumerate().map(store));
    }

    fn load(&mut self, bytes: usize, registers: &[&str]) {
        let load = |(index, register)| format!("ld.param.b{} {register}, [__wl_result+{}]; ", bytes * 8, index * bytes);
        self.loads.extend(registers.iter().take(4).enumerate().filter(|(_, register)| **register != "_").map(load));
    }

    fn query(&mut self, property: &str, result: &[&str]) -> Option<()> {
        let axis = ["width", "height", "depth", "array_size"].iter().position(|name| *name == property)?.min(2);
        self.expression = format!("__wl_image_of(a.object).__size[{axis}]");
        self.load(4, result);
        Some(())
    }

    fn sample(&mut self, modifiers: &[&str], at: &[&str], results: &[&str], further: &[&str]) -> Option<()> {
        let [mode @ .., geometry, "v4", texel, coordinate] = modifiers else { return None };
        let geometry = Geometry::named(geometry)?;
        let (_, texel) =
            [("f32", "float4"), ("s32", "int4"), ("u32", "uint4")].into_iter().find(|it| it.0 == *texel)?;
        let (layer, axes) = at.split_at_checked(geometry.is_layered.into())?;
        self.store("b32", 4, COORDINATES, layer);
        self.store(coordinate, 4, COORDINATES + 4 * layer.len(), axes.get(..geometry.axes)?);
        further
            .iter()
            .zip([0, 16])
            .for_each(|(list, start)| self.store(coordinate, 4, FURTHER + start, &elements(list)));
        self.load(4, results);

        let is_whole = *coordinate == "s32";
        let step = ["float", "float2", "float4"][geometry.axes - 1];
        let (suffix, rest) = match (mode, further.len()) {
            ([] | ["base"], 0) if is_whole && geometry.name == "1D" => ("fetch", String::new()),
            ([] | ["base"], 0) => ("", String::new()),
            (["level"], 1) if !is_whole => ("Lod", ", further<float>(a, 0)".into()),
            (["grad"], 2) if !is_whole => ("Grad", format!(", further<{step}>(a, 0), further<{step}>(a, 16)")),
            ([channel], 0) => ("gather", format!(", {}", ["r", "g", "b", "a"].iter().position(|it| it == channel)?)),
            _ => return None,
        };
        let arguments = geometry.arguments(|index| format!("a.{}[{index}]", if is_whole { 'i' } else { 'f' }));
        self.expression = format!("tex{}{suffix}<{texel}>({arguments}{rest})", geometry.name);
        Some(())
    }

    fn reach_surface(&mut self, spelling: &[&str], at: &[&str], values: &[&str]) -> Option<()> {
        let [opcode, _, geometry, .., width, boundary] = spelling else { return None };
        let geometry = Geometry::named(geometry)?;
        let size = ["b8", "b16", "b32", "b64"].iter().position(|name| name == width)?;
        let mode = ["zero", "clamp", "trap"].iter().position(|name| name == boundary)?;
        let value = format!("{}{}", ["uchar", "ushort", "uint", "ulonglong"][size], values.len());
        let mode = ["Zero", "Clamp", "Trap"][mode];
        let arguments = format!("{}, cudaBoundaryMode{mode}", geometry.arguments(|index| format!("a.i[{index}]")));
        self.store("b32", 4, COORDINATES, at.get(..geometry.axes + usize::from(geometry.is_layered))?);
        self.expression = if *opcode == "suld" {
            self.load(1 << size, values);
            format!("surf{}read<{value}>({arguments})", geometry.name)
        } else {
            self.store(width, 1 << size, FURTHER, values);
            format!("surf{}write(further<{value}>(a, 0), {arguments}), 0", geometry.name)
        };
        Some(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn forms_without_a_function_stay() {
        let ptx = ".version 8.0\n.entry k() {\ntex.2d.v4.f32.f32 {a, b, c, d}|p, [t, {x, y}];\n\
            tex.2dms.v4.f32.s32 {a, b, c, d}, [t, {s, x, y, y}]; suld.b; txq.width.b32 r; tex.}";
        assert_eq!(in_software(ptx).trim_end(), ptx);
    }
}
