//! A kernel's machine code: one version for each block shape, from the disk cache or from the compiler.

mod build;
mod dump;
mod helpers;
mod loader;

use std::sync::atomic::{AtomicBool, AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, LazyLock, Mutex, OnceLock};

use rustc_hash::FxHashMap;
use warploom_runtime::{Launch, report, uncounted};
use warploom_simd::{KernelInfo, Options, Target, abi};

use crate::fork::{self, unpoisoned};
use crate::kernel::CpuKernel;
use crate::memory;
pub use dump::Dump;
use loader::Loaded;

/// Further block shapes share one general version...
const FREE_SHAPES: u32 = 4;
/// ...until they have run this many threads.
const THREADS_THAT_EARN_A_VERSION: u64 = 1 << 22;

pub struct Code {
    pub loaded: Loaded,
    pub info: KernelInfo,
}

/// Machine code, or a phrase that says why there is none.
pub type Outcome = Result<Code, String>;

pub struct Versions {
    all: Mutex<FxHashMap<Options, Arc<Version>>>,
    settled: AtomicU32,
    dump: Option<Dump>,
}

pub struct Version {
    options: Options,
    /// Of the process that made it.
    generation: u32,
    outcome: OnceLock<Outcome>,
    was_looked_up: AtomicBool,
    threads_in_general_version: AtomicU64,
}

impl Versions {
    pub fn new(dump: Option<Dump>) -> Self {
        Self { all: Mutex::default(), settled: AtomicU32::new(0), dump }
    }

    pub fn dump_ptx(&self, kernel: &CpuKernel) {
        self.dump.iter().for_each(|dump| dump.write(kernel, "ptx", kernel.image.ptx.as_bytes()));
    }

    /// The version that the launch should use. It may not exist as code yet.
    pub fn for_launch(&self, launch: &Launch) -> Arc<Version> {
        static TARGET: LazyLock<Target> = LazyLock::new(Target::host);
        let huge_buffers = memory::largest_buffer() >= abi::HUGE_BUFFER_BYTES;
        let exact = self.with(Options { target: *TARGET, block: Some(launch.block), huge_buffers });
        let threads = launch.blocks().saturating_mul(launch.threads_per_block()).min(THREADS_THAT_EARN_A_VERSION);
        let deserves_own = exact.outcome.get().is_some()
            || self.settled.load(Ordering::Relaxed) < FREE_SHAPES
            || exact.threads_in_general_version.fetch_add(threads, Ordering::Relaxed) + threads
                >= THREADS_THAT_EARN_A_VERSION;
        if deserves_own { exact } else { self.with(Options { block: None, ..exact.options }) }
    }

    fn with(&self, options: Options) -> Arc<Version> {
        let new = || {
            let (was_looked_up, threads_in_general_version) = Default::default();
            Arc::new(Version {
                options,
                generation: fork::generation(),
                outcome: OnceLock::new(),
                was_looked_up,
                threads_in_general_version,
            })
        };
        let mut all = unpoisoned(self.all.lock());
        let version = all.entry(options).or_insert_with(new);
        // A thread that was compiling it has stayed behind in the parent.
        if version.outcome.get().is_none() && version.generation != fork::generation() {
            *version = new();
        }
        version.clone()
    }
}

impl Version {
    /// The outcome, if it takes no compiler to get it.
    pub fn at_hand(&self, kernel: &CpuKernel) -> Option<&Outcome> {
        self.outcome.get().or_else(|| {
            let is_first_look = !self.was_looked_up.swap(true, Ordering::Relaxed);
            let cached = is_first_look.then(|| uncounted(|| build::from_cache(kernel, self.options)))??;
            Some(self.settle(kernel, || cached))
        })
    }

    /// Compiles if need be. With `explain`, it tells the user of the result once.
    pub fn obtain(&self, kernel: &CpuKernel, explain: bool) -> &Outcome {
        self.settle(kernel, || {
            let outcome = build::compile(kernel, self.options, kernel.versions.dump.as_ref());
            if explain {
                report(explanation(kernel, self.options, &outcome));
            }
            outcome
        })
    }

    fn settle(&self, kernel: &CpuKernel, make: impl FnOnce() -> Outcome) -> &Outcome {
        self.outcome.get_or_init(|| {
            kernel.versions.settled.fetch_add(1, Ordering::Relaxed);
            uncounted(make)
        })
    }
}

fn explanation(kernel: &CpuKernel, options: Options, outcome: &Outcome) -> String {
    let subject = match options.block {
        Some([x, y, z]) => format!("kernel `{}`, in blocks of {x} x {y} x {z}", kernel.name),
        None => format!("kernel `{}`, in blocks of any shape", kernel.name),
    };
    match outcome {
        Ok(Code { info, .. }) => {
            let remarks: String = info.remarks.iter().map(|remark| format!("\n  {remark}")).collect();
            format!("{subject}: compiled, gang width {}{remarks}", info.gang_width)
        }
        Err(reason) => format!("{subject}: interpreted, because {reason}"),
    }
}
