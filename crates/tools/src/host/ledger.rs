//! Where the program made and freed each allocation.

use std::collections::{BTreeMap, VecDeque};

use warploom_report::check::Stack;
use warploom_runtime::{Address, Allocation, MemoryKind};

use super::stack::Trace;

/// So many freed allocations are remembered.
const MOST_FREED: usize = 16_384;

pub struct Life {
    pub allocation: Allocation,
    pub made: Trace,
    pub freed: Option<Trace>,
}

impl Life {
    /// Labels for a finding about this allocation.
    pub fn history(&self) -> Vec<(String, Stack)> {
        let verb = if self.allocation.kind == MemoryKind::Registered { "registered" } else { "allocated" };
        let made =
            (format!("{} {verb} here", warploom_report::counted(self.allocation.size, "byte")), self.made.stack());
        [made].into_iter().chain(self.freed.iter().map(|trace| ("freed here".into(), trace.stack()))).collect()
    }
}

#[derive(Default)]
pub struct Ledger {
    lives: BTreeMap<Address, Life>,
    /// Oldest first.
    freed: VecDeque<Address>,
    live_count: usize,
}

impl Ledger {
    pub fn add(&mut self, allocation: Allocation, made: Trace) {
        self.lives.extract_if(allocation.address..allocation.end(), |_, life| life.freed.is_some()).for_each(drop);
        self.lives.insert(allocation.address, Life { allocation, made, freed: None });
        self.live_count += 1;
    }

    pub fn free(&mut self, address: Address, trace: Trace) {
        let Some(life) = self.lives.get_mut(&address).filter(|life| life.freed.is_none()) else { return };
        life.freed = Some(trace);
        self.live_count -= 1;
        self.freed.push_back(address);
        if self.freed.len() > MOST_FREED
            && let Some(oldest) = self.freed.pop_front()
        {
            self.lives.extract_if(oldest..=oldest, |_, life| life.freed.is_some()).for_each(drop);
        }
    }

    /// The allocation, live or freed, that holds or last held the byte at `address`.
    pub fn around(&self, address: Address) -> Option<&Life> {
        self.lives.range(..=address).next_back().map(|(_, life)| life).filter(|life| life.allocation.covers(address, 1))
    }

    /// The sizes of the live allocations of device memory, by where they were made.
    pub fn leaks(&self) -> BTreeMap<&Trace, Vec<u64>> {
        let mut leaks = BTreeMap::<_, Vec<_>>::new();
        for Life { allocation, made, .. } in self.lives.values().filter(|life| life.freed.is_none()) {
            if matches!(allocation.kind, MemoryKind::Device | MemoryKind::Managed) {
                leaks.entry(made).or_default().push(allocation.size);
            }
        }
        leaks
    }

    pub fn live_count(&self) -> usize {
        self.live_count
    }
}
