use std::sync::atomic::Ordering::SeqCst;
use std::time::Duration;

use super::*;

fn fault_of(outcome: Result<()>) -> Arc<Fault> {
    match outcome {
        Err(Error::Fault(fault)) => fault,
        other => panic!("no fault: {other:?}"),
    }
}

#[test]
fn each_fault_has_its_kind_and_cause_and_the_device_goes_on() {
    for bench in ENGINES.map(Bench::with_engine) {
        let word = bench.word();
        let freed = bench.device.allocate(MemoryKind::Device, 256 << 20).unwrap();
        bench.device.free(freed).unwrap();
        let cases: [(_, &[u64], _, _); 8] = [
            ("append", &[16, 0], FaultKind::IllegalAddress, "0x10 (through a null pointer)"),
            ("append", &[address(word) - (1 << 30), 0], FaultKind::IllegalAddress, "bytes before the nearest"),
            ("append", &[freed, 0], FaultKind::IllegalAddress, "illegal access to address"),
            ("append", &[1 << 62, 0], FaultKind::IllegalAddress, "invalid pointer"),
            ("store_shared", &[1 << 30], FaultKind::IllegalAddress, "outside of shared memory"),
            ("_Z4failILi7EEvv", &[], FaultKind::Trap, "kernel `fail<7>` failed: a thread trapped"),
            ("assert_false", &[], FaultKind::Assert, "Assertion `n > 0` failed."),
            ("recurse", &[], FaultKind::StackOverflow, "stack overflow"),
        ];
        for (kernel, arguments, kind, words) in cases {
            let fault = fault_of(bench.run(bench.launch(kernel, [3, 2], arguments)));
            assert!(fault.kind == kind && fault.to_string().contains(words), "{fault:?}");
        }
        assert_eq!((bench.run(bench.append(word, 5)), word.load(SeqCst)), (Ok(()), 5));
        assert_eq!(bench.device.synchronize(), Ok(()));
    }
}

#[test]
fn a_fault_is_sticky_until_a_reset() {
    let bench = Bench::with_threads(2);
    let (stream, word, start) = (bench.device.default_stream(), bench.word(), Event::new());
    submit_after(&stream, &[&start], bench.launch("append", [1, 1], &[0, 0]));
    let skipped = submit(&stream, bench.append(word, 1));
    start.end(Ok(()));
    let error = bench.device.synchronize().unwrap_err();
    assert_eq!((skipped.wait(), word.load(SeqCst)), (Err(error.clone()), 0));
    assert_eq!(bench.stream(StreamKind::NonBlocking).record().err(), Some(error.clone()));
    assert_eq!(bench.device.sticky_fault(), Some(error));
    bench.device.reset().unwrap();
    assert_eq!(bench.device.allocation_at(address(word)), None);
    assert_eq!(submit(&stream, bench.append(bench.word(), 1)).wait(), Ok(()));
}

#[test]
fn a_fault_stops_the_blocks_on_other_threads() {
    for bench in ENGINES.map(Bench::with_engine) {
        let fault = fault_of(bench.run(bench.launch("spin_or_store", [2, 1], &[address(bench.word()), 0])));
        assert_eq!(fault.kind, FaultKind::IllegalAddress);
    }
}

#[test]
fn the_timeout_ends_an_endless_kernel() {
    for engine in ENGINES {
        let timeout = Some(Duration::from_millis(50));
        let bench = Bench::new(Settings { engine, timeout, threads: Some(2), ..Settings::default() });
        let word = address(bench.word());
        for blocks in [1, 4] {
            let fault = fault_of(bench.run(bench.launch("spin_or_store", [blocks, 1], &[word, word])));
            assert_eq!(fault.to_string(), "kernel `spin_or_store` failed: it ran longer than the timeout of 50ms");
        }
    }
}
