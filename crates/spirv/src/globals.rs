//! The module as a whole: its types and variables, and the order of its translation.

use std::fmt::{self, Write};
use std::rc::Rc;

use rustc_hash::FxHashMap;
use spirv::{BuiltIn, Decoration, Op, StorageClass};

use crate::annotations::Annotations;
use crate::binary::{Id, Instruction, Operands};
use crate::error::{Error, Result, ensure, unsupported};
use crate::function::{self, Signature};
use crate::metadata::Metadata;
use crate::symbols::Symbols;
use crate::types::{Aggregate, Image, Kind, Members, Number, Space, Type, list};
use crate::value::{Form, Value};
use crate::{Environment, Specialisation, limits};

pub struct Globals<'a> {
    pub annotations: Annotations<'a>,
    pub specialisation: &'a Specialisation,
    pub environment: Environment,
    pub symbols: Symbols,
    pub metadata: Metadata,
    pub definitions: FxHashMap<Id, Definition>,
    text: String,
}

pub enum Definition {
    Type(Type),
    /// A pointer type that has been announced, and is still to be defined.
    Announced(Space),
    Value(Value),
    /// A variable, with the type of its address.
    BuiltIn(BuiltIn, Type),
    Function(Rc<Signature>),
}

pub fn translate(
    instructions: &[Instruction],
    specialisation: &Specialisation,
    environment: Environment,
) -> std::result::Result<String, Error> {
    let (annotations, instructions) = Annotations::read(instructions)?;
    let (symbols, text) = (Symbols::new(&annotations), "target triple = \"nvptx64-nvidia-cuda\"\n".to_owned());
    let (metadata, definitions) = Default::default();
    let mut globals = Globals { annotations, specialisation, environment, symbols, metadata, definitions, text };

    let mut functions = Vec::new();
    let mut rest = &instructions[..];
    while let Some(instruction) = rest.first() {
        if instruction.op == Op::Function {
            functions.push(function::declare(&mut globals, &mut rest)?);
        } else {
            instruction.blame(globals.declare(*instruction))?;
            rest = &rest[1..];
        }
    }
    functions.iter().try_for_each(|(signature, body)| function::define(&mut globals, signature, body))?;
    globals.define_kernels()?;
    globals.text.extend(globals.symbols.declarations());
    Ok(globals.text + &globals.metadata.into_text())
}

/// Stops in the middle of a constant that is too long.
impl Write for Globals<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.check_room(text.len()).map(|()| self.text += text).map_err(|_| fmt::Error)
    }
}

