//! Puts off noting the reads of shared memory.
//!
//! Between two barriers a kernel mostly either fills its tiles or reads them. While nothing has been written since the
//! last barrier, a read cannot race, and it only matters if a write comes before the next.

use warploom_interp::{LANES, Step, WarpAccess, lanes_of};

use super::polls::Role;
use super::race::{Memory, Referee, Use};
use super::worker::Worker;

const MOST_READS: usize = 2048;

#[derive(Default)]
pub struct Deferred {
    reads: Vec<Read>,
    /// Since the last barrier that ordered shared memory.
    has_written: bool,
}

struct Read {
    step: Step,
    /// Indices into the block's shadows.
    array: usize,
    page: usize,
    bytes: u32,
    addresses: [u32; LANES],
}

impl Deferred {
    /// Nothing that has happened can race any more.
    pub fn clear(&mut self) {
        self.reads.clear();
        self.has_written = false;
    }
}

impl Worker<'_> {
    /// Takes a read of one page over, if it can. Otherwise all earlier ones are noted, and so should this one be.
    #[inline(always)]
    pub fn defer(&mut self, access: &WarpAccess, step: Step, array: usize, page: usize) -> bool {
        let is_plain_read =
            self.usage(access, Memory::Shared) == Some(Use::Read) && self.session.kernel.role(step.site) == Role::Plain;
        let deferred = &mut self.block.deferred;
        if !is_plain_read || deferred.has_written || deferred.reads.len() == MOST_READS {
            deferred.has_written |= !is_plain_read;
            self.catch_up();
            return false;
        }
        let addresses = std::array::from_fn(|lane| access.addresses[lane] as u32);
        deferred.reads.push(Read { step, array, page, bytes: access.bytes, addresses });
        true
    }

    /// Must come before the block's clocks change.
    #[inline]
    pub fn catch_up(&mut self) {
        let (block, common) = (&mut self.block, &self.session.common);
        for Read { step, array, page, bytes, addresses } in block.deferred.reads.drain(..) {
            let mut referee = Referee::new(&block.clocks, common, &mut block.repeats, step, Memory::Shared, Use::Read);
            let addresses = lanes_of(step.lanes).map(|lane| (lane, addresses[lane].into()));
            referee.read_all(&mut block.shared[array][page], addresses, bytes.into(), |_, _| {});
        }
    }
}
