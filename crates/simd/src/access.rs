//! Chooses how a gang carries out a load or a store.

use std::ops::Range;

use warploom_ir::*;

use crate::analysis::{Affine, Analysis, Trust};
use crate::emit::Indexed;

/// A load takes in up to this many elements for each that it needs.
const MOST_SPARSENESS: u32 = 4;

/// Neighbouring lanes whose elements lie close together.
#[derive(Clone)]
pub struct Window {
    pub lanes: Range<u32>,
    /// In bytes, from the address of the first lane of the run.
    pub start: i64,
    pub elements: u32,
    /// The first element of each lane.
    pub positions: Vec<u32>,
}

impl Window {
    /// For each element, the lane (within the window) and the part of it that goes there. Of several, the last.
    pub fn owners(&self, count: u32) -> Vec<Option<(u32, u32)>> {
        let mut owners = vec![None; self.elements as usize];
        for (lane, &position) in (0..).zip(&self.positions) {
            (0..count).for_each(|part| owners[(position + part) as usize] = Some((lane, part)));
        }
        owners
    }

    /// Whether no two lanes share an element.
    pub fn is_disjoint(&self, count: u32) -> bool {
        self.owners(count).iter().flatten().count() == self.positions.len() * count as usize
    }

    pub fn is_dense(&self, count: u32) -> bool {
        self.elements == self.lanes.len() as u32 * count && self.is_disjoint(count)
    }

    /// Whether all lanes have one address.
    pub fn is_broadcast(&self) -> bool {
        self.positions.iter().all(|&position| position == 0)
    }
}

/// What one instruction moves for each lane.
#[derive(Clone, Copy)]
pub struct Transfer {
    pub access: Access,
    pub address: Value,
    pub ty: Type,
    pub count: u32,
    pub is_store: bool,
}

pub enum Method {
    /// The address's own shape gives the windows.
    Windows(Affine, Vec<Window>),
    /// The same if a test of the index at run time confirms the shape, and otherwise lane by lane.
    Tested(Affine, Vec<Window>),
    LaneByLane,
}

impl Transfer {
    pub fn of(func: &Function, inst: &InstData) -> Option<Transfer> {
        let (access, values, is_store) = match inst.op {
            Op::Load(access) => (access, &inst.results[..], false),
            Op::Store(access) => (access, &inst.args[1..], true),
            _ => return None,
        };
        Some(Transfer { access, address: inst.args[0], ty: func.ty(values[0]), count: values.len() as u32, is_store })
    }

    /// Whether no other block can reach the memory, and there is slack around it.
    pub fn is_block_private(&self) -> bool {
        matches!(self.access.space, Space::Shared | Space::Local)
    }

    /// Whether a lane's values all but fill 128 bits, as a `float4` does.
    pub fn is_quad(&self) -> bool {
        self.ty == Type::I32 && matches!(self.count, 3 | 4)
    }

    pub fn method(&self, func: &Function, analysis: &Analysis, register_lanes: u32) -> Method {
        if let Some(shape) = analysis.shape(self.address).affine().filter(|shape| shape.trust != Trust::Likely) {
            return self
                .windows(shape, 1, register_lanes)
                .map_or(Method::LaneByLane, |windows| Method::Windows(shape.clone(), windows));
        }
        let indexed = Indexed::new(func, analysis, self.address);
        let guess = analysis.shape(indexed.index).affine();
        let tested = guess
            .and_then(|shape| Some(Method::Tested(shape.clone(), self.windows(shape, indexed.scale, register_lanes)?)));
        tested.unwrap_or(Method::LaneByLane)
    }

    /// Prefers the widest windows that need no gaps, and then those of one register with the fewest.
    fn windows(&self, shape: &Affine, scale: u32, register_lanes: u32) -> Option<Vec<Window>> {
        let sizes = std::iter::successors(Some(shape.run), |&size| Some(size / 2).filter(|&half| half >= 4));
        let cut = |size: u32| {
            (0..shape.width() / size).map(|index| self.window(shape, scale, index * size..(index + 1) * size)).collect()
        };
        let splits: Vec<Vec<Window>> = sizes.filter(|_| shape.span() < 1 << 24).filter_map(cut).collect();
        let is_plain = |window: &Window| {
            let is_in_order = (0..).zip(&window.positions).all(|(lane, &position)| position == lane) && self.count == 1;
            window.is_broadcast() || is_in_order
        };
        let fits = |window: &Window| window.lanes.len() as u32 <= register_lanes;
        // A store must leave the gaps alone, unless the block has the memory to itself.
        let tolerates_gaps =
            |window: &Window| !self.is_store || (self.is_block_private() && window.is_disjoint(self.count));
        let preferences: [&dyn Fn(&Window) -> bool; 4] = [
            &|window| is_plain(window) && window.lanes.len() as u32 >= register_lanes.min(shape.run),
            &|window| fits(window) && window.is_dense(self.count),
            &|window| fits(window) && tolerates_gaps(window),
            &is_plain,
        ];
        preferences.iter().find_map(|accepts| splits.iter().find(|windows| windows.iter().all(accepts))).cloned()
    }

    fn window(&self, shape: &Affine, scale: u32, lanes: Range<u32>) -> Option<Window> {
        let (low, high) = shape.extent(lanes.clone());
        let (bytes, scale) = (i64::from(self.ty.bytes()), i64::from(scale));
        let position = |lane| {
            Some((shape.step(lane) - low) * scale)
                .filter(|offset| offset % bytes == 0)
                .map(|offset| (offset / bytes) as u32)
        };
        let elements = u32::try_from((high - low) * scale / bytes).ok()?.checked_add(self.count)?;
        let is_compact =
            elements <= MOST_SPARSENESS * self.count * lanes.len() as u32 && elements <= 16 * lanes.len() as u32;
        Some(Window {
            start: low * scale,
            elements,
            positions: lanes.clone().map(position).collect::<Option<_>>().filter(|_| is_compact)?,
            lanes,
        })
    }
}
