//! One launch under the checker.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::{Mutex, MutexGuard};
use warploom_runtime::{Error, Fault, FaultKind, Launch, Result, now};

use super::Checker;
use super::arguments::Arguments;
use super::kernel::Prepared;
use super::messages::Voice;
use super::order::Started;
use super::race::{Common, Format, Handovers, SitePairs};
use super::tally::Tally;
use super::worker::Worker;
use crate::{Boundary, Engine, Run, StreamRole};

/// Between two words to the sink.
const NEWS_INTERVAL: Duration = Duration::from_millis(250);
/// A launch that has done nothing but wait for this long may be waiting for the next, which then starts too.
const TURN_PATIENCE: Duration = Duration::from_millis(200);

/// What the workers of a launch share.
pub struct Session<'a> {
    pub checker: &'a Checker,
    pub command: &'a Arc<Started>,
    pub kernel: &'a Prepared,
    pub arguments: Arguments,
    pub boundary: Option<&'a Boundary>,
    pub voice: Voice<'a>,
    pub format: Format,
    pub common: Common,
    pub blocks_done: AtomicU64,
    /// Why the checker has ended the launch.
    pub verdict: OnceLock<(FaultKind, &'static str)>,
    pub tally: Mutex<Tally>,
    /// What to report if the engine finds that barriers cannot complete.
    pub if_deadlocked: Mutex<Tally>,
    last_news: AtomicU64,
}

pub fn run(
    checker: &Checker,
    command: &Arc<Started>,
    kernel: &Prepared,
    launch: &Launch,
    boundary: Option<&Boundary>,
    engine: &Engine,
) -> Result<()> {
    let _turn = take_turn(checker);
    let pairs = SitePairs::new(kernel.program.sites().end);
    let started = now();
    checker.last_progress.store(started, Ordering::Relaxed);
    let is_opencl = command.stream.role == StreamRole::Queue;
    let session = Session {
        checker,
        command,
        kernel,
        arguments: Arguments::new(checker, kernel, launch),
        boundary,
        voice: Voice { kernel, grid: launch.grid, block: launch.block, is_opencl },
        format: Format::new(pairs.end(), launch.blocks()),
        common: Common { handovers: Handovers::new(kernel.has_fences), pairs },
        blocks_done: AtomicU64::new(0),
        verdict: OnceLock::new(),
        tally: Mutex::default(),
        if_deadlocked: Mutex::default(),
        last_news: AtomicU64::new(started),
    };
    let observe = &|share: &mut crate::Share| {
        let mut worker = Worker::new(&session);
        share(&mut worker);
        worker.finish();
    };
    let outcome = engine(Run { program: &kernel.program, launch: &session.arguments.launch, observe });

    if matches!(&outcome, Err(Error::Fault(fault)) if fault.kind == FaultKind::Deadlock) {
        session.tally.lock().absorb(&mut session.if_deadlocked.lock());
    }
    session.tally.lock().send(&*checker.sink);
    if session.last_news.load(Ordering::Relaxed) != started {
        checker.sink.progress(&kernel.name, launch.blocks(), launch.blocks());
    }
    match session.verdict.get() {
        Some(&(kind, cause)) => Err(Fault { kind, kernel: kernel.name.to_string(), cause: cause.into() }.into()),
        None => outcome,
    }
}

fn take_turn(checker: &Checker) -> Option<MutexGuard<'_, ()>> {
    loop {
        let turn = checker.turn.try_lock_for(TURN_PATIENCE);
        if turn.is_some() || since(&checker.last_progress) > TURN_PATIENCE {
            return turn;
        }
    }
}

pub fn since(time: &AtomicU64) -> Duration {
    Duration::from_nanos(now().saturating_sub(time.load(Ordering::Relaxed)))
}

impl Session<'_> {
    /// A long launch may never end, so its findings go out as it runs.
    pub fn send_news(&self, tally: &mut Tally) {
        if since(&self.last_news) < NEWS_INTERVAL {
            return;
        }
        self.last_news.store(now(), Ordering::Relaxed);
        let mut all = self.tally.lock();
        all.absorb(tally);
        all.send(&*self.checker.sink);
        let done = self.blocks_done.load(Ordering::Relaxed);
        self.checker.sink.progress(&self.kernel.name, done, self.arguments.launch.blocks());
    }
}
