//! Matrices.

use warploom_numerics::Form::{self, Hermitian, Symmetric};
use warploom_numerics::{self as numerics, Layout};

use super::arguments::{Array, Call, Scalar, is_right, size};
use super::products::{mirrored, product, scale_kind, sided_product, solution, sum, two_products};
use super::routine::routines;
use crate::entry::Result;
use crate::job::{Job, Operand};

/// `CUBLAS_COMPUTE_32F`
const COMPUTE_FLOATS: u32 = 68;

/// Routines with the parameters of `gemm`, and of its two batched forms.
macro_rules! gemm_routines {
    ($($prefixes:tt $stem:literal),*; $batched:tt) => {
        routines! { |call|
            $($prefixes $stem (transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc) => {
                let arrays = [call.a(A, lda), call.b(B, ldb), call.c(C, ldc)];
                gemm([transa, transb], [m, n, k, 1], call.factors(alpha, beta)?, arrays)
            };)*
            $batched "gemmBatched" (transa, transb, m, n, k, alpha, A, lda, B, ldb, beta, C, ldc, batchCount) => {
                let arrays = [call.a(A, lda), call.b(B, ldb), call.c(C, ldc)].map(Array::listed);
                gemm([transa, transb], [m, n, k, batchCount], call.factors(alpha, beta)?, arrays)
            };
            $batched "gemmStridedBatched"
                (transa, transb, m, n, k, alpha, A, lda, strideA, B, ldb, strideB, beta, C, ldc, strideC, batchCount) => {
                let arrays = strided([call.a(A, lda), call.b(B, ldb), call.c(C, ldc)], [strideA, strideB, strideC]);
                gemm([transa, transb], [m, n, k, batchCount], call.factors(alpha, beta)?, arrays)
            };
        }
    };
}

gemm_routines!(all "gemm_v2", ["H"] "gemm", complex "gemm3m"; ["H" "S" "D" "C" "Z"]);

routines! { |call|
    ["S" "C"] "gemmEx" (transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc) => {
        let arrays = [call.typed(Atype)?.a(A, lda), call.typed(Btype)?.b(B, ldb), call.typed(Ctype)?.c(C, ldc)];
        gemm([transa, transb], [m, n, k, 1], mixed(call, COMPUTE_FLOATS, arrays)?.factors(alpha, beta)?, arrays)
    };
    [""] "GemmEx" (transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc, computeType, algo) => {
        let arrays = [call.typed(Atype)?.a(A, lda), call.typed(Btype)?.b(B, ldb), call.typed(Ctype)?.c(C, ldc)];
        gemm([transa, transb], [m, n, k, 1], mixed(call, computeType, arrays)?.factors(alpha, beta)?, arrays)
    };
    [""] "GemmBatchedEx"
        (transa, transb, m, n, k, alpha, A, Atype, lda, B, Btype, ldb, beta, C, Ctype, ldc, batchCount, computeType, algo) => {
        let arrays = [call.typed(Atype)?.a(A, lda), call.typed(Btype)?.b(B, ldb), call.typed(Ctype)?.c(C, ldc)];
        let factors = mixed(call, computeType, arrays)?.factors(alpha, beta)?;
        gemm([transa, transb], [m, n, k, batchCount], factors, arrays.map(Array::listed))
    };
    [""] "GemmStridedBatchedEx" (
        transa, transb, m, n, k, alpha, A, Atype, lda, strideA, B, Btype, ldb, strideB, beta, C, Ctype, ldc, strideC,
        batchCount, computeType, algo
    ) => {
        let arrays = [call.typed(Atype)?.a(A, lda), call.typed(Btype)?.b(B, ldb), call.typed(Ctype)?.c(C, ldc)];
        let factors = mixed(call, computeType, arrays)?.factors(alpha, beta)?;
        gemm([transa, transb], [m, n, k, batchCount], factors, strided(arrays, [strideA, strideB, strideC]))
    };

    all "trmm_v2" (side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, C, ldc) => {
        let (is_right, order, size) = sided(side, m, n)?;
        let a = call.a(A, lda).triangular(order, [uplo, trans, diag])?;
        let matrices = [a, call.b(B, ldb).matrix(size)?, call.c(C, ldc).matrix(size)?];
        Ok(sided_product(is_right, [call.alpha(alpha)?, Operand::constant(0.0)], matrices))
    };
    all "trsm_v2" (side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb)
        => trsm(side, [uplo, trans, diag], [m, n, 1], call.alpha(alpha)?, [call.a(A, lda), call.b(B, ldb)]);
    all "trsmBatched" (side, uplo, trans, diag, m, n, alpha, A, lda, B, ldb, batchCount) => {
        let arrays = [call.a(A, lda), call.b(B, ldb)].map(Array::listed);
        trsm(side, [uplo, trans, diag], [m, n, batchCount], call.alpha(alpha)?, arrays)
    };

    all "geam" (transa, transb, m, n, alpha, A, lda, beta, B, ldb, C, ldc) => {
        let size = [size("m", m)?, size("n", n)?];
        let [a, b] = [call.a(A, lda).operated(transa, size)?, call.b(B, ldb).operated(transb, size)?];
        Ok(sum(call.factors(alpha, beta)?, [a, b, call.c(C, ldc).matrix(size)?]))
    };
    all "dgmm" (side, m, n, A, lda, x, incx, C, ldc) => dgmm(side, [m, n], [call.a(A, lda), call.x(x, incx), call.c(C, ldc)]);
}

