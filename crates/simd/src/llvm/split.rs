//! Keeps wide vectors of `i1` in parts of one mask register each.
//!
//! To AVX-512, 64 truth values are one register, though they come from and go to four vectors. LLVM would pack and
//! unpack them at every step. Here the whole is only put together for an instruction that needs it.

use super::{Code, Element, Ty, Val};

const PART_LANES: u32 = 16;

impl Code {
    /// How many parts a value of the type is kept in.
    pub(super) fn part_count(&self, ty: Ty) -> u32 {
        let is_split = self.splits_masks && ty.element == Element::Int(1) && ty.lanes.is_multiple_of(PART_LANES);
        if is_split { ty.lanes / PART_LANES } else { 1 }
    }

    pub(super) fn split(&mut self, whole: Val) -> Vec<Val> {
        (0..whole.ty.lanes / PART_LANES)
            .map(|part| self.slice(whole, part * PART_LANES..(part + 1) * PART_LANES))
            .collect()
    }

    /// If `bools` is a type that is kept in parts, applies the operation to the operands part by part.
    pub(super) fn by_parts<const N: usize>(
        &mut self,
        bools: Ty,
        operands: [Val; N],
        apply: impl Fn(&mut Code, [Val; N]) -> Val,
    ) -> Option<Val> {
        let count = Some(self.part_count(bools)).filter(|&count| count > 1)?;
        let operands = operands.map(|operand| self.split(operand));
        let parts: Vec<Val> =
            (0..count as usize).map(|part| apply(self, operands.each_ref().map(|parts| parts[part]))).collect();
        Some(self.concatenate(&parts))
    }
}
