//! A GPU's context, from its first use until a reset, and the fault that may end it early.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, RwLock};
use warploom_runtime::{Address, AllocationTable, Error, Fault, FaultKind, Limit, Result, display_name, report};

use crate::driver::{CUcontext, Driver, SUCCESS, output};
use crate::ptx::Watchdog;

/// Every context can use the host memory, and kernels can.
pub const PORTABLE_AND_MAPPED: u32 = 0x03;

/// The `CUlimit`.
pub fn limit_number(limit: Limit) -> u32 {
    match limit {
        Limit::StackBytes => 0,
        Limit::PrintfBufferBytes => 1,
        Limit::HeapBytes => 2,
    }
}

pub struct Session {
    driver: Arc<Driver>,
    pub device: i32,
    timeout: Option<Duration>,
    context: OnceLock<Result<(Arc<Driver>, CUcontext)>>,
    closed: AtomicBool,
    fault: OnceLock<Error>,
    /// A word of host memory that a kernel sets before it traps for having run too long.
    timeout_flag: OnceLock<Result<Address>>,
    suspects: Mutex<Suspects>,
    pub allocations: RwLock<AllocationTable>,
}

/// The driver does not say which kernel has faulted, only that one has.
#[derive(Default)]
struct Suspects {
    last: Option<Arc<str>>,
    last_may_be_running: bool,
    others_may_be_running: bool,
}

impl Session {
    /// Costs nothing until the first call: making a context takes a large part of a second.
    pub fn new(driver: Arc<Driver>, device: i32, timeout: Option<Duration>) -> Self {
        Self {
            driver,
            device,
            timeout,
            context: OnceLock::new(),
            closed: AtomicBool::new(false),
            fault: OnceLock::new(),
            timeout_flag: OnceLock::new(),
            suspects: Mutex::default(),
            allocations: RwLock::default(),
        }
    }

    pub fn driver(&self) -> Result<Arc<Driver>> {
        self.driver.for_this_process()
    }

    /// Fails if another process has the GPU to itself, or if a kernel of this one has ever faulted.
    fn open(&self) -> Result<(Arc<Driver>, CUcontext)> {
        let driver = self.driver()?;
        let context = output(|context| driver.cuDevicePrimaryCtxRetain(context, self.device));
        context.map(|context| (driver, context)).map_err(|error| match error {
            Error::OutOfMemory => {
                // The program has asked for nothing yet, so the code alone would mislead.
                report("the GPU has too little free memory to start on; other processes may be using it");
                error
            }
            _ => Error::Unavailable(format!("the GPU cannot be used: {error}")),
        })
    }

    /// Ends the context with all that it holds, and gives the session that follows.
    pub fn close(&self) -> Result<Self> {
        self.closed.store(true, Ordering::Release);
        // SAFETY: a closed session passes no more handles to the driver.
        unsafe { self.driver()?.cuDevicePrimaryCtxReset_v2(self.device) }?;
        Ok(Self::new(self.driver.clone(), self.device, self.timeout))
    }

    pub fn make_current(&self) -> Result<&Driver> {
        if self.closed.load(Ordering::Acquire) {
            return Err(Error::Unavailable("the GPU has been reset".into()));
        }
        let (driver, context) = self.context.get_or_init(|| self.open()).as_ref().map_err(Error::clone)?;
        driver.cuCtxSetCurrent(*context).map(|()| &**driver)
    }

    /// Calls the driver with this context current.
    pub fn call(&self, function: impl FnOnce(&Driver) -> i32) -> Result<()> {
        let driver = self.make_current()?;
        match function(driver) {
            SUCCESS => Ok(()),
            code => self.note_failure(code).map_or_else(|| driver.result(code), Err),
        }
    }

    pub fn fault(&self) -> Option<Error> {
        self.fault.get().cloned()
    }

    /// Gives the sticky fault if `code` tells of one. Does not call the driver, so a stream's callback may use it.
    pub fn note_failure(&self, code: i32) -> Option<Error> {
        let (kind, cause) = match code {
            700 | 717 => (FaultKind::IllegalAddress, "illegal memory access"),
            702 => (FaultKind::Timeout, "the display's watchdog ended it"),
            710 => (FaultKind::Assert, "an assertion failed"),
            714 => (FaultKind::StackOverflow, "stack overflow"),
            715 | 718 => (FaultKind::IllegalInstruction, "illegal instruction"),
            716 => (FaultKind::MisalignedAddress, "misaligned memory access"),
            719 if self.has_timed_out() => (FaultKind::Timeout, "it ran past the timeout"),
            719 => (FaultKind::Trap, "trap"),
            _ => return None,
        };
        Some(self.fault.get_or_init(|| self.blame(kind, cause)).clone())
    }

    fn blame(&self, kind: FaultKind, cause: &str) -> Error {
        let suspects = self.suspects.lock();
        let doubt = if suspects.others_may_be_running { " (or a kernel launched before it did)" } else { "" };
        let kernel = suspects.last.as_deref().map(display_name).unwrap_or_default();
        let fault = Fault { kind, kernel, cause: format!("{cause}{doubt}") };
        report(&fault);
        fault.into()
    }

    pub fn note_launch(&self, kernel: &Arc<str>) {
        let suspects = &mut *self.suspects.lock();
        let before = suspects.last.replace(kernel.clone());
        suspects.others_may_be_running |= suspects.last_may_be_running && before != suspects.last;
        suspects.last_may_be_running = true;
    }

    pub fn note_idle(&self) {
        let suspects = &mut *self.suspects.lock();
        (suspects.last_may_be_running, suspects.others_may_be_running) = (false, false);
    }

    pub fn watchdog(&self) -> Result<Option<Watchdog>> {
        let Some(limit) = self.timeout else { return Ok(None) };
        let flag = self.timeout_flag.get_or_init(|| {
            let flag = output(|address| self.cuMemHostAlloc(address, 4, PORTABLE_AND_MAPPED))?;
            // SAFETY: the word has just been allocated.
            unsafe { (flag as *mut u32).write_volatile(0) };
            Ok(flag)
        });
        Ok(Some(Watchdog { limit, flag: flag.clone()? }))
    }

    fn has_timed_out(&self) -> bool {
        // SAFETY: the word lives as long as the context.
        matches!(self.timeout_flag.get(), Some(&Ok(flag)) if unsafe { (flag as *const u32).read_volatile() } != 0)
    }
}
