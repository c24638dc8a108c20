//! Inspecting, instantiating and launching graphs.

use std::ffi::{CStr, OsStr, c_char};
use std::os::unix::ffi::OsStrExt;

use parking_lot::Mutex;

use super::prelude::*;
use crate::graphs::{Destination, EXECUTABLES, Executable, GRAPHS, Graph};

/// Freeing on launch, and using the nodes' priorities. Neither changes anything here.
const INSTANTIATE_FLAGS: u64 = 0x09;
const UPDATED: u32 = 0;

#[apply(entry)]
pub fn cudaGraphCreate(graph: Out<Handle>, flags: u32) -> Result {
    require(flags == 0)?;
    graph.set_with(|| Ok(GRAPHS.insert(Graph::default())))
}

#[apply(entry)]
pub fn cudaGraphClone(copy: Out<Handle>, graph: Handle) -> Result {
    copy.set_with(|| Graph::get(graph)?.duplicate())
}

#[apply(entry)]
pub fn cudaGraphDestroy(graph: Handle) -> Result {
    GRAPHS.remove(graph).map(drop).or(Err(cudaErrorInvalidValue))
}

#[apply(entry)]
pub fn cudaGraphDestroyNode(node: Handle) -> Result {
    Graph::of(node)?.remove(node)
}

/// The flags ask for details, which are left out.
#[apply(entry)]
pub unsafe fn cudaGraphDebugDotPrint(graph: Handle, path: *const c_char, _flags: u32) -> Result {
    require(!path.is_null())?;
    // SAFETY: the program gives a C string.
    let path = OsStr::from_bytes(unsafe { CStr::from_ptr(path) }.to_bytes());
    Ok(std::fs::write(path, Graph::get(graph)?.to_dot())?)
}

#[apply(entry)]
fn cudaGraphNodeFindInClone(twin: Out<Handle>, original: Handle, copy: Handle) -> Result {
    twin.set(Graph::get(copy)?.clone_of(original)?)
}

#[apply(entry)]
pub fn cudaGraphNodeGetType(node: Handle, kind: Out<u32>) -> Result {
    kind.set(Graph::of(node)?.operation(node)?.kind())
}

/// # Safety
/// `start` is null or leads to `count` handles, or other items.
pub unsafe fn handles<'a, T>(start: *const T, count: usize) -> Result<&'a [T]> {
    require(!start.is_null() || count == 0)?;
    // SAFETY: the caller guarantees the handles.
    Ok(if count == 0 { &[] } else { unsafe { std::slice::from_raw_parts(start, count) } })
}

/// An array for results, or null for a program that asks how many there are.
#[repr(transparent)]
pub struct List(*mut Handle);

impl List {
    /// # Safety
    /// The array has room for `count` handles.
    unsafe fn fill(self, found: impl IntoIterator<Item = Handle>, count: Option<&mut usize>) -> Result {
        let (found, count) = (Vec::from_iter(found), count.ok_or(cudaErrorInvalidValue)?);
        if self.0.is_null() {
            *count = found.len();
            return Ok(());
        }
        // SAFETY: the caller guarantees the room.
        (0..*count).for_each(|at| unsafe { self.0.add(at).write(found.get(at).copied().unwrap_or(Handle::NULL)) });
        *count = found.len().min(*count);
        Ok(())
    }
}

#[apply(entry)]
pub unsafe fn cudaGraphGetNodes(graph: Handle, nodes: List, count: Option<&mut usize>) -> Result {
    // SAFETY: the program gives the room.
    unsafe { nodes.fill(Graph::get(graph)?.nodes(), count) }
}

#[apply(entry)]
pub unsafe fn cudaGraphGetRootNodes(graph: Handle, nodes: List, count: Option<&mut usize>) -> Result {
    let graph = Graph::get(graph)?;
    let roots = graph.nodes().into_iter().filter(|&node| graph.dependencies(node).is_ok_and(|after| after.is_empty()));
    // SAFETY: the program gives the room.
    unsafe { nodes.fill(roots, count) }
}

#[apply(entry)]
pub unsafe fn cudaGraphGetEdges(graph: Handle, from: List, to: List, count: Option<&mut usize>) -> Result {
    require(from.0.is_null() == to.0.is_null())?;
    let (sources, targets): (Vec<_>, Vec<_>) = Graph::get(graph)?.edges().into_iter().unzip();
    // SAFETY: the program gives the room in both.
    unsafe { from.fill(sources, count.as_deref().copied().as_mut()).and(to.fill(targets, count)) }
}

