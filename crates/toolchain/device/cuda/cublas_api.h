/* cuBLAS, under the names that its library exports. Programs include cublas_v2.h or cublas.h. */
#ifndef CUBLAS_API_H_
#define CUBLAS_API_H_

#include <stdint.h>

#include "cuComplex.h"
#include "cuda_runtime.h"
#include "library_types.h"
#ifdef __cplusplus
#include "cuda_bf16.h"
#include "cuda_fp16.h"
extern "C" {
#endif

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120000
#define CUBLASAPI
#define CUBLASWINAPI

typedef enum {
#define WARPLOOM_STATUS(name, code, description) name = code,
#include "tables/cublas_statuses.def"
#undef WARPLOOM_STATUS
} cublasStatus_t;

typedef enum { CUBLAS_FILL_MODE_LOWER, CUBLAS_FILL_MODE_UPPER, CUBLAS_FILL_MODE_FULL } cublasFillMode_t;
typedef enum { CUBLAS_DIAG_NON_UNIT, CUBLAS_DIAG_UNIT } cublasDiagType_t;
typedef enum { CUBLAS_SIDE_LEFT, CUBLAS_SIDE_RIGHT } cublasSideMode_t;
typedef enum { CUBLAS_OP_N, CUBLAS_OP_T, CUBLAS_OP_C, CUBLAS_OP_HERMITAN = 2, CUBLAS_OP_CONJG } cublasOperation_t;
typedef enum { CUBLAS_POINTER_MODE_HOST, CUBLAS_POINTER_MODE_DEVICE } cublasPointerMode_t;
typedef enum { CUBLAS_ATOMICS_NOT_ALLOWED, CUBLAS_ATOMICS_ALLOWED } cublasAtomicsMode_t;

typedef enum {
  CUBLAS_DEFAULT_MATH, CUBLAS_TENSOR_OP_MATH, CUBLAS_PEDANTIC_MATH, CUBLAS_TF32_TENSOR_OP_MATH,
  CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16
} cublasMath_t;

typedef enum {
  CUBLAS_COMPUTE_16F = 64, CUBLAS_COMPUTE_16F_PEDANTIC, CUBLAS_COMPUTE_32F = 68, CUBLAS_COMPUTE_32F_PEDANTIC,
  CUBLAS_COMPUTE_64F, CUBLAS_COMPUTE_64F_PEDANTIC, CUBLAS_COMPUTE_32I, CUBLAS_COMPUTE_32I_PEDANTIC,
  CUBLAS_COMPUTE_32F_FAST_16F, CUBLAS_COMPUTE_32F_FAST_16BF, CUBLAS_COMPUTE_32F_FAST_TF32 = 77
} cublasComputeType_t;

#define __WL_ALGO(n) CUBLAS_GEMM_ALGO##n = n, CUBLAS_GEMM_ALGO##n##_TENSOR_OP = 100 + n,
typedef enum {
  __WL_ALGO(0) __WL_ALGO(1) __WL_ALGO(2) __WL_ALGO(3) __WL_ALGO(4) __WL_ALGO(5) __WL_ALGO(6) __WL_ALGO(7) __WL_ALGO(8)
  __WL_ALGO(9) __WL_ALGO(10) __WL_ALGO(11) __WL_ALGO(12) __WL_ALGO(13) __WL_ALGO(14) __WL_ALGO(15)
  CUBLAS_GEMM_ALGO16 = 16, CUBLAS_GEMM_ALGO17, CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19, CUBLAS_GEMM_ALGO20,
  CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
  CUBLAS_GEMM_DFALT = -1, CUBLAS_GEMM_DEFAULT = -1, CUBLAS_GEMM_DFALT_TENSOR_OP = 99, CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99
} cublasGemmAlgo_t;
#undef __WL_ALGO

typedef cudaDataType cublasDataType_t;
typedef struct cublasContext *cublasHandle_t;

const char *cublasGetStatusName(cublasStatus_t status);
const char *cublasGetStatusString(cublasStatus_t status);
cublasStatus_t cublasGetProperty(libraryPropertyType type, int *value);
cublasStatus_t cublasCreate_v2(cublasHandle_t *handle);
cublasStatus_t cublasDestroy_v2(cublasHandle_t handle);

#define __WL_BLAS(name, ...) cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__);

__WL_BLAS(GetVersion_v2, int *version)
__WL_BLAS(SetStream_v2, cudaStream_t stream)
__WL_BLAS(GetStream_v2, cudaStream_t *stream)
__WL_BLAS(SetWorkspace_v2, void *workspace, size_t bytes)
__WL_BLAS(SetPointerMode_v2, cublasPointerMode_t mode)
__WL_BLAS(GetPointerMode_v2, cublasPointerMode_t *mode)
__WL_BLAS(SetAtomicsMode, cublasAtomicsMode_t mode)
__WL_BLAS(GetAtomicsMode, cublasAtomicsMode_t *mode)
__WL_BLAS(SetMathMode, cublasMath_t mode)
__WL_BLAS(GetMathMode, cublasMath_t *mode)

#define __WL_COPY(name, ...)                                                                                  \
  cublasStatus_t cublas##name(__VA_ARGS__, int elemSize, const void *from, int fromStep, void *to, int toStep); \
  cublasStatus_t cublas##name##Async(__VA_ARGS__, int elemSize, const void *from, int fromStep, void *to, int toStep, \
                                     cudaStream_t stream);
