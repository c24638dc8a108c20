//! The names and linkage of functions and variables.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;
use spirv::LinkageType;

use crate::annotations::Annotations;
use crate::binary::Id;
use crate::error::{Result, ensure};
use crate::globals::Globals;
use crate::mangling;
use crate::metadata::quoted;

pub struct Symbol {
    pub name: String,
    /// The keyword for LLVM, or `None` for what another module defines.
    pub linkage: Option<&'static str>,
}

pub struct Symbols {
    /// The names that a private variable must avoid.
    taken: FxHashSet<String>,
    defined: FxHashSet<String>,
    declarations: BTreeMap<String, String>,
}

impl Symbols {
    pub fn new(annotations: &Annotations) -> Self {
        let taken = annotations.public_names().map(|name| identifier(&name)).collect();
        Self { taken, defined: FxHashSet::default(), declarations: BTreeMap::new() }
    }

    pub fn define(&mut self, name: &str) -> Result {
        ensure!(self.defined.insert(name.to_owned()), "'{name}' is defined twice");
        Ok(())
    }

    /// Notes that a function is called. `parameters` are types.
    pub fn declare(&mut self, name: &str, result: impl std::fmt::Display, parameters: &str) {
        if !self.declarations.contains_key(name) {
            let attributes = if name.starts_with("llvm.") { "" } else { " convergent nounwind" };
            self.declarations.insert(name.to_owned(), format!("declare {result} @{name}({parameters}){attributes}\n"));
        }
    }

    /// Of the functions that are called and not defined.
    pub fn declarations(&self) -> impl Iterator<Item = &str> {
        self.declarations.iter().filter(|(name, _)| !self.defined.contains(*name)).map(|(_, text)| text.as_str())
    }
}

pub fn is_identifier(name: &str) -> bool {
    !name.is_empty() && plain_spelling(name) == name
}

/// What follows the `@` of a symbol with this name. PTX can take it too, and it is none of LLVM's intrinsics.
pub fn identifier(name: &str) -> String {
    let name = plain_spelling(name);
    if name.is_ascii() { name } else { quoted(&name) }
}

fn plain_spelling(name: &str) -> String {
    let spell = |(index, character): (usize, char)| match character {
        'a'..='z' | 'A'..='Z' | '_' | '\u{80}'.. => character.to_string(),
        '0'..='9' | '$' if index > 0 => character.to_string(),
        // LLVM spells the dot in `kernel.array` so too.
        '.' => "_$_".to_owned(),
        _ => format!("_${:02X}", u32::from(character)),
    };
    name.char_indices().map(spell).collect()
}

impl Globals<'_> {
    pub fn symbol(&mut self, id: Id) -> Result<Symbol> {
        let Some((name, linkage)) = self.annotations.linkage(id)? else { return Ok(self.private_symbol(id)) };
        ensure!(!name.is_empty(), "a linkage name is empty");
        let linkage = match linkage {
            LinkageType::Import => return Ok(Symbol { name: self.imported_name(&name), linkage: None }),
            // The Khronos translator exports a kernel's body under the name of the kernel.
            _ if self.annotations.entry_points.iter().any(|entry| entry.name == name) => {
                return Ok(self.private_symbol(id));
            }
            LinkageType::Export => "dso_local",
            LinkageType::LinkOnceODR => "weak_odr",
        };
        let name = identifier(&name);
        self.symbols.define(&name)?;
        Ok(Symbol { name, linkage: Some(linkage) })
    }

    fn private_symbol(&mut self, id: Id) -> Symbol {
        let mut wanted = self.annotations.names.get(&id).cloned().unwrap_or_default();
        // No name in the built-in library has a dot.
        while !wanted.contains('.') || !self.symbols.taken.insert(identifier(&wanted)) {
            wanted += &format!(".{id}");
        }
        Symbol { name: identifier(&wanted), linkage: Some("internal") }
    }

    fn imported_name(&self, name: &str) -> String {
        match mangling::demangle_for_ptx(name).filter(|(name, _)| (self.environment.is_built_in)(name)) {
            Some((name, parameters)) => identifier(&mangling::mangle(name, &parameters)),
            None => identifier(name),
        }
    }
}
