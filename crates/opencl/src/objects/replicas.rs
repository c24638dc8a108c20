//! The copies that an object has in a context with several spaces, and which bytes of each are current.
//!
//! This is kept for ranges, so that devices can work on different sub-buffers of one buffer at the same time.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::AtomicUsize;

use parking_lot::Mutex;
use rangemap::RangeSet;
use warploom_runtime::{self as runtime, Address, Copy3d, MemoryKind};

use super::space::{LazyBlock, Space};
use crate::error::Result;

/// What a command does with a range.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Access {
    Read,
    /// It may read, and may write some of the bytes.
    Modify,
    /// The old contents do not matter.
    Overwrite,
}

pub struct Replicas {
    size: u64,
    /// One for each space.
    replicas: Vec<Replica>,
    /// For each replica. Bytes that none has were never written. The lock is held while bytes move.
    current: Mutex<Vec<RangeSet<u64>>>,
    /// How many commands are going to [`claim`](Self::claim) a range when their turn comes.
    pub claims_to_come: AtomicUsize,
}

struct Replica {
    space: Arc<Space>,
    /// The program's own memory, which takes the block's place.
    lent: Option<Address>,
    block: LazyBlock,
}

impl Replicas {
    /// Allocates nothing yet. `lent` holds the first contents, and serves the host's space.
    pub fn new(spaces: &[Arc<Space>], size: u64, lent: Option<Address>) -> Self {
        let replica = |space: &Arc<Space>| Replica {
            space: space.clone(),
            lent: lent.filter(|_| space.is_host),
            block: LazyBlock::default(),
        };
        let replicas = Vec::from_iter(spaces.iter().map(replica));
        let current = replicas.iter().map(|replica| RangeSet::from_iter(replica.lent.map(|_| 0..size))).collect();
        Self { size, replicas, current: Mutex::new(current), claims_to_come: AtomicUsize::new(0) }
    }

    pub fn address_in(&self, space: usize) -> Result<Address> {
        let Replica { space, lent, block } = &self.replicas[space];
        lent.map_or_else(|| block.address(|| space.allocate(MemoryKind::Device, self.size)), Ok)
    }

    /// Whether a [`claim`](Self::claim) would move nothing.
    pub fn is_ready(&self, space: usize, bytes: &Range<u64>, access: Access) -> bool {
        access == Access::Overwrite || next_missing(&self.current.lock(), space, bytes).is_none()
    }

    /// Brings `bytes`, which are not empty, up to date in `space`. Unless they are only read, they are then out of
    /// date in every other.
    pub fn claim(&self, space: usize, bytes: &Range<u64>, access: Access) -> runtime::Result<()> {
        let mut current = self.current.lock();
        while let Some((source, part)) = next_missing(&current, space, bytes).filter(|_| access != Access::Overwrite) {
            self.copy(space, source, &part)?;
            current[space].insert(part);
        }
        if access != Access::Read {
            current.iter_mut().for_each(|ranges| ranges.remove(bytes.clone()));
            current[space].insert(bytes.clone());
        }
        Ok(())
    }

    fn copy(&self, target: usize, source: usize, bytes: &Range<u64>) -> runtime::Result<()> {
        let start = |space| self.address_in(space).map(|at| at + bytes.start).map_err(|_| runtime::Error::OutOfMemory);
        let copy = Copy3d::linear(start(target)?, start(source)?, bytes.end - bytes.start);
        let carrier = if self.replicas[target].space.is_host { source } else { target };
        // SAFETY: each replica has all of the object's bytes, and they are apart.
        unsafe { self.replicas[carrier].space.copy_now(copy) }
    }
}

/// A part of `bytes` that `space` lacks, and a space that has it.
fn next_missing(current: &[RangeSet<u64>], space: usize, bytes: &Range<u64>) -> Option<(usize, Range<u64>)> {
    current[space].gaps(bytes).find_map(|gap| {
        current.iter().enumerate().find_map(|(source, ranges)| {
            let found = ranges.overlapping(&gap).next()?;
            Some((source, found.start.max(gap.start)..found.end.min(gap.end)))
        })
    })
}
