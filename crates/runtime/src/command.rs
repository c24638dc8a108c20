//! What a stream can do.

use std::sync::Arc;

use crate::{Address, Computation, Event, Kernel, LaunchError, LaunchLimits};

pub enum Command {
    Launch(Launch),
    Copy(Copy3d),
    Fill(Fill3d),
    Compute(Arc<dyn Computation>),
    /// Runs on some host thread. It may block, but must not wait for its own stream. If the command is skipped,
    /// the function is dropped without a call.
    Host(Box<dyn FnOnce() + Send>),
    /// Does nothing. In an out-of-order stream, one with an empty `after` waits for all earlier commands.
    Marker,
    /// A marker that all later commands wait for, in an out-of-order stream too.
    Barrier,
}

/// A command with its place among events. `command.into()` gives one with none.
pub struct Submission {
    pub command: Command,
    /// Must end before the command starts.
    pub after: Vec<Event>,
    /// A new event, which the stream takes through the command's stages.
    pub event: Option<Event>,
    /// Dropped once the command has ended, just before its event does: the buffers that it uses, for example.
    pub keep_alive: Option<Box<dyn Send>>,
    /// The program counts on no order but that of `after`. A stream keeps its own order anyway; this is for a checker.
    pub is_out_of_order: bool,
    /// The program may ask when the command started and ended, which costs a GPU's queue time to learn.
    pub is_timed: bool,
    /// The submitter waits for the command at once, so a stream may as well block.
    pub is_awaited: bool,
}

impl From<Command> for Submission {
    fn from(command: Command) -> Self {
        let (after, event, keep_alive) = Default::default();
        Self { command, after, event, keep_alive, is_out_of_order: false, is_timed: false, is_awaited: false }
    }
}

#[derive(Clone)]
pub struct Launch {
    pub kernel: Arc<dyn Kernel>,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// Laid out as the kernel's [`parameters`](crate::KernelInfo::parameters) say.
    pub parameters: Vec<u8>,
    /// The values of `%envreg0` to `%envreg7`.
    pub environment: [u32; 8],
    /// For a GPU, or a [checked](crate::Device::is_checked) device.
    pub bindings: Vec<Binding>,
}

/// The memory that a pointer parameter stands for, where its address does not tell.
#[derive(Clone, Debug)]
pub struct Binding {
    /// The parameter's index.
    pub index: usize,
    pub name: String,
    pub bytes: u64,
    pub kind: BindingKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum BindingKind {
    /// A buffer, which may be part of another, or lie in the program's own memory.
    Buffer { is_read_only: bool },
    /// An image, whose texels may lie in the program's own memory.
    Image { texels: Address, channel_bytes: u32, has_floats: bool },
    /// A part of the dynamic shared memory.
    Shared,
}

impl Launch {
    /// Every stream makes this check when a launch is submitted.
    pub fn check(&self, limits: &LaunchLimits) -> Result<(), LaunchError> {
        let within = |asked: [u32; 3], limit: [u32; 3]| (0..3).all(|axis| (1..=limit[axis]).contains(&asked[axis]));
        let info = self.kernel.info();
        if !within(self.grid, limits.grid) {
            return Err(LaunchError::Grid { asked: self.grid, limit: limits.grid });
        }
        if !within(self.block, limits.block) {
            return Err(LaunchError::Block { asked: self.block, limit: limits.block });
        }
        let threads = volume(self.block);
        if threads > limits.threads_per_block.into() {
            return Err(LaunchError::Threads { asked: threads, limit: limits.threads_per_block });
        }
        if threads > info.max_threads_per_block.into() {
            return Err(LaunchError::KernelThreads { asked: threads, limit: info.max_threads_per_block });
        }
        if let Some(required) = info.required_block.filter(|&required| required != self.block) {
            return Err(LaunchError::RequiredBlock { asked: self.block, required });
        }
        let asked = u64::from(info.static_shared_bytes) + u64::from(self.dynamic_shared_bytes);
        let limit = info.static_shared_bytes.saturating_add(self.kernel.dynamic_shared_limit());
        let limit = limit.min(limits.shared_bytes_per_block_opt_in);
        if asked > limit.into() {
            return Err(LaunchError::SharedMemory { asked, limit });
        }
        if self.parameters.len() < info.parameter_bytes() {
            return Err(LaunchError::Parameters { given: self.parameters.len(), expected: info.parameter_bytes() });
        }
        Ok(())
    }

    pub fn blocks(&self) -> u64 {
        volume(self.grid)
    }

    pub fn threads_per_block(&self) -> u64 {
        volume(self.block)
    }
}

fn volume(shape: [u32; 3]) -> u64 {
    shape.into_iter().fold(1, |product: u64, side| product.saturating_mul(side.into()))
}

/// A box of bytes in host or device memory: its first byte, and the distances between its rows and slices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Pitched {
    pub address: Address,
    pub row_pitch: u64,
    pub slice_pitch: u64,
}

impl Pitched {
    /// One row of `size` bytes.
    pub fn linear(address: Address, size: u64) -> Self {
        Self { address, row_pitch: size, slice_pitch: size }
    }

    pub fn row(&self, y: u64, z: u64) -> Address {
        self.address + y * self.row_pitch + z * self.slice_pitch
    }

    /// The distance from the first byte of a box to its end, unless that overflows.
    pub fn span(&self, [width, height, depth]: [u64; 3]) -> Option<u64> {
        if width == 0 || height == 0 || depth == 0 {
            return Some(0);
        }
        let last_row =
            (height - 1).checked_mul(self.row_pitch)?.checked_add((depth - 1).checked_mul(self.slice_pitch)?)?;
        last_row.checked_add(width)
    }
}

/// Reads its source when it runs, not when it is submitted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Copy3d {
    pub to: Pitched,
    pub from: Pitched,
    /// Bytes in a row, rows, slices.
    pub extent: [u64; 3],
}

impl Copy3d {
    pub fn linear(to: Address, from: Address, size: u64) -> Self {
        Self { to: Pitched::linear(to, size), from: Pitched::linear(from, size), extent: [size, 1, 1] }
    }
}

/// Repeats a pattern along each row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fill3d {
    pub to: Pitched,
    /// Bytes in a row, rows, slices.
    pub extent: [u64; 3],
    /// Its length is a power of two up to 128 that divides the row's.
    pub pattern: Vec<u8>,
}

impl Fill3d {
    pub fn linear(to: Address, size: u64, pattern: Vec<u8>) -> Self {
        Self { to: Pitched::linear(to, size), extent: [size, 1, 1], pattern }
    }
}
