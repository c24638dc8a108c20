//! What concerns a whole process. Each test runs again, alone, in a process of its own.

use std::os::unix::process::ExitStatusExt;
use std::process::Output;
use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::*;

/// Runs `body` in a new process after the shell commands in `setup`. There, this function does not return.
fn alone(setup: &str, body: impl FnOnce()) -> Output {
    const MARK: &str = "TEST_RUNS_ALONE";
    if std::env::var_os(MARK).is_some() {
        body();
        std::process::exit(0);
    }
    let mut shell = std::process::Command::new("sh");
    shell.arg("-c").arg(format!("ulimit -c 0; {setup}\nexec \"$0\" --exact --nocapture \"$1\""));
    shell.arg(std::env::current_exe().unwrap()).arg(std::thread::current().name().unwrap());
    shell.env(MARK, "1").output().unwrap()
}

/// The lines on stderr of a process that ends well.
fn messages(setup: &str, body: impl FnOnce()) -> Vec<String> {
    let output = alone(setup, body);
    let stderr = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{}: {stderr}", output.status);
    stderr.lines().map(String::from).collect()
}

fn count_on_all_cores(bench: &Bench) {
    let words = bench.words(500 * 64);
    submit(&bench.device.default_stream(), bench.launch("count", [500, 64], &[address(words), 20]));
    bench.device.synchronize().unwrap();
    assert!(words.iter().all(|word| word.load(SeqCst) == 20));
}

/// How often each of Warploom's threads has given up its core.
fn switches_of_own_threads() -> Vec<String> {
    let tasks = std::fs::read_dir("/proc/self/task").unwrap();
    let statuses = tasks.filter_map(|task| std::fs::read_to_string(task.ok()?.path().join("status")).ok());
    let own = statuses.filter(|status| status.starts_with("Name:\twarploom"));
    own.map(|status| status.lines().filter(|line| line.contains("ctxt") || line.starts_with("State")).collect())
        .collect()
}

#[test]
fn threads_start_late_and_come_to_rest() {
    let body = || {
        let bench = Bench::with_threads(3);
        bench.run(Command::Fill(Fill3d::linear(address(bench.words(10)), 80, vec![1]))).unwrap();
        assert_eq!(switches_of_own_threads(), [""; 0]);
        count_on_all_cores(&bench);
        let is_at_rest = || {
            let before = switches_of_own_threads();
            std::thread::sleep(Duration::from_millis(100));
            before.iter().all(|thread| thread.contains("sleeping")) && before == switches_of_own_threads()
        };
        assert!((0..100).any(|_| is_at_rest()));
    };
    assert_eq!(messages("", body), [""; 0]);
}

#[test]
fn a_forked_child_uses_the_device() {
    let body = || {
        let bench = Bench::with_threads(3);
        for _ in 0..10 {
            count_on_all_cores(&bench);
            // SAFETY: the child leaves by `_exit`, and the parent waits for it.
            unsafe {
                let child = libc::fork();
                if child == 0 {
                    count_on_all_cores(&bench);
                    let word = bench.word();
                    submit(&bench.device.default_stream(), bench.append(word, 1));
                    while word.load(SeqCst) == 0 {
                        std::thread::yield_now();
                    }
                    libc::_exit(7);
                }
                let mut status = 0;
                libc::waitpid(child, &mut status, 0);
                assert_eq!(std::process::ExitStatus::from_raw(status).code(), Some(7));
            }
        }
    };
    assert_eq!(messages("", body), [""; 0]);
}

#[test]
fn it_runs_under_a_limit_on_address_space() {
    let body = || {
        for bench in ENGINES.map(Bench::with_engine) {
            count_on_all_cores(&bench);
            assert!(bench.device.allocate(MemoryKind::Device, 100 << 20).is_ok());
            assert_eq!(bench.device.allocate(MemoryKind::Device, 3 << 30), Err(Error::OutOfMemory));
        }
    };
    assert_eq!(messages("ulimit -v 3000000", body), [""; 0]);
}

fn crash_after_a_launch() {
    count_on_all_cores(&Bench::with_threads(2));
    // SAFETY: the process is meant to end here.
    unsafe { std::ptr::without_provenance_mut::<u8>(8).write_volatile(1) };
}

#[test]
fn the_hosts_own_crash_still_ends_the_process() {
    let body = || {
        // SAFETY: this takes away the test harness's handler.
        unsafe { libc::signal(libc::SIGSEGV, libc::SIG_DFL) };
        crash_after_a_launch();
    };
    assert_eq!(alone("", body).status.signal(), Some(libc::SIGSEGV));
}

#[test]
fn the_hosts_own_crash_reaches_its_handler() {
    extern "C" fn leave(_signal: i32) {
        // SAFETY: a signal handler may call this.
        unsafe { libc::_exit(42) }
    }
    let body = || {
        // SAFETY: `leave` is a signal handler.
        unsafe { libc::signal(libc::SIGSEGV, leave as *const () as usize) };
        crash_after_a_launch();
    };
    assert_eq!(alone("", body).status.code(), Some(42));
}

#[test]
fn a_fault_on_all_cores_and_a_host_pointer_each_get_one_line() {
    let lines = messages("", || {
        let bench = Bench::with_engine(Some(Engine::Compiled));
        let (stream, host) = (bench.device.default_stream(), AtomicU64::new(0));
        let managed = AtomicU64::new(0);
        let source = ModuleSource { storage: vec![("managed".into(), address(&managed))], ..ModuleSource::new(PTX) };
        bench.device.load_module(source).unwrap();
        submit(&stream, bench.launch("count", [1, 1], &[address(&managed), 1]));
        (1..=3).for_each(|digit| drop(submit(&stream, bench.append(&host, digit))));
        submit(&stream, bench.launch("count", [1000, 64], &[0, 1]));
        assert!(stream.synchronize().is_err());
        assert_eq!(host.load(SeqCst), 123);
    });
    assert_eq!(lines.len(), 2, "{lines:?}");
    assert!(lines[0].starts_with("warploom: warning: argument 1 of kernel `append` is a host pointer"));
    assert!(lines[1].starts_with("warploom: kernel `count` failed: illegal access to address 0x"));
}

#[test]
fn without_clang_kernels_are_interpreted_and_the_user_hears_once() {
    let lines = messages("export WARPLOOM_CLANG=/no/such/clang", || {
        for bench in [2, 3].map(Bench::with_threads) {
            (0..10).for_each(|_| count_on_all_cores(&bench));
        }
    });
    assert_eq!(lines.iter().filter(|line| line.starts_with("warploom:")).count(), 1, "{lines:?}");
    assert!(lines[0].contains("interpreter") && lines[0].contains("/no/such/clang"));
}

#[test]
fn explaining_names_each_kernels_engine_once_and_dumping_keeps_the_files() {
    let lines = messages("", || {
        let folder = tempfile::tempdir().unwrap();
        let bench = Bench::new(Settings { explain: true, dump: Some(folder.path().into()), ..Settings::default() });
        (0..2).for_each(|_| bench.run(bench.append(bench.word(), 1)).unwrap());
        let files = std::fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
        let mut kinds: Vec<_> = files.map(|file| file.extension().unwrap().to_owned()).collect();
        kinds.sort();
        assert_eq!(kinds, ["ll", "o", "ptx"]);
    });
    assert_eq!(lines.iter().filter(|line| line.starts_with("warploom:")).count(), 1, "{lines:?}");
    assert!(lines[0].starts_with("warploom: kernel `append`, in blocks of 1 x 1 x 1: compiled, gang width "));
}
