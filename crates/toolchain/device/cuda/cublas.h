/* The cuBLAS of before version 4, which has no handles, takes scalars by value, and names options by letters. */
#ifndef CUBLAS_H_
#define CUBLAS_H_

#include "cublas_api.h"

#define cublasStatus cublasStatus_t

/* Weak, so that all files of a program share it. */
__attribute__((weak)) struct __wl_blas_state {
  cublasHandle_t handle;
  cublasStatus_t status;
} __wl_blas;

#define __WL_LEGACY static __inline__

__WL_LEGACY cublasStatus_t cublasInit(void) {
  return __wl_blas.handle ? CUBLAS_STATUS_SUCCESS : cublasCreate_v2(&__wl_blas.handle);
}
__WL_LEGACY cublasHandle_t __wl_blas_handle(void) { return cublasInit(), __wl_blas.handle; }
__WL_LEGACY cublasStatus_t cublasShutdown(void) {
  cublasStatus_t status = cublasDestroy_v2(__wl_blas_handle());
  __wl_blas.handle = 0;
  return status;
}
__WL_LEGACY cublasStatus_t cublasGetError(void) {
  cublasStatus_t status = __wl_blas.status;
  __wl_blas.status = CUBLAS_STATUS_SUCCESS;
  return status;
}
__WL_LEGACY cublasStatus_t cublasSetKernelStream(cudaStream_t stream) {
  return cublasSetStream_v2(__wl_blas_handle(), stream);
}
__WL_LEGACY cublasStatus_t cublasAlloc(int n, int elemSize, void **pointer) {
  if (n <= 0 || elemSize <= 0) return CUBLAS_STATUS_INVALID_VALUE;
  return cudaMalloc(pointer, (size_t)n * elemSize) ? CUBLAS_STATUS_ALLOC_FAILED : CUBLAS_STATUS_SUCCESS;
}
__WL_LEGACY cublasStatus_t cublasFree(void *pointer) {
  return cudaFree(pointer) ? CUBLAS_STATUS_INTERNAL_ERROR : CUBLAS_STATUS_SUCCESS;
}

/* The place of a letter among the choices, in either case. Any other letter gives a value that the library refuses. */
__WL_LEGACY int __wl_blas_choice(const char *choices, char letter) {
  int place = 0;
  while (choices[place] && choices[place] != (letter & ~32)) place++;
  return choices[place] ? place : 3;
}
#define __WL_OP(letter) (cublasOperation_t) __wl_blas_choice("NTC", letter)
#define __WL_FILL (cublasFillMode_t) __wl_blas_choice("LU", uplo)
#define __WL_SIDE (cublasSideMode_t) __wl_blas_choice("LR", side)
#define __WL_MODES __WL_FILL, __WL_OP(trans), (cublasDiagType_t)__wl_blas_choice("NU", diag)

#define __WL_PROCEDURE(name, parameters, ...) \
  __WL_LEGACY void cublas##name parameters { __wl_blas.status = cublas##name##_v2(__wl_blas_handle(), __VA_ARGS__); }
#define __WL_FUNCTION(R, name, parameters, ...)                                 \
  __WL_LEGACY R cublas##name parameters {                                       \
    static R zero;                                                              \
    R result = zero;                                                            \
    __wl_blas.status = cublas##name##_v2(__wl_blas_handle(), __VA_ARGS__, &result); \
    return result;                                                              \
  }

