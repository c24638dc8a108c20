//! Checks the rules that every pass and engine may rely on.
//!
//! In the blocks that a function's entry reaches:
//! - Every block, instruction, value, slot, variable and function that is named exists.
//! - No edge leads to the entry.
//! - An instruction stands in one place, and each value's [`Definition`] names what defines it.
//! - A value's definition dominates its uses. A constant has no bits above its width.
//! - Operands and results have the number and the types that the operation documents.
//! - An edge passes values of its target's parameter types, a branch tests an `I1`, and a return fits the function.
//! - Nothing writes to constant or parameter space.
//!
//! In a module:
//! - A kernel's function has no parameters and no results, and the kernel's parameters follow one another.
//! - A variable is global, constant or shared. Its initial bytes and its relocations lie within it.
//! - Alignments are powers of two.
//!
//! The body of a refused function is not checked.

use crate::cfg::{Cfg, Dominators};
use crate::*;

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("in `{name}`: {message}")]
pub struct VerifyError {
    /// The function or variable that breaks a rule.
    pub name: String,
    pub message: String,
}

type Check = Result<(), String>;

macro_rules! ensure {
    ($condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err(format!($($message)+));
        }
    };
}

fn named(name: &str, check: Check) -> Result<(), VerifyError> {
    check.map_err(|message| VerifyError { name: name.to_owned(), message })
}

pub fn verify(module: &Module) -> Result<(), VerifyError> {
    let mut listed = module.kernels.iter().map(|kernel| &kernel.function).chain(&module.address_taken);
    if let Some(id) = listed.find(|&&id| !module.functions.is_valid(id)) {
        return named(&id.to_string(), Err("the function does not exist".to_owned()));
    }
    for kernel in &module.kernels {
        let func = &module.functions[kernel.function];
        named(&func.name, check_kernel(kernel, func))?;
    }
    module.variables.values().try_for_each(|variable| named(&variable.name, check_variable(module, variable)))?;
    module.functions.values().try_for_each(|func| verify_function(module, func))
}

/// The function need not be one of the module's own.
pub fn verify_function(module: &Module, func: &Function) -> Result<(), VerifyError> {
    if func.refusal.is_some() { Ok(()) } else { named(&func.name, check_function(module, func)) }
}

fn check_kernel(kernel: &Kernel, func: &Function) -> Check {
    ensure!(func.params().is_empty() && func.returns.is_empty(), "a kernel has parameters or results");
    let follows = |[a, b]: &[KernelParam; 2]| a.offset.saturating_add(a.bytes) <= b.offset;
    ensure!(kernel.params.array_windows().all(follows), "the kernel's parameters overlap");
    Ok(())
}

fn check_variable(module: &Module, variable: &Variable) -> Check {
    ensure!(matches!(variable.space, Space::Global | Space::Const | Space::Shared), "no variable lies in this space");
    ensure!(variable.align.is_power_of_two(), "the alignment is no power of two");
    ensure!(variable.initial.len() as u64 <= variable.bytes, "the initial value is too long");
    for relocation in &variable.relocations {
        ensure!(module.variables.is_valid(relocation.target), "{} does not exist", relocation.target);
        ensure!(relocation.offset.saturating_add(8) <= variable.bytes, "a relocation lies outside the variable");
    }
    Ok(())
}

fn check_function(module: &Module, func: &Function) -> Check {
    ensure!(func.slots.values().all(|slot| slot.align.is_power_of_two()), "a slot's alignment is no power of two");
    let mut targets = func.blocks.keys().flat_map(|block| func.successors(block));
    ensure!(targets.all(|target| func.blocks.is_valid(target)), "an edge leads to a block that does not exist");
    for block in func.blocks.keys().filter(|&block| func.successors(block).any(|target| target == Function::ENTRY)) {
        ensure!(!cfg::reverse_postorder(func).contains(&block), "{block} leads to the entry");
    }

    let cfg = Cfg::new(func);
    let mut checker = Checker { module, func, dominators: Dominators::new(&cfg), homes: SecondaryMap::new() };
    cfg.order.iter().try_for_each(|&block| checker.block(block).map_err(|message| format!("{block}: {message}")))
}

