//! Cooperative launches take turns on a device, since a module has one grid barrier.

use parking_lot::Mutex;
use rustc_hash::{FxBuildHasher, FxHashMap};
use warploom_runtime::Event;

use crate::error::*;
use crate::streams::CudaStream;

/// The end of each device's latest such launch.
static LATEST: Mutex<FxHashMap<i32, Event>> = Mutex::new(FxHashMap::with_hasher(FxBuildHasher));

/// `launch` submits one to the stream.
pub fn in_turn(stream: &CudaStream, launch: impl FnOnce() -> Result) -> Result {
    let mut latest = LATEST.lock();
    if let Some(earlier) = latest.remove(&stream.context.ordinal).filter(|event| event.outcome().is_none()) {
        stream.queue.wait_for(earlier)?;
    }
    let launched = launch();
    latest.insert(stream.context.ordinal, stream.queue.record()?);
    launched
}
