//! Variables, addresses, loads, stores and copies.

use spirv::{Decoration, MemoryAccess, Op, StorageClass};

use super::Body;
use super::Rule::{self, Does, Gives};
use crate::annotations::alignment;
use crate::binary::Id;
use crate::error::{Result, ensure};
use crate::globals::{Definition, Globals};
use crate::types::{Kind, Members, Number, Space, Type, list};
use crate::value::Value;

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(match op {
        Op::Variable => Gives(|b| b.variable()),
        Op::Load => Gives(|b| b.load()),
        Op::Store => Does(|b| b.store()),
        Op::CopyMemory | Op::CopyMemorySized => Does(|b| b.copy()),
        Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
            Gives(|b| b.access_chain())
        }
        Op::PtrDiff => Gives(|b| b.pointer_difference()),
        Op::SizeOf => Gives(|b| {
            let pointer = b.next()?;
            Ok(Value::number(b.result.number_of(Kind::Integer)?, b.globals.pointee(&pointer.ty)?.layout()?.size))
        }),
        Op::LifetimeStart | Op::LifetimeStop => Does(|_| Ok(())),
        _ => return None,
    })
}

/// An address computation, for an instruction or for a constant.
pub struct Chain {
    pub keyword: &'static str,
    pub operands: String,
    enters_packed_struct: bool,
}

impl Globals<'_> {
    pub fn chain(&self, op: Op, base: &Value, mut indices: Vec<Value>) -> Result<Chain> {
        if matches!(op, Op::AccessChain | Op::InBoundsAccessChain) {
            indices.insert(0, Value::int(0));
        }
        for index in &indices {
            index.ty.expect(&index.ty.number_of(Kind::Integer)?.scalar().into())?;
        }
        let pointee = self.pointee(&base.ty)?;
        pointee.layout()?;
        let (mut ty, mut enters_packed_struct) = (pointee.clone(), false);
        for index in indices.iter_mut().skip(1) {
            ty = match &ty {
                Type::Aggregate(aggregate) => match &aggregate.members {
                    Members::Array(element, _) => element.clone(),
                    Members::Struct { is_packed, .. } => {
                        enters_packed_struct |= is_packed;
                        let field = index.bits()?;
                        *index = Value::number(Number::INT, field);
                        ty.member(field)?
                    }
                },
                _ => ty.member(0)?,
            };
        }
        let is_in_bounds = matches!(op, Op::InBoundsAccessChain | Op::InBoundsPtrAccessChain);
        let keyword = if is_in_bounds { "getelementptr inbounds" } else { "getelementptr" };
        let operands = format!("{pointee}, {}", list([base].into_iter().chain(&indices)));
        Ok(Chain { keyword, operands, enters_packed_struct })
    }
}

/// A pointer, and how an instruction uses it.
struct Access {
    pointer: Value,
    align: u64,
    is_volatile: bool,
}

impl Access {
    fn keyword(&self) -> &'static str {
        if self.is_volatile { "volatile " } else { "" }
    }
}

impl Body<'_, '_> {
    pub(super) fn allocate(&mut self, ty: &Type, align: u64) -> Value {
        self.in_prologue(|b| b.emit(Type::pointer(Space::Generic), format_args!("alloca {ty}, align {align}")))
    }

    fn variable(&mut self) -> Result<Value> {
        let class = self.operands.one_of(StorageClass::from_u32)?;
        ensure!(class == StorageClass::Function, "a variable of the storage class {class:?} is within a function");
        let ty = self.globals.pointee(&self.result)?;
        let align = self.globals.annotations.alignment(self.id)?.unwrap_or(1).max(ty.layout()?.align);
        let variable = self.allocate(&ty, align);
        if !self.operands.is_empty() {
            let initial = self.next_of(ty)?;
            self.statement(format_args!("store {initial}, {variable}, align {align}"));
        }
        Ok(variable)
    }

