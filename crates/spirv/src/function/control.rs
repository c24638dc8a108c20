//! Blocks, branches, phis and calls.

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::{LoopControl, Op};

use super::Body;
use super::Rule::{self, Does, Gives};
use crate::binary::{Id, Instruction};
use crate::error::{Error, Result, ensure};
use crate::types::{Kind, Number, Type, list};
use crate::value::Value;

pub(super) fn rule(op: Op) -> Option<Rule> {
    Some(match op {
        Op::Label => Does(|b| b.label()),
        Op::Phi => Gives(|b| b.phi()),
        Op::Branch => Does(|b| b.branch(None)),
        Op::BranchConditional => Does(|b| b.next_of(Number::BOOL).and_then(|condition| b.branch(Some(condition)))),
        Op::Switch => Does(|b| b.switch()),
        Op::Return => Does(|b| b.signature.result.expect(&Type::Void).map(|()| b.end_block("ret void"))),
        Op::ReturnValue => Does(|b| b.next_of(b.signature.result.clone()).map(|it| b.end_block(&format!("ret {it}")))),
        Op::Unreachable => Does(|b| {
            b.end_block("unreachable");
            Ok(())
        }),
        Op::LoopMerge => Does(|b| b.loop_merge()),
        Op::FunctionCall => Gives(|b| b.function_call()),
        Op::ExpectKHR => Gives(|b| b.next()),
        Op::SelectionMerge | Op::AssumeTrueKHR | Op::LoopControlINTEL | Op::FunctionEnd => Does(|_| Ok(())),
        _ => return None,
    })
}

#[derive(Default)]
pub(super) struct Flow<'a> {
    /// The block that has not ended yet.
    open: Option<Block>,
    first: Option<Id>,
    labels: FxHashSet<Id>,
    branches: Vec<(Instruction<'a>, Id)>,
    /// The start of every edge that leads to a label.
    predecessors: FxHashMap<Id, Vec<Block>>,
    phis: Vec<Phi<'a>>,
    /// The metadata for the branches back to a loop's header.
    loop_hints: FxHashMap<Id, String>,
}

#[derive(Clone)]
struct Block {
    id: Id,
    /// The label in LLVM, which changes where one instruction needs several blocks.
    label: String,
}

/// Its line is written last, when all edges and values are known.
struct Phi<'a> {
    instruction: Instruction<'a>,
    line: usize,
    block: Id,
    value: Value,
    incoming: &'a [[Id; 2]],
}

impl Flow<'_> {
    /// Checks that an instruction stands within a block, or between blocks, as it should.
    pub(super) fn admit(&self, op: Op) -> Result {
        match (matches!(op, Op::Label | Op::FunctionEnd), &self.open) {
            (true, Some(block)) => Err(format!("the block {} has no end", block.id)),
            (false, None) => Err("it stands outside a block".into()),
            _ => Ok(()),
        }
    }

    fn current(&mut self) -> Result<&mut Block> {
        Ok(self.open.as_mut().ok_or("it stands outside a block")?)
    }
}

impl Body<'_, '_> {
    fn label(&mut self) -> Result {
        let id = self.operands.word()?;
        ensure!(self.flow.labels.insert(id), "id {id} is defined twice");
        if self.flow.first.is_none() {
            self.flow.first = Some(id);
        }
        self.lines.push(format!("b{id}:\n"));
        self.flow.open = Some(Block { id, label: format!("b{id}") });
        Ok(())
    }

    fn end_block(&mut self, terminator: &str) {
        self.statement(terminator);
        self.flow.open = None;
    }

    /// Reads a label, and notes the edge to it.
    fn target(&mut self) -> Result<Id> {
        let (target, from) = (self.operands.word()?, self.flow.current()?.clone());
        self.flow.predecessors.entry(target).or_default().push(from);
        self.flow.branches.push((self.instruction, target));
        Ok(target)
    }

    fn branch(&mut self, condition: Option<Value>) -> Result {
        let targets = if condition.is_some() { vec![self.target()?, self.target()?] } else { vec![self.target()?] };
        let hint = targets.iter().find_map(|target| self.flow.loop_hints.get(target));
        let hint = hint.map(|hint| format!(", !llvm.loop {hint}")).unwrap_or_default();
        let labels = targets.iter().map(|target| format!("label %b{target}"));
        self.end_block(&format!("br {}{hint}", list(condition.iter().map(Value::to_string).chain(labels))));
        Ok(())
    }

    fn switch(&mut self) -> Result {
        let (selector, number) = self.next_number(Kind::Integer)?;
        selector.ty.expect(&number.scalar().into())?;
        let (default, mut cases, mut seen) = (self.target()?, String::new(), FxHashSet::default());
        while !self.operands.is_empty() {
            let case = self.operands.literal(number.bits)?;
            ensure!(seen.insert(case), "the case {case} appears twice");
            cases += &format!(" {number} {case}, label %b{}", self.target()?);
        }
        self.end_block(&format!("switch {selector}, label %b{default} [{cases} ]"));
        Ok(())
    }

