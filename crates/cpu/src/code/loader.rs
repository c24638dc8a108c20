//! Loads a relocatable ELF object into executable memory. With no file and no linker, a `noexec` cache works.

use std::collections::HashMap;
use std::ops::Range;

use object::elf::{SHF_ALLOC, SHF_WRITE};
use object::read::elf::{ElfFile64, ElfSection64, ElfSymbol64};
use object::{Object, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget, SectionFlags};
use object::{SectionIndex, SymbolIndex};
use warploom_runtime::Address;

use super::helpers;
use crate::arch::{self, Relocation};
use crate::machine;
use crate::mapping::{Access, Mapping};

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error("the object file is malformed: {0}")]
    Malformed(#[from] object::Error),
    #[error("the object file needs `{0}`, which is not defined")]
    Undefined(String),
    #[error("the object file has {0}")]
    Unsupported(String),
    #[error("cannot map executable memory: {0}")]
    Map(#[from] std::io::Error),
}

type Result<T> = std::result::Result<T, LoadError>;

pub struct Loaded {
    mapping: Mapping,
    entry: Address,
}

impl Loaded {
    pub fn new(object: &[u8], entry_symbol: &str) -> Result<Self> {
        let file = ElfFile64::parse(object)?;
        let layout = Layout::of(&file)?;
        let mapping = Mapping::reserve(layout.bytes)?;
        mapping.open(mapping.range(), Access::ReadWrite)?;
        let base = mapping.range().start;
        // SAFETY: the mapping is new, open, and this long.
        let image = unsafe { std::slice::from_raw_parts_mut(base as *mut u8, layout.bytes as usize) };
        let mut linker = Linker { file: &file, layout: &layout, base, image };
        for section in file.sections().filter(|section| layout.sections.contains_key(&section.index())) {
            linker.place(&section)?;
        }
        let entry = file.symbol_by_name(entry_symbol).filter(ObjectSymbol::is_definition);
        let entry = linker.address_of(&entry.ok_or_else(|| LoadError::Undefined(entry_symbol.into()))?)?;
        mapping.open(base..base + layout.bytes, Access::ReadExecute)?;
        Ok(Self { mapping, entry })
    }

    pub fn entry(&self) -> Address {
        self.entry
    }

    pub fn range(&self) -> Range<Address> {
        self.mapping.range()
    }
}

/// The sections, and then room for a stub for each symbol.
struct Layout {
    sections: HashMap<SectionIndex, u64>,
    stubs: u64,
    bytes: u64,
}

impl Layout {
    fn of(file: &ElfFile64) -> Result<Self> {
        let (mut sections, mut end) = (HashMap::new(), 0_u64);
        for section in file.sections() {
            let SectionFlags::Elf { sh_flags } = section.flags() else { continue };
            if sh_flags & u64::from(SHF_ALLOC) == 0 {
                continue;
            }
            // Tables of addresses are writable only for the sake of their relocations.
            if sh_flags & u64::from(SHF_WRITE) != 0 && !section.name()?.starts_with(".data.rel.ro") {
                return Err(LoadError::Unsupported(format!("the writable section `{}`", section.name()?)));
            }
            let start = end.next_multiple_of(section.align().max(1));
            sections.insert(section.index(), start);
            end = start + section.data()?.len() as u64;
        }
        let stubs = end.next_multiple_of(arch::STUB_BYTES as u64);
        let stubs_end = stubs + ((file.symbols().count() + 1) * arch::STUB_BYTES) as u64;
        Ok(Self { sections, stubs, bytes: stubs_end.next_multiple_of(machine::page_bytes()) })
    }
}

struct Linker<'a> {
    file: &'a ElfFile64<'a>,
    layout: &'a Layout,
    base: Address,
    image: &'a mut [u8],
}

