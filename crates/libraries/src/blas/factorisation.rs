//! Batches of LU factorisations, and what they serve for.

use warploom_numerics::{self as numerics, Kind, View};
use warploom_runtime::Address;

use super::arguments::{Array, Call, NOT_TRANSPOSED, size};
use super::routine::routines;
use crate::entry::Result;
use crate::job::{Job, Operand};

routines! { |call|
    all "getrfBatched" (n, A, lda, pivots, info, batchCount) => {
        let operands = [square(call.a(A, lda), n)?.written(), rows(call, pivots, n).written(), outcomes(call, info)];
        batch(batchCount, Job::new(operands, move |[a, rows, outcome], _| {
            numerics::factorise(a, (pivots != 0).then_some(rows));
            tell(info, outcome, numerics::zero_pivot(a));
        }))
    };
    all "getriBatched" (n, A, lda, pivots, C, ldc, info, batchCount) => {
        let [lu, inverse] = [square(call.a(A, lda), n)?, square(call.c(C, ldc), n)?.written()];
        batch(batchCount, Job::new([lu, rows(call, pivots, n), inverse, outcomes(call, info)], move |views, workers| {
            let [lu, rows, inverse, outcome] = views;
            numerics::invert_factorised(lu, (pivots != 0).then_some(rows), inverse, workers);
            tell(info, outcome, numerics::zero_pivot(lu));
        }))
    };
    all "matinvBatched" (n, A, lda, C, ldc, info, batchCount) => {
        let operands = [square(call.a(A, lda), n)?, square(call.c(C, ldc), n)?.written(), outcomes(call, info)];
        batch(batchCount, Job::new(operands, move |[a, inverse, outcome], workers| {
            tell(info, outcome, numerics::invert(a, inverse, workers));
        }))
    };
    all "getrsBatched" (trans, n, nrhs, A, lda, pivots, B, ldb, info, batchCount) => {
        let lu = call.a(A, lda).listed().operated(trans, [size("n", n)?; 2])?;
        let b = call.b(B, ldb).listed().matrix([size("n", n)?, size("nrhs", nrhs)?])?;
        accept_arguments(info)?;
        batch(batchCount, Job::new([lu, rows(call, pivots, n), b.written()], move |[lu, rows, b], workers| {
            numerics::solve_factorised(lu, trans != NOT_TRANSPOSED, (pivots != 0).then_some(rows), b, workers);
        }))
    };
}

fn batch(count: i32, job: Job) -> Result<Job> {
    Ok(job.repeated(size("batchSize", count)?))
}

fn square(matrices: Array, n: i32) -> Result<Operand> {
    matrices.listed().matrix([size("n", n)?; 2])
}

/// `n` integers for each matrix, unless the program does without.
fn integers(call: Call, name: &'static str, address: Address, n: i32) -> Operand {
    call.of(Kind::I32).array(name, address, 1).strided(n.into()).run(n).used_if(address != 0)
}

fn rows(call: Call, pivots: Address, n: i32) -> Operand {
    integers(call, "the array of pivots", pivots, n)
}

fn outcomes(call: Call, info: Address) -> Operand {
    integers(call, "the array for info", info, 1).written()
}

fn tell(info: Address, outcome: View, zero_pivot: Option<usize>) {
    if info != 0 {
        outcome.set(0, zero_pivot.map_or(0, |index| index + 1) as f64);
    }
}

/// The `info` of `getrs` is on the host, and speaks only of the arguments.
fn accept_arguments(info: Address) -> Result {
    let on_host = Call { kind: Kind::I32, has_device_scalars: false };
    Job::new([on_host.result("info", info)], |[info], _| info.set(0, 0.0)).run_here()
}
