//! Finds the array that each lane of an access is meant for, and keeps the lanes that miss it from taking part.

use std::ops::Range;
use std::sync::Arc;

use warploom_interp::{AccessKind, LANES, Mask, Step, WarpAccess, lanes_of, mask_where};
use warploom_ir::{Space, WARP_SIZE};
use warploom_report::{Finding, Kind};

use super::arguments::TAG_SHIFT;
use super::history::Part;
use super::messages::Attempt;
use super::race::Memory;
use super::shadow::byte_set::PAGE_BYTES;
use super::shadow::object::{Array, Home, Object};
use super::shadow::table::Stray;
use super::worker::Worker;
use crate::Trespass;

const RECENT_OBJECTS: usize = 8;

/// Bounds for all lanes of an access. They nearly always settle a question without a look at each lane.
#[derive(Clone, Copy, Default)]
pub struct Hull {
    lowest: u64,
    /// Has each bit that any address has.
    highest: u64,
}

impl Hull {
    /// Gives idle lanes the address of a busy one.
    #[inline(always)]
    fn of(access: &mut WarpAccess) -> Hull {
        let first = access.addresses[leader(access.step.lanes)];
        lanes_of(!access.step.lanes).for_each(|lane| access.addresses[lane] = first);
        let differing = access.addresses.iter().fold(0, |all, &address| all | (address ^ first));
        let open = u64::MAX.checked_shr(differing.leading_zeros()).unwrap_or(0);
        Hull { lowest: first & !open, highest: first | differing }
    }

    /// The lanes among `lanes` whose access of so many bytes lies in the range.
    #[inline(always)]
    fn within(self, addresses: &[u64; LANES], lanes: Mask, bytes: u64, range: &Range<u64>) -> Mask {
        let Some(last) = (range.end - range.start).checked_sub(bytes) else { return 0 };
        if self.lowest >= range.start && self.highest - range.start <= last {
            return lanes;
        }
        lanes & mask_where(|lane| addresses[lane].wrapping_sub(range.start) <= last)
    }
}

fn leader(lanes: Mask) -> usize {
    lanes.trailing_zeros() as usize % LANES
}

fn nearest(arrays: &[Array], address: u64) -> Option<usize> {
    let after = arrays.partition_point(|array| array.range.start <= address);
    // An offset that has wrapped lies before the first array.
    let candidates = if address > i32::MAX as u64 { 0..1 } else { after.saturating_sub(1)..after + 1 };
    candidates.filter(|&index| index < arrays.len()).min_by_key(|&index| arrays[index].distance(address))
}