impl Linker<'_> {
    fn place(&mut self, section: &ElfSection64) -> Result<()> {
        let start = self.layout.sections[&section.index()];
        self.write(start, section.data()?)?;
        section.relocations().try_for_each(|(offset, relocation)| self.relocate(start + offset, &relocation))
    }

    fn relocate(&mut self, offset: u64, relocation: &object::Relocation) -> Result<()> {
        let unsupported = || LoadError::Unsupported(format!("the relocation {:?}", relocation.flags()));
        let (RelocationFlags::Elf { r_type }, RelocationTarget::Symbol(index)) =
            (relocation.flags(), relocation.target())
        else {
            return Err(unsupported());
        };
        let symbol = self.file.symbol_by_index(index)?;
        let address = self.address_of(&symbol)?;
        let target = match arch::relocation(r_type).ok_or_else(unsupported)? {
            Relocation::Absolute64 => {
                return self.write(offset, &address.wrapping_add_signed(relocation.addend()).to_le_bytes());
            }
            Relocation::Call32 if symbol.is_undefined() => self.stub(index, address)?,
            Relocation::Call32 | Relocation::Relative32 => address,
            Relocation::Table32 => self.stub(index, address)? + arch::STUB_WORD_OFFSET as u64,
        };
        let distance = target.wrapping_add_signed(relocation.addend()).wrapping_sub(self.base + offset) as i64;
        self.write(offset, &i32::try_from(distance).map_err(|_| unsupported())?.to_le_bytes())
    }

    fn address_of(&self, symbol: &ElfSymbol64) -> Result<Address> {
        let name = symbol.name()?;
        let address = match symbol.section_index() {
            Some(section) => self.layout.sections.get(&section).map(|start| self.base + start + symbol.address()),
            None => helpers::address_of(name),
        };
        address.ok_or_else(|| LoadError::Undefined(name.into()))
    }

    fn stub(&mut self, symbol: SymbolIndex, target: Address) -> Result<Address> {
        let offset = self.layout.stubs + (symbol.0 * arch::STUB_BYTES) as u64;
        self.write(offset, &arch::stub(target))?;
        Ok(self.base + offset)
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        let place = self.image.get_mut(offset as usize..).and_then(|rest| rest.get_mut(..bytes.len()));
        place
            .ok_or_else(|| LoadError::Unsupported("a relocation outside of its section".into()))?
            .copy_from_slice(bytes);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use warploom_toolchain::Toolchain;

    use super::*;

    fn load(llvm_ir: &str) -> Result<Loaded> {
        // In a cache entry, the object starts at any address.
        let entry = [vec![0], Toolchain::get().unwrap().native_object(llvm_ir, &[]).unwrap()].concat();
        Loaded::new(&entry[1..], "entry")
    }

    #[test]
    fn constants_tables_and_library_calls_are_linked() {
        let loaded = load(
            "@table = constant [2 x ptr] [ptr @by_half, ptr @by_floor]
             define internal float @by_half(float %x) {
               %narrow = fptrunc float %x to half
               %wide = fpext half %narrow to float
               ret float %wide
             }
             define internal float @by_floor(float %x) {
               %sum = call float @llvm.fma.f32(float %x, float 2.0, float 0.5)
               %whole = call float @llvm.floor.f32(float %sum)
               ret float %whole
             }
             define float @entry(i64 %which, float %x, ptr %bytes) {
               call void @llvm.memset.p0.i64(ptr %bytes, i8 7, i64 %which, i1 false)
               %slot = getelementptr ptr, ptr @table, i64 %which
               %function = load ptr, ptr %slot
               %result = call float %function(float %x)
               ret float %result
             }",
        )
        .unwrap();
        // SAFETY: this is the signature above.
        let entry =
            unsafe { std::mem::transmute::<Address, extern "C" fn(u64, f32, &mut [u8; 2]) -> f32>(loaded.entry) };
        let mut bytes = [0; 2];
        assert_eq!(entry(0, 2049.0, &mut bytes), 2048.0);
        assert_eq!(entry(1, 3.3, &mut bytes), 7.0);
        assert_eq!(bytes, [7, 0]);
    }

    #[test]
    fn what_cannot_be_loaded_is_named() {
        let error = |llvm_ir| load(llvm_ir).err().unwrap().to_string();
        assert!(
            error("declare void @other()\ndefine void @entry() { call void @other()\n ret void }").contains("`other`")
        );
        assert!(error("define void @other() { ret void }").contains("`entry`"));
        assert!(error("@counter = global i32 1\ndefine void @entry() { ret void }").contains("`.data`"));
        assert!(matches!(Loaded::new(b"\x7fELF", "entry"), Err(LoadError::Malformed(_))));
    }
}
