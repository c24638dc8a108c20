//! The profiler. It runs the optimised code, and counts for each source line what an H100 would.

mod addresses;
mod backlog;
mod merging;
mod plan;
mod registers;
mod requests;
mod tally;

use std::sync::Arc;
use std::time::SystemTime;

use parking_lot::Mutex;
use warploom_report::Place;
use warploom_report::channel::Channel;
use warploom_report::profile::{Coverage, Example, Measurement, Options, Record, Shape, Work};
use warploom_runtime::{Address, Allocation, AllocationTable, Command, Launch, MemoryKind, Result, Submission};

use self::backlog::Pending;
pub use self::backlog::finish_profile;
use self::plan::Plan;
use self::tally::{Counting, Tally};
use crate::{Code, Engine, Run, StreamName, StreamRole, Tool, Watch};

pub struct Profiler {
    options: Options,
    channel: &'static Channel,
    allocations: Mutex<AllocationTable>,
}

impl Profiler {
    pub fn new(options: Options, channel: &'static Channel) -> Self {
        Self { options, channel, allocations: Mutex::default() }
    }

    fn side(&self, address: Address) -> &'static str {
        match self.allocations.lock().containing(address).map(|allocation| allocation.kind) {
            Some(MemoryKind::Device | MemoryKind::Managed | MemoryKind::Variable) => "device",
            Some(MemoryKind::Pinned | MemoryKind::Registered) | None => "host",
        }
    }

    fn measure(&self, code: Code, launch: &Launch, engine: &Engine) -> (Measurement, Result<()>) {
        let prepared =
            code.prepared.get_or_init(|| Box::new(Prepared { plan: Plan::new(code), sent: Mutex::default() }));
        let prepared: &Prepared = prepared.downcast_ref().expect("a process has one tool");
        let (plan, blocks) = (&prepared.plan, launch.blocks());
        let total = Mutex::new(Tally::new(plan));
        // Blocks start in ascending order, so a block's index tells how far the launch is.
        let on_block_end = |block| self.channel.progress(code.name, block, blocks);
        let outcome = engine(Run {
            program: &plan.program,
            launch,
            observe: &|share| {
                let mut counting = Counting::new(plan, &on_block_end);
                share(&mut counting);
                total.lock().absorb(counting.tally);
            },
        });
        self.channel.progress(code.name, blocks, blocks);
        (prepared.measurement(launch, &total.into_inner(), outcome.is_ok()), outcome)
    }
}

struct Prepared {
    plan: Plan,
    /// The examples of the latest launch.
    sent: Mutex<Vec<(Place, Example)>>,
}

impl Prepared {
    fn measurement(&self, launch: &Launch, tally: &Tally, is_complete: bool) -> Measurement {
        let is_sampled = is_complete && tally.blocks < launch.blocks();
        let stands_for = if is_sampled { launch.blocks() } else { tally.blocks };
        let lines = self.plan.lines.iter().zip(&tally.lines).filter(|(_, line)| line.counters.instructions > 0);
        let lines = lines.map(|(place, line)| (place.clone(), line.counters.scaled(tally.blocks, stands_for)));
        Measurement {
            shape: Shape {
                grid: launch.grid,
                block: launch.block,
                static_shared_bytes: launch.kernel.info().static_shared_bytes,
                dynamic_shared_bytes: launch.dynamic_shared_bytes,
                registers_per_thread: self.plan.registers,
            },
            coverage: match (is_complete, is_sampled) {
                (false, _) => Coverage::Failed,
                (true, false) => Coverage::Whole,
                (true, true) => Coverage::Sampled(tally.blocks),
            },
            lines: lines.collect(),
            examples: self.new_examples(tally),
        }
    }

    fn new_examples(&self, tally: &Tally) -> Vec<(Place, Example)> {
        let mut examples = Vec::new();
        for (place, line) in self.plan.lines.iter().zip(&tally.lines) {
            let worst = line.worst.iter().flatten();
            examples.extend(worst.filter_map(|worst| Some((place.clone()?, worst.example(&self.plan)))));
        }
        let mut sent = self.sent.lock();
        if *sent == examples {
            return Vec::new();
        }
        sent.clone_from(&examples);
        examples
    }
}

impl Tool for Profiler {
    fn allocated(&self, allocation: Allocation) {
        self.allocations.lock().insert(allocation);
    }

    fn freed(&self, address: Address) {
        self.allocations.lock().remove(address, |_| true);
    }

    fn variable_placed(&self, _name: &str, address: Address, size: u64) {
        self.allocated(Allocation { address, size, kind: MemoryKind::Variable });
    }

    fn submitted(self: Arc<Self>, stream: StreamName, submission: &Submission) -> Box<dyn Watch> {
        let _pending = matches!(submission.command, Command::Launch(_)).then(Pending::new);
        Box::new(Stopwatch { profiler: self, stream, start: 0, work: None, _pending })
    }
}

/// Sends its command's record when that has ended.
struct Stopwatch {
    profiler: Arc<Profiler>,
    stream: StreamName,
    start: u64,
    work: Option<Work>,
    _pending: Option<Pending>,
}

impl Watch for Stopwatch {
    fn start(&mut self, command: &Command) {
        let transfer = |name, extent: [u64; 3]| Some(Work::Transfer { name, bytes: extent.iter().product() });
        let side = |address| self.profiler.side(address);
        self.start = now();
        self.work = match command {
            Command::Copy(copy) => {
                transfer(format!("copy from {} to {}", side(copy.from.address), side(copy.to.address)), copy.extent)
            }
            Command::Fill(fill) => transfer("fill".into(), fill.extent),
            Command::Compute(work) => Some(Work::Launch { kernel: work.name().into(), measurement: None }),
            _ => None,
        };
    }

    fn sample(&self) -> Option<u64> {
        self.profiler.options.sample
    }

    fn launch(&mut self, code: Code, launch: &Launch, engine: &Engine) -> Option<Result<()>> {
        let is_chosen = self.profiler.options.has_kernel(code.name);
        let (measurement, outcome) = is_chosen.then(|| self.profiler.measure(code, launch, engine)).unzip();
        self.work = Some(Work::Launch { kernel: code.name.to_string(), measurement });
        outcome
    }
}

impl Drop for Stopwatch {
    fn drop(&mut self) {
        let Some(work) = self.work.take() else { return };
        let StreamName { device, number, role } = self.stream;
        let stream = match role {
            StreamRole::Default if device > 0 => format!("default stream of device {device}"),
            StreamRole::Default => "default stream".into(),
            StreamRole::Blocking | StreamRole::NonBlocking => format!("stream {number}"),
            StreamRole::Queue => format!("queue {number}"),
        };
        self.profiler.channel.send(&Record { stream, time: [self.start, now()], work });
    }
}

/// On a clock that all processes share.
fn now() -> u64 {
    SystemTime::UNIX_EPOCH.elapsed().map_or(0, |time| time.as_nanos() as u64)
}
