// Batches, mixed types, and cuBLASLt's epilogues.
#include <cublasLt.h>
#include <cublasXt.h>

#include "arrays.h"

cublasHandle_t handle;
const cublasOperation_t N = CUBLAS_OP_N;

// The items of a batch lie side by side, as the columns of one matrix. All share one A.
template <class In, class Out, class Scale> void products(cudaDataType in, cudaDataType out, cublasComputeType_t compute) {
  for (int count : {1, 3, 20}) {
    int m = 4 * pick(1, 5), n = pick(1, 9), k = 4 * pick(1, 5);
    auto a = Array<In>::dense(k, m), b = Array<In>::dense(k, n * count);
    auto c = Array<Out>::dense(m, n * count);
    Scale alpha = 2, beta = -1;
    auto expected = [&] { return (*a)[CUBLAS_OP_T] * *b * 2.0 + *c * -1.0; };
    auto algo = CUBLAS_GEMM_DEFAULT_TENSOR_OP;
    EXPECT(!cublasGemmEx(handle, CUBLAS_OP_T, N, m, n * count, k, &alpha, a.data, in, a.step, b.data, in, b.step, &beta,
                         c.data, out, c.step, compute, algo));
    EXPECT(c.becomes(expected()));
    EXPECT(!cublasGemmStridedBatchedEx(handle, CUBLAS_OP_T, N, m, n, k, &alpha, a.data, in, a.step, 0, b.data, in, b.step,
                                       n * b.step, &beta, c.data, out, c.step, n * c.step, count, compute, algo));
    EXPECT(c.becomes(expected()));
    void **lists = managed<void *>(3 * count);
    for (int i = 0; i < count; i++)
      lists[i] = a.data, lists[count + i] = b.data + i * n * b.step, lists[2 * count + i] = c.data + i * n * c.step;
    EXPECT(!cublasGemmBatchedEx(handle, CUBLAS_OP_T, N, m, n, k, &alpha, lists, in, a.step, lists + count, in, b.step,
                                &beta, lists + 2 * count, out, c.step, count, compute, algo));
    EXPECT(c.becomes(expected()));
    cudaFree(lists);
  }
}

void other_forms() {
  auto a = Array<half>::matrix(5, 7), b = Array<half>::matrix(7, 6), c = Array<half>::matrix(5, 6);
  half one = 1;
  float two = 2;
  EXPECT(!cublasHgemm(handle, N, N, 5, 6, 7, &one, ARRAY(a), ARRAY(b), &one, ARRAY(c)));
  EXPECT(!cublasHgemmStridedBatched(handle, N, N, 5, 2, 7, &one, ARRAY(a), 0, ARRAY(b), 2 * b.step, &one, ARRAY(c), 2 * c.step, 3));
  EXPECT(c.becomes(*a * *b * 2.0 + *c));
  EXPECT(!cublasSgemmEx(handle, N, N, 5, 6, 7, &two, a.data, CUDA_R_16F, a.step, b.data, CUDA_R_16F, b.step, &two, c.data,
                        CUDA_R_16F, c.step));
  EXPECT(c.becomes((*a * *b + *c) * 2.0));
  EXPECT(!cublasGemmEx(handle, N, N, 5, 6, 7, &two, a.data, CUDA_R_16F, a.step, b.data, CUDA_R_16F, b.step, &two, c.data,
                       CUDA_R_16F, c.step, CUDA_R_32F, CUBLAS_GEMM_DFALT));
  EXPECT(c.becomes((*a * *b + *c) * 2.0));

  cublasXtHandle_t extended;
  float row[] = {1, 2, 3}, column[] = {4, 5, 6}, product = 10;
  EXPECT(!cublasXtCreate(&extended) && !cublasXtSgemm(extended, N, N, 1, 1, 3, &two, row, 1, column, 3, &two, &product, 1));
  EXPECT(product == 84 && !cublasXtDestroy(extended));
}

double gelu(double x) { return x / 2 * (1 + tanh(sqrt(2 / M_PI) * (x + 0.044715 * x * x * x))); }

template <class T> void epilogue(cublasLtEpilogue_t mode, cudaDataType type, double tolerance) {
  const int m = 16, n = 8, k = 24;
  auto dense = Array<T>::dense;
  cublasOperation_t transa = cublasOperation_t(mode != CUBLASLT_EPILOGUE_BGRADA && pick(0, 1));
  cublasOperation_t transb = cublasOperation_t(mode == CUBLASLT_EPILOGUE_BGRADB);
  auto a = transa ? dense(k, m) : dense(m, k), b = transb ? dense(n, k) : dense(k, n);
  auto c = dense(m, n), d = dense(m, n), kept = dense(m, n), bias = dense(transb ? n : m, 1);

  cublasLtMatmulDesc_t operation;
  cublasLtMatrixLayout_t layouts[3];
  cublasLtMatmulPreference_t preference;
  EXPECT(!cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F, CUDA_R_32F) && !cublasLtMatmulPreferenceCreate(&preference));
  int index = 0, found = 0;
  for (auto *it : {&a, &b, &c}) EXPECT(!cublasLtMatrixLayoutCreate(&layouts[index++], type, it->rows, it->columns, it->step));
  int64_t ld = m;
