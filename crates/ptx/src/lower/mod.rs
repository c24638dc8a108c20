//! From [`crate::ast`] to a module of the IR.

mod body;
mod names;
pub mod signature;
mod site;
mod variables;

use std::cell::{OnceCell, RefCell};
use std::collections::BTreeSet;

use rustc_hash::FxHashMap;
use warploom_ir::*;

pub use names::{Place, Symbol};
pub use site::Site;

use crate::ast;
use crate::error::{Flaw, Lines};

const MAX_KERNEL_PARAM_BYTES: u64 = 1 << 20;

/// What the functions of a module have in common.
pub struct Globals<'a> {
    text: &'a str,
    keeps_loads: bool,
    lines: OnceCell<Lines>,
    symbols: FxHashMap<&'a str, Symbol<'a>>,
    /// From the number in `.file` to the index in [`Module::files`].
    files: FxHashMap<u32, u32>,
    /// Each function's definition, or else its declaration.
    pub functions: PrimaryMap<FuncId, &'a ast::Function<'a>>,
    variables: RefCell<PrimaryMap<VariableId, Variable>>,
    address_taken: RefCell<BTreeSet<FuncId>>,
}

pub fn lower<'a>(text: &'a str, source: &'a ast::Module<'a>, keeps_loads: bool) -> Result<Module, Flaw> {
    let mut globals = Globals {
        text,
        keeps_loads,
        lines: OnceCell::new(),
        symbols: FxHashMap::default(),
        files: source.files.iter().map(|&(number, _)| number).zip(0..).collect(),
        functions: PrimaryMap::new(),
        variables: RefCell::default(),
        address_taken: RefCell::default(),
    };
    source.functions.iter().try_for_each(|function| globals.declare_function(function))?;
    for &(alias, target) in &source.aliases {
        if let Some(symbol) = globals.symbols.get(target).cloned() {
            globals.symbols.insert(alias, symbol);
        }
    }
    globals.define_variables(&source.variables)?;

    let mut module = Module { files: source.files.iter().map(|(_, path)| path.clone()).collect(), ..Module::default() };
    for (id, function) in &globals.functions {
        let kernel = (function.is_kernel && function.body.is_some()).then(|| kernel(id, function)).transpose()?;
        module.functions.push(body::lower(&globals, function, kernel.as_ref())?);
        module.kernels.extend(kernel);
    }
    module.variables = globals.variables.into_inner();
    module.address_taken = globals.address_taken.into_inner().into_iter().collect();
    Ok(module)
}

impl<'a> Globals<'a> {
    fn declare_function(&mut self, function: &'a ast::Function<'a>) -> Result<(), Flaw> {
        let Some(&Symbol::Function(id)) = self.symbols.get(function.name) else {
            self.symbols.insert(function.name, Symbol::Function(self.functions.push(function)));
            return Ok(());
        };
        let earlier = self.functions[id];
        if function.body.is_some() && (earlier.body.is_none() || earlier.is_weak) {
            self.functions[id] = function;
        } else if function.body.is_some() && !function.is_weak {
            return Err(defined_twice(function.at, function.name));
        }
        Ok(())
    }

    fn line_at(&self, offset: usize) -> usize {
        self.lines.get_or_init(|| Lines::new(self.text)).number_at(offset)
    }

    fn function_address(&self, id: FuncId) -> u64 {
        self.address_taken.borrow_mut().insert(id);
        id.address()
    }
}

fn defined_twice(at: usize, name: &str) -> Flaw {
    Flaw::new(at, format!("`{name}` is defined twice"))
}

fn kernel(id: FuncId, function: &ast::Function) -> Result<Kernel, Flaw> {
    let mut end = 0u64;
    let params = function.params.iter().map(|param| {
        let offset = end.next_multiple_of(param.alignment().into());
        end = offset.saturating_add(param.bytes());
        if end > MAX_KERNEL_PARAM_BYTES {
            return Err(Flaw::new(param.at, format!("the parameters exceed {MAX_KERNEL_PARAM_BYTES} bytes")));
        }
        Ok(KernelParam { offset: offset as u32, bytes: param.bytes() as u32, is_pointer: param.is_pointer })
    });
    Ok(Kernel {
        function: id,
        params: params.collect::<Result<_, _>>()?,
        max_threads: function.max_threads.map(|shape| shape.into_iter().fold(1, u32::saturating_mul)),
        required_block: function.required_block,
    })
}
