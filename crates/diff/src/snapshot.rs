//! The memory that a launch may change, saved so that the CPU's run can be undone.
//!
//! That is every variable and all device memory, since no search could find each pointer that a kernel computes.
//! Memory that the host may be using meanwhile is saved only if a pointer leads to it.

use std::borrow::Cow;
use std::collections::HashSet;
use std::sync::Arc;

use warploom_runtime::{Address, Allocation, AllocationTable, Error, Launch, MemoryKind, Result, Stream};

use crate::device::Pair;
use crate::module::Code;
use crate::variables::{Side, Translation, Twins};

pub const WORD: usize = size_of::<Address>();
/// Memory is restored in pieces of this size, so that what has not changed is not written.
const PIECE: usize = 4096;
/// How far from its allocation a pointer may lie, as one to an array that counts from 1 does.
const REACH: u64 = 4096;

pub struct Snapshot {
    /// In the order of the arguments and variables that lead to them.
    pub regions: Vec<Region>,
    to_cpu: Translation,
    to_gpu: Translation,
    /// Their variables are among the regions.
    _modules: Vec<Arc<Code>>,
}

/// An allocation or a variable.
pub struct Region {
    pub allocation: Allocation,
    pub variable: Option<Arc<Twins>>,
    pub root: Root,
    /// First the inputs; after [`Snapshot::undo`], the CPU's results.
    pub saved: Vec<u8>,
}

/// Where the first chain of pointers to a region starts.
#[derive(Clone)]
pub enum Root {
    /// The word at `offset` among the parameters.
    Argument {
        index: usize,
        offset: usize,
    },
    Variable(Arc<Twins>),
    Unknown,
}

impl Region {
    fn separate_twins(&self) -> Option<&Twins> {
        self.variable.as_deref().filter(|twins| twins.gpu != twins.cpu)
    }

    /// What the program's memory holds now.
    ///
    /// # Safety
    /// As for [`Snapshot::take`].
    pub unsafe fn contents(&self, gpu: &dyn Stream) -> Result<Cow<'_, [u8]>> {
        match self.separate_twins() {
            Some(twins) => twins.read_from_gpu(gpu).map(Cow::Owned),
            // SAFETY: the host reaches every allocation, and the caller answers for its life.
            None => Ok(Cow::Borrowed(unsafe { host_bytes(self.allocation.address, self.allocation.size) })),
        }
    }
}

impl Snapshot {
    /// # Safety
    /// The caller holds the pair's turn for as long as it uses the snapshot.
    pub unsafe fn take(pair: &Pair, gpu: &dyn Stream, launch: &Launch) -> Result<Self> {
        let modules = pair.modules();
        let variables = Vec::from_iter(modules.iter().flat_map(|code| &code.variables).cloned());
        let mut search = Search::new(pair.allocations(), &variables, gpu);
        let arguments =
            pointers_among_arguments(launch).map(|(index, offset, it)| (it, Root::Argument { index, offset }));
        let of_device = pair.allocations().into_iter().filter(|allocation| allocation.kind == MemoryKind::Device);
        // SAFETY: the caller's promise.
        unsafe {
            search.follow(arguments)?;
            search.follow(variables.iter().map(|twins| (twins.gpu, Root::Variable(twins.clone()))))?;
            search.follow(of_device.map(|allocation| (allocation.address, Root::Unknown)))?;
        }
        let [to_cpu, to_gpu] = [Side::Cpu, Side::Gpu].map(|side| Translation::new(side, &variables));
        Ok(Self { regions: search.regions, to_cpu, to_gpu, _modules: modules })
    }

    /// Gives the CPU the inputs, among them these parameters.
    ///
    /// # Safety
    /// As for [`take`](Self::take).
    pub unsafe fn prepare(&self, parameters: &mut [u8]) {
        self.to_cpu.apply(parameters, 0);
        for region in &self.regions {
            let Allocation { address, size, .. } = region.allocation;
            // SAFETY: the host reaches every allocation and the CPU's variables, and no kernel is running.
            unsafe {
                match region.separate_twins() {
                    Some(twins) => twins.translate(&region.saved, host_bytes(twins.cpu, size), &self.to_cpu),
                    None => self.to_cpu.apply(host_bytes(address, size), address),
                }
            }
        }
    }

