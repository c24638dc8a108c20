//! Puts the device image into a host object that was compiled with an empty one.

use object::elf::{FileHeader64, SectionHeader64};
use object::read::elf::FileHeader;
use object::{LittleEndian, U64, pod};

use crate::image::{Image, SectionKind};
use crate::{Error, Result};

/// clang keeps nothing else in this section, and refers only to its start.
pub(super) const REGISTERED: &str = ".nv_fatbin";

/// Appends an image to the file and points a section's header at it.
/// A file with no kernel and no device variable registers nothing, and stays as it is.
pub(super) fn set_image(object: &[u8], name: &str, contents: &[(SectionKind, &[u8])]) -> Result<Vec<u8>> {
    let image = Image::encode(contents).map_err(|cause| Error::Refused(cause.to_string()))?;
    let found = find_section(object, name).map_err(unreadable)?;
    let mut file = object.to_vec();
    if let Some((position, mut section)) = found {
        file.resize(file.len().next_multiple_of(16), 0);
        section.sh_offset = U64::new(LittleEndian, file.len() as u64);
        section.sh_size = U64::new(LittleEndian, image.len() as u64);
        file[position..][..size_of_val(&section)].copy_from_slice(pod::bytes_of(&section));
        file.extend(image);
    }
    Ok(file)
}

pub(super) fn unreadable(cause: object::Error) -> Error {
    Error::Refused(format!("cannot read clang's object: {cause}"))
}

/// The section's header, and where it is in the file.
fn find_section(object: &[u8], name: &str) -> object::Result<Option<(usize, SectionHeader64<LittleEndian>)>> {
    let file = FileHeader64::<LittleEndian>::parse(object)?;
    let found = file.sections(LittleEndian, object)?.section_by_name(LittleEndian, name.as_bytes());
    Ok(found.map(|(index, section)| (file.e_shoff(LittleEndian) as usize + index.0 * size_of_val(section), *section)))
}
