//! Loads and stores whose lanes lie too far apart for a window.

use super::address::Indexed;
use super::memory::Movement;
use super::values::Held;
use super::{Emitter, Mask};
use crate::analysis::Trust;
use crate::llvm::{Code, Ty, Val};

/// The 32-bit elements that x86's cheap shuffles move among.
const QUAD: usize = 4;

impl Emitter<'_> {
    pub fn move_lanes(&mut self, movement: &Movement, indexed: &Indexed) -> Held {
        let Movement { transfer, element, stored } = *movement;
        let space = transfer.access.space;
        let known = self.analysis.shape(transfer.address).affine().filter(|shape| shape.trust != Trust::Likely);
        if let (Some(shape), Mask::Full) = (known, self.mask) {
            let firsts = self.run_pointers(space, transfer.address, shape);
            let pointer_of = |lane| self.code.offset(firsts[(lane / shape.run) as usize], shape.step(lane));
            let pointers: Vec<Val> = (0..self.width).map(pointer_of).collect();
            return self.move_pieces(movement, &pointers);
        }

        let (base, indices) = self.base_and_indices(space, indexed);
        let in_hardware = match transfer.is_store {
            true => self.target.can_scatter(element.bytes()),
            false => self.target.can_gather(element.bytes()),
        };
        // With 64-bit indices, a gather instruction fills only half a register.
        if self.mask == Mask::Full && (transfer.count > 1 || !in_hardware || indices.ty.bits() > element.bits()) {
            let indices = self.take_apart(indices, 0);
            let pointers: Vec<Val> =
                indices.into_iter().map(|index| self.code.index(base, indexed.scale, index)).collect();
            return self.move_pieces(movement, &pointers);
        }
        if in_hardware {
            let move_part = |part: u32| {
                let base = self.code.offset(base, i64::from(part * element.bytes()));
                let pointers = self.code.index(base, indexed.scale, indices);
                self.gather_or_scatter(element, pointers, stored.get(part as usize).copied(), self.mask)
            };
            return (0..transfer.count).filter_map(move_part).collect();
        }
        let outputs = vec![element; if transfer.is_store { 0 } else { transfer.count as usize }];
        self.for_each_lane(&[&[indices], stored].concat(), &outputs, |emitter, elements| {
            let pointer = emitter.code.index(base, indexed.scale, elements[0]);
            emitter.write_parts(transfer, &elements[1..], pointer);
            let read_part = |part: usize| {
                let pointer = emitter.code.offset(pointer, part as i64 * i64::from(element.bytes()));
                emitter.read(transfer, element, pointer)
            };
            (0..outputs.len()).map(read_part).collect()
        })
    }

    /// Scatters the values if there are any, and otherwise gathers.
    pub fn gather_or_scatter(&mut self, element: Ty, pointers: Val, values: Option<Val>, mask: Mask) -> Option<Val> {
        let active = match mask {
            Mask::Full => self.code.constant(Ty::BOOL.with_lanes(self.width), 1),
            Mask::Lanes(lanes) => self.unpack(lanes),
        };
        let ty = element.with_lanes(self.width);
        let name = |kind| format!("masked.{kind}.{}.{}", ty.suffix(), pointers.ty.suffix());
        if let Some(values) = values {
            let call = self.code.intrinsic_call(&name("scatter"), None, &[values, pointers, active]);
            self.code.effect(call);
            return None;
        }
        let zero = self.code.constant(ty, 0);
        let call = self.code.intrinsic_call(&name("gather"), Some(ty), &[pointers, active, zero]);
        Some(self.code.reading(ty, call))
    }

    /// Moves all of a lane's values with one instruction, and sorts them in registers.
    fn move_pieces(&mut self, movement: &Movement, pointers: &[Val]) -> Held {
        let Movement { transfer, element, stored } = *movement;
        let (count, group) = (transfer.count, self.target.register_lanes().min(self.width));
        let transposes = transfer.is_quad() && group >= QUAD as u32;
        let mut parts = vec![Vec::new(); if transfer.is_store { 0 } else { count as usize }];
        for (first, pointers) in (0..).step_by(group as usize).zip(pointers.chunks(group as usize)) {
            if transfer.is_store {
                let slices: Held = stored.iter().map(|&vector| self.code.slice(vector, first..first + group)).collect();
                let pieces = if transposes { quads_of(self.code, &slices) } else { pieces_of(self.code, &slices) };
                pieces
                    .into_iter()
                    .zip(pointers)
                    .for_each(|(piece, &pointer)| self.write_parts(transfer, &[piece], pointer));
            } else {
                let pieces: Vec<Val> =
                    pointers.iter().map(|&pointer| self.read(transfer, element.with_lanes(count), pointer)).collect();
                let vectors = if transposes { from_quads(self.code, &pieces) } else { from_pieces(self.code, &pieces) };
                parts.iter_mut().zip(vectors).for_each(|(parts, vector)| parts.push(vector));
            }
        }
        parts.iter().map(|parts| self.code.concatenate(parts)).collect()
    }
}

