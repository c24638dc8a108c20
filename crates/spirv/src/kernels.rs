//! Entry points. Each becomes a kernel that calls the entry point's function, and describes its arguments.

use spirv::{AccessQualifier, Decoration, ExecutionMode, FunctionParameterAttribute as Attribute, Op};

use crate::binary::Instruction;
use crate::error::{Error, Result, ensure, unsupported};
use crate::function::{ATTRIBUTES, Parameter, Signature};
use crate::globals::Globals;
use crate::metadata::quoted;
use crate::symbols::{identifier, is_identifier};
use crate::types::{Number, Space, Type, list};
use crate::value::Value;

/// The lists of strings that describe a kernel's arguments, as `kernel_arg_*` names them.
const STRING_LISTS: [&str; 5] = ["access_qual", "type", "base_type", "type_qual", "name"];

impl Globals<'_> {
    pub fn define_kernels(&mut self) -> std::result::Result<(), Error> {
        for entry in std::mem::take(&mut self.annotations.entry_points) {
            let modes = self.annotations.modes.get(&entry.function).cloned().unwrap_or_default();
            let modes = modes.iter().map(|mode| mode.blame(self.execution_mode(*mode)));
            let modes = modes.collect::<std::result::Result<String, _>>()?;
            let body = self.function(entry.function);
            entry.declaration.blame(body.and_then(|body| self.define_kernel(&entry.name, &body, &modes)))?;
        }
        Ok(())
    }

    fn define_kernel(&mut self, name: &str, body: &Signature, modes: &str) -> Result {
        ensure!(is_identifier(name), "the kernel's name {name:?} is not an identifier");
        ensure!(body.symbol.linkage.is_some(), "the kernel's function has no body");
        body.result.expect(&Type::Void)?;
        let descriptions = self.describe_arguments(name, &body.parameters)?;
        let name = &identifier(name);
        self.symbols.define(name)?;
        let (mut scope, mut location) = Default::default();
        if let Some(start) = body.start {
            let subprogram = self.subprogram(name, start)?;
            (scope, location) = (format!(" !dbg {subprogram}"), self.location(&subprogram, Some(start))?);
        }
        let (function, parameters) = (&body.symbol.name, body.parameter_list());
        self.write(format_args!(
            "define dso_local ptx_kernel void @{name}({parameters}) {ATTRIBUTES}{scope}{descriptions}{modes} {{\n  \
             call void @{function}({parameters}) alwaysinline{location}\n  ret void{location}\n}}\n"
        ))
    }

    fn attachment(&mut self, name: &str, items: impl IntoIterator<Item = String>) -> String {
        format!(" !{name} {}", self.metadata.node(format!("!{{{}}}", list(items))))
    }

    fn execution_mode(&mut self, instruction: Instruction) -> Result<String> {
        let mut operands = instruction.operands;
        let (_function, mode) = (operands.word()?, operands.one_of(ExecutionMode::from_u32)?);
        let number = |&word: &u32| match instruction.op {
            Op::ExecutionModeId => Ok(self.value(word)?.bits()? as u32),
            _ => Ok(word),
        };
        let numbers = operands.rest().iter().map(number).collect::<Result<Vec<_>>>()?;
        let sizes = numbers.iter().map(|size| format!("i32 {size}"));
        Ok(match (mode, &numbers[..]) {
            (ExecutionMode::LocalSize | ExecutionMode::LocalSizeId, [_, _, _]) if !numbers.contains(&0) => {
                self.attachment("reqd_work_group_size", sizes)
            }
            (ExecutionMode::LocalSizeHint | ExecutionMode::LocalSizeHintId, [_, _, _]) => {
                self.attachment("work_group_size_hint", sizes)
            }
            (ExecutionMode::VecTypeHint, &[hint]) => {
                self.attachment("vec_type_hint", [Value::undefined(hinted_type(hint)?).to_string(), "i32 1".to_owned()])
            }
            // These ask for what is done anyway.
            (ExecutionMode::SubgroupSize, &[size]) if size == self.environment.sub_group_size => String::new(),
            (ExecutionMode::ContractionOff | ExecutionMode::DenormPreserve, _) => String::new(),
            (ExecutionMode::SignedZeroInfNanPreserve | ExecutionMode::RoundingModeRTE, _) => String::new(),
            (ExecutionMode::FPFastMathDefault, _) => String::new(),
            _ => return unsupported(format_args!("the execution mode {mode:?} {numbers:?}")),
        })
    }

    fn describe_arguments(&mut self, kernel: &str, parameters: &[Parameter]) -> Result<String> {
        let mut rows =
            parameters.iter().enumerate().map(|(index, it)| self.describe(index, it)).collect::<Result<Vec<_>>>()?;
        let mut text = self.attachment("kernel_arg_addr_space", rows.iter().map(|(space, _)| format!("i32 {space}")));
        for (column, list) in STRING_LISTS.iter().enumerate() {
            let derived = rows.iter_mut().map(|(_, strings)| std::mem::take(&mut strings[column]));
            let recorded = self.recorded(list, kernel).filter(|recorded| recorded.len() == parameters.len());
            let strings = recorded.unwrap_or_else(|| derived.collect());
            text +=
                &self.attachment(&format!("kernel_arg_{list}"), strings.iter().map(|it| format!("!{}", quoted(it))));
        }
        Ok(text)
    }

    /// The Khronos translator keeps the source's types and qualifiers in strings like `kernel_arg_type.NAME.int*,S,`.
    fn recorded(&self, list: &str, kernel: &str) -> Option<Vec<String>> {
        let prefix = ["type", "type_qual"].contains(&list).then(|| format!("kernel_arg_{list}.{kernel}."))?;
        let items = self.annotations.strings.values().find_map(|string| string.strip_prefix(&prefix))?;
        Some(items.split_terminator(',').map(str::to_owned).collect())
    }

    /// The address space in clang's numbering, and an item for each of [`STRING_LISTS`].
    fn describe(&self, index: usize, parameter: &Parameter) -> Result<(u32, [String; 5])> {
        let Parameter { id, ty, copied, .. } = parameter;
        let (space, access) = match ty {
            Type::Pointer(Space::Generic, _) if copied.is_none() => {
                return Err("a kernel's parameter is a private or generic pointer".into());
            }
            Type::Pointer(Space::Global, _) => (1, "none"),
            Type::Pointer(Space::Constant, _) => (2, "none"),
            Type::Pointer(Space::Local, _) => (3, "none"),
            Type::Image(image) if image.access == AccessQualifier::ReadOnly => (1, "read_only"),
            Type::Image(image) if image.access == AccessQualifier::WriteOnly => (1, "write_only"),
            Type::Image(_) => (1, "read_write"),
            Type::Event | Type::SampledImage(_) => {
                return Err("a kernel's parameter is an event or a sampled image".into());
            }
            _ => (0, "none"),
        };
        let notes = &self.annotations;
        let qualifiers = [
            ("const", space == 2 || notes.has_attribute(*id, Attribute::NoWrite)),
            ("restrict", notes.is_restrict(*id)),
            ("volatile", notes.has(*id, Decoration::Volatile)),
        ];
        let applies = |&(qualifier, is_given)| (is_given && space != 0 && access == "none").then_some(qualifier);
        let qualifiers = Vec::from_iter(qualifiers.iter().filter_map(applies)).join(" ");
        let is_signed = !notes.has_attribute(*id, Attribute::Zext);
        let type_name = match (copied, self.pointee(ty)) {
            (Some(copied), _) => self.type_name(copied, is_signed),
            (None, Ok(pointee)) => self.type_name(&pointee, is_signed) + "*",
            (None, Err(_)) => self.type_name(ty, is_signed),
        };
        let name = notes.names.get(id).cloned().unwrap_or_else(|| format!("arg{index}"));
        Ok((space, [access.to_owned(), type_name.clone(), type_name, qualifiers, name]))
    }

    fn type_name(&self, ty: &Type, is_signed: bool) -> String {
        match ty {
            Type::Number(number) => number.source_name(is_signed),
            Type::Image(image) => image.stem() + "_t",
            Type::Sampler => "sampler_t".to_owned(),
            Type::Pointer(..) => "void*".to_owned(),
            Type::Aggregate(aggregate) => {
                let name = self.annotations.names.get(&aggregate.id).map_or("", |name| name);
                let (keyword, tag) = name.split_once('.').unwrap_or(("struct", name));
                format!("{keyword} {tag}").trim_end().to_owned()
            }
            _ => "void".to_owned(),
        }
    }
}

fn hinted_type(hint: u32) -> Result<Number> {
    let scalar = match hint & 0xffff {
        code @ 0..=3 => Number::integer(8 << code),
        code @ 4..=6 => Number::real(1 << code),
        code => return Err(format!("{code} is no type of a vector hint")),
    };
    Ok(scalar.times((hint >> 16).clamp(1, 16)))
}
