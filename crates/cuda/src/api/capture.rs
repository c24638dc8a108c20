//! Capturing the work of streams as a graph.

use std::cell::Cell;

use super::graph::handles;
use super::prelude::*;
use crate::graphs::Branch;

const LAST_MODE: u32 = 2;
const NOT_CAPTURING: u32 = 0;
const CAPTURING: u32 = 1;
const CAPTURE_INVALIDATED: u32 = 2;
const ADD_DEPENDENCIES: u32 = 0;
const SET_DEPENDENCIES: u32 = 1;

thread_local! {
    static MODE: Cell<u32> = const { Cell::new(0) };
}

/// Every mode is as lenient as the relaxed one.
#[apply(streamed_entry)]
pub fn cudaStreamBeginCapture(stream: Handle, mode: u32) -> Result {
    require(mode <= LAST_MODE)?;
    Branch::begin(CudaStream::find(stream)?, None, &[])
}

/// An edge of any type is a full dependency.
#[apply(streamed_entry)]
pub unsafe fn cudaStreamBeginCaptureToGraph(
    stream: Handle,
    graph: Handle,
    after: *const Handle,
    _edge_data: Address,
    count: usize,
    mode: u32,
) -> Result {
    require(mode <= LAST_MODE)?;
    // SAFETY: the program gives `count` dependencies.
    Branch::begin(CudaStream::find(stream)?, Some(graph), unsafe { handles(after, count) }?)
}

#[apply(entry)]
pub fn cudaThreadExchangeStreamCaptureMode(mode: Option<&mut u32>) -> Result {
    let mode = mode.filter(|mode| **mode <= LAST_MODE).ok_or(cudaErrorInvalidValue)?;
    *mode = MODE.replace(*mode);
    Ok(())
}

#[apply(streamed_entry)]
pub fn cudaStreamEndCapture(stream: Handle, graph: Out<Handle>) -> Result {
    let ended = Branch::end(&CudaStream::find(stream)?);
    graph.offer(ended.unwrap_or(Handle::NULL));
    ended.map(drop)
}

#[apply(streamed_entry)]
pub fn cudaStreamIsCapturing(stream: Handle, status: Out<u32>) -> Result {
    status.set(match Branch::of(&CudaStream::find(stream)?) {
        None => NOT_CAPTURING,
        Some(branch) => branch.require_valid().map_or(CAPTURE_INVALIDATED, |()| CAPTURING),
    })
}

/// The form that programs from the first release call.
#[apply(streamed_entry)]
pub fn cudaStreamGetCaptureInfo(stream: Handle, status: Out<u32>, id: Out<Handle>, graph: Out<Handle>) -> Result {
    let captured = Branch::of(&CudaStream::find(stream)?).map_or(Handle::NULL, |branch| branch.graph());
    id.offer(captured);
    graph.offer(captured);
    cudaStreamIsCapturing(stream, status)
}

#[apply(streamed_entry)]
pub fn cudaStreamGetCaptureInfo_v2(
    stream: Handle,
    status: Out<u32>,
    id: Out<Handle>,
    graph: Out<Handle>,
    after: Out<*const Handle>,
    count: Out<usize>,
) -> Result {
    let frontier = Branch::frontier_of(&CudaStream::find(stream)?);
    after.offer(frontier.cast());
    count.offer(frontier.len());
    cudaStreamGetCaptureInfo(stream, status, id, graph)
}

#[apply(streamed_entry)]
pub unsafe fn cudaStreamUpdateCaptureDependencies(
    stream: Handle,
    after: *const Handle,
    count: usize,
    flags: u32,
) -> Result {
    require(matches!(flags, ADD_DEPENDENCIES | SET_DEPENDENCIES))?;
    // SAFETY: the program gives `count` dependencies. They may be the stream's own, so they are copied.
    let after = unsafe { handles(after, count) }?.to_vec();
    Branch::follow(&CudaStream::find(stream)?, after, flags == ADD_DEPENDENCIES)
}
