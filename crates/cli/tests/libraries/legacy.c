/* The cuBLAS that has no handles, and the libraries' other headers, from C. */
#include <cublas.h>
#include <cublasLt.h>
#include <cufftXt.h>
#include <curand_kernel.h>
#include <stdio.h>

int main(void) {
  float a[] = {1, 2, -1, 3, 4, -1}, b[4], *on_device, *product;
  if (cublasInit() || cublasAlloc(4, sizeof *a, (void **)&on_device) || cublasAlloc(4, sizeof *a, (void **)&product)) return 1;
  cublasSetMatrix(2, 2, sizeof *a, a, 3, on_device, 2);
  cublasSgemm('n', 'T', 2, 2, 2, 2, on_device, 2, on_device, 2, 0, product, 2);
  cublasSaxpy(4, -1, on_device, 1, product, 1);
  cublasGetVector(2, sizeof *a, product, 3, b, 2);
  printf("%g %g, %g, %d, ", b[0], b[2], cublasSdot(2, on_device, 1, on_device, 2), cublasIsamax(4, on_device, 1));
  printf("%s\n", cublasGetStatusName(cublasGetError()));
  return cublasFree(on_device) | cublasFree(product) | cublasShutdown();
}
