//! Constants and specialisation constants.

mod scalar;

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use spirv::{Decoration, Op, SamplerAddressingMode, SamplerFilterMode};

use crate::annotations::Annotations;
use crate::binary::{Id, Instruction, Operands};
use crate::error::{Error, Result, ensure, unsupported};
use crate::function::{Chain, cast_between};
use crate::globals::Globals;
use crate::limits;
use crate::types::{Kind, Number, Type};
use crate::value::Value;

/// The size in bytes of each specialisation constant, by its `SpecId`.
pub fn sizes(instructions: &[Instruction]) -> std::result::Result<BTreeMap<u32, usize>, Error> {
    let (annotations, instructions) = Annotations::read(instructions)?;
    let (mut of_types, mut sizes) = (FxHashMap::default(), BTreeMap::new());
    let mut take = |Instruction { op, mut operands, .. }| {
        match op {
            Op::TypeBool => drop(of_types.insert(operands.word()?, 1)),
            Op::TypeInt | Op::TypeFloat => drop(of_types.insert(operands.word()?, operands.word()? as usize / 8)),
            Op::SpecConstant | Op::SpecConstantTrue | Op::SpecConstantFalse => {
                let size = of_types.get(&operands.word()?).copied().filter(|&size| size <= size_of::<u64>());
                sizes.extend(annotations.value(operands.word()?, Decoration::SpecId, Some)?.zip(size));
            }
            _ => {}
        }
        Ok(())
    };
    instructions.iter().try_for_each(|instruction| instruction.blame(take(*instruction)))?;
    Ok(sizes)
}

impl Globals<'_> {
    pub fn constant(&self, op: Op, ty: Type, id: Id, mut operands: Operands) -> Result<Value> {
        let parts = ty.layout()?.parts;
        match op {
            Op::Undef => return Ok(Value::undefined(ty)),
            Op::ConstantNull => return Ok(Value::zero(ty)),
            _ => {}
        }
        ensure!(parts <= limits::PARTS_OF_CONSTANT, "the constant has over {} parts", limits::PARTS_OF_CONSTANT);
        let chosen = self.annotations.value(id, Decoration::SpecId, Some)?.and_then(|id| self.specialisation.get(&id));
        let truth = |default| Value::number(Number::BOOL, chosen.map_or(default, |&bits| bits != 0).into());
        let value = match op {
            Op::ConstantTrue | Op::SpecConstantTrue => truth(true),
            Op::ConstantFalse | Op::SpecConstantFalse => truth(false),
            Op::Constant | Op::SpecConstant => {
                let scalar = ty.number()?.scalar();
                Value::number(scalar, chosen.copied().unwrap_or(operands.literal(scalar.bits)?))
            }
            Op::ConstantComposite | Op::SpecConstantComposite => Value::composite(ty.clone(), self.values(operands)?)?,
            Op::ConstantSampler => sampler(operands)?,
            Op::SpecConstantOp => self.fold(operands.one_of(Op::from_u32)?, &ty, operands)?,
            _ => return unsupported("this constant"),
        };
        value.retyped(&ty)
    }

    fn values(&self, mut operands: Operands) -> Result<Vec<Value>> {
        operands.rest().iter().map(|&id| self.value(id)).collect()
    }

    /// LLVM has few constant expressions, and an array's length must be a number, so all but addresses are computed.
    fn fold(&self, op: Op, ty: &Type, mut operands: Operands) -> Result<Value> {
        let all = operands;
        let first = self.value(operands.word()?)?;
        match op {
            Op::CompositeExtract => operands.rest().iter().try_fold(first, |whole, &index| whole.member(index.into())),
            Op::CompositeInsert => inserted(&self.value(operands.word()?)?, operands.rest(), first),
            Op::VectorShuffle => {
                let both = [members(&first)?, members(&self.value(operands.word()?)?)?].concat();
                let undefined = Value::undefined(ty.member(0)?);
                let pick = |&index: &u32| both.get(index as usize).unwrap_or(&undefined).clone();
                Value::composite(ty.clone(), operands.rest().iter().map(pick).collect())
            }
            Op::Select if first.ty.length() == 0 => {
                let [if_true, if_false] = [operands.word()?, operands.word()?];
                self.value(if first.bits()? != 0 { if_true } else { if_false })
            }
            Op::AccessChain | Op::InBoundsAccessChain | Op::PtrAccessChain | Op::InBoundsPtrAccessChain => {
                let Chain { keyword, operands, .. } = self.chain(op, &first, self.values(operands)?)?;
                expression(Type::pointer(first.ty.space()?), format!("{keyword} ({operands})"))
            }
            _ if first.ty.space().is_ok() || ty.space().is_ok() => match cast_between(op, &first.ty, ty)? {
                Some(cast) => expression(ty.clone(), format!("{cast} ({first} to {ty})")),
                None => Ok(first),
            },
            Op::Bitcast if first.ty.length() != ty.length() => regrouped(&first, ty.number()?),
            _ => componentwise(op, ty.number()?, &self.values(all)?),
        }
    }
}

