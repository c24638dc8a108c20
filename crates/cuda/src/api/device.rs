//! Choosing, describing and configuring devices.

use std::cmp::Reverse;
use std::ffi::{CStr, c_char};

use warploom_runtime::Limit;

use super::driver::forget_modules;
use super::prelude::*;
use super::texture::forget_textures;
use crate::context::{State, refuse_host_function};
use crate::events::EVENTS;
use crate::graphics::RESOURCES;
use crate::graphs::{Executable, GraphMemory, forget_captures, refuse_capture};
use crate::properties::{Attribute, Properties};
use crate::registry;
use crate::streams::STREAMS;

const ALL_FLAGS: u32 = 0xff;
const SCHEDULE_FLAGS: u32 = 0x07;
const MAP_HOST: u32 = 0x08;
const FLAGS_ARE_VALID: u32 = 1;
pub const LAST_CACHE_CONFIG: u32 = 3;
pub const LAST_BANK_CONFIG: u32 = 2;
const FOUR_BYTE_BANKS: u32 = 1;

#[apply(entry)]
pub fn cudaGetDeviceCount(count: Out<i32>) -> Result {
    let all = Context::all();
    count.set(all.map_or(0, |all| all.len() as i32))?;
    all.map(drop)
}

#[apply(entry)]
pub fn cudaGetDevice(device: Out<i32>) -> Result {
    device.set(Context::selected()?.ordinal)
}

#[apply(entry)]
pub fn cudaSetDevice(device: i32) -> Result {
    Context::numbered(device).map(Context::select)
}

#[apply(entry)]
fn cudaInitDevice(device: i32, device_flags: u32, flags: u32) -> Result {
    let context = Context::numbered(device)?;
    require(flags <= FLAGS_ARE_VALID)?;
    if flags == FLAGS_ARE_VALID { set_flags(context, device_flags) } else { Ok(()) }
}

/// Gives the first of the devices that meet the most wishes.
#[apply(entry)]
fn cudaChooseDevice(device: Out<i32>, wanted: Option<&Properties>) -> Result {
    let wanted = wanted.ok_or(cudaErrorInvalidValue)?;
    let wishes_met = |context: &Context| {
        let has = Properties::of(context.device.info());
        u8::from((has.major, has.minor) >= (wanted.major, wanted.minor))
            + u8::from(has.totalGlobalMem >= wanted.totalGlobalMem)
            + u8::from(has.multiProcessorCount >= wanted.multiProcessorCount)
    };
    let best = Context::all()?.iter().min_by_key(|context| Reverse(wishes_met(context)));
    device.set(best.ok_or(cudaErrorNoDevice)?.ordinal)
}

#[apply(entry)]
fn cudaGetDeviceProperties(properties: Out<Properties>, device: i32) -> Result {
    properties.set(Properties::of(Context::numbered(device)?.device.info()))
}

#[apply(entry)]
pub fn cudaDeviceGetAttribute(value: Out<i32>, attribute: u32, device: i32) -> Result {
    let info = Context::numbered(device)?.device.info();
    value.set(Attribute::numbered(attribute).ok_or(cudaErrorInvalidValue)?.of(info))
}

fn bus_id(context: &Context) -> String {
    let has = Properties::of(context.device.info());
    format!("{:04X}:{:02X}:{:02X}.0", has.pciDomainID, has.pciBusID, has.pciDeviceID)
}

/// The domain and the function may be left out.
#[apply(entry)]
pub unsafe fn cudaDeviceGetByPCIBusId(device: Out<i32>, text: *const c_char) -> Result {
    require(!text.is_null())?;
    // SAFETY: the program gives a C string.
    let text = unsafe { CStr::from_ptr(text) }.to_string_lossy().to_uppercase();
    let forms = [format!("0000:{text}"), format!("{text}.0"), text];
    device.set(
        Context::all()?.iter().find(|context| forms.contains(&bus_id(context))).ok_or(cudaErrorInvalidDevice)?.ordinal,
    )
}

#[apply(entry)]
pub unsafe fn cudaDeviceGetPCIBusId(text: *mut u8, length: i32, device: i32) -> Result {
    let id = bus_id(Context::numbered(device)?) + "\0";
    require(!text.is_null() && length >= id.len() as i32)?;
    // SAFETY: the program gives `length` bytes.
    unsafe { text.copy_from_nonoverlapping(id.as_ptr(), id.len()) };
    Ok(())
}

#[apply(entry)]
fn cudaSetDeviceFlags(flags: u32) -> Result {
    set_flags(Context::selected()?, flags)
}

pub fn set_flags(context: &Context, flags: u32) -> Result {
    require(flags & !ALL_FLAGS == 0 && (flags & SCHEDULE_FLAGS).count_ones() <= 1)?;
    context.state.lock().flags = flags;
    Ok(())
}

