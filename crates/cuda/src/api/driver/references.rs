//! Texture and surface references. Each is a module's variable, which gets a new object whenever a setting changes.

use parking_lot::Mutex;

use super::texture::{Channels, DriverResource, DriverSampler, Shape2d, cuTexObjectCreate};
use super::{in_context, in_context_v2, in_context_v3};
use crate::api::node::given;
use crate::api::prelude::*;
use crate::api::texture::{ARRAY, LINEAR, PITCHED};
use crate::handles::Handles;
use crate::textures::{ARRAYS, Object};
use crate::transfer::upload;

const ONE_FLOAT: Channels = Channels { code: 0x20, count: 1 };

pub static REFERENCES: Handles<Mutex<Reference>> = Handles::new();

pub struct Reference {
    /// One that the program has created belongs to no module.
    variable: Option<Address>,
    /// Names no memory until the reference is bound.
    resource: DriverResource,
    sampler: DriverSampler,
    object: Object,
}

impl Reference {
    pub fn new(variable: Option<Address>) -> Self {
        let resource = DriverResource { channels: ONE_FLOAT, ..DriverResource::default() };
        Self { variable, resource, sampler: DriverSampler::default(), object: Object(0) }
    }

    /// Kernels that were launched before keep the former object, since its end waits for them.
    fn refresh(&mut self) -> Result {
        let Some(variable) = self.variable else { return Ok(()) };
        std::mem::replace(&mut self.object, Object(0)).destroy()?;
        let created = match self.resource.array_or_address {
            0 => Ok(()),
            _ => cuTexObjectCreate(Out::to(&mut self.object), Some(&self.resource), Some(&self.sampler), 0),
        };
        upload(Context::current()?, variable, &self.object).and(created)
    }
}

fn change(handle: Handle, edit: impl FnOnce(&mut Reference)) -> Result {
    let reference = REFERENCES.get(handle)?;
    let mut reference = reference.lock();
    edit(&mut reference);
    reference.refresh()
}

fn read<T>(handle: Handle, part: impl FnOnce(&Reference) -> Option<T>) -> Result<T> {
    given(part(&REFERENCES.get(handle)?.lock()))
}

#[apply(in_context)]
fn cuTexRefCreate(handle: Out<Handle>) -> Result {
    handle.set_with(|| Ok(REFERENCES.insert(Mutex::new(Reference::new(None)))))
}

#[apply(in_context)]
fn cuTexRefDestroy(handle: Handle) -> Result {
    read(handle, |reference| reference.variable.is_none().then_some(()))?;
    REFERENCES.remove(handle).map(drop)
}

#[apply(in_context)]
pub fn cuTexRefSetArray(handle: Handle, array: Handle, _flags: u32) -> Result {
    let (channels, array_or_address) = (Channels::of(ARRAYS.get(array)?.texels.format), array.0 as u64);
    change(handle, |it| it.resource = DriverResource { kind: ARRAY, array_or_address, channels, ..it.resource })
}

#[apply(in_context_v2)]
fn cuTexRefSetAddress(offset: Out<u64>, handle: Handle, array_or_address: Address, bytes_or_width: u64) -> Result {
    offset.offer(0);
    change(handle, |it| it.resource = DriverResource { kind: LINEAR, array_or_address, bytes_or_width, ..it.resource })
}

#[apply(in_context_v3)]
fn cuTexRefSetAddress2D(handle: Handle, shape: Option<&Shape2d>, array_or_address: Address, pitch: u64) -> Result {
    let &Shape2d { width: bytes_or_width, height, channels } = given(shape)?;
    let resource = DriverResource { kind: PITCHED, array_or_address, channels, bytes_or_width, height, pitch };
    change(handle, |it| it.resource = resource)
}

#[apply(in_context)]
fn cuTexRefSetFormat(handle: Handle, code: u32, count: u32) -> Result {
    let channels = Channels { code, count };
    channels.format().and_then(|_| change(handle, |it| it.resource.channels = channels))
}

#[apply(in_context)]
fn cuTexRefSetAddressMode(handle: Handle, axis: u32, mode: u32) -> Result {
    require(axis < 3).and_then(|()| change(handle, |it| it.sampler.address_modes[axis as usize] = mode))
}

#[apply(in_context)]
fn cuTexRefSetFilterMode(handle: Handle, filter: u32) -> Result {
    change(handle, |it| it.sampler.filter = filter)
}

#[apply(in_context)]
fn cuTexRefSetFlags(handle: Handle, flags: u32) -> Result {
    change(handle, |it| it.sampler.flags = flags)
}

#[apply(in_context)]
fn cuTexRefSetBorderColor(handle: Handle, colour: Option<&[f32; 4]>) -> Result {
    given(colour).and_then(|&colour| change(handle, |it| it.sampler.border = colour))
}

fn bound(handle: Handle, to_array: bool) -> Result<u64> {
    let fits = |resource: &&DriverResource| resource.array_or_address != 0 && (resource.kind == ARRAY) == to_array;
    read(handle, |it| Some(&it.resource).filter(fits).map(|resource| resource.array_or_address))
}

#[apply(in_context)]
pub fn cuTexRefGetArray(array: Out<u64>, handle: Handle) -> Result {
    array.set(bound(handle, true)?)
}

#[apply(in_context_v2)]
fn cuTexRefGetAddress(pointer: Out<Address>, handle: Handle) -> Result {
    pointer.set(bound(handle, false)?)
}

#[apply(in_context)]
fn cuTexRefGetFormat(code: Out<u32>, count: Out<u32>, handle: Handle) -> Result {
    let channels = read(handle, |it| Some(it.resource.channels))?;
    code.offer(channels.code);
    count.offer(channels.count);
    Ok(())
}

#[apply(in_context)]
fn cuTexRefGetAddressMode(mode: Out<u32>, handle: Handle, axis: u32) -> Result {
    mode.set(read(handle, |it| it.sampler.address_modes.get(axis as usize).copied())?)
}

#[apply(in_context)]
fn cuTexRefGetFilterMode(filter: Out<u32>, handle: Handle) -> Result {
    filter.set(read(handle, |it| Some(it.sampler.filter))?)
}

#[apply(in_context)]
fn cuTexRefGetFlags(flags: Out<u32>, handle: Handle) -> Result {
    flags.set(read(handle, |it| Some(it.sampler.flags))?)
}