__WL_COPY(SetVector, int n)
__WL_COPY(GetVector, int n)
__WL_COPY(SetMatrix, int rows, int cols)
__WL_COPY(GetMatrix, int rows, int cols)
#undef __WL_COPY

/* Runs of parameters that recur. */
#define __WL_X(T) T *x, int incx
#define __WL_Y(T) T *y, int incy
#define __WL_A(T) T *A, int lda
#define __WL_B(T) T *B, int ldb
#define __WL_C(T) T *C, int ldc
#define __WL_UPLO cublasFillMode_t uplo
#define __WL_TRIANGULAR __WL_UPLO, cublasOperation_t trans, cublasDiagType_t diag
#define __WL_GEMM cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define __WL_GEMV(T) cublasOperation_t trans, int m, int n, const T *alpha
#define __WL_MV(T) __WL_X(const T), const T *beta, __WL_Y(T)
#define __WL_MM(T) __WL_A(const T), __WL_B(const T), const T *beta, __WL_C(T)
#define __WL_RANK_K __WL_UPLO, cublasOperation_t trans, int n, int k
#define __WL_TRSM(T) cublasSideMode_t side, __WL_TRIANGULAR, int m, int n, const T *alpha
#define __WL_TYPED(T, name, step) T *name, cudaDataType name##Type, int step

/* In these, P is the prefix, T the type, and R the type that is real if the matrix is Hermitian. */
#define __WL_BATCHED_GEMM(P, T)                                                                                    \
  __WL_BLAS(P##gemmBatched, __WL_GEMM, const T *alpha, __WL_A(const T *const), __WL_B(const T *const),             \
            const T *beta, __WL_C(T *const), int batchCount)                                                       \
  __WL_BLAS(P##gemmStridedBatched, __WL_GEMM, const T *alpha, __WL_A(const T), long long strideA, __WL_B(const T), \
            long long strideB, const T *beta, __WL_C(T), long long strideC, int batchCount)

