//! Describes and copies buffers, textures and renderbuffers. Nothing stays bound, so the program can delete them.
//!
//! OpenGL checks names and enumerators itself, so only the calls that take host memory have a condition.

use std::ffi::c_void;
use std::ptr;

use opencl_sys::*;

use super::formats::Format;
use super::functions::Gl;
use crate::error::{Result, require};

const NO_ERROR: u32 = 0;
const UNPACK_ALIGNMENT: u32 = 0x0cf5;
const PACK_ALIGNMENT: u32 = 0x0d05;

const COPY_READ_BUFFER: u32 = 0x8f36;
const COPY_WRITE_BUFFER: u32 = 0x8f37;
const BUFFER_SIZE: u32 = 0x8764;
const STREAM_DRAW: u32 = 0x88e0;

const TEXTURE_2D: u32 = 0x0de1;
const TEXTURE_CUBE_MAP: u32 = 0x8513;
/// The width, the height, the depth and the internal format.
const TEXTURE_PROPERTIES: [u32; 4] = [0x1000, 0x1001, 0x8071, 0x1003];

const RENDERBUFFER: u32 = 0x8d41;
/// The width, the height, the number of samples and the internal format.
const RENDERBUFFER_PROPERTIES: [u32; 4] = [0x8d42, 0x8d43, 0x8cab, 0x8d44];
const READ_FRAMEBUFFER: u32 = 0x8ca8;
const DRAW_FRAMEBUFFER: u32 = 0x8ca9;
const COLOR_ATTACHMENT: u32 = 0x8ce0;
const COLOR_BUFFER_BIT: u32 = 0x4000;
const NEAREST: u32 = 0x2600;

#[derive(Clone, Copy)]
pub enum Object {
    Buffer(u32),
    Texture { name: u32, target: Target, level: i32 },
    Renderbuffer(u32),
}

/// A kind of texture, or a face of a cube map.
#[derive(Clone, Copy)]
pub struct Target {
    pub code: u32,
    binding: u32,
    /// With the layers of an array.
    dimensions: u8,
    pub image_type: cl_mem_object_type,
    pub object_type: cl_gl_object_type,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Contents {
    Bytes(u64),
    /// The layers of an array follow its last axis.
    Texels([i32; 3], Format),
}

impl Target {
    pub fn of(code: u32) -> Option<Self> {
        const TEXTURE_1D: u32 = 0x0de0;
        const TEXTURE_1D_ARRAY: u32 = 0x8c18;
        const TEXTURE_2D_ARRAY: u32 = 0x8c1a;
        const TEXTURE_3D: u32 = 0x806f;
        const TEXTURE_RECTANGLE: u32 = 0x84f5;
        let is_face = (0x8515..=0x851a).contains(&code);
        let (dimensions, image_type, object_type) = match code {
            TEXTURE_1D => (1, CL_MEM_OBJECT_IMAGE1D, CL_GL_OBJECT_TEXTURE1D),
            TEXTURE_1D_ARRAY => (2, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_GL_OBJECT_TEXTURE1D_ARRAY),
            TEXTURE_2D_ARRAY => (3, CL_MEM_OBJECT_IMAGE2D_ARRAY, CL_GL_OBJECT_TEXTURE2D_ARRAY),
            TEXTURE_3D => (3, CL_MEM_OBJECT_IMAGE3D, CL_GL_OBJECT_TEXTURE3D),
            _ if is_face || code == TEXTURE_2D || code == TEXTURE_RECTANGLE => {
                (2, CL_MEM_OBJECT_IMAGE2D, CL_GL_OBJECT_TEXTURE2D)
            }
            _ => return None,
        };
        Some(Self { code, binding: if is_face { TEXTURE_CUBE_MAP } else { code }, dimensions, image_type, object_type })
    }
}

impl Gl {
    pub(super) fn pack_tightly(&self) {
        // SAFETY: see the head of this file.
        [PACK_ALIGNMENT, UNPACK_ALIGNMENT].into_iter().for_each(|setting| unsafe { (self.glPixelStorei)(setting, 1) });
    }

