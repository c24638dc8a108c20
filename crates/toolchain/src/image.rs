//! The device code that `warploom cc` embeds in an object, and that reaches `__cudaRegisterFatBinary`.
//!
//! Numbers are little-endian. The header is the magic, a 32-bit version and the 32-bit length of the whole image.
//! Each section is a 32-bit kind, a 32-bit length and that many bytes. A reader skips the kinds that it does not know,
//! so a new kind needs no new version.

const MAGIC: [u8; 8] = *b"WARPLOOM";
const VERSION: u32 = 1;
const HEADER_BYTES: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u32)]
pub enum SectionKind {
    /// The optimised PTX, without a NUL at its end.
    Ptx = 1,
    /// The same code for the checker. An image may lack it.
    UnoptimisedPtx = 2,
    /// Identifies a separately compiled file. The image that it registers has only this, and its code lies elsewhere.
    LinkedFile = 3,
    /// The same code, tuned for a GPU. An image may lack it.
    GpuPtx = 4,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ImageError {
    #[error("the program's device code was not compiled by Warploom; build it again with `warploom cc`")]
    Foreign,
    #[error("the program's device code has format {0}, which needs a newer Warploom")]
    Version(u32),
    #[error("the program's device code is damaged")]
    Damaged,
    #[error("the device code of one file is limited to 4 GiB")]
    TooLarge,
}

#[derive(Clone, Debug)]
pub struct Image<'a> {
    sections: Vec<(u32, &'a [u8])>,
}

impl<'a> Image<'a> {
    pub fn encode(sections: &[(SectionKind, &[u8])]) -> Result<Vec<u8>, ImageError> {
        let length = HEADER_BYTES + sections.iter().map(|(_, bytes)| 8 + bytes.len()).sum::<usize>();
        let length = u32::try_from(length).map_err(|_| ImageError::TooLarge)?;
        let mut image = [&MAGIC[..], &VERSION.to_le_bytes(), &length.to_le_bytes()].concat();
        for &(kind, bytes) in sections {
            image.extend([kind as u32, bytes.len() as u32].map(u32::to_le_bytes).as_flattened());
            image.extend(bytes);
        }
        Ok(image)
    }

    /// Reads the image at the start of `bytes`.
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ImageError> {
        let mut rest = bytes.get(HEADER_BYTES..total_length(bytes)?).ok_or(ImageError::Damaged)?;
        let mut sections = Vec::new();
        while !rest.is_empty() {
            let (kind, length) = (take_number(&mut rest)?, take_number(&mut rest)?);
            sections.push((kind, rest.split_off(..length as usize).ok_or(ImageError::Damaged)?));
        }
        Ok(Self { sections })
    }

    /// Reads images that follow each other.
    pub fn parse_all(mut bytes: &'a [u8]) -> Result<Vec<Self>, ImageError> {
        let mut images = Vec::new();
        while !bytes.is_empty() {
            images.push(Self::parse(bytes)?);
            bytes = &bytes[total_length(bytes)?..];
        }
        Ok(images)
    }

    /// Reads an image whose length is not known.
    ///
    /// # Safety
    /// `start` points to a whole image that outlives `'a`, or to at least 16 bytes that do not begin like one.
    pub unsafe fn from_ptr(start: *const u8) -> Result<Self, ImageError> {
        // SAFETY: the caller guarantees the header, and the length in it once the magic has matched.
        unsafe {
            let length = total_length(std::slice::from_raw_parts(start, HEADER_BYTES))?;
            Self::parse(std::slice::from_raw_parts(start, length.max(HEADER_BYTES)))
        }
    }

    pub fn section(&self, kind: SectionKind) -> Option<&'a [u8]> {
        self.sections.iter().find(|section| section.0 == kind as u32).map(|section| section.1)
    }

    /// A section that holds PTX.
    pub fn text(&self, kind: SectionKind) -> Option<&'a str> {
        str::from_utf8(self.section(kind)?).ok()
    }

    /// The optimised PTX.
    pub fn ptx(&self) -> Result<&'a str, ImageError> {
        self.text(SectionKind::Ptx).ok_or(ImageError::Damaged)
    }
}

/// Whether a command is the path of an executable whose device code is a fatbin from NVIDIA's compiler.
pub fn is_from_nvcc(command: &std::path::Path) -> bool {
    use object::{Object, ObjectSection};
    const FATBIN_MAGIC: &[u8] = b"\x50\xed\x55\xba";
    // A bare name is looked for on the search path, and opening a pipe would wait.
    let is_path = command.components().count() > 1 && command.is_file();
    let Some(Ok(file)) = is_path.then(|| std::fs::File::open(command)) else { return false };
    let cache = object::ReadCache::new(file);
    let Ok(executable) = object::read::elf::ElfFile64::<object::Endianness, _>::parse(&cache) else { return false };
    let section = executable.section_by_name(".nv_fatbin");
    section.and_then(|section| section.data().ok()).is_some_and(|bytes| bytes.starts_with(FATBIN_MAGIC))
}

fn total_length(image: &[u8]) -> Result<usize, ImageError> {
    let mut rest = image.strip_prefix(&MAGIC).ok_or(ImageError::Foreign)?;
    match take_number(&mut rest)? {
        VERSION => Ok(take_number(&mut rest)? as usize),
        other => Err(ImageError::Version(other)),
    }
}

fn take_number(bytes: &mut &[u8]) -> Result<u32, ImageError> {
    let (number, rest) = bytes.split_first_chunk().ok_or(ImageError::Damaged)?;
    *bytes = rest;
    Ok(u32::from_le_bytes(*number))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Released programs hold this layout. The first section is of a kind from the future.
    const VERSION_1: &[u8] = b"WARPLOOM\x01\0\0\0\x25\0\0\0\x63\0\0\0\x02\0\0\0\0\0\x01\0\0\0\x03\0\0\0ptx";

    #[test]
    fn version_1_stays_readable() {
        assert_eq!(Image::parse(VERSION_1).unwrap().ptx(), Ok("ptx"));
    }

    #[test]
    fn an_image_is_read_back_from_its_address() {
        let bytes = Image::encode(&[(SectionKind::Ptx, b"a\0b")]).unwrap();
        // SAFETY: `bytes` is a whole image.
        assert_eq!(unsafe { Image::from_ptr(bytes.as_ptr()) }.unwrap().ptx(), Ok("a\0b"));
    }

    #[test]
    fn other_data_is_refused() {
        assert!((0..VERSION_1.len()).all(|length| Image::parse(&VERSION_1[..length]).is_err()));
        assert_eq!(Image::parse(&[0x50; 32]).unwrap_err(), ImageError::Foreign);
        assert_eq!(Image::parse(b"WARPLOOM\x02\0\0\0\x10\0\0\0").unwrap_err(), ImageError::Version(2));
    }
}
