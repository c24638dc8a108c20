//! The observer: counts what one host thread's blocks do.

use std::cmp::Reverse;

use warploom_interp::{AccessKind, LANES, Mask, Observer, Site, Step, WarpAccess, lanes_of};
use warploom_ir::{Op, Space};
use warploom_report::profile::{Counters, Example, Traffic};

use super::merging::Merged;
use super::plan::Plan;
use super::requests::{Cost, ROW_BYTES, Request};

/// The counts of a launch, or of some of its blocks.
pub struct Tally {
    pub blocks: u64,
    /// As in [`Plan::lines`].
    pub lines: Vec<LineTally>,
}

#[derive(Clone, Default)]
pub struct LineTally {
    pub counters: Counters,
    /// By [`Traffic`].
    pub worst: [Option<Box<Worst>>; 4],
}

/// The request that wastes most. Among equals it is the earliest, so that it does not depend on the schedule.
#[derive(Clone)]
pub struct Worst {
    traffic: Traffic,
    rank: Rank,
    cost: Cost,
    lanes: Mask,
    addresses: [u64; LANES],
    bytes: u32,
    site: Site,
    stride: Stride,
}

/// The excess, the cost, and the block with the warp.
type Rank = (u32, u32, Reverse<(u64, u32)>);

/// What the wasteful requests have in common.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Stride {
    Unseen,
    Fixed(u64),
    Mixed,
}

impl Stride {
    fn and(self, other: Self) -> Self {
        match (self, other) {
            (Self::Unseen, only) | (only, Self::Unseen) => only,
            _ if self == other => self,
            _ => Self::Mixed,
        }
    }
}

impl Tally {
    pub fn new(plan: &Plan) -> Self {
        Self { blocks: 0, lines: vec![LineTally::default(); plan.lines.len()] }
    }

    pub fn absorb(&mut self, other: Self) {
        self.blocks += other.blocks;
        for (ours, theirs) in self.lines.iter_mut().zip(other.lines) {
            ours.counters += theirs.counters;
            for (ours, theirs) in ours.worst.iter_mut().zip(theirs.worst) {
                *ours = ours.take().into_iter().chain(theirs).reduce(|a, b| {
                    let stride = a.stride.and(b.stride);
                    Box::new(Worst { stride, ..*if b.rank > a.rank { b } else { a } })
                });
            }
        }
    }
}

impl Worst {
    pub fn example(&self, plan: &Plan) -> Example {
        let request = Request { lanes: self.lanes, addresses: &self.addresses, bytes: self.bytes };
        let lowest = lanes_of(self.lanes).map(|lane| self.addresses[lane]).min().unwrap_or(0);
        let is_shared = matches!(self.traffic, Traffic::SharedLoad | Traffic::SharedStore);
        let origin = if is_shared { 0 } else { lowest - lowest % u64::from(ROW_BYTES) };
        let address = |lane: usize| (self.lanes >> lane & 1 == 1).then(|| self.addresses[lane] - origin);
        Example {
            traffic: self.traffic,
            array: plan.array_at(lowest).filter(|_| is_shared).map(str::to_owned),
            bytes_per_lane: self.bytes,
            element_bytes: match plan.sites[self.site as usize].merged {
                Some(Merged::Widened { from, .. }) => from,
                _ => self.bytes,
            },
            addresses: (0..LANES).map(address).collect(),
            cost: self.cost.actual,
            least_cost: self.cost.least,
            lanes_per_group: request.lanes_per_group(self.traffic == Traffic::SharedLoad),
            stride: if let Stride::Fixed(bytes) = self.stride { Some(bytes) } else { None },
        }
    }
}

pub struct Counting<'a> {
    plan: &'a Plan,
    pub tally: Tally,
    block: u64,
    on_block_end: &'a dyn Fn(u64),
}

impl<'a> Counting<'a> {
    pub fn new(plan: &'a Plan, on_block_end: &'a dyn Fn(u64)) -> Self {
        Self { plan, tally: Tally::new(plan), block: 0, on_block_end }
    }

    /// Counts an instruction. Returns its line's counters, and its active lanes.
    #[inline]
    fn issue(&mut self, step: Step) -> (&mut Counters, u64) {
        let lanes = count_lanes(step.lanes);
        let counters = &mut self.tally.lines[self.plan.sites[step.site as usize].line].counters;
        counters.instructions += 1;
        counters.active_lanes += lanes;
        (counters, lanes)
    }

    fn count(&mut self, step: Step, kind: AccessKind, space: Space, request: Request) {
        let (counters, lanes) = self.issue(step);
        let bytes = lanes * u64::from(request.bytes);
        match space {
            Space::Global => counters.global_bytes += bytes,
            Space::Shared => counters.shared_bytes += bytes,
            Space::Local => counters.local_bytes += bytes,
            _ => {}
        }
        let traffic = match (space, kind) {
            (Space::Global, AccessKind::Load) => Traffic::GlobalLoad,
            (Space::Global, AccessKind::Store) => Traffic::GlobalStore,
            (Space::Shared, AccessKind::Load) => Traffic::SharedLoad,
            (Space::Shared, AccessKind::Store) => Traffic::SharedStore,
            _ => return count_other(counters, kind, space, request),
        };
        let cost = count_traffic(counters, traffic, request);
        self.keep_if_worst(step, traffic, request, cost);
    }

