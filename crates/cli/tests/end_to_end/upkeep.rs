//! `doctor`, `cache`, `completions` and `man`.

use crate::harness::{Run, Sandbox, assert_contains};

#[test]
fn doctor_tries_a_kernel_and_names_what_is_missing() {
    let sandbox = Sandbox::new();
    let report = sandbox.warploom("doctor").succeeds();
    for part in ["ok      CUDA", "ok      OpenCL in C", "ok      Thrust", "Warploom is ready."] {
        assert_contains(&report, part);
    }
    let old = sandbox.script("clang", "echo clang version 14.0.6");
    let outcome = sandbox.warploom("doctor").env("WARPLOOM_CLANG", old).outcome();
    assert_eq!(outcome.status, Some(2), "{outcome}");
    for part in ["FAILED  clang", "is clang 14", "apt install clang-22", "conda-forge"] {
        assert_contains(&outcome.stdout, part);
    }
}

#[test]
fn the_cache_is_shown_and_cleared() {
    let sandbox = Sandbox::with(&[("main.c", "int main() {}"), ("cache/warploom/notes.txt", "mine")]);
    let warploom = |line| sandbox.warploom(line).env("XDG_CACHE_HOME", sandbox.path("cache")).succeeds();
    warploom("run main.c");
    assert_contains(&warploom("cache"), "cache/warploom: holds 2 entries");
    assert_contains(&warploom("cache --clear"), "removed 2 entries");
    assert_contains(&warploom("cache"), "holds 0 entries");
    assert!(sandbox.path("cache/warploom/notes.txt").exists());
}

#[test]
fn bash_completes_commands_and_options() {
    let sandbox = Sandbox::new();
    sandbox.write("completions", sandbox.warploom("completions bash").succeeds());
    let script = r#". ./completions; COMP_WORDS=(warploom check --sa); COMP_CWORD=2
                    _warploom warploom --sa check; echo "${COMPREPLY[@]}""#;
    assert_eq!(sandbox.command("bash").args(["-c", script]).succeeds(), "--sarif\n");
}

#[test]
fn the_man_page_has_every_command() {
    let page = Sandbox::new().warploom("man").succeeds();
    for part in [".TH warploom 1", r#".SH "WARPLOOM DOCTOR""#, r"\-\-cpu\-devices", "WARPLOOM_CLANG"] {
        assert_contains(&page, part);
    }
}
