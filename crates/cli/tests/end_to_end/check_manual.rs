//! Each example in the manual of `check` gives the report that is shown, and its repair gives none.
//! With `UPDATE_EXPECTED=1`, the reports in the manual are written anew.

use std::fs;
use std::ops::Range;
use std::sync::Mutex;

use crate::harness::{Run, Sandbox, repository};

const MANUAL: &str = "docs/check.md";

/// Where the text of the first code block in `language` lies, in the section under `heading`.
fn block(manual: &str, heading: &str, language: &str) -> Option<Range<usize>> {
    let section = manual.find(&format!("\n{heading}\n"))? + 1;
    let section_end = manual[section..].find("\n##").map_or(manual.len(), |length| section + length);
    let fence = format!("```{language}\n");
    let start = section + manual[section..section_end].find(&fence)? + fence.len();
    Some(start..start + manual[start..].find("```")?)
}

fn quoted(heading: &str, language: &str) -> Option<String> {
    let manual = with_manual(|manual| manual.clone());
    block(&manual, heading, language).map(|range| manual[range].to_owned())
}

/// Writes the manual back if `task` changes it.
fn with_manual<R>(task: impl FnOnce(&mut String) -> R) -> R {
    static TURN: Mutex<()> = Mutex::new(());
    let _turn = TURN.lock();
    let before = fs::read_to_string(repository(MANUAL)).unwrap();
    let mut manual = before.clone();
    let result = task(&mut manual);
    if manual != before {
        fs::write(repository(MANUAL), manual).unwrap();
    }
    result
}

#[track_caller]
fn assert_shown(heading: &str, language: &str, actual: &str) {
    if std::env::var_os("UPDATE_EXPECTED").is_some() {
        with_manual(|manual| manual.replace_range(block(manual, heading, language).unwrap(), actual));
    }
    assert!(quoted(heading, language).unwrap() == actual, "{MANUAL} is out of date under {heading}; now:\n{actual}");
}

fn patched(program: &str, diff: &str) -> String {
    let side =
        |other: char| diff.split_inclusive('\n').filter(move |line| !line.starts_with(other)).map(|line| &line[1..]);
    program.replacen(&side('+').collect::<String>(), &side('-').collect::<String>(), 1)
}

fn try_example(kind: &str) {
    let heading = format!("### {kind}");
    let (program, file, flags) = match quoted(&heading, "cuda") {
        Some(program) => (program, "main.cu", ""),
        None => (quoted(&heading, "c").unwrap(), "main.c", "-lOpenCL"),
    };
    let sandbox = Sandbox::with(&[(file, &program)]);
    let check = || sandbox.warploom(&format!("check --json report.json {file} {flags}")).outcome();
    let faulty = check();
    assert!(faulty.status == Some(1) && faulty.stderr.starts_with(&format!("error[{kind}]")), "{faulty}");
    assert_shown(&heading, "text", &faulty.stderr);
    if kind == "out-of-bounds" {
        assert_shown("## JSON", "json", &fs::read_to_string(sandbox.path("report.json")).unwrap());
    }
    sandbox.write(file, patched(&program, &quoted(&heading, "diff").unwrap()));
    let repaired = check();
    assert!(repaired.status == Some(0) && repaired.stderr.starts_with("warploom check: no findings;"), "{repaired}");
}

macro_rules! examples {
    ($($kind:ident)*) => {$(
        #[test]
        fn $kind() {
            try_example(&stringify!($kind).replace('_', "-"));
        }
    )*};
}

examples! {
    invalid_launch api_error out_of_bounds misaligned use_after_free host_pointer read_only_write barrier_divergence race
    uninitialized leak
}
