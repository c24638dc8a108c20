//! What modules and links are made from, and their logs. An image is PTX text, even as a cubin or a fatbin.

use std::ffi::{OsStr, c_char};
use std::os::unix::ffi::OsStrExt;
use std::sync::Arc;

use warploom_runtime::{Error, Module, ModuleSource, report};
use warploom_toolchain::program::texture_instructions::in_software;

use super::{text, write_text};
use crate::api::prelude::*;

/// How a cubin, a fatbin and an archive begin.
const MACHINE_CODE: [&[u8]; 3] = [b"\x7fELF", b"\x50\xed\x55\xba", b"!<arch>"];

/// The keys and values of `CUjit_option`. Only those about logs have an effect.
#[derive(Default)]
pub struct JitOptions<'a>(&'a [u32], &'a mut [usize]);

impl JitOptions<'_> {
    const INFO_LOG: u32 = 3;
    const ERROR_LOG: u32 = 5;

    /// # Safety
    /// Both arrays have `count` entries, and each log has the room that the options state.
    pub unsafe fn new(count: u32, keys: *const u32, values: *mut usize) -> Result<Self> {
        if count == 0 {
            return Ok(Self::default());
        }
        require(!keys.is_null() && !values.is_null())?;
        // SAFETY: the caller guarantees the arrays.
        let options = unsafe {
            Self(
                std::slice::from_raw_parts(keys, count as usize),
                std::slice::from_raw_parts_mut(values, count as usize),
            )
        };
        [Self::INFO_LOG, Self::ERROR_LOG].into_iter().for_each(|key| options.clear_log(key));
        Ok(options)
    }

    /// Where a log's buffer and its size are among the options. The key of the size follows that of the buffer.
    fn log(&self, key: u32) -> Option<(usize, usize)> {
        let find = |key| self.0.iter().position(|&other| other == key);
        find(key).filter(|&buffer| self.1[buffer] != 0).zip(find(key + 1))
    }

    /// Gives the length of what fits.
    fn write_log(&self, (buffer, size): (usize, usize), log: &str) -> usize {
        // SAFETY: the maker of `self` guarantees the room.
        unsafe { write_text(self.1[buffer] as *mut u8, self.1[size] as u32 as usize, log) }.saturating_sub(1)
    }

    fn clear_log(&self, key: u32) {
        self.log(key).into_iter().for_each(|log| _ = self.write_log(log, ""));
    }

    /// Writes the logs for the last time, and turns their sizes into lengths.
    fn finish(self, error: Option<&Error>) {
        let complaint = if let Some(Error::InvalidModule(log)) = error { log } else { "" };
        for (key, text) in [(Self::INFO_LOG, ""), (Self::ERROR_LOG, complaint)] {
            match self.log(key) {
                Some(log) => self.1[log.1] = self.write_log(log, text),
                None => error.filter(|_| !text.is_empty()).into_iter().for_each(report),
            }
        }
    }

    pub fn has_logs(&self) -> bool {
        self.log(Self::INFO_LOG).or(self.log(Self::ERROR_LOG)).is_some()
    }
}

/// Loads PTX from any compiler on the current device.
pub fn load(ptx: &str, options: JitOptions) -> Result<(ModuleSource, Arc<dyn Module>)> {
    let source = ModuleSource::new(in_software(ptx));
    let loaded = Context::current()?.device.load_module(source.clone());
    options.finish(loaded.as_ref().err());
    Ok((source, loaded?))
}

pub fn ptx_in(image: &[u8]) -> Result<String> {
    if MACHINE_CODE.iter().any(|magic| image.starts_with(magic)) {
        report("a module holds machine code; give its PTX, or build it again with `warploom cc -ptx`");
        return Err(cudaErrorNoKernelImageForDevice);
    }
    Ok(String::from_utf8_lossy(image).trim_end_matches('\0').to_owned())
}

/// # Safety
/// `path` is null or a C string.
pub unsafe fn read(path: *const c_char) -> Result<Vec<u8>> {
    // SAFETY: the caller guarantees the string.
    std::fs::read(OsStr::from_bytes(unsafe { text(path) }?.to_bytes())).or(Err(cudaErrorFileNotFound))
}
