//! Hands one command to the driver.

use std::ffi::c_void;
use std::sync::Arc;

use smallvec::SmallVec;
use warploom_runtime::{Command, Copy3d, Error, Fill3d, Launch, Pitched, Result};

use crate::driver::{CUstream, Copy2d, Rows, SUCCESS};
use crate::handles::StreamHandle;
use crate::module::GpuKernel;
use crate::range::Extras;
use crate::session::Session;

/// # Safety
/// As for [`Stream::submit`](warploom_runtime::Stream::submit).
pub unsafe fn issue(stream: &StreamHandle, command: Command) -> Result<()> {
    // SAFETY: the caller guarantees the command's memory, and every stream checks its launches.
    unsafe {
        match command {
            Command::Launch(launch) => launch_grid(stream, &launch, launch.grid, None),
            Command::Copy(command) => copy(stream, &command),
            Command::Fill(command) => fill(stream, &command),
            Command::Compute(work) => Err(Error::Unsupported(format!("the host's code for {} on a GPU", work.name()))),
            Command::Host(function) => call_host(stream, function),
            Command::Marker | Command::Barrier => Ok(()),
        }
    }
}

/// Launches `grid` in place of the launch's own, with `extras` after its parameters.
///
/// # Safety
/// As for [`issue`]. The launch has been checked, and its kernel takes extras only if they are given.
pub unsafe fn launch_grid(
    StreamHandle { session, raw }: &StreamHandle,
    launch: &Launch,
    [gx, gy, gz]: [u32; 3],
    extras: Option<&Extras>,
) -> Result<()> {
    let (kernel, [bx, by, bz], shared) = (GpuKernel::of(launch, session)?, launch.block, launch.dynamic_shared_bytes);
    // Not as one buffer: where a parameter with a large alignment lies depends on the GPU.
    let own = launch.kernel.info().parameters.iter().map(|it| launch.parameters[it.offset..].as_ptr());
    let arguments: SmallVec<[_; 32]> = own.chain(extras.map(|extras| std::ptr::from_ref(extras).cast())).collect();
    // SAFETY: the caller's promise.
    unsafe {
        session.cuLaunchKernel(
            kernel.function,
            gx,
            gy,
            gz,
            bx,
            by,
            bz,
            shared,
            *raw,
            arguments.as_ptr(),
            std::ptr::null(),
        )
    }?;
    session.note_launch(&kernel.name);
    Ok(())
}

unsafe fn copy(StreamHandle { session, raw }: &StreamHandle, copy: &Copy3d) -> Result<()> {
    if copy.extent.contains(&0) {
        return Ok(());
    }
    let Copy3d { to, from, extent: [width, height, depth] } = flattened(*copy);
    (0..depth).try_for_each(|z| {
        let (target, source) = (to.row(0, z), from.row(0, z));
        let rows =
            Copy2d { from: Rows::new(source, from.row_pitch), to: Rows::new(target, to.row_pitch), width, height };
        // SAFETY: the caller guarantees both areas.
        unsafe {
            match height {
                1 => session.cuMemcpyAsync(target, source, width, *raw),
                _ => session.cuMemcpy2DAsync_v2(&rows, *raw),
            }
        }
    })
}

/// The same copy in as few dimensions as it allows, since each slice is a call of its own.
fn flattened(mut copy: Copy3d) -> Copy3d {
    let [width, height, depth] = copy.extent;
    if height == 1 {
        let by_slices = |end: Pitched| Pitched { row_pitch: end.slice_pitch, ..end };
        copy = Copy3d { to: by_slices(copy.to), from: by_slices(copy.from), extent: [width, depth, 1] };
    } else if [copy.to, copy.from].iter().all(|end| end.row_pitch.checked_mul(height) == Some(end.slice_pitch)) {
        copy.extent = [width, height * depth, 1];
    }
    if copy.to.row_pitch == width && copy.from.row_pitch == width {
        copy.extent = [width * copy.extent[1], 1, copy.extent[2]];
    }
    copy
}

