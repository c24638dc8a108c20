//! Texture and surface objects, and the references of CUDA 11, each of which is a device variable that holds one.

use std::sync::LazyLock;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::pitched::plane;
use super::prelude::*;
use crate::memory::locate;
use crate::registry;
use crate::textures::{ARRAYS, Format, MIPMAPS, OBJECTS, Object, Sampler, Texels};
use crate::transfer::upload;

pub const ARRAY: u32 = 0;
pub const MIPMAP: u32 = 1;
pub const LINEAR: u32 = 2;
pub const PITCHED: u32 = 3;

/// The object in each bound reference, by the reference's address on its device.
static BOUND: LazyLock<Mutex<FxHashMap<Address, Object>>> = LazyLock::new(Mutex::default);

/// A `cudaResourceDesc`. Each member of its union is a start of these fields.
#[repr(C)]
pub struct Resource {
    pub kind: u32,
    pub array_or_address: u64,
    pub format: Format,
    pub bytes_or_width: u64,
    pub height: u64,
    pub pitch: u64,
}

impl Resource {
    pub fn texels(&self) -> Result<Texels> {
        match self.kind {
            ARRAY => Ok(ARRAYS.get(Handle(self.array_or_address as usize))?.texels),
            LINEAR => line(self.array_or_address, self.format, self.bytes_or_width),
            PITCHED => rows(self.array_or_address, self.format, self.bytes_or_width, self.height, self.pitch),
            _ => Err(cudaErrorInvalidValue),
        }
    }
}

/// A `textureReference`.
#[repr(C)]
struct Reference {
    is_normalized: u32,
    filter: u32,
    address_modes: [u32; 3],
    format: Format,
    read_mode: u32,
}

/// Programs often name more bytes than they have allocated.
fn line(address: Address, format: Format, bytes: u64) -> Result<Texels> {
    let (_, allocation) = locate(address)?.ok_or(cudaErrorInvalidValue)?;
    let bytes = bytes.min(allocation.end() - address);
    rows(address, format, bytes / format.texel_bytes()?, 1, bytes)
}

fn rows(address: Address, format: Format, width: u64, height: u64, pitch: u64) -> Result<Texels> {
    let texel_bytes = format.texel_bytes()?;
    require(width.saturating_mul(texel_bytes) <= pitch && address.is_multiple_of(texel_bytes))?;
    require(height == 1 || pitch.is_multiple_of(texel_bytes))?;
    Ok(Texels { area: plane(address, pitch), size: [width, height, 1], format, is_cube: false })
}

#[apply(entry)]
pub fn cudaCreateTextureObject(
    object: Out<Object>,
    resource: Option<&Resource>,
    sampler: Option<&Sampler>,
    view: Address,
) -> Result {
    let (resource, &sampler) = resource.zip(sampler).ok_or(cudaErrorInvalidValue)?;
    if view != 0 {
        return Err(cudaErrorNotSupported);
    }
    if resource.kind == MIPMAP {
        let mipmap = MIPMAPS.get(Handle(resource.array_or_address as usize))?;
        let levels = mipmap.levels.iter().map(|&level| Ok(ARRAYS.get(level)?.texels)).collect::<Result<Vec<_>>>()?;
        let sampler = Sampler { is_normalized: 1, ..sampler };
        return object.set_with(|| Object::with_levels(Context::current()?, &levels, sampler));
    }
    let sampler = if resource.kind == LINEAR { unfiltered(sampler) } else { sampler };
    object.set_with(|| Object::create(Context::current()?, resource.texels()?, sampler))
}

/// Linear memory is only fetched by index, and is zero beyond its ends.
fn unfiltered(sampler: Sampler) -> Sampler {
    Sampler { read_mode: sampler.read_mode, ..Sampler::default() }
}

#[apply(entry)]
pub fn cudaCreateSurfaceObject(object: Out<Object>, resource: Option<&Resource>) -> Result {
    let resource = resource.filter(|resource| resource.kind == ARRAY);
    cudaCreateTextureObject(object, resource, Some(&Sampler::default()), 0)
}

#[apply(entry)]
pub fn cudaDestroyTextureObject(object: Object) -> Result {
    Context::current()?;
    object.destroy()
}

#[apply(entry)]
pub fn cudaDestroySurfaceObject(object: Object) -> Result {
    cudaDestroyTextureObject(object)
}

impl Reference {
    fn sampler(&self) -> Sampler {
        let &Self { is_normalized, filter, address_modes, read_mode, .. } = self;
        Sampler { is_normalized, filter, address_modes, read_mode, ..Sampler::default() }
    }

    fn bind(&self, texels: Texels, sampler: Sampler) -> Result {
        rebind(std::ptr::from_ref(self).addr() as Address, Some((texels, sampler)))
    }
}

/// Kernels that were launched before keep the former object, since its end waits for them.
fn rebind(reference: Address, to: Option<(Texels, Sampler)>) -> Result {
    let context = Context::current()?;
    let variable = registry::variable(reference).or(Err(cudaErrorInvalidTexture))?.variable(context)?.address;
    let former = BOUND.lock().remove(&variable);
    former.map_or(Ok(()), Object::destroy)?;
    let Some((texels, sampler)) = to else { return Ok(()) };
    let object = Object::create(context, texels, sampler)?;
    BOUND.lock().insert(variable, object);
    upload(context, variable, &object)
}

/// Forgets all that a reset of the device frees.
pub fn forget_textures(context: &Context) {
    ARRAYS.remove_where(|array| array.context.ordinal == context.ordinal);
    MIPMAPS.remove_where(|mipmap| mipmap.context.ordinal == context.ordinal);
    let mut objects = OBJECTS.lock();
    objects.retain(|_, ordinal| *ordinal != context.ordinal);
    BOUND.lock().retain(|_, object| objects.contains_key(object));
}

#[apply(entry)]
fn cudaBindTexture(
    offset: Out<u64>,
    reference: Option<&Reference>,
    address: Address,
    format: Option<&Format>,
    bytes: u64,
) -> Result {
    let (reference, &format) = reference.zip(format).ok_or(cudaErrorInvalidValue)?;
    offset.offer(0);
    reference.bind(line(address, format, bytes)?, unfiltered(reference.sampler()))
}

#[apply(entry)]
fn cudaBindTexture2D(
    offset: Out<u64>,
    reference: Option<&Reference>,
    address: Address,
    format: Option<&Format>,
    width: u64,
    height: u64,
    pitch: u64,
) -> Result {
    let (reference, &format) = reference.zip(format).ok_or(cudaErrorInvalidValue)?;
    offset.offer(0);
    reference.bind(rows(address, format, width, height, pitch)?, reference.sampler())
}

/// The array knows its format.
#[apply(entry)]
fn cudaBindTextureToArray(reference: Option<&Reference>, array: Handle, _format: Address) -> Result {
    let reference = reference.ok_or(cudaErrorInvalidTexture)?;
    reference.bind(ARRAYS.get(array)?.texels, reference.sampler())
}

#[apply(entry)]
fn cudaBindSurfaceToArray(reference: Address, array: Handle, _format: Address) -> Result {
    rebind(reference, Some((ARRAYS.get(array)?.texels, Sampler::default())))
}

#[apply(entry)]
fn cudaUnbindTexture(reference: Address) -> Result {
    rebind(reference, None)
}
