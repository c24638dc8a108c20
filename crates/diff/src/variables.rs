//! Modules' variables, of which each device has its own at its own address. The GPU's are the program's.

use std::ops::RangeInclusive;
use std::sync::Arc;

use warploom_ir::{self as ir, Space};
use warploom_runtime::{Address, Command, Copy3d, Module, Result, Stream, Variable};

use crate::snapshot::{WORD, host_bytes, words};
use crate::stream::complete;

/// One variable on both devices. A `__managed__` one has the same address on both.
pub struct Twins {
    /// As in the PTX text.
    pub name: String,
    pub gpu: Address,
    pub cpu: Address,
    pub size: u64,
    /// The words that start out different, such as the addresses of functions: their offset, and their bytes on the
    /// GPU and on the CPU.
    peculiar: Vec<(usize, [Vec<u8>; 2])>,
}

impl Twins {
    /// The variables of a module that has just been loaded. `stream` is the GPU's.
    pub fn all(ir: &ir::Module, cpu: &dyn Module, gpu: &dyn Module, stream: &dyn Stream) -> Result<Vec<Arc<Self>>> {
        let names = ir.variables.values().filter(|variable| variable.space != Space::Shared).map(|it| &it.name);
        // A compiler may drop or reshape what only a kernel knows of.
        let on_both = names.filter_map(|name| Some((name, gpu.variable(name).ok()?, cpu.variable(name).ok()?)));
        let alike = on_both.filter(|(_, gpu, cpu)| gpu.size == cpu.size && gpu.size > 0);
        alike.map(|(name, gpu, cpu)| Self::new(name, gpu, cpu.address, stream).map(Arc::new)).collect()
    }

    fn new(name: &str, Variable { address: gpu, size }: Variable, cpu: Address, stream: &dyn Stream) -> Result<Self> {
        let mut twins = Self { name: name.into(), gpu, cpu, size, peculiar: Vec::new() };
        if gpu != cpu {
            let on_gpu = twins.read_from_gpu(stream)?;
            // SAFETY: the CPU's module holds the variable, and none of its kernels has run.
            let pairs = on_gpu.chunks(WORD).zip(unsafe { host_bytes(cpu, size) }.chunks(WORD)).enumerate();
            let different = pairs.filter(|(_, (gpu, cpu))| gpu != cpu);
            twins.peculiar = different.map(|(index, (gpu, cpu))| (index * WORD, [gpu.into(), cpu.into()])).collect();
        }
        Ok(twins)
    }

    pub fn read_from_gpu(&self, stream: &dyn Stream) -> Result<Vec<u8>> {
        let mut bytes = vec![0; self.size as usize];
        // SAFETY: the GPU's module holds the variable, and `bytes` outlives the command.
        unsafe { complete(stream, Command::Copy(Copy3d::linear(bytes.as_mut_ptr() as Address, self.gpu, self.size))) }?;
        Ok(bytes)
    }

    /// Turns one device's contents into the other's.
    pub fn translate(&self, from: &[u8], to: &mut [u8], translation: &Translation) {
        to.copy_from_slice(from);
        translation.apply(to, self.gpu);
        let [source, target] = if translation.target == Side::Cpu { [0, 1] } else { [1, 0] };
        for (offset, word) in self.peculiar.iter().filter(|(offset, word)| from[*offset..].starts_with(&word[source])) {
            to[*offset..][..word[target].len()].copy_from_slice(&word[target]);
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Side {
    Cpu,
    Gpu,
}

/// Redirects pointers to variables from one device's to the other's. Any aligned word that lies in a variable is taken
/// for one: variables are so small a part of the address space that no number does by chance.
pub struct Translation {
    target: Side,
    /// In rising order, each with its new start. The end of a variable is a proper pointer too.
    moves: Vec<(RangeInclusive<Address>, Address)>,
}

impl Translation {
    pub fn new(target: Side, variables: &[Arc<Twins>]) -> Self {
        let to_move = |&Twins { gpu, cpu, size, .. }: &Twins| match target {
            Side::Cpu => (gpu..=gpu + size, cpu),
            Side::Gpu => (cpu..=cpu + size, gpu),
        };
        let mut moves = Vec::from_iter(variables.iter().filter(|it| it.gpu != it.cpu).map(|it| to_move(it)));
        moves.sort_unstable_by_key(|(range, _)| *range.start());
        Self { target, moves }
    }

    /// `bytes` are those from `address` on.
    pub fn apply(&self, bytes: &mut [u8], address: Address) {
        let Some(((first, _), (last, _))) = self.moves.first().zip(self.moves.last()) else { return };
        let hull = *first.start()..=*last.end();
        let near = words(bytes, address).filter(|(_, word)| hull.contains(word));
        for (offset, word) in Vec::from_iter(near.filter_map(|(offset, word)| Some((offset, self.moved(word)?)))) {
            bytes[offset..][..WORD].copy_from_slice(&word.to_ne_bytes());
        }
    }

    fn moved(&self, pointer: Address) -> Option<Address> {
        let (range, start) = self.moves[..self.moves.partition_point(|(range, _)| *range.start() <= pointer)].last()?;
        range.contains(&pointer).then(|| start + (pointer - range.start()))
    }
}
