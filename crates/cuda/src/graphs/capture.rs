//! Streams whose work becomes the nodes of a graph.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::RwLock;
use rustc_hash::{FxBuildHasher, FxHashMap, FxHashSet};

use super::{GRAPHS, Graph, Operation};
use crate::context::Context;
use crate::error::*;
use crate::handles::Handle;
use crate::streams::{CudaStream, NON_BLOCKING};

/// Each stream that is being captured, by its id.
static CAPTURED: RwLock<FxHashMap<Handle, (CudaStream, Branch)>> = RwLock::new(FxHashMap::with_hasher(FxBuildHasher));

/// All streams that build one graph.
struct Capture {
    graph: Handle,
    /// The program made the graph, and keeps it if the capture fails.
    is_borrowed: bool,
    origin: Handle,
    is_invalid: AtomicBool,
}

/// A place in a capture.
#[derive(Clone)]
pub struct Branch {
    capture: Arc<Capture>,
    /// The nodes that the next one depends on.
    frontier: Vec<Handle>,
}

/// Where the work that is given to a stream goes.
pub enum Destination {
    Stream(CudaStream),
    Capture(CudaStream),
}

impl Destination {
    pub fn of(handle: Handle) -> Result<Self> {
        let stream = CudaStream::find(handle)?;
        refuse_legacy_stream(&stream)?;
        Ok(if CAPTURED.read().contains_key(&stream.id) { Self::Capture(stream) } else { Self::Stream(stream) })
    }

    pub fn stream(&self) -> &CudaStream {
        let (Self::Stream(stream) | Self::Capture(stream)) = self;
        stream
    }

    /// # Safety
    /// The memory that the operation names stays valid until it has run.
    pub unsafe fn perform(&self, operation: &Operation) -> Result {
        match self {
            // SAFETY: the caller guarantees the memory.
            Self::Stream(stream) => unsafe { operation.submit(stream) },
            Self::Capture(stream) => Branch::extend(stream, operation.clone()),
        }
    }
}

/// Ends in failure the captures of the streams that a call would have to wait for.
pub fn refuse_capture(context: &Context, is_awaited: impl Fn(&CudaStream) -> bool) -> Result {
    let mut outcome = Ok(());
    for (stream, branch) in CAPTURED.read().values() {
        if stream.context.ordinal == context.ordinal && is_awaited(stream) {
            outcome = branch.fail(cudaErrorStreamCaptureUnsupported);
        }
    }
    outcome
}

/// Work in the legacy stream waits for every blocking stream.
pub fn refuse_legacy_stream(stream: &CudaStream) -> Result {
    if !stream.is_legacy() {
        return Ok(());
    }
    refuse_capture(stream.context, |other| other.flags & NON_BLOCKING == 0).or(Err(cudaErrorStreamCaptureImplicit))
}

/// Forgets streams that have ended, and the captures that began in them.
pub fn forget_captures(context: &Context, has_ended: impl Fn(Handle) -> bool) {
    CAPTURED.write().retain(|&id, (stream, branch)| {
        stream.context.ordinal != context.ordinal || !(has_ended(id) || has_ended(branch.capture.origin))
    });
}

fn require_nodes(graph: Handle, nodes: &[Handle]) -> Result {
    let graph = Graph::get(graph)?;
    require(nodes.iter().all(|&node| graph.has(node)))
}

impl Branch {
    /// Captures into a new graph, or behind some nodes of the program's own.
    pub fn begin(stream: CudaStream, into: Option<Handle>, after: &[Handle]) -> Result {
        into.map_or(Ok(()), |graph| require_nodes(graph, after))?;
        let mut captured = CAPTURED.write();
        if stream.is_legacy() {
            return Err(cudaErrorStreamCaptureUnsupported);
        }
        if captured.contains_key(&stream.id) {
            return Err(cudaErrorIllegalState);
        }
        let graph = into.unwrap_or_else(|| GRAPHS.insert(Graph::default()));
        let capture = Capture { graph, is_borrowed: into.is_some(), origin: stream.id, is_invalid: false.into() };
        captured.insert(stream.id, (stream, Self { capture: Arc::new(capture), frontier: after.to_vec() }));
        Ok(())
    }

