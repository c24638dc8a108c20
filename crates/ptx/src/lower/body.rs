//! Walks the statements of one function.

use std::cell::{OnceCell, RefCell};

use warploom_ir::*;

use super::names::{Names, Origin};
use super::signature::{self, Passing};
use super::variables::unsupported_type;
use super::{Globals, Place, Site, Symbol, defined_twice};
use crate::ast::{self, Declaration, Instruction, Statement, Storage};
use crate::emit::{Emitter, Terms};
use crate::error::{Failure, Flaw, Outcome, malformed};
use crate::instructions;

/// A larger slot counts as this size, which no device has room for.
const MAX_SLOT_BYTES: u64 = 1 << 30;

pub struct Body<'a> {
    pub globals: &'a Globals<'a>,
    pub emit: Emitter,
    pub is_kernel: bool,
    /// The flag that `add.cc` sets.
    pub carry: Var,
    /// What `alloca` takes from, and how many bytes it has taken.
    pub stack: OnceCell<Slot>,
    pub stack_used: Var,
    names: RefCell<Names<'a>>,
    /// What holds each result that `ret` passes in pieces.
    results: Vec<(Symbol<'a>, Vec<Type>)>,
    refusal: Option<Refusal>,
}

/// A function that is only declared traps. Direct calls to it are refused where they stand.
pub fn lower<'a>(
    globals: &'a Globals<'a>,
    source: &'a ast::Function<'a>,
    kernel: Option<&Kernel>,
) -> Result<Function, Flaw> {
    let emit = Emitter::new(Function::new(source.name));
    let (is_kernel, carry, stack_used) = (source.is_kernel, emit.declare(Type::I1), emit.declare(Type::I32));
    emit.write(stack_used, emit.word(0));
    let (stack, names, results, refusal) = Default::default();
    let mut body = Body { globals, emit, is_kernel, carry, stack, stack_used, names, results, refusal };
    body.names.get_mut().open();
    match kernel {
        Some(kernel) => body.bind_kernel_params(source, kernel)?,
        None => body.bind_params(source)?,
    }
    if let Some(statements) = &source.body {
        body.scope(statements)?;
        body.leave();
    }
    let mut function = body.emit.finish();
    function.keeps_loads = globals.keeps_loads;
    passes::remove_dead_code(&mut function);
    passes::promote(&mut function);
    function.refusal = body.refusal;
    Ok(function)
}

