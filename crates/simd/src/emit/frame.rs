//! Reads the launch's [`Context`], and calls the host through it.

use std::mem::offset_of;

use warploom_ir::*;

use crate::abi::{self, Context, ServiceCall, Status};
use crate::llvm::{Code, Ty, Val, Var};
use crate::lower::Program;

/// A buffer holds one vector of the widest gang.
const BUFFER_BYTES: u32 = 64 * 8;

pub struct Frame {
    context: Val,
    pub block_index: [Var; 3],
    pub private_bytes: u64,
    pub param_bytes: u32,
    /// Stack memory for taking vectors apart, made as needed.
    buffers: Vec<Val>,
    spare: Option<Val>,
}

impl Frame {
    pub fn new(code: &mut Code, program: &Program) -> Frame {
        let Program { private_bytes, param_bytes, .. } = *program;
        let block_index = [(); 3].map(|()| code.var(Ty::I32));
        Frame {
            context: code.literal(Ty::POINTER, "%context"),
            block_index,
            private_bytes,
            param_bytes,
            buffers: Vec::new(),
            spare: None,
        }
    }

    pub fn buffer(&mut self, code: &mut Code, number: usize) -> Val {
        while self.buffers.len() <= number {
            self.buffers.push(code.stack(BUFFER_BYTES));
        }
        self.buffers[number]
    }

    /// Stack memory that can take any one window of an access, or a [`ServiceCall`].
    pub fn spare(&mut self, code: &mut Code) -> Val {
        *self.spare.get_or_insert_with(|| code.stack(abi::SLACK_BYTES as u32 / 2))
    }

    fn field(&self, code: &mut Code, ty: Ty, offset: usize) -> Val {
        code.load_once(ty, self.context, offset)
    }

    pub fn special(&self, code: &mut Code, special: Special) -> Val {
        let offset = match special {
            Special::BlockIndex(axis) => return code.get(self.block_index[axis as usize]),
            Special::BlockSize(axis) => offset_of!(Context, block) + 4 * axis as usize,
            Special::GridSize(axis) => offset_of!(Context, grid) + 4 * axis as usize,
            Special::DynamicSharedBytes => offset_of!(Context, dynamic_shared_bytes),
            Special::Environment(word) => offset_of!(Context, environment) + 4 * usize::from(word),
            Special::ThreadIndex(_) | Special::ThreadRank => unreachable!("{special:?} is the thread's own"),
        };
        self.field(code, Ty::I32, offset)
    }

    pub fn variable(&self, code: &mut Code, id: VariableId) -> Val {
        let table = self.field(code, Ty::POINTER, offset_of!(Context, variables));
        code.load_once(Ty::I64, table, 8 * id.index())
    }

    /// The pointer from which the space's offsets count.
    pub fn space_start(&self, code: &mut Code, space: Space) -> Val {
        let offset = match space {
            Space::Shared => offset_of!(Context, shared),
            Space::Local => offset_of!(Context, scratch),
            Space::Param => offset_of!(Context, params),
            Space::Const => offset_of!(Context, constants_start),
            Space::Generic | Space::Global => return code.literal(Ty::POINTER, "null"),
        };
        self.field(code, Ty::POINTER, offset)
    }

    pub fn param(&self, code: &mut Code, ty: Ty, offset: usize) -> Val {
        let params = self.space_start(code, Space::Param);
        code.load_once(ty, params, offset)
    }

    pub fn constants_bytes(&self, code: &mut Code) -> Val {
        self.field(code, Ty::I64, offset_of!(Context, constants_bytes))
    }

    pub fn clock(&self, code: &mut Code) -> Val {
        let clock = self.field(code, Ty::POINTER, offset_of!(Context, clock));
        code.effect_with_result(Ty::I64, format!("call i64 {clock:#}()"))
    }

    pub fn soft(&self, code: &mut Code, op: SoftOp, rounding: Rounding, args: &[Val], ty: Type) -> Val {
        let soft = self.field(code, Ty::POINTER, offset_of!(Context, soft));
        let [a, b, c] = [0, 1, 2].map(|index| code.resize(args[index % args.len()], 64, false));
        let operation = abi::soft_code(op, rounding, ty, args.len());
        let result = code.pure(Ty::I64, format!("call i64 {soft:#}(i32 {operation}, {a}, {b}, {c})"));
        code.resize(result, ty.bits(), false)
    }

    /// The thread's index comes before the service's own arguments. `record` has room for a [`ServiceCall`].
    pub fn service(&self, code: &mut Code, service: Service, args: &[Val], record: Val) -> Val {
        let put = |code: &mut Code, offset: usize, value: Val| {
            let pointer = code.offset(record, offset as i64);
            code.store(value, pointer);
        };
        let number = code.constant(Ty::I32, service as i64);
        put(code, offset_of!(ServiceCall, service), number);
        let (thread_index, args) = args.split_at(3);
        for (axis, &thread) in thread_index.iter().enumerate() {
            let block = code.get(self.block_index[axis]);
            put(code, offset_of!(ServiceCall, block_index) + 4 * axis, block);
            put(code, offset_of!(ServiceCall, thread_index) + 4 * axis, thread);
        }
        for (index, &arg) in args.iter().enumerate() {
            let arg = code.resize(arg, 64, false);
            put(code, offset_of!(ServiceCall, args) + 8 * index, arg);
        }
        let function = self.field(code, Ty::POINTER, offset_of!(Context, service));
        let goes_on =
            code.effect_with_result(Ty::BOOL, format!("call zeroext i1 {function:#}({}, {record})", self.context));
        let (stop, done) = (code.label(), code.label());
        code.branch(goes_on, done, stop);
        code.place(stop);
        finish_with(code, Status::Stopped);
        code.place(done);
        let result = code.offset(record, offset_of!(ServiceCall, result) as i64);
        code.load(Ty::I64, result)
    }
}

pub fn finish_with(code: &mut Code, status: Status) {
    code.terminate(format!("ret i32 {}", status as u32), &[]);
}
