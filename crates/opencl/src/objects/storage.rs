//! Where a memory object's bytes are.

use std::sync::Arc;

use warploom_runtime::{Address, Copy3d, MemoryKind, Pitched};

use super::context::Context;
use super::memory::Memory;
use super::replicas::{Access, Replicas};
use super::space::{Block, LazyBlock, Space};
use crate::error::{Result, code_of};

pub struct Storage {
    store: Arc<Store>,
    /// From the start of the object that has no parent.
    pub offset: u64,
    pub size: u64,
    /// The same bytes in the memory given with `CL_MEM_USE_HOST_PTR`. Maps copy unless kernels use that in place.
    pub host: Option<Address>,
    pub parent: Option<Arc<Memory>>,
}

/// What an object shares with those that are made from it.
struct Store {
    size: u64,
    copies: Copies,
    /// What maps give the program where it can touch no copy.
    window: LazyBlock,
}

enum Copies {
    /// Every device of the context uses this address.
    One {
        address: Address,
        _block: Option<Block>,
    },
    Several(Replicas),
}

impl From<Block> for Copies {
    fn from(block: Block) -> Self {
        Self::One { address: block.address, _block: Some(block) }
    }
}

impl Storage {
    fn of(copies: Copies, size: u64, host: Option<Address>) -> Self {
        let store = Arc::new(Store { size, copies, window: LazyBlock::default() });
        Self { store, offset: 0, size, host, parent: None }
    }

    /// `size` bytes of unknown value.
    pub fn new(context: &Context, size: u64) -> Result<Self> {
        let copies = match context.spaces.as_slice() {
            [only] => only.allocate(MemoryKind::Device, size)?.into(),
            several => Copies::Several(Replicas::new(several, size, None)),
        };
        Ok(Self::of(copies, size, None))
    }

    /// The same for bytes that kernels may reach by their address alone, so that no command could tell when to move them.
    pub fn at_one_address(context: &Context, size: u64) -> Result<Self> {
        match context.spaces.len() {
            1 => Self::new(context, size),
            _ => Ok(Self::of(context.allocate_for_all(size)?.into(), size, None)),
        }
    }

    /// The program's `size` bytes at `host`, if some device's kernels can use them in place with `alignment`.
    pub fn in_place(context: &Context, host: Address, size: u64, alignment: u64) -> Option<Self> {
        let copies = if !host.is_multiple_of(alignment) {
            return None;
        } else if context.shares_host_memory() || context.shared_bytes_from(host).is_some() {
            Copies::One { address: host, _block: None }
        } else {
            context.host_space()?;
            Copies::Several(Replicas::new(&context.spaces, size, Some(host)))
        };
        context.expect_host_buffer(size);
        Some(Self::of(copies, size, Some(host)))
    }

    /// Makes new storage a copy of the program's bytes at `host`, which maps keep up to date.
    ///
    /// # Safety
    /// As many bytes as the storage has are readable there.
    pub unsafe fn standing_for(self, context: &Context, host: Address) -> Result<Self> {
        // SAFETY: the caller's promise.
        unsafe { self.initialise(context, Copy3d::linear(0, host, self.size)) }?;
        Ok(Self { host: Some(host), ..self })
    }

    /// A part of another object.
    pub fn within(parent: Arc<Memory>, offset: u64, size: u64) -> Result<Self> {
        parent.require_inside(offset, size)?;
        let Self { store, offset: start, host, .. } = &parent.storage;
        let (store, host) = (store.clone(), host.map(|host| host + offset));
        Ok(Self { store, offset: start + offset, size, host, parent: Some(parent) })
    }

    /// Gives new storage its first contents, in the first space that has room. The address of `copy`'s target is an offset.
    ///
    /// # Safety
    /// The source is readable, and the target lies inside.
    pub unsafe fn initialise(&self, context: &Context, copy: Copy3d) -> Result {
        let has_room = context.spaces.iter().find(|space| self.address_in(space).is_ok());
        let space = has_room.unwrap_or(&context.spaces[0]);
        let to = Pitched { address: self.address_in(space)? + copy.to.address, ..copy.to };
        // SAFETY: the caller's promise; nothing else knows the target yet.
        unsafe { space.copy_now(Copy3d { to, ..copy }) }.map_err(code_of)?;
        let claim = |replicas: &Replicas| replicas.claim(space.index, &(0..self.size), Access::Overwrite);
        self.replicas().map_or(Ok(()), claim).map_err(code_of)
    }

    /// What the kernels and commands of `space` use. The first call for a space may allocate.
    pub fn address_in(&self, space: &Space) -> Result<Address> {
        match &self.store.copies {
            Copies::One { address, .. } => Ok(address + self.offset),
            Copies::Several(replicas) => Ok(replicas.address_in(space.index)? + self.offset),
        }
    }

    /// What the program is given by a map of the bytes in `space`. Pinned memory is quicker to copy, but scarce.
    pub fn address_for_host(&self, space: &Space, is_pinned: bool) -> Result<Address> {
        let Store { size, ref window, .. } = *self.store;
        let make = || if is_pinned { space.allocate(MemoryKind::Pinned, size) } else { Block::on_heap(size) };
        match self.host {
            Some(host) => Ok(host),
            None if space.is_host => self.address_in(space),
            None => Ok(window.address(make)? + self.offset),
        }
    }

    /// Absent if there is one copy, which never moves.
    pub fn replicas(&self) -> Option<&Replicas> {
        if let Copies::Several(replicas) = &self.store.copies { Some(replicas) } else { None }
    }
}
