//! Turns a script into IR, with the memory that it needs.

mod control;
mod exprs;
mod memory;
mod warp;

use fastrand::Rng;
use warploom_ir::*;

use crate::generate::values;
use crate::script::{self, Array, RETURNED_VARIABLES, Role, Script, VARIABLES, touches};
use crate::{Buffer, Case, SCALAR_BYTES};

/// How often a function may call itself or one before it, one inside the other.
const RECURSION_DEPTH: u64 = 2;

impl Script {
    pub fn to_case(&self) -> Case {
        let (options, grid, block, scalars) = (self.options, self.grid, self.block, self.scalars.clone());
        let options = warploom_simd::Options { block: options.block.and(Some(block)), ..options };
        let (module, buffers, variables) = Default::default();
        let mut case = Case { module, options, grid, block, dynamic_shared_bytes: 0, scalars, buffers, variables };
        let variables: Vec<_> = (0..self.arrays.len()).map(|id| self.provide(id, &mut case)).collect();
        for index in 0..self.functions.len() {
            let mut func = Function::new(if index == 0 { "kernel".into() } else { format!("function{index}") });
            Lowering::new(self, &variables, index, &mut func).function();
            passes::remove_dead_code(&mut func);
            case.module.functions.push(func);
        }
        case.module.address_taken = case.module.functions.keys().skip(1).collect();
        let pointer = |index| KernelParam { offset: (SCALAR_BYTES + 8 * index) as u32, bytes: 8, is_pointer: true };
        let scalars = KernelParam { offset: 0, bytes: SCALAR_BYTES as u32, is_pointer: false };
        let params = std::iter::once(scalars).chain((0..case.buffers.len()).map(pointer)).collect();
        case.module.kernels.push(Kernel { function: FuncId::new(0), params, max_threads: None, required_block: None });
        case
    }

    fn uses(&self, array: script::ArrayId) -> bool {
        self.functions.iter().any(|body| touches(body, array))
    }

    /// Adds the array's buffer to the case, and its variable if it is one.
    fn provide(&self, id: script::ArrayId, case: &mut Case) -> Option<VariableId> {
        let array = self.arrays[id];
        let bytes = self.cells(array) * array.cell_bytes;
        let is_buffer = self.uses(id) && matches!(array.space, Space::Global | Space::Const);
        case.buffers.push(if is_buffer { buffer(array, bytes as usize) } else { Buffer::default() });
        let is_variable = match array.space {
            Space::Global => array.is_named_otherwise,
            space => matches!(space, Space::Shared | Space::Const),
        };
        if !is_variable || !self.uses(id) {
            return None;
        }
        let is_extern = array.space == Space::Shared && array.is_named_otherwise;
        case.dynamic_shared_bytes += if is_extern { bytes } else { 0 };
        case.variables.push(id);
        Some(case.module.variables.push(Variable {
            name: format!("array{id}"),
            space: array.space,
            bytes: if is_extern { 0 } else { bytes.into() },
            align: array.cell_bytes,
            is_extern,
            initial: Vec::new(),
            relocations: Vec::new(),
        }))
    }
}

fn buffer(array: Array, bytes: usize) -> Buffer {
    let rng = &mut Rng::with_seed(array.seed);
    let ends_at_guard = rng.u8(..3) != 0;
    let contents = match array.role {
        Role::Input => values::edge_bytes(rng, array.cell_bytes, bytes),
        Role::Tally(op) => std::iter::repeat_n(memory::tally_start(op), bytes).collect(),
        _ => vec![0xa5; bytes],
    };
    Buffer::holding(contents, ends_at_guard)
}

struct Lowering<'a> {
    script: &'a Script,
    /// The variable of the module that each array is, if any.
    array_variables: &'a [Option<VariableId>],
    /// The function's index in the script.
    index: usize,
    b: Builder<'a>,
    ssa: SsaBuilder,
    variables: [Var; VARIABLES.len()],
    recursion_left: Value,
    slots: Vec<Option<Slot>>,
    loops: Vec<control::LoopBlocks>,
}

impl<'a> Lowering<'a> {
    fn new(
        script: &'a Script,
        array_variables: &'a [Option<VariableId>],
        index: usize,
        func: &'a mut Function,
    ) -> Self {
        let mut ssa = SsaBuilder::default();
        let variables = VARIABLES.map(|ty| ssa.declare(ty));
        let mut recursion_left = func.constant(Type::I32, RECURSION_DEPTH);
        if index != 0 {
            func.returns = RETURNED_VARIABLES.map(|variable| VARIABLES[variable]).into();
            recursion_left = func.add_param(Function::ENTRY, Type::I32);
            for (var, ty) in variables.into_iter().zip(VARIABLES) {
                ssa.write(Function::ENTRY, var, func.add_param(Function::ENTRY, ty));
            }
        }
        let (b, slots) = (Builder::new(func, Function::ENTRY), vec![None; script.arrays.len()]);
        Lowering { script, array_variables, index, b, ssa, variables, recursion_left, slots, loops: Vec::new() }
    }

    fn function(mut self) {
        self.initialise_arrays();
        self.body(&self.script.functions[self.index]);
        self.finish_call();
        self.ssa.finish(self.b.func);
    }

    fn get(&mut self, var: Var) -> Value {
        self.ssa.read(self.b.func, self.b.block, var)
    }

    fn set(&mut self, var: Var, value: Value) {
        self.ssa.write(self.b.block, var, value);
    }

    fn assign(&mut self, variable: script::Variable, value: Value) {
        self.set(self.variables[variable], value);
    }

    fn barrier(&mut self) {
        self.b.inst(Op::Barrier, &[], &[]);
    }

    /// Builds code that runs where the condition holds, or everywhere if there is none.
    fn guarded(&mut self, condition: Option<Value>, build: impl FnOnce(&mut Self)) {
        let Some(condition) = condition else { return build(self) };
        let [then, after] = self.blocks();
        self.b.branch(condition, then, after);
        self.b.block = then;
        build(self);
        self.go_on_in(after);
    }

    fn blocks<const N: usize>(&mut self) -> [Block; N] {
        std::array::from_fn(|_| self.b.func.add_block())
    }

    fn go_on_in(&mut self, block: Block) {
        self.b.jump(block, &[]);
        self.b.block = block;
    }
}
