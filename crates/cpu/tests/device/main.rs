//! The CPU device, through the runtime's traits.

mod faults;
mod kernels;
mod memory;
mod ordering;
mod process;
mod transfers;

use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use warploom_runtime::settings::Engine;
use warploom_runtime::*;

const PTX: &str = include_str!("kernels.ptx");
const ENGINES: [Option<Engine>; 3] = [None, Some(Engine::Interpreter), Some(Engine::Compiled)];

struct Bench {
    device: Arc<dyn Device>,
    module: Arc<dyn Module>,
}

impl Bench {
    fn new(settings: Settings) -> Self {
        let device = warploom_cpu::devices(&settings).unwrap().remove(0);
        Self { module: device.load_module(ModuleSource::new(PTX)).unwrap(), device }
    }

    fn with_threads(threads: u32) -> Self {
        Self::new(Settings { threads: Some(threads), ..Settings::default() })
    }

    fn with_engine(engine: Option<Engine>) -> Self {
        Self::new(Settings { engine, threads: Some(2), ..Settings::default() })
    }

    fn stream(&self, kind: StreamKind) -> Arc<dyn Stream> {
        self.device.create_stream(kind).unwrap()
    }

    /// Zeroed words of device memory, which are never freed.
    fn words(&self, count: usize) -> &'static [AtomicU64] {
        let words = self.device.allocate(MemoryKind::Managed, count as u64 * 8).unwrap() as *mut AtomicU64;
        // SAFETY: the allocation is new, and has this size.
        unsafe {
            words.write_bytes(0, count);
            std::slice::from_raw_parts(words, count)
        }
    }

    fn word(&self) -> &'static AtomicU64 {
        &self.words(1)[0]
    }

    fn launch(&self, kernel: &str, [blocks, threads]: [u32; 2], arguments: &[u64]) -> Command {
        Command::Launch(Launch {
            kernel: self.module.kernel(kernel).unwrap(),
            grid: [blocks, 1, 1],
            block: [threads, 1, 1],
            dynamic_shared_bytes: 0,
            parameters: arguments.iter().flat_map(|argument| argument.to_le_bytes()).collect(),
            environment: [0; 8],
            bindings: Vec::new(),
        })
    }

    /// Makes `word` ten times as much, plus `digit`.
    fn append(&self, word: &AtomicU64, digit: u64) -> Command {
        self.launch("append", [1, 1], &[address(word), digit])
    }

    /// Runs the command in a stream of its own, where a fault is not sticky.
    fn run(&self, command: Command) -> Result<()> {
        submit(&self.stream(StreamKind::Isolated), command).wait()
    }
}

fn address<T: ?Sized>(place: &T) -> Address {
    std::ptr::from_ref(place).cast::<u8>() as Address
}

fn submit(stream: &Arc<dyn Stream>, command: Command) -> Event {
    submit_after(stream, &[], command)
}

fn submit_after(stream: &Arc<dyn Stream>, after: &[&Event], command: Command) -> Event {
    let event = Event::new();
    let after = after.iter().copied().cloned().collect();
    // SAFETY: the tests wait for their commands before they free any memory, and the device catches wild accesses.
    unsafe { stream.submit(Submission { after, event: Some(event.clone()), ..command.into() }) }.unwrap();
    event
}