#[apply(entry)]
pub unsafe fn cudaGraphNodeGetDependencies(node: Handle, nodes: List, count: Option<&mut usize>) -> Result {
    // SAFETY: the program gives the room.
    unsafe { nodes.fill(Graph::of(node)?.dependencies(node)?, count) }
}

#[apply(entry)]
pub unsafe fn cudaGraphNodeGetDependentNodes(node: Handle, nodes: List, count: Option<&mut usize>) -> Result {
    let followers = Graph::of(node)?.edges().into_iter().filter(|&(from, _)| from == node).map(|(_, to)| to);
    // SAFETY: the program gives the room.
    unsafe { nodes.fill(followers, count) }
}

#[apply(entry)]
pub unsafe fn cudaGraphAddDependencies(graph: Handle, from: *const Handle, to: *const Handle, count: usize) -> Result {
    // SAFETY: the program gives `count` of each.
    let (graph, mut edges) = (Graph::get(graph)?, unsafe { handles(from, count)?.iter().zip(handles(to, count)?) });
    edges.try_for_each(|(&from, &to)| graph.connect(from, to))
}

#[apply(entry)]
pub unsafe fn cudaGraphRemoveDependencies(
    graph: Handle,
    from: *const Handle,
    to: *const Handle,
    count: usize,
) -> Result {
    // SAFETY: the program gives `count` of each.
    let (graph, mut edges) = (Graph::get(graph)?, unsafe { handles(from, count)?.iter().zip(handles(to, count)?) });
    edges.try_for_each(|(&from, &to)| graph.disconnect(from, to))
}

#[apply(entry)]
fn cudaGraphInstantiate(executable: Out<Handle>, graph: Handle, flags: u64) -> Result {
    cudaGraphInstantiateWithFlags(executable, graph, flags)
}

#[apply(entry)]
pub fn cudaGraphInstantiateWithFlags(executable: Out<Handle>, graph: Handle, flags: u64) -> Result {
    require(flags & !INSTANTIATE_FLAGS == 0)?;
    executable.set_with(|| Ok(EXECUTABLES.insert(Mutex::new(Executable::new(&*Graph::get(graph)?)?))))
}

#[apply(entry)]
pub fn cudaGraphExecDestroy(executable: Handle) -> Result {
    EXECUTABLES.remove(executable).map(drop).or(Err(cudaErrorInvalidValue))
}

/// A `cudaGraphExecUpdateResultInfo`.
#[repr(C)]
pub struct UpdateOutcome {
    result: u32,
    node: Handle,
    dependency: Handle,
}

#[apply(entry)]
pub fn cudaGraphExecUpdate(executable: Handle, graph: Handle, outcome: Out<UpdateOutcome>) -> Result {
    let refusal = Executable::get(executable)?.lock().update(Executable::new(&*Graph::get(graph)?)?).err();
    let (result, node) = refusal.unwrap_or((UPDATED, Handle::NULL));
    outcome.offer(UpdateOutcome { result, node, dependency: Handle::NULL });
    refusal.map_or(Ok(()), |_| Err(cudaErrorGraphExecUpdateFailure))
}

#[apply(entry)]
pub fn cudaGraphNodeSetEnabled(executable: Handle, node: Handle, is_enabled: u32) -> Result {
    Executable::get(executable)?.lock().step(node)?.is_enabled = is_enabled != 0;
    Ok(())
}

#[apply(entry)]
fn cudaGraphNodeGetEnabled(executable: Handle, node: Handle, is_enabled: Out<u32>) -> Result {
    is_enabled.set(Executable::get(executable)?.lock().step(node)?.is_enabled.into())
}

/// An instantiated graph is ready to run.
#[apply(streamed_entry)]
pub fn cudaGraphUpload(executable: Handle, stream: Handle) -> Result {
    Executable::get(executable).and(CudaStream::get(stream)).map(drop)
}

#[apply(streamed_entry)]
pub unsafe fn cudaGraphLaunch(executable: Handle, stream: Handle) -> Result {
    // SAFETY: the program answers for the memory that its graph names.
    unsafe { Executable::get(executable)?.lock().launch(&Destination::of(stream)?) }
}