/// The routines of a symmetric or Hermitian matrix.
macro_rules! mirrored_routines {
    ($form:ident: $prefixes:tt $mm:literal $rk:literal $r2k:literal $rkx:literal) => {
        routines! { |call|
            $prefixes $mm (side, uplo, m, n, alpha, A, lda, B, ldb, beta, C, ldc) => {
                let (is_right, order, size) = sided(side, m, n)?;
                let a = call.a(A, lda).triangle(order, uplo, $form)?;
                let matrices = [a, call.b(B, ldb).matrix(size)?, call.c(C, ldc).matrix(size)?];
                Ok(sided_product(is_right, call.factors(alpha, beta)?, matrices))
            };
            $prefixes $rk (uplo, trans, n, k, alpha, A, lda, beta, C, ldc) => {
                let [a, b, c] = update([uplo, trans], [n, k], [call.a(A, lda), call.a(A, lda), call.c(C, ldc)], $form)?;
                Ok(product(diagonal_of(call, $form).factors(alpha, beta)?, [a, mirrored(b, $form), c]))
            };
            $prefixes $rkx (uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc) => {
                let [a, b, c] = update([uplo, trans], [n, k], [call.a(A, lda), call.b(B, ldb), call.c(C, ldc)], $form)?;
                Ok(product(update_factors(call, alpha, beta, $form)?, [a, mirrored(b, $form), c]))
            };
            $prefixes $r2k (uplo, trans, n, k, alpha, A, lda, B, ldb, beta, C, ldc) => {
                let matrices = update([uplo, trans], [n, k], [call.a(A, lda), call.b(B, ldb), call.c(C, ldc)], $form)?;
                Ok(two_products(update_factors(call, alpha, beta, $form)?, matrices, $form))
            };
        }
    };
}

mirrored_routines!(Symmetric: all "symm_v2" "syrk_v2" "syr2k_v2" "syrkx");
mirrored_routines!(Hermitian: complex "hemm_v2" "herk_v2" "her2k_v2" "herkx");

fn strided(arrays: [Array; 3], strides: [i64; 3]) -> [Array; 3] {
    std::array::from_fn(|index| arrays[index].strided(strides[index]))
}

fn mixed(call: Call, compute_type: u32, arrays: [Array; 3]) -> Result<Call> {
    scale_kind(compute_type, arrays.map(|array| array.kind)).map(|kind| call.of(kind))
}

fn gemm(trans: [u32; 2], [m, n, k, count]: [i32; 4], factors: [Operand; 2], [a, b, c]: [Array; 3]) -> Result<Job> {
    let [m, n, k] = [size("m", m)?, size("n", n)?, size("k", k)?];
    let matrices = [a.operated(trans[0], [m, k])?, b.operated(trans[1], [k, n])?, c.matrix([m, n])?];
    Ok(product(factors, matrices).repeated(size("batchCount", count)?))
}

/// Whether a square matrix stands on the right of the other, its order, and the other's size.
fn sided(side: u32, m: i32, n: i32) -> Result<(bool, usize, [usize; 2])> {
    let (is_right, size) = (is_right(side)?, [size("m", m)?, size("n", n)?]);
    Ok((is_right, size[usize::from(is_right)], size))
}

fn trsm(side: u32, modes: [u32; 3], [m, n, count]: [i32; 3], alpha: Operand, [a, b]: [Array; 2]) -> Result<Job> {
    let (is_right, order, b_size) = sided(side, m, n)?;
    let on_the_left = |matrix: Operand| if is_right { matrix.map(Layout::transposed) } else { matrix };
    let [a, b] = [a.triangular(order, modes)?, b.matrix(b_size)?].map(on_the_left);
    Ok(solution(alpha, a, b).repeated(size("batchCount", count)?))
}

fn dgmm(side: u32, [m, n]: [i32; 2], [a, x, c]: [Array; 3]) -> Result<Job> {
    let (is_right, order, size) = sided(side, m, n)?;
    let spread = |x: Layout| if is_right { x.repeated(size[0]).transposed() } else { x.repeated(size[1]) };
    let operands = [a.matrix(size)?, x.run(order as i32).map(spread), c.matrix(size)?.written()];
    Ok(Job::new(operands, |[a, x, c], workers| numerics::multiply_elements(a, x, c, workers)))
}

/// The diagonal of a Hermitian matrix is real, and so is a factor of that matrix.
fn diagonal_of(call: Call, form: Form) -> Call {
    if form == Hermitian { call.real() } else { call }
}

fn update_factors(call: Call, alpha: Scalar, beta: Scalar, form: Form) -> Result<[Operand; 2]> {
    Ok([call.alpha(alpha)?, diagonal_of(call, form).scalar("beta", beta)?])
}

/// The matrices of an update of rank `k`.
fn update([uplo, trans]: [u32; 2], [n, k]: [i32; 2], [a, b, c]: [Array; 3], form: Form) -> Result<[Operand; 3]> {
    let [n, k] = [size("n", n)?, size("k", k)?];
    Ok([a.operated(trans, [n, k])?, b.operated(trans, [n, k])?, c.triangle(n, uplo, form)?])
}