    /// Reads the memory operands that apply to the pointer `id`. Without them, it is aligned to `natural`.
    fn access(&mut self, id: Id, natural: u64) -> Result<Access> {
        let mask = MemoryAccess::from_bits_retain(self.operands.optional().unwrap_or(0));
        let stated = if mask.contains(MemoryAccess::ALIGNED) { alignment(self.operands.word()?)? } else { None };
        let implied = if self.unaligned.contains(&id) { 1 } else { natural };
        let is_volatile =
            mask.contains(MemoryAccess::VOLATILE) || self.globals.annotations.has(id, Decoration::Volatile);
        let pointer = self.value(id)?;
        pointer.ty.space()?;
        Ok(Access {
            pointer,
            align: stated.or(self.globals.annotations.alignment(id)?).unwrap_or(implied),
            is_volatile,
        })
    }

    fn load(&mut self) -> Result<Value> {
        let (ty, pointer) = (self.result.clone(), self.operands.word()?);
        if let Some(&Definition::BuiltIn(built_in, _)) = self.globals.definitions.get(&pointer) {
            return self.read_built_in(built_in, ty.number()?);
        }
        let from = self.access(pointer, ty.layout()?.align)?;
        Ok(self.emit(ty.clone(), format_args!("load {}{ty}, {}, align {}", from.keyword(), from.pointer, from.align)))
    }

    fn store(&mut self) -> Result {
        let (pointer, value) = (self.operands.word()?, self.next()?);
        let to = self.access(pointer, value.ty.layout()?.align)?;
        ensure!(to.pointer.ty.space()? != Space::Constant, "it writes to constant memory");
        self.statement(format_args!("store {}{value}, {}, align {}", to.keyword(), to.pointer, to.align));
        Ok(())
    }

    fn copy(&mut self) -> Result {
        let (target, source) = (self.operands.word()?, self.operands.word()?);
        let (size, natural) = if self.instruction.op == Op::CopyMemorySized {
            (self.next_index(Number::LONG)?, 1)
        } else {
            let pointer = self.value(target)?;
            let layout = self.globals.pointee(&pointer.ty)?.layout()?;
            (Value::number(Number::LONG, layout.size), layout.align)
        };
        let first_mask = self.operands;
        let to = self.access(target, natural)?;
        // The source shares the target's memory operands unless a second set follows.
        if self.operands.is_empty() {
            self.operands = first_mask;
        }
        let from = self.access(source, natural)?;
        let is_volatile = Value::number(Number::BOOL, (to.is_volatile || from.is_volatile).into());
        let [to_space, from_space] = [to.pointer.ty.space()?, from.pointer.ty.space()?].map(|space| space as u32);
        let name = format!("llvm.memcpy.p{to_space}.p{from_space}.i64");
        self.globals.symbols.declare(&name, Type::Void, &format!("{}, {}, i64, i1", to.pointer.ty, from.pointer.ty));
        let [to, from] =
            [to, from].map(|Access { pointer, align, .. }| format!("{} align {align} {pointer:#}", pointer.ty));
        self.statement(format_args!("call void @{name}({to}, {from}, {size}, {is_volatile})"));
        Ok(())
    }

    /// Passes on to the result that a pointer leads into a packed struct.
    pub(super) fn next_base(&mut self) -> Result<Value> {
        let base = self.operands.word()?;
        if self.unaligned.contains(&base) {
            self.unaligned.insert(self.id);
        }
        self.value(base)
    }

    fn access_chain(&mut self) -> Result<Value> {
        let (base, indices) = (self.next_base()?, self.remaining()?);
        let chain = self.globals.chain(self.instruction.op, &base, indices)?;
        if chain.enters_packed_struct {
            self.unaligned.insert(self.id);
        }
        Ok(self.emit(base.ty, format_args!("{} {}", chain.keyword, chain.operands)))
    }

    fn pointer_difference(&mut self) -> Result<Value> {
        let first = self.next()?;
        let (second, size) = (self.next_of(first.ty.clone())?, self.globals.pointee(&first.ty)?.layout()?.size);
        let [first, second] = [first, second].map(|pointer| self.cast("ptrtoint", &pointer, Number::LONG));
        let bytes = self.binary("sub", &first, &second);
        let elements = self.binary("sdiv", &bytes, &Value::number(Number::LONG, size.max(1)));
        self.resize(&elements, self.result.number_of(Kind::Integer)?, true)
    }
}
