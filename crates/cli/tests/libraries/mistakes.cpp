#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>
#include <stdio.h>

#define SHOW(call) printf("%d ", call)

int main() {
  float *small, **list, on_host[4] = {}, one = 1;
  cudaMalloc(&small, sizeof on_host), cudaMalloc(&list, sizeof *list);
  cublasHandle_t blas;
  cublasCreate(&blas);
  SHOW(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, 3, 3, 3, &one, small, 3, small, 3, &one, small, 3));
  SHOW(cublasSgemv(blas, CUBLAS_OP_N, 2, 2, &one, small, 1, small, 1, &one, small, 1));
  SHOW(cublasSaxpy(blas, 4, &one, on_host, 1, small, 1));
  SHOW(cublasSdot(blas, 4, small, 1, small, 1, small));
  SHOW(cublasSscal(nullptr, 4, &one, small, 1));
  SHOW(cublasSetVector(5, sizeof one, on_host, 1, small, 1));

  cufftHandle plan;
  SHOW(cufftPlan2d(&plan, 4, 0, CUFFT_C2C));
  SHOW(cufftPlan3d(&plan, 1 << 30, 1 << 30, 1 << 30, CUFFT_C2C));
  cufftPlan1d(&plan, 4, CUFFT_R2C, 1);
  SHOW(cufftExecR2C(plan, small, (cufftComplex *)small));
  SHOW(cufftExecC2C(plan + 1, nullptr, nullptr, CUFFT_FORWARD));

  curandGenerator_t random;
  SHOW(curandCreateGenerator(&random, CURAND_RNG_PSEUDO_MTGP32));
  curandCreateGenerator(&random, CURAND_RNG_PSEUDO_DEFAULT);
  SHOW(curandGenerateNormal(random, small, 3, 0, 1));
  SHOW(curandGenerateUniform(random, small, size_t(1) << 62));

  cudaMemset(list, 0, sizeof *list);
  SHOW(cublasSgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, list, 1, list, 1, &one, list, 1, 1));
  puts(cudaGetErrorName(cudaDeviceSynchronize()));
}
