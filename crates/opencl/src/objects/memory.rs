//! Memory objects: buffers, sub-buffers and images.
//!
//! The host can address every object's bytes, so a map usually moves nothing.

use std::ptr;
use std::sync::Arc;

use opencl_sys::*;
use parking_lot::Mutex;
use warploom_runtime::{Address, Copy3d, Pitched};

use super::context::{Block, Context};
use super::destructors::Destructors;
use super::handle::{Handle, object};
use super::image::Image;
use super::region::{self, Extent};
use crate::error::{Result, require_because};

pub struct Memory {
    handle: Handle<Memory>,
    pub flags: cl_mem_flags,
    pub properties: Vec<cl_mem_properties>,
    pub image: Option<Image>,
    mappings: Mutex<Vec<Mapping>>,
    /// Before `storage` and `context`, so that an object's end is announced before theirs.
    pub destructors: Destructors,
    pub storage: Storage,
    pub context: Arc<Context>,
}
object!(Memory, CL_INVALID_MEM_OBJECT);

/// Where an object's bytes are.
pub struct Storage {
    /// What kernels and commands use.
    pub address: Address,
    pub size: u64,
    /// The same bytes in the memory given with `CL_MEM_USE_HOST_PTR`. If this is not `address`, maps copy.
    pub host: Option<Address>,
    pub parent: Option<Arc<Memory>>,
    _block: Option<Block>,
}

struct Mapping {
    pointer: Address,
    /// What unmapping has to copy.
    write_back: Option<Copy3d>,
}

impl Storage {
    /// `size` bytes of unknown value.
    pub fn new(context: &Context, size: u64) -> Result<Self> {
        let block = context.allocate(size)?;
        Ok(Self { address: block.address, size, host: None, parent: None, _block: Some(block) })
    }

    /// The program's `size` bytes at `host`: in place if kernels can use them with `alignment`, or else a copy.
    ///
    /// # Safety
    /// Those bytes are readable.
    pub unsafe fn over_host(context: &Context, host: Address, size: u64, alignment: u64) -> Result<Self> {
        let reachable = context.shares_host_memory() || context.shared_bytes_from(host).is_some();
        if reachable && host.is_multiple_of(alignment) {
            context.expect_host_buffer(size);
            return Ok(Self { address: host, size, host: Some(host), parent: None, _block: None });
        }
        let storage = Self::new(context, size)?;
        // SAFETY: the caller answers for the source, and the target is new.
        unsafe { copy_now(Copy3d::linear(storage.address, host, size)) };
        Ok(Self { host: Some(host), ..storage })
    }

    /// A part of another object.
    pub fn within(parent: Arc<Memory>, offset: u64, size: u64) -> Result<Self> {
        let address = parent.bytes(offset, size)?;
        let host = parent.storage.host.map(|host| host + offset);
        Ok(Self { address, size, host, parent: Some(parent), _block: None })
    }
}

/// Copies on this thread, outside any queue.
///
/// # Safety
/// Both boxes are valid memory, and they do not overlap.
pub unsafe fn copy_now(Copy3d { to, from, extent }: Copy3d) {
    for (target, source) in region::rows(to, extent).zip(region::rows(from, extent)) {
        // SAFETY: the caller's promise.
        unsafe { ptr::copy_nonoverlapping(source as *const u8, target as *mut u8, extent[0] as usize) };
    }
}

impl Memory {
    pub fn new(
        context: Arc<Context>,
        flags: cl_mem_flags,
        properties: Vec<cl_mem_properties>,
        storage: Storage,
        image: Option<Image>,
    ) -> Arc<Self> {
        let (handle, mappings, destructors) = Default::default();
        Arc::new(Self { handle, flags, properties, image, mappings, destructors, storage, context })
    }

    pub fn has(&self, flags: cl_mem_flags) -> bool {
        self.flags & flags != 0
    }

    /// The address of `size` bytes at `offset`, which must lie inside.
    pub fn bytes(&self, offset: u64, size: u64) -> Result<Address> {
        let whole = self.storage.size;
        require_because(offset.checked_add(size).is_some_and(|end| end <= whole), CL_INVALID_VALUE, || {
            format!("{size} bytes at offset {offset} do not fit in a {whole}-byte buffer")
        })?;
        Ok(self.storage.address + offset)
    }

    /// The same for a box whose address is an offset.
    pub fn box_at(&self, place: Pitched, extent: Extent) -> Result<Pitched> {
        let span = place.span(extent).ok_or(CL_INVALID_VALUE)?;
        Ok(Pitched { address: self.bytes(place.address, span)?, ..place })
    }

    /// Opens a mapping of a box of this object. Gives the program's pointer, and the copy that makes it current.
    pub fn map(&self, place: Pitched, extent: Extent, flags: cl_map_flags) -> (Address, Option<Copy3d>) {
        let Storage { address, host, .. } = self.storage;
        let seen = Pitched { address: host.unwrap_or(address) + (place.address - address), ..place };
        let copy_if = |needed: bool, to, from| (needed && seen != place).then_some(Copy3d { to, from, extent });
        let write_back = copy_if(flags != CL_MAP_READ, place, seen);
        self.mappings.lock().push(Mapping { pointer: seen.address, write_back });
        (seen.address, copy_if(flags != CL_MAP_WRITE_INVALIDATE_REGION, seen, place))
    }

    /// Closes a mapping. Gives the copy that brings the program's changes in.
    pub fn unmap(&self, pointer: Address) -> Result<Option<Copy3d>> {
        let mut mappings = self.mappings.lock();
        let index = mappings.iter().position(|mapping| mapping.pointer == pointer).ok_or(CL_INVALID_VALUE)?;
        Ok(mappings.remove(index).write_back)
    }

    pub fn map_count(&self) -> u32 {
        self.mappings.lock().len() as u32
    }
}
