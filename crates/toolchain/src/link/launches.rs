//! How device code that launches kernels names them, and its queue, to the host. Executables have both compiled in.

use std::collections::HashMap;

use super::items::{Kind, split};

/// The variable of `device_runtime.h` that points to the queue.
pub const QUEUE_VARIABLE: &str = "__wl_launch_queue_v1";

/// What stands for a kernel's address in device code: the FNV-1a hash of its name.
pub(crate) fn handle(kernel: &str) -> u64 {
    kernel.bytes().fold(0xcbf2_9ce4_8422_2325, |hash, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3))
}

pub fn kernels_by_handle(ptx: &str) -> HashMap<u64, String> {
    let kernels = split(ptx).into_iter().filter(|item| item.kind == Kind::Kernel);
    kernels.map(|kernel| (handle(kernel.name), kernel.name.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    #[test]
    fn handles_never_change() {
        assert_eq!(super::handle("foobar"), 0x8594_4171_f739_67e8);
    }
}
