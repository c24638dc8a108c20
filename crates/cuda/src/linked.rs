//! Separately compiled files. Those of one executable or shared library make one program.

use std::ops::Range;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use warploom_runtime::{Address, ModuleSource};
use warploom_toolchain::image::{Image, ImageError, SectionKind};
use warploom_toolchain::link::Linked;

use crate::program::Program;
use crate::registry::{self, Registration};

/// The section of the executable or library whose constructors are running, and its files once they are linked.
static LOADING: Mutex<(Range<Address>, Weak<Group>)> = Mutex::new((0..0, Weak::new()));

struct Group {
    identities: Vec<Vec<u8>>,
    linked: Linked,
    /// What its files have declared so far, and the program that has all that.
    declared: Mutex<(Registration, Option<Arc<Program>>)>,
}

/// One file of a group.
pub struct Member {
    group: Arc<Group>,
    index: usize,
}

pub fn begin_section(section: Range<Address>) {
    *LOADING.lock() = (section, Weak::new());
}

impl Member {
    /// # Safety
    /// The latest section is still mapped.
    pub unsafe fn find(identity: &[u8]) -> Result<Self, ImageError> {
        let (section, known) = &mut *LOADING.lock();
        let group = match known.upgrade() {
            Some(group) => group,
            None if section.is_empty() => return Err(ImageError::Damaged),
            // SAFETY: the caller guarantees the section.
            None => Arc::new(Group::link(unsafe {
                std::slice::from_raw_parts(section.start as *const u8, (section.end - section.start) as usize)
            })?),
        };
        *known = Arc::downgrade(&group);
        let index = group.identities.iter().position(|other| other == identity).ok_or(ImageError::Damaged)?;
        Ok(Self { group, index })
    }

    /// Replaces the group's program with one that has this file's names too. No kernel has run yet.
    pub fn add(&self, file: Registration) -> Arc<Program> {
        let (all, program) = &mut *self.group.declared.lock();
        let linked_name = |name: String| self.group.linked.name(self.index, &name).to_owned();
        all.kernels.extend(file.kernels.into_iter().map(|(stub, name)| (stub, linked_name(name))));
        all.variables.extend(file.variables.into_iter().map(|(shadow, name)| (shadow, linked_name(name))));
        program.insert(registry::add(all.clone())).clone()
    }
}

impl Group {
    fn link(section: &[u8]) -> Result<Self, ImageError> {
        let images = Image::parse_all(section)?;
        let linked = Linked::new(&images.iter().map(Image::ptx).collect::<Result<Vec<_>, _>>()?);
        let [unoptimised_ptx, gpu_ptx] = [SectionKind::UnoptimisedPtx, SectionKind::GpuPtx].map(|kind| {
            let files = images.iter().map(|image| image.text(kind)).collect::<Option<Vec<_>>>()?;
            Some(Linked::new(&files).ptx.into())
        });
        let source = Ok(ModuleSource { unoptimised_ptx, gpu_ptx, ..ModuleSource::new(&*linked.ptx) });
        let identity = |image: &Image| image.section(SectionKind::LinkedFile).unwrap_or_default().to_owned();
        let declared = Mutex::new((Registration { source, kernels: Vec::new(), variables: Vec::new() }, None));
        Ok(Self { identities: images.iter().map(identity).collect(), linked, declared })
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.declared.get_mut().1.iter().for_each(registry::retire);
    }
}
