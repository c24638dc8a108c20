//! Queues of commands.

use crate::{Address, Command, DeviceInfo, Error, Event, Result, Submission};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum StreamKind {
    /// Ordered against the device's default stream. A kernel's fault is sticky.
    Blocking,
    /// Independent of the default stream. A kernel's fault is sticky.
    NonBlocking,
    /// Independent of the default stream. A fault fails only that command's event, and those that wait for it.
    /// Kernels may be given any address that the device can reach, without a warning.
    Isolated,
}

/// Runs commands in order, asynchronously and without need of a flush.
pub trait Stream: Send + Sync {
    /// Queues a command, or refuses it; a refused command's event is left as it is.
    ///
    /// A command whose `after` holds a failed event is skipped, and its own event fails.
    ///
    /// # Safety
    /// The memory that the command reads and writes, a kernel's included, must stay valid until it has ended.
    unsafe fn submit(&self, submission: Submission) -> Result<()>;

    /// Waits for all that was submitted, then gives the sticky fault, if the stream has those.
    fn synchronize(&self) -> Result<()>;

    /// Whether all that was submitted has ended; or the sticky fault.
    fn is_idle(&self) -> Result<bool>;

    /// Runs `call` with the handle that a vendor's driver has for the stream, and with the stream's context current.
    /// The work that a vendor's library gives to the handle keeps its place among the commands.
    fn lend(&self, _call: &mut dyn FnMut(usize)) -> Result<()> {
        Err(Error::Unsupported("a vendor's library on this device".into()))
    }

    /// Moves managed memory to `processor` in the stream's order, where `None` is the host. This is only a hint.
    fn prefetch(&self, _address: Address, _size: u64, _processor: Option<&DeviceInfo>) -> Result<()> {
        Ok(())
    }

    /// A new event that ends, and takes the time, once all that was submitted has ended.
    fn record(&self) -> Result<Event> {
        let event = Event::new();
        // SAFETY: a marker touches no memory.
        unsafe { self.submit(Submission { event: Some(event.clone()), ..Command::Marker.into() }) }?;
        Ok(event)
    }

    /// Makes later commands wait for `event`, which may be another device's or the program's.
    fn wait_for(&self, event: Event) -> Result<()> {
        // SAFETY: a barrier touches no memory.
        unsafe { self.submit(Submission { after: vec![event], ..Command::Barrier.into() }) }
    }
}
