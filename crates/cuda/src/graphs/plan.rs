//! The order of a graph's nodes, and its branches. Each branch gets a stream, so that only edges order the nodes.

use rustc_hash::FxHashMap;
use warploom_runtime::{Event, StreamKind};

use super::{Conditional, Graph, Operation};
use crate::error::*;
use crate::handles::Handle;
use crate::streams::{CudaStream, NON_BLOCKING};

/// Further branches share these streams.
const MOST_LANES: usize = 32;

pub struct Plan {
    /// Each after all that it depends on.
    pub steps: Vec<Step>,
    /// The first is the stream of the launch.
    lanes: usize,
}

pub struct Step {
    pub node: Handle,
    pub operation: Operation,
    pub is_enabled: bool,
    /// The places of the steps that it depends on, in ascending order.
    pub after: Vec<usize>,
    lane: usize,
    has_follower_in_other_lane: bool,
}

impl Plan {
    pub fn of(graph: &Graph) -> Result<Self> {
        let (mut steps, mut places) = (Vec::<Step>::new(), FxHashMap::<Handle, usize>::default());
        // The latest step of each lane.
        let mut ends = FxHashMap::<usize, usize>::default();
        let mut branches = 0;
        for (place, (node, operation)) in graph.in_order()?.into_iter().enumerate() {
            let mut after: Vec<_> =
                graph.dependencies(node)?.iter().filter_map(|earlier| places.get(earlier).copied()).collect();
            after.sort_unstable();
            let continued = after.iter().filter(|&&earlier| ends[&steps[earlier].lane] == earlier);
            let lane = continued.map(|&earlier| steps[earlier].lane).min().unwrap_or_else(|| {
                branches += 1;
                (branches - 1) % MOST_LANES
            });
            for &earlier in &after {
                steps[earlier].has_follower_in_other_lane |= steps[earlier].lane != lane;
            }
            ends.insert(lane, place);
            places.insert(node, place);
            steps.push(Step { node, operation, is_enabled: true, after, lane, has_follower_in_other_lane: false });
        }
        Ok(Self { steps, lanes: branches.min(MOST_LANES) })
    }
}

/// The streams that no branch is using.
#[derive(Default)]
pub struct Lanes(Vec<CudaStream>);

impl Lanes {
    /// Submits the steps behind the stream's earlier work, and before its later work.
    ///
    /// # Safety
    /// The memory that the steps name stays valid until they have run.
    pub unsafe fn submit(&mut self, plan: &Plan, stream: &CudaStream) -> Result {
        let others = (1..plan.lanes).map(|_| self.fork(stream)).collect::<Result<Vec<_>>>()?;
        let mut ends = FxHashMap::<usize, Event>::default();
        for (place, step) in plan.steps.iter().enumerate() {
            let lane = step.lane.checked_sub(1).map_or(stream, |other| &others[other]);
            for earlier in step.after.iter().filter(|&&earlier| plan.steps[earlier].lane != step.lane) {
                lane.queue.wait_for(ends[earlier].clone())?;
            }
            if step.is_enabled {
                // SAFETY: the caller guarantees the memory.
                unsafe { step.operation.submit_with(lane, self) }?;
            }
            if step.has_follower_in_other_lane {
                ends.insert(place, lane.queue.record()?);
            }
        }
        for lane in others.into_iter().rev() {
            stream.queue.wait_for(lane.queue.record()?)?;
            self.0.push(lane);
        }
        Ok(())
    }

    /// Waits for the stream before each choice.
    ///
    /// # Safety
    /// As for [`submit`](Self::submit).
    pub unsafe fn submit_conditional(&mut self, conditional: &Conditional, stream: &CudaStream) -> Result {
        while let Some(body) = conditional.chosen_after(stream)? {
            // SAFETY: the caller guarantees the memory.
            unsafe { self.submit(&Plan::of(body)?, stream) }?;
            if !conditional.repeats() {
                break;
            }
        }
        Ok(())
    }

    /// A lane that follows the stream's earlier work.
    fn fork(&mut self, stream: &CudaStream) -> Result<CudaStream> {
        let context = stream.context;
        let lane = match self.0.pop().filter(|lane| lane.context.ordinal == context.ordinal) {
            Some(lane) => lane,
            None => {
                let queue = context.device.create_stream(StreamKind::NonBlocking)?;
                CudaStream { id: Handle::unique(), queue, flags: NON_BLOCKING, ..stream.clone() }
            }
        };
        lane.queue.wait_for(stream.queue.record()?)?;
        Ok(lane)
    }
}
