//! What to change, and where. A pattern earns advice only if it is clearly poor and wastes a good part of its kernel.

use serde::Serialize;
use warploom_runtime::WARP_SIZE;

use super::h100::{self, INSTRUCTION_CYCLES, Limit, MULTIPROCESSORS, Occupancy, SECTOR_BYTES, SECTOR_CYCLES};
use super::{Counters, Example, Kernel, Line, Report, Traffic};
use crate::Place;

/// Of a kernel's cost, for all lines with one kind of trouble together, and for each of them.
const LEAST_SHARE_OF_KIND: f64 = 0.05;
const LEAST_SHARE_OF_LINE: f64 = 0.02;
/// For each request. An offset of one element, or a broadcast to each of a block's rows, stays below.
const LEAST_EXCESS_SECTORS: f64 = 2.0;
const LEAST_CONFLICTS: f64 = 0.25;
const LEAST_REPLAYS: f64 = 3.0;
const LEAST_COLLISIONS: f64 = 7.0;
/// Of a line's branches.
const LEAST_DIVERGENT: f64 = 0.25;
/// Of the lanes that a kernel's blocks have.
const MOST_LANE_USE: f64 = 0.75;
/// More warps than this seldom hide more latency.
const AMPLE_OCCUPANCY_PERCENT: f64 = 50.0;
/// A shorter stride is that of a structure or an interleaving, and not that of a row.
const LEAST_ROW_ELEMENTS: u64 = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Trouble {
    Uncoalesced,
    BankConflict,
    ConstantReplay,
    LocalMemory,
    AtomicContention,
    Divergence,
    PartialWarp,
    LowOccupancy,
}

#[derive(Debug, Serialize)]
pub struct Advice<'a> {
    pub kernel: &'a str,
    /// Absent for advice about the launch.
    #[serde(flatten)]
    pub place: Option<&'a Place>,
    #[serde(flatten)]
    pub point: Point,
    /// Of the kernel's cost.
    pub share: f64,
}

#[derive(Debug, Serialize)]
pub struct Point {
    pub kind: Trouble,
    pub problem: String,
    pub remedy: String,
    /// The access that shows it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub traffic: Option<Traffic>,
    /// The cost that the remedy can save.
    pub waste: f64,
}

impl Point {
    fn new(kind: Trouble, waste: f64, problem: String, remedy: impl Into<String>) -> Self {
        Self { kind, problem, remedy: remedy.into(), traffic: None, waste }
    }
}

impl Report {
    /// The costliest first.
    pub(super) fn advice(&self) -> Vec<Advice<'_>> {
        let mut advice: Vec<_> =
            self.kernels.iter().flat_map(|kernel| kernel.advice(self.registers.is_some())).collect();
        advice.sort_by(|a, b| b.point.waste.total_cmp(&a.point.waste).then(a.kernel.cmp(b.kernel)));
        advice
    }
}

