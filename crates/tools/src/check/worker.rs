//! The observer of one host thread.

use std::sync::Arc;
use std::sync::atomic::Ordering;
use std::time::Duration;

use rustc_hash::FxHashMap;
use warploom_interp::{Observer, Site, Step, WarpAccess};
use warploom_ir::{Op, Scope, Service, WARP_SIZE, WarpOp};
use warploom_report::{Finding, Kind};
use warploom_runtime::{FaultKind, now};

use super::bounds::Hull;
use super::deferred::Deferred;
use super::race::{Clocks, Memory, Repeats, ranks};
use super::session::{Session, since};
use super::shadow::Shadow;
use super::shadow::object::{Array, Home, Object};
use super::tally::{Tally, Thread};

/// A block whose warps make so many faulty accesses has probably lost the end of its loop.
const MOST_REFUSALS: u32 = 1 << 18;
/// Threads that all wait for this long, with nothing else going on, wait for ever.
const DEADLOCK_PATIENCE: Duration = Duration::from_secs(3);

/// What the checker knows of a block that has started.
#[derive(Default)]
pub struct Block {
    pub clocks: Clocks,
    /// The pages of each shared array.
    pub shared: Vec<Vec<Shadow>>,
    pub deferred: Deferred,
    pub repeats: Repeats,
    /// The private bytes that hold a copy of undefined ones, by rank and address, with their origin.
    pub undefined_private: FxHashMap<(u32, u64), u32>,
    /// The threads at each barrier, and whether it waits for the whole block.
    arrivals: Vec<(u32, Step, bool)>,
    pub refusals: u32,
}

pub struct Worker<'a> {
    pub session: &'a Session<'a>,
    pub block: Block,
    /// Whether `block` has started and not ended.
    is_running: bool,
    waiting: FxHashMap<u64, Block>,
    pub tally: Tally,
    /// Of the present access.
    pub hull: Hull,
    /// The objects of the latest accesses, latest first.
    pub recent: Vec<Arc<Object>>,
    /// The origin of an undefined value is the site of its load. This has the first such array that each has read.
    pub origins: FxHashMap<Site, Array>,
    /// By an array's start, a store that has copied undefined bytes into it, and their origin.
    pub copies: FxHashMap<u64, (Site, Site)>,
    /// The places that the lanes of the present access read from.
    pub observed: Vec<(u32, u64)>,
    /// The latest look at memory in a loop that waits, unless the host may write that memory.
    pub last_wait: Option<Step>,
    pub is_stalled: bool,
}

impl<'a> Worker<'a> {
    pub fn new(session: &'a Session<'a>) -> Self {
        let (block, waiting, tally, hull, recent, origins, copies, observed) = Default::default();
        Worker {
            session,
            block,
            is_running: false,
            waiting,
            tally,
            hull,
            recent,
            origins,
            copies,
            observed,
            last_wait: None,
            is_stalled: false,
        }
    }

    pub fn finish(mut self) {
        self.session.tally.lock().absorb(&mut self.tally);
        if let Some(&(_, first, _)) = self.block.arrivals.first().filter(|_| self.is_running) {
            let other = self.block.arrivals.iter().map(|&(_, step, _)| step).find(|step| step.site != first.site);
            self.report_barriers(first, other);
            self.session.if_deadlocked.lock().absorb(&mut self.tally);
        }
    }

    /// The first thread of a step.
    pub fn thread(&self, step: Step) -> Thread {
        Thread { block: self.block.clocks.block, rank: step.warp * WARP_SIZE + step.lanes.trailing_zeros() }
    }

    /// Counts a fault in each lane of the step.
    pub fn report(&mut self, kind: Kind, step: Step, other: Option<Site>, describe: impl FnOnce(Thread) -> Finding) {
        let (program, thread) = (&self.session.kernel.program, self.thread(step));
        let cause = (kind, program.location(step.site), other.map(|site| program.location(site)));
        self.tally.add(cause, thread, step.lanes.count_ones().into(), || describe(thread));
    }

    fn report_barriers(&mut self, first: Step, other: Option<Step>) {
        if let Some(other) = other.filter(|other| other.site < first.site) {
            return self.report_barriers(other, Some(first));
        }
        let (voice, rival) = (self.session.voice, other.map(|step| (step.site, self.thread(step))));
        let describe = |thread| voice.divergent_barrier(first.site, thread, rival);
        self.report(Kind::BarrierDivergence, first, other.map(|step| step.site), describe);
    }

    /// Puts the present block aside, if it is still to go on.
    fn switch_to(&mut self, block: Block) {
        let earlier = std::mem::replace(&mut self.block, block);
        if std::mem::replace(&mut self.is_running, true) {
            self.waiting.insert(earlier.clocks.block, earlier);
        }
    }

    fn end_launch(&self, kind: FaultKind, cause: &'static str) {
        self.session.verdict.get_or_init(|| (kind, cause));
    }
}

