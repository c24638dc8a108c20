//! Counts faults by their cause, and keeps one example of each.

use rustc_hash::FxHashMap;
use warploom_ir::Location;
use warploom_report::{Finding, Kind};

use super::Sink;

pub type Cause = (Kind, Location, Option<Location>);

/// The linear index of a block, and a rank in it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Thread {
    pub block: u64,
    pub rank: u32,
}

#[derive(Default)]
pub struct Tally(FxHashMap<Cause, (Thread, Finding)>);

impl Tally {
    /// The lowest thread gives the example, which is then the same from run to run.
    pub fn add(&mut self, cause: Cause, thread: Thread, count: u64, describe: impl FnOnce() -> Finding) {
        match self.0.get_mut(&cause) {
            Some((example, finding)) if *example <= thread => finding.count += count,
            known => {
                let count = count + known.map_or(0, |(_, finding)| finding.count);
                self.0.insert(cause, (thread, Finding { count, ..describe() }));
            }
        }
    }

    pub fn absorb(&mut self, other: &mut Tally) {
        other.0.drain().for_each(|(cause, (thread, finding))| self.add(cause, thread, finding.count, || finding));
    }

    pub fn send(&mut self, sink: &dyn Sink) {
        let mut all = Vec::from_iter(self.0.drain());
        all.sort_unstable_by_key(|&(cause, _)| cause);
        all.into_iter().for_each(|(_, (_, finding))| sink.finding(finding));
    }
}
