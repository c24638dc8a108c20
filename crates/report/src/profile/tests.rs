use super::*;

fn launch(time: u64) -> Record {
    let shape = Shape { grid: [1; 3], block: [1024, 1, 1], registers_per_thread: 200, ..Shape::default() };
    let counters = Counters { instructions: 4, active_lanes: 128, ..Counters::default() };
    let lines = vec![(Some(Place { file: "a.cu".into(), line: 3 }), counters), (None, counters)];
    let measurement = Some(Measurement { shape, coverage: Coverage::Whole, lines, examples: Vec::new() });
    Record {
        stream: "default stream".into(),
        time: [time, time + 5],
        work: Work::Launch { kernel: "step".into(), measurement },
    }
}

fn report_of(launches: u64, registers: Option<u32>) -> Report {
    let mut report = Report::new(Options::default(), registers);
    (0..launches).for_each(|index| report.add(Process::default(), launch(10 * index), &mut Sources::default()));
    report
}

#[test]
fn very_many_launches_give_one_row_and_a_small_page() {
    let (report, mut sources) = (report_of(100_000, None), Sources::default());
    assert_eq!(
        report.text(&mut sources, false).lines().nth(1),
        Some("step      100000  200k   100%  50% (64 registers)")
    );
    assert!(report.html(&mut sources).len() < 300_000);
}

#[test]
fn an_estimate_is_cut_to_fit_the_block_and_the_users_count_is_not() {
    let registers = [None, Some(200)].map(|given| report_of(1, given).kernels[0].shape.registers_per_thread);
    assert_eq!(registers, [64, 200]);
}

#[test]
fn a_kernel_that_gets_worse_under_a_new_name_is_a_regression() {
    let old = report_of(2, None).json(0).replace("step", "old_name");
    let baseline = Baseline::parse(old.as_bytes(), &Options::default()).unwrap();
    let verdicts = [2, 3].map(|launches| report_of(launches, None).compare(&baseline, Some(10.0)).has_regression);
    assert_eq!(verdicts, [false, true]);
}
