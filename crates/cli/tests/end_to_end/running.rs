//! `warploom run` and `warploom devices`: arguments, streams, statuses and signals.

use std::io::{BufRead, BufReader, Read};
use std::process::Stdio;

use crate::harness::{HELLO, Run, Sandbox, assert_contains};

#[test]
fn the_program_gets_its_arguments_and_input_and_the_folder_stays_as_it_was() {
    let source = r#"#include <stdio.h>
int main(int count, char **words) { for (int i = 1; i < count; i++) printf("[%s]", words[i]); return getchar(); }"#;
    let sandbox = Sandbox::with(&[("a.c", source), ("input", "\x07")]);
    let input = std::fs::File::open(sandbox.path("input")).unwrap();
    let outcome = sandbox.warploom("run a.c -O2 -- -h 'a b' -- --device x.cu").stdin(input).outcome();
    assert_eq!((outcome.status, &outcome.stdout[..]), (Some(7), "[-h][a b][--][--device][x.cu]"), "{outcome}");
    assert_eq!(std::fs::read_dir(sandbox.path("")).unwrap().count(), 2);
}

#[test]
fn a_file_from_windows_runs_like_any_other() {
    let source = format!("\u{feff}{}", HELLO.replace("<<<", " << <").replace(">>>", " >> > ").replace('\n', "\r\n"));
    let sandbox = Sandbox::with(&[("mon café/a b.cu", &source)]);
    assert_eq!(sandbox.warploom("run 'mon café/a b.cu'").succeeds(), "kernel says 42\n");
}

#[test]
fn a_command_gets_all_that_follows_it_and_the_options_as_variables() {
    let line = r#"run --timeout 2.5 --memory 1G sh -c 'echo $WARPLOOM_TIMEOUT $WARPLOOM_MEMORY "$@"' sh -- --explain"#;
    assert_eq!(Sandbox::new().warploom(line).succeeds(), "2.5 1G -- --explain\n");
}

#[test]
fn a_crash_gives_128_plus_its_signal() {
    let outcome = Sandbox::new().warploom("run sh -c 'ulimit -c 0; kill -SEGV $$'").outcome();
    assert_eq!(outcome.status, Some(128 + libc::SIGSEGV));
    assert_contains(&outcome.stderr, "SIGSEGV");
}

#[test]
fn the_program_ends_with_warploom() {
    for (signal, status) in [(libc::SIGTERM, Some(128 + libc::SIGTERM)), (libc::SIGKILL, None)] {
        let sandbox = Sandbox::new();
        let mut command = sandbox.warploom("run sh -c 'echo started; read line; echo outlived'");
        let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        let (input, mut output) = (child.stdin.take(), BufReader::new(child.stdout.take().unwrap()));
        let mut text = String::new();
        output.read_line(&mut text).unwrap();
        // SAFETY: the child has not been reaped, so the id is its own.
        unsafe { libc::kill(child.id() as libc::pid_t, signal) };
        assert_eq!(child.wait().unwrap().code(), status);
        drop(input);
        output.read_to_string(&mut text).unwrap();
        assert_eq!(text, "started\n");
    }
}

#[test]
fn kernels_are_compiled_inside_a_hostile_host() {
    let setup = r#"#include <signal.h>
struct Setup { Setup() { signal(SIGCHLD, SIG_IGN); setenv("LD_PRELOAD", "/absent.so", 1); unsetenv("PATH"); } } setup;"#;
    let sandbox = Sandbox::with(&[("a.cu", &format!("{HELLO}{setup}"))]);
    sandbox.warploom("cc a.cu").succeeds();
    let mut program = sandbox.command(sandbox.path("a.out"));
    program.env("XDG_CACHE_HOME", sandbox.path("cache")).env("WARPLOOM_ENGINE", "compiled");
    assert_eq!(program.succeeds(), "kernel says 42\n");
}

#[test]
fn devices_lists_the_cpu_and_an_absent_gpu_is_an_error() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO)]);
    let listed = sandbox.warploom("devices").succeeds();
    assert!(listed.lines().any(|line| line.starts_with("cpu")), "{listed}");
    let mut on_gpu = sandbox.warploom("run --device gpu a.cu");
    if listed.lines().any(|line| line.starts_with("gpu")) {
        assert_eq!(on_gpu.succeeds(), "kernel says 42\n");
    } else {
        assert_contains(&on_gpu.is_refused(), "GPU");
    }
}
