// Draws a part of the Mandelbrot set in double, one thread a pixel:  warploom run fractal.cu -- 512
// A picture under 1000 pixels wide is saved as fractal.bmp.
#include <vector>

#include "bmp.h"
#include "common.h"

#ifndef REAL
#define REAL double
#endif

const int MostIterations = 256;
const REAL CentreX = -0.7453, CentreY = 0.1127, Span = 0.0065;

// A pixel's shade is the number of iterations that its point stays near the origin. The set itself is black.
__global__ void fractal(unsigned char *picture, int width) {
  const int pixel = blockIdx.x * blockDim.x + threadIdx.x;
  if (pixel >= width * width) return;
  const REAL step = Span / width;
  const REAL cx = CentreX + (pixel % width - width / 2) * step;
  const REAL cy = CentreY + (pixel / width - width / 2) * step;

  REAL x = cx, y = cy;
  int iterations = 0;
  while (iterations < MostIterations && x * x + y * y < 5) {
    const REAL nextX = x * x - y * y + cx;
    y = 2 * x * y + cy;
    x = nextX;
    iterations++;
  }
  picture[pixel] = iterations % MostIterations;
}

int main(int argc, char *argv[]) {
  const int width = readSize(argc, argv, 40000);
  const int pixels = width * width;
  printf("picture size: %d x %d\n", width, width);

  unsigned char *devicePicture;
  CHECK(cudaMalloc(&devicePicture, pixels));

  Stopwatch stopwatch;
  fractal<<<blocksFor(pixels), ThreadsPerBlock>>>(devicePicture, width);
  stopwatch.report();

  std::vector<unsigned char> picture(pixels);
  CHECK(cudaMemcpy(picture.data(), devicePicture, pixels, cudaMemcpyDeviceToHost));
  CHECK(cudaFree(devicePicture));

  if (width < 1000) {
    if (!saveBmp("fractal.bmp", picture.data(), width, width)) {
      perror("cannot write fractal.bmp");
      return 1;
    }
    printf("saved fractal.bmp\n");
  }
}
