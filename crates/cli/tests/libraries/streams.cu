// Library calls keep their place in a stream and in a graph, between kernels that make and use their data.
#include <cublas_v2.h>
#include <cufft.h>
#include <curand.h>

#include "../programs/expect.h"

const int N = 64;

struct Data {
  float random[N], x[N], squares, square[1], factor, *lists[2], firsts[2];
  float2 spectrum[N / 2 + 1];
};

__global__ void prepare(Data *data) {
  data->x[threadIdx.x] = 1 + data->random[threadIdx.x];
  if (threadIdx.x == 0) data->factor = 2, data->lists[0] = data->x, data->lists[1] = data->square;
}

__global__ void verify(Data *data, int launch) {
  float sum = 0, squares = 0;
  for (float random : data->random) sum += 6 * (1 + random), squares += 36 * (1 + random) * (1 + random);
  EXPECT(fabsf(data->spectrum[0].x / sum - 1) < 1e-5f && fabsf(data->squares / squares - 1) < 1e-5f);
  EXPECT(fabsf(data->square[0] / squares - 1) < 1e-5f);
  data->firsts[launch] = data->random[0];
}

int main() {
  Data *data;
  cudaStream_t stream;
  cublasHandle_t blas;
  cufftHandle plan;
  curandGenerator_t random;
  EXPECT(!cudaMalloc(&data, sizeof *data) && !cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  EXPECT(!cublasCreate(&blas) && !cublasSetStream(blas, stream));
  EXPECT(!cufftPlan1d(&plan, N, CUFFT_R2C, 1) && !cufftSetStream(plan, stream));
  EXPECT(!curandCreateGenerator(&random, CURAND_RNG_PSEUDO_DEFAULT) && !curandSetStream(random, stream));

  cudaGraph_t graph;
  cudaGraphExec_t executable;
  float three = 3, one = 1, zero = 0, firsts[2];
  EXPECT(!cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  EXPECT(!curandGenerateUniform(random, data->random, N));
  prepare<<<1, N, 0, stream>>>(data);
  EXPECT(!cublasSscal(blas, N, &three, data->x, 1));
  EXPECT(!cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_DEVICE) && !cublasSscal(blas, N, &data->factor, data->x, 1));
  EXPECT(!cublasSdot(blas, N, data->x, 1, data->x, 1, &data->squares) && !cublasSetPointerMode(blas, CUBLAS_POINTER_MODE_HOST));
  EXPECT(!cublasSgemmBatched(blas, CUBLAS_OP_T, CUBLAS_OP_N, 1, 1, N, &one, data->lists, N, data->lists, N, &zero,
                             data->lists + 1, 1, 1));
  EXPECT(!cufftExecR2C(plan, data->x, data->spectrum));
  EXPECT(!cudaStreamEndCapture(stream, &graph) && !cudaGraphInstantiate(&executable, graph, 0));

  // The graph has its own copy.
  three = 0;
  for (int launch = 0; launch < 2; launch++) {
    EXPECT(!cudaGraphLaunch(executable, stream));
    verify<<<1, 1, 0, stream>>>(data, launch);
  }
  EXPECT(!cublasGetVectorAsync(2, sizeof(float), data->firsts, 1, firsts, 1, stream) && !cudaStreamSynchronize(stream));
  EXPECT(firsts[0] != firsts[1]);
  return cublasDestroy(blas) | cufftDestroy(plan) | curandDestroyGenerator(random) | cudaFree(data) | finish();
}
