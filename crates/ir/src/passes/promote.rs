//! Turns the slots that are only reached at constant offsets into SSA values.
//!
//! A slot goes whole or not at all. PTX merges a function's locals into one array, so nothing tells which of them an
//! address that escapes, or one with a variable index, belongs to.

use std::collections::{BTreeMap, BTreeSet};

use cranelift_entity::EntitySet;

use super::remove_dead_code;
use crate::*;

/// A slot that holds the address of another frees that one when it goes. This many links of such a chain are followed.
const MAX_ROUNDS: usize = 32;
/// A slot with more values than this is better off in memory.
const MAX_PIECES: usize = 2048;

pub fn promote(func: &mut Function) {
    for _ in 0..MAX_ROUNDS {
        if func.slots.is_empty() {
            break;
        }
        let changed = promote_once(func);
        remove_dead_code(func);
        remove_unused_slots(func);
        if !changed {
            break;
        }
    }
}

/// A value that is a fixed distance from the start of a slot.
#[derive(Clone, Copy)]
struct Pointer {
    slot: Slot,
    offset: i64,
    /// Local or generic.
    space: Space,
}

/// The bytes that an access moves with each of its values.
fn spans(func: &Function, inst: &InstData, start: i64) -> impl Iterator<Item = (u32, Type)> + use<> {
    let values = if inst.results.is_empty() { &inst.args[1..] } else { &inst.results[..] };
    func.types(values).into_iter().zip(0..).map(move |(ty, index)| (start as u32 + index * ty.bytes(), ty))
}

#[derive(Default)]
struct Survey {
    pointers: SecondaryMap<Value, Option<Pointer>>,
    escaped: EntitySet<Slot>,
    /// The start and end of each value that is moved.
    spans: SecondaryMap<Slot, BTreeSet<(u32, u32)>>,
}

impl Survey {
    fn new(func: &Function) -> Survey {
        let mut survey = Survey::default();
        for block in cfg::reverse_postorder(func) {
            for inst in func.blocks[block].insts.iter().map(|&inst| &func.insts[inst]) {
                if let Some(pointer) = survey.derive(func, inst) {
                    survey.pointers[inst.results[0]] = Some(pointer);
                } else {
                    let understood = usize::from(survey.record_access(func, inst).is_some());
                    survey.escape(inst.args[understood..].iter().copied());
                }
            }
            survey.escape(func.blocks[block].terminator.uses());
        }
        survey
    }

    fn escape(&mut self, values: impl Iterator<Item = Value>) {
        self.escaped.extend(values.filter_map(|value| Some(self.pointers[value]?.slot)));
    }

    fn derive(&self, func: &Function, inst: &InstData) -> Option<Pointer> {
        let (base, other) = match (inst.op, &inst.args[..]) {
            (Op::SlotAddress(slot), _) => return Some(Pointer { slot, offset: 0, space: Space::Local }),
            (Op::Binary(op), &[a, b]) if op.is_commutative() && self.pointers[a].is_none() => (b, Some(a)),
            (_, args) => (*args.first()?, args.get(1).copied()),
        };
        let pointer = self.pointers[base]?;
        let step = || func.as_constant(other?).map(|bits| func.ty(base).sign_extend(bits));
        let (offset, space) = match (inst.op, pointer.space) {
            (Op::Binary(BinaryOp::Add), space) => (pointer.offset.checked_add(step()?)?, space),
            (Op::Binary(BinaryOp::Sub), space) => (pointer.offset.checked_sub(step()?)?, space),
            (Op::Binary(BinaryOp::Or), space) if (0..func.slots[pointer.slot].align.into()).contains(&step()?) => {
                (pointer.offset | step()?, space)
            }
            (Op::Convert(Conversion::ZeroExtend), Space::Local) if pointer.offset >= 0 => {
                (pointer.offset, Space::Local)
            }
            (Op::Convert(Conversion::Truncate), Space::Local) if func.ty(inst.results[0]) == Type::I32 => {
                (pointer.offset, Space::Local)
            }
            (Op::ToGeneric(Space::Local), Space::Local) => (pointer.offset, Space::Generic),
            (Op::FromGeneric(Space::Local), Space::Generic) => (pointer.offset, Space::Local),
            _ => return None,
        };
        Some(Pointer { slot: pointer.slot, offset, space })
    }

