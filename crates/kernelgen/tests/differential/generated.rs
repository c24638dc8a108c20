//! A fixed sample of generated kernels, and checks that the generator and the reducer do their jobs.

use std::ops::Range;

use warploom_ir::{BinaryOp, Inst, Op, WarpOp};
use warploom_kernelgen::{Case, Script, Verdict, compare, interpret, reduce};

fn engines_agree(seeds: Range<u64>, size: usize) {
    let mut refused = Vec::new();
    for seed in seeds.clone() {
        match compare(&Script::generate(seed, size, None).to_case()) {
            Ok(Verdict::Same) => {}
            Ok(Verdict::Refused(reason)) => refused.push((seed, reason)),
            Err(failure) => panic!(
                "{failure}\nTo reduce it: cargo run -p warploom-kernelgen --example kernelgen -- {seed} --size {size}"
            ),
        }
    }
    assert!(refused.len() <= seeds.count() / 5, "too many kernels are refused: {refused:?}");
}

#[test]
fn engines_agree_on_small_kernels() {
    engines_agree(0..80, 12);
}

#[test]
fn engines_agree_on_large_kernels() {
    engines_agree(1000..1025, 40);
}

fn results(case: &Case) -> Vec<Vec<(usize, Vec<u8>)>> {
    interpret(case, 0).unwrap().into_iter().map(|buffer| buffer.pieces).collect()
}

fn kernel_insts(case: &Case, test: impl Fn(Op) -> bool) -> Vec<Inst> {
    let kernel = &case.module.functions[case.module.kernels[0].function];
    kernel.live_insts().filter(|&inst| test(kernel.insts[inst].op)).collect()
}

#[test]
fn a_wrong_operation_often_changes_the_results() {
    let (mut tried, mut noticed) = (0, 0);
    for seed in 0..200 {
        let case = Script::generate(seed, 12, None).to_case();
        let expected = results(&case);
        // Lowering bounds no index with these two, so the altered kernel stays within its buffers.
        for inst in kernel_insts(&case, |op| matches!(op, Op::Binary(BinaryOp::Xor | BinaryOp::SDiv))) {
            let mut wrong = case.clone();
            wrong.module.functions[case.module.kernels[0].function].insts[inst].op = Op::Binary(BinaryOp::And);
            tried += 1;
            noticed += u32::from(results(&wrong) != expected);
        }
    }
    assert!(noticed * 3 > tried, "only {noticed} of {tried} changes show");
}

#[test]
fn reducing_keeps_kernels_valid_and_leaves_little() {
    let has_ballot = |script: &Script| {
        let case = script.to_case();
        let has_ballot = !kernel_insts(&case, |op| op == Op::Warp(WarpOp::Ballot)).is_empty();
        has_ballot && !case.scalars.is_empty() && !results(&case).is_empty()
    };
    for script in (0..).map(|seed| Script::generate(seed, 40, None)).filter(has_ballot).take(5) {
        let case = reduce(script, has_ballot).to_case();
        assert!(kernel_insts(&case, |_| true).len() < 20, "{case}");
        assert_eq!((case.grid, case.block), ([1; 3], [1; 3]));
    }
}
