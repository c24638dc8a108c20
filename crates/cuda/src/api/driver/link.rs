//! Joins pieces of PTX into one image.

use std::ffi::{CStr, CString, c_char};

use parking_lot::Mutex;
use warploom_toolchain::link::Linked;

use super::image::{JitOptions, load, ptx_in, read};
use super::{in_context, in_context_v2};
use crate::api::prelude::*;
use crate::handles::Handles;

/// How each static library of `warploom env` begins. `libcudadevrt.a` has nothing to add.
const OWN_LIBRARY: &[u8] = b"INPUT(";

static LINKS: Handles<Mutex<Link>> = Handles::new();

#[derive(Default)]
pub struct Link {
    options: JitOptions<'static>,
    inputs: Vec<String>,
    /// The program reads it until the link is destroyed.
    output: CString,
}

impl Link {
    pub fn add(&mut self, image: &[u8]) -> Result {
        self.inputs.extend((!image.starts_with(OWN_LIBRARY)).then(|| ptx_in(image)).transpose()?);
        Ok(())
    }

    /// # Safety
    /// `image` is null, or leads to `size` bytes.
    pub unsafe fn add_bytes(&mut self, image: *const u8, size: usize) -> Result {
        require(!image.is_null())?;
        // SAFETY: the caller guarantees the bytes.
        self.add(unsafe { std::slice::from_raw_parts(image, size) })
    }

    pub fn complete(&mut self) -> Result {
        let ptx = match &self.inputs[..] {
            [only] => only.clone(),
            inputs => Linked::new(&inputs.iter().map(String::as_str).collect::<Vec<_>>()).ptx,
        };
        self.output = CString::new(ptx).or(Err(cudaErrorInvalidPtx))?;
        Ok(())
    }

    pub fn output(&self) -> &CStr {
        &self.output
    }
}

#[apply(in_context_v2)]
unsafe fn cuLinkCreate(count: u32, keys: *const u32, values: *mut usize, link: Out<Handle>) -> Result {
    // SAFETY: the program gives the options, and keeps them as long as the link if they name a log.
    let options = Some(unsafe { JitOptions::new(count, keys, values) }?).filter(JitOptions::has_logs);
    link.set_with(|| Ok(LINKS.insert(Mutex::new(Link { options: options.unwrap_or_default(), ..Link::default() }))))
}

/// A name and options follow, which change nothing.
#[apply(in_context_v2)]
unsafe fn cuLinkAddData(link: Handle, _kind: u32, image: *const u8, size: usize) -> Result {
    // SAFETY: the program gives `size` bytes.
    unsafe { LINKS.get(link)?.lock().add_bytes(image, size) }
}

#[apply(in_context_v2)]
unsafe fn cuLinkAddFile(link: Handle, _kind: u32, path: *const c_char) -> Result {
    // SAFETY: the program gives a C string.
    LINKS.get(link)?.lock().add(&unsafe { read(path) }?)
}

#[apply(in_context)]
fn cuLinkComplete(link: Handle, image: Out<*const c_char>, size: Out<usize>) -> Result {
    let link = LINKS.get(link)?;
    let link = &mut *link.lock();
    link.complete()?;
    // Only a device finds the mistakes in the inputs.
    load(&link.output.to_string_lossy(), std::mem::take(&mut link.options))?;
    size.offer(link.output.count_bytes() + 1);
    image.set(link.output.as_ptr())
}

#[apply(in_context)]
fn cuLinkDestroy(link: Handle) -> Result {
    LINKS.remove(link).map(drop)
}
