// Compares cuFFT with the definition of the transform, on random sizes and layouts.
#include <cufftXt.h>

#include "arrays.h"

typedef std::vector<int> Shape;

int volume(const Shape &shape) {
  int product = 1;
  for (int side : shape) product *= side;
  return product;
}

// Along each axis but the first, which is the batch.
std::vector<Wide> transformed(std::vector<Wide> values, const Shape &shape, int sign) {
  for (int axis = shape.size() - 1, stride = 1; axis > 0; stride *= shape[axis--]) {
    std::vector<Wide> next(values.size()), roots;
    int n = shape[axis];
    for (int j = 0; j < n; j++) roots.push_back(std::polar(1.0, sign * 2 * M_PI * j / n));
    for (size_t i = 0; i < values.size(); i++)
      for (int j = 0, k = i / stride % n; j < n; j++) next[i] += values[i + (j - k) * stride] * roots[j * k % n];
    values = next;
  }
  return values;
}

// Where one side of a transform lies.
struct Side {
  Shape shape, embedding;
  int stride = 1, distance;

  Side(Shape whole, bool is_halved, bool is_advanced, int padding = 0) : shape(whole) {
    if (is_halved) shape.back() = shape.back() / 2 + 1;
    embedding.assign(shape.begin() + 1, shape.end());
    embedding.back() += padding;
    if (is_advanced) for (int &side : embedding) side += pick(0, 2);
    distance = volume(embedding);
    // A strided batch is interleaved, or follows on with a gap.
    if (is_advanced && pick(0, 1)) stride = shape[0], distance = 1;
    else if (is_advanced) stride = pick(1, 2), distance = distance * stride + pick(0, 3);
  }
  int size() const { return shape[0] * (volume(embedding) * stride + 3); }
  // Of the element that has this index in the whole signal, or -1.
  int place(int index, const Shape &whole) const {
    int offset = 0;
    for (int axis = whole.size() - 1, step = stride; axis > 0; step *= embedding[axis - 1], index /= whole[axis--]) {
      if (index % whole[axis] >= shape[axis]) return -1;
      offset += index % whole[axis] * step;
    }
    return offset + index * distance;
  }
};

template <class In, class Out, class Execute> void trial(cufftType type, Shape whole, Execute execute, double tolerance) {
  bool is_in_place = !pick(0, 2), is_advanced = !is_in_place && pick(0, 1);
  int padding = is_in_place ? 2 - whole.back() % 2 : 0, count = volume(whole);
  Side in(whole, !is_complex<Out>, is_advanced, is_complex<In> ? 0 : padding);
  Side out(whole, !is_complex<In>, is_advanced, is_complex<Out> ? 0 : padding);
  int sign = !is_complex<In> || (is_complex<Out> && pick(0, 1)) ? CUFFT_FORWARD : CUFFT_INVERSE;

  std::vector<Wide> signal(count);
  for (Wide &value : signal) value = is_complex<Out> ? any<In>() : any<Out>();
  if (!is_complex<Out>) signal = transformed(signal, whole, CUFFT_FORWARD);
  In *input = managed<In>(in.size() + out.size());
  Out *output = is_in_place ? (Out *)input : managed<Out>(out.size());
  for (int i = 0; i < count; i++)
    if (int at = in.place(i, whole); at >= 0) input[at] = narrow<In>(signal[i]);

  cufftHandle plan;
  EXPECT(!cufftPlanMany(&plan, whole.size() - 1, &whole[1], is_advanced ? in.embedding.data() : nullptr, in.stride,
                        in.distance, is_advanced ? out.embedding.data() : nullptr, out.stride, out.distance, type, whole[0]));
  EXPECT(!execute(plan, input, output, sign) && !cudaDeviceSynchronize() && !cufftDestroy(plan));
  std::vector<Wide> expected = transformed(signal, whole, sign);
  double worst = 0;
  for (int i = 0; i < count; i++)
    if (int at = out.place(i, whole); at >= 0) worst = fmax(worst, abs(widen(output[at]) - expected[i]));
  EXPECT(worst <= tolerance * count / whole[0]);
  if (!is_in_place) cudaFree(output);
  cudaFree(input);
}

void trials(Shape whole) {
#define ONE_WAY(name) [](cufftHandle plan, auto *input, auto *output, int) { return name(plan, input, output); }
  trial<float2, float2>(CUFFT_C2C, whole, cufftExecC2C, 1e-5), trial<double2, double2>(CUFFT_Z2Z, whole, cufftExecZ2Z, 1e-13);
  trial<float, float2>(CUFFT_R2C, whole, ONE_WAY(cufftExecR2C), 1e-5), trial<double, double2>(CUFFT_D2Z, whole, cufftXtExec, 1e-13);
  trial<float2, float>(CUFFT_C2R, whole, ONE_WAY(cufftExecC2R), 1e-5), trial<double2, double>(CUFFT_Z2D, whole, ONE_WAY(cufftExecZ2D), 1e-13);
}

// Each way to make a plan takes the slowest dimension first.
void planners() {
  float2 *data = managed<float2>(24);
  long long lengths[] = {2, 3, 4};
  cufftHandle plans[3];
  size_t bytes;
  EXPECT(!cufftPlan3d(&plans[0], 2, 3, 4, CUFFT_C2C) && !cufftCreate(&plans[1]) && !cufftCreate(&plans[2]));
  EXPECT(!cufftMakePlan3d(plans[1], 2, 3, 4, CUFFT_C2C, &bytes) && !cufftEstimate2d(3, 4, CUFFT_R2C, &bytes));
  EXPECT(!cufftXtMakePlanMany(plans[2], 3, lengths, 0, 0, 0, CUDA_C_32F, 0, 0, 0, CUDA_C_32F, 1, &bytes, CUDA_C_32F));
  for (cufftHandle plan : plans) {
    for (int i = 0; i < 24; i++) data[i] = {float(i == 1), 0};
    EXPECT(!cufftExecC2C(plan, data, data, CUFFT_FORWARD) && !cudaDeviceSynchronize() && !cufftDestroy(plan));
    for (int i = 0; i < 24; i++) EXPECT(abs(widen(data[i]) - std::polar(1.0, -M_PI / 2 * i)) < 1e-6);
  }
  cudaFree(data);
}

int main() {
  for (int i = 0; i < 45; i++) {
    Shape whole = {pick(1, 3)};
    for (int axis = 0; axis <= i % 3; axis++) whole.push_back(pick(1, i % 3 ? 9 : 130));
    trials(whole);
  }
  trials({1, 64, 70}), trials({40, 64}), trials({1, 1});
  planners();
}
