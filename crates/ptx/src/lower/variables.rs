//! Global, constant and shared variables, and their initial values.

use rustc_hash::FxHashMap;
use warploom_ir::*;

use super::names::Origin;
use super::{Globals, Place, Symbol, defined_twice};
use crate::ast::{Declaration, Operand, Storage};
use crate::error::Flaw;
use crate::scalar::Scalar;

/// How far into a variable its initialiser may reach.
const MAX_INITIAL_BYTES: u64 = 1 << 30;

impl<'a> Globals<'a> {
    pub(super) fn define_variables(&mut self, declarations: &'a [Declaration<'a>]) -> Result<(), Flaw> {
        // A variable may be declared `.extern` ahead of its definition.
        let mut chosen: FxHashMap<&str, &Declaration> = FxHashMap::default();
        for declaration in declarations {
            let earlier = chosen.entry(declaration.name).or_insert(declaration);
            if earlier.is_extern {
                *earlier = declaration;
            } else if earlier.at != declaration.at && !declaration.is_extern {
                return Err(defined_twice(declaration.at, declaration.name));
            }
        }
        let chosen = || declarations.iter().filter(|declaration| chosen[declaration.name].at == declaration.at);
        for declaration in chosen() {
            if self.symbols.insert(declaration.name, self.declare_variable(declaration)).is_some() {
                return Err(defined_twice(declaration.at, declaration.name));
            }
        }
        chosen().try_for_each(|declaration| self.initialise(declaration, &self.symbols[declaration.name]))
    }

    pub(super) fn declare_variable(&self, declaration: &Declaration) -> Symbol<'a> {
        let name = declaration.name;
        let space = match declaration.storage {
            Storage::Global => Space::Global,
            Storage::Const => Space::Const,
            Storage::Shared => Space::Shared,
            _ => return Symbol::Unsupported(format!("the per-thread variable `{name}` outside a function")),
        };
        let Some(scalar) = declaration.scalar() else { return unsupported_type(declaration) };
        if declaration.is_extern && space != Space::Shared {
            return Symbol::Unsupported(format!("the variable `{name}`, which the module does not define"));
        }
        // clang writes the value of a lone 16-bit float as a double, which does not tell half from bfloat.
        if matches!(declaration.initialiser, Some(Operand::Literal(literal)) if literal.bits_as(scalar).is_none()) {
            return Symbol::Unsupported(format!("the 16-bit float that `{name}` starts with"));
        }
        let bytes = match (&declaration.dimensions[..], &declaration.initialiser) {
            ([0, ..], Some(initialiser)) => {
                (initialiser.parts().len() as u64).saturating_mul(stride(declaration, scalar, 0))
            }
            _ => declaration.bytes(),
        };
        let id = self.variables.borrow_mut().push(Variable {
            name: name.to_owned(),
            space,
            bytes,
            align: declaration.alignment(),
            is_extern: declaration.is_extern,
            initial: Vec::new(),
            relocations: Vec::new(),
        });
        Symbol::Memory(Place { space, origin: Origin::Variable(id), bytes, element_bytes: scalar.ty.bytes() })
    }

    pub(super) fn initialise(&self, declaration: &Declaration, symbol: &Symbol) -> Result<(), Flaw> {
        let (Some(initialiser), Some(scalar), &Symbol::Memory(Place { origin: Origin::Variable(id), .. })) =
            (&declaration.initialiser, declaration.scalar(), symbol)
        else {
            return Ok(());
        };
        let variable = &mut self.variables.borrow_mut()[id];
        let filled = Filler { globals: self, declaration, scalar, variable }.fill(initialiser, 0, 0);
        filled.map_err(|fault| Flaw::new(declaration.at, format!("the initialiser of `{}` {fault}", declaration.name)))
    }
}

pub(super) fn unsupported_type<'a>(declaration: &Declaration) -> Symbol<'a> {
    Symbol::Unsupported(format!("the type `.{}` of `{}`", declaration.type_name, declaration.name))
}

/// The bytes from one item to the next in a list at this depth of an initialiser.
fn stride(declaration: &Declaration, scalar: Scalar, depth: usize) -> u64 {
    let lengths = declaration.dimensions.iter().copied().chain([declaration.components.into()]);
    lengths.skip(depth + 1).fold(scalar.ty.bytes().into(), u64::saturating_mul)
}

struct Filler<'f> {
    globals: &'f Globals<'f>,
    declaration: &'f Declaration<'f>,
    scalar: Scalar,
    variable: &'f mut Variable,
}

impl Filler<'_> {
    fn fill(&mut self, operand: &Operand, offset: u64, depth: usize) -> Result<(), String> {
        match operand {
            Operand::Braces(parts) => {
                let stride = stride(self.declaration, self.scalar, depth);
                parts.iter().zip(0u64..).try_for_each(|(part, index)| {
                    self.fill(part, offset.saturating_add(index.saturating_mul(stride)), depth + 1)
                })
            }
            Operand::Literal(literal) => {
                let bits = literal.bits_as(self.scalar).ok_or("has a value of the wrong type")?;
                self.write(offset, &bits.to_le_bytes()[..self.scalar.ty.bytes() as usize])
            }
            // A packed structure spells a pointer as its eight bytes, and the first stands for all.
            Operand::AddressByte(0, address) => self.fill_address(address, offset),
            Operand::AddressByte(..) => Ok(()),
            _ => self.fill_address(operand, offset),
        }
    }

    fn fill_address(&mut self, operand: &Operand, offset: u64) -> Result<(), String> {
        let (name, addend) = operand.as_named().ok_or("is not constant")?;
        let bits = match self.globals.symbols.get(name) {
            Some(&Symbol::Function(id)) => self.globals.function_address(id),
            Some(&Symbol::Memory(Place { origin: Origin::Variable(target), space, .. })) if space != Space::Shared => {
                self.variable.relocations.push(Relocation { offset, target, addend });
                0
            }
            _ => return Err(format!("names `{name}`, which has no fixed address")),
        };
        self.write(offset, &bits.to_le_bytes())
    }

    fn write(&mut self, offset: u64, bytes: &[u8]) -> Result<(), String> {
        let end = offset.saturating_add(bytes.len() as u64);
        if end > self.variable.bytes.min(MAX_INITIAL_BYTES) {
            return Err("is too long".to_owned());
        }
        let initial = &mut self.variable.initial;
        initial.resize(initial.len().max(end as usize), 0);
        initial[offset as usize..end as usize].copy_from_slice(bytes);
        Ok(())
    }
}
