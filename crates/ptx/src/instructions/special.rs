//! The special registers.

use warploom_ir::{Axis, ENVIRONMENT_WORDS, Op, Special, Type, WARP_SIZE};

use crate::emit::{Emitter, Term};
use crate::error::{Failure, Outcome};

/// The warps that a multiprocessor of sm_80 holds.
const RESIDENT_WARPS: u64 = 64;

/// The beginnings of the names that PTX defines and Warploom has no value for.
const UNSUPPORTED: [&str; 9] = [
    "%envreg",
    "%pm",
    "%cluster",
    "%ncluster",
    "%is_explicit_cluster",
    "%total_smem_size",
    "%aggr_smem_size",
    "%reserved_smem",
    "%current_graph_exec",
];

/// `None` if PTX has no such register.
pub fn special_register<'e>(emit: &'e Emitter, name: &str, component: Option<&str>) -> Option<Outcome<Term<'e>>> {
    let value = match component {
        Some(component) => coordinate(emit, name, component),
        None => scalar(emit, name),
    };
    let is_known = || UNSUPPORTED.iter().any(|prefix| name.starts_with(prefix));
    value.map(Ok).or_else(|| is_known().then(|| Err(Failure::Needs(format!("the special register `{name}`")))))
}

fn coordinate<'e>(emit: &'e Emitter, name: &str, component: &str) -> Option<Term<'e>> {
    let special = match name {
        "%tid" => Special::ThreadIndex,
        "%ntid" => Special::BlockSize,
        "%ctaid" => Special::BlockIndex,
        "%nctaid" => Special::GridSize,
        _ => return None,
    };
    Some(if component == "w" { emit.word(0) } else { emit.special(special(Axis::from_name(component)?)) })
}

fn scalar<'e>(emit: &'e Emitter, name: &str) -> Option<Term<'e>> {
    let from_lane = |bits| emit.word(bits) << emit.lane();
    let clock = || emit.op(Op::Clock, &[], Type::I64);
    Some(match name {
        "%laneid" => emit.lane(),
        "%warpid" => emit.special(Special::ThreadRank) >> u64::from(WARP_SIZE.ilog2()),
        "%nwarpid" => emit.word(RESIDENT_WARPS),
        "%smid" => emit.word(0),
        "%nsmid" => emit.word(1),
        "%gridid" => emit.constant(Type::I64, 1),
        "%lanemask_eq" => from_lane(1),
        "%lanemask_ge" => from_lane(!0),
        "%lanemask_gt" => from_lane(!1),
        "%lanemask_lt" => !from_lane(!0),
        "%lanemask_le" => !from_lane(!1),
        "%clock64" | "%globaltimer" => clock(),
        "%clock" | "%globaltimer_lo" => clock().to(Type::I32),
        "%clock_hi" | "%globaltimer_hi" => (clock() >> 32).to(Type::I32),
        "%dynamic_smem_size" => emit.special(Special::DynamicSharedBytes),
        _ => {
            let index = name.strip_prefix("%envreg")?.parse().ok().filter(|&it| usize::from(it) < ENVIRONMENT_WORDS)?;
            emit.special(Special::Environment(index))
        }
    })
}
