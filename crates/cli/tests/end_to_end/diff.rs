//! `warploom diff`, with a stand-in for the GPU.

use crate::harness::{Outcome, Run, Sandbox, assert_contains};
use crate::separate_memory::with_gpus;

fn diff(options: &str, name: &str) -> Outcome {
    with_gpus(&Sandbox::new(), 1, &format!("diff {options}"), &format!("crates/cli/tests/diff/{name}")).outcome()
}

/// The report without the folders of its files.
fn report_of(outcome: &Outcome) -> String {
    let is_folder = |part: &&str| part.ends_with('/');
    let shorten = |line: &str| match line.rsplit_once(" at ").filter(|(_, place)| place.contains('/')) {
        Some((text, place)) => {
            format!("{text} at {}\n", String::from_iter(place.split_inclusive('/').skip_while(is_folder)))
        }
        None => format!("{line}\n"),
    };
    outcome.stderr.lines().map(shorten).collect()
}

#[test]
fn launches_that_agree_take_effect_and_print_once() {
    let outcome = diff("", "agrees.cu");
    assert_eq!(outcome.stdout, "launch 11\nlaunch 12\nwalked: 7 7 7 109\npointers: 1 8\nsummed: 12\n", "{outcome}");
    assert_eq!(outcome.stderr, "warploom: compared 9 launches on the CPU and the GPU: no difference\n");
    assert_eq!(outcome.status, Some(0));
}

#[test]
fn each_kernel_that_differs_is_named_with_its_first_element() {
    let outcome = diff("", "differs.cu");
    assert_eq!(report_of(&outcome), include_str!("../diff/differs.out"));
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(1), "10.5\n"));
}

#[test]
fn opencl_arguments_have_their_names_and_images_their_formats() {
    let outcome = diff("", "differs.c");
    assert_contains(&outcome.stderr, "argument 0 (`sums`), element 2 (32-bit integer): 1 on the CPU, 2 on the GPU");
    assert_contains(&outcome.stderr, "argument 1 (`picture`), element 6 (float): 3.0 on the CPU, 4.0 on the GPU");
    assert_eq!((outcome.status, outcome.stdout.as_str()), (Some(1), "painted\n"));
}

#[test]
fn options_choose_the_tolerance_and_the_kernels() {
    let exact = diff("--tolerance 0", "agrees.cu");
    assert_contains(&exact.stderr, "argument 1, element 0 (float): 3.0 on the CPU, 3.00003 on the GPU\n    2 elements");
    assert_contains(&exact.stderr, "argument 2, element 0 (double): 3.0 on the CPU, 3.000000000003");
    let lenient = diff("--absolute-tolerance 4 --kernel sc*e --kernel absent", "differs.cu");
    assert_contains(&lenient.stderr, "no kernel that was launched matches `absent`\n");
    assert_contains(&lenient.stderr, "compared 2 launches on the CPU and the GPU: no difference\n");
    assert_eq!([exact.status, lenient.status], [Some(1), Some(0)]);
}

#[test]
fn a_bad_tolerance_and_a_missing_gpu_are_refused() {
    assert_contains(&Sandbox::new().warploom("diff --tolerance nan true").is_refused(), "expected 0 or more");
    assert_contains(&Sandbox::new().warploom("diff true").env("CUDA_VISIBLE_DEVICES", "").is_refused(), "no GPU");
}
