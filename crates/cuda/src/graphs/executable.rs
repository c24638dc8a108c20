//! An instantiated graph, which later changes to the graph leave alone.

use std::collections::BTreeSet;
use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;

use super::{Destination, Graph, Operation};
use crate::error::*;
use crate::handles::{Handle, Handles};
use crate::streams::CudaStream;

pub static EXECUTABLES: Handles<Mutex<Executable>> = Handles::new();

const TOPOLOGY_CHANGED: u32 = 2;
const NODE_TYPE_CHANGED: u32 = 3;

pub struct Executable {
    /// In the order of launch.
    steps: Vec<Step>,
    /// The step of each node.
    places: FxHashMap<Handle, usize>,
    /// Between steps.
    edges: BTreeSet<(usize, usize)>,
    latest_stream: Option<CudaStream>,
}

pub struct Step {
    node: Handle,
    operation: Operation,
    pub is_enabled: bool,
}

impl Step {
    /// A step keeps its kind.
    pub fn replace(&mut self, operation: Operation) -> Result {
        require(self.operation.kind() == operation.kind()).map(|()| self.operation = operation)
    }
}

impl Executable {
    pub fn get(handle: Handle) -> Result<Arc<Mutex<Self>>> {
        EXECUTABLES.get(handle).or(Err(cudaErrorInvalidValue))
    }

    pub fn new(graph: &Graph) -> Result<Self> {
        let step =
            |(node, operation): (_, Operation)| Ok(Step { node, operation: operation.snapshot()?, is_enabled: true });
        let steps = graph.in_order()?.into_iter().map(step).collect::<Result<Vec<_>>>()?;
        let places: FxHashMap<_, _> = steps.iter().enumerate().map(|(place, step)| (step.node, place)).collect();
        let edges = graph.edges().iter().map(|(from, to)| (places[from], places[to])).collect();
        Ok(Self { steps, places, edges, latest_stream: None })
    }

    pub fn step(&mut self, node: Handle) -> Result<&mut Step> {
        Ok(&mut self.steps[*self.places.get(&node).ok_or(cudaErrorInvalidValue)?])
    }

    /// Takes the other's operations. Fails with a `cudaGraphExecUpdateResult`, and the node at fault if there is one.
    pub fn update(&mut self, other: Self) -> Result<(), (u32, Handle)> {
        if (other.steps.len(), &other.edges) != (self.steps.len(), &self.edges) {
            return Err((TOPOLOGY_CHANGED, Handle::NULL));
        }
        let changed =
            self.steps.iter().zip(&other.steps).find(|(old, new)| old.operation.kind() != new.operation.kind());
        if let Some((_, new)) = changed {
            return Err((NODE_TYPE_CHANGED, new.node));
        }
        self.steps.iter_mut().zip(other.steps).for_each(|(old, new)| old.operation = new.operation);
        Ok(())
    }

    /// # Safety
    /// The memory that the nodes name stays valid until they have run.
    pub unsafe fn launch(&mut self, destination: &Destination) -> Result {
        // Launches of one graph never overlap.
        if let Destination::Stream(stream) = destination
            && let Some(latest) = self.latest_stream.replace(stream.clone())
            && latest.id != stream.id
        {
            stream.queue.wait_for(latest.queue.record()?)?;
        }
        let mut enabled = self.steps.iter().filter(|step| step.is_enabled);
        // SAFETY: the caller guarantees the memory.
        enabled.try_for_each(|step| unsafe { destination.perform(&step.operation) })
    }
}
