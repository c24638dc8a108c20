//! cuBLASLt's product, with its epilogues.

use warploom_cuda::library::{Handle, Out};
use warploom_numerics::{self as numerics, Activation, Kind, Layer, Layout};
use warploom_runtime::Address;

use super::BLAS;
use super::arguments::{Call, Scalar, operated};
use super::descriptor::*;
use super::products::scale_kind;
use super::session::Session;
use crate::data_type::kind_of;
use crate::entry::{Reason, Result, entries, give, unsupported};
use crate::job::{Job, Operand};

// The bits of a `cublasLtEpilogue_t`.
const RELU: u64 = 2;
const BIAS: u64 = 4;
const BGRAD: u64 = 16;
const GELU: u64 = 32;
const DGELU: u64 = 64;
const AUX: u64 = 128;
const BGRADA: u64 = 256;
const BGRADB: u64 = 512;

/// All but those that keep ReLU's mask.
#[rustfmt::skip]
const EPILOGUES: [u64; 12] = [
    1, RELU, BIAS, RELU | BIAS, GELU, GELU | BIAS, GELU | AUX, GELU | AUX | BIAS, DGELU | AUX, DGELU | AUX | BGRAD,
    BGRADA, BGRADB,
];

struct Matmul {
    operation: Descriptor,
    /// Of A, B, C and D.
    layouts: [Descriptor; 4],
}

impl Matmul {
    fn new(operation: Handle, [a, b, c, d]: [Handle; 4]) -> Result<Self> {
        let layouts = [MATRIX.get(a)?, MATRIX.get(b)?, MATRIX.get(c)?, MATRIX.get(d)?];
        Ok(Self { operation: OPERATION.get(operation)?, layouts })
    }

    /// Gives A, B, C and D as the product sees them, and how to read alpha and beta.
    fn matrices(&self, addresses: [Address; 4]) -> Result<([Operand; 4], Call)> {
        let operand = |index: usize, name, trans| {
            operated(matrix(&self.layouts[index], name, addresses[index])?, self.operation.get(trans) as u32)
        };
        let [a, b, c] = [operand(0, "A", TRANSA)?, operand(1, "B", TRANSB)?, operand(2, "C", TRANSC)?];
        let d = matrix(&self.layouts[3], "D", addresses[3])?;
        let sizes @ [[m, k], [b_rows, n], c_size, d_size] = [a, b, c, d].map(|matrix| matrix.layout.size());
        let fits = k == b_rows && c_size == [m, n] && d_size == [m, n];
        Reason::BadValue.unless(fits, || format!("the sizes of op(A), op(B), C and D do not agree: {sizes:?}"))?;

        let kinds = [a, b, d].map(|matrix| matrix.layout.kind());
        if kinds != [Kind::I8; 3] {
            scale_kind(self.operation.get(COMPUTE_TYPE) as u32, kinds)?;
        }
        let (epilogue, pointer_mode) = (self.operation.get(EPILOGUE), self.operation.get(POINTER_MODE));
        if !EPILOGUES.contains(&epilogue) || (epilogue != 1 && kinds[2].is_complex()) {
            return Err(unsupported(format_args!("the cublasLtEpilogue_t {epilogue} for {:?}", kinds[2])));
        }
        if pointer_mode > 1 {
            return Err(unsupported("a vector as cuBLASLt's alpha or beta"));
        }
        let call =
            Call { kind: kind_of(self.operation.get(SCALE_TYPE) as u32)?, has_device_scalars: pointer_mode == 1 };
        Ok(([a, b, c, d], call))
    }

    /// The bias or its gradient, and the values that GELU keeps.
    fn epilogue_operands(&self, call: Call, d: Layout) -> Result<[Operand; 2]> {
        let (get, size @ [m, n]) = (|attribute| self.operation.get(attribute), d.size());
        let has = |bits| get(EPILOGUE) & bits != 0;
        let typed = |attribute| match get(attribute) {
            SAME_TYPE => Ok(if d.kind() == Kind::I8 { call } else { call.of(d.kind()) }),
            data_type => call.typed(data_type as u32),
        };
        let bias =
            typed(BIAS_DATA_TYPE)?.array("the bias", get(BIAS_POINTER), 1).strided(get(BIAS_BATCH_STRIDE) as i64);
        let bias = match bias.vector(if has(BGRADB) { n } else { m })? {
            bias if has(BIAS) => bias.map(|layout| layout.repeated(n)),
            gradient => gradient.written().used_if(has(BGRAD | BGRADA | BGRADB)),
        };
        let kept = typed(AUX_DATA_TYPE)?.array("the auxiliary matrix", get(AUX_POINTER), get(AUX_LD) as i64);
        let kept = kept.strided(get(AUX_BATCH_STRIDE) as i64).matrix(if has(AUX) { size } else { [0; 2] })?;
        Ok([bias, Operand { is_written: has(GELU), ..kept }])
    }

