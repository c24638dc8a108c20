//! What copies, fills and calls of libraries mean for the shadow.

use std::ops::Range;
use std::sync::Arc;

use warploom_ir::Location;
use warploom_report::Kind;
use warploom_runtime::{Area, Computation, Copy3d, Fill3d, Pitched};

use super::order::{Started, Work};
use super::race::Use;
use super::shadow::byte_set::{PAGE_BYTES, pieces};
use super::shadow::object::{Object, Page};
use super::tally::{Tally, Thread};
use super::{Checker, messages};

pub fn copy(checker: &Checker, command: &Arc<Started>, &Copy3d { to, from, extent }: &Copy3d) {
    command.work.get_or_init(|| Work::Copy);
    let mut transfer = Transfer { command, tally: Tally::default() };
    let [source, target] = [from, to].map(|place| checker.table.read().holding(place.address).cloned());
    for (read, written) in rows(from, extent).zip(rows(to, extent)) {
        let mut undefined: Vec<Range<u64>> = Vec::new();
        transfer.touch(source.as_deref(), read.clone(), Use::Read, |page, piece| {
            let runs = target.iter().flat_map(|_| page.shadow.undefined.runs(piece.clone()));
            for run in runs.map(|run| run.start - read.start + written.start..run.end - read.start + written.start) {
                match undefined.last_mut().filter(|last| last.end == run.start) {
                    Some(last) => last.end = run.end,
                    None => undefined.push(run),
                }
            }
        });
        transfer.define(target.as_deref(), written);
        for run in undefined {
            transfer.touch(target.as_deref(), run, Use::Write, |page, piece| page.shadow.undefined.fill(piece, true));
        }
    }
    transfer.tally.send(&*checker.sink);
}

pub fn fill(checker: &Checker, command: &Arc<Started>, fill: &Fill3d) {
    command.work.get_or_init(|| Work::Fill);
    let mut transfer = Transfer { command, tally: Tally::default() };
    let target = checker.table.read().holding(fill.to.address).cloned();
    rows(fill.to, fill.extent).for_each(|row| transfer.define(target.as_deref(), row));
    transfer.tally.send(&*checker.sink);
}

pub fn compute(checker: &Checker, command: &Arc<Started>, work: &dyn Computation) {
    command.work.get_or_init(|| Work::Compute(work.name()));
    let mut transfer = Transfer { command, tally: Tally::default() };
    // SAFETY: the command runs next.
    for Area { place, extent, is_written } in unsafe { work.areas() } {
        let object = checker.table.read().holding(place.address).cloned();
        for row in rows(place, extent) {
            if is_written {
                transfer.define(object.as_deref(), row);
            } else {
                transfer.touch(object.as_deref(), row, Use::Read, |_, _| {});
            }
        }
    }
    transfer.tally.send(&*checker.sink);
}

fn rows(place: Pitched, [width, height, depth]: [u64; 3]) -> impl Iterator<Item = Range<u64>> {
    (0..depth).flat_map(move |z| (0..height).map(move |y| place.row(y, z)..place.row(y, z) + width))
}

struct Transfer<'a> {
    command: &'a Arc<Started>,
    tally: Tally,
}

impl Transfer<'_> {
    fn define(&mut self, object: Option<&Object>, range: Range<u64>) {
        self.touch(object, range, Use::Write, |page, piece| page.shadow.undefined.fill(piece, false));
    }

    /// The host's own memory has no object, and nothing is known of it.
    fn touch(
        &mut self,
        object: Option<&Object>,
        range: Range<u64>,
        usage: Use,
        mut visit: impl FnMut(&mut Page, Range<u64>),
    ) {
        let Some(object) = object else { return };
        for piece in pieces(range.start..range.end.min(object.array.range.end), PAGE_BYTES) {
            let page = &mut *object.page(piece.start);
            for rival in page.footprints.rivals(self.command, usage) {
                // Two transfers may well write the same values, and have no line to blame.
                if let Some(address) = rival.bytes.find(piece.clone()).filter(|_| rival.command.is_launch()) {
                    let own = (&**self.command, Location::default(), usage);
                    let describe = || messages::command_race(own, rival, &object.array, address, 1);
                    self.tally.add((Kind::Race, rival.location, None), Thread::default(), 1, describe);
                }
            }
            page.footprints.own(self.command, Location::default(), usage).fill(piece.clone(), true);
            visit(page, piece);
        }
    }
}