    /// Puts the inputs back, and saves the CPU's results in their place.
    ///
    /// # Safety
    /// As for [`take`](Self::take).
    pub unsafe fn undo(&mut self) {
        for Region { allocation: Allocation { address, size, .. }, variable, saved, .. } in &mut self.regions {
            let twins = variable.as_deref().filter(|twins| twins.gpu != twins.cpu);
            // SAFETY: as in `prepare`.
            let results = unsafe { host_bytes(twins.map_or(*address, |twins| twins.cpu), *size) };
            if let Some(twins) = twins {
                twins.translate(results, saved, &self.to_gpu);
                continue;
            }
            for (input, result) in saved.chunks_mut(PIECE).zip(results.chunks_mut(PIECE)).filter(|(a, b)| a != b) {
                input.swap_with_slice(result);
            }
            self.to_gpu.apply(saved, *address);
        }
    }
}

/// Saves regions, and those that they point to.
struct Search<'a> {
    table: AllocationTable,
    /// No pointer to a region lies outside.
    hull: std::ops::Range<Address>,
    variables: &'a [Arc<Twins>],
    gpu: &'a dyn Stream,
    seen: HashSet<Address>,
    regions: Vec<Region>,
}

impl<'a> Search<'a> {
    fn new(allocations: Vec<Allocation>, variables: &'a [Arc<Twins>], gpu: &'a dyn Stream) -> Self {
        let mut table = AllocationTable::default();
        let of_variable = |it: &Arc<Twins>| Allocation { address: it.gpu, size: it.size, kind: MemoryKind::Variable };
        allocations.into_iter().chain(variables.iter().map(of_variable)).for_each(|it| table.insert(it));
        let start = table.iter().next().map_or(0, |first| first.address.saturating_sub(REACH));
        let end = table.last_before(Address::MAX).map_or(0, |last| last.end() + REACH);
        Self { table, hull: start..end, variables, gpu, seen: HashSet::new(), regions: Vec::new() }
    }

    /// # Safety
    /// As for [`Snapshot::take`].
    unsafe fn follow(&mut self, starts: impl Iterator<Item = (Address, Root)>) -> Result<()> {
        let mut next = self.regions.len();
        starts.for_each(|(pointer, root)| self.reach(pointer, &root));
        while let Some(region) = self.regions.get(next) {
            let (address, root) = (region.allocation.address, region.root.clone());
            let mut saved = Vec::new();
            saved.try_reserve_exact(region.allocation.size as usize).map_err(|_| no_room())?;
            // SAFETY: the caller's promise.
            saved.extend_from_slice(&unsafe { region.contents(self.gpu) }?);
            let hull = self.hull.clone();
            words(&saved, address).filter(|(_, word)| hull.contains(word)).for_each(|(_, it)| self.reach(it, &root));
            self.regions[next].saved = saved;
            next += 1;
        }
        Ok(())
    }

    fn reach(&mut self, pointer: Address, root: &Root) {
        let near = || self.table.overlapping(pointer.saturating_sub(REACH), 2 * REACH);
        if let Some(allocation) = self.table.containing(pointer).or_else(near).filter(|it| self.seen.insert(it.address))
        {
            let variable = self.variables.iter().find(|twins| twins.gpu == allocation.address).cloned();
            self.regions.push(Region { allocation, variable, root: root.clone(), saved: Vec::new() });
        }
    }
}

fn no_room() -> Error {
    Error::Unavailable("the host has no room for a copy of the device's memory".into())
}

/// Each word of a launch's parameters, as any might be a pointer: its argument's index, its offset, and its value.
pub fn pointers_among_arguments(launch: &Launch) -> impl Iterator<Item = (usize, usize, Address)> {
    launch.kernel.info().parameters.iter().enumerate().flat_map(|(index, parameter)| {
        let bytes = &launch.parameters[parameter.offset..][..parameter.size];
        words(bytes, parameter.offset as Address).map(move |(offset, word)| (index, parameter.offset + offset, word))
    })
}

/// The aligned words, with their offsets, among the `bytes` from `address` on.
pub fn words(bytes: &[u8], address: Address) -> impl Iterator<Item = (usize, Address)> {
    let skipped = (address.wrapping_neg() as usize % WORD).min(bytes.len());
    let whole = bytes[skipped..].as_chunks().0.iter().enumerate();
    whole.map(move |(index, &word)| (skipped + index * WORD, Address::from_ne_bytes(word)))
}

/// # Safety
/// The host can read and write these bytes, and nothing else does while the result is in use.
pub unsafe fn host_bytes<'a>(address: Address, size: u64) -> &'a mut [u8] {
    // SAFETY: the caller's promise.
    unsafe { std::slice::from_raw_parts_mut(address as *mut u8, size as usize) }
}