#define __WL_TRIANGULAR_ROUTINES(P, stem, T)                                                \
  __WL_BLAS(P##tr##stem, __WL_TRIANGULAR, int n, __WL_A(const T), __WL_X(T))                \
  __WL_BLAS(P##tb##stem, __WL_TRIANGULAR, int n, int k, __WL_A(const T), __WL_X(T))         \
  __WL_BLAS(P##tp##stem, __WL_TRIANGULAR, int n, const T *AP, __WL_X(T))

#define __WL_WHOLE_ROUTINES(P, T, R)                                                                      \
  __WL_BLAS(P##mv_v2, __WL_UPLO, int n, const T *alpha, __WL_A(const T), __WL_MV(T))                      \
  __WL_BLAS(P##r_v2, __WL_UPLO, int n, const R *alpha, __WL_X(const T), __WL_A(T))                        \
  __WL_BLAS(P##r2_v2, __WL_UPLO, int n, const T *alpha, __WL_X(const T), __WL_Y(const T), __WL_A(T))      \
  __WL_BLAS(P##mm_v2, cublasSideMode_t side, __WL_UPLO, int m, int n, const T *alpha, __WL_MM(T))         \
  __WL_BLAS(P##rk_v2, __WL_RANK_K, const R *alpha, __WL_A(const T), const R *beta, __WL_C(T))             \
  __WL_BLAS(P##r2k_v2, __WL_RANK_K, const T *alpha, __WL_A(const T), __WL_B(const T), const R *beta, __WL_C(T)) \
  __WL_BLAS(P##rkx, __WL_RANK_K, const T *alpha, __WL_A(const T), __WL_B(const T), const R *beta, __WL_C(T))

#define __WL_COMPACT_ROUTINES(P, T, R)                                                       \
  __WL_BLAS(P##bmv_v2, __WL_UPLO, int n, int k, const T *alpha, __WL_A(const T), __WL_MV(T)) \
  __WL_BLAS(P##pmv_v2, __WL_UPLO, int n, const T *alpha, const T *AP, __WL_MV(T))            \
  __WL_BLAS(P##pr_v2, __WL_UPLO, int n, const R *alpha, __WL_X(const T), T *AP)              \
  __WL_BLAS(P##pr2_v2, __WL_UPLO, int n, const T *alpha, __WL_X(const T), __WL_Y(const T), T *AP)

#define __WL_TWO_VECTORS(P, suffix, T)                                                 \
  __WL_BLAS(P##dot##suffix, int n, __WL_X(const T), __WL_Y(const T), T *result)        \
  __WL_BLAS(P##ger##suffix, int m, int n, const T *alpha, __WL_X(const T), __WL_Y(const T), __WL_A(T))

/* p is the prefix in lower case, and N that of a function with a real result. */
#define __WL_ROUTINES(P, p, N, T, R)                                                                                \
  __WL_BLAS(I##p##amax_v2, int n, __WL_X(const T), int *result)                                                     \
  __WL_BLAS(I##p##amin_v2, int n, __WL_X(const T), int *result)                                                     \
  __WL_BLAS(N##asum_v2, int n, __WL_X(const T), R *result)                                                          \
  __WL_BLAS(N##nrm2_v2, int n, __WL_X(const T), R *result)                                                          \
  __WL_BLAS(P##axpy_v2, int n, const T *alpha, __WL_X(const T), __WL_Y(T))                                          \
  __WL_BLAS(P##scal_v2, int n, const T *alpha, __WL_X(T))                                                           \
  __WL_BLAS(P##copy_v2, int n, __WL_X(const T), __WL_Y(T))                                                          \
  __WL_BLAS(P##swap_v2, int n, __WL_X(T), __WL_Y(T))                                                                \
  __WL_BLAS(P##rot_v2, int n, __WL_X(T), __WL_Y(T), const R *c, const T *s)                                         \
  __WL_BLAS(P##gemv_v2, __WL_GEMV(T), __WL_A(const T), __WL_MV(T))                                                  \
  __WL_BLAS(P##gemvBatched, __WL_GEMV(T), __WL_A(const T *const), __WL_X(const T *const), const T *beta,            \
            __WL_Y(T *const), int batchCount)                                                                       \
  __WL_BLAS(P##gemvStridedBatched, __WL_GEMV(T), __WL_A(const T), long long strideA, __WL_X(const T),               \
            long long stridex, const T *beta, __WL_Y(T), long long stridey, int batchCount)                         \
  __WL_BLAS(P##gbmv_v2, cublasOperation_t trans, int m, int n, int kl, int ku, const T *alpha, __WL_A(const T),     \
            __WL_MV(T))                                                                                             \
  __WL_TRIANGULAR_ROUTINES(P, mv_v2, T)                                                                             \
  __WL_TRIANGULAR_ROUTINES(P, sv_v2, T)                                                                             \
  __WL_WHOLE_ROUTINES(P##sy, T, T)                                                                                  \
  __WL_BLAS(P##gemm_v2, __WL_GEMM, const T *alpha, __WL_MM(T))                                                      \
  __WL_BATCHED_GEMM(P, T)                                                                                           \
  __WL_BLAS(P##trmm_v2, __WL_TRSM(T), __WL_A(const T), __WL_B(const T), __WL_C(T))                                  \
  __WL_BLAS(P##trsm_v2, __WL_TRSM(T), __WL_A(const T), __WL_B(T))                                                   \
  __WL_BLAS(P##trsmBatched, __WL_TRSM(T), __WL_A(const T *const), __WL_B(T *const), int batchCount)                 \
  __WL_BLAS(P##geam, cublasOperation_t transa, cublasOperation_t transb, int m, int n, const T *alpha,              \
            __WL_A(const T), const T *beta, __WL_B(const T), __WL_C(T))                                             \
  __WL_BLAS(P##dgmm, cublasSideMode_t side, int m, int n, __WL_A(const T), __WL_X(const T), __WL_C(T))              \
  __WL_BLAS(P##getrfBatched, int n, __WL_A(T *const), int *pivots, int *info, int batchSize)                        \
  __WL_BLAS(P##getriBatched, int n, __WL_A(const T *const), const int *pivots, __WL_C(T *const), int *info,         \
            int batchSize)                                                                                          \
  __WL_BLAS(P##getrsBatched, cublasOperation_t trans, int n, int nrhs, __WL_A(const T *const), const int *pivots,   \
            __WL_B(T *const), int *info, int batchSize)                                                             \
  __WL_BLAS(P##matinvBatched, int n, __WL_A(const T *const), __WL_C(T *const), int *info, int batchSize)

#define __WL_REAL_ROUTINES(P, p, T)                    \
  __WL_ROUTINES(P, p, P, T, T)                         \
  __WL_TWO_VECTORS(P, _v2, T)                          \
  __WL_COMPACT_ROUTINES(P##s, T, T)                    \
  __WL_BLAS(P##rotg_v2, T *a, T *b, T *c, T *s)        \
  __WL_BLAS(P##rotm_v2, int n, __WL_X(T), __WL_Y(T), const T *param)

/* M is the prefix of a function with real factors. */
#define __WL_COMPLEX_ROUTINES(P, p, N, M, T, R)                                 \
  __WL_ROUTINES(P, p, N, T, R)                                                  \
  __WL_TWO_VECTORS(P, u_v2, T)                                                  \
  __WL_TWO_VECTORS(P, c_v2, T)                                                  \
  __WL_WHOLE_ROUTINES(P##he, T, R)                                              \
  __WL_COMPACT_ROUTINES(P##h, T, R)                                             \
  __WL_BLAS(M##scal_v2, int n, const R *alpha, __WL_X(T))                       \
  __WL_BLAS(M##rot_v2, int n, __WL_X(T), __WL_Y(T), const R *c, const R *s)     \
  __WL_BLAS(P##gemm3m, __WL_GEMM, const T *alpha, __WL_MM(T))

__WL_REAL_ROUTINES(S, s, float)
__WL_REAL_ROUTINES(D, d, double)
__WL_COMPLEX_ROUTINES(C, c, Sc, Cs, cuComplex, float)
__WL_COMPLEX_ROUTINES(Z, z, Dz, Zd, cuDoubleComplex, double)

__WL_BLAS(Nrm2Ex, int n, __WL_TYPED(const void, x, incx), void *result, cudaDataType resultType, cudaDataType executionType)
__WL_BLAS(DotEx, int n, __WL_TYPED(const void, x, incx), __WL_TYPED(const void, y, incy), void *result,
          cudaDataType resultType, cudaDataType executionType)
__WL_BLAS(AxpyEx, int n, const void *alpha, cudaDataType alphaType, __WL_TYPED(const void, x, incx),
          __WL_TYPED(void, y, incy), cudaDataType executionType)
__WL_BLAS(ScalEx, int n, const void *alpha, cudaDataType alphaType, __WL_TYPED(void, x, incx), cudaDataType executionType)

/* The scalars are of S, and the matrices of M. */
#define __WL_MIXED(S, M) \
  __WL_GEMM, const S *alpha, __WL_TYPED(const M, A, lda), __WL_TYPED(const M, B, ldb), const S *beta, __WL_TYPED(M, C, ldc)
#define __WL_MIXED_STRIDED                                                                                   \
  __WL_GEMM, const void *alpha, __WL_TYPED(const void, A, lda), long long strideA, __WL_TYPED(const void, B, ldb), \
      long long strideB, const void *beta, __WL_TYPED(void, C, ldc), long long strideC, int batchCount
#define __WL_MIXED_ROUTINES(DECLARE)                                 \
  DECLARE(GemmEx, __WL_MIXED(void, void))                            \
  DECLARE(GemmBatchedEx, __WL_MIXED(void, void *const), int batchCount) \
  DECLARE(GemmStridedBatchedEx, __WL_MIXED_STRIDED)

__WL_BLAS(SgemmEx, __WL_MIXED(float, void))
__WL_BLAS(CgemmEx, __WL_MIXED(cuComplex, void))
#define __WL_COMPUTED(name, ...) __WL_BLAS(name, __VA_ARGS__, cublasComputeType_t computeType, cublasGemmAlgo_t algo)
__WL_MIXED_ROUTINES(__WL_COMPUTED)

#ifdef __cplusplus
__WL_BLAS(Hgemm, __WL_GEMM, const __half *alpha, __WL_MM(__half))
__WL_BATCHED_GEMM(H, __half)
}

/* Before version 11, the type of the computation was a cudaDataType. The library takes either. */
#define __WL_COMPUTED_BY_DATA_TYPE(name, ...)                                                                    \
  cublasStatus_t cublas##name(cublasHandle_t handle, __VA_ARGS__, cudaDataType computeType, cublasGemmAlgo_t algo) \
      __asm__("cublas" #name);
__WL_MIXED_ROUTINES(__WL_COMPUTED_BY_DATA_TYPE)
#endif

#endif
