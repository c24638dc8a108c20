//! Makes correct kernels from the usual patterns, and then spoils them.

use fastrand::Rng;

use crate::kernel::Action::{Atomic, Read, Write};
use crate::kernel::Statement::{Access, Barrier, SyncLanes};
use crate::kernel::{Array, Kernel, Statement, Target};

pub fn correct(random: &mut Rng) -> Kernel {
    let (blocks, threads) = (random.u32(1..=3), 32 * random.u32(1..=2));
    let mut kernel = Kernel { blocks, threads, arrays: Vec::new(), statements: Vec::new() };
    let mut patterns = Vec::from_iter((0..random.usize(1..=3)).map(|_| {
        let pattern = [exchange_in_block, exchange_among_lanes, histogram, guarded_update][random.usize(..4)];
        pattern(&mut kernel, random).into_iter()
    }));
    // Each has an array of its own, so they may be mixed.
    while !patterns.is_empty() {
        let index = random.usize(..patterns.len());
        match patterns[index].next() {
            Some(statement) => kernel.statements.push(statement),
            None => drop(patterns.remove(index)),
        }
    }
    kernel
}

/// Adds an array with `count` elements for each block. Each of the first `count` threads has its own.
fn own_elements(kernel: &mut Kernel, random: &mut Rng, count: u32, width: u32) -> Target {
    let is_shared = random.bool();
    let bytes = count * width * if is_shared { 1 } else { kernel.blocks };
    kernel.arrays.push(Array { is_shared, bytes, is_filled: false });
    let (array, stride) = (kernel.arrays.len() - 1, if is_shared { 0 } else { count });
    Target { array, width, guard: count, flip: 0, shift: 0, period: kernel.threads + 1, stride }
}

fn any_width(random: &mut Rng) -> u32 {
    1 << random.u32(0..4)
}

fn exchange_in_block(kernel: &mut Kernel, random: &mut Rng) -> Vec<Statement> {
    let width = any_width(random);
    let own = own_elements(kernel, random, kernel.threads, width);
    let mut statements = Vec::new();
    for _ in 0..random.u32(1..=3) {
        let parts = 1 << random.u32(0..=width.ilog2());
        let (shift, period) = (random.u32(0..64), random.u32(1..=kernel.threads * parts));
        let other = Target { width: width / parts, stride: own.stride * parts, shift, period, ..own };
        statements.extend([Access(Write, own), Barrier, Access(Read, other), Barrier]);
    }
    statements
}

fn exchange_among_lanes(kernel: &mut Kernel, random: &mut Rng) -> Vec<Statement> {
    let (width, lanes) = (any_width(random), 2 << random.u32(0..5));
    let own = own_elements(kernel, random, kernel.threads, width);
    let round = |_| {
        let partner = Target { flip: random.u32(1..lanes), ..own };
        [Access(Write, own), SyncLanes(lanes), Access(Read, partner), SyncLanes(lanes)]
    };
    (0..2).flat_map(round).collect()
}

fn histogram(kernel: &mut Kernel, random: &mut Rng) -> Vec<Statement> {
    let bins = random.u32(1..=20);
    let own = own_elements(kernel, random, bins, 4);
    let any = Target { guard: kernel.threads, period: bins, ..own };
    if random.bool() {
        return vec![Access(Write, own), Barrier, Access(Atomic, any), Barrier, Access(Read, own)];
    }
    kernel.arrays[own.array] = Array { is_shared: false, bytes: bins * 4, is_filled: true };
    vec![Access(Atomic, Target { stride: 0, guard: random.u32(1..=kernel.threads), ..any })]
}

fn guarded_update(kernel: &mut Kernel, random: &mut Rng) -> Vec<Statement> {
    let (count, width) = (random.u32(1..kernel.threads), any_width(random));
    let own = own_elements(kernel, random, count, width);
    vec![Access(Write, own), Access(Read, own), Access(Write, own)]
}

/// Removes a barrier or a write, makes an atomic plain, or moves a bound by one. The kernel may well stay correct.
pub fn plant_fault(kernel: &mut Kernel, random: &mut Rng) {
    let index = random.usize(..kernel.statements.len());
    let replacement = match kernel.statements[index] {
        Barrier if random.bool() => vec![SyncLanes(32)],
        SyncLanes(lanes @ 4..) if random.bool() => vec![SyncLanes(lanes / 2)],
        Barrier | SyncLanes(_) => vec![],
        Access(Atomic, target) => vec![Access(Read, target), Access(Write, target)],
        Access(Write, target) if random.bool() => vec![Access(Write, Target { guard: target.guard - 1, ..target })],
        Access(action, target) if random.bool() => vec![Access(action, Target { guard: target.guard + 1, ..target })],
        Access(action, target) => vec![Access(action, Target { shift: target.shift + 1, ..target })],
    };
    kernel.statements.splice(index..=index, replacement);
}
