//! Reads and edits the LLVM IR text that clang's front end writes: one definition or metadata node a line.

use std::collections::{HashMap, HashSet};

use super::names::unescape;
use super::{Argument, ArgumentKind, ImageAccess, ImageKind, Kernel, builtins};

const KERNEL_MARK: &str = " ptx_kernel ";

/// The kernels that a module defines. `None` means that the text is not what clang writes.
pub(super) fn kernels(module: &str) -> Option<Vec<Kernel>> {
    let nodes = module.lines().filter(|line| line.starts_with('!')).filter_map(|line| line.split_once(" = !{"));
    let nodes: HashMap<_, _> = nodes.filter_map(|(number, node)| Some((number, node.strip_suffix('}')?))).collect();
    let functions = functions(module);
    let lines = module.lines().filter(|line| line.starts_with("define ") && line.contains(KERNEL_MARK));
    lines.map(|line| Definition { line, nodes: &nodes }.kernel(&functions)).collect()
}

/// The text of each function that a module defines, by symbol.
type Functions<'a> = HashMap<&'a str, &'a str>;

fn functions(module: &str) -> Functions<'_> {
    let texts = module.split("\ndefine ").skip(1).filter_map(|rest| Some(rest.split_once("\n}")?.0));
    texts.filter_map(|text| Some((function_symbol(text)?, text))).collect()
}

/// Whether a kernel can reach local memory, a built-in that reveals its work-group, or another module.
fn observes_groups(kernel: &str, functions: &Functions) -> bool {
    let mut seen = HashSet::from([kernel]);
    let mut pending = vec![kernel];
    while let Some(symbol) = pending.pop() {
        match (builtins::reveals_groups(source_name(symbol)), functions.get(symbol)) {
            (Some(true), _) => return true,
            (Some(false), _) => {}
            (None, Some(text)) if text.contains("addrspace(3)") => return true,
            (None, Some(text)) => {
                let callees = text.lines().filter(|line| line.contains(" call ")).filter_map(function_symbol);
                pending.extend(callees.filter(|&callee| seen.insert(callee)));
            }
            (None, None) if symbol.starts_with("llvm.") || builtins::is_built_in(source_name(symbol)) => {}
            (None, None) => return true,
        }
    }
    false
}

/// The functions that a module declares without defining them.
pub(super) fn declared_symbols(module: &str) -> impl Iterator<Item = &str> {
    module.lines().filter(|line| line.starts_with("declare ")).filter_map(function_symbol)
}

pub(super) fn function_symbol(line: &str) -> Option<&str> {
    Some(line.split_once('@')?.1.split_once('(')?.0.trim_matches('"'))
}

/// The name that the source gives to a function: `sin` for `_Z3sinf`.
pub(super) fn source_name(symbol: &str) -> &str {
    let demangled = symbol.strip_prefix("_Z").and_then(|rest| {
        let name = rest.trim_start_matches(|c: char| c.is_ascii_digit());
        name.get(..rest[..rest.len() - name.len()].parse().ok()?)
    });
    demangled.unwrap_or(symbol)
}

/// Makes functions private to their module, so that each vanishes once it is inlined.
///
/// An `inline` function always becomes private: by C99's rules it has no definition where it is not inlined, and
/// programs do not expect that. The others, kernels aside, do so only if no other module can call them.
pub(super) fn privatise(module: &str, alone: bool) -> String {
    let edit = |line: &str| {
        let inline = line.strip_prefix("define available_externally dso_local ");
        let ordinary = line.strip_prefix("define dso_local ").filter(|_| alone && !line.contains(KERNEL_MARK));
        inline.or(ordinary).map_or_else(|| line.to_owned(), |rest| format!("define internal {rest}"))
    };
    module.split_inclusive('\n').map(edit).collect()
}

/// A kernel's `define` line, and the module's metadata by number.
struct Definition<'a> {
    line: &'a str,
    nodes: &'a HashMap<&'a str, &'a str>,
}

