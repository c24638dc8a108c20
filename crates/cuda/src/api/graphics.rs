//! Sharing buffers and textures with OpenGL.

use super::device::cudaSetDevice;
use super::graph::handles;
use super::prelude::*;
use crate::graphics::{GlObject, RESOURCES, Resource};

const TEXTURE_2D: u32 = 0x0de1;
const TEXTURE_RECTANGLE: u32 = 0x84f5;

#[apply(entry)]
fn cudaGraphicsGLRegisterBuffer(resource: Out<Handle>, buffer: u32, flags: u32) -> Result {
    resource.set_with(|| Resource::register(Context::current()?, GlObject::Buffer(buffer), flags))
}

#[apply(entry)]
fn cudaGraphicsGLRegisterImage(resource: Out<Handle>, texture: u32, target: u32, flags: u32) -> Result {
    if !matches!(target, TEXTURE_2D | TEXTURE_RECTANGLE) {
        warploom_runtime::report("of OpenGL's images, only two-dimensional textures can be registered");
        return Err(cudaErrorNotSupported);
    }
    resource.set_with(|| Resource::register(Context::current()?, GlObject::Texture(texture), flags))
}

#[apply(entry)]
fn cudaGraphicsUnregisterResource(resource: Handle) -> Result {
    RESOURCES.remove(resource)?.lock().free()
}

#[apply(entry)]
fn cudaGraphicsResourceSetMapFlags(resource: Handle, flags: u32) -> Result {
    RESOURCES.get(resource)?.lock().set_access(flags)
}

#[apply(streamed_entry)]
unsafe fn cudaGraphicsMapResources(count: i32, resources: *const Handle, stream: Handle) -> Result {
    // SAFETY: the program gives `count` of them.
    let resources = unsafe { handles(resources, count.max(0) as usize) }?;
    resources.iter().try_for_each(|&resource| RESOURCES.get(resource)?.lock().map(stream))
}

#[apply(streamed_entry)]
unsafe fn cudaGraphicsUnmapResources(count: i32, resources: *const Handle, stream: Handle) -> Result {
    // SAFETY: the program gives `count` of them.
    let resources = unsafe { handles(resources, count.max(0) as usize) }?;
    resources.iter().try_for_each(|&resource| RESOURCES.get(resource)?.lock().unmap(stream))
}

#[apply(entry)]
fn cudaGraphicsResourceGetMappedPointer(pointer: Out<Address>, size: Out<u64>, resource: Handle) -> Result {
    let (address, bytes) = RESOURCES.get(resource)?.lock().pointer()?;
    size.offer(bytes);
    pointer.set(address)
}

#[apply(entry)]
fn cudaGraphicsSubResourceGetMappedArray(array: Out<Handle>, resource: Handle, layer: u32, level: u32) -> Result {
    let first = RESOURCES.get(resource)?.lock().array()?;
    if (layer, level) == (0, 0) { array.set(first) } else { Err(cudaErrorNotSupported) }
}

/// Every device can share with every context.
#[apply(entry)]
fn cudaGLSetGLDevice(device: i32) -> Result {
    cudaSetDevice(device)
}
