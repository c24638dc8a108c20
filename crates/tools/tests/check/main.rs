//! Plants faults in correct kernels, and compares the checker with a reference that is slow and plainly right.

mod generate;
mod kernel;
mod reference;

use std::collections::BTreeSet;
use std::sync::{Arc, Mutex};

use warploom_report::{Finding, Kind};
use warploom_runtime::{Command, Device, Fill3d, Launch, MemoryKind, ModuleSource, Settings};
use warploom_tools::{Checker, Sink};

use kernel::Kernel;

/// A kind, with the higher and the lower of its lines.
type Fault = (Kind, u32, u32);

#[derive(Clone, Default)]
struct Found(Arc<Mutex<BTreeSet<Fault>>>);

impl Sink for Found {
    fn finding(&self, Finding { kind, at, other, .. }: Finding) {
        let line = at.place.unwrap().line;
        let other = other.map_or(line, |other| other.place.unwrap().line);
        self.0.lock().unwrap().insert((kind, line.max(other), line.min(other)));
    }
}

struct Bench {
    device: Arc<dyn Device>,
    found: Found,
}

impl Bench {
    fn new() -> Bench {
        let (found, settings) = (Found::default(), Settings { threads: Some(2), ..Settings::default() });
        let checker = Checker::new(Box::new(found.clone()));
        Bench { device: warploom_cpu::devices_under(&settings, Some(checker)).unwrap().remove(0), found }
    }

    fn check(&self, kernel: &Kernel) -> BTreeSet<Fault> {
        let (device, stream) = (&self.device, self.device.default_stream());
        let module = device.load_module(ModuleSource::new(kernel.to_ptx())).unwrap();
        let sizes = Vec::from_iter(kernel.global_arrays().map(|array| array.bytes).chain([kernel.output_bytes()]));
        let buffers =
            Vec::from_iter(sizes.iter().map(|&size| device.allocate(MemoryKind::Device, size.into()).unwrap()));
        let filled = kernel.global_arrays().zip(&buffers).filter(|(array, _)| array.is_filled);
        let fills = filled.map(|(array, &buffer)| Command::Fill(Fill3d::linear(buffer, array.bytes.into(), vec![0])));
        let launch = Command::Launch(Launch {
            kernel: module.kernel("planted").unwrap(),
            grid: [kernel.blocks, 1, 1],
            block: [kernel.threads, 1, 1],
            dynamic_shared_bytes: 0,
            parameters: buffers.iter().flat_map(|buffer| buffer.to_le_bytes()).collect(),
            environment: [0; 8],
            bindings: Vec::new(),
        });
        // SAFETY: the buffers outlive the wait below.
        fills.chain([launch]).for_each(|command| unsafe { stream.submit(command.into()) }.unwrap());
        stream.synchronize().unwrap();
        buffers.into_iter().for_each(|buffer| device.free(buffer).unwrap());
        std::mem::take(&mut self.found.0.lock().unwrap())
    }
}

fn of_kind(faults: &BTreeSet<Fault>, kind: Kind) -> BTreeSet<Fault> {
    faults.iter().copied().filter(|fault| fault.0 == kind).collect()
}

#[test]
fn correct_kernels_give_no_finding() {
    let bench = Bench::new();
    for seed in 0..150 {
        let kernel = generate::correct(&mut fastrand::Rng::with_seed(seed));
        assert_eq!(reference::faults(&kernel), BTreeSet::new(), "the generator is wrong for seed {seed}");
        assert_eq!(bench.check(&kernel), BTreeSet::new(), "seed {seed}:\n{kernel:#?}");
    }
}

#[test]
fn planted_faults_are_found() {
    let (bench, mut seen) = (Bench::new(), Vec::new());
    for seed in 0..600 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut kernel = generate::correct(&mut random);
        generate::plant_fault(&mut kernel, &mut random);
        let (expected, found) = (reference::faults(&kernel), bench.check(&kernel));
        let context = format!("seed {seed}: expected {expected:?}, found {found:?} in\n{kernel:#?}");
        let [expected_races, races] = [&expected, &found].map(|faults| of_kind(faults, Kind::Race));

        assert_eq!(of_kind(&found, Kind::OutOfBounds), of_kind(&expected, Kind::OutOfBounds), "{context}");
        // A word remembers two accesses, so of several races for it, some may go unnamed.
        assert!(races.is_subset(&expected_races) && races.is_empty() == expected_races.is_empty(), "{context}");
        // After a race, it depends on the schedule whether a read comes too early.
        if races.is_empty() {
            assert_eq!(found, expected, "{context}");
        }
        seen.extend(BTreeSet::from_iter(expected.iter().map(|fault| fault.0)));
    }
    for kind in [Kind::OutOfBounds, Kind::Race, Kind::Uninitialized] {
        assert!(seen.iter().filter(|&&seen| seen == kind).count() >= 30, "too few kernels have {kind:?}");
    }
}
