//! Functions that stay functions. Each takes the context, a place for its results, the block's index and its own
//! arguments, and returns a [`Status`].

use warploom_ir::*;

use super::frame::{Frame, finish_with};
use super::values::Held;
use super::{Emitter, Exit, Unit, function_attributes};
use crate::Target;
use crate::abi::Status;
use crate::analysis::Structure;
use crate::llvm::{Code, ModuleText, Ty, Val};
use crate::lower::{Callee, Program};
use crate::plan::Tier;

const RESULT_BYTES: i64 = 8;

pub fn emit_callee(text: ModuleText, program: &Program, id: FuncId, callee: &Callee, target: Target) -> ModuleText {
    let (mut code, func) = (Code::new(text, target.has_mask_registers()), &callee.func);
    let mut frame = Frame::new(&mut code, program);
    let types = [Ty::POINTER, Ty::I32, Ty::I32, Ty::I32].into_iter();
    let types: Vec<Ty> = types.chain(func.params().iter().map(|&param| Ty::int(func.ty(param).bits()))).collect();
    let params: Vec<Val> =
        types.iter().enumerate().map(|(number, &ty)| code.literal(ty, format!("%arg{number}"))).collect();
    frame.block_index.iter().zip(&params[1..]).for_each(|(&var, &index)| code.set(var, index));

    let (overflow, done) = (code.label(), code.label());
    let last_start = program.private_bytes as i64 - callee.frame_bytes as i64;
    let fits = code.compare_with("icmp sle", params[params.len() - 1], last_start.max(-1));
    code.expect(fits, overflow);
    let structure = Structure::new(func);
    let tier = Tier::scalar(func, &structure);
    let unit = Unit { func, structure: &structure, tier: &tier, exit: Exit::Caller(params[0]), done };
    let first_rank = code.undef(Ty::I32);
    Emitter::new(&mut code, &mut frame, target, unit, first_rank).run(&params[4..], done);
    for (label, status) in [(done, Status::Done), (overflow, Status::StackOverflow)] {
        code.place(label);
        finish_with(&mut code, status);
    }
    let listed: Vec<String> = types.iter().enumerate().map(|(number, ty)| format!("{ty} %arg{number}")).collect();
    code.finish(&format!("internal i32 @{id}(ptr %context, {}) {}", listed.join(", "), function_attributes(target)))
}

pub fn store_results(code: &mut Code, results: Val, values: &[Val]) {
    for (number, &value) in (0..).zip(values) {
        let pointer = code.offset(results, number * RESULT_BYTES);
        code.store(value, pointer);
    }
}

impl Emitter<'_> {
    pub fn call(&mut self, id: FuncId, inst: &InstData) {
        let args: Held = inst.args.iter().map(|&arg| self.operand(arg)).collect();
        let types: Vec<Ty> = inst.results.iter().map(|&result| self.element_type(result)).collect();
        let results = self.code.stack(types.len().max(1) as u32 * RESULT_BYTES as u32);
        let returned = self.for_each_lane(&args, &types, |emitter, args| {
            let code = &mut *emitter.code;
            let mut listed = vec![results.to_string()];
            listed.extend(emitter.frame.block_index.map(|var| code.get(var).to_string()));
            listed.extend(args.iter().map(|&arg| code.as_int(arg).to_string()));
            let status =
                code.effect_with_result(Ty::I32, format!("call i32 @{id}(ptr %context, {})", listed.join(", ")));
            let (has_failed, goes_on) = (code.compare_with("icmp ne", status, Status::Done as i64), code.label());
            code.branch_unless(has_failed, goes_on);
            code.terminate(format!("ret {status}"), &[]);
            code.place(goes_on);
            let load = |(number, &ty): (i64, &Ty)| {
                let pointer = code.offset(results, number * RESULT_BYTES);
                code.load(ty, pointer)
            };
            (0..).zip(&types).map(load).collect()
        });
        inst.results.iter().zip(returned).for_each(|(&result, value)| self.bind(result, value));
    }
}
