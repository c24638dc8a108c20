//! Joins the PTX of separately compiled files into one module.
//!
//! The host's linker has already checked that each name is defined once, and has chosen the members of archives: every
//! object repeats its [`Interface`] as symbols of its own. What is left is done when the program starts.

pub(crate) mod items;
pub mod launches;

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};

use self::items::{Item, Kind, Linkage, split, tokens};

/// The functions that every device supplies.
const DEVICE_SERVICES: [&str; 4] = ["vprintf", "malloc", "free", "__assertfail"];

/// The device functions and variables that one file shares with others.
#[derive(Debug, Default, PartialEq)]
pub(crate) struct Interface<'a> {
    /// Functions, and variables in shared memory. The host has no shadow of these.
    pub device_only: Vec<&'a str>,
    pub variables: Vec<&'a str>,
    /// Templates and inline definitions, which many files may hold.
    pub weak: Vec<&'a str>,
    pub needed: Vec<&'a str>,
}

impl<'a> Interface<'a> {
    pub fn of(ptx: &'a str) -> Self {
        let mut interface = Self::default();
        for item in split(ptx).iter().filter(|item| matches!(item.kind, Kind::Function | Kind::Variable)) {
            let list = match item.linkage {
                Linkage::Extern if !item.is_shared && !DEVICE_SERVICES.contains(&item.name) => &mut interface.needed,
                _ if !item.is_definition() || is_private(item) => continue,
                Linkage::Weak => &mut interface.weak,
                _ if item.kind == Kind::Variable && !item.is_shared => &mut interface.variables,
                _ => &mut interface.device_only,
            };
            list.push(item.name);
        }
        interface
    }
}

/// Whether no other file's device code can name a definition. What the host names is visible even if it is `static`.
fn is_private(item: &Item) -> bool {
    match item.linkage {
        Linkage::Internal => true,
        Linkage::Visible => item.kind == Kind::Kernel || is_static(item.name),
        Linkage::Weak | Linkage::Extern => false,
    }
}

/// In a mangled name, `L` follows the namespaces of a `static` one, and `Z` begins that of a function's own variable.
fn is_static(name: &str) -> bool {
    let Some(mut rest) = name.strip_prefix("_ZN").or(name.strip_prefix("_Z")) else { return false };
    while let Some(digits) = rest.find(|sign: char| !sign.is_ascii_digit())
        && let Ok(length) = rest[..digits].parse::<usize>()
    {
        rest = rest[digits..].get(length..).unwrap_or_default();
    }
    rest.starts_with(['L', 'Z']) || name.contains("_GLOBAL__N_")
}

pub struct Linked {
    pub ptx: String,
    /// For each file, the new names of its private definitions that clashed with another file's.
    renamed: Vec<HashMap<String, String>>,
}

impl Linked {
    pub fn new(files: &[&str]) -> Self {
        let files: Vec<_> = files.iter().map(|ptx| split(ptx)).collect();
        let renamed = rename_clashes(&files);
        let all = || files.iter().enumerate().flat_map(|(file, items)| items.iter().map(move |item| (file, item)));
        // A name's first strong definition counts, or else its first weak one, or else its first declaration.
        let mut ranked: Vec<_> = all().filter(|(_, item)| !item.name.is_empty()).enumerate().collect();
        ranked.sort_by_key(|(_, (_, item))| (!item.is_definition(), item.linkage == Linkage::Weak));
        let mut seen = HashSet::new();
        ranked.retain(|(_, (file, item))| seen.insert(renamed[*file].get(item.name).map_or(item.name, String::as_str)));
        ranked.sort_by_key(|&(position, _)| position);

        // Each file numbers its sources from 1.
        let stride = files.iter().map(|items| items.iter().filter(|item| item.kind == Kind::File).count()).max();
        let mut ptx = String::new();
        let mut add = |file: usize, text: &str, end: &str| {
            ptx += &(relocate(text, &renamed[file], file * stride.unwrap_or(0)) + end);
        };
        let chosen =
            |kinds: &'static [Kind]| ranked.iter().map(|entry| entry.1).filter(|(_, item)| kinds.contains(&item.kind));
        all()
            .filter(|&(file, item)| file == 0 && item.kind == Kind::Heading)
            .for_each(|(_, item)| add(0, item.text, "\n"));
        // PTX declares a name before its use.
        chosen(&[Kind::Function]).for_each(|(file, item)| add(file, item.head.trim_end_matches(';'), ";\n"));
        chosen(&[Kind::Variable]).for_each(|(file, item)| add(file, item.text, "\n"));
        let bodies = chosen(&[Kind::Function, Kind::Kernel]).filter(|(_, item)| item.is_definition());
        bodies
            .chain(all().filter(|(_, item)| item.kind == Kind::File))
            .for_each(|(file, item)| add(file, item.text, "\n"));
        Self { ptx, renamed }
    }

