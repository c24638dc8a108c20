//! Compares an access that is within its array with what has happened to those bytes, and adds it to that.

use smallvec::SmallVec;
use warploom_interp::{AccessKind, Mask, Observer, Step, WarpAccess, lanes_of};
use warploom_ir::{Access, AtomicOp, Op, WARP_SIZE};
use warploom_report::Kind;

use super::messages::{self, Attempt, Rival};
use super::polls::Role;
use super::race::{Handovers, Memory, Referee, Stamp, Use};
use super::shadow::Shadow;
use super::shadow::byte_set::ByteSet;
use super::shadow::footprint::Footprints;
use super::shadow::object::{Array, Home};
use super::store::{Stored, undefined_bytes};
use super::tally::Thread;
use super::worker::Worker;

/// The lanes of an access that lie in one page of one array.
pub struct Part<'a> {
    pub lanes: Mask,
    pub memory: Memory,
    pub array: &'a Array,
    pub shadow: &'a mut Shadow,
    /// Only global memory outlasts a launch.
    pub footprints: Option<&'a mut Footprints>,
}

impl Worker<'_> {
    /// Also carries out a store. That happens under the page's lock, so the next to come can compare values.
    pub fn note(&mut self, access: &mut WarpAccess, mut part: Part) {
        let usage = self.usage(access, part.memory);
        self.synchronise(access, &part, usage);
        if let Some(usage) = usage {
            self.compare_with_commands(access, &mut part, usage);
            self.compare_with_threads(access, &mut part, usage);
        }
        if !part.shadow.undefined.is_empty() || access.undefined.lanes != 0 {
            self.follow_undefined(access, part.lanes, &mut part.shadow.undefined, part.array);
        }
    }

    /// A load that polls a flag has none: it races with nothing.
    #[inline(always)]
    pub fn usage(&self, access: &WarpAccess, memory: Memory) -> Option<Use> {
        let (kernel, site) = (self.session.kernel, access.step.site);
        let is_global = memory == Memory::Global;
        match kernel.op(site) {
            Some(Op::Load(_)) if kernel.role(site) == Role::Guesses => Some(Use::Atomic),
            Some(Op::Load(Access { volatile: false, .. })) => Some(Use::Read),
            Some(Op::Load(_)) if is_global && kernel.role(site) == Role::Waits => None,
            Some(Op::Load(Access { atomic: false, .. })) => Some(Use::Read),
            Some(Op::Store(Access { atomic: false, volatile, .. })) if !(volatile && is_global && kernel.has_polls) => {
                Some(Use::Write)
            }
            _ => Some(Use::Atomic),
        }
    }

    /// Lets an atomic release and acquire. The flag that a loop polls may also be set by the plain store after a fence.
    #[inline(always)]
    fn synchronise(&mut self, access: &WarpAccess, part: &Part, usage: Option<Use>) {
        let (session, step) = (self.session, Step { lanes: part.lanes, ..access.step });
        let role = session.kernel.role(step.site);
        if role == Role::Waits {
            self.last_wait = (!matches!(part.array.home, Home::Managed | Home::Pinned | Home::Host)).then_some(step);
        }
        self.is_stalled &= access.kind != AccessKind::Store;
        if !session.kernel.has_fences || usage == Some(Use::Read) {
            return;
        }
        let clocks = &mut self.block.clocks;
        let may_set_flags = session.kernel.has_polls && part.memory == Memory::Global;
        for lane in lanes_of(step.lanes) {
            let thread = step.warp * WARP_SIZE + lane as u32;
            let salt = if part.memory == Memory::Shared { clocks.block << 32 } else { 0 };
            let place = Handovers::place(access.addresses[lane] ^ salt);
            let may_be_flag = may_set_flags && (step.lanes.is_power_of_two() || clocks.has_just_fenced(thread));
            if access.kind != AccessKind::Load && (usage == Some(Use::Atomic) || may_be_flag) {
                clocks.release(thread, place, &session.common.handovers);
            }
            if role >= Role::Observes {
                self.observed.push((thread, place));
            }
        }
    }

    #[inline(always)]
    fn compare_with_commands(&mut self, access: &WarpAccess, part: &mut Part, usage: Use) {
        let Some(footprints) = &mut part.footprints else { return };
        let (command, bytes) = (self.session.command, u64::from(access.bytes));
        let location = self.session.kernel.program.location(access.step.site);
        for rival in footprints.rivals(command, usage) {
            for lane in lanes_of(part.lanes).filter(|&lane| rival.bytes.get(access.addresses[lane], bytes) != 0) {
                let is_repeat = usage == Use::Write && rival.usage == Use::Write && rival.command.is_launch();
                if is_repeat && Stored::new(access, lane).is_in_memory() {
                    continue;
                }
                let (own, address) = ((&**command, location, usage), access.addresses[lane]);
                let thread = self.thread(Step { lanes: 1 << lane, ..access.step });
                let describe = || messages::command_race(own, rival, part.array, address, bytes);
                self.tally.add((Kind::Race, location, Some(rival.location)), thread, 1, describe);
            }
        }
        let touched = footprints.own(command, location, usage);
        lanes_of(part.lanes).for_each(|lane| touched.set(access.addresses[lane], bytes, u64::MAX));
    }

    #[inline(always)]
    fn compare_with_threads(&mut self, access: &WarpAccess, part: &mut Part, usage: Use) {
        let (block, bytes) = (&mut self.block, u64::from(access.bytes));
        let mut referee =
            Referee::new(&block.clocks, &self.session.common, &mut block.repeats, access.step, part.memory, usage);
        let mut races: SmallVec<[(usize, Stamp); 4]> = SmallVec::new();
        if usage == Use::Write {
            part.shadow.refine(bytes);
            for lane in lanes_of(part.lanes) {
                let (address, stored) = (access.addresses[lane], Stored::new(access, lane));
                let (keeps_value, mut rival) = (stored.is_in_memory(), None);
                for cell in part.shadow.cells(address, bytes) {
                    rival = referee.write(cell, lane, address, keeps_value).or(rival);
                }
                if let Some(rival) = rival {
                    races.push((lane, rival));
                }
                stored.write();
            }
        } else {
            let addresses = lanes_of(part.lanes).map(|lane| (lane, access.addresses[lane]));
            referee.read_all(part.shadow, addresses, bytes, |lane, rival| races.push((lane, rival)));
            if access.kind == AccessKind::Store {
                lanes_of(part.lanes).for_each(|lane| Stored::new(access, lane).write());
            }
        }
        races.into_iter().for_each(|(lane, rival)| self.report_race(access, part, lane, rival));
    }

    #[cold]
    fn report_race(&mut self, access: &WarpAccess, part: &Part, lane: usize, rival: Stamp) {
        let (session, format) = (self.session, self.session.format);
        let thread = self.thread(Step { lanes: 1 << lane, ..access.step });
        let other = Thread { block: format.block(rival), rank: rival.thread() };
        let clocks = &self.block.clocks;
        let passed_barrier = other.block == thread.block && format.time(rival) < clocks.last_barrier_of_any_kind();
        let rival = Rival { site: format.site(rival), thread: other, spread: rival.spread(), passed_barrier };
        let [here, there] = [access.step.site, rival.site].map(|site| session.kernel.program.location(site));
        let describe = || session.voice.race(Attempt::new(access, thread, lane as u32), rival, part.array, part.memory);
        self.tally.add((Kind::Race, here.max(there), Some(here.min(there))), thread, 1, describe);
    }

    pub fn follow_undefined(&mut self, access: &mut WarpAccess, lanes: Mask, undefined: &mut ByteSet, array: &Array) {
        let bytes = u64::from(access.bytes);
        if access.kind == AccessKind::Store {
            if access.undefined.lanes & lanes != 0 {
                self.copies.entry(array.range.start).or_insert((access.step.site, access.undefined.origin));
            }
            for lane in lanes_of(lanes) {
                undefined.set(access.addresses[lane], bytes, undefined_bytes(access, lane));
            }
            return;
        }
        let mut found = 0;
        for lane in lanes_of(lanes) {
            access.undefined.bytes[lane] = undefined.get(access.addresses[lane], bytes);
            found |= Mask::from(access.undefined.bytes[lane] != 0) << lane;
            if access.kind != AccessKind::Load {
                undefined.set(access.addresses[lane], bytes, 0);
            }
        }
        if found == 0 {
            return;
        }
        let origin = access.step.site;
        self.origins.entry(origin).or_insert_with(|| array.clone());
        match access.kind {
            AccessKind::Load | AccessKind::Atomic(AtomicOp::Exchange) => {
                (access.undefined.lanes, access.undefined.origin) = (access.undefined.lanes | found, origin);
            }
            _ => self.undefined_use(Step { lanes: found, ..access.step }, origin),
        }
    }

    /// Private memory counts as defined, but for copies of what is not.
    pub fn carry_private(&mut self, access: &mut WarpAccess, lanes: Mask) {
        let known = &mut self.block.undefined_private;
        if known.is_empty() && access.undefined.lanes == 0 {
            return;
        }
        for lane in lanes_of(lanes) {
            let rank = access.step.warp * WARP_SIZE + lane as u32;
            let (stored, mut loaded) = (undefined_bytes(access, lane), 0);
            for byte in 0..u64::from(access.bytes) {
                let key = (rank, access.addresses[lane] + byte);
                if access.kind != AccessKind::Store {
                    known
                        .get(&key)
                        .into_iter()
                        .for_each(|&origin| (loaded, access.undefined.origin) = (loaded | 1 << byte, origin));
                } else if stored >> byte & 1 != 0 {
                    known.insert(key, access.undefined.origin);
                } else {
                    known.remove(&key);
                }
            }
            if loaded != 0 {
                (access.undefined.lanes, access.undefined.bytes[lane]) = (access.undefined.lanes | 1 << lane, loaded);
            }
        }
    }
}
