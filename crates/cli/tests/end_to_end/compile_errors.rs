//! What a user reads when a build cannot succeed.

use crate::harness::{HELLO, Run, Sandbox, assert_contains};

const INSTALL_LINE: &str = "sudo apt install clang-22";

#[test]
fn an_error_is_shown_once_with_the_users_file_and_line() {
    let source = "__global__ void k(int *p) {\n  *p = missing;\n}\nint main() { k<< <1, 1>> >(0); }\n";
    let stderr = Sandbox::with(&[("bad.cu", source)]).warploom("run bad.cu").is_refused();
    let expected =
        "bad.cu:2:8: error: use of undeclared identifier 'missing'\n    2 |   *p = missing;\n      |        ^~~~~~~\n";
    assert_eq!(stderr, expected);
}

#[test]
fn an_error_that_only_one_side_sees_is_shown() {
    let source = "#ifdef __CUDA_ARCH__\nint a = on_device;\n#else\nint a = on_host;\n#endif\n";
    let stderr = Sandbox::with(&[("a.cu", source)]).warploom("cc -c a.cu").is_refused();
    assert_contains(&stderr, "a.cu:2:9: error");
    assert_contains(&stderr, "a.cu:4:9: error");
}

#[test]
fn cc_shows_a_warning_once_and_run_shows_none() {
    let sandbox = Sandbox::with(&[("a.cu", "int main() { 1 == 2; }")]);
    let outcome = sandbox.warploom("cc -c a.cu").outcome();
    assert_eq!((outcome.status, outcome.stderr.matches("warning:").count()), (Some(0), 1), "{outcome}");
    sandbox.warploom("run a.cu").succeeds();
    sandbox.warploom("cc -c a.cu -Werror all-warnings").is_refused();
}

#[test]
fn what_is_missing_is_named() {
    let cases = [
        ("#include <cusparse.h>", "Warploom does not provide cuSPARSE"),
        ("__device__ int f(int); __global__ void k(int *p) { *p = f(1); }", "uses f(int), which this file does not"),
        ("void absent(); int main() { absent(); }", "undefined reference to `absent()'"),
    ];
    for (source, message) in cases {
        assert_contains(&Sandbox::with(&[("a.cu", source)]).warploom("run a.cu").is_refused(), message);
    }
}

#[test]
fn a_wrong_command_line_is_explained() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO)]);
    let cases = [
        ("run absent.cu", "cannot read absent.cu: No such file"),
        ("run absent-command", "cannot run absent-command: No such file"),
        ("run a.cu 100", "the program's arguments after `--`"),
        ("run a.cu --device cpu", "Warploom's options go before the first file"),
        ("run a.cu -c", "use `warploom cc`"),
        ("run --device tpu a.cu", "possible values: cpu, gpu"),
        ("run --timeout soon a.cu", "expected seconds"),
        ("run --memory lots a.cu", "invalid value 'lots'"),
        ("cc", "no input file"),
        ("cc -c a.cu a.cu -o a.o", "-o names one file"),
        ("cc -c a.cu -o absent/a.o", "cannot write absent/a.o"),
        ("cc -c a.cu -o a.cu", "would overwrite a.cu"),
    ];
    for (line, message) in cases {
        assert_contains(&sandbox.warploom(line).is_refused(), message);
    }
    assert_contains(&sandbox.warploom("run a.cu").env("WARPLOOM_THREADS", "many").is_refused(), "WARPLOOM_THREADS");
    assert_eq!(std::fs::read_to_string(sandbox.path("a.cu")).unwrap(), HELLO);
}

#[test]
fn an_unusable_clang_gives_the_line_that_installs_one() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO)]);
    let cases = [
        (sandbox.path("absent"), "cannot be read"),
        (sandbox.script("broken", "exit 1"), "does not run"),
        (sandbox.script("other", "echo gcc 12"), "is not clang"),
        (sandbox.script("old", "echo clang version 14.0.6"), "is clang 14"),
    ];
    for (clang, reason) in cases {
        for line in ["run a.cu", "cc a.cu", "env"] {
            let stderr = sandbox.warploom(line).env("WARPLOOM_CLANG", &clang).is_refused();
            assert_contains(&stderr, reason);
            assert_contains(&stderr, INSTALL_LINE);
        }
    }
}

#[test]
fn openmp_runs_in_parallel_or_is_refused() {
    let source = r#"#include <cstdio>
int main() {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads++;
  printf("%d\n", threads);
}"#;
    let sandbox = Sandbox::with(&[("a.cu", source), ("a.cpp", source)]);
    assert_eq!(sandbox.warploom("run a.cpp -Xcompiler -fopenmp").succeeds(), "3\n");
    let outcome = sandbox.warploom("run a.cu -Xcompiler -fopenmp").outcome();
    assert!(outcome.stdout == "3\n" || outcome.stderr.contains("sudo apt install libomp-22-dev"), "{outcome}");
}
