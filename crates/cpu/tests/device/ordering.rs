use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, mpsc};
use std::time::Duration;

use super::*;

const THREAD_COUNTS: [u32; 3] = [1, 2, 5];

/// A host function that blocks until the sender is dropped.
fn gate() -> (mpsc::Sender<()>, Command) {
    let (sender, receiver) = mpsc::channel();
    (sender, Command::Host(Box::new(move || _ = receiver.recv())))
}

/// Waits without a call to the device, so that no thread of the test does its work.
fn watch(condition: impl Fn() -> bool) {
    while !condition() {
        std::thread::sleep(Duration::from_millis(1));
    }
}

#[test]
fn the_default_stream_and_blocking_streams_wait_for_each_other() {
    for bench in THREAD_COUNTS.map(Bench::with_threads) {
        let [default, blocking] = [bench.device.default_stream(), bench.stream(StreamKind::Blocking)];
        let word = bench.word();
        let (open, gate) = gate();
        submit(&blocking, gate);
        submit(&default, bench.append(word, 2));
        submit(&blocking, bench.append(word, 3));
        submit(&default, bench.append(word, 4));
        submit(&bench.stream(StreamKind::NonBlocking), bench.append(word, 1)).wait().unwrap();
        assert_eq!((word.load(SeqCst), default.is_idle()), (1, Ok(false)));
        drop((open, blocking));
        default.synchronize().unwrap();
        assert_eq!((word.load(SeqCst), default.is_idle()), (1234, Ok(true)));
    }
}

#[test]
fn commands_run_though_nobody_waits() {
    for bench in THREAD_COUNTS.map(Bench::with_threads) {
        let (stream, word) = (bench.device.default_stream(), bench.word());
        for (digit, expected) in [(1, 1), (2, 12)] {
            submit(&stream, bench.append(word, digit));
            watch(|| word.load(SeqCst) == expected);
            // By now every thread has gone to sleep.
            std::thread::sleep(Duration::from_millis(60));
        }
    }
}

#[test]
fn kernels_that_take_every_core_do_not_starve_another_stream() {
    for bench in [1, 2].map(Bench::with_threads) {
        let flag = bench.word();
        for _ in 0..2 {
            submit(&bench.stream(StreamKind::NonBlocking), bench.launch("await_flag", [4, 1], &[address(flag)]));
        }
        submit(&bench.stream(StreamKind::NonBlocking), bench.append(flag, 1));
        assert_eq!(bench.device.synchronize(), Ok(()));
    }
}

#[test]
fn a_waiting_thread_leaves_other_streams_alone() {
    let bench = Bench::with_threads(1);
    let (flag, word) = (bench.word(), bench.word());
    let other = submit(&bench.stream(StreamKind::NonBlocking), bench.launch("await_flag", [1, 1], &[address(flag)]));
    submit(&bench.stream(StreamKind::NonBlocking), bench.append(word, 7)).wait().unwrap();
    flag.store(1, SeqCst);
    assert_eq!((other.wait(), word.load(SeqCst)), (Ok(()), 7));
}

#[test]
fn a_failed_event_skips_only_the_commands_that_wait_for_it() {
    let bench = Bench::with_threads(2);
    let (stream, word, user) = (bench.stream(StreamKind::Isolated), bench.word(), Event::new());
    let skipped = submit_after(&stream, &[&user], bench.append(word, 1));
    let next = submit(&stream, bench.append(word, 2));
    assert_eq!(next.stage(), Stage::Submitted);
    user.end(Err(Error::Cancelled(-5)));
    assert_eq!((skipped.wait(), next.wait(), word.load(SeqCst)), (Err(Error::DependencyFailed), Ok(()), 2));
    let times = next.times();
    assert!(times.submitted <= times.started && times.started <= times.ended);
}

