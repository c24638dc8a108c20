//! Notes what the device does, on the way to the tool that checks kernels.

use std::sync::Arc;

use warploom_report::check::Record;
use warploom_runtime::{Address, Allocation, Command, Launch, Result, Submission};

use super::Host;
use super::stack::Trace;
use crate::{Boundary, Code, Engine, StreamName, Tool, Waited, Watch};

pub(super) struct Follower {
    pub host: &'static Host,
    pub kernels: Arc<dyn Tool>,
}

#[deny(clippy::missing_trait_methods)]
impl Tool for Follower {
    fn finds_faults(&self) -> bool {
        self.kernels.finds_faults()
    }

    fn allocated(&self, allocation: Allocation) {
        let trace = Trace::of_call();
        self.host.state.lock().ledger.add(allocation, trace);
        self.kernels.allocated(allocation);
    }

    fn freed(&self, address: Address) {
        let (trace, mut state) = (Trace::of_call(), self.host.state.lock());
        state.fence.remove(address);
        state.ledger.free(address, trace);
        drop(state);
        self.kernels.freed(address);
    }

    fn variable_placed(&self, name: &str, address: Address, bytes: u64) {
        self.kernels.variable_placed(name, address, bytes);
    }

    fn submitted(self: Arc<Self>, stream: StreamName, submission: &Submission) -> Box<dyn Watch> {
        let launched = if let Command::Launch(_) = submission.command { Trace::of_call() } else { Trace::default() };
        let kernels = self.kernels.clone().submitted(stream, submission);
        self.host.state.lock().pending += 1;
        Box::new(Followed { kernels, launched, turn: Turn { host: self.host, has_started: false } })
    }

    fn waited(&self, waited: Waited) {
        self.kernels.waited(waited);
    }
}

struct Followed {
    kernels: Box<dyn Watch>,
    launched: Trace,
    /// Dropped last, so that memory is open as long as the other tool may look at it.
    turn: Turn,
}

/// A command's time among the pending ones.
struct Turn {
    host: &'static Host,
    has_started: bool,
}

#[deny(clippy::missing_trait_methods)]
impl Watch for Followed {
    fn confine(&mut self, boundary: Boundary) {
        self.kernels.confine(boundary);
    }

    fn start(&mut self, command: &Command) {
        let mut state = self.turn.host.state.lock();
        self.turn.has_started = true;
        state.running += 1;
        state.fence.open();
        drop(state);
        self.kernels.start(command);
    }

    fn sample(&self) -> Option<u64> {
        self.kernels.sample()
    }

    fn launch(&mut self, code: Code, launch: &Launch, engine: &Engine) -> Option<Result<()>> {
        let host = self.turn.host;
        if host.state.lock().launches.insert(code.name.clone(), std::mem::take(&mut self.launched)).is_none() {
            host.channel.send(&Record::Kernel(code.name.to_string()));
        }
        let outcome = self.kernels.launch(code, launch, engine);
        // A launch that failed has not come to its last block.
        host.channel.progress(code.name, 0, 0);
        outcome
    }
}

impl Drop for Turn {
    fn drop(&mut self) {
        let mut state = self.host.state.lock();
        state.running -= usize::from(self.has_started);
        state.pending -= 1;
        if state.pending == 0 {
            state.fence.close();
        }
        self.host.command_ended.notify_all();
    }
}
