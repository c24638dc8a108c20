//! A matrix and vectors.

use warploom_numerics::Form::{self, General, Hermitian, Symmetric};

use super::arguments::{Array, Call, Scalar, operated, size};
use super::products::{mirrored, product, solution, two_products};
use super::routine::routines;
use crate::entry::Result;
use crate::job::{Job, Operand};

routines! { |call|
    all "gemv_v2" (trans, m, n, alpha, A, lda, x, incx, beta, y, incy) => {
        let a = call.a(A, lda).matrix([size("m", m)?, size("n", n)?])?;
        mv(call.factors(alpha, beta)?, operated(a, trans)?, call.x(x, incx), call.y(y, incy))
    };
    all "gemvBatched" (trans, m, n, alpha, A, lda, x, incx, beta, y, incy, batchCount) => {
        let a = call.a(A, lda).listed().matrix([size("m", m)?, size("n", n)?])?;
        let job = mv(call.factors(alpha, beta)?, operated(a, trans)?, call.x(x, incx).listed(), call.y(y, incy).listed())?;
        Ok(job.repeated(size("batchCount", batchCount)?))
    };
    all "gemvStridedBatched" (trans, m, n, alpha, A, lda, strideA, x, incx, strideB, beta, y, incy, strideC, batchCount) => {
        let a = call.a(A, lda).strided(strideA).matrix([size("m", m)?, size("n", n)?])?;
        let [x, y] = [call.x(x, incx).strided(strideB), call.y(y, incy).strided(strideC)];
        Ok(mv(call.factors(alpha, beta)?, operated(a, trans)?, x, y)?.repeated(size("batchCount", batchCount)?))
    };
    all "gbmv_v2" (trans, m, n, kl, ku, alpha, A, lda, x, incx, beta, y, incy) => {
        let a = call.a(A, lda).banded([size("m", m)?, size("n", n)?], [size("kl", kl)?, size("ku", ku)?])?;
        mv(call.factors(alpha, beta)?, operated(a, trans)?, call.x(x, incx), call.y(y, incy))
    };

    real "ger_v2" (m, n, alpha, x, incx, y, incy, A, lda)
        => ger(call.alpha(alpha)?, [m, n], [call.x(x, incx), call.y(y, incy), call.a(A, lda)], General);
    complex "geru_v2" (m, n, alpha, x, incx, y, incy, A, lda)
        => ger(call.alpha(alpha)?, [m, n], [call.x(x, incx), call.y(y, incy), call.a(A, lda)], General);
    complex "gerc_v2" (m, n, alpha, x, incx, y, incy, A, lda)
        => ger(call.alpha(alpha)?, [m, n], [call.x(x, incx), call.y(y, incy), call.a(A, lda)], Hermitian);
}

/// The routines of a symmetric or Hermitian matrix that is stored whole, as a band, or packed.
macro_rules! mirrored_routines {
    ($form:ident: $whole:tt $mv:literal $r:literal $r2:literal, $compact:tt $bmv:literal $pmv:literal $pr:literal $pr2:literal) => {
        routines! { |call|
            $whole $mv (uplo, n, alpha, A, lda, x, incx, beta, y, incy)
                => mv(call.factors(alpha, beta)?, square(call.a(A, lda), n, uplo, $form)?, call.x(x, incx), call.y(y, incy));
            $compact $bmv (uplo, n, k, alpha, A, lda, x, incx, beta, y, incy) => {
                let a = square(call.a(A, lda).band(k), n, uplo, $form)?;
                mv(call.factors(alpha, beta)?, a, call.x(x, incx), call.y(y, incy))
            };
            $compact $pmv (uplo, n, alpha, AP, x, incx, beta, y, incy)
                => mv(call.factors(alpha, beta)?, square(call.packed(AP), n, uplo, $form)?, call.x(x, incx), call.y(y, incy));
            $whole $r (uplo, n, alpha, x, incx, A, lda)
                => rank_1(call, alpha, call.x(x, incx), square(call.a(A, lda), n, uplo, $form)?, $form);
            $compact $pr (uplo, n, alpha, x, incx, AP)
                => rank_1(call, alpha, call.x(x, incx), square(call.packed(AP), n, uplo, $form)?, $form);
            $whole $r2 (uplo, n, alpha, x, incx, y, incy, A, lda)
                => rank_2(call.alpha(alpha)?, [call.x(x, incx), call.y(y, incy)], square(call.a(A, lda), n, uplo, $form)?, $form);
            $compact $pr2 (uplo, n, alpha, x, incx, y, incy, AP)
                => rank_2(call.alpha(alpha)?, [call.x(x, incx), call.y(y, incy)], square(call.packed(AP), n, uplo, $form)?, $form);
        }
    };
}

