//! The commands in the README and the manual work, and those after a `$` print what is shown.

use std::fs;
use std::path::Path;

use crate::harness::{HELLO, Run, Sandbox, WARPLOOM, repository};

const STARTS: [&str; 6] = ["warploom ", "nvcc ", "cmake ", "ulimit ", "eval \"$(warploom env)\"", "WARPLOOM_"];
/// A synopsis, other machines, and a long test of its own.
const NOT_RUN: [&str; 4] = ["[OPTIONS]", " ARGUMENTS", "--host", "crates/"];
const ON_A_GPU: [&str; 4] = ["--device gpu", "--device all", "DEVICE=gpu", "warploom diff"];

/// The reader's own files, as the manual calls them.
const STAND_INS: [(&[&str], &str); 6] = [
    (&["main.cu", "quicksort.cu", "solver.cu", "solution.cu"], HELLO),
    (&["main.cpp", "host.c"], "int main(void) { return 0; }"),
    (&["parts.cu", "kernels.cu"], "__global__ void part() {}"),
    (&["util.cpp", "script.py", "train.py", "CTestTestfile.cmake", "input.txt"], ""),
    (&["Makefile"], "all:\n\tnvcc main.cu"),
    (&["CMakeLists.txt"], "cmake_minimum_required(VERSION 3.20)\nproject(empty NONE)"),
];

struct Step<'a> {
    command: &'a str,
    shown: Option<Vec<&'a str>>,
}

fn steps(page: &str) -> Vec<Step<'_>> {
    let (mut steps, mut fence) = (Vec::new(), None);
    for line in page.lines() {
        let code = match (line.strip_prefix("```"), fence) {
            (Some(language), _) => {
                fence = fence.xor(Some(language));
                continue;
            }
            (None, Some("console")) => {
                match line.strip_prefix("$ ") {
                    Some(command) => steps.push(Step { command, shown: Some(Vec::new()) }),
                    None => steps.last_mut().and_then(|step| step.shown.as_mut()).unwrap().push(line),
                }
                continue;
            }
            (None, Some("sh")) => line,
            (None, Some(_)) => continue,
            (None, None) => line.strip_prefix("    ").unwrap_or_default(),
        };
        if STARTS.iter().any(|start| code.starts_with(start)) && !NOT_RUN.iter().any(|part| code.contains(part)) {
            steps.push(Step { command: code, shown: None });
        }
    }
    steps
}

fn readers_folder(page: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    STAND_INS.iter().for_each(|(names, text)| names.iter().for_each(|name| sandbox.write(name, text)));
    std::os::unix::fs::symlink(repository("examples"), sandbox.path("examples")).unwrap();
    sandbox.command("sh").args(["-c", "cp examples/cuda/* examples/mpi/* ."]).succeeds();
    for (program, line) in [("./a.out", "cc main.cu"), ("./halo", "cc -ccbin mpicxx halo.cu -o halo")] {
        if page.contains(program) {
            sandbox.warploom(line).succeeds();
        }
    }
    sandbox
}

fn without_times<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<&'a str> {
    lines.into_iter().map(|line| line.split(" time: ").next().unwrap().trim_end()).collect()
}

fn follow(page: &Path) -> usize {
    let text = fs::read_to_string(page).unwrap();
    let steps = steps(&text);
    if steps.is_empty() {
        return 0;
    }
    let sandbox = readers_folder(&text);
    let mut prelude = r#"exec 2>&1; PATH=$(dirname "$0"):$PATH
        export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1"#
        .to_owned();
    for Step { command, shown } in &steps {
        let mut shell = sandbox.command("bash");
        if ON_A_GPU.iter().any(|part| command.contains(part)) {
            // Only a debug build has stand-ins for GPUs.
            if !cfg!(debug_assertions) {
                continue;
            }
            shell.env("WARPLOOM_TEST_GPUS", "1");
        }
        // The other tests are using the shared one.
        if command.starts_with("warploom cache") {
            shell.env("XDG_CACHE_HOME", sandbox.path("cache"));
        }
        let outcome = shell.args(["-c", &format!("{prelude}\n{command}"), WARPLOOM]).outcome();
        let is_right = match shown {
            Some(shown) => without_times(shown.iter().copied()) == without_times(outcome.stdout.lines()),
            None => outcome.status == Some(0),
        };
        assert!(is_right, "{}: `{command}` gives {outcome}", page.display());
        if command.starts_with("eval") {
            prelude += "\neval \"$(warploom env)\"";
        }
    }
    steps.len()
}

#[test]
fn the_readme_is_true() {
    assert!(follow(&repository("README.md")) > 5);
}

#[test]
fn the_pages_are_true() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    assert!(pages.filter(|page| page.is_file()).map(|page| follow(&page)).sum::<usize>() > 40);
}

#[test]
fn links_lead_somewhere() {
    let pages = fs::read_dir(repository("docs")).unwrap().map(|entry| entry.unwrap().path());
    for page in pages.filter(|page| page.is_file()).chain(["README.md", "ARCHITECTURE.md"].map(repository)) {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text.split("](").skip(1).map(|rest| rest.split(')').next().unwrap());
        for target in targets.filter(|target| !target.starts_with("https:")) {
            let (file, anchor) = target.split_once('#').unwrap_or((target, ""));
            let file = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            let is_heading = |line: &str| {
                let title = line.trim_start_matches('#').trim().to_lowercase().replace(' ', "-");
                line.starts_with('#')
                    && title.replace(|sign: char| sign != '-' && !sign.is_alphanumeric(), "") == anchor
            };
            let is_there =
                file.exists() && (anchor.is_empty() || fs::read_to_string(file).unwrap().lines().any(is_heading));
            assert!(is_there, "{} links to {target}", page.display());
        }
    }
}
