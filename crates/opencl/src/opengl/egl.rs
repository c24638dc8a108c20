//! The driver's context under EGL, which checks every handle that it is given.

use std::ffi::{CStr, c_char, c_void};

use super::functions::{function_table, symbols_of};
use super::{Handles, JoinError, Window};

const OPENGL_API: u32 = 0x30a2;
const CONTEXT_CLIENT_TYPE: i32 = 0x3097;
const CONTEXT_MAJOR_VERSION: i32 = 0x3098;
const CONTEXT_MINOR_VERSION: i32 = 0x30fb;
const END: i32 = 0x3038;
/// Stands for no configuration, no surface and no context.
const NONE: usize = 0;

function_table!(Egl {
    fn eglGetProcAddress(*const c_char) -> *const c_void;
    fn eglGetCurrentContext() -> usize;
    fn eglQueryContext(usize, usize, i32, &mut i32) -> u32;
    fn eglBindAPI(u32) -> u32;
    fn eglCreateContext(usize, usize, usize, *const i32) -> usize;
    fn eglMakeCurrent(usize, usize, usize, usize) -> u32;
    fn eglDestroyContext(usize, usize) -> u32;
    fn eglReleaseThread() -> u32;
});

pub struct Context {
    egl: Egl,
    display: usize,
    own: usize,
}

impl Context {
    /// Makes the new context current on this thread.
    pub fn sharing(Handles { display, context, .. }: Handles) -> Result<Self, JoinError> {
        let egl = Egl::bind(symbols_of("libEGL.so.1")?)?;
        let attributes = [CONTEXT_MAJOR_VERSION, 3, CONTEXT_MINOR_VERSION, 2, END];
        // SAFETY: the list has its end, and EGL checks the handles.
        unsafe {
            if (egl.eglQueryContext)(display, context, CONTEXT_CLIENT_TYPE, &mut 0) == 0 {
                return Err(JoinError::NoSuchContext);
            }
            (egl.eglBindAPI)(OPENGL_API);
            let this = Self { egl, display, own: (egl.eglCreateContext)(display, NONE, context, attributes.as_ptr()) };
            if this.own == NONE || (egl.eglMakeCurrent)(display, NONE, NONE, this.own) == 0 {
                this.destroy();
                return Err(JoinError::Refused("EGL"));
            }
            Ok(this)
        }
    }
}

impl Window for Context {
    fn address_of(&self, function: &CStr) -> *const c_void {
        // SAFETY: the name has its end.
        unsafe { (self.egl.eglGetProcAddress)(function.as_ptr()) }
    }

    fn is_any_current(&self) -> bool {
        // SAFETY: the call has no condition.
        unsafe { (self.egl.eglGetCurrentContext)() != NONE }
    }

    /// A display of EGL stays valid after it has been terminated.
    fn is_display_open(&self) -> bool {
        true
    }

    fn destroy(&self) {
        // SAFETY: EGL checks the handles.
        unsafe {
            (self.egl.eglDestroyContext)(self.display, self.own);
            (self.egl.eglReleaseThread)();
        }
    }
}
