//! Calls of device functions, of pointers to them, and of the host's services.

use warploom_ir::{Op, Service, Space, Type};

use super::control::symbol;
use crate::ast::{Declaration, Function, Operand};
use crate::emit::{Term, Terms};
use crate::error::{Failure, Outcome, malformed};
use crate::lower::signature::{Passing, load_pieces, store_pieces};
use crate::lower::{Place, Site, Symbol};
use crate::scalar::Scalar;

/// An argument or a result of a call.
struct Actual<'a> {
    operand: &'a Operand<'a>,
    /// Set unless the operand is a register or a constant.
    place: Option<Place>,
    passing: Passing,
    /// What gives a constant its type.
    formal: Option<Scalar>,
}

/// `call (results), callee, (arguments), prototype;` where all but the callee may be left out.
pub fn call(site: &Site) -> Outcome {
    site.flag("uni");
    let has_results = matches!(site.operand(0)?, Operand::Parentheses(_));
    let results = if has_results { site.operand(0)?.parts() } else { &[] };
    let callee = site.operand(has_results.into())?;
    let arguments = match site.instruction.operands.get(usize::from(has_results) + 1) {
        None | Some(Operand::Name(_)) => &[],
        Some(list) => list.parts(),
    };

    let (op, source) = resolve(site, callee)?;
    let mut args = Terms::new();
    if op == Op::CallIndirect {
        args.push(site.read(callee, Scalar::bits(Type::I64))?);
    }
    let results = actuals(site, results, source.map(|source| &source.returns[..]))?;
    let arguments = actuals(site, arguments, source.map(|source| &source.params[..]))?;

    let mut types = Vec::new();
    for result in &results {
        match &result.passing {
            Passing::Address => args.extend(result.read(site)?),
            Passing::Pieces(pieces) => types.extend(pieces),
        }
    }
    for argument in &arguments {
        args.extend(argument.read(site)?);
    }
    if let Op::Service(service) = op
        && (!args.iter().map(|arg| arg.ty).eq(service.params().iter().copied()) || types != service.results())
    {
        return Err(Failure::Needs(format!("a function `{}` with other parameters than CUDA's", service.name())));
    }
    let mut values = site.emit.inst(op, &args, &types).into_iter();
    results.iter().try_for_each(|result| result.write(site, &mut values))
}

/// The operation, and the callee's declaration unless the call is indirect.
fn resolve<'a>(site: &Site<'_, 'a>, callee: &Operand<'a>) -> Outcome<(Op, Option<&'a Function<'a>>)> {
    let Symbol::Function(id) = symbol(site, callee)? else { return Ok((Op::CallIndirect, None)) };
    let source = site.body.globals.functions[id];
    let op = match Service::from_name(source.name).filter(|_| source.body.is_none()) {
        Some(service) => Op::Service(service),
        None if source.is_kernel => return malformed(format!("the kernel `{}` cannot be called", source.name)),
        None => site.check_defined(id).map(|()| Op::Call(id))?,
    };
    Ok((op, Some(source)))
}

fn actuals<'a>(
    site: &Site<'_, 'a>,
    operands: &'a [Operand<'a>],
    formals: Option<&[Declaration]>,
) -> Outcome<Vec<Actual<'a>>> {
    if let Some(formals) = formals.filter(|formals| formals.len() != operands.len()) {
        return malformed(format!("the call lists {} values where the function has {}", operands.len(), formals.len()));
    }
    operands
        .iter()
        .enumerate()
        .map(|(index, operand)| Actual::new(site, operand, formals.map(|it| &it[index])))
        .collect()
}

impl<'a> Actual<'a> {
    /// Without a formal parameter, as in an indirect call, the operand tells how it is passed.
    fn new(site: &Site<'_, 'a>, operand: &'a Operand<'a>, formal: Option<&Declaration>) -> Outcome<Actual<'a>> {
        let place = match symbol(site, operand) {
            Ok(Symbol::Memory(place)) if place.space == Space::Local => Some(place),
            Ok(Symbol::Memory(_)) => return Err(Failure::Unsupported),
            _ => None,
        };
        let passing = match (formal, place) {
            (Some(formal), _) => Passing::of(formal),
            (None, Some(place)) => Passing::of_memory(place.bytes),
            (None, None) => Passing::Pieces([site.read_named(operand)?.0.ty].into_iter().collect()),
        };
        Ok(Actual { operand, place, passing, formal: formal.and_then(Declaration::scalar) })
    }

    fn read<'s>(&self, site: &Site<'s, 'a>) -> Outcome<Terms<'s>> {
        match (&self.passing, self.place) {
            (Passing::Address, Some(place)) => Ok(Terms::from_slice(&[place.address(site.emit)])),
            (Passing::Pieces(pieces), Some(place)) => Ok(load_pieces(place.address(site.emit), pieces)),
            (Passing::Pieces(pieces), None) if !pieces.is_empty() && pieces.iter().all(|&ty| ty == pieces[0]) => {
                let scalar = self.formal.filter(|formal| formal.ty == pieces[0]).unwrap_or(Scalar::bits(pieces[0]));
                site.read_vector(self.operand, scalar, pieces.len())
            }
            _ => malformed("an array has to be passed in a `.param` variable"),
        }
    }

    fn write<'s>(&self, site: &Site<'s, 'a>, values: &mut impl Iterator<Item = Term<'s>>) -> Outcome {
        let Passing::Pieces(pieces) = &self.passing else { return Ok(()) };
        let values: Terms = values.take(pieces.len()).collect();
        match self.place {
            Some(place) => {
                store_pieces(place.address(site.emit), &values);
                Ok(())
            }
            None => site.write_vector(self.operand, &values, false),
        }
    }
}