impl Observer for Worker<'_> {
    fn start_block(&mut self, index: u64) {
        let mut block = if self.is_running { Block::default() } else { std::mem::take(&mut self.block) };
        let Session { arguments, kernel, format, .. } = self.session;
        block.clocks.start(*format, index, arguments.launch.threads_per_block() as u32, kernel.has_fences);
        if block.shared.is_empty() {
            let pages = |array: &Array| (0..array.pages()).map(|number| Shadow::new(array.page(number))).collect();
            block.shared = arguments.shared.iter().map(pages).collect();
        }
        for page in block.shared.iter_mut().flatten() {
            page.forget_accesses();
            page.undefined.fill(page.range.clone(), true);
        }
        block.deferred.clear();
        block.repeats.clear();
        block.undefined_private.clear();
        block.arrivals.clear();
        (block.refusals, self.is_stalled) = (0, false);
        self.switch_to(block);
    }

    fn resume_block(&mut self, index: u64) {
        if let Some(block) = self.waiting.remove(&index) {
            self.switch_to(block);
        }
    }

    fn end_block(&mut self) {
        (self.is_running, self.is_stalled) = (false, false);
        self.session.blocks_done.fetch_add(1, Ordering::Relaxed);
    }

    fn access(&mut self, access: &mut WarpAccess) {
        self.check_access(access);
    }

    fn polled(&mut self, _step: Step) {
        if !self.observed.is_empty() {
            self.catch_up();
        }
        let handovers = &self.session.common.handovers;
        self.observed.drain(..).for_each(|(thread, place)| self.block.clocks.acquire(thread, place, handovers));
    }

    fn fence(&mut self, step: Step, scope: Scope) {
        self.catch_up();
        self.block.clocks.fence(step, scope);
    }

    fn arrive(&mut self, step: Step, barrier: u32, expected: u32) {
        self.block.arrivals.push((barrier, step, expected == 0));
    }

    fn release(&mut self, barrier: u32) {
        let Session { voice, arguments, .. } = self.session;
        let (mut first, mut other, mut threads) = (None::<Step>, None, 0);
        for (_, step, _) in
            self.block.arrivals.extract_if(.., |arrival| arrival.0 == barrier).filter(|arrival| arrival.2)
        {
            if first.get_or_insert(step).site != step.site {
                other.get_or_insert(step);
            }
            threads += u64::from(step.lanes.count_ones());
        }
        let some_have_ended = voice.is_opencl && threads < arguments.launch.threads_per_block();
        if let Some(first) = first.filter(|_| other.is_some() || some_have_ended) {
            self.report_barriers(first, other);
        }
        // The number of an OpenCL barrier has a bit for each kind of memory that it leaves out.
        let is_ordered = |memory: &Memory| !voice.is_opencl || barrier >> *memory as u32 & 1 == 0;
        if is_ordered(&Memory::Shared) {
            self.block.deferred.clear();
        }
        self.catch_up();
        self.block.clocks.pass_barrier([Memory::Shared, Memory::Global].into_iter().filter(is_ordered));
    }

    fn exchange(&mut self, step: Step, op: Op) {
        self.catch_up();
        match op {
            Op::Warp(WarpOp::Sync) => self.block.clocks.sync_warp(step),
            _ => self.block.clocks.compare_notes(ranks(step)),
        }
    }

    fn service(&mut self, _step: Step, service: Service, argument: u64, result: u64) {
        let table = &self.session.checker.table;
        match service {
            Service::Malloc if result != 0 => {
                // SAFETY: `malloc` has just given this memory.
                let object = unsafe { Object::undefined(Array::new(result, argument.max(1), Home::Heap, None)) };
                table.write().insert(object);
            }
            Service::Free => {
                let mut table = table.write();
                let is_block =
                    |object: &Arc<Object>| object.array.home == Home::Heap && object.array.range.start == argument;
                if table.holding(argument).is_some_and(is_block) {
                    table.free(argument..argument + 1);
                }
            }
            _ => {}
        }
    }

    fn undefined_use(&mut self, step: Step, load: Site) {
        let (voice, array) = (self.session.voice, self.origins[&load].clone());
        let copy = self.copies.get(&array.range.start).map(|&(store, origin)| (store, self.origins[&origin].clone()));
        let describe = |thread| voice.undefined(step.site, thread, load, &array, copy);
        self.report(Kind::Uninitialized, step, Some(load), describe);
    }

    fn end_round(&mut self, only_polled: bool) {
        self.is_stalled = only_polled && self.last_wait.is_some() && !self.session.kernel.reads_clock;
    }

    fn may_continue(&mut self) -> bool {
        let session = self.session;
        if !self.is_stalled {
            session.checker.last_progress.store(now(), Ordering::Relaxed);
        } else if let Some(step) = self.last_wait.filter(|_| since(&session.checker.last_progress) > DEADLOCK_PATIENCE)
        {
            self.report(Kind::BarrierDivergence, step, None, |thread| session.voice.endless_wait(step.site, thread));
            self.end_launch(FaultKind::Deadlock, "all of its threads wait for one another");
        }
        if self.block.refusals > MOST_REFUSALS {
            self.end_launch(FaultKind::IllegalAddress, "its faulty accesses do not end");
        }
        session.send_news(&mut self.tally);
        session.verdict.get().is_none()
    }
}