    /// Gives the graph.
    pub fn end(stream: &CudaStream) -> Result<Handle> {
        let branch = Self::of(stream).ok_or(cudaErrorIllegalState)?;
        if branch.capture.origin != stream.id {
            return branch.fail(cudaErrorStreamCaptureUnmatched);
        }
        let ended: Vec<_> = CAPTURED.write().extract_if(|_, (_, other)| other.graph() == branch.graph()).collect();
        let ends = ended.iter().flat_map(|(_, (_, other))| other.frontier.iter().copied());
        let outcome = branch.require_valid().and_then(|()| branch.require_joined(ends));
        // Events may outlive the capture.
        branch.capture.is_invalid.store(true, Ordering::Relaxed);
        if outcome.is_err() && !branch.capture.is_borrowed {
            drop(GRAPHS.remove(branch.graph()));
        }
        outcome.map(|()| branch.graph())
    }

    /// The nodes that a stream's next one will depend on. They stay in place until the stream is next used.
    pub fn frontier_of(stream: &CudaStream) -> *const [Handle] {
        CAPTURED.read().get(&stream.id).map_or(&[][..], |(_, branch)| &*branch.frontier)
    }

    /// Makes a stream's next node depend on these, perhaps beside those that it would depend on.
    pub fn follow(stream: &CudaStream, nodes: Vec<Handle>, keeps_frontier: bool) -> Result {
        let mut captured = CAPTURED.write();
        let (_, branch) = captured.get_mut(&stream.id).ok_or(cudaErrorIllegalState)?;
        require_nodes(branch.graph(), &nodes)?;
        branch.frontier.retain(|_| keeps_frontier);
        branch.widen(&nodes);
        Ok(())
    }

    fn widen(&mut self, nodes: &[Handle]) {
        self.frontier.extend(nodes);
        self.frontier.sort();
        self.frontier.dedup();
    }

    pub fn of(stream: &CudaStream) -> Option<Self> {
        CAPTURED.read().get(&stream.id).map(|(_, branch)| branch.clone())
    }

    pub fn graph(&self) -> Handle {
        self.capture.graph
    }

    pub fn require_valid(&self) -> Result {
        if self.capture.is_invalid.load(Ordering::Relaxed) { Err(cudaErrorStreamCaptureInvalidated) } else { Ok(()) }
    }

    /// The last nodes of every stream must lead to the end of the first.
    fn require_joined(&self, mut ends: impl Iterator<Item = Handle>) -> Result {
        let followed = Graph::get(self.graph())?.edges().into_iter().map(|(from, _)| from);
        let joined: FxHashSet<_> = followed.chain(self.frontier.iter().copied()).collect();
        if ends.all(|end| joined.contains(&end)) { Ok(()) } else { Err(cudaErrorStreamCaptureUnjoined) }
    }

    pub fn fail<T>(&self, status: Status) -> Result<T> {
        self.capture.is_invalid.store(true, Ordering::Relaxed);
        Err(status)
    }

    /// Adds a node at the end of a stream that is being captured.
    pub fn extend(stream: &CudaStream, operation: Operation) -> Result {
        let mut captured = CAPTURED.write();
        let (_, branch) = captured.get_mut(&stream.id).ok_or(cudaErrorIllegalState)?;
        branch.require_valid()?;
        branch.frontier = vec![Graph::get(branch.graph())?.add(operation, &branch.frontier)?];
        Ok(())
    }

    /// Makes a stream's later work follow this place, and so draws the stream into the capture.
    pub fn delay(&self, stream: &CudaStream) -> Result {
        self.require_valid()?;
        if stream.is_legacy() {
            return self.fail(cudaErrorStreamCaptureImplicit);
        }
        let mut captured = CAPTURED.write();
        let (_, waiting) = captured.entry(stream.id).or_insert_with(|| (stream.clone(), self.clone()));
        if waiting.graph() != self.graph() {
            return waiting.fail(cudaErrorStreamCaptureMerge);
        }
        waiting.widen(&self.frontier);
        Ok(())
    }
}
