//! Nodes that choose among graphs by a word that kernels set. The word is pinned, and the host makes the choice.

use std::sync::Arc;

use warploom_runtime::{Address, Fill3d, MemoryKind};

use super::{Child, GRAPHS, Graph, GraphMemory, Operation};
use crate::context::Context;
use crate::error::*;
use crate::handles::Handle;
use crate::streams::CudaStream;

const IF: u32 = 0;
const WHILE: u32 = 1;
const SWITCH: u32 = 2;
const MOST_CASES: u32 = 1 << 16;
const WORD_BYTES: u64 = size_of::<u32>() as u64;

/// What a `cudaGraphConditionalHandle` stands for. The handle is the word's address.
#[derive(Clone)]
pub struct Condition {
    word: GraphMemory,
    /// The value at the start of each launch.
    default: Option<u32>,
}

impl Condition {
    pub fn new(context: &Context, default: Option<u32>) -> Result<Self> {
        let word = GraphMemory::of_kind(context, MemoryKind::Pinned, WORD_BYTES)?;
        // SAFETY: the word is new host memory.
        unsafe { (word.address() as *mut u32).write(0) };
        Ok(Self { word, default })
    }

    pub fn at(handle: Address) -> Result<Self> {
        let mut all = GRAPHS.all().into_iter().flat_map(|graph| graph.conditions.lock().clone());
        all.find(|condition| condition.handle() == handle).ok_or(cudaErrorInvalidValue)
    }

    pub fn handle(&self) -> Address {
        self.word.address()
    }

    pub fn reset(&self) -> Option<Operation> {
        Some(Operation::Fill(Fill3d::linear(self.handle(), WORD_BYTES, self.default?.to_le_bytes().into())))
    }
}

#[derive(Clone)]
pub struct Conditional {
    condition: Condition,
    /// A `cudaGraphConditionalNodeType`.
    kind: u32,
    pub bodies: Arc<[Child]>,
    /// The program reads the bodies' handles from here.
    pub handles: Arc<[Handle]>,
}

impl Conditional {
    /// With empty bodies.
    pub fn new(condition: Condition, kind: u32, bodies: u32) -> Result<Self> {
        require(matches!((kind, bodies), (IF, 1 | 2) | (WHILE, 1) | (SWITCH, 1..=MOST_CASES)))?;
        Self::with_copies(condition, kind, std::iter::repeat_n(&Graph::default(), bodies as usize))
    }

    pub fn snapshot(&self) -> Result<Self> {
        Self::with_copies(self.condition.clone(), self.kind, self.bodies.iter().map(|body| &*body.graph))
    }

    fn with_copies<'a>(condition: Condition, kind: u32, bodies: impl Iterator<Item = &'a Graph>) -> Result<Self> {
        let bodies = bodies.map(Child::copy_of).collect::<Result<Arc<[_]>>>()?;
        Ok(Self { condition, kind, handles: bodies.iter().map(Child::handle).collect(), bodies })
    }

    pub fn repeats(&self) -> bool {
        self.kind == WHILE
    }

    /// The body to run, once the stream's work so far has ended.
    pub fn chosen_after(&self, stream: &CudaStream) -> Result<Option<&Graph>> {
        stream.queue.synchronize()?;
        // A reset of the device may have freed it.
        GraphMemory::at(self.condition.handle())?;
        // SAFETY: the word is live host memory.
        let value = unsafe { (self.condition.handle() as *const u32).read_volatile() };
        let index = if self.kind == SWITCH { value as usize } else { usize::from(value == 0) };
        Ok(self.bodies.get(index).map(|body| &*body.graph))
    }
}
