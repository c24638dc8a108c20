//! Hard use: interruptions, `fork`, long runs, hungry programs and sanitizers.

use std::fs;
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::PermissionsExt;
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};
use std::time::Duration;

use crate::harness::{HELLO, Run, Sandbox, assert_contains, repository};

fn case(options: &str, name: &str) -> (Sandbox, Command) {
    let sandbox = Sandbox::new();
    let mut command = sandbox.warploom(&format!("run {options}"));
    command.arg(repository("crates/cli/tests/end_to_end/survival.cu")).args(["--", name]);
    (sandbox, command)
}

fn send(signal: libc::c_int, child: &Child) {
    // SAFETY: the child has not been reaped, so the id is its own.
    unsafe { libc::kill(child.id() as libc::pid_t, signal) };
}

#[test]
fn children_forked_among_busy_threads_use_the_device() {
    case("", "fork").1.succeeds();
}

#[test]
fn memory_stays_flat_over_many_launches() {
    case("", "launches").1.succeeds();
}

#[test]
fn a_program_that_fails_for_want_of_memory_is_told_so() {
    let limit = "16.0 MiB were asked for with 49.0 MiB in use, and --memory allows 64.0 MiB";
    for (name, message) in [("checked", limit), ("unchecked", limit), ("heap", "heap is used up")] {
        assert_contains(&case("--memory 64M", name).1.outcome().stderr, message);
    }
}

#[test]
fn an_interruption_ends_the_programs_children_too() {
    for signal in [libc::SIGINT, libc::SIGTERM] {
        let sandbox = Sandbox::new();
        sandbox.script("stubborn", "trap '' TERM; echo started; sleep 60; echo outlived");
        let mut child = sandbox.warploom("run sh -c './stubborn & wait'").stdout(Stdio::piped()).spawn().unwrap();
        let (mut output, mut text) = (BufReader::new(child.stdout.take().unwrap()), String::new());
        output.read_line(&mut text).unwrap();
        send(signal, &child);
        output.read_to_string(&mut text).unwrap();
        assert_eq!((child.wait().unwrap().code(), &*text), (Some(128 + signal), "started\n"));
    }
}

#[test]
fn an_interrupted_build_leaves_nothing_and_a_killed_one_holds_up_no_other() {
    let sandbox = Sandbox::with(&[("a.c", "int main(void) { return 7; }")]);
    let stall = "if rm stall 2>/dev/null; then touch started; while [ -e started ]; do sleep 0.05; done; exit 1; fi";
    let compiler = sandbox.script("compiler", &format!("{stall}; exec g++ \"$@\""));
    let build = || {
        let mut command = sandbox.warploom("run a.c -ccbin");
        command.arg(&compiler).env("TMPDIR", sandbox.path("temporary"));
        command
    };
    fs::create_dir(sandbox.path("temporary")).unwrap();
    for signal in [libc::SIGTERM, libc::SIGKILL] {
        sandbox.write("stall", "");
        let mut child = build().spawn().unwrap();
        while !sandbox.path("started").exists() && child.try_wait().unwrap().is_none() {
            std::thread::sleep(Duration::from_millis(10));
        }
        send(signal, &child);
        assert_eq!(child.wait().unwrap().signal(), Some(signal));
        assert!(signal == libc::SIGKILL || fs::read_dir(sandbox.path("temporary")).unwrap().count() == 0);
        fs::remove_file(sandbox.path("started")).unwrap();
    }
    assert_eq!(build().outcome().status, Some(7));
}

#[test]
fn folders_that_others_can_write_are_passed_over() {
    let sandbox = Sandbox::with(&[("a.c", "int main(void) {}")]);
    let open = sandbox.path("open/warploom");
    fs::create_dir_all(&open).and_then(|()| fs::set_permissions(&open, fs::Permissions::from_mode(0o777))).unwrap();
    let folders = [("XDG_CACHE_HOME", "open"), ("XDG_DATA_HOME", "open"), ("TMPDIR", "")];
    sandbox.warploom("run a.c").envs(folders.map(|(name, folder)| (name, sandbox.path(folder)))).succeeds();
    assert_eq!(fs::read_dir(open).unwrap().count(), 0);
}

#[test]
fn a_new_header_hides_an_old_one() {
    let sandbox = Sandbox::with(&[("a.c", "#include \"n.h\"\nint main(void) { return N; }")]);
    for (number, folder) in [(1, "late"), (2, "early"), (3, ".")] {
        sandbox.write(&format!("{folder}/n.h"), format!("#define N {number}"));
        assert_eq!(sandbox.warploom("run a.c -Iearly -Ilate").outcome().status, Some(number));
    }
}

#[test]
fn address_sanitizer_sees_only_the_programs_own_faults() {
    let overrun =
        "int table[4]; struct Late { ~Late() { if (auto text = getenv(\"INDEX\")) table[atoi(text)] = 1; } } late;";
    let sandbox = Sandbox::with(&[("a.cu", &format!("{HELLO}{overrun}"))]);
    let mut command = sandbox.warploom("run a.cu -Xcompiler -fsanitize=address");
    assert_eq!(command.succeeds(), "kernel says 42\n");
    assert_contains(&command.env("INDEX", "4").outcome().stderr, "global-buffer-overflow");
}
