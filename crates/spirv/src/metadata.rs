//! LLVM's metadata nodes, and the source lines that are made of them.

use rustc_hash::FxHashMap;
use spirv::{NonsemanticShaderDebuginfo100Op as DebugOp, Op};

use crate::annotations::InstructionSet;
use crate::binary::{Id, Instruction};
use crate::error::Result;
use crate::globals::Globals;

#[derive(Default)]
pub struct Metadata {
    nodes: Vec<String>,
    numbers: FxHashMap<String, usize>,
    /// Present once a function has lines.
    compile_unit: Option<String>,
    /// The name of the file behind each `DebugSource`.
    sources: FxHashMap<Id, Id>,
}

#[derive(Clone, Copy)]
pub struct Line {
    /// An `OpString`.
    file: Id,
    pub number: u32,
}

/// What an instruction that only describes the program says of those that follow.
pub enum Remark {
    Nothing,
    Place(Option<Line>),
}

impl Metadata {
    /// The reference to a node with this text.
    pub fn node(&mut self, text: String) -> String {
        let number = self.numbers.entry(text).or_insert_with_key(|text| {
            self.nodes.push(text.clone());
            self.nodes.len() - 1
        });
        format!("!{number}")
    }

    /// A node that tells LLVM how to unroll a loop. It has to start with itself.
    pub fn loop_hint(&mut self, hint: &str) -> String {
        let hint = self.node(format!("!{{{hint}}}"));
        self.node(format!("distinct !{{!{}, {hint}}}", self.nodes.len()))
    }

    pub fn into_text(mut self) -> String {
        let named = self.compile_unit.take().map(|unit| {
            let version = self.node(r#"!{i32 2, !"Debug Info Version", i32 3}"#.to_owned());
            format!("!llvm.dbg.cu = !{{{unit}}}\n!llvm.module.flags = !{{{version}}}\n")
        });
        let nodes = self.nodes.iter().enumerate().map(|(number, text)| format!("!{number} = {text}\n"));
        named.into_iter().chain(nodes).collect()
    }
}

/// A string with the quotation marks and escapes of LLVM.
pub fn quoted(text: &str) -> String {
    let escape = |byte: u8| match byte {
        b' '..=b'~' if byte != b'"' && byte != b'\\' => char::from(byte).to_string(),
        _ => format!("\\{byte:02X}"),
    };
    format!("\"{}\"", String::from_iter(text.bytes().map(escape)))
}

impl Globals<'_> {
    /// Gives `None` for an instruction that has an effect.
    pub fn remark(&mut self, instruction: Instruction) -> Result<Option<Remark>> {
        let mut operands = instruction.operands;
        match instruction.op {
            Op::Line => {
                return Ok(Some(Remark::Place(Some(Line { file: operands.word()?, number: operands.word()? }))));
            }
            Op::NoLine => return Ok(Some(Remark::Place(None))),
            Op::ExtInst | Op::ExtInstWithForwardRefsKHR => {}
            _ => return Ok(None),
        }
        let (_type, id, set) = (operands.word()?, operands.word()?, operands.word()?);
        let set = *self.annotations.sets.get(&set).ok_or_else(|| format!("id {set} is not an instruction set"))?;
        Ok(Some(match (set, DebugOp::from_u32(operands.word()?)) {
            (InstructionSet::OpenCl, _) => return Ok(None),
            (InstructionSet::Lines, Some(DebugOp::DebugSource)) => {
                self.metadata.sources.insert(id, operands.word()?);
                Remark::Nothing
            }
            (InstructionSet::Lines, Some(DebugOp::DebugLine)) => {
                let file = self.metadata.sources.get(&operands.word()?).copied();
                let number = self.value(operands.word()?)?.bits()? as u32;
                Remark::Place(file.map(|file| Line { file, number }))
            }
            (InstructionSet::Lines, Some(DebugOp::DebugNoLine)) => Remark::Place(None),
            _ => Remark::Nothing,
        }))
    }

    fn file(&mut self, line: Line) -> Result<String> {
        let name = self.annotations.strings.get(&line.file);
        let name = quoted(name.ok_or_else(|| format!("the file of a line, id {}, is not a string", line.file))?);
        Ok(self.metadata.node(format!("!DIFile(filename: {name}, directory: \"\")")))
    }

    /// The scope of the lines of a function.
    pub fn subprogram(&mut self, symbol: &str, start: Line) -> Result<String> {
        let file = self.file(start)?;
        let unit = format!(
            "distinct !DICompileUnit(language: DW_LANG_OpenCL, file: {file}, emissionKind: DebugDirectivesOnly)"
        );
        let unit = self.metadata.compile_unit.take().unwrap_or_else(|| self.metadata.node(unit));
        let (name, line) = (quoted(symbol), start.number);
        let subprogram = self.metadata.node(format!(
            "distinct !DISubprogram(name: {name}, file: {file}, line: {line}, scopeLine: {line}, \
             type: !DISubroutineType(types: !{{}}), spFlags: DISPFlagDefinition, unit: {unit})"
        ));
        self.metadata.compile_unit = Some(unit);
        Ok(subprogram)
    }

    /// What ends an instruction at `line` of a function.
    pub fn location(&mut self, subprogram: &str, line: Option<Line>) -> Result<String> {
        let mut scope = subprogram.to_owned();
        if let Some(line) = line {
            let file = self.file(line)?;
            scope = self.metadata.node(format!("!DILexicalBlockFile(scope: {scope}, file: {file}, discriminator: 0)"));
        }
        let number = line.map_or(0, |line| line.number);
        Ok(format!(", !dbg {}", self.metadata.node(format!("!DILocation(line: {number}, scope: {scope})"))))
    }
}