/// For each lane, its element of each vector.
fn pieces_of(code: &mut Code, vectors: &[Val]) -> Vec<Val> {
    let (joined, lanes, count) = (code.concatenate(vectors), vectors[0].ty.lanes, vectors.len() as u32);
    let order: Vec<u32> = (0..lanes * count).map(|index| index % count * lanes + index / count).collect();
    let interleaved = code.shuffle(joined, &order);
    (0..lanes).map(|lane| code.slice(interleaved, lane * count..(lane + 1) * count)).collect()
}

fn from_pieces(code: &mut Code, pieces: &[Val]) -> Vec<Val> {
    let (joined, count) = (code.concatenate(pieces), pieces[0].ty.lanes);
    let part =
        |part| code.shuffle(joined, &(0..pieces.len() as u32).map(|lane| lane * count + part).collect::<Vec<_>>());
    (0..count).map(part).collect()
}

/// [`pieces_of`] for three or four vectors, in the steps that x86 has instructions for.
fn quads_of(code: &mut Code, vectors: &[Val]) -> Vec<Val> {
    let rows = transpose(code, std::array::from_fn(|part| vectors[part.min(vectors.len() - 1)]));
    let piece = |lane: u32| {
        let start = lane - lane % QUAD as u32;
        code.slice(rows[lane as usize % QUAD], start..start + vectors.len() as u32)
    };
    (0..vectors[0].ty.lanes).map(piece).collect()
}

fn from_quads(code: &mut Code, pieces: &[Val]) -> Vec<Val> {
    let padding: Vec<u32> = (0..QUAD as u32).map(|part| part.min(pieces[0].ty.lanes - 1)).collect();
    let rows = std::array::from_fn(|row| {
        let quads: Held = pieces.iter().skip(row).step_by(QUAD).map(|&piece| code.shuffle(piece, &padding)).collect();
        code.concatenate(&quads)
    });
    transpose(code, rows).into()
}

/// Transposes each 4 x 4 square of the rows.
fn transpose(code: &mut Code, [a, b, c, d]: [Val; QUAD]) -> [Val; QUAD] {
    let lanes = a.ty.lanes;
    let mut mix = |x: Val, y: Val, pattern: [(u32, u32); QUAD]| {
        let source = |lane: u32| {
            let (operand, within) = pattern[lane as usize % QUAD];
            operand * lanes + lane - lane % QUAD as u32 + within
        };
        code.shuffle_two(x, y, &(0..lanes).map(source).collect::<Vec<_>>())
    };
    let (low, high) = ([(0, 0), (1, 0), (0, 1), (1, 1)], [(0, 2), (1, 2), (0, 3), (1, 3)]);
    let (ab_low, ab_high, cd_low, cd_high) = (mix(a, b, low), mix(a, b, high), mix(c, d, low), mix(c, d, high));
    let (first, second) = ([(0, 0), (0, 1), (1, 0), (1, 1)], [(0, 2), (0, 3), (1, 2), (1, 3)]);
    [
        mix(ab_low, cd_low, first),
        mix(ab_low, cd_low, second),
        mix(ab_high, cd_high, first),
        mix(ab_high, cd_high, second),
    ]
}
