//! What earlier releases have stored still works. `tests/released` has the files.

use std::fs;
use std::process::Command;

use crate::harness::{ENGINES, Run, Sandbox, assert_contains, repository};

const OUTPUT: &str = "3.0 9152 32 8\n";

/// A sandbox with the sources, and with the files of each release in turn.
fn releases() -> Vec<Sandbox> {
    let root = repository("crates/cli/tests/released");
    let folders = fs::read_dir(&root).unwrap().map(|entry| entry.unwrap().path()).filter(|path| path.is_dir());
    let sandboxes = Vec::from_iter(folders.map(|folder| {
        let sandbox = Sandbox::new();
        let script = r#"cp "$0"/* "$0"/../*.c* "$0"/../../opencl_api/check.h ."#;
        sandbox.command("sh").args(["-c", script]).arg(folder).succeeds();
        sandbox
    }));
    assert!(!sandboxes.is_empty());
    sandboxes
}

fn under_each_engine(mut command: Command, expected: &str) {
    ENGINES.iter().for_each(|engine| assert_eq!(command.env("WARPLOOM_ENGINE", engine).succeeds(), expected));
}

#[test]
fn executables_and_objects_run() {
    for sandbox in releases() {
        for target in ["./whole", "./linked", "main.o part.cu -rdc=true"] {
            under_each_engine(sandbox.warploom(&format!("run {target}")), OUTPUT);
            assert_contains(&sandbox.warploom(&format!("check {target}")).outcome().stderr, "no findings; 1 kernel");
        }
    }
}

#[test]
fn program_binaries_build_and_link() {
    releases().iter().for_each(|sandbox| under_each_engine(sandbox.warploom("run programs.c -lOpenCL"), ""));
}

#[test]
fn a_profile_serves_as_a_baseline() {
    for sandbox in releases() {
        let outcome = sandbox.warploom("profile --baseline profile.json --max-regression 50 ./whole").outcome();
        assert_eq!((outcome.status, &*outcome.stdout), (Some(0), OUTPUT), "{outcome}");
    }
}
