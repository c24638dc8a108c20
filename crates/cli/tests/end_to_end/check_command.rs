//! `warploom check` as a command: its targets, exit statuses, options and files, and its findings in host code.

use std::fs;

use serde_json::Value;

use crate::harness::{Outcome, Run, Sandbox, assert_contains};

const PROGRAM: &str = include_str!("check_command.cu");
const OPENCL_PROGRAM: &str = include_str!("check_opencl.c");

fn line(mark: &str) -> u64 {
    line_in(PROGRAM, mark)
}

fn line_in(program: &str, mark: &str) -> u64 {
    program.lines().position(|line| line.ends_with(&format!("// {mark}"))).unwrap() as u64 + 1
}

/// Runs `check` with a report in JSON.
fn check(sandbox: &Sandbox, arguments: &str) -> (Outcome, Value) {
    let outcome = sandbox.warploom(&format!("check --json report.json {arguments}")).outcome();
    let report = fs::read(sandbox.path("report.json")).unwrap_or_else(|_| panic!("{outcome}"));
    (outcome, serde_json::from_slice(&report).unwrap())
}

/// The kind, line and count of each finding.
fn findings(report: &Value) -> Vec<(&str, u64, u64)> {
    let all = report["findings"].as_array().unwrap().iter();
    all.map(|it| (it["kind"].as_str().unwrap(), it["line"].as_u64().unwrap(), it["count"].as_u64().unwrap())).collect()
}

fn compiled() -> Sandbox {
    let sandbox = Sandbox::with(&[("main.cu", PROGRAM)]);
    sandbox.warploom("cc main.cu").succeeds();
    sandbox
}

#[test]
fn a_program_gets_its_report_however_it_ends() {
    let sandbox = compiled();
    let overrun = |count| ("out-of-bounds", line("fill"), count);
    let cases = [
        ("./a.out correct", 7, vec![]),
        ("./a.out crash", 128 + libc::SIGSEGV, vec![overrun(2)]),
        ("./a.out interrupt", 128 + libc::SIGINT, vec![overrun(2)]),
        ("./a.out unwaited", 0, vec![overrun(2), ("leak", line("allocate"), 1)]),
        ("sh -c './a.out plain & cd / && WARPLOOM_DEVICE=gpu \"$OLDPWD/a.out\" plain; wait'", 0, vec![overrun(4)]),
    ];
    for (command, exit, expected) in cases {
        let (outcome, report) = check(&sandbox, command);
        assert_eq!((findings(&report), &report["program_exit"]), (expected.clone(), &exit.into()), "{outcome}");
        assert_eq!(outcome.status, Some(if expected.is_empty() { exit } else { 1 }), "{outcome}");
    }
}

#[test]
fn host_findings_have_their_lines_and_a_kernels_fault_comes_once() {
    let (outcome, report) = check(&Sandbox::with(&[("main.cu", PROGRAM)]), "main.cu -O2 -- host");
    let expected =
        [("api-error", line("free"), 999), ("api-error", line("synchronize"), 1), ("host-pointer", line("memcpy"), 1)];
    assert_eq!(findings(&report), expected, "{outcome}");
    assert_contains(&outcome.stderr, "the memory has been freed before");
    assert_contains(&outcome.stderr, "`cudaDeviceSynchronize` fails with cudaErrorAssert");
}

#[test]
fn failed_opencl_calls_have_their_names_and_causes() {
    let (outcome, report) = check(&Sandbox::with(&[("main.c", OPENCL_PROGRAM)]), "main.c -lOpenCL");
    let expected = [
        ("invalid-launch", "launch", "argument 0 (`n`) is not set"),
        ("api-error", "build", "use of undeclared identifier 'unknown'"),
        ("api-error", "read", "`clEnqueueReadBuffer` fails with CL_INVALID_VALUE"),
        ("api-error", "argument", "argument 0 (`n`) of `idle` needs a size of 8, not 4"),
        ("leak", "create", "16 bytes allocated here"),
    ];
    assert_eq!(
        findings(&report),
        expected.map(|(kind, mark, _)| (kind, line_in(OPENCL_PROGRAM, mark), 1)),
        "{outcome}"
    );
    expected.iter().for_each(|(.., words)| assert_contains(&outcome.stderr, words));
}

#[test]
fn findings_can_be_chosen_and_suppressed() {
    let sandbox = compiled();
    sandbox.write("rules", format!("\u{feff}# known\r\nkernel=fill file=main.cu line={}\r\n", line("fill")));
    let (outcome, _) = check(&sandbox, "--suppress rules --device gpu ./a.out plain");
    let expected = "warploom: `check` always runs on the CPU, so the choice of device is ignored\n\
                    warploom check: no findings, 1 suppressed; 1 kernel checked\n";
    assert_eq!((outcome.status, &*outcome.stderr), (Some(0), expected));

    let (_, report) = check(&sandbox, "--kind race,leak --sarif report.sarif ./a.out unwaited");
    assert_eq!(findings(&report), [("leak", line("allocate"), 1)]);
    assert_contains(&fs::read_to_string(sandbox.path("report.sarif")).unwrap(), r#""ruleId": "leak""#);

    let (outcome, _) = check(&sandbox, "--kernel flil ./a.out correct");
    assert_contains(&outcome.stderr, "no kernel matches `flil`; these ran: `fill`");
}

#[test]
fn bad_options_are_refused_before_the_run() {
    let sandbox = Sandbox::with(&[("rules", "kind=leak\n\nkind=rase\n"), ("main.cu", PROGRAM), ("old.json", "kept")]);
    let refusals = [
        ("--json old.json --suppress rules", "rules:3: `rase` is no kind of finding"),
        ("--suppress absent", "cannot read absent"),
        ("--json new.json --sarif absent/report.sarif", "cannot write absent/report.sarif"),
        ("--json old.json --sarif .", "cannot write ."),
        ("--json main.cu", "would overwrite main.cu"),
        ("--kind rase", "race"),
    ];
    for (options, message) in refusals {
        assert_contains(&sandbox.warploom(&format!("check {options} echo started")).is_refused(), message);
    }
    assert_eq!(fs::read_to_string(sandbox.path("old.json")).unwrap(), "kept");
    assert!(!sandbox.path("new.json").exists());
}

#[test]
fn a_race_names_the_read_of_the_other_thread() {
    // The neighbour is in the same warp, in another warp, and in another block.
    for distance in [1, 32, 64] {
        let program = format!(
            "__global__ void kernel(int *a) {{
               const int i = blockIdx.x * blockDim.x + threadIdx.x;
               const int own = a[i];
               __syncthreads();
               const int again = a[i];
               const int other = a[i ^ {distance}]; // read
               a[i] = own + again + other + 1; // write
             }}
             int main() {{
               int *a;
               cudaMalloc(&a, 512), cudaMemset(a, 0, 512);
               kernel<<<2, 64>>>(a);
               return cudaFree(a);
             }}"
        );
        let (outcome, report) = check(&Sandbox::with(&[("main.cu", &program)]), "main.cu");
        let [race] = &report["findings"].as_array().unwrap()[..] else { panic!("{outcome}") };
        let lines = ["line", "other_line"].map(|field| race[field].as_u64().unwrap());
        assert_eq!(lines, ["write", "read"].map(|mark| line_in(&program, mark)), "{outcome}");
    }
}
