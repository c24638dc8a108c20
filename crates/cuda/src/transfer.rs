//! Checks copies and fills, and gives them CUDA's rules for when the call returns.

use warploom_runtime::{Command, Copy3d, Fill3d, MemoryKind, Pitched, Submission};

use crate::context::Context;
use crate::error::*;
use crate::handles::Handle;
use crate::memory::locate;
use crate::streams::CudaStream;

/// An asynchronous copy from pageable memory takes its source along up to this size, and waits beyond it.
const MOST_STAGED_BYTES: u64 = 1 << 20;

/// A `cudaMemcpyKind`.
#[derive(Clone, Copy, PartialEq, Eq)]
#[repr(transparent)]
pub struct Direction(u32);

impl Direction {
    pub const HOST_TO_HOST: Self = Self(0);
    pub const HOST_TO_DEVICE: Self = Self(1);
    pub const DEVICE_TO_HOST: Self = Self(2);
    pub const DEVICE_TO_DEVICE: Self = Self(3);
    pub const INFERRED: Self = Self(4);

    /// Whether the source, and whether the destination, is said to be on a device.
    fn device_ends(self) -> Result<(bool, bool)> {
        match self {
            Self::HOST_TO_HOST | Self::INFERRED => Ok((false, false)),
            Self::HOST_TO_DEVICE => Ok((false, true)),
            Self::DEVICE_TO_HOST => Ok((true, false)),
            Self::DEVICE_TO_DEVICE => Ok((true, true)),
            _ => Err(cudaErrorInvalidMemcpyDirection),
        }
    }
}

/// Whether a transfer was asked for by a plain function, or by its `Async` form with a stream.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Timing {
    Now,
    In(Handle),
}

impl Timing {
    fn stream(self) -> Result<CudaStream> {
        CudaStream::get(if let Self::In(stream) = self { stream } else { Handle::NULL })
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Place {
    Pageable,
    /// Memory of a device that the host can use too.
    Shared,
    /// Memory that only the device with this number can use.
    Private(i32),
}

impl Place {
    fn owner(self) -> Option<i32> {
        if let Self::Private(ordinal) = self { Some(ordinal) } else { None }
    }
}

fn place(area: Pitched, extent: [u64; 3], said_on_device: bool) -> Result<Place> {
    let span = area.span(extent).ok_or(cudaErrorInvalidValue)?;
    let Some((context, allocation)) = locate(area.address)? else {
        require(area.address != 0 && !said_on_device && span <= isize::MAX as u64)?;
        return Ok(Place::Pageable);
    };
    require(allocation.covers(area.address, span))?;
    let on_device = matches!(allocation.kind, MemoryKind::Device | MemoryKind::Variable);
    let is_private = on_device && !context.device.info().shares_host_memory;
    Ok(if is_private { Place::Private(context.ordinal) } else { Place::Shared })
}

/// # Safety
/// The pageable memory that `copy` names is valid, and other memory is not freed behind the stream's back.
pub unsafe fn copy(copy: Copy3d, direction: Direction, timing: Timing) -> Result {
    let stream = timing.stream()?;
    let (from_device, to_device) = direction.device_ends()?;
    if copy.extent.contains(&0) {
        return Ok(());
    }
    let places = [place(copy.from, copy.extent, from_device)?, place(copy.to, copy.extent, to_device)?];
    let is_small = copy.from.span(copy.extent).is_some_and(|span| span <= MOST_STAGED_BYTES);
    let (submission, wait) = match (timing, places) {
        (Timing::Now, _) => (Command::Copy(copy).into(), places.iter().any(|place| place.owner().is_none())),
        // SAFETY: the caller guarantees the source.
        (_, [Place::Pageable, Place::Shared | Place::Private(_)]) if is_small => (unsafe { staged(copy) }, false),
        _ => (Command::Copy(copy).into(), places.contains(&Place::Pageable)),
    };
    // SAFETY: pageable memory is staged or waited for; the rest lies in allocations, whose freeing waits for streams.
    unsafe { run(&stream, submission, places.into_iter().find_map(Place::owner), wait) }
}

pub fn fill(to: Pitched, extent: [u64; 3], value: i32, timing: Timing) -> Result {
    let stream = timing.stream()?;
    if extent.contains(&0) {
        return Ok(());
    }
    let owner = place(to, extent, true)?.owner();
    let submission = Command::Fill(Fill3d { to, extent, pattern: vec![value as u8] }).into();
    // SAFETY: the area lies in an allocation, whose freeing waits for streams.
    unsafe { run(&stream, submission, owner, owner.is_none() && timing == Timing::Now) }
}

/// Gives the copy a source of its own, since the program may change pageable memory as soon as the call returns.
///
/// # Safety
/// The source's rows are readable host memory.
unsafe fn staged(copy: Copy3d) -> Submission {
    let [width, height, depth] = copy.extent;
    let mut bytes = Vec::new();
    for row in (0..depth).flat_map(|z| (0..height).map(move |y| copy.from.row(y, z))) {
        // SAFETY: the caller guarantees the row.
        bytes.extend_from_slice(unsafe { std::slice::from_raw_parts(row as *const u8, width as usize) });
    }
    let from = Pitched { address: bytes.as_ptr() as u64, row_pitch: width, slice_pitch: width * height };
    Submission { keep_alive: Some(Box::new(bytes)), ..Command::Copy(Copy3d { from, ..copy }).into() }
}

/// `owner` is the device whose private memory the command uses, if any.
///
/// # Safety
/// As for [`Stream::submit`](warploom_runtime::Stream::submit).
unsafe fn run(stream: &CudaStream, submission: Submission, owner: Option<i32>, wait: bool) -> Result {
    let (queue, wait) = match owner {
        // The host cannot reach that memory, so the owner takes the stream's turn.
        Some(owner) if stream.context.device.info().shares_host_memory => {
            stream.queue.synchronize()?;
            (&Context::numbered(owner)?.device.default_stream(), true)
        }
        _ => (&stream.queue, wait),
    };
    // SAFETY: the caller guarantees the memory.
    unsafe { queue.submit(submission) }?;
    if wait { Ok(queue.synchronize()?) } else { Ok(()) }
}
