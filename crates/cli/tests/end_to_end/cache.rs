//! The cache saves time, and changes no result.

use std::fs;
use std::process::{Command, Stdio};

use crate::harness::{HELLO, Run, Sandbox};

const SAID: &str = "kernel says 42\n";

/// Runs `a.cu` as compiled code, so that every kind of entry is used, with a cache of the sandbox's own.
fn run(sandbox: &Sandbox) -> Command {
    let mut command = sandbox.warploom("run a.cu");
    command.env("XDG_CACHE_HOME", sandbox.path("cache")).env("WARPLOOM_ENGINE", "compiled");
    command
}

#[test]
fn an_edited_header_is_noticed() {
    let source = format!("#include \"inc/number.h\"\n{}", HELLO.replace("42", "NUMBER"));
    let sandbox = Sandbox::with(&[("a.cu", &source)]);
    for number in [1, 2] {
        sandbox.write("inc/number.h", format!("#define NUMBER {number}"));
        assert_eq!(sandbox.warploom("run a.cu").succeeds(), format!("kernel says {number}\n"));
    }
}

#[test]
fn changed_flags_and_libraries_are_noticed() {
    let sandbox = Sandbox::with(&[("a.c", "int f(void); int main(void) { return f() + N; }")]);
    for (library, flag) in [(10, 1), (20, 1), (20, 2)] {
        sandbox.write("f.c", format!("int f(void) {{ return {library}; }}"));
        sandbox.warploom("cc -lib f.c -o libf.a").succeeds();
        assert_eq!(sandbox.warploom(&format!("run a.c -DN={flag} -L. -lf")).outcome().status, Some(library + flag));
    }
}

#[test]
fn an_unchanged_program_starts_no_compiler() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO)]);
    let real = std::env::var("WARPLOOM_CLANG").unwrap_or_else(|_| "$(command -v clang-22 || echo clang)".into());
    let spy = |name: &str, real: &str| sandbox.script(name, &format!("echo >> started; exec {real} \"$@\""));
    let (clang, linker) = (spy("spy-clang", &real), spy("spy-linker", "g++"));
    for expected in [true, false] {
        let mut command = run(&sandbox);
        command.arg("-ccbin").arg(&linker).env("WARPLOOM_CLANG", &clang).env("XDG_DATA_HOME", sandbox.path("data"));
        assert_eq!(command.succeeds(), SAID);
        assert_eq!(fs::remove_file(sandbox.path("started")).is_ok(), expected);
    }
}

#[test]
fn many_runs_at_once_and_then_damage_change_nothing() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO)]);
    let start = |_| run(&sandbox).stdout(Stdio::piped()).spawn().unwrap();
    for child in [(); 4].map(start) {
        assert_eq!(child.wait_with_output().unwrap().stdout, SAID.as_bytes());
    }
    let folders = fs::read_dir(sandbox.path("cache/warploom")).unwrap().flatten();
    let entries: Vec<_> = folders.flat_map(|folder| fs::read_dir(folder.path()).unwrap().flatten()).collect();
    assert!(entries.len() >= 3);
    for entry in entries {
        let mut bytes = fs::read(entry.path()).unwrap();
        let middle = bytes.len() / 2;
        bytes[middle..].fill(0xff);
        fs::write(entry.path(), bytes).unwrap();
    }
    assert_eq!(run(&sandbox).succeeds(), SAID);
}

#[test]
fn an_unwritable_cache_and_home_change_nothing() {
    let sandbox = Sandbox::with(&[("a.cu", HELLO), ("cache", "a file, so that not even root can write under it")]);
    let mut command = run(&sandbox);
    assert_eq!(command.env("XDG_DATA_HOME", sandbox.path("cache")).env("TMPDIR", sandbox.path("")).succeeds(), SAID);
}
