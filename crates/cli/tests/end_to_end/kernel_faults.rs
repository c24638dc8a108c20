//! What `warploom check` finds in kernels, and what it leaves alone.

use std::collections::BTreeSet;
use std::fs;

use crate::harness::{Run, Sandbox, repository};

fn source(name: &str) -> String {
    fs::read_to_string(repository("crates/cli/tests/kernel_faults").join(name)).unwrap()
}

/// The program's output, and the kind and line of each finding.
fn check(name: &str, arguments: &str) -> (String, BTreeSet<(String, u64)>) {
    let sandbox = Sandbox::with(&[(name, &source(name))]);
    let outcome = sandbox.warploom(&format!("check --json report.json {name} {arguments}")).outcome();
    let report: serde_json::Value = serde_json::from_slice(&fs::read(sandbox.path("report.json")).unwrap()).unwrap();
    let finding = |it: &serde_json::Value| (it["kind"].as_str().unwrap().to_owned(), it["line"].as_u64().unwrap());
    (outcome.stdout, report["findings"].as_array().unwrap().iter().map(finding).collect())
}

#[test]
fn locks_flags_and_other_correct_patterns_are_left_alone() {
    assert_eq!(check("correct.cu", ""), ("0 failures\n".into(), BTreeSet::new()));
}

#[test]
fn each_fault_is_found_at_its_line() {
    let text = source("faulty.cu");
    let marked = text.lines().zip(1..).filter(|(text, _)| text.starts_with(' '));
    let expected = marked.filter_map(|(text, line)| Some((text.split_once("// ")?.1.to_owned(), line)));
    assert_eq!(check("faulty.cu", "").1, expected.collect());
}

#[test]
fn an_out_of_order_queue_orders_only_what_it_is_told_to() {
    assert_eq!(check("queues.c", "-lOpenCL"), ("496\n".into(), BTreeSet::new()));
    assert_eq!(check("queues.c", "-lOpenCL -- unordered").1, BTreeSet::from([("race".into(), 7)]));
}