#[test]
fn an_out_of_order_stream_holds_back_only_what_has_to_wait() {
    let bench = Bench::with_threads(2);
    let limits = bench.device.info().limits.clone();
    let stream: Arc<dyn Stream> = Arc::new(OutOfOrderStream::new(bench.stream(StreamKind::Isolated), limits));
    let (word, user) = (bench.word(), Event::new());
    submit_after(&stream, &[&user], bench.append(word, 2));
    submit(&stream, bench.append(word, 1)).wait().unwrap();
    let barrier = submit(&stream, Command::Barrier);
    submit(&stream, bench.append(word, 3));
    assert_eq!((barrier.stage(), stream.is_idle()), (Stage::Submitted, Ok(false)));
    user.end(Ok(()));
    stream.synchronize().unwrap();
    assert_eq!(word.load(SeqCst), 123);
}

#[test]
fn a_callback_can_submit_to_its_own_stream() {
    let bench = Bench::with_threads(2);
    let (stream, word) = (bench.stream(StreamKind::Isolated), bench.word());
    let (again, second) = (stream.clone(), bench.append(word, 2));
    submit(&stream, bench.append(word, 1)).when(Stage::Ended, move |_| drop(submit(&again, second)));
    watch(|| word.load(SeqCst) == 12);
}

#[test]
fn a_long_chain_runs_every_launch() {
    for bench in THREAD_COUNTS.map(Bench::with_threads) {
        let (stream, words) = (bench.device.default_stream(), bench.words(8));
        (0..10_000).for_each(|_| drop(submit(&stream, bench.launch("count", [8, 1], &[address(words), 1]))));
        stream.synchronize().unwrap();
        assert!(words.iter().all(|word| word.load(SeqCst) == 10_000));
    }
}

#[test]
fn random_commands_keep_every_promised_order() {
    for (seed, threads) in (0..12).zip(THREAD_COUNTS.into_iter().cycle()) {
        let (bench, mut random) = (Bench::with_threads(threads), fastrand::Rng::with_seed(seed));
        let kinds = [StreamKind::Blocking, StreamKind::Blocking, StreamKind::NonBlocking, StreamKind::Isolated];
        let streams: Vec<_> =
            [bench.device.default_stream()].into_iter().chain(kinds.map(|kind| bench.stream(kind))).collect();
        let is_ordered = |a: usize, b: usize| a == b || (a.min(b) == 0 && a.max(b) <= 2);
        let violations = Arc::new(Mutex::new(Vec::new()));
        let mut submitted: Vec<(usize, Event)> = Vec::new();
        for number in 0..300 {
            let stream = random.usize(..streams.len());
            let awaited = random.choice(&submitted).filter(|_| random.bool()).map(|(_, event)| event);
            let earlier = submitted.iter().filter(|(other, _)| is_ordered(stream, *other)).map(|(_, event)| event);
            let (earlier, violations): (Vec<_>, _) = (earlier.chain(awaited).cloned().collect(), violations.clone());
            let check =
                move || violations.lock().unwrap().extend((!earlier.iter().all(Event::has_ended)).then_some(number));
            let command = if random.bool() { Command::Host(Box::new(check)) } else { Command::Marker };
            let event = submit_after(&streams[stream], awaited.as_slice(), command);
            match random.u32(..20) {
                0 => event.wait().unwrap(),
                1 => streams[stream].synchronize().unwrap(),
                _ => {}
            }
            submitted.push((stream, event));
        }
        bench.device.synchronize().unwrap();
        assert!(submitted.iter().all(|(_, event)| event.has_ended()));
        assert_eq!(*violations.lock().unwrap(), [0; 0], "seed {seed}");
    }
}

#[test]
fn many_host_threads_share_the_device() {
    let bench = Bench::with_threads(3);
    std::thread::scope(|scope| {
        for _ in 0..6 {
            scope.spawn(|| {
                let (stream, words) = (bench.stream(StreamKind::NonBlocking), bench.words(64 * 32));
                for round in 1..=200 {
                    submit(&stream, bench.launch("count", [64, 32], &[address(words), 1]));
                    stream.synchronize().unwrap();
                    assert!(words.iter().all(|word| word.load(SeqCst) == round));
                }
            });
        }
    });
}