impl<'a> Definition<'a> {
    fn kernel(&self, functions: &Functions) -> Option<Kernel> {
        let [required, hint] = ["reqd_work_group_size", "work_group_size_hint"].map(|name| (name, self.size(name)));
        let sizes = [required, hint].map(|(name, size)| size.map(|[x, y, z]| format!("{name}({x},{y},{z})")));
        let attributes: Vec<_> = sizes.into_iter().chain([self.vector_type_hint()]).flatten().collect();
        let name = function_symbol(self.line)?;
        Some(Kernel {
            name: unescape(name),
            arguments: self.arguments()?,
            required_work_group_size: required.1,
            work_group_size_hint: hint.1,
            attributes: attributes.join(" "),
            observes_groups: observes_groups(name, functions),
        })
    }

    fn arguments(&self) -> Option<Vec<Argument>> {
        let spaces = self.integers("kernel_arg_addr_space")?;
        let [names, types, base_types, qualifiers, accesses] =
            ["name", "type", "base_type", "type_qual", "access_qual"].map(|list| self.strings(list));
        let argument = |(index, &space): (usize, _)| {
            let has = |qualifier| qualifiers.get(index).map(|listed: &String| listed.contains(qualifier));
            Some(Argument {
                name: names.get(index)?.clone(),
                type_name: types.get(index)?.clone(),
                kind: argument_kind(base_types.get(index)?, space, accesses.get(index)?),
                is_const: has("const")?,
                is_restrict: has("restrict")?,
                is_volatile: has("volatile")?,
            })
        };
        spaces.iter().enumerate().map(argument).collect()
    }

    /// The node is `<4 x i32> poison, i32 SIGNED`, or the same with a scalar type.
    fn vector_type_hint(&self) -> Option<String> {
        let (value, signed) = self.node("vec_type_hint")?.split_once(", ")?;
        let ty = value.rsplit_once(' ')?.0.trim_matches(['<', '>']);
        let (width, component) = ty.split_once(" x ").unwrap_or(("", ty));
        let integers = [("i8", "char"), ("i16", "short"), ("i32", "int"), ("i64", "long")];
        let (prefix, name) = match integers.iter().find(|(llvm, _)| *llvm == component) {
            Some(&(_, name)) => (if signed == "i32 1" { "" } else { "u" }, name),
            None => ("", component),
        };
        Some(format!("vec_type_hint({prefix}{name}{width})"))
    }

    /// The inside of the node that is attached as `!NAME !7`.
    fn node(&self, name: &str) -> Option<&'a str> {
        let mut words = self.line.split(' ').skip_while(|word| word.strip_prefix('!') != Some(name));
        self.nodes.get(words.nth(1)?).copied()
    }

    fn integers(&self, name: &str) -> Option<Vec<u32>> {
        self.node(name)?.split_terminator(", ").map(|item| item.strip_prefix("i32 ")?.parse().ok()).collect()
    }

    fn size(&self, name: &str) -> Option<[u32; 3]> {
        self.integers(name)?.try_into().ok()
    }

    /// A quotation mark within a string is escaped, so every second piece between marks is a string.
    fn strings(&self, list: &str) -> Vec<String> {
        let node = self.node(&format!("kernel_arg_{list}")).unwrap_or_default();
        node.split('"').skip(1).step_by(2).map(unescape).collect()
    }
}

fn argument_kind(base_type: &str, address_space: u32, access: &str) -> ArgumentKind {
    let image = match base_type {
        "image1d_t" => ImageKind::Image1d,
        "image1d_buffer_t" => ImageKind::Image1dBuffer,
        "image1d_array_t" => ImageKind::Image1dArray,
        "image2d_t" | "image2d_depth_t" => ImageKind::Image2d,
        "image2d_array_t" | "image2d_array_depth_t" => ImageKind::Image2dArray,
        "image3d_t" => ImageKind::Image3d,
        "sampler_t" => return ArgumentKind::Sampler,
        _ => {
            return match address_space {
                1 => ArgumentKind::GlobalPointer,
                2 => ArgumentKind::ConstantPointer,
                3 => ArgumentKind::LocalPointer,
                _ => ArgumentKind::Value,
            };
        }
    };
    let access = match access {
        "write_only" => ImageAccess::WriteOnly,
        "read_write" => ImageAccess::ReadWrite,
        _ => ImageAccess::ReadOnly,
    };
    ArgumentKind::Image(image, access)
}
