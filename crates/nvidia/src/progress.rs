//! Follows the GPU through its streams, to end events and let go of what commands kept alive.
//!
//! No thread watches the GPU. Progress is noticed by whoever submits, asks or waits.

use std::collections::VecDeque;
use std::sync::Arc;

use parking_lot::{Mutex, ReentrantMutex};
use warploom_runtime::{Event, EventSource, Result, now};

use crate::driver::{CUevent, CUstream, has_ended, output};
use crate::session::Session;

/// The driver gives intervals as `f32` milliseconds, so they must be short to be exact.
const LONGEST_INTERVAL_MS: f32 = 100.0;

pub struct Progress {
    pub session: Arc<Session>,
    /// Oldest first, for each stream that has any.
    pending: Mutex<Vec<(CUstream, VecDeque<Pending>)>>,
    /// Held from taking an entry until its event has ended, so that no wait returns in between.
    retiring: ReentrantMutex<()>,
    /// A marker that has been passed, and when.
    anchor: Mutex<Option<(Arc<Marker>, u64)>>,
}

struct Pending {
    marker: Arc<Marker>,
    keep_alive: Option<Box<dyn Send>>,
    event: Option<Event>,
}

/// One of the driver's events.
struct Marker {
    session: Arc<Session>,
    handle: CUevent,
}

impl Drop for Marker {
    fn drop(&mut self) {
        // SAFETY: nobody else has the handle. A failure means that the context has ended, and the event with it.
        let _ = unsafe { self.session.cuEventDestroy_v2(self.handle) };
    }
}

impl Progress {
    pub fn new(session: Session) -> Arc<Self> {
        let session = Arc::new(session);
        Arc::new(Self {
            session,
            pending: Mutex::default(),
            retiring: ReentrantMutex::new(()),
            anchor: Mutex::default(),
        })
    }

    /// Drops `keep_alive` and ends `event` once all that is now in `stream` has ended.
    pub fn follow(
        self: &Arc<Self>,
        stream: CUstream,
        event: Option<Event>,
        keep_alive: Option<Box<dyn Send>>,
    ) -> Result<()> {
        let session = self.session.clone();
        let marker = Arc::new(Marker { handle: output(|handle| session.cuEventCreate(handle, 0))?, session });
        self.session.cuEventRecord(marker.handle, stream)?;
        if let Some(event) = &event {
            event.set_source(self.clone());
        }
        let (entry, mut pending) = (Pending { marker, keep_alive, event }, self.pending.lock());
        match pending.iter_mut().find(|(owner, _)| *owner == stream) {
            Some((_, queue)) => queue.push_back(entry),
            None => pending.push((stream, [entry].into())),
        }
        Ok(())
    }

    /// Makes later commands in `stream` wait for `event`. For another device's event, the calling thread waits.
    pub fn order_after(&self, stream: CUstream, event: &Event) -> Result<()> {
        match self.marker_of(event) {
            Some(marker) => self.session.cuStreamWaitEvent(stream, marker.handle, 0),
            None => event.wait(),
        }
    }

    fn marker_of(&self, event: &Event) -> Option<Arc<Marker>> {
        let pending = self.pending.lock();
        let mut entries = pending.iter().flat_map(|(_, queue)| queue.iter().rev());
        entries.find(|entry| entry.event.as_ref() == Some(event)).map(|entry| entry.marker.clone())
    }

    /// Deals with every marker that the GPU has passed.
    pub fn retire_all(&self) {
        let _retiring = self.retiring.lock();
        while let Some((Pending { marker, keep_alive, event }, outcome)) = self.take_passed() {
            drop(keep_alive);
            if let Some(event) = event {
                let time = outcome.and_then(|()| self.time_of(marker));
                event.end_at(time.clone().unwrap_or_else(|_| now()), time.map(drop));
            }
        }
    }

    fn take_passed(&self) -> Option<(Pending, Result<()>)> {
        let mut pending = self.pending.lock();
        let passed = pending.iter_mut().find_map(|(_, queue)| {
            match has_ended(self.session.cuEventQuery(queue.front()?.marker.handle)) {
                Ok(false) => None,
                outcome => Some((queue.pop_front()?, outcome.map(drop))),
            }
        });
        pending.retain(|(_, queue)| !queue.is_empty());
        passed
    }

    /// When the GPU passed `marker`. Differences are the GPU's own; the origin is when the first was noticed.
    fn time_of(&self, marker: Arc<Marker>) -> Result<u64> {
        let mut anchor = self.anchor.lock();
        let (start, start_time) = anchor.get_or_insert_with(|| (marker.clone(), now()));
        let interval = output(|interval| self.session.cuEventElapsedTime(interval, start.handle, marker.handle))?;
        let time = start_time.saturating_add_signed((f64::from(interval) * 1e6) as i64).max(1);
        if interval > LONGEST_INTERVAL_MS {
            *anchor = Some((marker, time));
        }
        Ok(time)
    }
}

impl EventSource for Progress {
    fn drive(&self, event: &Event) {
        if let Some(marker) = self.marker_of(event) {
            // A failure becomes the event's outcome below.
            let _ = self.session.cuEventSynchronize(marker.handle);
        }
        self.retire_all();
    }

    fn poll(&self, _event: &Event) {
        self.retire_all();
    }
}
