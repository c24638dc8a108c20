/* cuBLASXt's product of matrices that may be on the host. It runs whole on the current device. */
#ifndef CUBLAS_XT_H_
#define CUBLAS_XT_H_

#include "cublas_v2.h"

typedef struct cublasXtContext *cublasXtHandle_t;

static __inline__ cublasStatus_t cublasXtCreate(cublasXtHandle_t *handle) { return cublasCreate((cublasHandle_t *)handle); }
static __inline__ cublasStatus_t cublasXtDestroy(cublasXtHandle_t handle) { return cublasDestroy((cublasHandle_t)handle); }

/* Neither changes a result. */
static __inline__ cublasStatus_t cublasXtDeviceSelect(cublasXtHandle_t handle, int count, int devices[]) {
  return handle && count > 0 && devices ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}
static __inline__ cublasStatus_t cublasXtSetBlockDim(cublasXtHandle_t handle, int side) {
  return handle && side > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

/* Makes a dense copy on the device. */
static __inline__ cudaError_t __wl_xt_stage(void **copy, const void *from, size_t pitch, size_t width, size_t height) {
  cudaError_t error = cudaMalloc(copy, width * height);
  return error || !*copy ? error : cudaMemcpy2D(*copy, width, from, pitch, width, height, cudaMemcpyDefault);
}

#define __WL_XT_GEMM(P, T)                                                                                           \
  static __inline__ cublasStatus_t cublasXt##P##gemm(                                                                \
      cublasXtHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, size_t m, size_t n, size_t k,     \
      const T *alpha, const T *A, size_t lda, const T *B, size_t ldb, const T *beta, T *C, size_t ldc) {             \
    size_t size = sizeof(T), rowsA = transa ? k : m, rowsB = transb ? n : k;                                         \
    void *a = 0, *b = 0, *c = 0;                                                                                     \
    cublasStatus_t status = CUBLAS_STATUS_MAPPING_ERROR;                                                             \
    if ((m | n | k) >> 31) return CUBLAS_STATUS_NOT_SUPPORTED;                                                       \
    if (!__wl_xt_stage(&a, A, lda * size, rowsA * size, m + k - rowsA) &&                                            \
        !__wl_xt_stage(&b, B, ldb * size, rowsB * size, n + k - rowsB) && !__wl_xt_stage(&c, C, ldc * size, m * size, n)) \
      status = cublas##P##gemm((cublasHandle_t)handle, transa, transb, (int)m, (int)n, (int)k, alpha, (T *)a,        \
                               (int)rowsA, (T *)b, (int)rowsB, beta, (T *)c, (int)m);                                \
    if (!status && c && cudaMemcpy2D(C, ldc * size, c, m * size, m * size, n, cudaMemcpyDefault))                    \
      status = CUBLAS_STATUS_EXECUTION_FAILED;                                                                       \
    cudaFree(a), cudaFree(b), cudaFree(c);                                                                           \
    return status;                                                                                                   \
  }
__WL_XT_GEMM(S, float)
__WL_XT_GEMM(D, double)
__WL_XT_GEMM(C, cuComplex)
__WL_XT_GEMM(Z, cuDoubleComplex)
#undef __WL_XT_GEMM

#endif
