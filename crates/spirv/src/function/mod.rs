//! Functions. Each family of instructions has a file, whose `rule` says how to translate an opcode.

mod arithmetic;
mod atomic;
mod composite;
mod control;
mod conversion;
mod group;
mod image;
mod library;
mod memory;
mod opencl_std;
mod position;
mod signature;

use std::fmt::Display;

use rustc_hash::{FxHashMap, FxHashSet};
use spirv::Op;

use crate::binary::{Id, Instruction, Operands};
use crate::error::{Error, Result, ensure, unsupported};
use crate::globals::{Definition, Globals};
use crate::metadata::{Line, Remark};
use crate::types::{Kind, Number, Type};
use crate::value::Value;

pub use conversion::cast_between;
pub use memory::Chain;
pub use signature::{Parameter, Signature, declare};

/// Those that clang gives to the functions of the built-in library. Others would keep these from being inlined.
pub const ATTRIBUTES: &str = "convergent nounwind null_pointer_is_valid";

enum Rule {
    /// For an instruction with a result, whose type and id have been read.
    Gives(fn(&mut Body) -> Result<Value>),
    Does(fn(&mut Body) -> Result),
}

const FAMILIES: [fn(Op) -> Option<Rule>; 9] = [
    arithmetic::rule,
    memory::rule,
    composite::rule,
    control::rule,
    conversion::rule,
    opencl_std::rule,
    atomic::rule,
    group::rule,
    image::rule,
];

/// A function that is being translated.
struct Body<'g, 'a> {
    globals: &'g mut Globals<'a>,
    signature: &'g Signature,
    locals: FxHashMap<Id, Value>,
    /// Pointers into packed structs, which lack their type's alignment.
    unaligned: FxHashSet<Id>,
    flow: control::Flow<'a>,
    /// What runs before the first block.
    prologue: Vec<String>,
    lines: Vec<String>,
    bytes: usize,
    registers: usize,
    /// Present if the function has lines.
    subprogram: Option<String>,
    location: String,

    instruction: Instruction<'a>,
    operands: Operands<'a>,
    /// The result of the instruction, or of the last one that had one.
    id: Id,
    result: Type,
}

/// `instructions` run from the last parameter or `OpFunction`, which is not translated, to `OpFunctionEnd`.
pub fn define<'a>(
    globals: &mut Globals<'a>,
    signature: &Signature,
    instructions: &[Instruction<'a>],
) -> std::result::Result<(), Error> {
    let (Some(linkage), [header, instructions @ ..]) = (signature.symbol.linkage, instructions) else { return Ok(()) };
    let mut body = header.blame(Body::new(globals, signature, *header))?;
    instructions.iter().try_for_each(|instruction| instruction.blame(body.translate(*instruction)))?;
    body.complete_blocks()?;

    let Signature { result, symbol, inlining, .. } = signature;
    let scope = body.subprogram.map(|subprogram| format!(" !dbg {subprogram}")).unwrap_or_default();
    let (name, parameters, lines) =
        (&symbol.name, signature.parameter_list(), [body.prologue, body.lines].concat().concat());
    let head = format!("define {linkage} {result} @{name}({parameters}) {inlining}{ATTRIBUTES}{scope}");
    header.blame(globals.write(format_args!("{head} {{\n{lines}}}\n")))
}

impl<'g, 'a> Body<'g, 'a> {
    fn new(globals: &'g mut Globals<'a>, signature: &'g Signature, header: Instruction<'a>) -> Result<Self> {
        let subprogram = signature.start.map(|start| globals.subprogram(&signature.symbol.name, start)).transpose()?;
        let mut body = Self {
            globals,
            signature,
            locals: FxHashMap::default(),
            unaligned: FxHashSet::default(),
            flow: control::Flow::default(),
            prologue: Vec::new(),
            lines: Vec::new(),
            bytes: 0,
            registers: 0,
            subprogram,
            location: String::new(),
            instruction: header,
            operands: header.operands,
            id: 0,
            result: Type::Void,
        };
        body.move_to(signature.start)?;
        signature.parameters.iter().try_for_each(|parameter| body.bind(parameter.id, parameter.value()))?;
        Ok(body)
    }

