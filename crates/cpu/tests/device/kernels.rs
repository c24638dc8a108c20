use std::sync::atomic::Ordering::SeqCst;

use super::*;

#[test]
fn every_thread_runs_once_wherever_the_engines_change_over() {
    // The interpreter finishes the first, and gives up before, between and within the blocks of the others.
    let cases = [([3, 33], 5), ([20_000, 64], 1), ([400, 32], 150), ([1, 1], 3_000_000), ([2, 64], 100_000)];
    for (shape @ [blocks, threads], rounds) in cases {
        let bench = Bench::with_threads(2);
        // Another text misses the disk cache.
        let ptx = format!("{PTX}// {:?}", std::time::SystemTime::now());
        let bench = Bench { module: bench.device.load_module(ModuleSource::new(ptx)).unwrap(), ..bench };
        let words = bench.words((blocks * threads) as usize);
        bench.run(bench.launch("count", shape, &[address(words), rounds])).unwrap();
        assert!(words.iter().all(|word| word.load(SeqCst) == rounds), "{shape:?}");
    }
}

#[test]
fn any_number_of_block_shapes_runs() {
    let bench = Bench::with_engine(Some(Engine::Compiled));
    let words = bench.words(80);
    for threads in 1..=40 {
        bench.run(bench.launch("count", [2, threads], &[address(words), 1])).unwrap();
    }
    assert!(words.iter().zip(0..).all(|(word, index)| word.load(SeqCst) == 40 - index / 2));
}

#[test]
fn a_block_can_wait_for_an_earlier_one() {
    for bench in ENGINES.map(Bench::with_engine) {
        let turn = bench.word();
        bench.run(bench.launch("relay", [200, 1], &[address(turn)])).unwrap();
        assert_eq!(turn.load(SeqCst), 200);
    }
}

#[test]
fn variables_get_their_initial_values_or_the_given_storage() {
    for mut bench in ENGINES.map(Bench::with_engine) {
        let out = bench.word();
        let read = |bench: &Bench| {
            bench.run(bench.launch("read_variables", [1, 1], &[address(out)])).map(|()| out.load(SeqCst))
        };
        assert_eq!(read(&bench), Ok(20 * 3 + 5));
        let numbers = bench.module.variable("numbers").unwrap();
        // SAFETY: the module keeps its variables.
        assert_eq!(unsafe { *(numbers.address as *const [u32; 4]) }, [10, 20, 0, 0]);
        assert_eq!(bench.device.free(numbers.address), Err(Error::NotAllocated(numbers.address)));

        let storage = 1000_u32;
        let source = ModuleSource { storage: vec![("managed".into(), address(&storage))], ..ModuleSource::new(PTX) };
        bench.module = bench.device.load_module(source).unwrap();
        assert_eq!(read(&bench), Ok(20 * 3 + 1000));
        assert_eq!(bench.device.allocation_at(numbers.address), None);
    }
}

#[test]
fn the_heap_has_the_size_that_was_set() {
    for bench in ENGINES.map(Bench::with_engine) {
        let out = bench.word();
        let allocate =
            |size| bench.run(bench.launch("allocate", [1, 1], &[address(out), size])).map(|()| out.load(SeqCst));
        bench.device.set_limit(Limit::HeapBytes, 1 << 20).unwrap();
        assert_eq!(allocate(2 << 20), Ok(0));
        assert!(bench.device.allocation_at(allocate(1000).unwrap()).is_some());
        assert!(bench.device.set_limit(Limit::HeapBytes, 4 << 20).is_err());
    }
}

#[test]
fn the_hosts_floating_point_mode_neither_matters_nor_changes() {
    const FLUSHING: u32 = 0x9fc0;
    const MODE_BITS: u32 = 0xffc0;
    fn exchange_mode(new: u32) -> u32 {
        let mut old = 0_u32;
        // SAFETY: the test does no floating-point arithmetic of its own meanwhile.
        unsafe { std::arch::asm!("stmxcsr [{}]", "ldmxcsr [{}]", in(reg) &mut old, in(reg) &new) };
        old
    }
    for bench in ENGINES.map(Bench::with_engine) {
        let out = bench.word();
        let before = exchange_mode(FLUSHING);
        let outcome = bench.run(bench.launch("halve", [1, 1], &[address(out), 0x0080_0000]));
        assert_eq!(exchange_mode(before) & MODE_BITS, FLUSHING);
        assert_eq!((outcome, out.load(SeqCst)), (Ok(()), 0x0040_0000));
    }
}

#[test]
fn what_cannot_load_or_launch_is_refused() {
    let bench = Bench::with_threads(1);
    assert!(matches!(bench.device.load_module(ModuleSource::new(".version 8.0\n?")), Err(Error::InvalidModule(_))));
    assert_eq!(bench.module.kernel("descend").err(), Some(Error::NotFound("descend".into())));
    for (shape, arguments) in [([0, 1], &[0, 0][..]), ([1, 1025], &[0, 0]), ([1, 1], &[0])] {
        // SAFETY: the launch does not start.
        let outcome = unsafe { bench.device.default_stream().submit(bench.launch("append", shape, arguments).into()) };
        assert!(matches!(outcome, Err(Error::InvalidLaunch(_))), "{outcome:?}");
    }
}

#[test]
fn partitions_share_memory_and_kernels() {
    let bench = Bench::with_threads(3);
    assert!(bench.device.partition(&[2, 2]).is_err());
    let words = bench.words(100);
    for (part, units) in bench.device.partition(&[2, 1]).unwrap().into_iter().zip([2, 1]) {
        assert_eq!(part.info().compute_units, units);
        submit(&part.default_stream(), bench.launch("count", [100, 1], &[address(words), 1]));
        part.synchronize().unwrap();
    }
    assert!(words.iter().all(|word| word.load(SeqCst) == 2));
}