#define __WL_LEGACY_TWO_VECTORS(P, suffix, T)                                                               \
  __WL_FUNCTION(T, P##dot##suffix, (int n, __WL_X(const T), __WL_Y(const T)), n, x, incx, y, incy)          \
  __WL_PROCEDURE(P##ger##suffix, (int m, int n, T alpha, __WL_X(const T), __WL_Y(const T), __WL_A(T)), m, n, &alpha, \
                 x, incx, y, incy, A, lda)

#define __WL_LEGACY_ROUTINES(P, p, N, T, R)                                                                         \
  __WL_FUNCTION(int, I##p##amax, (int n, __WL_X(const T)), n, x, incx)                                              \
  __WL_FUNCTION(int, I##p##amin, (int n, __WL_X(const T)), n, x, incx)                                              \
  __WL_FUNCTION(R, N##asum, (int n, __WL_X(const T)), n, x, incx)                                                   \
  __WL_FUNCTION(R, N##nrm2, (int n, __WL_X(const T)), n, x, incx)                                                   \
  __WL_PROCEDURE(P##axpy, (int n, T alpha, __WL_X(const T), __WL_Y(T)), n, &alpha, x, incx, y, incy)                \
  __WL_PROCEDURE(P##scal, (int n, T alpha, __WL_X(T)), n, &alpha, x, incx)                                          \
  __WL_PROCEDURE(P##copy, (int n, __WL_X(const T), __WL_Y(T)), n, x, incx, y, incy)                                 \
  __WL_PROCEDURE(P##swap, (int n, __WL_X(T), __WL_Y(T)), n, x, incx, y, incy)                                       \
  __WL_PROCEDURE(P##rot, (int n, __WL_X(T), __WL_Y(T), R c, T s), n, x, incx, y, incy, &c, &s)                      \
  __WL_PROCEDURE(P##gemv, (char trans, int m, int n, T alpha, __WL_A(const T), __WL_X(const T), T beta, __WL_Y(T)), \
                 __WL_OP(trans), m, n, &alpha, A, lda, x, incx, &beta, y, incy)                                     \
  __WL_PROCEDURE(P##trmv, (char uplo, char trans, char diag, int n, __WL_A(const T), __WL_X(T)), __WL_MODES, n, A,  \
                 lda, x, incx)                                                                                      \
  __WL_PROCEDURE(P##trsv, (char uplo, char trans, char diag, int n, __WL_A(const T), __WL_X(T)), __WL_MODES, n, A,  \
                 lda, x, incx)                                                                                      \
  __WL_PROCEDURE(P##gemm,                                                                                           \
                 (char transa, char transb, int m, int n, int k, T alpha, __WL_A(const T), __WL_B(const T), T beta, \
                  __WL_C(T)),                                                                                       \
                 __WL_OP(transa), __WL_OP(transb), m, n, k, &alpha, A, lda, B, ldb, &beta, C, ldc)                  \
  __WL_PROCEDURE(P##symm,                                                                                           \
                 (char side, char uplo, int m, int n, T alpha, __WL_A(const T), __WL_B(const T), T beta, __WL_C(T)), \
                 __WL_SIDE, __WL_FILL, m, n, &alpha, A, lda, B, ldb, &beta, C, ldc)                                 \
  __WL_PROCEDURE(P##syrk, (char uplo, char trans, int n, int k, T alpha, __WL_A(const T), T beta, __WL_C(T)),       \
                 __WL_FILL, __WL_OP(trans), n, k, &alpha, A, lda, &beta, C, ldc)                                    \
  __WL_PROCEDURE(P##trmm,                                                                                           \
                 (char side, char uplo, char trans, char diag, int m, int n, T alpha, __WL_A(const T), __WL_B(T)),  \
                 __WL_SIDE, __WL_MODES, m, n, &alpha, A, lda, B, ldb, B, ldb)                                       \
  __WL_PROCEDURE(P##trsm,                                                                                           \
                 (char side, char uplo, char trans, char diag, int m, int n, T alpha, __WL_A(const T), __WL_B(T)),  \
                 __WL_SIDE, __WL_MODES, m, n, &alpha, A, lda, B, ldb)

__WL_LEGACY_ROUTINES(S, s, S, float, float)
__WL_LEGACY_ROUTINES(D, d, D, double, double)
__WL_LEGACY_ROUTINES(C, c, Sc, cuComplex, float)
__WL_LEGACY_ROUTINES(Z, z, Dz, cuDoubleComplex, double)
__WL_LEGACY_TWO_VECTORS(S, , float)
__WL_LEGACY_TWO_VECTORS(D, , double)
__WL_LEGACY_TWO_VECTORS(C, u, cuComplex)
__WL_LEGACY_TWO_VECTORS(C, c, cuComplex)
__WL_LEGACY_TWO_VECTORS(Z, u, cuDoubleComplex)
__WL_LEGACY_TWO_VECTORS(Z, c, cuDoubleComplex)

#endif
