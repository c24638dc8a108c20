//! Runs each program in `tests/programs` under both engines.
//!
//! A program passes if it ends with 0, writes nothing to stderr, and prints exactly its `NAME.out`. Without that file
//! it checks itself, with `expect.h`, and prints nothing. A first line `// flags: ...` gives further arguments.

use std::fs;
use std::path::PathBuf;

use crate::harness::{ENGINES, Run, Sandbox, repository};

macro_rules! programs {
    ($($name:ident)*) => {
        const LISTED: &[&str] = &[$(stringify!($name)),*];
        $(#[test] fn $name() { check(stringify!($name)) })*
    };
}

programs! {
    atomic_functions
    cooperative_groups
    device_launches
    driver_api
    driver_extras
    eight_bit_floats
    graphs
    integer_intrinsics
    maths_accuracy
    maths_intrinsics
    maths_overloads
    mipmaps
    nvcc_dialect
    shared_between_processes
    short_floats
    split_barriers
    standard_library
    system_libraries
    textures
    tensor_cores
    vector_types
    waiting
    warp_intrinsics
}

/// Each program's name and path.
fn found() -> impl Iterator<Item = (String, PathBuf)> {
    let paths = fs::read_dir(repository("crates/cli/tests/programs")).unwrap().map(|entry| entry.unwrap().path());
    let sources = paths.filter(|path| path.extension().is_some_and(|extension| extension == "cu" || extension == "c"));
    sources.map(|path| (path.file_stem().unwrap().to_string_lossy().into_owned(), path))
}

fn check(name: &str) {
    let (_, source) = found().find(|program| program.0 == name).unwrap();
    let text = fs::read_to_string(&source).unwrap();
    let flags = text.lines().next().and_then(|line| line.strip_prefix("// flags:")).unwrap_or_default();
    let expected = fs::read_to_string(source.with_extension("out")).unwrap_or_default();
    let sandbox = Sandbox::new();
    for engine in ENGINES {
        println!("engine: {engine}");
        let mut command = sandbox.warploom("run");
        command.arg(&source).args(flags.split_whitespace()).env("WARPLOOM_ENGINE", engine);
        assert_eq!(command.succeeds(), expected);
    }
}

#[test]
fn every_program_is_listed() {
    for (name, _) in found() {
        assert!(LISTED.contains(&name.as_str()), "add {name} to the list in {}", file!());
    }
}
