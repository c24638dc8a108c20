//! What buffers and images have in common: flags, queries, maps and migration.

use std::ffi::c_void;
use std::sync::Arc;

use opencl_sys::*;
use warploom_runtime::{Address, Copy3d, Pitched};

use super::arguments::{HostAddress, In, Notify, UserData, objects, pairs};
use super::info::{Answer, Info};
use crate::error::{Result, require};
use crate::objects::handle::Object;
use crate::objects::memory::{Area, Exchange, Memory};
use crate::objects::queue::{Command, Queue};
use crate::objects::replicas::Access;

pub const KERNEL_ACCESS: cl_mem_flags = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
const HOST_ACCESS: cl_mem_flags = CL_MEM_HOST_WRITE_ONLY | CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
const HOST_POINTER: cl_mem_flags = CL_MEM_USE_HOST_PTR | CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR;

/// Refuses unknown flags, and those that exclude each other.
pub fn check_flags(flags: cl_mem_flags) -> Result {
    let at_most_one = |group: cl_mem_flags| (flags & group).count_ones() <= 1;
    let uses_alone = flags & CL_MEM_USE_HOST_PTR == 0 || at_most_one(HOST_POINTER);
    let known = flags & !(KERNEL_ACCESS | HOST_ACCESS | HOST_POINTER | CL_MEM_IMMUTABLE_EXT) == 0;
    let writable = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_HOST_WRITE_ONLY;
    require(flags & CL_MEM_IMMUTABLE_EXT == 0 || flags & writable == 0, CL_INVALID_VALUE)?;
    require(known && at_most_one(KERNEL_ACCESS) && at_most_one(HOST_ACCESS) && uses_alone, CL_INVALID_VALUE)
}

/// The host pointer of a new object, which is there exactly if the flags call for one.
pub fn check_host_pointer(flags: cl_mem_flags, host: *mut c_void) -> Result<Option<Address>> {
    let needed = flags & (CL_MEM_USE_HOST_PTR | CL_MEM_COPY_HOST_PTR) != 0;
    require(needed != host.is_null(), CL_INVALID_HOST_PTR)?;
    Ok(needed.then_some(host as Address))
}

/// An immutable object can get its contents only at its creation.
pub fn check_initial_contents(flags: cl_mem_flags, are_given: bool) -> Result {
    require(are_given || flags & CL_MEM_IMMUTABLE_EXT == 0, CL_INVALID_VALUE)
}

/// The property list of a new object. It may name the `switches`, each with a `cl_bool`.
pub fn check_properties(list: In<cl_mem_properties>, switches: &[cl_mem_properties]) -> Result<Vec<cl_mem_properties>> {
    let list = list.properties(CL_INVALID_PROPERTY)?;
    require(pairs(&list).all(|(name, value)| switches.contains(&name) && value <= 1), CL_INVALID_PROPERTY)?;
    Ok(list)
}

/// The flags of an object that is made from `parent`. They may narrow its access, and inherit what they leave out.
pub fn inherit_flags(flags: cl_mem_flags, parent: &Memory) -> Result<cl_mem_flags> {
    let immutable = parent.flags & CL_MEM_IMMUTABLE_EXT;
    check_flags(flags | immutable)?;
    require(flags & HOST_POINTER == 0 && flags & CL_MEM_IMMUTABLE_EXT <= immutable, CL_INVALID_VALUE)?;
    let narrow = |group: cl_mem_flags, widest: cl_mem_flags| match (flags & group, parent.flags & group) {
        (0, inherited) => Ok(inherited),
        (own, inherited) if [0, widest, own].contains(&inherited) || own == CL_MEM_HOST_NO_ACCESS => Ok(own),
        _ => Err(CL_INVALID_VALUE),
    };
    Ok(narrow(KERNEL_ACCESS, CL_MEM_READ_WRITE)? | narrow(HOST_ACCESS, 0)? | parent.flags & HOST_POINTER | immutable)
}

/// Which way bytes go between an object and the host.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Read,
    Write,
}

impl Direction {
    fn check(self, memory: &Memory) -> Result {
        let forbidding = match self {
            Self::Read => CL_MEM_HOST_WRITE_ONLY,
            Self::Write => CL_MEM_HOST_READ_ONLY | CL_MEM_IMMUTABLE_EXT,
        };
        require(!memory.has(forbidding | CL_MEM_HOST_NO_ACCESS), CL_INVALID_OPERATION)
    }

    /// The command that moves a box between `area` and `host`.
    pub fn transfer(self, kind: cl_command_type, queue: &Queue, area: Area, host: Pitched) -> Result<Command> {
        self.check(&area.memory)?;
        let (extent, reads) = (area.extent, self == Self::Read);
        let (place, used) = area.open(queue.space(), if reads { Access::Read } else { Access::Overwrite })?;
        let (to, from) = if reads { (host, place) } else { (place, host) };
        Ok(Command::copy(kind, Copy3d { to, from, extent }).using([used]))
    }
}

