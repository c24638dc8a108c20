//! Arrays, and copies to and from them. In each copy, the program guarantees the pageable memory that it names.

use warploom_runtime::{Copy3d, Pitched};

use super::copy::copy_2d;
use super::pitched::{Extent, plane};
use super::prelude::*;
use crate::textures::{ARRAYS, Array, Format, MIPMAPS, Mipmap};
use crate::transfer::{Direction, Timing, copy};

#[unsafe(no_mangle)]
extern "C" fn cudaCreateChannelDesc(x: u32, y: u32, z: u32, w: u32, kind: u32) -> Format {
    Format { bits: [x, y, z, w], kind }
}

#[apply(entry)]
fn cudaMallocArray(array: Out<Handle>, format: Option<&Format>, width: u64, height: u64, flags: u32) -> Result {
    cudaMalloc3DArray(array, format, Extent { width, height, depth: 0 }, flags)
}

#[apply(entry)]
pub fn cudaMalloc3DArray(array: Out<Handle>, format: Option<&Format>, extent: Extent, flags: u32) -> Result {
    let format = *format.ok_or(cudaErrorInvalidValue)?;
    array.set_with(|| Ok(ARRAYS.insert(Array::allocate(Context::current()?, format, extent.into(), flags)?)))
}

#[apply(entry)]
pub fn cudaFreeArray(array: Handle) -> Result {
    Context::current()?;
    if array == Handle::NULL { Ok(()) } else { Array::free(array) }
}

#[apply(entry)]
pub fn cudaMallocMipmappedArray(
    mipmap: Out<Handle>,
    format: Option<&Format>,
    extent: Extent,
    levels: u32,
    flags: u32,
) -> Result {
    let format = *format.ok_or(cudaErrorInvalidValue)?;
    mipmap.set_with(|| Ok(MIPMAPS.insert(Mipmap::allocate(Context::current()?, format, extent.into(), levels, flags)?)))
}

#[apply(entry)]
pub fn cudaGetMipmappedArrayLevel(array: Out<Handle>, mipmap: Handle, level: u32) -> Result {
    array.set(*MIPMAPS.get(mipmap)?.levels.get(level as usize).ok_or(cudaErrorInvalidValue)?)
}

#[apply(entry)]
pub fn cudaFreeMipmappedArray(mipmap: Handle) -> Result {
    Context::current()?;
    if mipmap == Handle::NULL { Ok(()) } else { MIPMAPS.remove(mipmap)?.free() }
}

#[apply(entry)]
fn cudaGetChannelDesc(format: Out<Format>, array: Handle) -> Result {
    format.set(ARRAYS.get(array)?.texels.format)
}

#[apply(entry)]
fn cudaArrayGetInfo(format: Out<Format>, extent: Out<[u64; 3]>, flags: Out<u32>, array: Handle) -> Result {
    let array = ARRAYS.get(array)?;
    format.offer(array.texels.format);
    extent.offer(array.extent);
    flags.offer(array.flags);
    Ok(())
}

fn rows(array: Handle, x: u64, y: u64, width: u64, height: u64) -> Result<Pitched> {
    ARRAYS.get(array)?.area([x, y, 0], [width, height, 1])
}

/// Bytes that run on from one row to the next.
fn run(array: Handle, x: u64, y: u64, size: u64) -> Result<Address> {
    let array = ARRAYS.get(array)?;
    let start = array.area([x, y, 0], [0, 1, 1])?;
    require(size <= array.address() + start.slice_pitch - start.address)?;
    Ok(start.address)
}

/// Exports a copy under its plain name and under its `Async` one.
macro_rules! copies {
    ($($now:ident, $later:ident($($parameter:ident: $type:ty),*) => $copy:expr;)*) => {$(
        #[apply(streamed_entry)]
        #[allow(clippy::too_many_arguments)]
        unsafe fn $now($($parameter: $type,)* direction: Direction) -> Result {
            // SAFETY: the program guarantees its memory.
            unsafe { copy($copy, direction, Timing::Now) }
        }

        #[apply(streamed_entry)]
        #[allow(clippy::too_many_arguments)]
        unsafe fn $later($($parameter: $type,)* direction: Direction, stream: Handle) -> Result {
            // SAFETY: the program guarantees its memory.
            unsafe { copy($copy, direction, Timing::In(stream)) }
        }
    )*};
}

copies! {
    cudaMemcpy2DToArray, cudaMemcpy2DToArrayAsync
        (to: Handle, x: u64, y: u64, from: Address, pitch: u64, width: u64, height: u64)
        => copy_2d(rows(to, x, y, width, height)?, plane(from, pitch), width, height)?;
    cudaMemcpy2DFromArray, cudaMemcpy2DFromArrayAsync
        (to: Address, pitch: u64, from: Handle, x: u64, y: u64, width: u64, height: u64)
        => copy_2d(plane(to, pitch), rows(from, x, y, width, height)?, width, height)?;
    cudaMemcpyToArray, cudaMemcpyToArrayAsync(to: Handle, x: u64, y: u64, from: Address, size: u64)
        => Copy3d::linear(run(to, x, y, size)?, from, size);
    cudaMemcpyFromArray, cudaMemcpyFromArrayAsync(to: Address, from: Handle, x: u64, y: u64, size: u64)
        => Copy3d::linear(to, run(from, x, y, size)?, size);
}

#[apply(streamed_entry)]
#[allow(clippy::too_many_arguments)]
unsafe fn cudaMemcpy2DArrayToArray(
    to: Handle,
    to_x: u64,
    to_y: u64,
    from: Handle,
    from_x: u64,
    from_y: u64,
    width: u64,
    height: u64,
    direction: Direction,
) -> Result {
    let from = rows(from, from_x, from_y, width, height)?;
    // SAFETY: both ends lie in arrays.
    unsafe { cudaMemcpy2DToArray(to, to_x, to_y, from.address, from.row_pitch, width, height, direction) }
}