#[apply(entry)]
pub fn cudaGetDeviceFlags(flags: Out<u32>) -> Result {
    flags.set(Context::selected()?.state.lock().flags | MAP_HOST)
}

#[apply(entry)]
pub fn cudaDeviceSynchronize() -> Result {
    refuse_host_function()?;
    let context = Context::selected()?;
    refuse_capture(context, |_| true)?;
    Ok(context.device.synchronize()?)
}

#[apply(entry)]
fn cudaDeviceReset() -> Result {
    reset(Context::selected()?)
}

pub fn reset(context: &Context) -> Result {
    refuse_host_function()?;
    // A fault is one of the things that a reset clears.
    let _ = context.device.synchronize();
    STREAMS.remove_where(|stream| stream.context.ordinal == context.ordinal);
    EVENTS.remove_where(|event| event.context.ordinal == context.ordinal);
    RESOURCES.remove_where(|resource| resource.lock().context.ordinal == context.ordinal);
    forget_textures(context);
    forget_modules(context);
    forget_captures(context, |_| true);
    registry::unload_all(context);
    Executable::forget_streams(context);
    GraphMemory::forget_all(context);
    // After a fault, a GPU refuses even this.
    let _ = super::peer::forget_peers(context);
    *context.state.lock() = State::default();
    Ok(context.device.reset()?)
}

/// Who keeps a `cudaLimit`.
enum Keeper {
    Device(Limit),
    Context { initially: u64 },
}

fn keeper(limit: u32) -> Result<Keeper> {
    const LIMITS: [Keeper; 7] = [
        Keeper::Device(Limit::StackBytes),
        Keeper::Device(Limit::PrintfBufferBytes),
        Keeper::Device(Limit::HeapBytes),
        Keeper::Context { initially: 2 },    // depth of waiting in device-side launches
        Keeper::Context { initially: 2048 }, // pending device-side launches
        Keeper::Context { initially: 64 },   // L2 fetch granularity
        Keeper::Context { initially: 0 },    // persisting L2 bytes
    ];
    LIMITS.into_iter().nth(limit as usize).ok_or(cudaErrorInvalidValue)
}

#[apply(entry)]
pub fn cudaDeviceSetLimit(limit: u32, value: u64) -> Result {
    let context = Context::current()?;
    match keeper(limit)? {
        Keeper::Device(limit) => context.device.set_limit(limit, value)?,
        Keeper::Context { .. } => _ = context.state.lock().limits.insert(limit, value),
    }
    Ok(())
}

#[apply(entry)]
pub fn cudaDeviceGetLimit(value: Out<u64>, limit: u32) -> Result {
    let context = Context::current()?;
    value.set(match keeper(limit)? {
        Keeper::Device(limit) => context.device.limit(limit)?,
        Keeper::Context { initially } => context.state.lock().limits.get(&limit).copied().unwrap_or(initially),
    })
}

#[apply(entry)]
pub fn cudaDeviceSetCacheConfig(config: u32) -> Result {
    require(config <= LAST_CACHE_CONFIG)?;
    Context::current()?.state.lock().cache_config = config;
    Ok(())
}

#[apply(entry)]
pub fn cudaDeviceGetCacheConfig(config: Out<u32>) -> Result {
    config.set(Context::current()?.state.lock().cache_config)
}

/// Has no effect, as on any GPU whose banks have a fixed size.
#[apply(entry)]
pub fn cudaDeviceSetSharedMemConfig(config: u32) -> Result {
    Context::current().and(require(config <= LAST_BANK_CONFIG))
}

#[apply(entry)]
pub fn cudaDeviceGetSharedMemConfig(config: Out<u32>) -> Result {
    config.set(Context::current().and(Ok(FOUR_BYTE_BANKS))?)
}

#[apply(entry)]
fn cudaThreadSynchronize() -> Result {
    cudaDeviceSynchronize()
}

#[apply(entry)]
fn cudaThreadExit() -> Result {
    cudaDeviceReset()
}

#[apply(entry)]
fn cudaThreadSetLimit(limit: u32, value: u64) -> Result {
    cudaDeviceSetLimit(limit, value)
}

#[apply(entry)]
fn cudaThreadGetLimit(value: Out<u64>, limit: u32) -> Result {
    cudaDeviceGetLimit(value, limit)
}

#[apply(entry)]
fn cudaThreadSetCacheConfig(config: u32) -> Result {
    cudaDeviceSetCacheConfig(config)
}

#[apply(entry)]
fn cudaThreadGetCacheConfig(config: Out<u32>) -> Result {
    cudaDeviceGetCacheConfig(config)
}
