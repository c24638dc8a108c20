//! Atomics, fences and barriers.
//!
//! Compilers give the scope of a work-group to OpenCL 1.x's atomics and fences, but programs rely on them reaching
//! the device, as they do from source. So no scope narrower than that is passed on.

use spirv::{MemorySemantics, Op, Scope};

use super::Body;
use super::Rule::{self, Does, Gives};
use super::library::Argument;
use crate::error::{Result, ensure, unsupported};
use crate::mangling::Parameter;
use crate::types::{Kind, Number, Type};
use crate::value::Value;

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(match op {
        Op::AtomicLoad => Gives(|b| b.next_target()?.call(b, b.result.clone(), "load", None, true)),
        Op::AtomicStore => Does(|b| b.next_target()?.store(b, None)),
        Op::AtomicFlagClear => Does(|b| b.next_target()?.store(b, Some(Value::int(0)))),
        Op::AtomicFlagTestAndSet => Gives(|b| {
            let old = b.next_target()?.call(b, Number::INT.into(), "exchange", Some(Value::int(1)), true)?;
            Ok(b.is_set(&old))
        }),
        Op::AtomicExchange => Gives(|b| b.update("exchange", true)),
        Op::AtomicIAdd | Op::AtomicIIncrement => Gives(|b| b.update("fetch_add", true)),
        Op::AtomicISub | Op::AtomicIDecrement => Gives(|b| b.update("fetch_sub", true)),
        Op::AtomicSMin => Gives(|b| b.update("fetch_min", true)),
        Op::AtomicUMin => Gives(|b| b.update("fetch_min", false)),
        Op::AtomicSMax => Gives(|b| b.update("fetch_max", true)),
        Op::AtomicUMax => Gives(|b| b.update("fetch_max", false)),
        Op::AtomicAnd => Gives(|b| b.update("fetch_and", true)),
        Op::AtomicOr => Gives(|b| b.update("fetch_or", true)),
        Op::AtomicXor => Gives(|b| b.update("fetch_xor", true)),
        Op::AtomicCompareExchange | Op::AtomicCompareExchangeWeak => Gives(|b| b.compare_exchange()),
        Op::MemoryBarrier => Does(|b| b.fence()),
        Op::ControlBarrier => Does(|b| b.barrier()),
        _ => return None,
    })
}

/// With the values of OpenCL C's `memory_order`.
#[derive(Clone, Copy)]
enum Order {
    Relaxed = 0,
    Acquire = 2,
    Release = 3,
    AcquireRelease = 4,
    Sequential = 5,
}

/// The values of OpenCL C's `memory_scope`.
const DEVICE: u32 = 2;
const ALL_DEVICES: u32 = 3;

#[derive(Clone, Copy)]
struct Semantics(MemorySemantics);

impl Semantics {
    fn order(self) -> Order {
        match () {
            () if self.0.contains(MemorySemantics::SEQUENTIALLY_CONSISTENT) => Order::Sequential,
            () if self.0.contains(MemorySemantics::ACQUIRE_RELEASE) => Order::AcquireRelease,
            () if self.0.contains(MemorySemantics::ACQUIRE | MemorySemantics::RELEASE) => Order::AcquireRelease,
            () if self.0.contains(MemorySemantics::ACQUIRE) => Order::Acquire,
            () if self.0.contains(MemorySemantics::RELEASE) => Order::Release,
            () => Order::Relaxed,
        }
    }

    /// OpenCL C's `cl_mem_fence_flags`.
    fn flags(self) -> Result<Argument> {
        let memories =
            [MemorySemantics::WORKGROUP_MEMORY, MemorySemantics::CROSS_WORKGROUP_MEMORY, MemorySemantics::IMAGE_MEMORY];
        let flags = (0..).zip(memories).map(|(bit, memory)| u32::from(self.0.contains(memory)) << bit);
        Argument::new(Value::int(flags.sum()), false)
    }
}

/// The operands that every atomic instruction starts with.
struct Target {
    pointer: Value,
    order: Order,
}

impl Target {
    fn call(self, body: &mut Body, result: Type, name: &str, operand: Option<Value>, is_signed: bool) -> Result<Value> {
        let ty = operand.as_ref().map_or(&result, |operand| &operand.ty).number()?;
        ensure!(ty.lanes == 1 && ty.bits >= 32, "{ty} cannot be atomic");
        let mut arguments = vec![Argument::pointer(self.pointer, Parameter::number(ty, is_signed).atomic(), "V")?];
        arguments.extend(operand.map(|operand| Argument::new(operand, is_signed)).transpose()?);
        arguments.push(Argument::enumerator("memory_order", self.order as u32));
        Ok(body.call_built_in(result, &format!("atomic_{name}_explicit"), &arguments))
    }

