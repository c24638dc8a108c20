//! `warploom diff`: a device that runs each launch on the CPU, undoes it, runs it on a GPU, and compares the results.
//!
//! To the program it is that GPU. All its allocations are managed memory, which both processors reach at the same
//! address, so pointers inside buffers need no translation. Only modules' `variables` exist twice.
//!
//! `stream` gives commands their turn, one at a time. A `trial` takes a `snapshot` of what a launch may change, and
//! `compare` goes through it in the `element` types that the kernel's `stores` suggest.

mod compare;
mod device;
mod element;
mod module;
mod residue;
mod snapshot;
mod stores;
mod stream;
mod trial;
mod variables;

use std::sync::Arc;

use warploom_report::diff::{Options, Record};
use warploom_runtime::{Device, Result};

/// `cpu` should be [quiet](warploom_runtime::Settings::is_quiet). `sink` gets the outcome of each launch that was to be
/// compared.
pub fn device(
    cpu: Arc<dyn Device>,
    gpu: Arc<dyn Device>,
    options: Options,
    sink: impl Fn(Record) + Send + Sync + 'static,
) -> Result<Arc<dyn Device>> {
    Ok(Arc::new(device::PairedDevice::new(cpu, gpu, options, Box::new(sink))?))
}
