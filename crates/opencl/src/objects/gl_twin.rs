//! What ties a memory object to an object of OpenGL. Each has its own bytes, which acquiring and releasing copy.

use std::sync::atomic::{AtomicBool, Ordering};

use opencl_sys::*;
use warploom_runtime::{Address, Copy3d};

use super::space::{Block, Space};
use crate::error::{Result, code_of};
use crate::opengl::{Contents, Object, ShareGroup};

pub struct GlTwin {
    pub object: Object,
    contents: Contents,
    is_acquired: AtomicBool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Handover {
    Acquire,
    Release,
}

impl GlTwin {
    pub fn new(object: Object, contents: Contents) -> Self {
        Self { object, contents, is_acquired: AtomicBool::new(false) }
    }

    /// Gives false if that side has the object already, so that a copy would replace newer bytes.
    pub fn hand_over(&self, handover: Handover) -> bool {
        let acquires = handover == Handover::Acquire;
        self.is_acquired.swap(acquires, Ordering::AcqRel) != acquires
    }

    /// # Safety
    /// The `size` bytes of the memory object are at `address` in `space`, and nothing else uses them.
    pub unsafe fn copy(
        &self,
        group: &ShareGroup,
        handover: Handover,
        space: &Space,
        address: Address,
        size: u64,
    ) -> Result {
        let (object, contents, to_gl) = (self.object, self.contents, handover == Handover::Release);
        // SAFETY: `host` is the memory object's bytes or a block of their size, and `run` waits.
        let exchange = |host: Address| group.run(move |gl| unsafe { gl.copy(object, contents, host as _, to_gl) });
        if space.is_host {
            return exchange(address);
        }
        let staging = Block::on_heap(size)?;
        // SAFETY: the caller's promise, and the block is new.
        let transfer = |to, from| unsafe { space.copy_now(Copy3d::linear(to, from, size)) }.map_err(code_of);
        if to_gl {
            transfer(staging.address, address).and_then(|()| exchange(staging.address))
        } else {
            exchange(staging.address).and_then(|()| transfer(address, staging.address))
        }
    }
}

impl Handover {
    pub fn command_type(self) -> cl_command_type {
        match self {
            Self::Acquire => CL_COMMAND_ACQUIRE_GL_OBJECTS,
            Self::Release => CL_COMMAND_RELEASE_GL_OBJECTS,
        }
    }
}
