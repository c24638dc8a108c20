//! Turns a kernel into barrier-free regions that know their threads by rank alone.

mod calls;
mod carried;
mod exits;
mod idle;
mod induction;
mod limits;
mod private;
mod refusal;
mod regions;
mod schedule;
mod sink;
mod threads;
mod waiting;

use std::collections::BTreeMap;
use std::ops::Range;

use warploom_ir::*;

pub use calls::Callee;
pub use schedule::Schedule;
pub use threads::{Direction, ThreadLayout};
pub use waiting::Cell;

use crate::analysis::{Analysis, Gang, Structure};
use crate::{Options, Unsupported};

/// How many loops of a nest may be unrolled.
const UNROLLED_DEPTH: usize = 3;

/// The block's threads run the first region, then the one that it names, and so on.
///
/// A region's parameters are the same for all threads. It returns nothing for threads that have ended; for others, the
/// number of the next region and that region's arguments. [`Space::Local`] is the block's scratch memory, and
/// [`Special::ThreadRank`] counts the padding of [`ThreadLayout`] too.
pub struct Program {
    pub regions: Vec<Region>,
    pub callees: BTreeMap<FuncId, Callee>,
    pub schedule: Schedule,
    pub threads: ThreadLayout,
    /// The private arrays lie at the start of scratch memory.
    pub private_bytes: u64,
    pub scratch_bytes: u64,
    /// The part of scratch memory in which threads note the yield that they are at, if the kernel has any.
    pub yield_states: Option<Range<u64>>,
    pub param_bytes: u32,
}

pub struct Region {
    pub func: Function,
    /// It runs, for the threads that are there, before any region that follows a barrier.
    pub follows_yield: bool,
    /// From the region's arguments, gives how many ranks have anything to do.
    pub busy_ranks: Option<Function>,
}

pub fn lower(
    module: &Module,
    kernel: &Kernel,
    options: &Options,
    direction: Direction,
) -> Result<Program, Unsupported> {
    let mut func = prepare(module, kernel.function)?;
    let waits = waiting::has_waits(&func);
    let threads = ThreadLayout::new(&func, options, direction, waits);
    let shared = module.shared_layout(kernel);
    let callees = calls::lower_callees(module, &func, &shared, &threads)?;
    threads.specialise(&mut func);
    if waits {
        waiting::add_yields(&mut func)?;
    }
    place_shared_memory(&mut func, module, &shared);
    let private_bytes = private::place(&mut func, &threads)?;
    normalise(&mut func);
    induction::split(&mut func);
    normalise(&mut func);
    for _ in 0..UNROLLED_DEPTH {
        if passes::unroll_short_loops(&mut func) {
            normalise(&mut func);
        }
    }

    let structure = Structure::new(&func);
    refusal::check(&func, &structure)?;
    let analysis = Analysis::of_block(&func, &structure);
    let regions::Cut { regions, schedule, scratch_bytes, yield_states } =
        regions::cut(&func, &structure, &analysis, &threads, private_bytes)?;
    let regions = regions.into_iter().map(|region| finish_region(region, &threads, private_bytes)).collect();
    let param_bytes = kernel.param_bytes();
    Ok(Program { regions, callees, schedule, threads, private_bytes, scratch_bytes, yield_states, param_bytes })
}

fn finish_region((mut func, follows_yield): (Function, bool), threads: &ThreadLayout, private_bytes: u64) -> Region {
    passes::simplify(&mut func);
    passes::canonicalise_loops(&mut func);
    merge_strided_accesses(&mut func, threads);
    exits::split(&mut func);
    sink::sink(&mut func, private_bytes);
    threads.unmask_rank(&mut func);
    passes::close_loops(&mut func);
    exits::widen(&mut func);
    let busy_ranks = threads.block.and_then(|_| idle::count_busy_ranks(&func, threads.ranks()));
    Region { func, follows_yield, busy_ranks }
}

/// Merges where neighbouring threads are so far apart that their accesses overlap nowhere.
fn merge_strided_accesses(region: &mut Function, threads: &ThreadLayout) {
    let gang = Gang { width: threads.tile.min(4), speculates: false, huge_buffers: false };
    let analysis = Analysis::of_gang(region, &Structure::new(region), gang);
    passes::merge_accesses(region, |base, bytes| match analysis.shape(base).affine() {
        Some(shape) => shape.width() > 1 && shape.step(1).unsigned_abs() >= bytes.into(),
        None => true,
    });
}

fn prepare(module: &Module, id: FuncId) -> Result<Function, Unsupported> {
    let mut func = passes::inline(module, id);
    passes::simplify(&mut func);
    limits::check(&func)?;
    passes::promote(&mut func);
    passes::infer_spaces(&mut func);
    passes::simplify(&mut func);
    Ok(func)
}

fn normalise(func: &mut Function) {
    passes::simplify(func);
    passes::canonicalise_loops(func);
    passes::close_loops(func);
}

/// Gives shared variables their offsets, and counts at barriers in a shared cell of its own.
fn place_shared_memory(func: &mut Function, module: &Module, layout: &SharedLayout) {
    func.rewrite(|builder, inst| {
        let value = match inst.op {
            Op::VariableAddress(id) if module.variables[id].space == Space::Shared => {
                builder.constant(Type::I32, layout.offsets[id].into())
            }
            Op::BarrierCount => {
                // The slack before shared memory belongs to no variable.
                let cell = builder.constant(Type::I32, -4i64 as u64);
                let zero = builder.constant(Type::I32, 0);
                let vote = builder.resize(inst.args[0], Type::I32, false);
                builder.inst(Op::Barrier, &[], &[]);
                builder.store(Space::Shared, cell, zero);
                builder.inst(Op::Barrier, &[], &[]);
                builder.value(Op::Atomic(AtomicOp::Add, Space::Shared, Scope::Block), &[cell, vote], Type::I32);
                builder.inst(Op::Barrier, &[], &[]);
                builder.load(Space::Shared, cell, Type::I32)
            }
            _ => return None,
        };
        Some([value].into_iter().collect())
    });
}

/// Whether the lanes of a warp have to run the instruction in step.
pub fn needs_warp(op: Op) -> bool {
    match op {
        Op::Warp(_) | Op::WarpReduce(_) | Op::ActiveMask => true,
        // Old code ends a reduction through volatile memory, with no barrier.
        Op::Store(access) | Op::Load(access) => access.volatile && access.space != Space::Local,
        _ => false,
    }
}

pub fn any_op(func: &Function, test: impl Fn(Op) -> bool) -> bool {
    func.live_insts().any(|inst| test(func.insts[inst].op))
}
