//! Identifiers beyond ASCII, which OpenCL C allows and PTX does not.

use std::fmt::Write;

use super::builtins::is_in_identifier;

/// Whether a source may have such an identifier, as it stands or as a universal character name.
pub(super) fn may_exceed_ascii(source: &str) -> bool {
    !source.is_ascii() || source.contains(r"\u") || source.contains(r"\U")
}

/// Spells `ö` as `$u0000F6`. The runtime's `display_name` undoes this.
pub(super) fn in_ptx(name: &str) -> String {
    name.chars().fold(String::new(), |mut spelt, character| {
        if character.is_ascii() {
            spelt.push(character);
        } else {
            _ = write!(spelt, "$u{:06X}", u32::from(character));
        }
        spelt
    })
}

/// Gives the functions and variables of a module of LLVM IR their names in PTX.
pub(super) fn respell_symbols(module: &str) -> String {
    let respell = |piece: &str| {
        // The same two characters may end a string constant, but no symbol follows then.
        let end = piece.find(|c| !is_in_identifier(c) && !r"\.$".contains(c)).unwrap_or(piece.len());
        in_ptx(&unescape(&piece[..end])) + &piece[end..]
    };
    Vec::from_iter(module.split("@\"").map(respell)).join("@\"")
}

/// LLVM writes each byte beyond ASCII as `\XX`.
pub(super) fn unescape(text: &str) -> String {
    let mut pieces = text.split('\\');
    let mut bytes = Vec::from(pieces.next().unwrap_or_default());
    for (digits, rest) in pieces.filter_map(|piece| piece.split_at_checked(2)) {
        bytes.extend(u8::from_str_radix(digits, 16));
        bytes.extend(rest.bytes());
    }
    String::from_utf8_lossy(&bytes).into_owned()
}