    /// The pointer that a load or a store goes through.
    fn accessed(&self, inst: &InstData) -> Option<Pointer> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else { return None };
        self.pointers[inst.args[0]].filter(|pointer| pointer.space == access.space)
    }

    /// Gives `None` unless the instruction is an access within a slot.
    fn record_access(&mut self, func: &Function, inst: &InstData) -> Option<()> {
        let Pointer { slot, offset, .. } = self.accessed(inst)?;
        let bytes = func.slots[slot].bytes.min(i32::MAX as u32);
        u32::try_from(offset).ok().filter(|&offset| offset < bytes)?;
        spans(func, inst, offset).try_for_each(|(start, ty)| {
            self.spans[slot].insert((start, start + ty.bytes()));
            (start + ty.bytes() <= bytes).then_some(())
        })
    }
}

/// Cuts the accessed bytes into pieces, such that every span is a run of whole pieces.
fn cut(spans: &BTreeSet<(u32, u32)>) -> BTreeMap<u32, Type> {
    let bounds: BTreeSet<u32> = spans.iter().flat_map(|&(start, end)| [start, end]).collect();
    let (mut pieces, mut position) = (BTreeMap::new(), 0);
    for &(start, end) in spans {
        position = position.max(start);
        while position < end {
            let room = bounds.range(position + 1..).next().map_or(end, |&bound| bound) - position;
            let ty = Type::from_bits(8 << room.ilog2()).unwrap_or(Type::I64);
            pieces.insert(position, ty);
            position += ty.bytes();
        }
    }
    pieces
}

/// Returns whether a slot went.
fn promote_once(func: &mut Function) -> bool {
    let survey = Survey::new(func);
    let mut ssa = SsaBuilder::default();
    let mut variables: BTreeMap<(Slot, u32), Var> = BTreeMap::new();
    for (slot, spans) in survey.spans.iter().filter(|&(slot, _)| !survey.escaped.contains(slot)) {
        let pieces = Some(cut(spans)).filter(|pieces| pieces.len() <= MAX_PIECES);
        variables.extend(pieces.into_iter().flatten().map(|(start, ty)| ((slot, start), ssa.declare(ty))));
    }
    if variables.is_empty() {
        return false;
    }

    func.rewrite(|builder, inst| {
        let Pointer { slot, offset, .. } = survey.accessed(inst)?;
        variables.get(&(slot, offset as u32))?;
        let mut loaded = Values::new();
        for (index, (start, ty)) in spans(builder.func, inst, offset).enumerate() {
            let pieces = variables.range((slot, start)..(slot, start + ty.bytes()));
            let pieces = pieces.map(|(&(_, position), &var)| (u64::from(position - start) * 8, var));
            match inst.op {
                Op::Load(_) => loaded.extend(read(builder, &mut ssa, pieces, ty)),
                _ => write(builder, &mut ssa, pieces, inst.args[index + 1]),
            }
        }
        Some(loaded)
    });
    ssa.finish(func);
    true
}

/// Each piece comes with the position of its lowest bit in the value.
fn read(
    builder: &mut Builder,
    ssa: &mut SsaBuilder,
    pieces: impl Iterator<Item = (u64, Var)>,
    ty: Type,
) -> Option<Value> {
    pieces.fold(None, |lower, (shift, var)| {
        let piece = ssa.read(builder.func, builder.block, var);
        let piece = builder.resize(piece, ty, false);
        Some(lower.map_or(piece, |lower| {
            let placed = builder.binary_with(BinaryOp::Shl, piece, shift);
            builder.binary(BinaryOp::Or, lower, placed)
        }))
    })
}

fn write(builder: &mut Builder, ssa: &mut SsaBuilder, pieces: impl Iterator<Item = (u64, Var)>, value: Value) {
    for (shift, var) in pieces {
        let shifted = if shift == 0 { value } else { builder.binary_with(BinaryOp::LShr, value, shift) };
        let piece = builder.resize(shifted, ssa.ty(var), false);
        ssa.write(builder.block, var, piece);
    }
}

fn remove_unused_slots(func: &mut Function) {
    let old = std::mem::take(&mut func.slots);
    let mut renumbered: SecondaryMap<Slot, Option<Slot>> = SecondaryMap::new();
    for inst in func.live_insts().collect::<Vec<_>>() {
        if let Op::SlotAddress(slot) = &mut func.insts[inst].op {
            *slot = *renumbered[*slot].get_or_insert_with(|| func.slots.push(old[*slot]));
        }
    }
}