    fn keep_if_worst(&mut self, step: Step, traffic: Traffic, request: Request, cost: Cost) {
        let worst = &mut self.tally.lines[self.plan.sites[step.site as usize].line].worst[traffic as usize];
        let rank = (cost.excess(), cost.actual, Reverse((self.block, step.warp)));
        let stride = if cost.excess() == 0 { Stride::Unseen } else { Stride::Fixed(request.stride()) };
        let stride = worst.as_ref().map_or(stride, |worst| worst.stride.and(stride));
        match worst {
            Some(worst) if worst.rank >= rank => worst.stride = stride,
            _ => {
                let Request { lanes, addresses: &addresses, bytes } = request;
                *worst =
                    Some(Box::new(Worst { traffic, rank, cost, lanes, addresses, bytes, site: step.site, stride }));
            }
        }
    }
}

/// Baseline x86-64 has no instruction that counts bits, and most warps are full.
fn count_lanes(lanes: Mask) -> u64 {
    if lanes == Mask::MAX { LANES as u64 } else { lanes.count_ones().into() }
}

fn count_traffic(counters: &mut Counters, traffic: Traffic, request: Request) -> Cost {
    let c = counters;
    let (cost, [requests, actual, excess]) = match traffic {
        Traffic::GlobalLoad => (
            request.sectors(),
            [&mut c.global_load_requests, &mut c.global_load_sectors, &mut c.global_load_excess_sectors],
        ),
        Traffic::GlobalStore => (
            request.sectors(),
            [&mut c.global_store_requests, &mut c.global_store_sectors, &mut c.global_store_excess_sectors],
        ),
        Traffic::SharedLoad => (
            request.wavefronts(true),
            [&mut c.shared_load_requests, &mut c.shared_load_wavefronts, &mut c.shared_load_bank_conflicts],
        ),
        Traffic::SharedStore => (
            request.wavefronts(false),
            [&mut c.shared_store_requests, &mut c.shared_store_wavefronts, &mut c.shared_store_bank_conflicts],
        ),
    };
    *requests += 1;
    *actual += u64::from(cost.actual);
    *excess += u64::from(cost.excess());
    cost
}

fn count_other(counters: &mut Counters, kind: AccessKind, space: Space, request: Request) {
    match (space, kind) {
        (Space::Const, _) => {
            counters.constant_requests += 1;
            counters.constant_replays += u64::from(request.distinct_addresses() - 1);
        }
        (Space::Local, AccessKind::Load) => counters.local_load_requests += 1,
        (Space::Local, _) => counters.local_store_requests += 1,
        _ => {
            counters.atomic_collisions += u64::from(request.most_lanes_on_one_address() - 1);
            if space == Space::Shared {
                counters.shared_atomic_requests += 1;
            } else {
                counters.global_atomic_requests += 1;
                counters.global_atomic_sectors += u64::from(request.sectors().actual);
            }
        }
    }
}

impl Observer for Counting<'_> {
    fn start_block(&mut self, block: u64) {
        self.block = block;
        self.tally.blocks += 1;
    }

    fn resume_block(&mut self, block: u64) {
        self.block = block;
    }

    fn end_block(&mut self) {
        (self.on_block_end)(self.block);
    }

    fn access(&mut self, access: &mut WarpAccess) {
        let WarpAccess { step, kind, space, bytes, .. } = *access;
        let request = Request { lanes: step.lanes, addresses: access.addresses, bytes };
        match self.plan.sites[step.site as usize].merged {
            // A GPU's instructions take parameters as operands.
            None if space == Space::Param => {}
            None => self.count(step, kind, space, request),
            Some(Merged::Widened { to: bytes, .. }) => {
                let addresses = &access.addresses.map(|address| address & !u64::from(bytes - 1));
                self.count(step, kind, space, Request { addresses, bytes, ..request });
            }
            Some(Merged::Absorbed) => {}
        }
    }

    fn arrive(&mut self, step: Step, _barrier: u32, _expected: u32) {
        self.issue(step);
    }

    fn exchange(&mut self, step: Step, _op: Op) {
        self.issue(step);
    }

    fn branch(&mut self, step: Step, taken: Mask) {
        let (counters, _) = self.issue(step);
        counters.branches += 1;
        counters.divergent_branches += u64::from(taken != 0 && taken != step.lanes);
        self.leave(step);
    }

    fn leave(&mut self, step: Step) {
        let lanes = count_lanes(step.lanes);
        for arithmetic in &self.plan.sites[step.site as usize].arithmetic {
            let counters = &mut self.tally.lines[arithmetic.line].counters;
            counters.instructions += arithmetic.instructions;
            counters.active_lanes += lanes * arithmetic.instructions;
            counters.float_operations += lanes * arithmetic.float_operations;
            counters.double_operations += lanes * arithmetic.double_operations;
        }
    }
}