#define SET(name, value) EXPECT(!cublasLtMatmulDescSetAttribute(operation, CUBLASLT_MATMUL_DESC_##name, &value, sizeof value))
  SET(TRANSA, transa), SET(TRANSB, transb), SET(EPILOGUE, mode), SET(BIAS_POINTER, bias.data);
  SET(EPILOGUE_AUX_POINTER, kept.data), SET(EPILOGUE_AUX_LD, ld);
  cublasLtMatmulHeuristicResult_t choice;
  cublasLtHandle_t light = (cublasLtHandle_t)handle;
  EXPECT(!cublasLtMatmulAlgoGetHeuristic(light, operation, layouts[0], layouts[1], layouts[2], layouts[2], preference, 1,
                                         &choice, &found) && found == 1);
  float alpha = 0.125, beta = mode & 64 ? 0 : 0.5;
  EXPECT(!cublasLtMatmul(light, operation, &alpha, a.data, layouts[0], b.data, layouts[1], &beta, c.data, layouts[2], d.data,
                         layouts[2], &choice.algo, nullptr, 0, 0));

  auto ones = [](int rows, int columns) { return Dense(rows, columns, [](int, int) { return 1; }); };
  Dense sum = (*a)[transa] * (*b)[transb] * alpha + *c * beta, inputs = *kept;
  if (mode & CUBLASLT_EPILOGUE_BIAS) sum = sum + *bias * ones(1, n);
  Dense result(m, n, [&](int i, int j) {
    double x = sum(i, j).real(), at = inputs(i, j).real();
    if (mode & 64) return x * (gelu(at + 1e-5) - gelu(at - 1e-5)) / 2e-5;
    return mode & CUBLASLT_EPILOGUE_GELU ? gelu(x) : mode & CUBLASLT_EPILOGUE_RELU ? fmax(x, 0) : x;
  });
  EXPECT(d.becomes(result, tolerance) && c.becomes(*c));
  EXPECT(kept.becomes(mode == CUBLASLT_EPILOGUE_GELU_AUX_BIAS ? sum : inputs));
  Dense summed = mode == CUBLASLT_EPILOGUE_BGRADA ? *a : mode == CUBLASLT_EPILOGUE_BGRADB ? *b : result;
  EXPECT(bias.becomes(mode >= CUBLASLT_EPILOGUE_DGELU_BGRAD ? summed * ones(summed.columns, 1) : *bias, tolerance));
  for (auto layout : layouts) EXPECT(!cublasLtMatrixLayoutDestroy(layout));
  EXPECT(!cublasLtMatmulDescDestroy(operation) && !cublasLtMatmulPreferenceDestroy(preference));
}

// Matrices in C's order, three to a batch.
void rows_first() {
  auto a = Array<float>::matrix(4, 3 * 2), b = Array<float>::matrix(5, 4), d = Array<float>::matrix(5, 3 * 2);
  cublasLtMatmulDesc_t operation;
  cublasLtMatmulDescCreate(&operation, CUBLAS_COMPUTE_32F_FAST_TF32, CUDA_R_32F);
  auto layout = [](int rows, int columns, int ld, int64_t stride) {
    cublasLtMatrixLayout_t made;
    int order = CUBLASLT_ORDER_ROW, count = 3, read = 0;
    cublasLtMatrixLayoutCreate(&made, CUDA_R_32F, rows, columns, ld);
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_ORDER, &order, sizeof order);
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &count, sizeof count);
    cublasLtMatrixLayoutSetAttribute(made, CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, &stride, sizeof stride);
    EXPECT(!cublasLtMatrixLayoutGetAttribute(made, CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT, &read, sizeof read, nullptr) && read == 3);
    return made;
  };
  float one = 1;
  auto result = layout(2, 5, d.step, 2 * d.step);
  EXPECT(!cublasLtMatmul((cublasLtHandle_t)handle, operation, &one, a.data, layout(2, 4, a.step, 2 * a.step), b.data,
                         layout(4, 5, b.step, 0), &one, d.data, result, d.data, result, nullptr, nullptr, 0, 0));
  EXPECT(d.becomes(*b * *a + *d));
}

int main() {
  EXPECT(!cublasCreate(&handle));
  products<float, float, float>(CUDA_R_32F, CUDA_R_32F, CUBLAS_COMPUTE_32F_FAST_TF32);
  products<double, double, double>(CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F);
  products<half, half, half>(CUDA_R_16F, CUDA_R_16F, CUBLAS_COMPUTE_16F);
  products<half, float, float>(CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
  products<nv_bfloat16, nv_bfloat16, float>(CUDA_R_16BF, CUDA_R_16BF, CUBLAS_COMPUTE_32F);
  products<int8_t, int, int>(CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
  other_forms(), rows_first();
  for (auto mode : {CUBLASLT_EPILOGUE_DEFAULT, CUBLASLT_EPILOGUE_BIAS, CUBLASLT_EPILOGUE_RELU_BIAS, CUBLASLT_EPILOGUE_GELU,
                    CUBLASLT_EPILOGUE_GELU_AUX_BIAS, CUBLASLT_EPILOGUE_DGELU, CUBLASLT_EPILOGUE_DGELU_BGRAD,
                    CUBLASLT_EPILOGUE_BGRADA, CUBLASLT_EPILOGUE_BGRADB})
    epilogue<float>(mode, CUDA_R_32F, 1e-4), epilogue<nv_bfloat16>(mode, CUDA_R_16BF, 2e-2);
  return cublasDestroy(handle);
}
