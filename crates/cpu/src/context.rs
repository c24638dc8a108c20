//! What a device shares with its partitions: memory, limits, kernels' output and the sticky fault.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use warploom_interp::services::{Heap, Output};
use warploom_runtime::{Error, Limit, Result, Settings, report};
use warploom_tools::{Tool, Waited};

use crate::fork::Lock;
use crate::launch::Watchdog;
use crate::memory::{Memory, Owned};
use crate::peers::Peers;

const MOST_STACK_BYTES: u64 = 512 << 10;
/// A message takes more room here, as text, than on a GPU, so the buffer is larger than the program is told.
const LEAST_OUTPUT_BYTES: u64 = 64 << 20;

pub struct Context {
    pub settings: Settings,
    pub tool: Option<Arc<dyn Tool>>,
    pub memory: Arc<Memory>,
    pub peers: Peers,
    pub watchdog: Option<&'static Watchdog>,
    has_fault: AtomicBool,
    may_have_output: AtomicBool,
    state: Lock<State>,
}

/// All that a reset restores.
struct State {
    fault: Option<Error>,
    stack_bytes: u64,
    heap_bytes: u64,
    output_bytes: u64,
    heap: Option<Arc<MappedHeap>>,
    output: Arc<Output>,
}

impl Default for State {
    fn default() -> Self {
        let output = Arc::new(Output::new(LEAST_OUTPUT_BYTES as usize));
        Self { fault: None, stack_bytes: 1024, heap_bytes: 8 << 20, output_bytes: 1 << 20, heap: None, output }
    }
}

pub struct MappedHeap {
    pub heap: Heap,
    _memory: Owned,
}

/// What a kernel can ask of the host.
pub struct Host {
    pub output: Arc<Output>,
    pub heap: Option<Arc<MappedHeap>>,
    pub stack_bytes: u64,
}

impl Context {
    pub fn new(settings: Settings, tool: Option<Arc<dyn Tool>>, peers: Peers) -> Self {
        Self {
            memory: peers.own_memory(),
            peers,
            tool,
            watchdog: settings.timeout.map(Watchdog::new),
            settings,
            has_fault: AtomicBool::new(false),
            may_have_output: AtomicBool::new(false),
            state: Lock::new(State::default()),
        }
    }

    pub fn note_wait(&self, waited: Waited) {
        self.tool.iter().for_each(|tool| tool.waited(waited));
    }

    pub fn check_fault(&self) -> Result<()> {
        let fault = self.has_fault.load(Ordering::Acquire).then(|| self.state.lock().fault.clone());
        fault.flatten().map_or(Ok(()), Err)
    }

    pub fn make_sticky(&self, fault: &Error) {
        self.state.lock().fault.get_or_insert_with(|| fault.clone());
        self.has_fault.store(true, Ordering::Release);
    }

    /// The heap is made when a kernel first needs it.
    pub fn host(&self, needs_heap: bool) -> Result<Host> {
        let mut state = self.state.lock();
        if needs_heap && state.heap.is_none() {
            let memory = Owned::new(&self.memory, state.heap_bytes)?;
            let heap = Heap::new(memory.address()..memory.address() + state.heap_bytes);
            state.heap = Some(Arc::new(MappedHeap { heap, _memory: memory }));
        }
        Ok(Host { output: state.output.clone(), heap: state.heap.clone(), stack_bytes: state.stack_bytes })
    }

    pub fn note_output(&self) {
        if self.settings.is_quiet {
            self.state.lock().output.take();
        } else {
            self.may_have_output.store(true, Ordering::Release);
        }
    }

    /// Writes through C's `stdout`, so that the text keeps its place among the program's own.
    pub fn flush_output(&self) {
        unsafe extern "C" {
            static stdout: *mut libc::FILE;
            fn flockfile(stream: *mut libc::FILE);
            fn funlockfile(stream: *mut libc::FILE);
        }
        if !self.may_have_output.load(Ordering::Acquire) {
            return;
        }
        let output = self.state.lock().output.clone();
        // SAFETY: `stdout` is C's own stream, and the text is valid for its length. The stream's lock makes a
        // second thread wait until the text that the first has taken is written.
        let lost = unsafe {
            flockfile(stdout);
            let printed = output.take();
            if !printed.text.is_empty() {
                libc::fwrite(printed.text.as_ptr().cast(), 1, printed.text.len(), stdout);
                libc::fflush(stdout);
            }
            funlockfile(stdout);
            printed.lost
        };
        if lost > 0 {
            report(format_args!("the kernels' printf buffer overflowed, and its {lost} oldest messages are lost"));
        }
    }

    pub fn limit(&self, limit: Limit) -> u64 {
        let state = self.state.lock();
        match limit {
            Limit::StackBytes => state.stack_bytes,
            Limit::HeapBytes => state.heap_bytes,
            Limit::PrintfBufferBytes => state.output_bytes,
        }
    }

    pub fn set_limit(&self, limit: Limit, value: u64) -> Result<()> {
        let mut state = self.state.lock();
        match limit {
            Limit::StackBytes if value > MOST_STACK_BYTES => {
                return Err(Error::InvalidValue(format!("a thread's stack has at most {MOST_STACK_BYTES} bytes")));
            }
            Limit::HeapBytes if state.heap.is_some() => {
                return Err(Error::InvalidValue("the heap's size is fixed once a kernel has used it".into()));
            }
            Limit::StackBytes => state.stack_bytes = value.next_multiple_of(16),
            Limit::HeapBytes => state.heap_bytes = value,
            Limit::PrintfBufferBytes => {
                state.output_bytes = value;
                state.output = Arc::new(Output::new(value.max(LEAST_OUTPUT_BYTES) as usize));
            }
        }
        Ok(())
    }

    pub fn reset(&self) {
        *self.state.lock() = State::default();
        self.has_fault.store(false, Ordering::Release);
        self.memory.clear();
    }
}