    /// What the module calls a file's kernel or variable.
    pub fn name<'a>(&'a self, file: usize, name: &'a str) -> &'a str {
        self.renamed[file].get(name).map_or(name, String::as_str)
    }
}

/// The names that the host knows are settled first, so that they do not depend on what an optimiser has deleted.
fn rename_clashes(files: &[Vec<Item>]) -> Vec<HashMap<String, String>> {
    let all = files.iter().enumerate().flat_map(|(file, items)| items.iter().map(move |item| (file, item)));
    let (mut private, shared): (Vec<_>, Vec<_>) = all.partition(|(_, item)| is_private(item));
    let mut taken: HashSet<_> = shared.iter().map(|(_, item)| item.name).collect();
    private.retain(|(_, item)| item.is_definition());
    private.sort_by_key(|(_, item)| item.linkage == Linkage::Internal && item.kind != Kind::Kernel);
    let mut renamed = vec![HashMap::new(); files.len()];
    for (file, item) in private.into_iter().filter(|(_, item)| !taken.insert(item.name)) {
        renamed[file].insert(item.name.to_owned(), format!("{}${file}", item.name));
    }
    renamed
}

/// `text` with its file's new names, and with `earlier_sources` added to the number of each source.
fn relocate(text: &str, renamed: &HashMap<String, String>, earlier_sources: usize) -> String {
    let (mut result, mut copied, mut previous) = (String::new(), 0, "");
    for token in tokens(text) {
        let word = &text[token.clone()];
        let replacement = match std::mem::replace(&mut previous, word) {
            ".loc" | ".file" => word.parse().ok().map(|number: usize| (number + earlier_sources).to_string().into()),
            _ => renamed.get(word).map(Cow::from),
        };
        if let Some(replacement) = replacement {
            result.extend([&text[copied..token.start], &replacement]);
            copied = token.end;
        }
    }
    result + &text[copied..]
}

#[cfg(test)]
mod tests {
    use super::*;

    const USER: &str = ".version 8.0\n.extern .func (.param .b32 r) f\n(\n.param .b32 a\n)\n;\n.extern .func free();\n\
        .extern .shared .align 4 .b8 s[];\n.visible .global .u32 _ZL1v = 1; // }\n\
        .weak .func w()\n{ ret; }\n.visible .entry k()\n{ .loc 1 2 3\n{ call f; } }\n.file 1 \"a\\\"{.cu\"\n";
    const PROVIDER: &str = ".version 8.0\n.visible .global .b8 _ZL1v[2] = {1, 2};\n.visible .const .u32 c;\n\
        .weak .func w()\n{ ret; }\n.visible .func (.param .b32 r) f(.param .b32 a)\n{ .loc 1 5 6\nld _ZL1v; }\n\
        .file 1 \"b.cu\"\n";

    #[test]
    fn an_interface_lists_what_other_files_can_name() {
        assert_eq!(Interface::of(USER), Interface { weak: vec!["w"], needed: vec!["f"], ..Interface::default() });
        let provided = Interface { device_only: vec!["f"], variables: vec!["c"], weak: vec!["w"], needed: vec![] };
        assert_eq!(Interface::of(PROVIDER), provided);
    }

    #[test]
    fn linking_keeps_private_names_apart_and_shared_ones_once() {
        let linked = Linked::new(&[USER, PROVIDER]);
        assert_eq!((linked.name(0, "_ZL1v"), linked.name(1, "_ZL1v")), ("_ZL1v", "_ZL1v$1"));
        assert_eq!(Interface::of(&linked.ptx).needed, [""; 0]);
        for once in [".version", "{ ret; }", ".loc 1 2 3", ".loc 2 5 6\nld _ZL1v$1;", ".file 2 \"b.cu\"", " s[];"] {
            assert_eq!(linked.ptx.matches(once).count(), 1, "{once} in {}", linked.ptx);
        }
    }

    #[test]
    fn static_names_are_told_by_their_mangling() {
        assert!(["_ZL1v", "_ZN2ns2inL1vE", "_ZN12_GLOBAL__N_11vE", "_ZZ1fvE1v"].into_iter().all(is_static));
        assert!(!["Lv", "_ZN1L1vE", "_Z1fILi1EEvv", "_Z99"].into_iter().any(is_static));
    }
}