impl<'a> Body<'a> {
    pub fn find(&self, name: &'a str) -> Outcome<Symbol<'a>> {
        match self.find_declared(name) {
            Some(Symbol::Unsupported(what)) => Err(Failure::Needs(what)),
            Some(symbol) => Ok(symbol),
            None => malformed(format!("`{name}` is not declared")),
        }
    }

    pub fn find_declared(&self, name: &'a str) -> Option<Symbol<'a>> {
        self.names.borrow_mut().find(name, &self.emit).or_else(|| self.globals.symbols.get(name).cloned())
    }

    /// Returns from the function.
    pub fn leave(&self) {
        let pieces = self.results.iter().flat_map(|(symbol, types)| match symbol {
            Symbol::Memory(place) => signature::load_pieces(place.address(&self.emit), types),
            _ => registers(symbol).iter().map(|&var| self.emit.read(var)).collect(),
        });
        self.emit.terminate(Terminator::Return(pieces.map(|piece| piece.value).collect()), self.emit.add_block());
    }

    fn bind_kernel_params(&mut self, source: &'a ast::Function<'a>, kernel: &Kernel) -> Result<(), Flaw> {
        source.params.iter().zip(&kernel.params).try_for_each(|(declaration, param)| {
            let origin = Origin::At(self.emit.word(param.offset.into()).value);
            self.define(declaration.at, declaration.name, memory(declaration, Space::Param, origin))
        })
    }

    fn bind_params(&mut self, source: &'a ast::Function<'a>) -> Result<(), Flaw> {
        let add_param = |emit: &Emitter, ty| emit.build(|builder| builder.func.add_param(Function::ENTRY, ty));
        for (index, declaration) in source.returns.iter().chain(&source.params).enumerate() {
            let symbol = match Passing::of(declaration) {
                Passing::Address => memory(declaration, Space::Local, Origin::At(add_param(&self.emit, Type::I32))),
                Passing::Pieces(types) if index < source.returns.len() => {
                    self.emit.build(|builder| builder.func.returns.extend(&types));
                    let symbol = self.allocate(declaration);
                    self.results.push((symbol.clone(), types.to_vec()));
                    symbol
                }
                Passing::Pieces(types) => {
                    let pieces: Terms = types.iter().map(|&ty| self.emit.term(add_param(&self.emit, ty))).collect();
                    let symbol = self.allocate(declaration);
                    match &symbol {
                        Symbol::Memory(place) => signature::store_pieces(place.address(&self.emit), &pieces),
                        _ => registers(&symbol).iter().zip(pieces).for_each(|(&var, it)| self.emit.write(var, it)),
                    }
                    symbol
                }
            };
            // A prototype may call every parameter `_`.
            if source.body.is_some() {
                self.define(declaration.at, declaration.name, symbol)?;
            }
        }
        Ok(())
    }

    fn scope(&mut self, statements: &'a [Statement<'a>]) -> Result<(), Flaw> {
        self.names.get_mut().open();
        for statement in statements {
            match *statement {
                Statement::Label { at, name } => self.define(at, name, Symbol::Label(self.emit.add_block()))?,
                Statement::BranchTargets { name, ref labels } => {
                    self.names.get_mut().define(name, Symbol::BranchTargets(labels));
                }
                _ => {}
            }
        }
        statements.iter().try_for_each(|statement| self.statement(statement))?;
        self.names.get_mut().close();
        Ok(())
    }

    fn statement(&mut self, statement: &'a Statement<'a>) -> Result<(), Flaw> {
        match statement {
            Statement::Scope(statements) => self.scope(statements)?,
            Statement::Declaration(declaration) => self.declare(declaration)?,
            Statement::Instruction(instruction) => self.instruction(instruction)?,
            Statement::Label { name, .. } => {
                if let Some(Symbol::Label(block)) = self.find_declared(name) {
                    self.emit.enter(block);
                }
            }
            Statement::BranchTargets { .. } => {}
            Statement::Location { file, line } => {
                let location = self.globals.files.get(file).map(|&file| Location { file, line: *line });
                self.emit.location.set(location.unwrap_or_default());
            }
        }
        Ok(())
    }

    fn instruction(&mut self, instruction: &'a Instruction<'a>) -> Result<(), Flaw> {
        if self.refusal.is_some() {
            return Ok(());
        }
        let mut what = match instructions::lower(Site::new(self, instruction)) {
            Ok(()) => return Ok(()),
            Err(Failure::Malformed(message)) => return Err(Flaw::new(instruction.at, message)),
            Err(Failure::Needs(what)) => what,
            Err(Failure::Unsupported) => format!("the instruction `{}`", instruction.spelling()),
        };
        let location = self.emit.location.get();
        if location.line == 0 {
            what += &format!(" (line {} of the PTX)", self.globals.line_at(instruction.at));
        }
        self.refusal = Some(Refusal { what, location });
        Ok(())
    }

    fn declare(&mut self, declaration: &'a Declaration<'a>) -> Result<(), Flaw> {
        let Declaration { at, name, .. } = *declaration;
        match (declaration.count, declaration.register_type()) {
            (None, _) => {
                let symbol = self.allocate(declaration);
                self.globals.initialise(declaration, &symbol)?;
                self.define(at, name, symbol)
            }
            (Some(count), Some(ty)) if declaration.storage == Storage::Register => {
                let is_new = self.names.get_mut().define_family(name, count, ty);
                is_new.then_some(()).ok_or_else(|| defined_twice(at, name))
            }
            (Some(count), _) => {
                let what = format!("the declaration of `{name}<{count}>` as `.{}`", declaration.type_name);
                self.refusal.get_or_insert(Refusal { what, location: self.emit.location.get() });
                Ok(())
            }
        }
    }

    fn allocate(&self, declaration: &Declaration) -> Symbol<'a> {
        match (declaration.storage, declaration.register_type()) {
            (Storage::Register, None) => unsupported_type(declaration),
            (Storage::Register, Some(ty)) => Symbol::new_register(&self.emit, ty),
            (Storage::Local | Storage::Param, _) => {
                let widest_piece = if declaration.storage == Storage::Param { Type::I64.bytes() } else { 1 };
                let bytes = declaration.bytes().min(MAX_SLOT_BYTES) as u32;
                let data = SlotData { bytes, align: declaration.alignment().max(widest_piece) };
                memory(declaration, Space::Local, Origin::Slot(self.emit.build(|it| it.func.slots.push(data))))
            }
            _ => self.globals.declare_variable(declaration),
        }
    }

    fn define(&self, at: usize, name: &'a str, symbol: Symbol<'a>) -> Result<(), Flaw> {
        self.names.borrow_mut().define(name, symbol).then_some(()).ok_or_else(|| defined_twice(at, name))
    }
}

fn memory<'a>(declaration: &Declaration, space: Space, origin: Origin) -> Symbol<'a> {
    let element_bytes = declaration.scalar().map_or(1, |scalar| scalar.ty.bytes());
    Symbol::Memory(Place { space, origin, bytes: declaration.bytes(), element_bytes })
}

fn registers<'s>(symbol: &'s Symbol) -> &'s [Var] {
    match symbol {
        Symbol::Register(var) => std::slice::from_ref(var),
        Symbol::Vector(vars) => vars,
        _ => &[],
    }
}
