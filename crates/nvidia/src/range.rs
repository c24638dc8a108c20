//! Launches an OpenCL kernel, with what the driver has no place for in one more parameter.

use warploom_runtime::{Address, Launch, Result};

use crate::command::launch_grid;
use crate::handles::StreamHandle;
use crate::printed::PrintBuffer;

/// The most blocks that any GPU takes in y and in z.
const MOST_ROWS: u32 = 65535;
/// `local` arguments start at multiples of this.
pub const LOCAL_ALIGNMENT: u32 = 128;

/// The last parameter of every OpenCL kernel.
#[repr(C)]
pub struct Extras {
    pub environment: [u32; 8],
    /// The low and the high half of the address.
    pub print_buffer: [u32; 2],
    /// In y and z, where this launch lies in the whole range, and how large that is.
    pub first_group: [u32; 2],
    pub groups: [u32; 2],
    /// The value of a `local` argument that points to the start of the dynamic shared memory.
    pub first_local: u32,
}

/// # Safety
/// As for [`Stream::submit`](warploom_runtime::Stream::submit).
pub unsafe fn launch(stream: &StreamHandle, launch: &Launch, print_buffer: Option<&PrintBuffer>) -> Result<()> {
    let print_buffer: Address = print_buffer.map_or(0, |buffer| buffer.address);
    let [x, y, z] = launch.grid;
    for first_z in (0..z).step_by(MOST_ROWS as usize) {
        for first_y in (0..y).step_by(MOST_ROWS as usize) {
            let extras = Extras {
                environment: launch.environment,
                print_buffer: [print_buffer as u32, (print_buffer >> 32) as u32],
                first_group: [first_y, first_z],
                groups: [y, z],
                first_local: launch.kernel.info().static_shared_bytes.next_multiple_of(LOCAL_ALIGNMENT),
            };
            let grid = [x, MOST_ROWS.min(y - first_y), MOST_ROWS.min(z - first_z)];
            // SAFETY: an OpenCL kernel takes the extras, and the caller guarantees the rest.
            unsafe { launch_grid(stream, launch, grid, Some(&extras)) }?;
        }
    }
    Ok(())
}
