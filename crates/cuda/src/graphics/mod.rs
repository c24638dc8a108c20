//! OpenGL's buffers and textures. Each has a twin in device memory: mapping copies to it, and unmapping copies back.

mod opengl;

use parking_lot::Mutex;
use warploom_runtime::{Address, Copy3d, MemoryKind};

pub use self::opengl::GlObject;
use self::opengl::{Gl, Shape};
use crate::context::Context;
use crate::error::*;
use crate::handles::{Handle, Handles};
use crate::memory::{Released, allocate};
use crate::streams::CudaStream;
use crate::textures::{ARRAYS, Array};
use crate::transfer::{Direction, Timing, copy};

const READ_ONLY: u32 = 1;
const WRITE_DISCARD: u32 = 2;
/// The others say what an array will be used for.
const ALL_FLAGS: u32 = 0x0f;

pub static RESOURCES: Handles<Mutex<Resource>> = Handles::new();

pub struct Resource {
    pub context: &'static Context,
    object: GlObject,
    shape: Shape,
    address: Address,
    /// Null for a buffer.
    array: Handle,
    access: u32,
    is_mapped: bool,
}

impl Resource {
    pub fn register(context: &'static Context, object: GlObject, flags: u32) -> Result<Handle> {
        let (shape, access) = (Gl::current()?.shape(object)?, flags & (READ_ONLY | WRITE_DISCARD));
        require(flags & !ALL_FLAGS == 0 && access <= WRITE_DISCARD && shape.bytes() != 0)?;
        let (address, array) = match shape {
            Shape::Buffer { bytes } => (allocate(context, MemoryKind::Device, bytes, 0)?, Handle::NULL),
            Shape::Image { extent, format, .. } => {
                let array = Array::allocate(context, format, extent, 0)?;
                (array.address(), ARRAYS.insert(array))
            }
        };
        Ok(RESOURCES.insert(Mutex::new(Self { context, object, shape, address, array, access, is_mapped: false })))
    }

    pub fn free(&self) -> Result {
        drop(ARRAYS.remove(self.array));
        Released::take(self.address, &[MemoryKind::Device])?.free_when_idle()
    }

    pub fn set_access(&mut self, access: u32) -> Result {
        self.expect_mapped(false)?;
        require(access <= WRITE_DISCARD).map(|()| self.access = access)
    }

    fn expect_mapped(&self, is_mapped: bool) -> Result {
        match (self.is_mapped, is_mapped) {
            (true, false) => Err(cudaErrorAlreadyMapped),
            (false, true) => Err(cudaErrorNotMapped),
            _ => Ok(()),
        }
    }

    pub fn map(&mut self, stream: Handle) -> Result {
        self.expect_mapped(false)?;
        if self.access != WRITE_DISCARD {
            let bytes = Gl::current()?.read(self.object, self.shape)?;
            self.transfer(self.address, bytes.as_ptr() as Address, stream)?;
        }
        self.is_mapped = true;
        Ok(())
    }

    pub fn unmap(&mut self, stream: Handle) -> Result {
        self.expect_mapped(true)?;
        self.is_mapped = false;
        if self.access == READ_ONLY {
            return Ok(());
        }
        let mut bytes = vec![0; self.shape.bytes() as usize];
        self.transfer(bytes.as_mut_ptr() as Address, self.address, stream)?;
        Gl::current()?.write(self.object, self.shape, &bytes)
    }

    /// Copies between the twin and a vector of its size.
    fn transfer(&self, to: Address, from: Address, stream: Handle) -> Result {
        let queue = CudaStream::get(stream)?.queue;
        // SAFETY: both ends have this size, and outlive the wait.
        unsafe { copy(Copy3d::linear(to, from, self.shape.bytes()), Direction::INFERRED, Timing::In(stream)) }?;
        Ok(queue.synchronize()?)
    }

    /// With its size.
    pub fn pointer(&self) -> Result<(Address, u64)> {
        self.expect_mapped(true)?;
        if self.array == Handle::NULL {
            Ok((self.address, self.shape.bytes()))
        } else {
            Err(cudaErrorNotMappedAsPointer)
        }
    }

    pub fn array(&self) -> Result<Handle> {
        self.expect_mapped(true)?;
        if self.array == Handle::NULL { Err(cudaErrorNotMappedAsArray) } else { Ok(self.array) }
    }
}
