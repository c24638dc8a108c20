//! A `cublasHandle_t`, which serves as a `cublasLtHandle_t` too.

use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use warploom_cuda::library::{Context, Handle, Handles, Out};
use warploom_runtime::Address;

use super::BLAS;
use crate::entry::{Reason, Result, bad_handle, entries, give, give_with, version_part};
use crate::vendor::{self, Object};

const VERSION: [i32; 3] = [12, 0, 0];
const VERSION_NUMBER: i32 = VERSION[0] * 10_000 + VERSION[1] * 100 + VERSION[2];
/// The modes 0 to 3, with or without the flag that forbids short reductions.
const MATH_MODE_BITS: u32 = 0b1_0011;

static SESSIONS: Handles<Session> = Handles::new();

#[derive(Clone, Copy)]
pub struct Settings {
    pub stream: Handle,
    pub pointer_mode: u32,
    /// Only NVIDIA's library has a use for these.
    pub math_mode: u32,
    atomics_mode: u32,
    pub workspace: [u64; 2],
}

pub struct Session {
    pub settings: Mutex<Settings>,
    vendor: OnceLock<Option<Mutex<Object>>>,
}

impl Session {
    pub fn get(handle: Handle) -> Result<Arc<Self>> {
        SESSIONS.get(handle).map_err(|_| bad_handle("handle"))
    }

    /// Lends NVIDIA's handle, if there can be one. The GPU's context is current.
    pub fn with_vendor(&self, call: impl FnOnce(&Object) -> Result) -> Option<Result> {
        // SAFETY: both functions take only the handle.
        let create =
            || unsafe { vendor::BLAS.as_ref()?.create("cublasCreate_v2", &[], "cublasDestroy_v2".into()) }.ok();
        self.vendor.get_or_init(|| create().map(Mutex::new)).as_ref().map(|handle| call(&handle.lock()))
    }
}

fn create() -> Result<Handle> {
    Context::current().or(Err(Reason::NoDevice))?;
    let settings = Settings { stream: Handle::NULL, pointer_mode: 0, math_mode: 0, atomics_mode: 0, workspace: [0; 2] };
    Ok(SESSIONS.insert(Session { settings: settings.into(), vendor: OnceLock::new() }))
}

/// Programs rely on it to wait for the device.
fn destroy(handle: Handle) -> Result {
    SESSIONS.remove(handle).map_err(|_| bad_handle("handle"))?;
    // After a fault there is nothing to wait for.
    _ = Context::current().map(|context| context.device.synchronize());
    Ok(())
}

fn get<T>(handle: Handle, place: Out<T>, field: fn(&Settings) -> T) -> Result {
    give(place, field(&Session::get(handle)?.settings.lock()))
}

fn set(handle: Handle, change: impl FnOnce(&mut Settings)) -> Result {
    Session::get(handle).map(|session| change(&mut session.settings.lock()))
}

fn set_mode(handle: Handle, mode: u32, valid_bits: u32, field: fn(&mut Settings) -> &mut u32) -> Result {
    Reason::BadValue.unless(mode & !valid_bits == 0, || format!("there is no mode {mode}"))?;
    set(handle, |settings| *field(settings) = mode)
}

entries! {
    BLAS;
    fn cublasCreate_v2(handle: Out<Handle>) => give_with(handle, create);
    fn cublasLtCreate(handle: Out<Handle>) => give_with(handle, create);
    fn cublasDestroy_v2(handle: Handle) => destroy(handle);
    fn cublasLtDestroy(handle: Handle) => destroy(handle);
    fn cublasGetVersion_v2(_handle: Handle, version: Out<i32>) => give(version, VERSION_NUMBER);
    fn cublasGetProperty(property: u32, value: Out<i32>) => give(value, version_part(VERSION, property)?);
    fn cublasLtGetProperty(property: u32, value: Out<i32>) => give(value, version_part(VERSION, property)?);
    fn cublasSetStream_v2(handle: Handle, stream: Handle) => set(handle, |it| (it.stream, it.workspace) = (stream, [0; 2]));
    fn cublasGetStream_v2(handle: Handle, stream: Out<Handle>) => get(handle, stream, |it| it.stream);
    fn cublasSetWorkspace_v2(handle: Handle, start: Address, bytes: u64) => set(handle, |it| it.workspace = [start, bytes]);
    fn cublasSetPointerMode_v2(handle: Handle, mode: u32) => set_mode(handle, mode, 1, |it| &mut it.pointer_mode);
    fn cublasGetPointerMode_v2(handle: Handle, mode: Out<u32>) => get(handle, mode, |it| it.pointer_mode);
    fn cublasSetAtomicsMode(handle: Handle, mode: u32) => set_mode(handle, mode, 1, |it| &mut it.atomics_mode);
    fn cublasGetAtomicsMode(handle: Handle, mode: Out<u32>) => get(handle, mode, |it| it.atomics_mode);
    fn cublasSetMathMode(handle: Handle, mode: u32) => set_mode(handle, mode, MATH_MODE_BITS, |it| &mut it.math_mode);
    fn cublasGetMathMode(handle: Handle, mode: Out<u32>) => get(handle, mode, |it| it.math_mode);
}

#[unsafe(no_mangle)]
extern "C" fn cublasLtGetVersion() -> usize {
    VERSION_NUMBER as usize
}
