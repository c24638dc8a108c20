//! Keeps host code out of device memory: while no command runs, the pages can be neither read nor written.

use std::collections::BTreeMap;
use std::ffi::{c_int, c_void};
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use warploom_runtime::{Address, Allocation};

/// Each command costs two system calls for each allocation. The fence stays open where that would take more than
/// this, and a twentieth of the program's time.
const FREE_TIME: Duration = Duration::from_millis(250);
const TIME_SHARE: u32 = 20;

pub struct Fence {
    /// Each has pages of its own.
    sizes: BTreeMap<Address, u64>,
    is_closed: bool,
    born: Instant,
    spent: Duration,
}

impl Fence {
    /// `excuse` learns of each fault's address. It gives whether it has opened the way, and the access can go ahead.
    pub fn new(excuse: fn(Address) -> bool) -> Self {
        install_handler(excuse);
        Self { sizes: BTreeMap::new(), is_closed: true, born: Instant::now(), spent: Duration::ZERO }
    }

    pub fn add(&mut self, Allocation { address, size, .. }: Allocation) {
        // SAFETY: this only asks.
        let page_bytes = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as u64;
        if address.is_multiple_of(page_bytes) {
            self.sizes.insert(address, size.next_multiple_of(page_bytes));
            if self.is_closed {
                set_access(address, size, false);
            }
        }
    }

    pub fn remove(&mut self, address: Address) {
        if let Some(size) = self.sizes.remove(&address) {
            set_access(address, size, true);
        }
    }

    /// Opens the allocation whose pages hold `address`, until the fence next closes. Gives its start.
    pub fn let_through(&self, address: Address) -> Option<Address> {
        let (&start, &size) = self.sizes.range(..=address).next_back()?;
        (address - start < size && set_access(start, size, true)).then_some(start)
    }

    pub fn open(&mut self) {
        self.turn(false);
    }

    pub fn close(&mut self) {
        if self.spent < FREE_TIME + self.born.elapsed() / TIME_SHARE {
            self.turn(true);
        }
    }

    fn turn(&mut self, closed: bool) {
        if std::mem::replace(&mut self.is_closed, closed) != closed {
            let start = Instant::now();
            self.sizes.iter().for_each(|(&address, &size)| _ = set_access(address, size, !closed));
            self.spent += start.elapsed();
        }
    }
}

fn set_access(address: Address, size: u64, is_allowed: bool) -> bool {
    let protection = if is_allowed { libc::PROT_READ | libc::PROT_WRITE } else { libc::PROT_NONE };
    // SAFETY: the pages hold one live allocation, and the handler opens them for whoever still comes.
    unsafe { libc::mprotect(address as *mut c_void, size as usize, protection) == 0 }
}

struct Handler {
    excuse: fn(Address) -> bool,
    previous: libc::sigaction,
}

static HANDLER: OnceLock<Handler> = OnceLock::new();

fn install_handler(excuse: fn(Address) -> bool) {
    // SAFETY: zeros are a valid `sigaction`, and `handle` has the type that `SA_SIGINFO` asks for.
    unsafe {
        let mut previous = std::mem::zeroed();
        libc::sigaction(libc::SIGSEGV, std::ptr::null(), &mut previous);
        if HANDLER.set(Handler { excuse, previous }).is_ok() {
            let sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | previous.sa_flags & libc::SA_NODEFER;
            let ours = libc::sigaction { sa_sigaction: handle as *const () as usize, sa_flags, ..previous };
            libc::sigaction(libc::SIGSEGV, &ours, std::ptr::null_mut());
        }
    }
}

unsafe extern "C" fn handle(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    /// The page is mapped, but forbids the access.
    const SEGV_ACCERR: c_int = 2;
    let Some(Handler { excuse, previous }) = HANDLER.get() else { return };
    // SAFETY: the system passes valid records, and that of a fault has an address.
    unsafe {
        let errno = *libc::__errno_location();
        if (*info).si_code != SEGV_ACCERR || !excuse((*info).si_addr() as Address) {
            warploom_runtime::pass_signal_on(previous, signal, info, context);
        }
        *libc::__errno_location() = errno;
    }
}
