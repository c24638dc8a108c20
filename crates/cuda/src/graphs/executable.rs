//! An instantiated graph, which later changes to the graph leave alone.

use std::sync::Arc;

use parking_lot::Mutex;
use rustc_hash::FxHashMap;
use warploom_runtime::{Command, Submission};

use super::{Condition, Destination, Graph, Lanes, Plan, Step};
use crate::context::Context;
use crate::error::*;
use crate::handles::{Handle, Handles};
use crate::streams::CudaStream;

pub static EXECUTABLES: Handles<Mutex<Executable>> = Handles::new();

const TOPOLOGY_CHANGED: u32 = 2;
const NODE_TYPE_CHANGED: u32 = 3;

pub struct Executable {
    plan: Plan,
    /// The step of each node.
    places: FxHashMap<Handle, usize>,
    conditions: Vec<Condition>,
    lanes: Lanes,
    latest_stream: Option<CudaStream>,
}

impl Executable {
    pub fn get(handle: Handle) -> Result<Arc<Mutex<Self>>> {
        EXECUTABLES.get(handle).or(Err(cudaErrorInvalidValue))
    }

    pub fn new(graph: &Graph) -> Result<Self> {
        let mut plan = Plan::of(graph)?;
        for step in &mut plan.steps {
            step.operation = step.operation.snapshot()?;
        }
        let places = plan.steps.iter().enumerate().map(|(place, step)| (step.node, place)).collect();
        Ok(Self { plan, places, conditions: graph.all_conditions(), lanes: Lanes::default(), latest_stream: None })
    }

    pub fn step(&mut self, node: Handle) -> Result<&mut Step> {
        Ok(&mut self.plan.steps[*self.places.get(&node).ok_or(cudaErrorInvalidValue)?])
    }

    /// Takes the other's operations. Fails with a `cudaGraphExecUpdateResult`, and the node at fault if there is one.
    pub fn update(&mut self, other: Self) -> Result<(), (u32, Handle)> {
        let (steps, new_steps) = (&mut self.plan.steps, other.plan.steps);
        if steps.iter().map(|step| &step.after).ne(new_steps.iter().map(|step| &step.after)) {
            return Err((TOPOLOGY_CHANGED, Handle::NULL));
        }
        let changed = steps.iter().zip(&new_steps).find(|(old, new)| old.operation.kind() != new.operation.kind());
        if let Some((_, new)) = changed {
            return Err((NODE_TYPE_CHANGED, new.node));
        }
        steps.iter_mut().zip(new_steps).for_each(|(old, new)| old.operation = new.operation);
        self.conditions = other.conditions;
        Ok(())
    }

    /// # Safety
    /// The memory that the nodes name stays valid until they have run.
    pub unsafe fn launch(&mut self, destination: &Destination) -> Result {
        let defaults: Vec<_> = self.conditions.iter().filter_map(Condition::reset).collect();
        let Destination::Stream(stream) = destination else {
            let enabled = self.plan.steps.iter().filter(|step| step.is_enabled).map(|step| &step.operation);
            // SAFETY: a capture runs nothing.
            return defaults.iter().chain(enabled).try_for_each(|operation| unsafe { destination.perform(operation) });
        };
        // Launches of one graph never overlap.
        if let Some(latest) = self.latest_stream.replace(stream.clone()).filter(|latest| latest.id != stream.id) {
            stream.queue.wait_for(latest.queue.record()?)?;
        }
        // SAFETY: the caller guarantees the program's memory, and the marker keeps that of the conditions.
        unsafe {
            defaults.iter().try_for_each(|operation| operation.submit(stream))?;
            self.lanes.submit(&self.plan, stream)?;
            if !self.conditions.is_empty() {
                let keep_alive = Box::new(self.conditions.clone());
                stream.queue.submit(Submission { keep_alive: Some(keep_alive), ..Command::Marker.into() })?;
            }
        }
        Ok(())
    }

    /// For a reset of the device, which ends its streams.
    pub fn forget_streams(context: &Context) {
        for executable in EXECUTABLES.all() {
            let mut executable = executable.lock();
            if executable.latest_stream.take_if(|stream| stream.context.ordinal == context.ordinal).is_some() {
                executable.lanes = Lanes::default();
            }
        }
    }
}