unsafe fn fill(stream: &StreamHandle, Fill3d { to, extent, pattern }: &Fill3d) -> Result<()> {
    let (StreamHandle { session, raw }, &[width, height, depth]) = (stream, extent);
    if extent.contains(&0) {
        return Ok(());
    }
    let repeats = |bytes| pattern.chunks(bytes).all(|chunk| Some(chunk) == pattern.get(..bytes));
    let is_in_words = repeats(4) && [to.address, to.row_pitch, to.slice_pitch].iter().all(|it| it.is_multiple_of(4));
    let word = pattern.first_chunk().filter(|_| is_in_words).map(|&bytes| u32::from_ne_bytes(bytes));
    // SAFETY: the caller guarantees the area.
    (0..depth).map(|z| to.row(0, z)).try_for_each(|start| unsafe {
        match (repeats(1), word, height) {
            (true, _, 1) => session.cuMemsetD8Async(start, pattern[0], width, *raw),
            (true, _, _) => session.cuMemsetD2D8Async(start, to.row_pitch, pattern[0], width, height, *raw),
            (_, Some(word), 1) => session.cuMemsetD32Async(start, word, width / 4, *raw),
            (_, Some(word), _) => session.cuMemsetD2D32Async(start, to.row_pitch, word, width / 4, height, *raw),
            _ => fill_by_doubling(stream, Pitched { address: start, ..*to }, [width, height], pattern),
        }
    })
}

/// Writes the pattern once, and then copies all that is written: along the first row, and down the rows.
unsafe fn fill_by_doubling(
    stream: &StreamHandle,
    to: Pitched,
    [width, height]: [u64; 2],
    pattern: &[u8],
) -> Result<()> {
    let steps = |first: u64, whole: u64| {
        std::iter::successors(Some(first), |done| done.checked_mul(2))
            .take_while(move |&done| done < whole)
            .map(move |done| (done, done.min(whole - done)))
    };
    let seed = Copy3d::linear(to.address, pattern.as_ptr() as u64, pattern.len() as u64);
    let along = steps(seed.extent[0], width).map(|(done, more)| Copy3d::linear(to.address + done, to.address, more));
    let down = steps(1, height).map(|(done, more)| Copy3d {
        to: Pitched { address: to.row(done, 0), ..to },
        from: to,
        extent: [width, more, 1],
    });
    // SAFETY: the caller guarantees the area, and the driver reads pageable memory before it returns.
    [seed].into_iter().chain(along).chain(down).try_for_each(|step| unsafe { copy(stream, &step) })
}

struct HostCall {
    session: Arc<Session>,
    function: Box<dyn FnOnce() + Send>,
}

fn call_host(StreamHandle { session, raw }: &StreamHandle, function: Box<dyn FnOnce() + Send>) -> Result<()> {
    unsafe extern "C" fn callback(_stream: CUstream, status: i32, data: *mut c_void) {
        // SAFETY: the driver calls once, with the box made below.
        let call = unsafe { Box::from_raw(data.cast::<HostCall>()) };
        if status == SUCCESS {
            (call.function)();
        } else {
            call.session.note_failure(status);
        }
    }

    let call = Box::into_raw(Box::new(HostCall { session: session.clone(), function }));
    // SAFETY: the box goes to the callback, or comes back here if the driver has refused it.
    unsafe { session.cuStreamAddCallback(*raw, callback, call.cast(), 0).inspect_err(|_| drop(Box::from_raw(call))) }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bytes_moved(Copy3d { to, from, extent: [width, height, depth] }: Copy3d) -> Vec<(u64, u64)> {
        let rows = (0..depth).flat_map(|z| (0..height).map(move |y| (to.row(y, z), from.row(y, z))));
        rows.flat_map(|(to, from)| (0..width).map(move |x| (to + x, from + x))).collect()
    }

    #[test]
    fn a_flattened_copy_moves_the_same_bytes() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let extent = [(); 3].map(|()| random.u64(1..4));
            let [to, from] = [0, 1000].map(|address| {
                let row_pitch = extent[0] + random.u64(..2);
                Pitched { address, row_pitch, slice_pitch: row_pitch * extent[1] + random.u64(..2) }
            });
            let copy = Copy3d { to, from, extent };
            assert_eq!(bytes_moved(flattened(copy)), bytes_moved(copy), "{copy:?}");
        }
        let dense = |address| Pitched { address, row_pitch: 4, slice_pitch: 12 };
        assert_eq!(flattened(Copy3d { to: dense(0), from: dense(99), extent: [4, 3, 2] }).extent, [24, 1, 1]);
    }
}