    fn translate(&mut self, instruction: Instruction<'a>) -> Result {
        match self.globals.remark(instruction)? {
            Some(Remark::Place(line)) => return self.move_to(line),
            Some(Remark::Nothing) => return Ok(()),
            None => {}
        }
        (self.instruction, self.operands) = (instruction, instruction.operands);
        self.flow.admit(instruction.op)?;
        match FAMILIES.iter().find_map(|family| family(instruction.op)) {
            None => return unsupported("this instruction"),
            Some(Rule::Does(translate)) => translate(self)?,
            Some(Rule::Gives(translate)) => {
                (self.result, self.id) = (self.globals.ty(self.operands.word()?)?, self.operands.word()?);
                if !matches!(self.result, Type::Void) {
                    self.result.check_value()?;
                }
                let value = translate(self)?.retyped(&self.result)?;
                self.bind(self.id, value)?;
            }
        }
        self.globals.check_room(self.bytes)
    }

    fn move_to(&mut self, line: Option<Line>) -> Result {
        if let Some(subprogram) = &self.subprogram {
            self.location = self.globals.location(subprogram, line)?;
        }
        Ok(())
    }

    fn bind(&mut self, id: Id, value: Value) -> Result {
        let is_new = !self.globals.definitions.contains_key(&id) && self.locals.insert(id, value).is_none();
        ensure!(is_new, "id {id} is defined twice");
        Ok(())
    }

    fn value(&mut self, id: Id) -> Result<Value> {
        let value = match (self.locals.get(&id), self.globals.definitions.get(&id)) {
            (Some(value), _) => value.clone(),
            (None, Some(Definition::BuiltIn(built_in, pointer))) => {
                let variable = self.built_in_variable(*built_in, pointer.clone())?;
                self.locals.insert(id, variable.clone());
                variable
            }
            (None, _) => self.globals.value(id)?,
        };
        value.ty.check_value().map(|()| value)
    }

    fn next(&mut self) -> Result<Value> {
        let id = self.operands.word()?;
        self.value(id)
    }

    fn next_of(&mut self, ty: impl Into<Type>) -> Result<Value> {
        self.next()?.retyped(&ty.into())
    }

    fn next_number(&mut self, kind: Kind) -> Result<(Value, Number)> {
        let value = self.next()?;
        value.ty.number_of(kind).map(|number| (value, number))
    }

    fn remaining(&mut self) -> Result<Vec<Value>> {
        self.operands.rest().iter().map(|&id| self.value(id)).collect()
    }

    fn statement(&mut self, text: impl Display) {
        let line = format!("  {text}{}\n", self.location);
        self.bytes += line.len();
        self.lines.push(line);
    }

    /// A name that shows which id it serves.
    fn fresh_name(&mut self) -> String {
        self.registers += 1;
        format!("v{}.{}", self.id, self.registers)
    }

    fn emit(&mut self, ty: impl Into<Type>, text: impl Display) -> Value {
        let ty = ty.into();
        if matches!(ty, Type::Void) {
            self.statement(text);
            return Value::undefined(ty);
        }
        let register = format!("%{}", self.fresh_name());
        self.statement(format_args!("{register} = {text}"));
        Value::text(ty, register)
    }

    /// Runs `emit` so that its instructions dominate the whole function.
    fn in_prologue<T>(&mut self, emit: impl FnOnce(&mut Self) -> T) -> T {
        std::mem::swap(&mut self.lines, &mut self.prologue);
        let result = emit(self);
        std::mem::swap(&mut self.lines, &mut self.prologue);
        result
    }
}
