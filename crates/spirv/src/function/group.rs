//! What the work-items of a work-group or a sub-group do together.

use spirv::{GroupOperation, Op, Scope};

use super::Body;
use super::Rule::{self, Does, Gives};
use super::library::Argument;
use crate::error::{Result, ensure, unsupported};
use crate::mangling::Parameter;
use crate::types::{Kind, Number, Space, Type};
use crate::value::Value;

const BALLOT: Number = Number::INT.times(4);
const WORK_GROUP: &str = "work_group";
const FORMS: [&str; 3] = ["reduce", "scan_inclusive", "scan_exclusive"];

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(Gives(match op {
        Op::GroupAll => |b| b.vote("all"),
        Op::GroupAny => |b| b.vote("any"),
        Op::GroupBroadcast => |b| b.exchange("broadcast"),
        Op::GroupIAdd | Op::GroupFAdd => |b| b.collective("add", true),
        Op::GroupSMin | Op::GroupFMin => |b| b.collective("min", true),
        Op::GroupSMax | Op::GroupFMax => |b| b.collective("max", true),
        Op::GroupUMin => |b| b.collective("min", false),
        Op::GroupUMax => |b| b.collective("max", false),
        Op::GroupAsyncCopy => |b| b.async_copy(),
        Op::GroupWaitEvents => return Some(Does(|b| b.wait_for_events())),

        Op::GroupNonUniformElect => |b| b.group_function("elect").and_then(|name| b.test(&name, &[])),
        Op::GroupNonUniformAll => |b| b.vote("non_uniform_all"),
        Op::GroupNonUniformAny => |b| b.vote("non_uniform_any"),
        Op::GroupNonUniformAllEqual => |b| b.all_equal(),
        Op::GroupNonUniformBroadcast => |b| b.exchange("non_uniform_broadcast"),
        Op::GroupNonUniformBroadcastFirst => |b| b.exchange("broadcast_first"),
        Op::GroupNonUniformShuffle => |b| b.exchange("shuffle"),
        Op::GroupNonUniformShuffleXor => |b| b.exchange("shuffle_xor"),
        Op::GroupNonUniformShuffleUp => |b| b.exchange("shuffle_up"),
        Op::GroupNonUniformShuffleDown => |b| b.exchange("shuffle_down"),
        Op::GroupNonUniformRotateKHR => |b| b.rotate(),
        Op::GroupNonUniformIAdd | Op::GroupNonUniformFAdd => |b| b.partial_collective("add", true),
        Op::GroupNonUniformIMul | Op::GroupNonUniformFMul => |b| b.partial_collective("mul", true),
        Op::GroupNonUniformSMin | Op::GroupNonUniformFMin => |b| b.partial_collective("min", true),
        Op::GroupNonUniformSMax | Op::GroupNonUniformFMax => |b| b.partial_collective("max", true),
        Op::GroupNonUniformUMin => |b| b.partial_collective("min", false),
        Op::GroupNonUniformUMax => |b| b.partial_collective("max", false),
        Op::GroupNonUniformBitwiseAnd | Op::GroupNonUniformLogicalAnd => |b| b.partial_collective("and", true),
        Op::GroupNonUniformBitwiseOr | Op::GroupNonUniformLogicalOr => |b| b.partial_collective("or", true),
        Op::GroupNonUniformBitwiseXor | Op::GroupNonUniformLogicalXor => |b| b.partial_collective("xor", true),
        Op::GroupNonUniformBallot => |b| {
            let (name, predicate) = (b.group_function("ballot")?, b.next_index(Number::INT)?);
            b.call_on(BALLOT, &name, &[predicate], true)
        },
        Op::GroupNonUniformInverseBallot => |b| {
            let (name, ballot) = (b.group_function("inverse_ballot")?, b.next_of(BALLOT)?);
            b.test(&name, &[ballot])
        },
        Op::GroupNonUniformBallotBitExtract => |b| {
            let (name, ballot, lane) =
                (b.group_function("ballot_bit_extract")?, b.next_of(BALLOT)?, b.next_index(Number::INT)?);
            b.test(&name, &[ballot, lane])
        },
        Op::GroupNonUniformBallotBitCount => |b| {
            let name =
                b.group_function("ballot_")? + b.next_operation(["bit_count", "inclusive_scan", "exclusive_scan"])?;
            b.count_in_ballot(&name)
        },
        Op::GroupNonUniformBallotFindLSB => {
            |b| b.group_function("ballot_find_lsb").and_then(|it| b.count_in_ballot(&it))
        }
        Op::GroupNonUniformBallotFindMSB => {
            |b| b.group_function("ballot_find_msb").and_then(|it| b.count_in_ballot(&it))
        }
        _ => return None,
    }))
}

