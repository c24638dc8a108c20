//! Makes a script from a seed. Each uses only some features, so that rare combinations come up often.

mod exprs;
mod stmts;
pub mod values;

use fastrand::Rng;
use warploom_ir::{AtomicOp, Space, Type};
use warploom_simd::{Options, Target};

use crate::SCALAR_BYTES;
use crate::script::*;
use stmts::{Context, Feature, Stmts};
use values::pick;

/// Each feature, its weight, and the percentage of scripts that have it.
const FEATURES: [(Feature, usize, u8); 15] = [
    (Feature::Assign, 6, 100),
    (Feature::Load, 4, 85),
    (Feature::Store, 4, 100),
    (Feature::Branch, 3, 70),
    (Feature::Loop, 2, 65),
    (Feature::Jump, 5, 70),
    (Feature::Exit, 1, 35),
    (Feature::Barrier, 5, 40),
    (Feature::Warp, 4, 25),
    (Feature::Atomic, 2, 25),
    (Feature::Poll, 1, 20),
    (Feature::Call, 2, 20),
    (Feature::Volatile, 1, 8),
    (Feature::Irreducible, 1, 10),
    (Feature::Recursion, 1, 10),
];

impl Script {
    /// A script of up to about `size` statements. With no target given, the seed picks one.
    pub fn generate(seed: u64, size: usize, target: Option<Target>) -> Script {
        let rng = &mut Rng::with_seed(seed);
        let block = block_shape(rng);
        let grid = pick(rng, &[[1, 1, 1], [2, 1, 1], [3, 1, 1], [5, 1, 1], [2, 2, 1], [1, 3, 1], [2, 1, 2]]);
        let options = Options {
            target: target.unwrap_or(pick(rng, &[Target::Sse2, Target::Avx2, Target::Avx2, Target::Avx512])),
            block: (rng.u8(..4) != 0).then_some(block),
            huge_buffers: rng.u8(..6) == 0,
        };
        let arrays = arrays(rng);
        // Only short code wins all of the vectoriser's bets at once, and so runs the version that rests on them.
        // It takes many launches for the edge of a bet to fall on the edge of a gang.
        let (functions, launches) = match rng.u8(..4) {
            0 => (vec![probes(rng, &arrays, size)], 32),
            1 => (functions(rng, &arrays, size.div_ceil(4)), 8),
            _ => (functions(rng, &arrays, size), 4),
        };
        let scalars = (0..launches).map(|_| scalars(rng)).collect();
        Script { options, grid, block, scalars, arrays, functions }
    }
}

fn block_shape(rng: &mut Rng) -> [u32; 3] {
    match rng.u8(..16) {
        0 => pick(rng, &[[1, 1, 1], [2, 1, 1], [1, 40, 1], [1, 1, 9]]),
        1 => pick(rng, &[[1024, 1, 1], [32, 32, 1], [16, 8, 8], [1000, 1, 1]]),
        2..7 => [pick(rng, &[8, 16, 32, 64, 96, 128, 256]), 1, 1],
        7..10 => [rng.u32(1..150), 1, 1],
        10..13 => [1 << rng.u8(1..6), 1 << rng.u8(1..5), 1],
        13 | 14 => [rng.u32(1..40), rng.u32(2..8), 1],
        _ => [rng.u32(1..10), rng.u32(1..6), rng.u32(2..5)],
    }
}

/// Eight words for index arithmetic, which are small, next to a gang's edge or about to wrap, and then edge cases.
fn scalars(rng: &mut Rng) -> [u8; SCALAR_BYTES] {
    let word = |index| match index {
        0..2 => values::small(rng) as u32,
        2..4 => 16 * rng.u32(1..6) + rng.u32(..4) - 2,
        4 => rng.u32(..4),
        5 => rng.i32(-3..3) as u32,
        _ => values::near_wrap(rng, Type::I32) as u32,
    };
    let mut bytes: Vec<u8> = (0..8).map(word).flat_map(u32::to_le_bytes).collect();
    bytes.extend([4, 8].into_iter().flat_map(|element_bytes| values::edge_bytes(rng, element_bytes, 16)));
    std::array::from_fn(|index| bytes[index])
}

