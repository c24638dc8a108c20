//! The heads of functions, which are read first because a call may precede its callee.

use std::rc::Rc;

use spirv::{FunctionControl, FunctionParameterAttribute as Attribute, Op};

use crate::binary::{Id, Instruction, Operands};
use crate::error::{Error, Result, ensure};
use crate::globals::{Definition, Globals};
use crate::metadata::{Line, Remark};
use crate::symbols::Symbol;
use crate::types::{Space, Type, list};
use crate::value::Value;

pub struct Signature {
    pub symbol: Symbol,
    pub result: Type,
    pub parameters: Vec<Parameter>,
    /// An attribute and a space, or nothing.
    pub inlining: &'static str,
    /// The first line within the function.
    pub start: Option<Line>,
}

pub struct Parameter {
    pub id: Id,
    pub ty: Type,
    /// What a pointer leads to, if the callee gets a copy of that.
    pub copied: Option<Type>,
    attributes: String,
}

impl Parameter {
    fn read(globals: &Globals, mut operands: Operands) -> Result<Self> {
        let (ty, id, notes) = (globals.ty(operands.word()?)?, operands.word()?, &globals.annotations);
        ty.check_value()?;
        let copied = notes.has_attribute(id, Attribute::ByVal).then(|| globals.pointee(&ty)).transpose()?;
        let (mut attributes, mut align) = (String::new(), notes.alignment(id)?);
        if let Some(copied) = &copied {
            ty.expect(&Type::pointer(Space::Generic))?;
            align = align.or(Some(copied.layout()?.align));
            attributes += &format!(" byval({copied})");
        }
        if ty.space().is_ok() {
            attributes.extend(notes.is_restrict(id).then_some(" noalias"));
            attributes.extend(align.map(|align| format!(" align {align}")));
        }
        Ok(Self { id, ty, copied, attributes })
    }

    pub fn value(&self) -> Value {
        Value::text(self.ty.clone(), format!("%v{}", self.id))
    }

    /// `value` as the argument of a call.
    pub fn passing(&self, value: &Value) -> String {
        format!("{}{} {value:#}", self.ty, self.attributes)
    }
}

impl Signature {
    fn read(globals: &mut Globals, mut operands: Operands, has_body: bool) -> Result<(Id, Self)> {
        let (result, id) = (globals.ty(operands.word()?)?, operands.word()?);
        if !matches!(result, Type::Void) {
            result.check_value()?;
        }
        let control = FunctionControl::from_bits_retain(operands.word()?);
        let inlining = if control.contains(FunctionControl::INLINE) { "alwaysinline " } else { "" };
        let symbol = globals.symbol(id)?;
        ensure!(symbol.linkage.is_some() == has_body, "a function has to have a body or be imported, and not both");
        Ok((id, Self { symbol, result, parameters: Vec::new(), inlining, start: None }))
    }

    pub fn parameter_list(&self) -> String {
        list(self.parameters.iter().map(|parameter| parameter.passing(&parameter.value())))
    }
}

/// Takes the function at the start of `rest`, and gives what [`define`](super::define) needs.
pub fn declare<'a, 'i>(
    globals: &mut Globals,
    rest: &mut &'i [Instruction<'a>],
) -> std::result::Result<(Rc<Signature>, &'i [Instruction<'a>]), Error> {
    let header = rest[0];
    let end = rest.iter().position(|instruction| instruction.op == Op::FunctionEnd);
    let function;
    (function, *rest) = rest.split_at(header.blame(end.ok_or("the module ends within this function".into()))? + 1);

    let has_body = function.iter().any(|instruction| instruction.op == Op::Label);
    let (id, mut signature) = header.blame(Signature::read(globals, header.operands, has_body))?;
    let head = function.iter().take_while(|instruction| instruction.op != Op::Label);
    let mut head_end = 0;
    for (index, instruction) in head.enumerate().filter(|(_, instruction)| instruction.op == Op::FunctionParameter) {
        signature.parameters.push(instruction.blame(Parameter::read(globals, instruction.operands))?);
        head_end = index;
    }
    signature.start = function.iter().find_map(|&instruction| match globals.remark(instruction) {
        Ok(Some(Remark::Place(line))) => line.filter(|line| line.number > 0),
        _ => None,
    });
    let signature = Rc::new(signature);
    header.blame(globals.define(id, Definition::Function(signature.clone())))?;
    Ok((signature, &function[head_end..]))
}