/// Visits the blocks in reverse postorder, in which a definition comes before all that it dominates.
struct Checker<'a> {
    module: &'a Module,
    func: &'a Function,
    dominators: Dominators,
    homes: SecondaryMap<Value, Option<Block>>,
}

impl Checker<'_> {
    fn block(&mut self, block: Block) -> Check {
        let func = self.func;
        let data = &func.blocks[block];
        self.define(&data.params, Definition::Param(block), block)?;
        for &id in &data.insts {
            let inst = func.insts.get(id).ok_or_else(|| format!("{id} does not exist"))?;
            self.uses(inst.args.iter().copied(), block)?;
            self.define(&inst.results, Definition::Result(id), block)?;
            let (op, args, results) = (inst.op, func.types(&inst.args), func.types(&inst.results));
            ensure!(self.admits(op, &args, &results), "`{op}` cannot take {args:?} and give {results:?}");
        }

        self.uses(data.terminator.uses(), block)?;
        for Edge { target, args } in data.terminator.edges() {
            let params = &func.blocks[*target].params;
            ensure!(params.iter().all(|&param| func.values.is_valid(param)), "a parameter of {target} does not exist");
            let (passed, wanted) = (func.types(args), func.types(params));
            ensure!(passed == wanted, "{target} takes {wanted:?}, not {passed:?}");
        }
        match &data.terminator {
            Terminator::Branch(condition, _) => ensure!(func.ty(*condition) == Type::I1, "{condition} is no condition"),
            Terminator::Return(values) => {
                ensure!(func.types(values)[..] == func.returns, "the function returns {:?}", func.returns)
            }
            _ => {}
        }
        Ok(())
    }

    fn define(&mut self, values: &[Value], definition: Definition, block: Block) -> Check {
        for &value in values {
            let recorded = self.func.values.get(value).map(|data| data.definition);
            ensure!(recorded == Some(definition), "{value} is recorded as {recorded:?}, not as {definition:?}");
            ensure!(self.homes[value].replace(block).is_none(), "{value} is defined twice");
        }
        Ok(())
    }

    fn uses(&self, values: impl Iterator<Item = Value>, block: Block) -> Check {
        for value in values {
            ensure!(self.func.values.is_valid(value), "{value} does not exist");
            match self.func.as_constant(value) {
                Some(bits) => ensure!(bits <= self.func.ty(value).mask(), "{value} has bits above its width"),
                None => {
                    let is_available = self.homes[value].is_some_and(|home| self.dominators.dominates(home, block));
                    ensure!(is_available, "the definition of {value} does not dominate its use");
                }
            }
        }
        Ok(())
    }

    fn admits(&self, op: Op, args: &[Type], results: &[Type]) -> bool {
        use Type::*;
        let is = |wanted: &[Type], given: &[Type]| args == wanted && results == given;
        match op {
            Op::Special(Special::Environment(index)) if usize::from(index) >= ENVIRONMENT_WORDS => false,
            Op::Special(_) | Op::ActiveMask => is(&[], &[I32]),
            Op::VariableAddress(id) => {
                self.module.variables.get(id).is_some_and(|it| is(&[], &[it.space.address_type()]))
            }
            Op::SlotAddress(slot) => self.func.slots.is_valid(slot) && is(&[], &[I32]),
            Op::ToGeneric(space) => space.address_type() == I32 && is(&[I32], &[I64]),
            Op::FromGeneric(space) => space.address_type() == I32 && is(&[I64], &[I32]),
            Op::IsIn(_) => is(&[I64], &[I1]),
            Op::Load(access) => args == [access.space.address_type()] && is_transfer(results),
            Op::Store(Access { space, .. }) => written(space, args).is_some_and(is_transfer) && results.is_empty(),
            Op::Atomic(op, space, _) => match (written(space, args), results) {
                (Some(operands), &[ty]) if ty >= if op == AtomicOp::FAdd { I32 } else { I8 } => {
                    operands == &[ty; 2][..if op == AtomicOp::CompareExchange { 2 } else { 1 }]
                }
                _ => false,
            },
            Op::Fence(_) | Op::Barrier | Op::Yield => is(&[], &[]),
            Op::BarrierCount => is(&[I1], &[I32]),
            Op::NamedBarrier { waits } => is(&[I32, I32], &[]) || waits && is(&[I32, I32, I1], &[I32]),
            Op::Warp(WarpOp::Sync) => is(&[I32], &[]),
            Op::Warp(WarpOp::Shuffle) => is(&[I32, I32, I32], &[I32]),
            Op::Warp(WarpOp::Ballot) => is(&[I32, I1], &[I32]),
            Op::Warp(WarpOp::Match) => is(&[I32, I32], &[I32]) || is(&[I32, I64], &[I32]),
            Op::WarpReduce(op) => op.is_commutative() && !op.is_float() && is(&[I32, I32], &[I32]),
            Op::Clock => is(&[], &[I64]),
            Op::Call(id) => self.module.functions.get(id).is_some_and(|it| is(&it.types(it.params()), &it.returns)),
            Op::CallIndirect => args.first() == Some(&I64),
            Op::Service(service) => is(service.params(), service.results()),
            _ => matches!(*results, [result] if admits_arithmetic(op, args, result)),
        }
    }
}