impl Body<'_, '_> {
    /// Reads the scope, and gives the built-in function with that ending.
    fn group_function(&mut self, ending: &str) -> Result<String> {
        match self.next_scope()? {
            Some(Scope::Workgroup) => Ok(format!("{WORK_GROUP}_{ending}")),
            Some(Scope::Subgroup) => Ok(format!("sub_group_{ending}")),
            _ => unsupported("a group that is not a work-group or a sub-group"),
        }
    }

    fn next_operation<'n>(&mut self, [reduce, inclusive, exclusive]: [&'n str; 3]) -> Result<&'n str> {
        match self.operands.one_of(GroupOperation::from_u32)? {
            GroupOperation::Reduce => Ok(reduce),
            GroupOperation::InclusiveScan => Ok(inclusive),
            GroupOperation::ExclusiveScan => Ok(exclusive),
            other => unsupported(format_args!("the group operation {other:?}")),
        }
    }

    /// Calls a function that gives its truth as an `int`.
    fn test(&mut self, name: &str, values: &[Value]) -> Result<Value> {
        let truth = self.call_on(Number::INT, name, values, false)?;
        Ok(self.is_set(&truth))
    }

    fn vote(&mut self, ending: &str) -> Result<Value> {
        let (name, predicate) = (self.group_function(ending)?, self.next_index(Number::INT)?);
        let truth = self.call_on(Number::INT, &name, &[predicate], true)?;
        Ok(self.is_set(&truth))
    }

    /// The components of the next operand, with booleans as integers.
    fn next_lanes(&mut self) -> Result<Vec<Value>> {
        let mut value = self.next()?;
        if let Ok(booleans) = value.ty.number_of(Kind::Bool) {
            value = self.resize(&value, Number::INT.times(booleans.lanes), false)?;
        }
        self.lanes(&value)
    }

    /// Calls a function of scalars for each of `lanes`, and gives the instruction's result.
    /// Each of `others` follows as an argument, signed or not.
    fn for_each_lane(
        &mut self,
        name: &str,
        lanes: Vec<Value>,
        is_signed: bool,
        others: &[(Value, bool)],
    ) -> Result<Value> {
        let (result, mut results) = (self.result.number()?, Vec::new());
        for lane in lanes {
            let arguments = [(lane.clone(), is_signed)].into_iter().chain(others.iter().cloned());
            let arguments = arguments.map(|(value, is_signed)| Argument::new(value, is_signed));
            let value = self.call_built_in(lane.ty, name, &arguments.collect::<Result<Vec<_>>>()?);
            results.push(if result.kind == Kind::Bool { self.resize(&value, Number::BOOL, false)? } else { value });
        }
        self.construct(result.into(), &results)
    }

    fn all_equal(&mut self) -> Result<Value> {
        let (name, lanes) = (self.group_function("non_uniform_all_equal")?, self.next_lanes()?);
        lanes.into_iter().try_fold(Value::number(Number::BOOL, 1), |so_far, lane| {
            let is_equal = self.test(&name, &[lane])?;
            Ok(self.binary("and", &so_far, &is_equal))
        })
    }

    /// The value may be followed by what chooses the other work-item.
    fn exchange(&mut self, ending: &str) -> Result<Value> {
        let (name, lanes) = (self.group_function(ending)?, self.next_lanes()?);
        let index = if name.starts_with(WORK_GROUP) { Number::LONG } else { Number::INT };
        let mut indices = Vec::new();
        while !self.operands.is_empty() {
            for lane in self.next_lanes()? {
                indices.push((self.resize(&lane, index, false)?, false));
            }
        }
        self.for_each_lane(&name, lanes, false, &indices)
    }

    fn collective(&mut self, operation: &str, is_signed: bool) -> Result<Value> {
        let (group, form, lanes) = (self.group_function("")?, self.next_operation(FORMS)?, self.next_lanes()?);
        self.for_each_lane(&format!("{group}{form}_{operation}"), lanes, is_signed, &[])
    }

    /// Over the work-items of a sub-group that arrive, or over a cluster of them.
    fn partial_collective(&mut self, operation: &str, is_signed: bool) -> Result<Value> {
        let group = self.group_function("")?;
        let mut ahead = self.operands;
        if ahead.word()? == GroupOperation::ClusteredReduce as u32 {
            self.operands = ahead;
            let (lanes, size) = (self.next_lanes()?, [(self.next_index(Number::INT)?, false)]);
            return self.for_each_lane(&format!("{group}clustered_reduce_{operation}"), lanes, is_signed, &size);
        }
        let (form, lanes) = (self.next_operation(FORMS)?, self.next_lanes()?);
        self.for_each_lane(&format!("{group}non_uniform_{form}_{operation}"), lanes, is_signed, &[])
    }

    fn rotate(&mut self) -> Result<Value> {
        let (mut name, lanes) = (self.group_function("")?, self.next_lanes()?);
        let mut others = vec![(self.next_index(Number::INT)?, true)];
        if !self.operands.is_empty() {
            name += "clustered_";
            others.push((self.next_index(Number::INT)?, false));
        }
        self.for_each_lane(&(name + "rotate"), lanes, false, &others)
    }

    fn count_in_ballot(&mut self, name: &str) -> Result<Value> {
        let ballot = self.next_of(BALLOT)?;
        let count = self.call_on(Number::INT, name, &[ballot], false)?;
        self.resize(&count, self.result.number()?, false)
    }

    fn require_work_group(&mut self) -> Result {
        ensure!(self.next_scope()? == Some(Scope::Workgroup), "only a work-group can copy asynchronously");
        Ok(())
    }

    fn element_type(&self, pointer: &Value) -> Result<Number> {
        let mut ty = self.globals.pointee(&pointer.ty)?;
        while let Type::Aggregate(_) = ty {
            ty = ty.member(0)?;
        }
        ty.number()
    }

    fn async_copy(&mut self) -> Result<Value> {
        self.require_work_group()?;
        let (to, from) = (self.next()?, self.next()?);
        // clang may leave either pointer as one to bytes, or to the array that it came from.
        let [first, second] = [self.element_type(&to)?, self.element_type(&from)?];
        let element = Parameter::number(std::cmp::max_by_key(first, second, |it| it.bits * it.lanes), true);
        let arguments = [
            Argument::pointer(to, element.clone(), "")?,
            Argument::pointer(from, element, "K")?,
            Argument::new(self.next_index(Number::LONG)?, false)?,
            Argument::new(self.next_index(Number::LONG)?, false)?,
            Argument::new(self.next_of(Type::Event)?, false)?,
        ];
        Ok(self.call_built_in(Type::Event, "async_work_group_strided_copy", &arguments))
    }

    fn wait_for_events(&mut self) -> Result {
        self.require_work_group()?;
        let (count, events) = (self.next_index(Number::INT)?, self.next_of(Type::pointer(Space::Generic))?);
        let arguments =
            [Argument::new(count, true)?, Argument::pointer(events, Parameter::of(&Type::Event, false)?, "")?];
        self.call_built_in(Type::Void, "wait_group_events", &arguments);
        Ok(())
    }
}
