//! What a `cudaStream_t` stands for.

use std::cell::RefCell;
use std::sync::Arc;

use rustc_hash::FxHashMap;
use warploom_runtime::{Stream, StreamKind};

use crate::context::Context;
use crate::entry::PER_THREAD_DEFAULT_STREAM;
use crate::error::*;
use crate::graphs::{refuse_capture, refuse_legacy_stream};
use crate::handles::{Handle, Handles};

pub const NON_BLOCKING: u32 = 1;
const LEGACY: Handle = Handle(1);
const PER_THREAD: Handle = Handle(2);

/// A `cudaLaunchAttributeValue`.
pub type AttributeValue = [u32; 16];

pub static STREAMS: Handles<CudaStream> = Handles::new();

thread_local! {
    static OWN_STREAMS: RefCell<OwnStreams> = RefCell::default();
}

#[derive(Clone)]
pub struct CudaStream {
    /// Tells it from other streams of its device.
    pub id: Handle,
    pub context: &'static Context,
    pub queue: Arc<dyn Stream>,
    pub flags: u32,
    pub priority: i32,
}

impl CudaStream {
    pub fn create(context: &'static Context, flags: u32, priority: i32) -> Result<Handle> {
        let kind = if flags & NON_BLOCKING == 0 { StreamKind::Blocking } else { StreamKind::NonBlocking };
        Ok(STREAMS.insert(Self {
            id: Handle::unique(),
            context,
            queue: context.device.create_stream(kind)?,
            flags,
            priority,
        }))
    }

    /// The stream, for a call that no graph can hold.
    pub fn get(handle: Handle) -> Result<Self> {
        let stream = Self::find(handle)?;
        refuse_legacy_stream(&stream)?;
        refuse_capture(stream.context, |captured| captured.id == stream.id).map(|()| stream)
    }

    pub fn is_legacy(&self) -> bool {
        self.id == LEGACY
    }

    /// The stream, or the sticky error of its device.
    pub fn find(handle: Handle) -> Result<Self> {
        let stream = match explicit(handle) {
            LEGACY => Self::legacy(Context::selected()?),
            PER_THREAD => Self::per_thread(Context::selected()?)?,
            created => Self::clone(&*STREAMS.get(created)?),
        };
        stream.context.healthy()?;
        Ok(stream)
    }

    fn legacy(context: &'static Context) -> Self {
        Self { id: LEGACY, context, queue: context.device.default_stream(), flags: 0, priority: 0 }
    }

    fn per_thread(context: &'static Context) -> Result<Self> {
        // An ending thread has lost its own streams. The legacy stream waits for them, which keeps the order.
        OWN_STREAMS.try_with(|own| own.borrow_mut().on(context)).unwrap_or_else(|_| Ok(Self::legacy(context)))
    }
}

/// Replaces the null stream by what it means in the call in progress.
pub fn explicit(handle: Handle) -> Handle {
    match handle {
        Handle::NULL if PER_THREAD_DEFAULT_STREAM.get() => PER_THREAD,
        Handle::NULL => LEGACY,
        other => other,
    }
}

/// A thread's own default stream on each device.
#[derive(Default)]
struct OwnStreams(FxHashMap<i32, Handle>);

impl OwnStreams {
    fn on(&mut self, context: &'static Context) -> Result<CudaStream> {
        let handle = self.0.entry(context.ordinal).or_insert(Handle::NULL);
        // A reset of the device ends this stream too.
        let stream = STREAMS.get(*handle).or_else(|_| {
            *handle = CudaStream::create(context, 0, 0)?;
            STREAMS.get(*handle)
        })?;
        Ok(CudaStream::clone(&stream))
    }
}

impl Drop for OwnStreams {
    fn drop(&mut self) {
        self.0.values().for_each(|&handle| drop(STREAMS.remove(handle)));
    }
}
