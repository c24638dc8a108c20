//! Call stacks. Lanes that make a call together share a frame, so the stacks of a warp form a tree.

use bytemuck::Zeroable;

use crate::marks::Marks;
use crate::program::{Pc, Program, Routine};
use crate::registers::{Mask, Registers, Row};

pub type FrameId = usize;

/// Where lanes stand.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Position {
    pub frame: FrameId,
    pub pc: Pc,
}

#[derive(Default)]
pub struct Frame {
    rows: Vec<Row>,
    marks: Marks,
    /// The call that made the frame.
    pub caller: Option<Position>,
    pub depth: u32,
    /// The frame's part of each lane's private memory.
    pub private_start: u64,
    pub private_end: u64,
    /// The lanes that have the frame on their stack.
    lanes: Mask,
}

/// The frames of all warps. The last to be left is the first to be used again, while it is still in the cache.
#[derive(Default)]
pub struct Frames {
    all: Vec<Frame>,
    free: Vec<FrameId>,
}

impl std::ops::Index<FrameId> for Frames {
    type Output = Frame;

    fn index(&self, id: FrameId) -> &Frame {
        &self.all[id]
    }
}

impl Frames {
    /// As many frames as a block has warps are worth keeping for the next launch.
    const KEPT: usize = 32;

    pub fn reset(&mut self) {
        self.all.truncate(Frames::KEPT);
        self.free.clear();
        self.free.extend((0..self.all.len()).rev());
    }

    pub fn enter(&mut self, routine: &Routine, caller: Option<Position>, lanes: Mask) -> Position {
        let (depth, used) = caller.map_or((0, 0), |call| (self[call.frame].depth + 1, self[call.frame].private_end));
        let id = self.free.pop().unwrap_or_else(|| {
            self.all.push(Frame::default());
            self.all.len() - 1
        });
        let Frame { mut rows, mut marks, .. } = std::mem::take(&mut self.all[id]);
        marks.reset();
        rows.resize(routine.rows as usize, Row::zeroed());
        let private_start = used.next_multiple_of(routine.private_align);
        let private_end = private_start + routine.private_bytes;
        self.all[id] = Frame { rows, marks, caller, depth, private_start, private_end, lanes };
        Position { frame: id, pc: routine.entry }
    }

    /// Takes the frame off these lanes' stacks, and returns the call that made it.
    pub fn leave(&mut self, id: FrameId, lanes: Mask) -> Option<Position> {
        let frame = &mut self.all[id];
        frame.lanes &= !lanes;
        if frame.lanes == 0 {
            self.free.push(id);
        }
        frame.caller
    }

    pub fn registers<'a>(&'a mut self, id: FrameId, program: &'a Program) -> Registers<'a> {
        let frame = &mut self.all[id];
        Registers { frame: &mut frame.rows, constants: &program.constants, marks: &mut frame.marks, alive: frame.lanes }
    }

    /// Lanes inside a call stand at that call, as seen from the frame that made it.
    pub fn is_earlier(&self, mut a: Position, mut b: Position) -> bool {
        let is_deeper = self[a.frame].depth > self[b.frame].depth;
        while a.frame != b.frame {
            let deeper = if self[a.frame].depth > self[b.frame].depth { &mut a } else { &mut b };
            let Some(caller) = self[deeper.frame].caller else { break };
            *deeper = caller;
        }
        a.pc < b.pc || (a.pc == b.pc && is_deeper)
    }

    /// The first instruction of the frame at which its lanes are no longer behind those at `other`.
    pub fn horizon(&self, frame: FrameId, other: Position) -> Pc {
        let mut stack = std::iter::successors(Some(other), |position| self[position.frame].caller);
        match stack.find(|position| self[position.frame].depth <= self[frame].depth) {
            Some(position) if position.frame == frame => position.pc + Pc::from(other.frame != frame),
            _ => Pc::MAX,
        }
    }
}