impl Kernel {
    fn advice(&self, knows_registers: bool) -> Vec<Advice<'_>> {
        let of_launch = [self.partial_warps(), self.low_occupancy(knows_registers)].into_iter().flatten();
        let of_lines = self.lines.iter().flat_map(|(place, line)| self.points(line).map(move |it| (Some(place), it)));
        let mut advice: Vec<_> = (of_lines.chain(of_launch.map(|point| (None, point))))
            .map(|(place, point)| Advice { kernel: &self.name, place, share: point.waste / self.cost(), point })
            .filter(|advice| advice.share >= LEAST_SHARE_OF_LINE)
            .collect();
        let shares: Vec<_> = advice.iter().map(|advice| (advice.point.kind, advice.share)).collect();
        let share_of = |kind| shares.iter().filter(|it| it.0 == kind).map(|it| it.1).sum::<f64>();
        advice.retain(|advice| share_of(advice.point.kind) >= LEAST_SHARE_OF_KIND);
        advice
    }

    fn points(&self, Line { counters, examples }: &Line) -> impl Iterator<Item = Point> {
        let of_accesses = examples.values().filter_map(|example| {
            let point = match example.traffic {
                Traffic::GlobalLoad | Traffic::GlobalStore => uncoalesced(counters, example),
                Traffic::SharedLoad | Traffic::SharedStore => bank_conflict(counters, example),
            };
            Some(Point { traffic: Some(example.traffic), ..point? })
        });
        let others = [
            constant_replay(counters),
            atomic_contention(counters),
            self.local_memory(counters),
            self.divergence(counters),
        ];
        of_accesses.chain(others.into_iter().flatten())
    }

    /// Only printf's arguments are stored and never loaded.
    fn local_memory(&self, line: &Counters) -> Option<Point> {
        (self.counters.local_load_requests > 0 && line.local_bytes > 0).then(|| {
            let problem = "a private array is in local memory, which is far slower than registers".into();
            let remedy = "index it only with constants, as in a fully unrolled loop, or move it to shared memory";
            Point::new(Trouble::LocalMemory, h100::local_cost(line), problem, remedy)
        })
    }

    /// The share of a block's lanes that have a thread.
    fn warp_filling(&self) -> f64 {
        let threads = self.shape.threads();
        f64::from(threads) / f64::from(threads.next_multiple_of(WARP_SIZE))
    }

    fn issue_cost(&self) -> f64 {
        self.counters.instructions as f64 * INSTRUCTION_CYCLES
    }

    /// Each divergent branch takes an equal part of the blame for the idle lanes.
    fn divergence(&self, line: &Counters) -> Option<Point> {
        let lane_use = h100::lane_use(&self.counters) / self.warp_filling();
        let divergent = ratio(line.divergent_branches, line.branches);
        (lane_use <= MOST_LANE_USE && divergent >= LEAST_DIVERGENT && self.fills_several_warps()).then(|| {
            let waste =
                self.issue_cost() * (1.0 - lane_use) * ratio(line.divergent_branches, self.counters.divergent_branches);
            let problem = format!(
                "{:.0}% of the branches here split their warp, and the kernel uses {:.0}% of its lanes",
                100.0 * divergent,
                100.0 * lane_use
            );
            Point::new(Trouble::Divergence, waste, problem, "give neighbouring threads the same path and equal work")
        })
    }

    fn fills_several_warps(&self) -> bool {
        self.shape.blocks() > 1 || self.shape.threads() > WARP_SIZE
    }

    fn partial_warps(&self) -> Option<Point> {
        let (idle, threads) = (1.0 - self.warp_filling(), self.shape.threads());
        (idle > 0.0 && self.shape.blocks() > 1).then(|| {
            let threads = crate::counted(threads.into(), "thread");
            let problem = format!("blocks of {threads} leave {:.0}% of the lanes without work", 100.0 * idle);
            Point::new(Trouble::PartialWarp, self.issue_cost() * idle, problem, "use a multiple of 32 threads")
        })
    }

    /// It matters only if more blocks wait. An estimate of the registers is too rough to advise on.
    fn low_occupancy(&self, knows_registers: bool) -> Option<Point> {
        let Occupancy { blocks_per_multiprocessor, percent, limited_by, .. } = Occupancy::of(&self.shape);
        let (limit, blocks_wait) =
            (limited_by?, self.shape.blocks() > u64::from(blocks_per_multiprocessor) * MULTIPROCESSORS);
        let remedy = match limit {
            Limit::SharedMemory => "use less shared memory, or more threads in each block",
            Limit::Registers if knows_registers => {
                "keep fewer values live, use smaller blocks, or set __launch_bounds__"
            }
            Limit::Registers | Limit::BlockSize => return None,
        };
        (blocks_wait && percent <= AMPLE_OCCUPANCY_PERCENT / 2.0).then(|| {
            let problem = format!("occupancy is {percent:.0}%, limited by {}", limit.name());
            Point::new(Trouble::LowOccupancy, self.cost() * (1.0 - percent / AMPLE_OCCUPANCY_PERCENT), problem, remedy)
        })
    }
}

/// Zero for a whole of zero.
pub fn ratio(part: u64, whole: u64) -> f64 {
    if whole == 0 { 0.0 } else { part as f64 / whole as f64 }
}

