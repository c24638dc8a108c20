//! Copies of vectors and matrices between the host and the device.

use warploom_cuda::library::{self as cuda, Direction, Handle, Timing};
use warploom_runtime::{Address, Copy3d, Pitched};

use super::BLAS;
use super::arguments::size;
use crate::entry::{Reason, Result, entries};

/// An address, and the elements from one column to the next.
type Side = (Address, i32);

/// # Safety
/// The side that is on the host is valid.
unsafe fn copy([rows, columns, bytes]: [i32; 3], from: Side, to: Side, way: Direction, timing: Timing) -> Result {
    let [rows, columns] = [size("the length", rows)? as u64, size("the length", columns)? as u64];
    Reason::BadValue.unless(bytes > 0, || format!("elemSize is {bytes}"))?;
    let least = rows.max(1) as i32;
    Reason::BadValue.unless(from.1.min(to.1) >= least, || format!("both strides must be at least {least}"))?;
    let [from, to] = [from, to].map(|(address, pitch)| Pitched::linear(address, pitch as u64 * bytes as u64));
    let width = rows * bytes as u64;
    let copy = if [from.row_pitch, to.row_pitch] == [width; 2] {
        Copy3d::linear(to.address, from.address, width.saturating_mul(columns))
    } else {
        Copy3d { to, from, extent: [width, columns, 1] }
    };
    // SAFETY: the caller guarantees the host's side.
    unsafe { cuda::copy(copy, way, timing) }.or(Err(Reason::CopyFailed.into()))
}

macro_rules! copies {
    ($($now:ident $later:ident($($size:ident),*) = $shape:expr, $way:ident;)*) => {$(
        entries! {
            BLAS;
            fn $now($($size: i32,)* from: Address, from_step: i32, to: Address, to_step: i32)
                // SAFETY: the program gives valid memory.
                => unsafe { copy($shape, (from, from_step), (to, to_step), Direction::$way, Timing::Now) };
            fn $later($($size: i32,)* from: Address, from_step: i32, to: Address, to_step: i32, stream: Handle)
                // SAFETY: as above.
                => unsafe { copy($shape, (from, from_step), (to, to_step), Direction::$way, Timing::In(stream)) };
        }
    )*};
}

copies! {
    cublasSetVector cublasSetVectorAsync(n, bytes) = [1, n, bytes], HOST_TO_DEVICE;
    cublasGetVector cublasGetVectorAsync(n, bytes) = [1, n, bytes], DEVICE_TO_HOST;
    cublasSetMatrix cublasSetMatrixAsync(rows, columns, bytes) = [rows, columns, bytes], HOST_TO_DEVICE;
    cublasGetMatrix cublasGetMatrixAsync(rows, columns, bytes) = [rows, columns, bytes], DEVICE_TO_HOST;
}
