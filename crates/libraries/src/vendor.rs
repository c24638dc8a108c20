//! NVIDIA's own cuBLAS and cuFFT, where they are installed. By their names alone, the loader may well find Warploom.

use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use libloading::os::unix::Library;

use crate::entry::{Reason, Result, unsupported};

/// Where NVIDIA's installer, Debian, and Red Hat put them.
const FOLDERS: [&str; 3] = ["/usr/local/cuda/lib64", "/usr/lib/x86_64-linux-gnu", "/usr/lib64"];
/// Exported by every version of Warploom's own library.
const OWN_SYMBOL: &str = "warploomListDevices";
/// As many as `cublasGemmStridedBatchedEx` has.
const MOST_ARGUMENTS: usize = 23;

/// With cuBLASLt, which it depends on.
pub static BLAS: LazyLock<Option<Vendor>> = LazyLock::new(|| Vendor::find(&["cublasLt", "cublas"], [13, 12, 11]));
pub static FFT: LazyLock<Option<Vendor>> = LazyLock::new(|| Vendor::find(&["cufft"], [12, 11, 10]));

/// The last library is the one to call.
pub struct Vendor(Vec<Library>);

impl Vendor {
    fn find(names: &[&str], versions: [u32; 3]) -> Option<Self> {
        let listed = std::env::var_os("LD_LIBRARY_PATH").unwrap_or_default();
        let folders = std::env::split_paths(&listed).filter(|folder| folder.is_absolute());
        folders.chain(FOLDERS.map(PathBuf::from)).find_map(|folder| {
            let all_of =
                |version| names.iter().map(|name| open(&folder.join(format!("lib{name}.so.{version}")))).collect();
            versions.into_iter().find_map(all_of).map(Self)
        })
    }

    /// # Safety
    /// The arguments suit the function, which takes only integers and pointers, and returns a status.
    pub unsafe fn call(&self, symbol: &str, arguments: &[u64]) -> Result {
        /// Arguments of either kind fill the same slots, and a function ignores those that follow its own.
        type Function = unsafe extern "C" fn(u64, u64, u64, u64, u64, u64, OnStack) -> i32;
        #[repr(C)]
        struct OnStack([u64; MOST_ARGUMENTS - 6]);

        let mut slots = [0; MOST_ARGUMENTS];
        slots[..arguments.len()].copy_from_slice(arguments);
        let [a, b, c, d, e, f, rest @ ..] = slots;
        // SAFETY: the caller guarantees the function's type and its arguments.
        let status = unsafe {
            let function = self.0.last().and_then(|library| library.get::<Function>(symbol).ok());
            function.ok_or_else(|| unsupported(format_args!("{symbol} with this version of NVIDIA's library")))?(
                a,
                b,
                c,
                d,
                e,
                f,
                OnStack(rest),
            )
        };
        Reason::Vendor(status).unless(status == 0, || format!("NVIDIA's {symbol} gave status {status}"))
    }

    /// Calls a function whose first argument is the place for a new handle.
    ///
    /// # Safety
    /// As for [`call`](Self::call).
    pub unsafe fn create(&'static self, create: &str, arguments: &[u64], destroy: String) -> Result<Object> {
        let mut handle = 0;
        // SAFETY: the caller guarantees the other arguments.
        unsafe { self.call(create, &[&[&raw mut handle as u64], arguments].concat()) }?;
        Ok(Object { vendor: self, handle, destroy })
    }
}

fn open(path: &Path) -> Option<Library> {
    // SAFETY: the file is NVIDIA's library or Warploom's, and either may be loaded at any time. The symbol is not used.
    unsafe {
        // Its calls of its own functions must not bind to Warploom's.
        let library = Library::open(Some(path), libc::RTLD_LAZY | libc::RTLD_DEEPBIND).ok()?;
        library.get::<*const ()>(OWN_SYMBOL).is_err().then_some(library)
    }
}

/// A handle, plan or descriptor of NVIDIA's library.
pub struct Object {
    pub vendor: &'static Vendor,
    pub handle: u64,
    destroy: String,
}

impl Object {
    /// # Safety
    /// As for [`Vendor::call`], with the handle as the first argument.
    pub unsafe fn call(&self, symbol: &str, arguments: &[u64]) -> Result {
        // SAFETY: by the caller's promise.
        unsafe { self.vendor.call(symbol, &[&[self.handle], arguments].concat()) }
    }
}

impl Drop for Object {
    fn drop(&mut self) {
        // SAFETY: nobody else has the handle. A failure means that its context has ended.
        _ = unsafe { self.call(&self.destroy, &[]) };
    }
}