mirrored_routines!(Symmetric: all "symv_v2" "syr_v2" "syr2_v2", real "sbmv_v2" "spmv_v2" "spr_v2" "spr2_v2");
mirrored_routines!(Hermitian: complex "hemv_v2" "her_v2" "her2_v2", complex "hbmv_v2" "hpmv_v2" "hpr_v2" "hpr2_v2");

/// The routines of a triangular matrix, likewise.
macro_rules! triangular_routines {
    ($job:ident: $whole:literal $band:literal $packed:literal) => {
        routines! { |call|
            all $whole (uplo, trans, diag, n, A, lda, x, incx)
                => $job(call.a(A, lda).triangular(size("n", n)?, [uplo, trans, diag])?, call.x(x, incx));
            all $band (uplo, trans, diag, n, k, A, lda, x, incx)
                => $job(call.a(A, lda).band(k).triangular(size("n", n)?, [uplo, trans, diag])?, call.x(x, incx));
            all $packed (uplo, trans, diag, n, AP, x, incx)
                => $job(call.packed(AP).triangular(size("n", n)?, [uplo, trans, diag])?, call.x(x, incx));
        }
    };
}

triangular_routines!(mv_in_place: "trmv_v2" "tbmv_v2" "tpmv_v2");
triangular_routines!(sv: "trsv_v2" "tbsv_v2" "tpsv_v2");

fn square(a: Array, n: i32, uplo: u32, form: Form) -> Result<Operand> {
    a.triangle(size("n", n)?, uplo, form)
}

/// An empty matrix leaves `y` as it is, whatever beta.
fn mv(factors: [Operand; 2], a: Operand, x: Array, y: Array) -> Result<Job> {
    let [rows, columns] = a.layout.size();
    Ok(product(factors, [a, x.vector(columns)?, y.vector(if columns == 0 { 0 } else { rows })?]))
}

fn mv_in_place(a: Operand, x: Array) -> Result<Job> {
    mv([1.0, 0.0].map(Operand::constant), a, x, x)
}

fn sv(a: Operand, x: Array) -> Result<Job> {
    Ok(solution(Operand::constant(1.0), a, x.vector(a.layout.size()[0])?))
}

fn ger(alpha: Operand, [m, n]: [i32; 2], [x, y, a]: [Array; 3], form: Form) -> Result<Job> {
    let [m, n] = [size("m", m)?, size("n", n)?];
    Ok(product([alpha, Operand::constant(1.0)], [x.vector(m)?, mirrored(y.vector(n)?, form), a.matrix([m, n])?]))
}

fn rank_1(call: Call, alpha: Scalar, x: Array, a: Operand, form: Form) -> Result<Job> {
    let (alpha, x) = (if form == Hermitian { call.real() } else { call }.alpha(alpha)?, x.vector(a.layout.size()[0])?);
    Ok(product([alpha, Operand::constant(1.0)], [x, mirrored(x, form), a]))
}

fn rank_2(alpha: Operand, [x, y]: [Array; 2], a: Operand, form: Form) -> Result<Job> {
    let n = a.layout.size()[0];
    Ok(two_products([alpha, Operand::constant(1.0)], [x.vector(n)?, y.vector(n)?, a], form))
}
