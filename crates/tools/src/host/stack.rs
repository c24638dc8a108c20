//! The program's calls in progress.

use std::ffi::{CStr, OsStr, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use warploom_report::check::{Frame, Stack};

/// Enough to reach the user's code through Warploom and a library such as Thrust.
const MOST_FRAMES: usize = 48;

/// Addresses of instructions, innermost first. They are cheap to take, and few are ever looked at.
#[derive(Clone, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Trace(Box<[usize]>);

impl Trace {
    pub fn of_call() -> Self {
        // The call itself lies just before the address that it returns to.
        Self(return_addresses().iter().map(|address| address.saturating_sub(1)).collect())
    }

    /// For a signal handler: what the signal interrupted, unless that is Warploom's own work.
    pub fn of_fault() -> Option<Self> {
        let mut frames = return_addresses().into_iter().skip_while(|&address| is_own(address));
        // The first is where the handler returns to, and the second is the very instruction.
        let instruction = frames.nth(1)?;
        let trace: Box<[_]> =
            [instruction].into_iter().chain(frames.map(|address| address.saturating_sub(1))).collect();
        (!trace.iter().copied().any(is_own)).then_some(Self(trace))
    }

    /// The library that has called Warploom. The executable has an empty name.
    pub fn caller(&self) -> Option<PathBuf> {
        Some(Object::around(self.0.iter().copied().find(|&address| !is_own(address))?)?.name)
    }

    /// The part outside of Warploom, in terms that another process understands.
    pub fn stack(&self) -> Stack {
        let frame = |&address: &usize| {
            let Object { base, name } = Object::around(address).filter(|_| !is_own(address))?;
            let path = if name.as_os_str().is_empty() { std::env::current_exe() } else { std::path::absolute(name) };
            Some(Frame { object: path.ok()?.into(), address: (address - base) as u64 })
        };
        self.0.iter().filter_map(frame).collect()
    }
}

fn return_addresses() -> Vec<usize> {
    let mut addresses = [std::ptr::null_mut(); MOST_FRAMES];
    // SAFETY: the array has room for so many.
    let count = unsafe { libc::backtrace(addresses.as_mut_ptr(), MOST_FRAMES as c_int) };
    addresses[..count as usize].iter().map(|address| address.addr()).collect()
}

pub fn has_library(is_it: fn(&Path) -> bool) -> bool {
    Object::find(&|name, _| is_it(name)).is_some()
}

fn is_own(address: usize) -> bool {
    let base = |address| Object::around(address).map(|object| object.base);
    base(address) == base(is_own as *const () as usize)
}

/// An executable or a shared library, as it is loaded.
struct Object {
    /// What the file's addresses are shifted by.
    base: usize,
    /// Empty for the executable.
    name: PathBuf,
}

type Test<'a> = &'a dyn Fn(&Path, &libc::dl_phdr_info) -> bool;

impl Object {
    fn around(address: usize) -> Option<Self> {
        Self::find(&|_, info| {
            // SAFETY: the loader describes one of its objects.
            let segments = unsafe { std::slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into()) };
            let offset = (address as u64).wrapping_sub(info.dlpi_addr);
            segments.iter().any(|it| it.p_type == libc::PT_LOAD && offset.wrapping_sub(it.p_vaddr) < it.p_memsz)
        })
    }

    fn find(test: Test) -> Option<Self> {
        type Search<'a> = (Test<'a>, Option<Object>);

        unsafe extern "C" fn visit(info: *mut libc::dl_phdr_info, _: usize, search: *mut c_void) -> c_int {
            // SAFETY: the loader describes one of its objects, and passes on the pointer that it was given below.
            let (info, (test, found), name) =
                unsafe { (&*info, &mut *search.cast::<Search>(), CStr::from_ptr((*info).dlpi_name)) };
            let name = Path::new(OsStr::from_bytes(name.to_bytes()));
            *found = test(name, info).then(|| Object { base: info.dlpi_addr as usize, name: name.into() });
            found.is_some().into()
        }

        let mut search: Search = (test, None);
        // SAFETY: `visit` expects this type, and `search` outlives the call.
        unsafe { libc::dl_iterate_phdr(Some(visit), (&raw mut search).cast()) };
        search.1
    }
}
