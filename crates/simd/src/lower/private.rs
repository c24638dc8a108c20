//! Lays the threads' private arrays out in the block's scratch memory.

use warploom_ir::BinaryOp::*;
use warploom_ir::*;

use super::{ThreadLayout, any_op};
use crate::Unsupported;

/// Offsets into scratch memory have to stay positive in 32 bits.
pub const MAX_SCRATCH_BYTES: u64 = 1 << 30;

/// The room for the frames of recursive calls.
const STACK_BYTES: u64 = 4 << 20;

/// Every frame of a call starts at a multiple of this.
const FRAME_ALIGN: u64 = 128;

/// An offset into scratch memory, from a value or else from zero.
#[derive(Clone, Copy)]
pub struct Stack {
    pub start: Option<Value>,
    pub offset: u64,
}

/// The offset of each slot that is in use, and the size of them all.
fn pack_slots(func: &Function) -> (SecondaryMap<Slot, Option<u64>>, u64) {
    let mut offsets: SecondaryMap<Slot, Option<u64>> = SecondaryMap::new();
    let (mut bytes, mut align) = (0u64, 8);
    for inst in func.live_insts() {
        if let Op::SlotAddress(slot) = func.insts[inst].op
            && offsets[slot].is_none()
        {
            let data = func.slots[slot];
            bytes = bytes.next_multiple_of(data.align.max(1).into());
            offsets[slot] = Some(bytes);
            (bytes, align) = (bytes + u64::from(data.bytes), align.max(data.align.into()));
        }
    }
    (offsets, bytes.next_multiple_of(align))
}

/// Places a callee's arrays from `start` on, and returns how many bytes they take.
pub fn place_in_frame(func: &mut Function, start: Value) -> u64 {
    let (offsets, bytes) = pack_slots(func);
    func.rewrite(|builder, inst| {
        let Op::SlotAddress(slot) = inst.op else { return None };
        Some([builder.binary_with(Add, start, offsets[slot]?)].into_iter().collect())
    });
    bytes.next_multiple_of(FRAME_ALIGN)
}

/// Places a kernel's arrays and its stack, and returns how many bytes they take.
pub fn place(func: &mut Function, threads: &ThreadLayout) -> Result<u64, Unsupported> {
    let (offsets, frame) = pack_slots(func);
    let access_types = func.live_insts().filter_map(|inst| local_access_type(func, &func.insts[inst]));
    let granule = access_types.map(Type::bytes).max().unwrap_or(1).into();
    let makes_calls = any_op(func, |op| matches!(op, Op::Call(_)));

    // Without a barrier or a yield, each gang ends before the next one starts, and hands its memory on.
    let holders = u64::from(if any_op(func, |op| matches!(op, Op::Barrier | Op::Yield)) {
        threads.ranks()
    } else {
        threads.tile
    });
    if frame * holders > MAX_SCRATCH_BYTES {
        return Err(Unsupported::new(
            format!("its threads need {frame} bytes of private memory each"),
            Location::default(),
        ));
    }
    let interleaves = threads.tile > 1 && !makes_calls && !any_op(func, |op| op == Op::ToGeneric(Space::Local));
    let layout = Layout { frame, granule, tile: threads.tile.into(), holders };
    func.rewrite(|builder, inst| match inst.op {
        Op::SlotAddress(slot) => {
            let start = if interleaves { builder.constant(Type::I32, 0) } else { layout.frame_start(builder) };
            Some([builder.binary_with(Add, start, offsets[slot]?)].into_iter().collect())
        }
        _ if interleaves => Some(layout.interleave(builder, inst, local_access_type(builder.func, inst)?)),
        _ => None,
    });
    let offset = (frame * holders).next_multiple_of(FRAME_ALIGN);
    super::calls::pass_context(func, Stack { start: None, offset });
    Ok(offset + if makes_calls { STACK_BYTES } else { 0 })
}

fn local_access_type(func: &Function, inst: &InstData) -> Option<Type> {
    match inst.op {
        Op::Load(Access { space: Space::Local, .. }) => Some(func.ty(inst.results[0])),
        Op::Store(Access { space: Space::Local, .. }) | Op::Atomic(_, Space::Local, _) => Some(func.ty(inst.args[1])),
        _ => None,
    }
}

struct Layout {
    frame: u64,
    /// The bytes of one thread that lie side by side when interleaved.
    granule: u64,
    tile: u64,
    /// The number of threads whose arrays exist at once.
    holders: u64,
}

impl Layout {
    fn holder(&self, builder: &mut Builder) -> Value {
        let rank = builder.special(Special::ThreadRank);
        builder.binary_with(And, rank, self.holders.next_power_of_two() - 1)
    }

    /// A generic pointer needs the thread's bytes in one piece.
    fn frame_start(&self, builder: &mut Builder) -> Value {
        let holder = self.holder(builder);
        builder.binary_with(Mul, holder, self.frame)
    }

    /// Puts the same element of a tile's threads side by side, so that a uniform index gives a contiguous access.
    fn interleave(&self, builder: &mut Builder, inst: &InstData, ty: Type) -> Values {
        let holder = self.holder(builder);
        let (tiles, lane) =
            (builder.binary_with(And, holder, !(self.tile - 1)), builder.binary_with(And, holder, self.tile - 1));
        let (tile_start, in_tile) =
            (builder.binary_with(Mul, tiles, self.frame), builder.binary_with(Mul, lane, self.granule));
        let thread_start = builder.binary(Add, tile_start, in_tile);

        let bytes = u64::from(ty.bytes());
        let address = |builder: &mut Builder, element: usize| {
            let offset = builder.binary_with(Add, inst.args[0], element as u64 * bytes);
            let within = builder.binary_with(And, offset, self.granule - bytes);
            let whole = builder.binary(Sub, offset, within);
            let spread = builder.binary_with(Mul, whole, self.tile);
            let in_thread = builder.binary(Add, spread, within);
            builder.binary(Add, thread_start, in_thread)
        };
        let mut results = Values::new();
        for element in 0..if let Op::Store(_) = inst.op { inst.args.len() - 1 } else { inst.results.len() } {
            let address = address(builder, element);
            match inst.op {
                Op::Load(_) => results.push(builder.load(Space::Local, address, ty)),
                Op::Store(_) => builder.store(Space::Local, address, inst.args[1 + element]),
                atomic => results.push(builder.value(atomic, &[&[address], &inst.args[1..]].concat(), ty)),
            }
        }
        results
    }
}
