//! One instruction in its function: access to its modifiers and operands.

use std::cell::Cell;

use warploom_ir::*;

use super::Symbol;
use super::body::Body;
use crate::ast::{Instruction, Operand};
use crate::emit::{Emitter, Term, Terms};
use crate::error::{Failure, Outcome, malformed};
use crate::instructions::special_register;
use crate::scalar::Scalar;

pub struct Site<'s, 'a> {
    pub body: &'s Body<'a>,
    pub emit: &'s Emitter,
    pub instruction: &'a Instruction<'a>,
    /// If set, registers keep their old values where it does not hold.
    pub guard: Option<Term<'s>>,
    /// A bit for each modifier that has been asked for. One that nobody asks for makes the instruction unsupported.
    taken: Cell<u32>,
}

impl<'s, 'a> Site<'s, 'a> {
    pub fn new(body: &'s Body<'a>, instruction: &'a Instruction<'a>) -> Site<'s, 'a> {
        Site { body, emit: &body.emit, instruction, guard: None, taken: Cell::new(0) }
    }

    pub fn opcode(&self) -> &'a str {
        self.instruction.opcode
    }

    fn untaken(&self) -> impl Iterator<Item = (usize, &'a str)> {
        let taken = self.taken.get();
        self.instruction.modifiers.iter().copied().enumerate().filter(move |(index, _)| taken & (1 << index) == 0)
    }

    /// Takes the first remaining modifier that `read` understands.
    pub fn take<T>(&self, read: impl Fn(&'a str) -> Option<T>) -> Option<T> {
        let (index, meaning) = self.untaken().find_map(|(index, modifier)| Some((index, read(modifier)?)))?;
        self.taken.set(self.taken.get() | 1 << index);
        Some(meaning)
    }

    pub fn one_of(&self, names: &[&str]) -> Option<&'a str> {
        self.take(|modifier| names.contains(&modifier).then_some(modifier))
    }

    pub fn require(&self, names: &[&str]) -> Outcome<&'a str> {
        self.one_of(names).ok_or(Failure::Unsupported)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.one_of(&[name]).is_some()
    }

    /// Takes all modifiers that make no difference here.
    pub fn ignore(&self, is_hint: impl Fn(&str) -> bool) {
        while self.take(|modifier| is_hint(modifier).then_some(())).is_some() {}
    }

    pub fn has_float_type(&self) -> bool {
        self.untaken().any(|(_, modifier)| Scalar::from_name(modifier).is_some_and(Scalar::is_float))
    }

    /// Takes the next type, which has to be one that `allowed` accepts.
    pub fn scalar(&self, allowed: impl Fn(Scalar) -> bool) -> Outcome<Scalar> {
        self.take(Scalar::from_name).filter(|&scalar| allowed(scalar)).ok_or(Failure::Unsupported)
    }

    /// Takes the next type, which has to be an integer of one of these widths.
    pub fn integer(&self, widths: &[Type]) -> Outcome<Scalar> {
        self.scalar(|scalar| scalar.is_integer() && widths.contains(&scalar.ty))
    }

    pub fn check_modifiers(&self) -> Outcome {
        if self.untaken().next().is_some() { Err(Failure::Unsupported) } else { Ok(()) }
    }

    /// The operands, which have to be `N`.
    pub fn operands<const N: usize>(&self) -> Outcome<&'a [Operand<'a>; N]> {
        let operands = &self.instruction.operands[..];
        operands.try_into().or_else(|_| {
            malformed(format!("`{}` takes {N} operands, not {}", self.instruction.spelling(), operands.len()))
        })
    }

    pub fn operand(&self, index: usize) -> Outcome<&'a Operand<'a>> {
        let missing = || Failure::Malformed(format!("`{}` lacks an operand", self.instruction.spelling()));
        self.instruction.operands.get(index).ok_or_else(missing)
    }

    /// Reads all operands after the destination, which have to be `N`.
    pub fn sources<const N: usize>(&self, types: [Scalar; N]) -> Outcome<[Term<'s>; N]> {
        let count = self.instruction.operands.len();
        if count != N + 1 {
            return malformed(format!("`{}` takes {} operands, not {count}", self.instruction.spelling(), N + 1));
        }
        let operands = self.instruction.operands[1..].iter().zip(types);
        let terms = operands.map(|(operand, scalar)| self.read(operand, scalar)).collect::<Outcome<Terms>>()?;
        Ok(std::array::from_fn(|index| terms[index]))
    }

    /// A register may be wider than the type, and then gives its low bits.
    pub fn read(&self, operand: &'a Operand<'a>, scalar: Scalar) -> Outcome<Term<'s>> {
        match operand {
            Operand::Literal(literal) => match literal.bits_as(scalar) {
                Some(bits) => Ok(self.emit.constant(scalar.ty, bits)),
                None => malformed("the constant does not suit the instruction's type"),
            },
            Operand::Not(inner) if scalar == Scalar::PREDICATE => Ok(!self.read(inner, scalar)?),
            _ => match self.read_named(operand)? {
                (address, Some(_)) if scalar.ty >= Type::I32 => Ok(address.to(scalar.ty)),
                (term, _) => self.check_width(term.ty, scalar.ty).map(|()| term.to(scalar.ty)),
            },
        }
    }

    /// The value of a register at its own width, or the address of a variable and the space of that address.
    pub fn read_named(&self, operand: &'a Operand<'a>) -> Outcome<(Term<'s>, Option<Space>)> {
        let (name, component, offset) = match *operand {
            Operand::Name(name) => (name, None, 0),
            Operand::Component(name, component) => (name, Some(component), 0),
            Operand::Offset(name, offset) | Operand::Element(name, offset) => (name, None, offset as u64),
            _ => return malformed("expected a register, a variable or a constant"),
        };
        let symbol = match self.body.find(name) {
            Ok(symbol) => symbol,
            Err(failure) => return Ok((special_register(self.emit, name, component).ok_or(failure)??, None)),
        };
        match symbol {
            Symbol::Memory(place) => {
                let scale = if matches!(operand, Operand::Element(..)) { place.element_bytes } else { 1 };
                Ok((place.address(self.emit) + offset.wrapping_mul(scale.into()), Some(place.space)))
            }
            Symbol::Function(id) => Ok((self.function_address(id)?, None)),
            _ => match self.emit.read(register(name, &symbol, component)?) {
                term if term.ty == Type::I1 && offset != 0 => malformed("a predicate takes no offset"),
                term => Ok((term + offset, None)),
            },
        }
    }

    fn function_address(&self, id: FuncId) -> Outcome<Term<'s>> {
        let function = self.body.globals.functions[id];
        if function.is_kernel {
            return Err(Failure::Needs(format!("a launch of the kernel `{}` from the device", function.name)));
        }
        self.check_defined(id)?;
        Ok(self.emit.constant(Type::I64, self.body.globals.function_address(id)))
    }

    pub fn check_defined(&self, id: FuncId) -> Outcome {
        let function = self.body.globals.functions[id];
        let missing = || Failure::Needs(format!("the function `{}`, which the module does not define", function.name));
        function.body.as_ref().map(drop).ok_or_else(missing)
    }

    /// The register that the operand names, or `None` for the sink `_`.
    pub fn destination(&self, operand: &'a Operand<'a>) -> Outcome<Option<Var>> {
        match *operand {
            Operand::Name("_") => Ok(None),
            Operand::Name(name) => register(name, &self.body.find(name)?, None).map(Some),
            Operand::Component(name, component) => register(name, &self.body.find(name)?, Some(component)).map(Some),
            _ => malformed("the destination is not a register"),
        }
    }

    pub fn word_register(&self, name: &'a str) -> Outcome<Var> {
        let var = register(name, &self.body.find(name)?, None)?;
        if self.emit.var_type(var) == Type::I32 { Ok(var) } else { malformed(format!("`{name}` needs 32 bits")) }
    }

    /// Writes the first operand.
    pub fn set(&self, term: Term<'s>) -> Outcome {
        self.write(self.operand(0)?, term, false)
    }

    /// Writes the first operand, which may be a pair `d|p`.
    pub fn set_pair(&self, first: Term<'s>, second: impl FnOnce() -> Term<'s>) -> Outcome {
        match self.operand(0)? {
            Operand::Pair(pair) => self.write(&pair[0], first, false).and(self.write(&pair[1], second(), false)),
            operand => self.write(operand, first, false),
        }
    }

    /// A wider register gets the term extended.
    pub fn write(&self, operand: &'a Operand<'a>, term: Term<'s>, signed: bool) -> Outcome {
        self.destination(operand)?.map_or(Ok(()), |var| self.assign(var, term, signed))
    }

    pub fn assign(&self, var: Var, term: Term<'s>, signed: bool) -> Outcome {
        let ty = self.emit.var_type(var);
        self.check_width(ty, term.ty)?;
        let term = term.resize(ty, signed);
        self.emit.write(var, self.guard.map_or(term, |guard| guard.select(term, self.emit.read(var))));
        Ok(())
    }

    fn check_width(&self, register: Type, needed: Type) -> Outcome {
        if register >= needed && (register == Type::I1) == (needed == Type::I1) {
            return Ok(());
        }
        let describe = |ty: Type| if ty == Type::I1 { "a predicate".to_owned() } else { format!("{} bits", ty.bits()) };
        let (spelling, register, needed) = (self.instruction.spelling(), describe(register), describe(needed));
        malformed(format!("`{spelling}` needs {needed} where the register holds {register}"))
    }

    /// The registers of a vector register, if the operand names one.
    pub fn vector_register(&self, operand: &'a Operand<'a>) -> Option<Vec<Var>> {
        let Operand::Name(name) = *operand else { return None };
        let Symbol::Vector(vars) = self.body.find_declared(name)? else { return None };
        Some(vars)
    }

    pub fn read_vector(&self, operand: &'a Operand<'a>, scalar: Scalar, count: usize) -> Outcome<Terms<'s>> {
        let terms: Terms = match (count > 1).then(|| self.vector_register(operand)).flatten() {
            Some(vars) => {
                self.check_width(self.emit.var_type(vars[0]), scalar.ty)?;
                vars.iter().map(|&var| self.emit.read(var).to(scalar.ty)).collect()
            }
            None => operand.parts().iter().map(|part| self.read(part, scalar)).collect::<Outcome<_>>()?,
        };
        check_length(terms.len(), count).map(|()| terms)
    }

    pub fn write_vector(&self, operand: &'a Operand<'a>, terms: &[Term<'s>], signed: bool) -> Outcome {
        if let Some(vars) = (terms.len() > 1).then(|| self.vector_register(operand)).flatten() {
            check_length(vars.len(), terms.len())?;
            return vars.iter().zip(terms).try_for_each(|(&var, &term)| self.assign(var, term, signed));
        }
        check_length(operand.parts().len(), terms.len())?;
        operand.parts().iter().zip(terms).try_for_each(|(part, &term)| self.write(part, term, signed))
    }
}

fn check_length(found: usize, needed: usize) -> Outcome {
    if found == needed { Ok(()) } else { malformed(format!("expected {needed} elements, found {found}")) }
}

fn register(name: &str, symbol: &Symbol, component: Option<&str>) -> Outcome<Var> {
    let var = match (symbol, component) {
        (Symbol::Register(var), None) => Some(var),
        (Symbol::Vector(vars), Some(component)) if component.len() == 1 => {
            "xyzwrgba".find(component).and_then(|index| vars.get(index % 4))
        }
        _ => None,
    };
    var.copied().ok_or_else(|| Failure::Malformed(format!("`{name}` is not a register of the kind needed here")))
}