fn arrays(rng: &mut Rng) -> Vec<Array> {
    use AtomicOp::*;
    let mut tally =
        || Role::Tally(pick(rng, &[Add, Add, And, Or, Xor, UMin, UMax, SMin, SMax, Increment, Decrement, FAdd]));
    let kinds = [
        (Space::Global, Role::Input),
        (Space::Global, Role::Input),
        (Space::Global, Role::Input),
        (Space::Const, Role::Input),
        (Space::Param, Role::Input),
        (Space::Global, Role::Owned),
        (Space::Global, Role::Owned),
        (Space::Global, Role::Owned),
        (Space::Local, Role::Owned),
        (Space::Local, Role::Owned),
        (Space::Shared, Role::Owned),
        (Space::Shared, Role::Published),
        (Space::Shared, Role::Published),
        (Space::Shared, tally()),
        (Space::Global, tally()),
    ];
    let mut arrays = Vec::from([4, 8].map(results));
    for (space, role) in kinds {
        let is_wanted = (space, role) == (Space::Global, Role::Input) || rng.u8(..3) != 0;
        let has_dynamic = arrays.iter().any(|array| array.space == Space::Shared && array.is_named_otherwise);
        let is_named_otherwise = !(space == Space::Shared && has_dynamic) && rng.u8(..4) == 0;
        arrays.extend(is_wanted.then(|| Array { is_named_otherwise, ..array(rng, space, role) }));
    }
    arrays
}

/// One of the first two arrays, in which the variables end up.
fn results(cell_bytes: u32) -> Array {
    let (rows, layout) = (VARIABLES.len() as u32, Layout::Contiguous);
    Array { space: Space::Global, role: Role::Owned, cell_bytes, rows, layout, is_named_otherwise: false, seed: 0 }
}

fn array(rng: &mut Rng, space: Space, role: Role) -> Array {
    let cell_bytes = match role {
        Role::Tally(AtomicOp::Increment | AtomicOp::Decrement) => 4,
        Role::Tally(_) => pick(rng, &[4, 4, 8]),
        _ => pick(rng, &[1, 2, 4, 4, 4, 4, 8, 8, 16]),
    };
    let rows = match (space, role) {
        (Space::Param, _) => SCALAR_BYTES as u32 / cell_bytes,
        (_, Role::Input) => pick(rng, &[37, 64, 100, 256, 1000]),
        (Space::Shared, _) => rng.u32(1..3),
        _ => rng.u32(1..7),
    };
    let rotated = Layout::Rotated(rng.u32(1..40));
    let layout = match rng.bool() {
        true => Layout::Contiguous,
        false => pick(rng, &[Layout::Reversed, Layout::Strided, rotated, Layout::Transposed]),
    };
    Array { space, role, cell_bytes, rows, layout, is_named_otherwise: false, seed: rng.u64(..) }
}

fn functions(rng: &mut Rng, arrays: &[Array], size: usize) -> Vec<Vec<Stmt>> {
    let chosen = FEATURES.into_iter().filter(|&(_, _, percentage)| rng.u8(..100) < percentage);
    let features: Vec<_> = chosen.flat_map(|(feature, weight, _)| std::iter::repeat_n(feature, weight)).collect();
    let callees = if features.contains(&Feature::Call) { rng.usize(1..4) } else { 0 };
    let divergent_functions: Vec<_> = (0..=callees).map(|function| function > 0 && rng.u8(..3) != 0).collect();
    let function = |function: usize| {
        let budget = if function == 0 { size } else { size.div_ceil(5) };
        let mut stmts =
            Stmts { rng, arrays, features: &features, divergent_functions: &divergent_functions, function, budget };
        let body =
            stmts.body(&Context { is_divergent: divergent_functions[function], ..Context::default() }, usize::MAX);
        if function != 0 {
            return body;
        }
        let start: Vec<_> = (0..VARIABLES.len()).rev().map(|variable| stmts.initialise(variable)).collect();
        let assigned = (0..VARIABLES.len()).filter(|&variable| any_stmt(&body, &|kind| kind.assigns(variable)));
        let end = assigned.map(|variable| show(variable, variable)).collect();
        [start, body, end].concat()
    };
    (0..=callees).map(function).collect()
}

/// Single pieces of index arithmetic, each shown at once. Barriers keep them apart, so that each makes its own bets.
fn probes(rng: &mut Rng, arrays: &[Array], size: usize) -> Vec<Stmt> {
    let mut stmts = Stmts { rng, arrays, features: &[], divergent_functions: &[false], function: 0, budget: 0 };
    let probes = std::iter::from_fn(|| stmts.probe()).take(size).zip((0..VARIABLES.len()).cycle());
    let shown = probes.map(|((probe, variable), row)| [probe, vec![show(variable, row), Stmt::new(Kind::Barrier, [])]]);
    shown.flatten().flatten().collect()
}

/// Stores the variable in a row of the results.
fn show(variable: Variable, row: usize) -> Stmt {
    let ty = VARIABLES[variable].max(Type::I32);
    let access = Access {
        arrays: [usize::from(ty == Type::I64); 2],
        is_generic: false,
        is_volatile: false,
        ty,
        count: 1,
        offset: 0,
        bound: Bound::Clamp,
        is_signed: false,
    };
    let (row, value) = (Expr::Constant(Type::I32, row as u64), exprs::resize(Expr::Variable(variable), ty, false));
    Stmt::new(Kind::Store(access), [row, Expr::Constant(Type::I1, 0), value])
}
