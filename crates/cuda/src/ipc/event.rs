//! A shared event is two counts: of its recordings, and of those that streams have reached.

use std::fs::File;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};
use std::time::Duration;

use parking_lot::Mutex;
use warploom_runtime::{Command, Event, Submission};

use super::file::{self, Ticket, View};
use crate::error::*;
use crate::streams::CudaStream;

const POLL_INTERVAL: Duration = Duration::from_micros(200);

#[repr(C)]
struct Counts {
    recorded: AtomicU64,
    reached: AtomicU64,
}
const COUNTS_BYTES: u64 = size_of::<Counts>() as u64;

pub struct SharedEvent {
    file: File,
    view: View,
    /// The number of the latest recording that this process knows of, and its event here.
    latest: Mutex<Option<(u64, Event)>>,
}

/// Counts a recording as reached on drop, so that a fault leaves no other process waiting.
struct Arrival(Arc<SharedEvent>, u64);

impl Drop for Arrival {
    fn drop(&mut self) {
        self.0.counts().reached.fetch_max(self.1, Ordering::SeqCst);
    }
}

impl SharedEvent {
    pub fn create() -> Result<Arc<Self>> {
        let file = file::create()?;
        file.set_len(COUNTS_BYTES)?;
        Self::around(file)
    }

    pub fn open(ticket: &Ticket) -> Result<Arc<Self>> {
        let file = ticket.open()?;
        require(file.metadata()?.len() == COUNTS_BYTES)?;
        Self::around(file)
    }

    fn around(file: File) -> Result<Arc<Self>> {
        let view = View::new(&file, &Ticket::new(&file, 0..COUNTS_BYTES)?)?;
        Ok(Arc::new(Self { file, view, latest: Mutex::default() }))
    }

    pub fn ticket(&self) -> Result<Ticket> {
        Ticket::new(&self.file, 0..COUNTS_BYTES)
    }

    fn counts(&self) -> &Counts {
        // SAFETY: the view starts at a page and holds the counts, for which any bits are valid.
        unsafe { &*(self.view.bytes.start as *const Counts) }
    }

    pub fn record(self: &Arc<Self>, stream: &CudaStream) -> Result {
        let (number, event) = (self.counts().recorded.fetch_add(1, Ordering::SeqCst) + 1, Event::new());
        let keep_alive = Box::new(Arrival(self.clone(), number));
        let marker = Submission { event: Some(event.clone()), keep_alive: Some(keep_alive), ..Command::Marker.into() };
        // SAFETY: a marker touches no memory.
        unsafe { stream.queue.submit(marker) }?;
        *self.latest.lock() = Some((number, event));
        Ok(())
    }

    /// An event that ends with the latest recording of any process.
    pub fn recording(self: &Arc<Self>) -> Result<Event> {
        let (mut latest, number) = (self.latest.lock(), self.counts().recorded.load(Ordering::SeqCst));
        if let Some((_, event)) = latest.as_ref().filter(|(known, _)| *known == number) {
            return Ok(event.clone());
        }
        let (shared, event) = (self.clone(), Event::new());
        let is_reached = move || shared.counts().reached.load(Ordering::SeqCst) >= number;
        if is_reached() {
            event.end(Ok(()));
        } else {
            let event = event.clone();
            std::thread::Builder::new().spawn(move || {
                while !is_reached() {
                    std::thread::sleep(POLL_INTERVAL);
                }
                event.end(Ok(()));
            })?;
        }
        *latest = Some((number, event.clone()));
        Ok(event)
    }
}
