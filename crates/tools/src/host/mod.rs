//! Checks the program's host code: failed calls, leaks, and the use of device memory. It also gives the findings in
//! kernels their lines of host code, and sends everything to the command.

mod fence;
mod findings;
mod follow;
mod ledger;
mod mpi;
mod stack;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};
use std::time::{Duration, Instant};

use parking_lot::{Condvar, Mutex};
use warploom_report::channel::Channel;
use warploom_report::check::{Occurrence, Record, Selection};
use warploom_report::{Finding, Kind};
use warploom_runtime::calls::{self, CallWatcher, Failure};
use warploom_runtime::{Address, Fault, MemoryKind, report};

use crate::{Sink, Tool};
use fence::Fence;
use follow::Follower;
use ledger::Ledger;
use stack::Trace;

/// Among more allocations, the device may put several in one page.
const MOST_FENCED: usize = 1024;
/// How long the end of the process waits for commands that the program never waited for.
const LAST_WAIT: Duration = Duration::from_secs(10);
/// After so long without a running command, the rest are taken to wait for what will never come.
const LAST_PAUSE: Duration = Duration::from_millis(250);

/// There is one in a process, which its signal handler and its end have to find.
static HOST: OnceLock<Arc<Host>> = OnceLock::new();

/// Starts to check this process. Gives the tool for its devices, around the one that `make` gives for kernels.
pub fn check_process(
    channel: &'static Channel,
    selection: Selection,
    make: impl FnOnce(Box<dyn Sink>) -> Arc<dyn Tool>,
) -> Arc<dyn Tool> {
    let host = HOST.get_or_init(|| Arc::new(Host::new(channel, selection)));
    calls::watch(host.clone());
    Arc::new(Follower { kernels: make(Box::new(&**host)), host })
}

/// For the very end of the process, after the program's own exit handlers and destructors.
pub fn finish_process() {
    // A forked child has only inherited the allocations, and none of the threads.
    if let Some(host) = HOST.get().filter(|host| host.process == std::process::id()) {
        host.finish();
    }
}

struct Host {
    channel: &'static Channel,
    selection: Selection,
    process: u32,
    state: Mutex<State>,
    command_ended: Condvar,
}

struct State {
    ledger: Ledger,
    fence: Fence,
    /// Commands that are submitted and have not ended, and those of them that have started.
    pending: usize,
    running: usize,
    /// Where each kernel was last launched.
    launches: HashMap<Arc<str>, Trace>,
    kernels_with_findings: HashSet<String>,
    /// Every later call fails with a kernel's fault, and only the first is worth a finding.
    last_fault: Option<Arc<Fault>>,
    /// By where they occur, and the status if there is one.
    repeats: HashMap<(Trace, String), Repeat>,
}

/// A finding in host code. A loop that repeats it sends few records.
struct Repeat {
    /// Its count is what has not been sent yet.
    occurrence: Occurrence,
    total: u64,
}

impl Host {
    fn new(channel: &'static Channel, selection: Selection) -> Self {
        let state = State {
            ledger: Ledger::default(),
            fence: Fence::new(|address| HOST.get().is_some_and(|host| host.excuse_fault(address))),
            pending: 0,
            running: 0,
            launches: HashMap::new(),
            kernels_with_findings: HashSet::new(),
            last_fault: None,
            repeats: HashMap::new(),
        };
        Self { channel, selection, process: std::process::id(), state: state.into(), command_ended: Condvar::new() }
    }

    fn send(&self, occurrence: Occurrence) {
        self.channel.send(&Record::Finding(Box::new(occurrence)));
    }

    fn count(&self, state: &mut State, trace: Trace, status: &str, make: impl FnOnce(&Trace, &Ledger) -> Occurrence) {
        let known =
            state.repeats.entry((trace, status.into())).and_modify(|repeat| repeat.occurrence.finding.count += 1);
        let repeat = known.or_insert_with_key(|(trace, _)| Repeat { occurrence: make(trace, &state.ledger), total: 0 });
        repeat.total += 1;
        if repeat.total.is_power_of_two() {
            self.flush(repeat);
        }
    }

    fn flush(&self, Repeat { occurrence, .. }: &mut Repeat) {
        if occurrence.finding.count > 0 {
            self.send(occurrence.clone());
            occurrence.finding.count = 0;
        }
    }

    /// Runs in a signal handler, but for an access that the interrupted code made itself, and so never inside `malloc`.
    fn excuse_fault(&self, address: Address) -> bool {
        let mut state = self.state.lock();
        let Some(start) = state.fence.let_through(address) else { return false };
        if let Some(trace) = Trace::of_fault() {
            self.count(&mut state, trace, "", |trace, ledger| {
                findings::host_access(trace, address, ledger.around(start).expect("a fenced allocation is live"))
            });
        }
        true
    }

    fn finish(&self) {
        let mut state = self.state.lock();
        let deadline = Instant::now() + LAST_WAIT;
        while state.pending > 0 && Instant::now() < deadline {
            if self.command_ended.wait_for(&mut state, LAST_PAUSE).timed_out() && state.running == 0 {
                break;
            }
        }
        if state.running > 0 {
            report("the program ended without waiting for a kernel, which is checked only in part");
        }
        state.repeats.values_mut().for_each(|repeat| self.flush(repeat));
        // After a kernel's fault, the program's attempts to free memory have failed.
        if state.last_fault.is_none() {
            state.ledger.leaks().into_iter().for_each(|(trace, sizes)| self.send(findings::leak(trace, &sizes)));
        }
    }
}

impl CallWatcher for Host {
    fn failed(&self, failure: Failure) {
        let trace = Trace::of_call();
        if mpi::has_made(&trace) {
            return;
        }
        let mut state = self.state.lock();
        if let Some(fault) = &failure.cause.fault {
            let is_known = state.last_fault.replace(fault.clone()).is_some_and(|last| last == *fault);
            if is_known || state.kernels_with_findings.contains(&fault.kernel) {
                return;
            }
        }
        self.count(&mut state, trace, failure.status, |trace, ledger| {
            let blamed = failure.cause.address.and_then(|address| ledger.around(address));
            findings::failed_call(trace, failure, blamed)
        });
    }

    fn forbidden_to_host(&self, address: Address) {
        if mpi::may_touch_device_memory() {
            return;
        }
        let State { ledger, fence, .. } = &mut *self.state.lock();
        let is_wanted = self.selection.has_kind(Kind::HostPointer) && ledger.live_count() <= MOST_FENCED;
        if let Some(life) = ledger.around(address).filter(|_| is_wanted) {
            fence.add(life.allocation);
        }
    }
}

impl Sink for &'static Host {
    fn finding(&self, finding: Finding) {
        let mut state = self.state.lock();
        let life = finding.allocation.and_then(|address| state.ledger.around(address));
        let mut history =
            life.filter(|life| life.allocation.kind != MemoryKind::Variable).map_or(vec![], |it| it.history());
        if let Some(kernel) = &finding.kernel {
            history.extend(state.launches.get(&**kernel).map(|trace| ("launched here".into(), trace.stack())));
            state.kernels_with_findings.insert(kernel.clone());
        }
        self.send(Occurrence { finding, stack: None, history });
    }

    fn checks(&self, kernel: &str) -> bool {
        self.selection.has_kernel(kernel)
    }

    fn progress(&self, kernel: &str, done: u64, blocks: u64) {
        self.channel.progress(kernel, done, blocks);
    }
}