impl Globals<'_> {
    pub fn write(&mut self, text: fmt::Arguments) -> Result {
        self.write_fmt(text).or_else(|_| self.check_room(usize::MAX))
    }

    pub fn check_room(&self, bytes: usize) -> Result {
        let most = limits::LLVM_IR_BYTES;
        ensure!(bytes <= most - self.text.len(), "the module expands to over {} MiB of LLVM IR", most >> 20);
        Ok(())
    }

    pub fn define(&mut self, id: Id, definition: Definition) -> Result {
        match (self.definitions.insert(id, definition), &self.definitions[&id]) {
            (None, _) => Ok(()),
            (Some(Definition::Announced(announced)), Definition::Type(Type::Pointer(space, _)))
                if announced == *space =>
            {
                Ok(())
            }
            _ => Err(format!("id {id} is defined twice")),
        }
    }

    pub fn ty(&self, id: Id) -> Result<Type> {
        match self.definitions.get(&id) {
            Some(Definition::Type(ty)) => Ok(ty.clone()),
            Some(Definition::Announced(space)) => Ok(Type::pointer(*space)),
            _ => Err(format!("id {id} is not a type")),
        }
    }

    pub fn pointee(&self, pointer: &Type) -> Result<Type> {
        match pointer {
            Type::Pointer(_, Some(pointee)) => self.ty(*pointee),
            _ => Err(format!("{pointer} is not a pointer to a known type")),
        }
    }

    pub fn value(&self, id: Id) -> Result<Value> {
        match self.definitions.get(&id) {
            Some(Definition::Value(value)) => Ok(value.clone()),
            Some(_) => Err(format!("id {id} is not a value")),
            None => Err(format!("id {id} is used before it is defined")),
        }
    }

    pub fn function(&self, id: Id) -> Result<Rc<Signature>> {
        match self.definitions.get(&id) {
            Some(Definition::Function(signature)) => Ok(signature.clone()),
            _ => Err(format!("id {id} is not a function")),
        }
    }

    /// Takes an instruction that stands outside the functions.
    fn declare(&mut self, instruction: Instruction) -> Result {
        if self.remark(instruction)?.is_some() {
            return Ok(());
        }
        let Instruction { op, mut operands, .. } = instruction;
        if op == Op::TypeForwardPointer {
            let (id, class) = (operands.word()?, operands.one_of(StorageClass::from_u32)?);
            return self.define(id, Definition::Announced(Space::of(class)?));
        }
        if op.is_type() {
            let id = operands.word()?;
            let ty = self.declare_type(op, id, operands)?;
            return self.define(id, Definition::Type(ty));
        }
        ensure!(op.is_constant() || matches!(op, Op::Variable | Op::Undef), "it is not supported outside a function");
        let (ty, id) = (self.ty(operands.word()?)?, operands.word()?);
        let definition = match (op, self.annotations.value(id, Decoration::BuiltIn, BuiltIn::from_u32)?) {
            (Op::Variable, Some(built_in)) => Definition::BuiltIn(built_in, ty),
            (Op::Variable, None) => Definition::Value(self.declare_variable(ty, id, operands)?),
            _ => Definition::Value(self.constant(op, ty, id, operands)?),
        };
        self.define(id, definition)
    }

    fn declare_type(&mut self, op: Op, id: Id, mut operands: Operands) -> Result<Type> {
        Ok(match op {
            Op::TypeVoid => Type::Void,
            Op::TypeBool => Number::BOOL.into(),
            Op::TypeInt => match operands.word()? {
                bits @ (8 | 16 | 32 | 64) => Number::integer(bits).into(),
                bits => return unsupported(format_args!("an integer of {bits} bits")),
            },
            Op::TypeFloat => match *operands.rest() {
                [bits @ (16 | 32 | 64)] => Number::real(bits).into(),
                _ => return unsupported("a real type other than half, float and double"),
            },
            Op::TypeVector => match (self.ty(operands.word()?)?.number()?, operands.word()?) {
                (scalar @ Number { lanes: 1, .. }, lanes @ 2..=16) => scalar.times(lanes).into(),
                (component, lanes) => return unsupported(format_args!("a vector of {lanes} times {component}")),
            },
            Op::TypeArray => {
                let (element, length) = (self.ty(operands.word()?)?, self.value(operands.word()?)?);
                length.ty.number_of(Kind::Integer)?;
                Type::Aggregate(Aggregate::new(id, Members::Array(element, length.bits()?))?.into())
            }
            Op::TypeStruct => self.declare_struct(id, operands.rest())?,
            Op::TypePointer => {
                Type::Pointer(Space::of(operands.one_of(StorageClass::from_u32)?)?, Some(operands.word()?))
            }
            Op::TypeImage => Type::Image(Image::read(operands)?),
            Op::TypeSampler => Type::Sampler,
            Op::TypeSampledImage => match self.ty(operands.word()?)? {
                Type::Image(image) => Type::SampledImage(image),
                other => return Err(format!("{other} is not an image")),
            },
            Op::TypeEvent => Type::Event,
            Op::TypeFunction | Op::TypeOpaque => Type::Abstract,
            _ => return unsupported("this type"),
        })
    }

    fn declare_struct(&mut self, id: Id, fields: &[Id]) -> Result<Type> {
        let fields = fields.iter().map(|&field| self.ty(field)).collect::<Result<Vec<_>>>()?;
        let is_packed = self.annotations.has(id, Decoration::CPacked);
        let body = if is_packed { format!("<{{ {} }}>", list(&fields)) } else { format!("{{ {} }}", list(&fields)) };
        let ty = Type::Aggregate(Aggregate::new(id, Members::Struct { fields, is_packed })?.into());
        self.write(format_args!("{ty} = type {body}\n"))?;
        Ok(ty)
    }

    fn declare_variable(&mut self, pointer: Type, id: Id, mut operands: Operands) -> Result<Value> {
        let (class, space, ty) = (operands.one_of(StorageClass::from_u32)?, pointer.space()?, self.pointee(&pointer)?);
        ensure!(Space::of(class)? == space, "the variable and its type have different storage classes");
        ensure!(space != Space::Generic, "a variable of the storage class {class:?} is not supported here");
        let align = self.annotations.alignment(id)?.unwrap_or(ty.layout()?.align);
        let initial = match (operands.optional().map(|id| self.value(id)?.retyped(&ty)).transpose()?, space) {
            (None | Some(Value { form: Form::Undefined, .. }), Space::Local) => Value::undefined(ty.clone()),
            (Some(_), Space::Local) => return unsupported("an initial value for a Workgroup variable"),
            (initial, _) => initial.unwrap_or_else(|| Value::zero(ty.clone())),
        };
        let symbol = self.symbol(id)?;
        let (name, number) = (&symbol.name, space as u32);
        let kind = if space == Space::Constant { "constant" } else { "global" };
        let contents: &dyn fmt::Display = if symbol.linkage.is_some() { &initial } else { &ty };
        let linkage = symbol.linkage.unwrap_or("external");
        self.write(format_args!("@{name} = {linkage} addrspace({number}) {kind} {contents}, align {align}\n"))?;
        Ok(Value::text(pointer, format!("@{name}")))
    }
}