/// A sampler is the bits of OpenCL C's `CLK_*` names, in place of an address.
fn sampler(mut operands: Operands) -> Result<Value> {
    let addressing = operands.one_of(SamplerAddressingMode::from_u32)? as u32;
    let (is_normalized, filter) = (operands.word()? != 0, operands.one_of(SamplerFilterMode::from_u32)? as u32);
    let bits = u32::from(is_normalized) | addressing << 1 | 0x10 << filter;
    Ok(Value::text(Type::Sampler, format!("inttoptr (i64 {bits} to {})", Type::Sampler)))
}

fn expression(ty: Type, text: String) -> Result<Value> {
    ensure!(text.len() <= limits::EXPRESSION_BYTES, "the constant address is nested too deeply");
    Ok(Value::text(ty, text))
}

fn members(composite: &Value) -> Result<Vec<Value>> {
    composite.ty.check_value()?;
    (0..composite.ty.length()).map(|index| composite.member(index)).collect()
}

fn lanes(number: &Value) -> Result<Vec<Value>> {
    if number.ty.number()?.lanes == 1 { Ok(vec![number.clone()]) } else { members(number) }
}

fn from_lanes(ty: Number, lanes: impl Iterator<Item = Result<u64>>) -> Result<Value> {
    let lanes = lanes.map(|bits| Ok(Value::number(ty.scalar(), bits?))).collect::<Result<Vec<_>>>()?;
    if let [scalar] = &lanes[..] { Ok(scalar.clone()) } else { Value::composite(ty.into(), lanes) }
}

fn inserted(whole: &Value, path: &[u32], part: Value) -> Result<Value> {
    let Some((&index, rest)) = path.split_first() else { return Ok(part) };
    let (replacement, mut members) = (inserted(&whole.member(index.into())?, rest, part)?, members(whole)?);
    members[index as usize] = replacement;
    Value::composite(whole.ty.clone(), members)
}

/// The same bytes in another number of lanes.
fn regrouped(value: &Value, to: Number) -> Result<Value> {
    let from = value.ty.number()?;
    let fits = from.bits * from.lanes == to.bits * to.lanes && from.kind != Kind::Bool && to.kind != Kind::Bool;
    ensure!(fits, "{from} and {to} differ in size");
    let bits = lanes(value)?.iter().map(Value::bits).collect::<Result<Vec<_>>>()?;
    let bytes =
        Vec::from_iter(bits.iter().flat_map(|bits| bits.to_le_bytes().into_iter().take(from.bits as usize / 8)));
    let join = |bytes: &[u8]| Ok(bytes.iter().rfold(0, |bits, &byte| bits << 8 | u64::from(byte)));
    from_lanes(to, bytes.chunks(to.bits as usize / 8).map(join))
}

fn componentwise(op: Op, ty: Number, operands: &[Value]) -> Result<Value> {
    let operands = operands.iter().map(lanes).collect::<Result<Vec<_>>>()?;
    ensure!(operands.iter().all(|lanes| lanes.len() == ty.lanes as usize), "the operands differ from {ty} in length");
    let lane = |index: usize| scalar::evaluate(op, ty.scalar(), &Vec::from_iter(operands.iter().map(|it| &it[index])));
    from_lanes(ty, (0..ty.lanes as usize).map(lane))
}
