//! Checks copies and fills, and gives them CUDA's rules for when the call returns.

use warploom_runtime::calls::Cause;
use warploom_runtime::{Address, Command, Copy3d, Fill3d, MemoryKind, Pitched, StreamKind, Submission};

use crate::context::Context;
use crate::error::*;
use crate::graphs::{Branch, Destination, Operation};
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
    fn destination(self) -> Result<Destination> {
        match self {
            Self::Now => CudaStream::get(Handle::NULL).map(Destination::Stream),
            Self::In(stream) => Destination::of(stream),
        }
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

/// `role` is what a message calls the area.
fn place(role: &str, area: Pitched, extent: [u64; 3], said_on_device: bool) -> Result<Place> {
    let span = area.span(extent).ok_or(cudaErrorInvalidValue)?;
    let Some((context, allocation)) = locate(area.address)? else {
        if area.address == 0 || said_on_device {
            return Err(invalid(|| not_on_device(role, area.address)));
        }
        require(span <= isize::MAX as u64)?;
        return Ok(Place::Pageable);
    };
    if !allocation.covers(area.address, span) {
        let (offset, size) = (area.address - allocation.address, allocation.size);
        let text = || format!("the {role} is {span} bytes at offset {offset} of a {size}-byte allocation");
        let remedy = "sizes are in bytes; compare this one with the allocation's";
        return Err(invalid(|| Cause::new(text()).with_remedy(remedy).about(area.address)));
    }
    let on_device = matches!(allocation.kind, MemoryKind::Device | MemoryKind::Variable);
    let is_private = on_device && !context.device.info().shares_host_memory;
    Ok(if is_private { Place::Private(context.ordinal) } else { Place::Shared })
}

fn not_on_device(role: &str, address: Address) -> Cause {
    if address == 0 {
        return Cause::new(format!("the {role} is a null pointer")).with_remedy("see whether its allocation succeeded");
    }
    let remedy = "the destination comes first; look at the order of the pointers, and at the direction of a copy";
    Cause::new(format!("the {role} must be device memory, but is host memory")).with_remedy(remedy).about(address)
}

/// # Safety
/// The pageable memory that `copy` names is valid, and other memory is not freed behind the stream's back.
pub unsafe fn copy(copy: Copy3d, direction: Direction, timing: Timing) -> Result {
    let stream = match timing.destination()? {
        Destination::Stream(stream) => stream,
        Destination::Capture(stream) => return Branch::extend(&stream, copy_operation(copy, direction)?),
    };
    let Some(places) = places(copy, direction)? else { return Ok(()) };
    if timing == Timing::Now {
        await_other_owners(&stream, [copy.from, copy.to])?;
    }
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

/// A copy that names no stream follows the default stream of each device whose memory it uses.
fn await_other_owners(stream: &CudaStream, ends: [Pitched; 2]) -> Result {
    if Context::all()?.len() == 1 {
        return Ok(());
    }
    for end in ends {
        if let Some((owner, allocation)) = locate(end.address)?
            && owner.ordinal != stream.context.ordinal
            && matches!(allocation.kind, MemoryKind::Device | MemoryKind::Variable)
        {
            owner.device.default_stream().record()?.wait()?;
        }
    }
    Ok(())
}

/// Of the source and of the destination, unless the copy is empty.
fn places(copy: Copy3d, direction: Direction) -> Result<Option<[Place; 2]>> {
    let (from_device, to_device) = direction.device_ends()?;
    if copy.extent.contains(&0) {
        return Ok(None);
    }
    let from = place("source", copy.from, copy.extent, from_device)?;
    Ok(Some([from, place("destination", copy.to, copy.extent, to_device)?]))
}

pub fn copy_operation(copy: Copy3d, direction: Direction) -> Result<Operation> {
    Ok(places(copy, direction)?.map_or(Operation::Empty, |_| Operation::Copy(copy)))
}

/// Submits a graph's copy, which uses pageable memory only when its turn comes.
///
/// # Safety
/// The memory stays valid until the copy has run.
pub unsafe fn replay(copy: Copy3d, stream: &CudaStream) -> Result {
    let Some(places) = places(copy, Direction::INFERRED)? else { return Ok(()) };
    // A GPU's driver would read it at once.
    if places.contains(&Place::Pageable) && !stream.context.device.info().shares_host_memory {
        stream.queue.synchronize()?;
    }
    // SAFETY: the caller guarantees the memory.
    unsafe { run(stream, Command::Copy(copy).into(), places.into_iter().find_map(Place::owner), false) }
}

pub fn fill(to: Pitched, extent: [u64; 3], value: i32, timing: Timing) -> Result {
    fill_with(Fill3d { to, extent, pattern: vec![value as u8] }, timing)
}

pub fn fill_with(fill: Fill3d, timing: Timing) -> Result {
    let stream = match timing.destination()? {
        _ if fill.extent.contains(&0) => return Ok(()),
        Destination::Stream(stream) => stream,
        Destination::Capture(stream) => return Branch::extend(&stream, fill_operation(fill)?),
    };
    let owner = fill_place(&fill)?.owner();
    // SAFETY: the area lies in an allocation, whose freeing waits for streams.
    unsafe { run(&stream, Command::Fill(fill).into(), owner, owner.is_none() && timing == Timing::Now) }
}

fn fill_place(fill: &Fill3d) -> Result<Place> {
    require(fill.to.address.is_multiple_of(fill.pattern.len() as u64))?;
    place("destination", fill.to, fill.extent, true)
}

pub fn fill_operation(fill: Fill3d) -> Result<Operation> {
    require(!fill.extent.contains(&0))?;
    fill_place(&fill).and(Ok(Operation::Fill(fill)))
}

/// Writes a value of the library's own to device memory that was made for it, and waits for none of the program's work.
pub fn upload<T: ?Sized>(context: &Context, to: Address, value: &T) -> Result {
    let copy = Copy3d::linear(to, std::ptr::from_ref(value).cast::<u8>() as Address, size_of_val(value) as u64);
    let queue = context.device.create_stream(StreamKind::NonBlocking)?;
    // SAFETY: the value outlives the wait below.
    unsafe { queue.submit(Command::Copy(copy).into()) }?;
    Ok(queue.synchronize()?)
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