    pub(super) fn finish(&self) {
        // SAFETY: see the head of this file.
        unsafe { (self.glFinish)() }
    }

    /// Gives `code` if a call has failed since the last check.
    fn check(&self, code: cl_int) -> Result {
        // A lost context has errors without end.
        const MOST_ERRORS: usize = 8;
        // SAFETY: see the head of this file.
        let errors = (0..MOST_ERRORS).take_while(|_| unsafe { (self.glGetError)() } != NO_ERROR);
        require(errors.count() == 0, code)
    }

    fn with_bound<T>(&self, object: Object, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let (exists, bind, binding, name) = match object {
            Object::Buffer(name) => (self.glIsBuffer, self.glBindBuffer, COPY_WRITE_BUFFER, name),
            Object::Texture { name, target, .. } => (self.glIsTexture, self.glBindTexture, target.binding, name),
            Object::Renderbuffer(name) => (self.glIsRenderbuffer, self.glBindRenderbuffer, RENDERBUFFER, name),
        };
        // SAFETY: see the head of this file.
        unsafe {
            require(exists(name) != 0, CL_INVALID_GL_OBJECT)?;
            bind(binding, name);
            let result = self.check(CL_INVALID_GL_OBJECT).and_then(|()| work());
            bind(binding, 0);
            result
        }
    }

    pub fn describe(&self, object: Object) -> Result<Contents> {
        self.with_bound(object, || self.describe_bound(object))
    }

    fn describe_bound(&self, object: Object) -> Result<Contents> {
        let (mut bytes, mut values) = (0, [0; 4]);
        // SAFETY: each of these properties is one number.
        unsafe {
            match object {
                Object::Buffer(_) => {
                    (self.glGetBufferParameteri64v)(COPY_WRITE_BUFFER, BUFFER_SIZE, &mut bytes);
                    return require(bytes > 0, CL_INVALID_GL_OBJECT).map(|()| Contents::Bytes(bytes as u64));
                }
                Object::Texture { target, level, .. } => {
                    for (property, value) in TEXTURE_PROPERTIES.into_iter().zip(&mut values) {
                        (self.glGetTexLevelParameteriv)(target.code, level, property, value);
                    }
                    self.check(CL_INVALID_MIP_LEVEL)?;
                }
                Object::Renderbuffer(_) => {
                    for (property, value) in RENDERBUFFER_PROPERTIES.into_iter().zip(&mut values) {
                        (self.glGetRenderbufferParameteriv)(RENDERBUFFER, property, value);
                    }
                    let samples = std::mem::replace(&mut values[2], 1);
                    require(samples == 0, CL_INVALID_OPERATION)?;
                }
            }
        }
        let [size @ .., internal] = values;
        require(!size.contains(&0), CL_INVALID_GL_OBJECT)?;
        Ok(Contents::Texels(size, Format::of(internal).ok_or(CL_INVALID_IMAGE_FORMAT_DESCRIPTOR)?))
    }

    /// Copies between an object and the host. Fails if the program has given the object other contents.
    ///
    /// # Safety
    /// `host` has room for `contents`, without gaps.
    pub unsafe fn copy(&self, object: Object, contents: Contents, host: *mut c_void, to_object: bool) -> Result {
        self.with_bound(object, || {
            require(self.describe_bound(object)? == contents, CL_INVALID_GL_OBJECT)?;
            // SAFETY: the caller's promise, and the object is no larger than `contents`.
            unsafe {
                match (object, contents) {
                    (_, Contents::Bytes(size)) if to_object => self.write_buffer(size as isize, host),
                    (_, Contents::Bytes(size)) => (self.glGetBufferSubData)(COPY_WRITE_BUFFER, 0, size as isize, host),
                    (Object::Texture { target, level, .. }, Contents::Texels(size, format)) if to_object => {
                        self.write_texture(target, level, size, format, host);
                    }
                    (Object::Texture { target, level, .. }, Contents::Texels(_, format)) => {
                        (self.glGetTexImage)(target.code, level, format.components, format.component_type, host);
                    }
                    (Object::Buffer(name) | Object::Renderbuffer(name), Contents::Texels(size, format)) => {
                        self.copy_renderbuffer(name, size, format, host, to_object);
                    }
                }
            }
            self.finish();
            self.check(CL_OUT_OF_RESOURCES)
        })
    }

