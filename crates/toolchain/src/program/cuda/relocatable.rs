//! Compiles a CUDA file whose device code is linked with that of other files.
//!
//! The code goes into a section that the host's linker gathers from all objects. The image that the file registers only
//! says which part of that section is its own.

use std::ffi::OsString;

use super::{Unit, device_runtime, embed};
use crate::image::SectionKind;
use crate::link::Interface;
use crate::program::Builder;
use crate::{Key, Result};

/// With this before it, the name of a device function or variable is a symbol for the host's linker.
pub(in crate::program) const SYMBOL_PREFIX: &str = "__warploom_device_";
/// `relocatable.h` names it too.
const SECTION: &str = "wl_linked";

impl Builder<'_> {
    /// Flags that make the host pass define and use symbols as `ptx` does.
    pub(super) fn mirror_interface(&self, ptx: &[u8]) -> Result<Vec<OsString>> {
        let assembly = assembly(&Interface::of(&String::from_utf8_lossy(ptx)));
        let header = format!("#include <relocatable.h>\n__asm__(R\"({assembly})\");\n");
        // In a section of its own, a variable's shadow is not declared local, so the assembly can export it.
        Ok(vec![
            "-fdata-sections".into(),
            "-include".into(),
            self.scratch_file("interface.h", header.as_bytes())?.into(),
        ])
    }
}

fn assembly(interface: &Interface) -> String {
    let define = |binding: &str, name: &str| {
        let symbol = format!("{SYMBOL_PREFIX}{name}");
        format!(".{binding} {symbol}\n.hidden {symbol}\n{symbol}:\n")
    };
    let mut text = format!(".pushsection {SECTION},\"aR\"\n.byte 0\n.popsection\n.pushsection .data.rel.ro,\"aw\"\n");
    text.extend(interface.device_only.iter().chain(&interface.variables).map(|name| define("globl", name)));
    text.extend(interface.weak.iter().map(|name| define("weak", name)));
    text.extend(interface.variables.iter().map(|name| format!(".globl {name}\n.hidden {name}\n")));
    text.extend(
        interface.needed.iter().map(|name| format!(".hidden {SYMBOL_PREFIX}{name}\n.quad {SYMBOL_PREFIX}{name}\n")),
    );
    text + ".popsection\n"
}

/// Puts a file's device code into its object.
pub(super) fn embed(object: &[u8], unit: Unit, code: &[(SectionKind, &[u8])]) -> Result<Vec<u8>> {
    let key = code.iter().fold(Key::new("relocatable file").with_all([unit.source]), |key, (_, bytes)| key.with(bytes));
    let identity = key.to_string();
    let identity = [(SectionKind::LinkedFile, identity.as_bytes())];
    let object = if unit.has_device_runtime {
        let object = device_runtime::register_directly(object).map_err(embed::unreadable)?;
        embed::set_image(&object, device_runtime::REGISTERED, &identity)?
    } else {
        embed::set_image(object, embed::REGISTERED, &identity)?
    };
    embed::set_image(&object, SECTION, &[&identity, code].concat())
}
