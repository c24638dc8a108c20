//! Joins a thread's loads, or its stores, of neighbouring addresses.
//!
//! Where each thread handles a few adjacent elements, such as the fields of a struct, the gang's accesses then cover
//! one stretch of memory without gaps.

use crate::*;

const MOST_PARTS: usize = 4;

struct Part {
    position: usize,
    offset: i64,
    value: Value,
}

struct Group {
    op: Op,
    base: Value,
    ty: Type,
    parts: Vec<Part>,
}

/// `is_worthwhile` gets the address that the accesses share, but for a constant, and the bytes that they would cover.
pub fn merge_accesses(func: &mut Function, is_worthwhile: impl Fn(Value, u32) -> bool) {
    for block in cfg::reverse_postorder(func) {
        let mut slots: Vec<Vec<Inst>> = func.blocks[block].insts.iter().map(|&inst| vec![inst]).collect();
        for mut group in find_groups(func, block) {
            group.parts.sort_by_key(|part| part.offset);
            let bytes = group.ty.bytes();
            let adjacent = group.parts.chunk_by(|a, b| b.offset.wrapping_sub(a.offset) == bytes.into());
            for parts in adjacent.flat_map(|parts| parts.chunks(MOST_PARTS)) {
                if parts.len() > 1 && is_worthwhile(group.base, parts.len() as u32 * bytes) {
                    merge(func, &mut slots, &group, parts);
                }
            }
        }
        func.blocks[block].insts = slots.concat();
    }
}

/// Loads move up to the first of their group and stores down to the last, so a group ends at whatever may conflict.
fn find_groups(func: &Function, block: Block) -> Vec<Group> {
    let (mut open, mut closed): (Vec<Group>, Vec<Group>) = (Vec::new(), Vec::new());
    for (position, inst) in func.blocks[block].insts.iter().map(|&inst| &func.insts[inst]).enumerate() {
        let (access, value) = match (inst.op, &inst.args[..], &inst.results[..]) {
            (Op::Load(access), _, &[value]) | (Op::Store(access), &[_, value], _) if !access.volatile => {
                (access, value)
            }
            (op, ..) => {
                if !op.is_pure() {
                    closed.append(&mut open);
                }
                continue;
            }
        };
        let (base, offset) = func.with_constant(BinaryOp::Add, inst.args[0]).unwrap_or((inst.args[0], 0));
        let (ty, offset) = (func.ty(value), func.ty(base).sign_extend(offset));
        let is_home = |group: &Group| (group.op, group.base, group.ty) == (inst.op, base, ty);
        let conflicts = |group: &mut Group| match (group.op, inst.op) {
            (Op::Load(_), Op::Load(_)) => false,
            _ if is_home(group) => group.parts.iter().any(|part| part.offset.abs_diff(offset) < ty.bytes().into()),
            (Op::Load(other) | Op::Store(other), _) => may_overlap(other.space, access.space),
            _ => true,
        };
        closed.extend(open.extract_if(.., conflicts));
        let part = Part { position, offset, value };
        // Only the latest groups are searched, to keep the time linear.
        match open.iter_mut().find(|group| is_home(group)) {
            Some(group) => group.parts.push(part),
            None => open.push(Group { op: inst.op, base, ty, parts: vec![part] }),
        }
        closed.extend(open.drain(..open.len().saturating_sub(16)));
    }
    closed.append(&mut open);
    closed
}

fn may_overlap(a: Space, b: Space) -> bool {
    a == b || a == Space::Generic || b == Space::Generic
}

fn merge(func: &mut Function, slots: &mut [Vec<Inst>], group: &Group, parts: &[Part]) {
    let is_load = matches!(group.op, Op::Load(_));
    let positions = parts.iter().map(|part| part.position);
    let Some(home) = (if is_load { positions.min() } else { positions.max() }) else { return };
    let (inst, address_type) = (slots[home][0], func.ty(group.base));
    let offset = func.constant(address_type, parts[0].offset as u64);
    let sum =
        func.add_inst(Op::Binary(BinaryOp::Add), &[group.base, offset], &[address_type], func.insts[inst].location);

    let (address, values) = (func.insts[sum].results[0], parts.iter().map(|part| part.value));
    func.insts[inst].args = std::iter::once(address).chain(values.clone().filter(|_| !is_load)).collect();
    if is_load {
        func.insts[inst].results = values.clone().collect();
        values.for_each(|value| func.values[value].definition = Definition::Result(inst));
    }
    parts.iter().for_each(|part| slots[part.position].clear());
    slots[home] = vec![sum, inst];
}