pub fn check_map_flags(flags: cl_map_flags) -> Result {
    require(flags & !(CL_MAP_READ | CL_MAP_WRITE) == 0 || flags == CL_MAP_WRITE_INVALIDATE_REGION, CL_INVALID_VALUE)
}

/// What a map with these flags does to `memory`, which must allow it.
pub fn check_map(memory: &Memory, flags: cl_map_flags) -> Result<Access> {
    check_map_flags(flags)?;
    if flags & CL_MAP_READ != 0 {
        Direction::Read.check(memory)?;
    }
    if flags & !CL_MAP_READ != 0 {
        Direction::Write.check(memory)?;
    }
    Ok(match flags {
        CL_MAP_READ => Access::Read,
        CL_MAP_WRITE_INVALIDATE_REGION => Access::Overwrite,
        _ => Access::Modify,
    })
}

/// The command that maps `area`, and the program's pointer to it.
pub fn map(kind: cl_command_type, queue: &Queue, area: Area, access: Access) -> Result<(Command, *mut c_void)> {
    let (pointer, exchange) = area.map(queue.space(), access)?;
    Ok((command_for(kind, exchange), pointer as *mut c_void))
}

pub fn unmap(queue: &Arc<Queue>, memory: Arc<Memory>, HostAddress(pointer): HostAddress) -> Result<Command> {
    queue.context.require_same(&memory.context)?;
    Ok(command_for(CL_COMMAND_UNMAP_MEM_OBJECT, memory.unmap(queue.space(), pointer)?))
}

fn command_for(kind: cl_command_type, Exchange { copy, used }: Exchange) -> Command {
    copy.map_or_else(|| Command::empty(kind), |copy| Command::copy(kind, copy)).using([used])
}

pub fn check_migration_flags(flags: cl_mem_migration_flags) -> Result {
    require(flags & !(CL_MIGRATE_MEM_OBJECT_HOST | CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED) == 0, CL_INVALID_VALUE)
}

/// Where no device works in the host's memory, objects that are sent there stay where they are.
pub fn migrate(queue: &Arc<Queue>, count: cl_uint, list: In<cl_mem>, flags: cl_mem_migration_flags) -> Result<Command> {
    let list = objects::<Memory>(list.required(count)?)?;
    list.iter().try_for_each(|memory| queue.context.require_same(&memory.context))?;
    check_migration_flags(flags)?;
    let target = if flags & CL_MIGRATE_MEM_OBJECT_HOST == 0 { Some(queue.space()) } else { queue.context.host_space() };
    let access = if flags & CL_MIGRATE_MEM_OBJECT_CONTENT_UNDEFINED == 0 { Access::Read } else { Access::Overwrite };
    let uses = list.into_iter().filter_map(|memory| Some(memory.whole().open(target?, access).map(|(_, used)| used)));
    Ok(Command::empty(CL_COMMAND_MIGRATE_MEM_OBJECTS).using(uses.collect::<Result<Vec<_>>>()?))
}

pub fn get_info(memory: Arc<Memory>, name: cl_mem_info) -> Result<Info> {
    let storage = &memory.storage;
    Ok(match name {
        CL_MEM_TYPE => memory.image.as_ref().map_or(CL_MEM_OBJECT_BUFFER, |image| image.shape.object_type()).info(),
        CL_MEM_FLAGS => memory.flags.info(),
        CL_MEM_SIZE => storage.size.info(),
        CL_MEM_HOST_PTR => storage.host.unwrap_or(0).info(),
        CL_MEM_MAP_COUNT => memory.map_count().info(),
        CL_MEM_REFERENCE_COUNT => memory.handle().references().info(),
        CL_MEM_CONTEXT => memory.context.info(),
        CL_MEM_ASSOCIATED_MEMOBJECT => storage.parent.as_ref().info(),
        CL_MEM_OFFSET => storage.parent.as_ref().map_or(0, |parent| storage.offset - parent.storage.offset).info(),
        CL_MEM_USES_SVM_POINTER => {
            storage.host.and_then(|host| memory.context.shared_bytes_from(host)).is_some().info()
        }
        CL_MEM_DEVICE_ADDRESS_EXT => device_addresses(&memory)?.info(),
        CL_MEM_PROPERTIES => memory.properties.info(),
        _ => return Err(CL_INVALID_VALUE),
    })
}

/// A buffer's address on each device, for a program that said at its creation that it would ask.
fn device_addresses(memory: &Memory) -> Result<Vec<Address>> {
    let whole = memory.storage.parent.as_deref().unwrap_or(memory);
    let announced = pairs(&whole.properties).any(|pair| pair == (CL_MEM_DEVICE_PRIVATE_ADDRESS_EXT, 1));
    require(announced && memory.image.is_none(), CL_INVALID_OPERATION)?;
    let context = &memory.context;
    context.devices.iter().map(|device| memory.storage.address_in(context.space_of(device))).collect()
}

pub fn set_destructor_callback(memory: Arc<Memory>, callback: Notify, data: UserData) -> Result {
    memory.destructors.push(data.destructor(callback, &memory)?);
    Ok(())
}
