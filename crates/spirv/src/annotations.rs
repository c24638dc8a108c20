//! What a module says about its ids before it defines them: names, decorations, entry points and instruction sets.

use rustc_hash::FxHashMap;
use spirv::{AddressingModel, Decoration, ExecutionModel, FunctionParameterAttribute, LinkageType, MemoryModel, Op};

use crate::binary::{Id, Instruction, Operands};
use crate::error::{Error, Result, ensure};

pub struct EntryPoint<'a> {
    pub declaration: Instruction<'a>,
    pub function: Id,
    pub name: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InstructionSet {
    OpenCl,
    /// `NonSemantic.Shader.DebugInfo`, which has instructions of its own for lines.
    Lines,
    WithoutEffect,
}

#[derive(Default)]
pub struct Annotations<'a> {
    pub names: FxHashMap<Id, String>,
    pub strings: FxHashMap<Id, String>,
    pub sets: FxHashMap<Id, InstructionSet>,
    pub entry_points: Vec<EntryPoint<'a>>,
    /// The `OpExecutionMode`s of each function.
    pub modes: FxHashMap<Id, Vec<Instruction<'a>>>,
    decorations: FxHashMap<Id, Vec<(Decoration, Operands<'a>)>>,
    /// The decoration groups that apply to an id.
    groups: FxHashMap<Id, Vec<Id>>,
    has_memory_model: bool,
}

impl<'a> Annotations<'a> {
    /// Also gives the instructions that remain.
    pub fn read(instructions: &[Instruction<'a>]) -> std::result::Result<(Self, Vec<Instruction<'a>>), Error> {
        let (mut annotations, mut others) = (Self::default(), Vec::new());
        for &instruction in instructions {
            if !instruction.blame(annotations.take(instruction))? {
                others.push(instruction);
            }
        }
        if !annotations.has_memory_model {
            return Err(Error::new("the module has no OpMemoryModel"));
        }
        Ok((annotations, others))
    }

    fn take(&mut self, instruction: Instruction<'a>) -> Result<bool> {
        let mut operands = instruction.operands;
        match instruction.op {
            Op::Name => drop(self.names.insert(operands.word()?, operands.string()?)),
            Op::String => drop(self.strings.insert(operands.word()?, operands.string()?)),
            Op::ExtInstImport => drop(self.sets.insert(operands.word()?, instruction_set(&operands.string()?)?)),
            Op::MemoryModel => self.check_memory_model(operands)?,
            Op::EntryPoint => {
                let model = operands.one_of(ExecutionModel::from_u32)?;
                ensure!(model == ExecutionModel::Kernel, "the entry point is a {model:?} shader, not a kernel");
                let (function, name) = (operands.word()?, operands.string()?);
                self.entry_points.push(EntryPoint { declaration: instruction, function, name });
            }
            Op::ExecutionMode | Op::ExecutionModeId => {
                self.modes.entry(operands.word()?).or_default().push(instruction);
            }
            Op::Decorate => {
                let (target, decoration) = (operands.word()?, operands.one_of(Decoration::from_u32)?);
                self.decorations.entry(target).or_default().push((decoration, operands));
            }
            Op::GroupDecorate => {
                let group = operands.word()?;
                operands.rest().iter().for_each(|&target| self.groups.entry(target).or_default().push(group));
            }
            // An instruction that is not supported is refused where it stands, whatever the module declares.
            Op::Capability | Op::Extension => {}
            // For kernels, these decorations only make promises.
            Op::DecorateId | Op::DecorateString | Op::MemberDecorate | Op::MemberDecorateString => {}
            Op::DecorationGroup | Op::GroupMemberDecorate => {}
            Op::Nop | Op::Source | Op::SourceContinued | Op::SourceExtension | Op::MemberName | Op::ModuleProcessed => {
            }
            _ => return Ok(false),
        }
        Ok(true)
    }

    fn check_memory_model(&mut self, mut operands: Operands) -> Result {
        let (addressing, memory) =
            (operands.one_of(AddressingModel::from_u32)?, operands.one_of(MemoryModel::from_u32)?);
        ensure!(memory == MemoryModel::OpenCL, "the memory model is {memory:?}, so the module is not for OpenCL");
        ensure!(
            addressing == AddressingModel::Physical64,
            "the addressing model is {addressing:?}, but devices have 64-bit addresses; compile for spirv64 or spir64"
        );
        self.has_memory_model = true;
        Ok(())
    }

    /// The operands of each such decoration of `id`.
    fn each(&self, id: Id, wanted: Decoration) -> impl Iterator<Item = Operands<'a>> {
        let targets = self.groups.get(&id).into_iter().flatten().copied().chain([id]);
        let decorations = targets.filter_map(|target| self.decorations.get(&target)).flatten();
        decorations.filter(move |(decoration, _)| *decoration == wanted).map(|&(_, operands)| operands)
    }

    pub fn has(&self, id: Id, decoration: Decoration) -> bool {
        self.each(id, decoration).next().is_some()
    }

    /// The operand of a decoration that has one.
    pub fn value<T>(&self, id: Id, decoration: Decoration, from_word: fn(u32) -> Option<T>) -> Result<Option<T>> {
        self.each(id, decoration).next().map(|mut operands| operands.one_of(from_word)).transpose()
    }

    pub fn has_attribute(&self, id: Id, attribute: FunctionParameterAttribute) -> bool {
        self.each(id, Decoration::FuncParamAttr).any(|mut operands| operands.optional() == Some(attribute as u32))
    }

    pub fn is_restrict(&self, id: Id) -> bool {
        self.has_attribute(id, FunctionParameterAttribute::NoAlias) || self.has(id, Decoration::Restrict)
    }

    pub fn alignment(&self, id: Id) -> Result<Option<u64>> {
        self.value(id, Decoration::Alignment, Some)?.map_or(Ok(None), alignment)
    }

    pub fn linkage(&self, id: Id) -> Result<Option<(String, LinkageType)>> {
        /// The Khronos translator's own mark for what has no linkage, which some of its versions write out.
        const INTERNAL: u32 = 0x7fff_fffe;
        let Some(mut operands) = self.each(id, Decoration::LinkageAttributes).next() else { return Ok(None) };
        let name = operands.string()?;
        if { operands }.word()? == INTERNAL {
            return Ok(None);
        }
        Ok(Some((name, operands.one_of(LinkageType::from_u32)?)))
    }

    /// Every name by which another module can know something in this one.
    pub fn public_names(&self) -> impl Iterator<Item = String> {
        let linked = self.decorations.keys().filter_map(|&id| Some(self.linkage(id).ok()??.0));
        linked.chain(self.entry_points.iter().map(|entry| entry.name.clone()))
    }
}

/// Zero leaves the alignment open.
pub fn alignment(bytes: u32) -> Result<Option<u64>> {
    ensure!(bytes.count_ones() <= 1, "the alignment {bytes} is not a power of two");
    Ok((bytes != 0).then_some(bytes.into()))
}

fn instruction_set(name: &str) -> Result<InstructionSet> {
    Ok(match name {
        "OpenCL.std" => InstructionSet::OpenCl,
        "OpenCL.DebugInfo.100" | "DebugInfo" | "SPIRV.debug" => InstructionSet::WithoutEffect,
        _ if name.starts_with("NonSemantic.Shader.DebugInfo.") => InstructionSet::Lines,
        _ if name.starts_with("NonSemantic.") => InstructionSet::WithoutEffect,
        _ => return Err(format!("the instruction set {name:?} is not supported")),
    })
}