/// The word for the traffic, its requests, their sectors or wavefronts, and the excess among those.
fn figures(line: &Counters, traffic: Traffic) -> (&'static str, u64, u64, u64) {
    match traffic {
        Traffic::GlobalLoad => {
            ("load", line.global_load_requests, line.global_load_sectors, line.global_load_excess_sectors)
        }
        Traffic::GlobalStore => {
            ("store", line.global_store_requests, line.global_store_sectors, line.global_store_excess_sectors)
        }
        Traffic::SharedLoad => {
            ("load", line.shared_load_requests, line.shared_load_wavefronts, line.shared_load_bank_conflicts)
        }
        Traffic::SharedStore => {
            ("store", line.shared_store_requests, line.shared_store_wavefronts, line.shared_store_bank_conflicts)
        }
    }
}

fn uncoalesced(line: &Counters, example: &Example) -> Option<Point> {
    let (verb, requests, sectors, excess) = figures(line, example.traffic);
    if ratio(excess, requests) < LEAST_EXCESS_SECTORS || excess < sectors / 2 {
        return None;
    }
    let problem = format!("uncoalesced {verb}, {} sectors where {} would do", example.cost, example.least_cost);
    let remedy = match example.stride {
        _ if example.is_contiguous() => "idle lanes leave gaps: give neighbouring threads the same path".into(),
        Some(bytes) if bytes <= example.bytes_per_lane.into() => {
            "a warp spans several rows: make the block wider in x, 32 threads if possible".into()
        }
        Some(bytes) if bytes <= SECTOR_BYTES.into() => {
            format!(
                "lanes are {bytes} bytes apart: give each field its own array, or let neighbouring threads take neighbouring elements"
            )
        }
        Some(bytes) => {
            format!("lanes are {bytes} bytes apart: let x run along a row, or go through a tile in shared memory")
        }
        None => "reorder the data or the work, so that neighbouring threads take neighbouring elements".into(),
    };
    Some(Point::new(Trouble::Uncoalesced, excess as f64 * SECTOR_CYCLES, problem, remedy))
}

fn bank_conflict(line: &Counters, example: &Example) -> Option<Point> {
    let (verb, requests, _, conflicts) = figures(line, example.traffic);
    if ratio(conflicts, requests) < LEAST_CONFLICTS {
        return None;
    }
    let array = example.array.as_ref().map_or(String::new(), |name| format!(" of `{name}`"));
    let problem = format!("{}-way bank conflict in a {verb}{array}", example.cost.div_ceil(example.least_cost.max(1)));
    let element = u64::from(example.element_bytes.max(1));
    // A row must move on by at least a bank, and a merged access keeps its width only if the row keeps its alignment.
    let padding = u64::from(example.bytes_per_lane).max(4) / element;
    let remedy = match example.stride.map(|bytes| bytes / element) {
        Some(row @ LEAST_ROW_ELEMENTS..) if row % (2 * padding.max(1)) == 0 => {
            format!("pad the row to {}", row + padding)
        }
        Some(apart @ 2..) => format!("lanes are {apart} elements apart: make them neighbours, or an odd number apart"),
        _ => "let neighbouring threads take neighbouring elements".into(),
    };
    Some(Point::new(Trouble::BankConflict, conflicts as f64, problem, remedy))
}

fn constant_replay(line: &Counters) -> Option<Point> {
    let replays = ratio(line.constant_replays, line.constant_requests);
    (replays >= LEAST_REPLAYS).then(|| {
        let problem = format!("a warp reads {:.0} addresses of constant memory, one after another", replays + 1.0);
        Point::new(
            Trouble::ConstantReplay,
            line.constant_replays as f64,
            problem,
            "keep the table in shared or global memory",
        )
    })
}

fn atomic_contention(line: &Counters) -> Option<Point> {
    let collisions = ratio(line.atomic_collisions, line.atomic_requests());
    (collisions >= LEAST_COLLISIONS).then(|| {
        let problem = format!("{:.0} lanes of a warp update one address, one after another", collisions + 1.0);
        let remedy = "combine the values within the warp or block first, then let one thread do the atomic";
        Point::new(Trouble::AtomicContention, line.atomic_collisions as f64, problem, remedy)
    })
}
