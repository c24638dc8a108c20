//! A kernel with all that it takes to run it.

use std::fmt;

use warploom_ir::Module;
use warploom_simd::Options;

/// The parameter space starts with this many bytes of scalars. A pointer to each buffer follows.
pub const SCALAR_BYTES: usize = 64;

#[derive(Clone)]
pub struct Case {
    /// Holds one kernel.
    pub module: Module,
    pub options: Options,
    pub grid: [u32; 3],
    pub block: [u32; 3],
    pub dynamic_shared_bytes: u32,
    /// The kernel runs once with each, on fresh buffers. Runs cost far less than compiling does.
    pub scalars: Vec<[u8; SCALAR_BYTES]>,
    pub buffers: Vec<Buffer>,
    /// The buffer behind each variable of the module. That of a shared one is not used.
    pub variables: Vec<usize>,
}

/// Memory with no access on either side.
#[derive(Clone, Default)]
pub struct Buffer {
    pub bytes: usize,
    /// The parts that are filled before a run and compared after it, each with its offset.
    pub pieces: Vec<(usize, Vec<u8>)>,
    /// Whether its last byte touches the unmapped page. Otherwise its first does.
    pub ends_at_guard: bool,
}

impl Buffer {
    pub fn holding(contents: Vec<u8>, ends_at_guard: bool) -> Buffer {
        Buffer { bytes: contents.len(), pieces: vec![(0, contents)], ends_at_guard }
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let Case { module, options, grid, block, dynamic_shared_bytes, .. } = self;
        writeln!(f, "; grid {grid:?}, block {block:?}, {dynamic_shared_bytes} dynamic shared bytes, {options:?}")?;
        for scalars in &self.scalars {
            let words: Vec<_> = scalars.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            writeln!(f, "; parameters from 0, as hexadecimal i32: {words:x?}")?;
        }
        for (index, buffer) in self.buffers.iter().enumerate().filter(|(_, buffer)| buffer.bytes > 0) {
            writeln!(f, "; parameter at {}: buffer {index}, of {} bytes", SCALAR_BYTES + 8 * index, buffer.bytes)?;
        }
        write!(f, "{module}")
    }
}