    fn store(self, body: &mut Body, implied: Option<Value>) -> Result {
        let value = implied.map_or_else(|| body.next(), Ok)?;
        self.call(body, Type::Void, "store", Some(value), true).map(drop)
    }
}

impl Body<'_, '_> {
    /// `None` for one that is computed.
    pub(super) fn next_scope(&mut self) -> Result<Option<Scope>> {
        let scope = |bits| Scope::from_u32(bits as u32).ok_or_else(|| format!("{bits} is no Scope"));
        self.next()?.bits().ok().map(scope).transpose()
    }

    /// Semantics that are computed count as the strongest.
    fn next_semantics(&mut self) -> Result<Semantics> {
        Ok(Semantics(
            self.next()?.bits().map_or(MemorySemantics::all(), |bits| MemorySemantics::from_bits_retain(bits as u32)),
        ))
    }

    fn next_target(&mut self) -> Result<Target> {
        let (pointer, _scope, order) = (self.next()?, self.next_scope()?, self.next_semantics()?.order());
        Ok(Target { pointer: self.generic_pointer(&pointer)?, order })
    }

    fn update(&mut self, name: &str, is_signed: bool) -> Result<Value> {
        let (target, ty) = (self.next_target()?, self.result.number()?);
        let is_step = matches!(self.instruction.op, Op::AtomicIIncrement | Op::AtomicIDecrement);
        let operand = if is_step { Value::number(ty, 1) } else { self.next_of(ty)? };
        target.call(self, ty.into(), name, Some(operand), is_signed)
    }

    fn compare_exchange(&mut self) -> Result<Value> {
        let (Target { pointer, order }, ty) = (self.next_target()?, self.result.number()?);
        ensure!(ty.lanes == 1 && ty.bits >= 32, "{ty} cannot be atomic");
        let on_failure = match self.next_semantics()?.order() {
            Order::Relaxed | Order::Release => "monotonic",
            Order::Acquire | Order::AcquireRelease => "acquire",
            Order::Sequential => "seq_cst",
        };
        let on_success = match order {
            Order::Relaxed => "monotonic",
            Order::Acquire => "acquire",
            Order::Release => "release",
            Order::AcquireRelease => "acq_rel",
            Order::Sequential => "seq_cst",
        };
        // clang also exchanges reals with this instruction.
        let bits = Number { kind: Kind::Integer, ..ty };
        let [new, expected] = [self.next_of(ty)?, self.next_of(ty)?].map(|value| self.cast("bitcast", &value, bits));
        // The pair has no type of SPIR-V, and is used only by the next instruction.
        let pair = self.emit(bits, format_args!("cmpxchg {pointer}, {expected}, {new} {on_success} {on_failure}"));
        let old = self.emit(bits, format_args!("extractvalue {{ {bits}, i1 }} {pair:#}, 0"));
        Ok(self.cast("bitcast", &old, ty))
    }

    /// `None` if the scope is no wider than a work-group.
    fn next_wide_scope(&mut self) -> Result<Option<u32>> {
        Ok(match self.next_scope()? {
            Some(Scope::Workgroup | Scope::Subgroup | Scope::Invocation) => None,
            Some(Scope::Device) => Some(DEVICE),
            _ => Some(ALL_DEVICES),
        })
    }

    fn fence(&mut self) -> Result {
        let scope = Argument::enumerator("memory_scope", self.next_wide_scope()?.unwrap_or(DEVICE));
        let (flags, order) =
            (self.next_semantics()?.flags()?, Argument::enumerator("memory_order", Order::Sequential as u32));
        self.call_built_in(Type::Void, "atomic_work_item_fence", &[flags, order, scope]);
        Ok(())
    }

    fn barrier(&mut self) -> Result {
        let name = match self.next_scope()? {
            Some(Scope::Workgroup) => "work_group_barrier",
            Some(Scope::Subgroup) => "sub_group_barrier",
            _ => return unsupported("a barrier that is not of a work-group or a sub-group"),
        };
        let scope = self.next_wide_scope()?.map(|scope| Argument::enumerator("memory_scope", scope));
        let arguments = Vec::from_iter([self.next_semantics()?.flags()?].into_iter().chain(scope));
        self.call_built_in(Type::Void, name, &arguments);
        Ok(())
    }
}