impl Worker<'_> {
    pub fn check_access(&mut self, access: &mut WarpAccess) {
        let (mut pending, all) = (access.step.lanes, access.step.lanes);
        self.hull = Hull::of(access);
        while pending != 0 {
            pending &= !match access.space {
                Space::Shared => self.check_shared(access, pending),
                Space::Local => self.check_private(access, pending),
                Space::Param => pending,
                _ => self.check_global(access, pending),
            };
        }
        self.block.refusals += u32::from(access.step.lanes != all);
        if access.kind == AccessKind::Store && !matches!(access.space, Space::Local | Space::Param) {
            // They have been carried out already.
            access.step.lanes = 0;
        }
    }

    /// Like the other two, it deals with the first of the lanes and those that go with it, and returns them.
    fn check_shared(&mut self, access: &mut WarpAccess, pending: Mask) -> Mask {
        let arrays = &self.session.arguments.shared;
        let Some(index) = nearest(arrays, access.addresses[leader(pending)]) else {
            return self.refuse_outside(access, pending, None);
        };
        let array = &arrays[index];
        let within = self.hull.within(access.addresses, pending, access.bytes.into(), &array.range);
        if within >> leader(pending) & 1 == 0 {
            return self.refuse_among(access, pending, arrays, index);
        }
        let aligned = self.aligned(access, within, array);
        for_each_page(access, self.hull, aligned, |access, lanes, address| {
            let page = array.page_number(address) as usize;
            let is_deferred = self.defer(access, Step { lanes, ..access.step }, index, page);
            if is_deferred && self.block.shared[index][page].undefined.is_empty() {
                return;
            }
            let mut pages = std::mem::take(&mut self.block.shared[index]);
            let shadow = &mut pages[page];
            if is_deferred {
                self.follow_undefined(access, lanes, &mut shadow.undefined, array);
            } else {
                self.note(access, Part { lanes, memory: Memory::Shared, array, shadow, footprints: None });
            }
            self.block.shared[index] = pages;
        });
        within
    }

    fn check_private(&mut self, access: &mut WarpAccess, pending: Mask) -> Mask {
        let (kernel, address) = (self.session.kernel, access.addresses[leader(pending)]);
        let stack = kernel.stack_offset.map(|start| start..i32::MAX as u64).filter(|stack| stack.contains(&address));
        let stack = stack.map(|range| Array { range, home: Home::Private, name: None });
        let index = nearest(&kernel.private, address);
        let Some(array) = stack.as_ref().or(index.map(|index| &kernel.private[index])) else {
            return self.refuse_outside(access, pending, None);
        };
        let within = self.hull.within(access.addresses, pending, access.bytes.into(), &array.range);
        if within >> leader(pending) & 1 == 0 {
            return self.refuse_among(access, pending, &kernel.private, index.unwrap_or_default());
        }
        let aligned = self.aligned(access, within, array);
        self.carry_private(access, aligned);
        within
    }

    fn check_global(&mut self, access: &mut WarpAccess, pending: Mask) -> Mask {
        let (session, address) = (self.session, access.addresses[leader(pending)]);
        let tag = address >> TAG_SHIFT;
        if let Some(view) = session.arguments.views.get(tag.wrapping_sub(1) as usize) {
            let tagged = self.hull.within(access.addresses, pending, 1, &(tag << TAG_SHIFT..(tag + 1) << TAG_SHIFT));
            lanes_of(tagged).for_each(|lane| access.addresses[lane] -= tag << TAG_SHIFT);
            self.hull = Hull::of(access);
            let within = self.hull.within(access.addresses, tagged, access.bytes.into(), &view.array.range);
            self.refuse_outside(access, tagged & !within, Some(&view.array));
            if view.is_read_only && access.kind != AccessKind::Load {
                self.refuse(access, within, Kind::ReadOnlyWrite, |attempt| {
                    session.voice.read_only(attempt, &view.array)
                });
            } else {
                self.check_object(access, within, &view.object, &view.array);
            }
            return tagged;
        }
        let object = self.object_holding(address);
        let bounds = object.as_ref().map_or(0..0, |object| object.array.range.clone());
        let within = self.hull.within(access.addresses, pending, access.bytes.into(), &bounds);
        match object.filter(|_| within >> leader(pending) & 1 != 0) {
            Some(object) => {
                self.check_object(access, within, &object, self.as_argument(&object.array));
                self.recent.truncate(RECENT_OBJECTS - 1);
                self.recent.insert(0, object);
                within
            }
            None => self.refuse_stray(access, pending),
        }
    }

    /// Takes the object out of the recent ones.
    fn object_holding(&mut self, address: u64) -> Option<Arc<Object>> {
        let known = self.recent.iter().position(|object| object.array.range.contains(&address));
        let known = known.map(|index| self.recent.remove(index)).filter(|object| !object.is_freed());
        let look_up = || self.session.checker.table.read().holding(address).cloned();
        known.or_else(|| look_up().filter(|_| self.trespass(address).is_none()))
    }

    fn trespass(&self, address: u64) -> Option<Trespass> {
        self.session.boundary?(address)
    }

    fn check_object(&mut self, access: &mut WarpAccess, lanes: Mask, object: &Object, array: &Array) {
        let aligned = self.aligned(access, lanes, array);
        for_each_page(access, self.hull, aligned, |access, lanes, address| {
            let page = &mut *object.page_for_launch(address, self.session.command.number);
            let (shadow, footprints) = (&mut page.shadow, Some(&mut page.footprints));
            self.note(access, Part { lanes, memory: Memory::Global, array, shadow, footprints });
        });
    }

    /// Refuses the others.
    #[inline(always)]
    fn aligned(&mut self, access: &mut WarpAccess, lanes: Mask, array: &Array) -> Mask {
        let low_bits = u64::from(access.bytes.next_power_of_two()) - 1;
        if self.hull.highest & low_bits == 0 {
            return lanes;
        }
        let off = lanes & mask_where(|lane| access.addresses[lane] & low_bits != 0);
        let voice = self.session.voice;
        lanes & !self.refuse(access, off, Kind::Misaligned, |attempt| voice.misaligned(attempt, array))
    }

    /// Refuses the lanes that are near the array with this index, and outside it.
    fn refuse_among(&mut self, access: &mut WarpAccess, pending: Mask, arrays: &[Array], index: usize) -> Mask {
        let Some(array) = arrays.get(index) else { return self.refuse_outside(access, pending, None) };
        let outside = pending & !self.hull.within(access.addresses, pending, access.bytes.into(), &array.range);
        let is_near = |lane: &usize| nearest(arrays, access.addresses[*lane]) == Some(index);
        let near = lanes_of(outside).filter(is_near).fold(1 << leader(pending), |near, lane| near | 1 << lane);
        self.refuse_outside(access, near, Some(array))
    }

    fn refuse_outside(&mut self, access: &mut WarpAccess, lanes: Mask, array: Option<&Array>) -> Mask {
        let voice = self.session.voice;
        self.refuse(access, lanes, Kind::OutOfBounds, |attempt| voice.out_of_bounds(attempt, array))
    }

    fn refuse_stray(&mut self, access: &mut WarpAccess, pending: Mask) -> Mask {
        let (voice, address) = (self.session.voice, access.addresses[leader(pending)]);
        if let Some(trespass @ Trespass { allocation, .. }) = self.trespass(address) {
            let lanes = self.hull.within(access.addresses, pending, 1, &(allocation.address..allocation.end()));
            return self.refuse(access, lanes, Kind::HostPointer, |attempt| voice.wrong_device(attempt, trespass));
        }
        let (stray, around) = self.session.checker.table.read().stray(address);
        let untagged = around.start..around.end.min(1 << TAG_SHIFT).max(around.start);
        let lanes = 1 << leader(pending) | self.hull.within(access.addresses, pending, 1, &untagged);
        match stray {
            Stray::Near(array) => self.refuse_outside(access, lanes, Some(self.as_argument(&array))),
            Stray::Freed(array) => {
                self.refuse(access, lanes, Kind::UseAfterFree, |attempt| voice.freed(attempt, &array))
            }
            Stray::InHostMemory => self.refuse(access, lanes, Kind::HostPointer, |attempt| voice.host_pointer(attempt)),
            Stray::Nowhere => self.refuse_outside(access, lanes, None),
        }
    }

    /// Returns the lanes.
    #[cold]
    fn refuse(
        &mut self,
        access: &mut WarpAccess,
        lanes: Mask,
        kind: Kind,
        describe: impl FnOnce(Attempt) -> Finding,
    ) -> Mask {
        if lanes != 0 {
            let step = Step { lanes, ..access.step };
            self.report(kind, step, None, |thread| describe(Attempt::new(access, thread, thread.rank % WARP_SIZE)));
            access.step.lanes &= !lanes;
        }
        lanes
    }
}

impl<'a> Worker<'a> {
    /// The same array under the name of the argument that points to it, if there is one.
    fn as_argument<'b>(&self, array: &'b Array) -> &'b Array
    where
        'a: 'b,
    {
        let mut views = self.session.arguments.views.iter().map(|view| &view.array);
        views.find(|view| view.range == array.range).unwrap_or(array)
    }
}

/// Calls `visit` with the lanes in each page, and an address in it.
#[inline(always)]
fn for_each_page(
    access: &mut WarpAccess,
    hull: Hull,
    mut pending: Mask,
    mut visit: impl FnMut(&mut WarpAccess, Mask, u64),
) {
    while pending != 0 {
        let address = access.addresses[leader(pending)];
        let page = address - address % PAGE_BYTES;
        let lanes = hull.within(access.addresses, pending, 1, &(page..page + PAGE_BYTES));
        visit(access, lanes, address);
        pending &= !lanes;
    }
}
