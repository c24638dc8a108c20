//! The checker of kernels.
//!
//! [`Checker`] follows allocations and commands. Each launch is a `session`, in which every host thread has a `worker`
//! as its observer. A worker finds the array that an access is meant for (`bounds`), and then compares the access with
//! that array's `shadow` (`history`). `race` knows the order within a launch, and `order` that among commands. What is
//! wrong goes into a `tally`, in the words of `messages`.

mod arguments;
mod bounds;
mod deferred;
mod history;
mod kernel;
mod messages;
mod order;
mod polls;
mod race;
mod session;
mod shadow;
mod store;
mod tally;
mod transfer;
mod worker;

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::AtomicU64;

use parking_lot::{Mutex, RwLock};
use warploom_report::Finding;
use warploom_runtime::{Address, Allocation, Command, Launch, MemoryKind, Result, Submission};

use crate::{Boundary, Code, Engine, StreamName, Tool, Waited, Watch};
use kernel::Prepared;
use order::{Order, Started, Ticket, Work};
use shadow::object::{Array, Home, Object};
use shadow::table::Table;

/// Where the checker's results go.
#[allow(unused_variables)]
pub trait Sink: Send + Sync {
    /// A cause may come several times, each with a part of its count.
    fn finding(&self, finding: Finding);

    /// Whether to check the kernel of this name.
    fn checks(&self, kernel: &str) -> bool {
        true
    }

    /// Comes several times a second during a long launch, and then at its end.
    fn progress(&self, kernel: &str, done: u64, blocks: u64) {}
}

pub struct Checker {
    sink: Box<dyn Sink>,
    table: RwLock<Table>,
    /// The size of each of the device's allocations, which may hold several objects.
    allocations: Mutex<BTreeMap<Address, u64>>,
    order: Arc<Order>,
    /// Held by the launch that runs, since a shadow has room for the accesses of one.
    turn: Mutex<()>,
    /// When a kernel last did anything but wait, on the runtime's clock.
    last_progress: AtomicU64,
}

impl Checker {
    pub fn new(sink: Box<dyn Sink>) -> Arc<Checker> {
        let (table, allocations, order, turn, last_progress) = Default::default();
        Arc::new(Checker { sink, table, allocations, order, turn, last_progress })
    }
}

impl Tool for Checker {
    fn finds_faults(&self) -> bool {
        true
    }

    fn allocated(&self, Allocation { address, size, kind }: Allocation) {
        let array = |home| Array::new(address, size, home, None);
        let object = match kind {
            // SAFETY: the memory is new.
            MemoryKind::Device => unsafe { Object::undefined(array(Home::Device)) },
            // SAFETY: as above.
            MemoryKind::Managed => unsafe { Object::undefined(array(Home::Managed)) },
            MemoryKind::Pinned => Object::defined(array(Home::Pinned)),
            MemoryKind::Registered => Object::defined(array(Home::Host)),
            MemoryKind::Variable => Object::defined(array(Home::Variable)),
        };
        self.allocations.lock().insert(address, size);
        self.table.write().insert(object);
    }

    fn freed(&self, address: Address) {
        let size = self.allocations.lock().remove(&address).unwrap_or(0);
        self.table.write().free(address..address + size);
    }

    fn variable_placed(&self, name: &str, address: Address, bytes: u64) {
        let is_on_device =
            self.allocations.lock().range(..=address).next_back().is_some_and(|(start, size)| address - start < *size);
        let home = if is_on_device { Home::Variable } else { Home::Host };
        let array = Array::new(address, bytes.max(1), home, Some(&kernel::source_name(name)));
        self.table.write().insert(Object::defined(array));
    }

    fn submitted(self: Arc<Self>, stream: StreamName, submission: &Submission) -> Box<dyn Watch> {
        Box::new(Followed {
            ticket: self.order.submit(stream, submission),
            checker: self,
            started: None,
            boundary: None,
        })
    }

    fn waited(&self, waited: Waited) {
        self.order.waited(waited);
    }
}

struct Followed {
    checker: Arc<Checker>,
    ticket: Ticket,
    started: Option<Arc<Started>>,
    boundary: Option<Boundary>,
}

impl Watch for Followed {
    fn confine(&mut self, boundary: Boundary) {
        self.boundary = Some(boundary);
    }

    fn start(&mut self, command: &Command) {
        let started = self.started.insert(self.ticket.start());
        match command {
            Command::Copy(copy) => transfer::copy(&self.checker, started, copy),
            Command::Fill(fill) => transfer::fill(&self.checker, started, fill),
            Command::Compute(work) => transfer::compute(&self.checker, started, &**work),
            Command::Host(_) => self.checker.order.reveal(started),
            _ => {}
        }
    }

    fn launch(&mut self, code: Code, launch: &Launch, engine: &Engine) -> Option<Result<()>> {
        let started = self.started.as_ref().filter(|_| self.checker.sink.checks(code.name))?;
        let prepared = code.prepared.get_or_init(|| Box::new(Arc::new(Prepared::new(code))));
        let prepared: &Arc<Prepared> = prepared.downcast_ref().expect("a process has one tool");
        started.work.get_or_init(|| Work::Launch(prepared.clone()));
        Some(session::run(&self.checker, started, prepared, launch, self.boundary.as_ref(), engine))
    }
}
