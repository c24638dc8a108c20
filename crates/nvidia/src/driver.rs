//! The functions of NVIDIA's driver API that Warploom calls.
//!
//! A function is `unsafe` here if it goes through an address or ends the life of a handle. The others take handles
//! that are live because nobody has ended them.

#![allow(non_snake_case, clippy::too_many_arguments)]

use std::ffi::{CStr, c_char, c_void};
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use libloading::os::unix::Library;
use warploom_runtime::{Address, DeviceInfo, DeviceKind, Error, Result};

use crate::library;
use crate::session::Session;

/// The first that compiles the PTX which Warploom makes.
const OLDEST_VERSION: i32 = 12000;

/// The `CUdevice` that stands for the host.
const THE_HOST: i32 = -1;

pub const SUCCESS: i32 = 0;
const INVALID_VALUE: i32 = 1;
const OUT_OF_MEMORY: i32 = 2;
const NOT_INITIALISED: i32 = 3;
const NO_DEVICE: i32 = 100;
pub const NOT_FOUND: i32 = 500;
pub const NOT_READY: i32 = 600;

macro_rules! handles {
    ($($name:ident),*) => {
        $(#[derive(Clone, Copy, Default, PartialEq, Eq)] #[repr(transparent)] pub struct $name(pub usize);)*
    };
}
handles!(CUcontext, CUmodule, CUfunction, CUstream, CUevent);

pub type StreamCallback = unsafe extern "C" fn(stream: CUstream, status: i32, data: *mut c_void);

/// A `CUDA_MEMCPY2D`.
#[repr(C)]
pub struct Copy2d {
    pub from: Rows,
    pub to: Rows,
    pub width: u64,
    pub height: u64,
}

/// One end of a [`Copy2d`].
#[repr(C)]
pub struct Rows {
    origin: [u64; 2],
    memory_type: u32,
    host: Address,
    address: Address,
    array: usize,
    pitch: u64,
}

impl Rows {
    pub fn new(address: Address, pitch: u64) -> Self {
        const ANY_MEMORY: u32 = 4;
        Self { origin: [0; 2], memory_type: ANY_MEMORY, host: 0, address, array: 0, pitch }
    }
}

/// Makes the table, and for each row a method of [`Driver`] or of [`Session`] that returns a `Result`.
macro_rules! functions {
    ($(impl $owner:ident { $($safety:ident fn $name:ident($($parameter:ident: $type:ty),*);)* })*) => {
        pub struct Driver {
            $($($name: unsafe extern "C" fn($($type),*) -> i32,)*)*
            cuGetErrorName: unsafe extern "C" fn(i32, &mut *const c_char) -> i32,
            _library: Library,
            path: PathBuf,
            /// The process that started it.
            process: u32,
            /// Takes its place in a forked child.
            heir: OnceLock<Result<Arc<Driver>>>,
        }

        impl Driver {
            fn bind(library: Library, path: PathBuf) -> Result<Self, libloading::Error> {
                // SAFETY: the types are those of the driver API's reference, and the table keeps the library loaded.
                unsafe {
                    Ok(Self {
                        $($($name: *library.get(stringify!($name))?,)*)*
                        cuGetErrorName: *library.get("cuGetErrorName")?,
                        _library: library,
                        path,
                        process: std::process::id(),
                        heir: OnceLock::new(),
                    })
                }
            }
        }

        $(impl $owner {
            $(functions!(@method $safety $name($($parameter: $type),*));)*
        })*
    };
    (@method safe $($row:tt)*) => { functions!(@define [] $($row)*); };
    (@method unsafe $($row:tt)*) => { functions!(@define [unsafe] $($row)*); };
    (@define [$($unsafe:ident)?] $name:ident($($parameter:ident: $type:ty),*)) => {
        pub $($unsafe)? fn $name(&self, $($parameter: $type),*) -> Result<()> {
            // SAFETY: see the head of this file.
            self.call(|driver| unsafe { (driver.$name)($($parameter),*) })
        }
    };
}

functions! {
    impl Driver {
        safe fn cuInit(flags: u32);
        safe fn cuDriverGetVersion(version: &mut i32);
        safe fn cuDeviceGetCount(count: &mut i32);
        safe fn cuDeviceGet(device: &mut i32, ordinal: i32);
        unsafe fn cuDeviceGetName(name: *mut u8, length: i32, device: i32);
        safe fn cuDeviceGetUuid(uuid: &mut [u8; 16], device: i32);
        safe fn cuDeviceTotalMem_v2(bytes: &mut u64, device: i32);
        safe fn cuDeviceGetAttribute(value: &mut u32, attribute: u32, device: i32);
        safe fn cuDeviceCanAccessPeer(can: &mut i32, device: i32, peer: i32);
        safe fn cuDevicePrimaryCtxRetain(context: &mut CUcontext, device: i32);
        unsafe fn cuDevicePrimaryCtxReset_v2(device: i32);
        safe fn cuCtxSetCurrent(context: CUcontext);
    }
    impl Session {
        safe fn cuCtxSynchronize();
        safe fn cuCtxGetLimit(value: &mut u64, limit: u32);
        safe fn cuCtxSetLimit(limit: u32, value: u64);
        safe fn cuCtxEnablePeerAccess(peer: CUcontext, flags: u32);
        safe fn cuCtxDisablePeerAccess(peer: CUcontext);

        safe fn cuMemGetInfo_v2(free: &mut u64, total: &mut u64);
        safe fn cuMemAlloc_v2(address: &mut Address, size: u64);
        safe fn cuMemAllocManaged(address: &mut Address, size: u64, flags: u32);
        safe fn cuMemHostAlloc(address: &mut Address, size: u64, flags: u32);
        unsafe fn cuMemFree_v2(address: Address);
        unsafe fn cuMemFreeHost(address: Address);
        safe fn cuMemHostRegister_v2(address: Address, size: u64, flags: u32);
        safe fn cuMemHostUnregister(address: Address);
        safe fn cuMemAdvise(address: Address, size: u64, advice: u32, device: i32);
        safe fn cuMemPrefetchAsync(address: Address, size: u64, device: i32, stream: CUstream);
        unsafe fn cuMemcpyAsync(to: Address, from: Address, size: u64, stream: CUstream);
        unsafe fn cuMemcpy2DAsync_v2(copy: &Copy2d, stream: CUstream);
        unsafe fn cuMemsetD8Async(to: Address, value: u8, count: u64, stream: CUstream);
        unsafe fn cuMemsetD2D8Async(to: Address, pitch: u64, value: u8, width: u64, height: u64, stream: CUstream);
        unsafe fn cuMemsetD32Async(to: Address, value: u32, count: u64, stream: CUstream);
        unsafe fn cuMemsetD2D32Async(to: Address, pitch: u64, value: u32, width: u64, height: u64, stream: CUstream);

        unsafe fn cuModuleLoadDataEx(module: &mut CUmodule, ptx: *const c_char, count: u32, options: *const u32,
                                     values: *mut usize);
        unsafe fn cuModuleUnload(module: CUmodule);
        unsafe fn cuModuleGetFunction(function: &mut CUfunction, module: CUmodule, name: *const c_char);
        unsafe fn cuModuleGetGlobal_v2(address: &mut Address, size: &mut u64, module: CUmodule, name: *const c_char);
        safe fn cuFuncGetAttribute(value: &mut u32, attribute: u32, function: CUfunction);
        safe fn cuFuncSetAttribute(function: CUfunction, attribute: u32, value: u32);
        unsafe fn cuLaunchKernel(function: CUfunction, grid_x: u32, grid_y: u32, grid_z: u32, block_x: u32,
                                 block_y: u32, block_z: u32, shared_bytes: u32, stream: CUstream,
                                 arguments: *const *const u8, extra: *const usize);

        safe fn cuStreamCreate(stream: &mut CUstream, flags: u32);
        unsafe fn cuStreamDestroy_v2(stream: CUstream);
        safe fn cuStreamQuery(stream: CUstream);
        safe fn cuStreamSynchronize(stream: CUstream);
        safe fn cuStreamWaitEvent(stream: CUstream, event: CUevent, flags: u32);
        unsafe fn cuStreamAddCallback(stream: CUstream, callback: StreamCallback, data: *mut c_void, flags: u32);

        safe fn cuEventCreate(event: &mut CUevent, flags: u32);
        unsafe fn cuEventDestroy_v2(event: CUevent);
        safe fn cuEventRecord(event: CUevent, stream: CUstream);
        safe fn cuEventQuery(event: CUevent);
        safe fn cuEventSynchronize(event: CUevent);
        safe fn cuEventElapsedTime(milliseconds: &mut f32, start: CUevent, end: CUevent);
    }
}

impl Driver {
    /// The first installed driver that starts. The error says what is missing.
    pub fn open() -> Result<Self, String> {
        let mut outcome = Err("NVIDIA's driver is not installed".to_owned());
        for (library, path) in library::candidates() {
            outcome = Self::start(library, path);
            if outcome.is_ok() {
                break;
            }
        }
        outcome
    }

    /// A forked child cannot use the driver that its parent has started, so it starts another.
    pub fn for_this_process(self: &Arc<Self>) -> Result<Arc<Self>> {
        if self.process == std::process::id() {
            return Ok(self.clone());
        }
        let heir = self.heir.get_or_init(|| {
            let started = library::load_again(&self.path).and_then(|library| Self::start(library, self.path.clone()));
            started.map(Arc::new).map_err(|why| Error::Unavailable(format!("a forked child cannot use the GPU: {why}")))
        });
        heir.clone()?.for_this_process()
    }

    fn start(library: Library, path: PathBuf) -> Result<Self, String> {
        const TOO_OLD: &str = "NVIDIA's driver is too old; version 525 (CUDA 12.0) or newer is needed";
        let driver = Self::bind(library, path).or(Err(TOO_OLD))?;
        let mut version = 0;
        match driver.cuInit(0).and_then(|()| driver.cuDriverGetVersion(&mut version)) {
            Ok(()) if version >= OLDEST_VERSION => Ok(driver),
            Ok(()) => Err(TOO_OLD.into()),
            Err(Error::Driver { code: NO_DEVICE, .. }) => Err("NVIDIA's driver finds no GPU".into()),
            Err(error) => Err(error.to_string()),
        }
    }

    /// The `CUdevice` of one of the driver's GPUs, or else that of the host.
    pub fn number_of(&self, processor: Option<&DeviceInfo>) -> Result<i32> {
        let Some(gpu) = processor.filter(|info| info.kind == DeviceKind::Gpu) else { return Ok(THE_HOST) };
        for ordinal in 0..output(|count| self.cuDeviceGetCount(count))? {
            let device = output(|device| self.cuDeviceGet(device, ordinal))?;
            if output(|uuid| self.cuDeviceGetUuid(uuid, device))? == gpu.uuid {
                return Ok(device);
            }
        }
        Ok(THE_HOST)
    }

    fn call(&self, function: impl FnOnce(&Self) -> i32) -> Result<()> {
        self.result(function(self))
    }

    pub fn result(&self, code: i32) -> Result<()> {
        match code {
            SUCCESS => Ok(()),
            INVALID_VALUE => Err(Error::InvalidValue("the driver refused an argument".into())),
            OUT_OF_MEMORY => Err(Error::OutOfMemory),
            NOT_INITIALISED if self.process != std::process::id() => {
                Err(Error::Unavailable("a forked child cannot use a GPU that its parent has used".into()))
            }
            _ => Err(Error::Driver { code, name: self.error_name(code) }),
        }
    }

    fn error_name(&self, code: i32) -> String {
        let mut name = std::ptr::null();
        // SAFETY: on success the driver gives a static C string.
        unsafe {
            let known = (self.cuGetErrorName)(code, &mut name) == SUCCESS;
            if known { CStr::from_ptr(name) } else { c"an unknown error" }.to_string_lossy().into_owned()
        }
    }
}

/// The value that a function of the driver writes through a pointer.
pub fn output<T: Default>(function: impl FnOnce(&mut T) -> Result<()>) -> Result<T> {
    let mut value = T::default();
    function(&mut value).map(|()| value)
}

/// The driver refuses hints about some memory that counts as managed here, and on some systems all of them.
pub fn as_hint(outcome: Result<()>) -> Result<()> {
    outcome.or_else(|error| if let Error::Fault(_) = error { Err(error) } else { Ok(()) })
}
