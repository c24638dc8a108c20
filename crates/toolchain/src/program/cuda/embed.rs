//! Puts the device image into a host object that was compiled with an empty one.

use object::elf::{FileHeader64, Rela64, SectionHeader64};
use object::read::elf::FileHeader;
use object::{I64, LittleEndian, U64, pod};

use crate::image::{Image, SectionKind};
use crate::{Error, Result};

/// clang keeps nothing else in this section, and refers only to its start.
pub(super) const REGISTERED: &str = ".nv_fatbin";
/// Holds only that reference.
const REFERENCE: &str = ".rela.nvFatBinSegment";

/// Appends an image to the file and points a section's header at it.
/// A file with no kernel and no device variable registers nothing, and stays as it is.
pub(super) fn set_image(object: &[u8], name: &str, contents: &[(SectionKind, &[u8])]) -> Result<Vec<u8>> {
    let image = Image::encode(contents).map_err(|cause| Error::Refused(cause.to_string()))?;
    let found = find_section(object, name).map_err(unreadable)?;
    let mut file = object.to_vec();
    if let Some((position, mut section)) = found {
        file.resize(file.len().next_multiple_of(16), 0);
        section.sh_offset = U64::new(LittleEndian, file.len() as u64);
        // AddressSanitizer has padded the empty image, and forbids the padding to be read.
        let padding = Some(section.sh_size.get(LittleEndian)).filter(|&bytes| bytes > 1 && name == REGISTERED);
        if let Some(bytes) = padding {
            shift_reference(&mut file, bytes)?;
            file.resize(file.len() + bytes as usize, 0);
        }
        section.sh_size = U64::new(LittleEndian, padding.unwrap_or(0) + image.len() as u64);
        file[position..][..size_of_val(&section)].copy_from_slice(pod::bytes_of(&section));
        file.extend(image);
    }
    Ok(file)
}

fn shift_reference(file: &mut [u8], bytes: u64) -> Result<()> {
    let start = find_section(file, REFERENCE).map_err(unreadable)?.map(|(_, it)| it.sh_offset.get(LittleEndian));
    let found = start.and_then(|start| pod::from_bytes_mut::<Rela64<_>>(file.get_mut(start as usize..)?).ok());
    let (reference, _) = found.ok_or_else(|| Error::Refused(format!("clang's object has no {REFERENCE}")))?;
    reference.r_addend = I64::new(LittleEndian, reference.r_addend.get(LittleEndian) + bytes as i64);
    Ok(())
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