    /// Goes through a second buffer, because one with immutable storage refuses the host's bytes.
    ///
    /// # Safety
    /// `host` has `size` bytes.
    unsafe fn write_buffer(&self, size: isize, host: *const c_void) {
        let mut staging = 0;
        // SAFETY: the caller's promise.
        unsafe {
            (self.glGenBuffers)(1, &mut staging);
            (self.glBindBuffer)(COPY_READ_BUFFER, staging);
            (self.glBufferData)(COPY_READ_BUFFER, size, host, STREAM_DRAW);
            (self.glCopyBufferSubData)(COPY_READ_BUFFER, COPY_WRITE_BUFFER, 0, 0, size);
            (self.glDeleteBuffers)(1, &staging);
        }
    }

    /// # Safety
    /// `host` has that many texels.
    unsafe fn write_texture(
        &self,
        target: Target,
        level: i32,
        [x, y, z]: [i32; 3],
        format: Format,
        host: *const c_void,
    ) {
        let Format { components, component_type, .. } = format;
        // SAFETY: the caller's promise.
        unsafe {
            match target.dimensions {
                1 => (self.glTexSubImage1D)(target.code, level, 0, x, components, component_type, host),
                2 => (self.glTexSubImage2D)(target.code, level, 0, 0, x, y, components, component_type, host),
                _ => (self.glTexSubImage3D)(target.code, level, 0, 0, 0, x, y, z, components, component_type, host),
            }
        }
    }

    /// Goes through a texture, because the host cannot write a renderbuffer.
    ///
    /// # Safety
    /// `host` has that many texels.
    unsafe fn copy_renderbuffer(
        &self,
        name: u32,
        [x, y, _]: [i32; 3],
        format: Format,
        host: *mut c_void,
        to_object: bool,
    ) {
        let Format { internal, components, component_type, .. } = format;
        let (mut texture, mut framebuffers) = (0, [0; 2]);
        let (initial, texture_side, object_side) = if to_object {
            (host, READ_FRAMEBUFFER, DRAW_FRAMEBUFFER)
        } else {
            (ptr::null_mut(), DRAW_FRAMEBUFFER, READ_FRAMEBUFFER)
        };
        // SAFETY: the caller's promise, and the array has two elements.
        unsafe {
            (self.glGenTextures)(1, &mut texture);
            (self.glBindTexture)(TEXTURE_2D, texture);
            (self.glTexImage2D)(TEXTURE_2D, 0, internal, x, y, 0, components, component_type, initial);
            (self.glGenFramebuffers)(2, framebuffers.as_mut_ptr());
            (self.glBindFramebuffer)(texture_side, framebuffers[0]);
            (self.glFramebufferTexture)(texture_side, COLOR_ATTACHMENT, texture, 0);
            (self.glBindFramebuffer)(object_side, framebuffers[1]);
            (self.glFramebufferRenderbuffer)(object_side, COLOR_ATTACHMENT, RENDERBUFFER, name);
            (self.glBlitFramebuffer)(0, 0, x, y, 0, 0, x, y, COLOR_BUFFER_BIT, NEAREST);
            if !to_object {
                (self.glGetTexImage)(TEXTURE_2D, 0, components, component_type, host);
            }
            (self.glDeleteFramebuffers)(2, framebuffers.as_ptr());
            (self.glDeleteTextures)(1, &texture);
        }
    }
}
