//! Which bytes of a page recent commands have touched. Commands of two streams race where these overlap.

use std::sync::Arc;

use warploom_ir::Location;

use super::byte_set::ByteSet;
use crate::check::order::Started;
use crate::check::race::Use;

/// Beyond this, a page forgets earlier commands, and then the lines of the present one.
const MOST_FOOTPRINTS: usize = 6;

pub struct Footprint {
    pub command: Arc<Started>,
    pub location: Location,
    pub usage: Use,
    pub bytes: ByteSet,
}

#[derive(Default)]
pub struct Footprints {
    all: Vec<Footprint>,
    /// The number of the command that came last, and whether any footprint is unordered with it.
    visitor: u64,
    has_rivals: bool,
}

impl Footprints {
    /// Those that an access by this command must not overlap.
    pub fn rivals<'a>(&'a mut self, command: &'a Started, usage: Use) -> impl Iterator<Item = &'a Footprint> {
        if std::mem::replace(&mut self.visitor, command.number) != command.number {
            self.all.retain(|earlier| !command.known_to_host.covers(&earlier.command));
            self.has_rivals = self.all.iter().any(|earlier| !command.clock.covers(&earlier.command));
        }
        let candidates = if self.has_rivals { &self.all[..] } else { &[] };
        candidates
            .iter()
            .filter(move |other| other.usage.conflicts_with(usage) && !command.clock.covers(&other.command))
    }

    /// Where the command notes what it touches.
    pub fn own(&mut self, command: &Arc<Started>, location: Location, usage: Use) -> &mut ByteSet {
        let is_own = |footprint: &Footprint| Arc::ptr_eq(&footprint.command, command);
        let is_alike = |footprint: &Footprint| is_own(footprint) && footprint.usage == usage;
        let mut found = self.all.iter().position(|footprint| is_alike(footprint) && footprint.location == location);
        if found.is_none() && self.all.len() >= MOST_FOOTPRINTS {
            let others = (0..self.all.len()).filter(|&index| !is_own(&self.all[index]));
            match others.min_by_key(|&index| self.all[index].usage != Use::Read) {
                Some(oldest) => drop(self.all.remove(oldest)),
                None => found = self.all.iter().position(is_alike),
            }
        }
        let index = found.unwrap_or_else(|| {
            self.all.push(Footprint { command: command.clone(), location, usage, bytes: ByteSet::default() });
            self.all.len() - 1
        });
        &mut self.all[index].bytes
    }
}
