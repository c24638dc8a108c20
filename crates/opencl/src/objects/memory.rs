//! Memory objects: buffers, sub-buffers and images.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use opencl_sys::*;
use parking_lot::Mutex;
use warploom_runtime::{Address, Copy3d, Pitched};

use super::context::Context;
use super::destructors::Destructors;
use super::gl_twin::GlTwin;
use super::handle::{Handle, object};
use super::image::Image;
use super::region::Extent;
use super::replicas::Access;
use super::space::Space;
use super::storage::Storage;
use crate::error::{Result, require_because};

pub struct Memory {
    handle: Handle<Memory>,
    pub flags: cl_mem_flags,
    pub properties: Vec<cl_mem_properties>,
    pub image: Option<Image>,
    /// Set at its creation, for an object that is made from one of OpenGL.
    pub gl_twin: OnceLock<GlTwin>,
    mappings: Mutex<Vec<Mapping>>,
    /// Before `storage` and `context`, so that an object's end is announced before theirs.
    pub destructors: Destructors,
    pub storage: Storage,
    pub context: Arc<Context>,
}
object!(Memory, CL_INVALID_MEM_OBJECT);

struct Mapping {
    pointer: Address,
    place: Pitched,
    extent: Extent,
    access: Access,
}

/// A box inside an object.
pub struct Area {
    pub memory: Arc<Memory>,
    /// Its address is an offset.
    pub place: Pitched,
    pub extent: Extent,
}

/// What a command needs of an object, which it keeps alive.
#[derive(Clone)]
pub struct Use {
    pub memory: Arc<Memory>,
    /// The index of the space in which the bytes must be current.
    pub space: usize,
    /// Counted like [`Storage::offset`].
    pub bytes: Range<u64>,
    pub access: Access,
}

/// What mapping or unmapping has to do.
pub struct Exchange {
    /// Absent if the program has the very bytes that kernels use.
    pub copy: Option<Copy3d>,
    pub used: Use,
}

impl Memory {
    pub fn new(
        context: Arc<Context>,
        flags: cl_mem_flags,
        properties: Vec<cl_mem_properties>,
        storage: Storage,
        image: Option<Image>,
    ) -> Arc<Self> {
        let (handle, gl_twin, mappings, destructors) = Default::default();
        Arc::new(Self { handle, flags, properties, image, gl_twin, mappings, destructors, storage, context })
    }

    pub fn has(&self, flags: cl_mem_flags) -> bool {
        self.flags & flags != 0
    }

    pub fn require_inside(&self, offset: u64, size: u64) -> Result {
        let whole = self.storage.size;
        require_because(offset.checked_add(size).is_some_and(|end| end <= whole), CL_INVALID_VALUE, || {
            format!("{size} bytes at offset {offset} do not fit in a {whole}-byte buffer")
        })
    }

    /// The box whose address is an offset, which must lie inside.
    pub fn area(self: Arc<Self>, place: Pitched, extent: Extent) -> Result<Area> {
        self.require_inside(place.address, place.span(extent).ok_or(CL_INVALID_VALUE)?)?;
        Ok(Area { memory: self, place, extent })
    }

    pub fn whole(self: Arc<Self>) -> Area {
        let size = self.storage.size;
        Area { memory: self, place: Pitched::linear(0, size), extent: [size, 1, 1] }
    }

    /// Closes a mapping, for a queue that works in `space`.
    pub fn unmap(self: Arc<Self>, space: &Space, pointer: Address) -> Result<Exchange> {
        let mut mappings = self.mappings.lock();
        let index = mappings.iter().position(|mapping| mapping.pointer == pointer).ok_or(CL_INVALID_VALUE)?;
        let Mapping { place, extent, access, .. } = mappings[index];
        let has_written = access != Access::Read;
        let area = Area { memory: self.clone(), place, extent };
        let (to, from, used) = area.open_for_host(space, if has_written { Access::Overwrite } else { Access::Read })?;
        mappings.remove(index);
        Ok(Exchange { copy: (has_written && to != from).then_some(Copy3d { to, from, extent }), used })
    }

    pub fn map_count(&self) -> u32 {
        self.mappings.lock().len() as u32
    }
}

impl Area {
    /// The box as the commands of `space` address it, and what such a command must declare.
    pub fn open(self, space: &Space, access: Access) -> Result<(Pitched, Use)> {
        let Self { memory, place, extent } = self;
        let span = place.span(extent).ok_or(CL_INVALID_VALUE)?;
        let keeps_gaps = access == Access::Overwrite && span != extent.iter().product::<u64>();
        let access = if keeps_gaps { Access::Modify } else { access };
        let start = memory.storage.offset + place.address;
        let place = Pitched { address: memory.storage.address_in(space)? + place.address, ..place };
        Ok((place, Use { memory, space: space.index, bytes: start..start + span, access }))
    }

    /// Like [`open`](Self::open), with the box that the program sees second. If the context has the host's space,
    /// that serves the maps of all queues.
    pub fn open_for_host(self, space: &Space, access: Access) -> Result<(Pitched, Pitched, Use)> {
        let (memory, offset) = (self.memory.clone(), self.place.address);
        let space = memory.context.host_space().unwrap_or(space);
        let start = memory.storage.address_for_host(space, memory.has(CL_MEM_ALLOC_HOST_PTR))?;
        let (place, used) = self.open(space, access)?;
        Ok((place, Pitched { address: start + offset, ..place }, used))
    }

    /// Opens a mapping, for a queue that works in `space`, and gives the program's pointer.
    pub fn map(self, space: &Space, access: Access) -> Result<(Address, Exchange)> {
        let Self { place, extent, .. } = self;
        let (from, to, used) = self.open_for_host(space, access)?;
        used.memory.mappings.lock().push(Mapping { pointer: to.address, place, extent, access });
        let copy = (access != Access::Overwrite && to != from).then_some(Copy3d { to, from, extent });
        Ok((to.address, Exchange { copy, used }))
    }
}
