//! Tables of the functions that are found at run time.

use std::ffi::{CStr, c_void};
use std::mem::ManuallyDrop;

use libloading::Library;

use super::JoinError;

/// Declares a struct of function pointers, and `bind`, which looks each up by its name.
macro_rules! function_table {
    ($table:ident { $(fn $name:ident($($parameter:ty),*) $(-> $result:ty)?;)* }) => {
        #[allow(non_snake_case)]
        #[derive(Clone, Copy)]
        pub struct $table {
            $(pub(super) $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)*
        }

        impl $table {
            pub(super) fn bind(find: impl Fn(&std::ffi::CStr) -> *const c_void) -> Result<Self, JoinError> {
                let address = |name: &'static str| {
                    let address = find(&std::ffi::CString::new(name).unwrap_or_default());
                    if address.is_null() { Err(JoinError::Missing(name)) } else { Ok(address) }
                };
                Ok(Self {
                    // SAFETY: the table has the types of the function's specification.
                    $($name: unsafe {
                        std::mem::transmute::<*const c_void, unsafe extern "C" fn($($parameter),*) $(-> $result)?>(
                            address(stringify!($name))?,
                        )
                    },)*
                })
            }
        }
    };
}
pub(super) use function_table;

/// Gives a function that finds the symbols of a library, which then stays loaded.
pub(super) fn symbols_of(name: &str) -> Result<impl Fn(&CStr) -> *const c_void + use<>, JoinError> {
    // SAFETY: this is the system's library, which a program that has an OpenGL context has loaded already.
    let library = ManuallyDrop::new(unsafe { Library::new(name) }?);
    // SAFETY: any symbol has an address.
    Ok(move |symbol: &CStr| unsafe { library.get::<*const c_void>(symbol) }.map_or(std::ptr::null(), |found| *found))
}

function_table!(Gl {
    fn glGetError() -> u32;
    fn glFinish();
    fn glPixelStorei(u32, i32);

    fn glIsBuffer(u32) -> u8;
    fn glGenBuffers(i32, &mut u32);
    fn glDeleteBuffers(i32, &u32);
    fn glBindBuffer(u32, u32);
    fn glGetBufferParameteri64v(u32, u32, &mut i64);
    fn glGetBufferSubData(u32, isize, isize, *mut c_void);
    fn glBufferData(u32, isize, *const c_void, u32);
    fn glCopyBufferSubData(u32, u32, isize, isize, isize);

    fn glIsTexture(u32) -> u8;
    fn glGenTextures(i32, &mut u32);
    fn glDeleteTextures(i32, &u32);
    fn glBindTexture(u32, u32);
    fn glGetTexLevelParameteriv(u32, i32, u32, &mut i32);
    fn glGetTexImage(u32, i32, u32, u32, *mut c_void);
    fn glTexImage2D(u32, i32, i32, i32, i32, i32, u32, u32, *const c_void);
    fn glTexSubImage1D(u32, i32, i32, i32, u32, u32, *const c_void);
    fn glTexSubImage2D(u32, i32, i32, i32, i32, i32, u32, u32, *const c_void);
    fn glTexSubImage3D(u32, i32, i32, i32, i32, i32, i32, i32, u32, u32, *const c_void);

    fn glIsRenderbuffer(u32) -> u8;
    fn glBindRenderbuffer(u32, u32);
    fn glGetRenderbufferParameteriv(u32, u32, &mut i32);
    fn glGenFramebuffers(i32, *mut u32);
    fn glDeleteFramebuffers(i32, *const u32);
    fn glBindFramebuffer(u32, u32);
    fn glFramebufferRenderbuffer(u32, u32, u32, u32);
    fn glFramebufferTexture(u32, u32, u32, i32);
    fn glBlitFramebuffer(i32, i32, i32, i32, i32, i32, i32, i32, u32, u32);
});
