//! Puts the GPU's times on the host's clock. Differences are the GPU's own, and the origin is an estimate.

use std::sync::Arc;

use parking_lot::Mutex;
use warploom_runtime::{Result, now};

use crate::driver::output;
use crate::handles::{Marker, StreamHandle};

/// The driver gives intervals as `f32` milliseconds, so they must be short to be exact.
const LONGEST_INTERVAL_MS: f32 = 100.0;

#[derive(Default)]
pub struct Timeline {
    /// A marker that has been passed, and when.
    anchor: Mutex<Option<(Arc<Marker>, u64)>>,
}

/// The place just before a command.
pub struct Start {
    marker: Arc<Marker>,
    issued: u64,
}

impl Start {
    pub fn record(stream: &StreamHandle) -> Result<Self> {
        Ok(Self { issued: now(), marker: Marker::timed(stream)? })
    }
}

impl Timeline {
    /// When the GPU passed `marker`. The first one counts as passed now.
    pub fn time_of(&self, marker: Arc<Marker>) -> Result<u64> {
        let mut anchor = self.anchor.lock();
        let (start, start_time) = anchor.get_or_insert_with(|| (marker.clone(), now()));
        let interval = output(|interval| marker.session.cuEventElapsedTime(interval, start.raw, marker.raw))?;
        let time = start_time.saturating_add_signed((f64::from(interval) * 1e6) as i64).max(1);
        if interval > LONGEST_INTERVAL_MS {
            *anchor = Some((marker, time));
        }
        Ok(time)
    }

    /// No command starts before it is issued, so one that seems to corrects the origin.
    pub fn time_of_start(&self, Start { marker, issued }: Start) -> Result<u64> {
        self.anchor.lock().get_or_insert_with(|| (marker.clone(), issued));
        let time = self.time_of(marker.clone())?;
        if time < issued {
            *self.anchor.lock() = Some((marker, issued));
        }
        Ok(time.max(issued))
    }
}
