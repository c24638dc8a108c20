//! Reads and writes objects of the calling thread's OpenGL context, by OpenGL 4.5's functions that need no binding.

use std::ffi::{CStr, c_char, c_void};

use warploom_runtime::report;

use crate::error::*;
use crate::textures::{FLOAT, Format, SIGNED, UNSIGNED};

const MAJOR_VERSION: u32 = 0x821b;
const MINOR_VERSION: u32 = 0x821c;
const BUFFER_SIZE: u32 = 0x8764;
const TEXTURE_SIDES: [u32; 2] = [0x1000, 0x1001];
const TEXTURE_CHANNEL_BITS: [u32; 4] = [0x805c, 0x805d, 0x805e, 0x805f];
const TEXTURE_RED_TYPE: u32 = 0x8c10;
const TYPE_INT: u32 = 0x1404;
const TYPE_UNSIGNED_INT: u32 = 0x1405;
const TYPE_FLOAT: u32 = 0x1406;
const TYPE_HALF: u32 = 0x140b;
const TYPE_SIGNED_NORMALIZED: u32 = 0x8f9c;
/// Signed and unsigned types of 1, 2 and 4 bytes follow it in turn.
const TYPE_BYTE: u32 = 0x1400;
/// For 1, 2 and 4 channels: the layout of real numbers, and that of integers.
const LAYOUTS: [[u32; 2]; 3] = [[0x1903, 0x8d94], [0x8227, 0x8228], [0x1908, 0x8d99]];
/// The buffers that pixels go to and come from in place of the host's memory: each target, and its query.
const PIXEL_BUFFERS: [(u32, u32); 2] = [(0x88eb, 0x88ed), (0x88ec, 0x88ef)];
/// The settings for tight rows, in both directions: byte swapping, row length, skipped rows and pixels, alignment.
#[rustfmt::skip]
const TIGHT_ROWS: [(u32, i32); 10] = [
    (0x0d00, 0), (0x0d02, 0), (0x0d03, 0), (0x0d04, 0), (0x0d05, 1),
    (0x0cf0, 0), (0x0cf2, 0), (0x0cf3, 0), (0x0cf4, 0), (0x0cf5, 1),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum GlObject {
    Buffer(u32),
    /// Its first level, in two dimensions.
    Texture(u32),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shape {
    Buffer { bytes: u64 },
    Image { extent: [u64; 3], format: Format, layout: u32, channel_type: u32 },
}

impl Shape {
    pub fn bytes(self) -> u64 {
        match self {
            Self::Buffer { bytes } => bytes,
            Self::Image { extent: [width, height, _], format, .. } => {
                width * height * format.texel_bytes().unwrap_or(0)
            }
        }
    }
}

macro_rules! functions {
    ($($safety:ident fn $name:ident($($type:ty),*) $(-> $result:ty)?;)*) => {
        pub struct Gl {
            $($name: functions!(@type $safety ($($type),*) $(-> $result)?),)*
        }

        impl Gl {
            fn load() -> Option<Self> {
                Some(Self {$($name: {
                    let address = find(CStr::from_bytes_with_nul(concat!(stringify!($name), "\0").as_bytes()).ok()?)?;
                    // SAFETY: OpenGL specifies this type for the function.
                    unsafe { std::mem::transmute::<*mut c_void, functions!(@type $safety ($($type),*) $(-> $result)?)>(address) }
                },)*})
            }
        }
    };
    (@type safe $($signature:tt)*) => { extern "C" fn $($signature)* };
    (@type unsafe $($signature:tt)*) => { unsafe extern "C" fn $($signature)* };
}

functions! {
    safe fn glGetIntegerv(u32, &mut i32);
    safe fn glPixelStorei(u32, i32);
    safe fn glBindBuffer(u32, i32);
    safe fn glIsBuffer(u32) -> u8;
    safe fn glIsTexture(u32) -> u8;
    safe fn glGetNamedBufferParameteri64v(u32, u32, &mut u64);
    safe fn glGetTextureLevelParameteriv(u32, i32, u32, &mut u32);
    unsafe fn glGetNamedBufferSubData(u32, u64, u64, *mut u8);
    unsafe fn glNamedBufferSubData(u32, u64, u64, *const u8);
    unsafe fn glGetTextureImage(u32, i32, u32, u32, i32, *mut u8);
    unsafe fn glTextureSubImage2D(u32, i32, i32, i32, i32, i32, u32, u32, *const u8);
}

/// Asks whichever window system's library the program has loaded.
fn find(name: &CStr) -> Option<*mut c_void> {
    let finders = [(c"libGL.so.1", c"glXGetProcAddressARB"), (c"libEGL.so.1", c"eglGetProcAddress")];
    // SAFETY: the names are C strings, and both functions have this type.
    finders.into_iter().find_map(|(library, finder)| unsafe {
        let library = libc::dlopen(library.as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        let finder = (!library.is_null()).then(|| libc::dlsym(library, finder.as_ptr()))?;
        let finder =
            std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(*const c_char) -> *mut c_void>>(finder)?;
        Some(finder(name.as_ptr())).filter(|address| !address.is_null())
    })
}

impl Gl {
    pub fn current() -> Result<Self> {
        Self::load().filter(|gl| [MAJOR_VERSION, MINOR_VERSION].map(|name| gl.setting(name)) >= [4, 5]).ok_or_else(
            || {
                report("sharing with OpenGL needs a context of version 4.5 that is current on the calling thread");
                cudaErrorInvalidGraphicsContext
            },
        )
    }

    fn setting(&self, name: u32) -> i32 {
        let mut value = 0;
        (self.glGetIntegerv)(name, &mut value);
        value
    }

    pub fn shape(&self, object: GlObject) -> Result<Shape> {
        match object {
            GlObject::Buffer(name) if (self.glIsBuffer)(name) != 0 => {
                let mut bytes = 0;
                (self.glGetNamedBufferParameteri64v)(name, BUFFER_SIZE, &mut bytes);
                Ok(Shape::Buffer { bytes })
            }
            GlObject::Texture(name) if (self.glIsTexture)(name) != 0 => self.image_shape(name),
            _ => Err(cudaErrorInvalidResourceHandle),
        }
    }

    fn image_shape(&self, texture: u32) -> Result<Shape> {
        let ask = |name| {
            let mut value = 0;
            (self.glGetTextureLevelParameteriv)(texture, 0, name, &mut value);
            value
        };
        let ([width, height], stored_type) = (TEXTURE_SIDES.map(ask), ask(TEXTURE_RED_TYPE));
        let kind = match stored_type {
            TYPE_FLOAT => FLOAT,
            TYPE_INT | TYPE_SIGNED_NORMALIZED => SIGNED,
            _ => UNSIGNED,
        };
        let format = Format { bits: TEXTURE_CHANNEL_BITS.map(ask), kind };
        format.texel_bytes().or(Err(cudaErrorInvalidValue))?;
        let channel_type = match (kind, format.channel_bytes()) {
            (FLOAT, 2) => TYPE_HALF,
            (FLOAT, _) => TYPE_FLOAT,
            (_, bytes) => TYPE_BYTE + 2 * bytes.ilog2() + u32::from(kind == UNSIGNED),
        };
        let is_integer = matches!(stored_type, TYPE_INT | TYPE_UNSIGNED_INT);
        let layout = LAYOUTS[format.channels().ilog2() as usize][usize::from(is_integer)];
        Ok(Shape::Image { extent: [width.into(), height.into(), 0], format, layout, channel_type })
    }

    pub fn read(&self, object: GlObject, shape: Shape) -> Result<Vec<u8>> {
        let (GlObject::Buffer(name) | GlObject::Texture(name), mut bytes) = (object, vec![0; shape.bytes() as usize]);
        let (room, to) = (bytes.len().try_into().unwrap_or(i32::MAX), bytes.as_mut_ptr());
        // SAFETY: the vector has the object's size.
        self.with_tight_rows(object, shape, || unsafe {
            match shape {
                Shape::Buffer { bytes } => (self.glGetNamedBufferSubData)(name, 0, bytes, to),
                Shape::Image { layout, channel_type, .. } => {
                    (self.glGetTextureImage)(name, 0, layout, channel_type, room, to)
                }
            }
        })?;
        Ok(bytes)
    }

    pub fn write(&self, object: GlObject, shape: Shape, bytes: &[u8]) -> Result {
        let (GlObject::Buffer(name) | GlObject::Texture(name), from) = (object, bytes.as_ptr());
        require(bytes.len() as u64 == shape.bytes())?;
        // SAFETY: the slice has the object's size.
        self.with_tight_rows(object, shape, || unsafe {
            match shape {
                Shape::Buffer { bytes } => (self.glNamedBufferSubData)(name, 0, bytes, from),
                Shape::Image { extent: [width, height, _], layout, channel_type, .. } => {
                    (self.glTextureSubImage2D)(name, 0, 0, 0, width as i32, height as i32, layout, channel_type, from);
                }
            }
        })
    }

    /// Leaves the program's settings as they were. Fails if the object no longer has the shape.
    fn with_tight_rows(&self, object: GlObject, shape: Shape, transfer: impl FnOnce()) -> Result {
        if self.shape(object) != Ok(shape) {
            report("a registered OpenGL object has been deleted or resized; register it again");
            return Err(cudaErrorInvalidResourceHandle);
        }
        let apply = |buffers: [(u32, i32); 2], settings: [(u32, i32); 10]| {
            buffers.into_iter().for_each(|(target, buffer)| (self.glBindBuffer)(target, buffer));
            settings.into_iter().for_each(|(name, value)| (self.glPixelStorei)(name, value));
        };
        let buffers = PIXEL_BUFFERS.map(|(target, query)| (target, self.setting(query)));
        let settings = TIGHT_ROWS.map(|(name, _)| (name, self.setting(name)));
        apply(PIXEL_BUFFERS.map(|(target, _)| (target, 0)), TIGHT_ROWS);
        transfer();
        apply(buffers, settings);
        Ok(())
    }
}