    fn loop_merge(&mut self) -> Result {
        let (_merge, _continue) = (self.operands.word()?, self.operands.word()?);
        let control = LoopControl::from_bits_retain(self.operands.word()?);
        // Of the controls with a parameter that kernels use, this one comes last.
        let count = self.operands.rest().last().filter(|_| control.contains(LoopControl::PARTIAL_COUNT));
        let hint = match count {
            Some(count) => format!("!\"llvm.loop.unroll.count\", i32 {}", count.clamp(&1, &u16::MAX.into())),
            None if control.contains(LoopControl::UNROLL) => "!\"llvm.loop.unroll.enable\"".to_owned(),
            None if control.contains(LoopControl::DONT_UNROLL) => "!\"llvm.loop.unroll.disable\"".to_owned(),
            None => return Ok(()),
        };
        let header = self.flow.current()?.id;
        self.flow.loop_hints.insert(header, self.globals.metadata.loop_hint(&hint));
        Ok(())
    }

    fn phi(&mut self) -> Result<Value> {
        let block = self.flow.current()?.id;
        let follows_phi = self.flow.phis.last().is_some_and(|phi| phi.line + 1 == self.lines.len());
        let starts_block = self.lines.last() == Some(&format!("b{block}:\n"));
        ensure!(follows_phi || starts_block, "it is not at the start of its block");
        self.result.check_value()?;
        let value = Value::text(self.result.clone(), format!("%v{}", self.id));
        let (instruction, incoming) = (self.instruction, self.operands.rest().as_chunks().0);
        self.flow.phis.push(Phi { instruction, line: self.lines.len(), block, value: value.clone(), incoming });
        self.lines.push(String::new());
        Ok(value)
    }

    /// LLVM wants a value for each edge, where SPIR-V has one for each predecessor.
    fn phi_line(&mut self, phi: &Phi) -> Result<String> {
        let (value, mut edges) = (&phi.value, Vec::new());
        let sources = FxHashMap::from_iter(phi.incoming.iter().map(|&[source, block]| (block, source)));
        for Block { id, label } in self.flow.predecessors.get(&phi.block).cloned().unwrap_or_default() {
            let source = sources.get(&id).ok_or_else(|| format!("it has no value for the block {id}"))?;
            edges.push(format!("[ {:#}, %{label} ]", self.value(*source)?.retyped(&value.ty)?));
        }
        let line = format!("  {value:#} = phi {} {}\n", value.ty, list(edges));
        self.bytes += line.len();
        self.globals.check_room(self.bytes).map(|()| line)
    }

    pub(super) fn complete_blocks(&mut self) -> std::result::Result<(), Error> {
        let Flow { first, labels, branches, .. } = &self.flow;
        if let Some((branch, target)) = branches.iter().find(|(_, to)| !labels.contains(to) || Some(*to) == *first) {
            return branch.blame(Err(format!("id {target} is not a block that a branch can lead to")));
        }
        for phi in std::mem::take(&mut self.flow.phis) {
            self.lines[phi.line] = phi.instruction.blame(self.phi_line(&phi))?;
        }
        self.prologue.extend(self.flow.first.map(|first| format!("  br label %b{first}\n")));
        Ok(())
    }

    /// Runs what `emit` writes for `true` or for `false`, as the condition says.
    pub(super) fn either_way(&mut self, condition: &Value, emit: impl Fn(&mut Self, bool) -> Result) -> Result {
        let name = self.fresh_name();
        self.statement(format_args!("br {condition}, label %{name}.true, label %{name}.false"));
        for way in [true, false] {
            self.lines.push(format!("{name}.{way}:\n"));
            emit(self, way)?;
            self.statement(format_args!("br label %{name}"));
        }
        self.lines.push(format!("{name}:\n"));
        self.flow.current()?.label = name;
        Ok(())
    }

    fn function_call(&mut self) -> Result<Value> {
        let (callee, values) = (self.globals.function(self.operands.word()?)?, self.remaining()?);
        let (name, result, parameters) = (&callee.symbol.name, &callee.result, &callee.parameters);
        ensure!(values.len() == parameters.len(), "the function has {} parameters", parameters.len());
        let arguments = parameters.iter().zip(values).map(|(it, value)| Ok(it.passing(&value.retyped(&it.ty)?)));
        let arguments = list(arguments.collect::<Result<Vec<_>>>()?);
        if callee.symbol.linkage.is_none() {
            self.globals.symbols.declare(name, result, &callee.parameter_list());
        }
        Ok(self.emit(result.clone(), format_args!("call {result} @{name}({arguments})")))
    }
}
