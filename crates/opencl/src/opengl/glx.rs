//! The driver's context under GLX. Xlib need not be thread-safe, so the display is used only while a thread of the
//! program waits for that.

use std::ffi::{CStr, c_char, c_void};

use super::functions::{function_table, symbols_of};
use super::{Handles, JoinError, Window};

const SCREEN: i32 = 0x800c;
const FBCONFIG_ID: i32 = 0x8013;
const DONT_CARE: i32 = -1;
const CONTEXT_MAJOR_VERSION: i32 = 0x2091;
const CONTEXT_MINOR_VERSION: i32 = 0x2092;
const END: i32 = 0;
const DIRECT: i32 = 1;
/// Stands for no drawable and no context.
const NONE: usize = 0;

type ErrorHandler = Option<unsafe extern "C" fn(usize, usize) -> i32>;

function_table!(Xlib {
    fn XSetErrorHandler(ErrorHandler) -> ErrorHandler;
    fn XSync(usize, i32) -> i32;
    fn XFree(*const usize) -> i32;
});

function_table!(Glx {
    fn glXGetProcAddressARB(*const c_char) -> *const c_void;
    fn glXGetCurrentContext() -> usize;
    fn glXGetCurrentDisplay() -> usize;
    fn glXQueryContext(usize, usize, i32, &mut i32) -> i32;
    fn glXChooseFBConfig(usize, i32, *const i32, &mut i32) -> *const usize;
    fn glXMakeContextCurrent(usize, usize, usize, usize) -> i32;
    fn glXDestroyContext(usize, usize);
});

function_table!(Extension {
    fn glXCreateContextAttribsARB(usize, usize, usize, i32, *const i32) -> usize;
});

pub struct Context {
    glx: Glx,
    display: usize,
    own: usize,
}

extern "C" fn ignore_error(_display: usize, _event: usize) -> i32 {
    0
}

impl Context {
    /// Makes the new context current on this thread.
    ///
    /// # Safety
    /// The display is open, and no other thread uses it during the call.
    pub unsafe fn sharing(Handles { display, context, .. }: Handles) -> Result<Self, JoinError> {
        let (xlib, glx) = (Xlib::bind(symbols_of("libX11.so.6")?)?, Glx::bind(symbols_of("libGL.so.1")?)?);
        let mut this = Self { glx, display, own: NONE };
        // SAFETY: the caller's promise. Xlib's own handler would end the program where GLX refuses something.
        unsafe {
            (xlib.XSync)(display, 0);
            let handler = (xlib.XSetErrorHandler)(Some(ignore_error));
            let opened = this.open(&xlib, context);
            (xlib.XSync)(display, 0);
            (xlib.XSetErrorHandler)(handler);
            opened.map(|()| this)
        }
    }

    /// # Safety
    /// As for [`sharing`](Self::sharing).
    unsafe fn open(&mut self, xlib: &Xlib, shared: usize) -> Result<(), JoinError> {
        let (glx, display, extension) = (self.glx, self.display, Extension::bind(|name| self.address_of(name))?);
        let (mut screen, mut id, mut count) = (0, 0, 0);
        let attributes = [CONTEXT_MAJOR_VERSION, 3, CONTEXT_MINOR_VERSION, 2, END];
        // SAFETY: the caller's promise. The lists have their ends, and `configurations` has `count` elements.
        unsafe {
            if (glx.glXQueryContext)(display, shared, SCREEN, &mut screen) != 0 {
                return Err(JoinError::NoSuchContext);
            }
            (glx.glXQueryContext)(display, shared, FBCONFIG_ID, &mut id);
            let wanted = [FBCONFIG_ID, if id > 0 { id } else { DONT_CARE }, END];
            let configurations = (glx.glXChooseFBConfig)(display, screen, wanted.as_ptr(), &mut count);
            if !configurations.is_null() && count > 0 {
                self.own = (extension.glXCreateContextAttribsARB)(
                    display,
                    *configurations,
                    shared,
                    DIRECT,
                    attributes.as_ptr(),
                );
                (xlib.XFree)(configurations);
            }
            if self.own == NONE || (glx.glXMakeContextCurrent)(display, NONE, NONE, self.own) == 0 {
                self.destroy();
                return Err(JoinError::Refused("GLX"));
            }
        }
        Ok(())
    }
}

impl Window for Context {
    fn address_of(&self, function: &CStr) -> *const c_void {
        // SAFETY: the name has its end.
        unsafe { (self.glx.glXGetProcAddressARB)(function.as_ptr()) }
    }

    fn is_any_current(&self) -> bool {
        // SAFETY: the call has no condition.
        unsafe { (self.glx.glXGetCurrentContext)() != NONE }
    }

    fn is_display_open(&self) -> bool {
        // SAFETY: the call has no condition.
        unsafe { (self.glx.glXGetCurrentDisplay)() == self.display }
    }

    fn destroy(&self) {
        // SAFETY: the display is open, and the thread that uses it waits for this.
        unsafe {
            (self.glx.glXMakeContextCurrent)(self.display, NONE, NONE, NONE);
            (self.glx.glXDestroyContext)(self.display, self.own);
        }
    }
}
