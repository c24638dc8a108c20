//! `alloca`, and the saving and restoring of what it has taken. Each call of a function has a slot for that.

use warploom_ir::{Op, SlotData, Terminator, Type};

use super::WORD_OR_DOUBLE;
use crate::error::{Outcome, malformed};
use crate::lower::Site;
use crate::scalar::Scalar;

/// Eight times the stack that CUDA gives a thread unless the program asks for more.
const SLOT_BYTES: u64 = 8 << 10;
const LEAST_ALIGNMENT: u64 = 16;

pub fn save_or_restore(site: &Site) -> Outcome {
    let (scalar, [register]) = (site.integer(WORD_OR_DOUBLE)?, site.operands()?);
    if site.opcode() == "stacksave" {
        return site.set(site.emit.read(site.body.stack_used).to(scalar.ty));
    }
    site.emit.write(site.body.stack_used, site.read(register, scalar)?.to(Type::I32));
    Ok(())
}

/// Traps when the slot is full.
pub fn allocate(site: &Site) -> Outcome {
    let (emit, scalar) = (site.emit, site.integer(WORD_OR_DOUBLE)?);
    let size = site.read(site.operand(1)?, scalar)?.to(Type::I64).umin(SLOT_BYTES + 1).to(Type::I32);
    let asked = site.instruction.operands.get(2).map(|align| site.read(align, Scalar::U32)).transpose()?;
    let Some(align) = asked.map_or(Some(1), |it| it.as_constant()).filter(|align| align.is_power_of_two()) else {
        return malformed("an alignment must be a constant power of two");
    };
    let data = SlotData { bytes: SLOT_BYTES as u32, align: LEAST_ALIGNMENT as u32 };
    let slot = *site.body.stack.get_or_init(|| emit.build(|builder| builder.func.slots.push(data)));
    let (base, mask) = (emit.op(Op::SlotAddress(slot), &[], Type::I32), align.max(LEAST_ALIGNMENT) - 1);
    let start = (base + emit.read(site.body.stack_used) + mask) & !mask;
    let used = start - base + size;
    emit.when(!used.ule(SLOT_BYTES), || emit.terminate(Terminator::Trap, emit.add_block()));
    emit.write(site.body.stack_used, used);
    site.set(start.to(scalar.ty))
}