/// The operands after the address, if that suits a space that can be written.
fn written(space: Space, args: &[Type]) -> Option<&[Type]> {
    args.strip_prefix(&[space.address_type()]).filter(|_| !matches!(space, Space::Const | Space::Param))
}

fn is_transfer(types: &[Type]) -> bool {
    (1..=8).contains(&types.len()) && types.iter().all(|&ty| ty == types[0] && ty != Type::I1)
}

fn admits_arithmetic(op: Op, args: &[Type], result: Type) -> bool {
    use Type::*;
    let floats = |count: usize| result >= I32 && args == &[result; 3][..count];
    match (op, args) {
        (Op::Unary(_) | Op::Soft(SoftOp::Sqrt, _), _) => floats(1),
        (Op::Binary(BinaryOp::And | BinaryOp::Or | BinaryOp::Xor), _) => args == [result; 2],
        (Op::Binary(op), _) if !op.is_float() => result != I1 && args == [result; 2],
        (Op::Binary(_) | Op::Soft(SoftOp::Add | SoftOp::Mul | SoftOp::Div, _), _) => floats(2),
        (Op::Fma | Op::Soft(SoftOp::Fma, _), _) => floats(3),
        (Op::Compare(condition), &[a, b]) => a == b && result == I1 && (a >= I32 || !condition.is_float()),
        (Op::Select, _) => args == [I1, result, result],
        (Op::Convert(Conversion::ZeroExtend | Conversion::SignExtend), &[from]) => from < result,
        (Op::Convert(Conversion::Truncate), &[from]) => from > result,
        (Op::Convert(Conversion::FloatToFloat), &[from]) => {
            matches!((from, result), (I32, I16 | I64) | (I16 | I64, I32))
        }
        (Op::Convert(_), &[from]) => from >= I32 && result >= I32,
        (Op::Soft(SoftOp::FromSigned | SoftOp::FromUnsigned, _), [I64]) => result >= I16,
        (Op::Soft(SoftOp::Narrow, _), [I64]) => matches!(result, I16 | I32),
        (Op::Soft(SoftOp::NarrowToBfloat, _), [I64]) => result == I16,
        _ => false,
    }
}