    fn job(&self, alpha: Scalar, beta: Scalar, addresses: [Address; 4]) -> Result<Job> {
        let ([a, b, c, d], call) = self.matrices(addresses)?;
        let ([alpha, beta], [bias, kept]) = (call.factors(alpha, beta)?, self.epilogue_operands(call, d.layout)?);
        let epilogue = self.operation.get(EPILOGUE);
        let operands = [alpha, a, b, beta, c.weighed_by(&beta), d.written(), bias, kept];
        let job = Job::new(operands, move |[alpha, a, b, beta, c, d, bias, kept], workers| {
            let with = |bit, view| (epilogue & bit != 0).then_some(view);
            let activation = match epilogue & (RELU | GELU | DGELU) {
                RELU => Activation::Relu,
                GELU => Activation::Gelu(with(AUX, kept)),
                DGELU => Activation::GeluGradient(kept),
                _ => Activation::None,
            };
            let (product, addend) = ((alpha.get(0), a, b), (beta.get(0), c));
            Layer { product, addend, bias: with(BIAS, bias), activation, d, row_sums: with(BGRAD, bias) }.run(workers);
            if let Some(factor) = with(BGRADA, a).or(with(BGRADB, b.transposed())) {
                numerics::sum_rows(factor, bias, workers);
            }
        });
        Ok(job.repeated(self.layouts[3].get(BATCH_COUNT) as usize))
    }

    fn submit(
        self,
        handle: Handle,
        factors: [Scalar; 2],
        at: [Address; 4],
        workspace: [u64; 2],
        stream: Handle,
    ) -> Result {
        let (session, job) = (Session::get(handle)?, self.job(factors[0], factors[1], at)?);
        let vendor = move |job: &Job, stream: usize| {
            session.with_vendor(|handle| {
                let twins = self.layouts.iter().map(|layout| layout.for_vendor(handle.vendor));
                let (operation, layouts) =
                    (self.operation.for_vendor(handle.vendor)?, twins.collect::<Result<Vec<_>>>()?);
                let [alpha, beta] = factors.map(|factor| job.copy_of(factor.address()));
                let [a, b, c, d] = [0, 1, 2, 3].map(|index| [at[index], layouts[index].handle]);
                // With no algorithm, the library chooses one.
                let parts: [&[u64]; 9] =
                    [&[operation.handle, alpha], &a, &b, &[beta], &c, &d, &[0], &workspace, &[stream as u64]];
                // SAFETY: these are the program's own arguments, which the job has checked.
                unsafe { handle.call("cublasLtMatmul", &parts.concat()) }
            })
        };
        job.submit("cublasLtMatmul", stream, Some(Box::new(vendor)))
    }
}

fn matrix(layout: &Descriptor, name: &'static str, address: Address) -> Result<Operand> {
    let call = Call { kind: kind_of(layout.get(TYPE) as u32)?, has_device_scalars: false };
    let array = call.array(name, address, layout.get(LD) as i64).strided(layout.get(STRIDED_BATCH_OFFSET) as i64);
    let [rows, columns] = [ROWS, COLS].map(|attribute| layout.get(attribute) as usize);
    Reason::BadValue
        .unless(i32::try_from(rows.max(columns)).is_ok(), || format!("{name} has too many rows or columns"))?;
    match layout.get(ORDER) {
        0 => array.matrix([rows, columns]),
        1 => Ok(array.matrix([columns, rows])?.map(Layout::transposed)),
        tiled => Err(unsupported(format_args!("the cublasLtOrder_t {tiled}"))),
    }
}

/// A `cublasLtMatmulHeuristicResult_t`.
#[derive(Default)]
#[repr(C)]
struct Heuristic {
    algorithm: [u64; 8],
    workspace_bytes: usize,
    status: i32,
    waves: f32,
    reserved: [i32; 4],
}

/// There is one algorithm, which needs no workspace.
fn choose(handle: Handle, matmul: &Matmul, result: Out<Heuristic>) -> Result {
    Session::get(handle)?;
    matmul.matrices([0; 4])?;
    give(result, Heuristic { waves: 1.0, ..Heuristic::default() })
}

entries! {
    BLAS;
    fn cublasLtMatmul(
        handle: Handle, operation: Handle, alpha: Scalar, A: Address, a: Handle, B: Address, b: Handle, beta: Scalar,
        C: Address, c: Handle, D: Address, d: Handle, _algorithm: Address, workspace: Address, bytes: u64, stream: Handle
    ) => Matmul::new(operation, [a, b, c, d])?.submit(handle, [alpha, beta], [A, B, C, D], [workspace, bytes], stream);
    fn cublasLtMatmulAlgoGetHeuristic(
        handle: Handle, operation: Handle, a: Handle, b: Handle, c: Handle, d: Handle, preference: Handle, wanted: i32,
        results: Out<Heuristic>, found: Out<i32>
    ) => {
        let mut found = found;
        give(found.reborrow(), 0)?;
        PREFERENCE.get(preference)?;
        Reason::BadValue.unless(wanted > 0, || format!("requestedAlgoCount is {wanted}"))?;
        choose(handle, &Matmul::new(operation, [a, b, c, d])?, results).and_then(|()| give(found, 1))
    };
    fn cublasLtMatmulAlgoCheck(
        handle: Handle, operation: Handle, a: Handle, b: Handle, c: Handle, d: Handle, _algorithm: Address,
        result: Out<Heuristic>
    ) => choose(handle, &Matmul::new(operation, [a, b, c, d])?, result);
}
