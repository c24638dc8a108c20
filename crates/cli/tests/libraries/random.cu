// Compares the generators of kernels with those of the host API, both with cuRAND's numbers, and sees to the moments.
#include <curand_kernel.h>

#include <initializer_list>

#include "../programs/expect.h"

const unsigned long long SEED = 0x5000004d2;

curandGenerator_t generator(curandRngType_t type, unsigned long long offset = 0, bool is_on_host = false) {
  curandGenerator_t made;
  EXPECT(!(is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&made, type));
  EXPECT(!curandSetPseudoRandomGeneratorSeed(made, SEED) && !curandSetGeneratorOffset(made, offset));
  return made;
}

// The host API takes `run` numbers from each of its `lanes` subsequences in turn.
template <class State> __global__ void compare(const unsigned *numbers, unsigned long long offset, int lanes, int run) {
  unsigned long long position = offset + threadIdx.x, turn = position / run;
  State state;
  curand_init(SEED, turn % lanes, turn / lanes * run + position % run, &state);
  EXPECT(curand(&state) == numbers[threadIdx.x]);
}

template <class State> __global__ void skip() {
  State walked, skipped;
  curand_init(SEED, 3, 1, &walked);
  skipped = walked;
  for (int i = 0; i < threadIdx.x; i++) curand(&walked);
  skipahead(threadIdx.x, &skipped);
  EXPECT(curand(&walked) == curand(&skipped));
}

template <class State> __global__ void draw(double *normal, double *uniform, unsigned *counts, int n, double mean) {
  State state;
  curand_init(SEED, threadIdx.x, 0, &state);
  for (int i = threadIdx.x; i < n; i += blockDim.x) {
    normal[i] = i / 32 % 3 ? curand_normal(&state) : log(curand_log_normal_double(&state, 0, 1));
    uniform[i] = i / 32 % 2 ? curand_uniform(&state) : curand_uniform_double(&state);
    counts[i] = curand_poisson(&state, mean);
  }
}

// To five standard errors.
template <class T> bool has_moments(const T *values, int n, double mean, double variance) {
  double sum = 0, squares = 0;
  EXPECT(!finish());
  for (int i = 0; i < n; i++) sum += values[i] - mean, squares += (values[i] - mean) * (values[i] - mean);
  return fabs(sum / n) < 5 * sqrt(variance / n) && fabs(squares / n / variance - 1) < 5 * sqrt(4.0 / n);
}

struct Recorded {
  unsigned bits;
  double uniform, normal;
};

template <class State> void test(curandRngType_t type, int lanes, int run, Recorded first) {
  const int n = 1024;
  unsigned *numbers = managed<unsigned>(n), bits;
  double *normal = managed<double>(n), *uniform = managed<double>(n);
  EXPECT(!curandGenerate(generator(type, 0, true), &bits, 1) && bits == first.bits);
  EXPECT(!curandGenerateUniformDouble(generator(type), uniform, 1) && !curandGenerateNormalDouble(generator(type), normal, 2, 0, 1));
  EXPECT(!finish() && uniform[0] == first.uniform && fabs(normal[0] - first.normal) < 1e-7);

  for (unsigned long long offset : {lanes * run - 13ull, 0x123456789abcdef1ull}) {
    curandGenerator_t host = generator(type, offset);
    EXPECT(!curandGenerate(host, numbers, 7) && !curandGenerate(host, numbers + 7, 25) && !curandDestroyGenerator(host));
    compare<State><<<1, 32>>>(numbers, offset, lanes, run);
  }
  skip<State><<<1, 32>>>();

  curandGenerator_t host = generator(type);
  for (double mean : {0.7, 90.0, 1e6}) {
    draw<State><<<1, 32>>>(normal, uniform, numbers, n, mean);
    EXPECT(has_moments(normal, n, 0, 1) && has_moments(uniform, n, 0.5, 1 / 12.0) && has_moments(numbers, n, mean, mean));
    EXPECT(!curandGeneratePoisson(host, numbers, n, mean) && has_moments(numbers, n, mean, mean));
  }
  float *floats = (float *)normal;
  EXPECT(!curandGenerateNormal(host, floats, n, 3, 2) && has_moments(floats, n, 3, 4));
  EXPECT(!curandGenerateUniform(host, floats, n) && has_moments(floats, n, 0.5, 1 / 12.0));
  EXPECT(!curandGenerateLogNormal(host, floats, n, 1, 0.1) && has_moments(floats, n, exp(1.005), (exp(0.01) - 1) * exp(2.01)));
}

template <class State, class Word> __global__ void compare_points(Word *directions, const double *normal, int points) {
  State state;
  curand_init(directions + threadIdx.x * sizeof(Word) * 8, Word(5), &state);
  for (int i = 0; i < points; i++) EXPECT(fabs(curand_normal_double(&state) - normal[threadIdx.x * points + i]) < 1e-9);
}

template <class State, class Word, int BITS> void test_points(curandRngType_t type, Word (*vectors)[BITS]) {
  const int dimensions = 3, points = 8;
  Word *directions = managed<Word>(dimensions * BITS);
  memcpy(directions, vectors, dimensions * sizeof *vectors);
  double *values = managed<double>(dimensions * points), eighths[] = {0, 4, 2, 6, 3, 7, 1, 5};
  curandGenerator_t host;
  EXPECT(!curandCreateGenerator(&host, type) && !curandSetQuasiRandomGeneratorDimensions(host, dimensions));
  EXPECT(!curandGenerateUniformDouble(host, values, dimensions * points) && !finish());
  for (int i = 0; i < points; i++) EXPECT(fabs(values[points + i] - eighths[i] / 8) < 1e-9);
  EXPECT(!curandSetGeneratorOffset(host, 5) && !curandGenerateNormalDouble(host, values, dimensions * points, 0, 1));
  compare_points<State><<<1, dimensions>>>(directions, values, points);
}

// Doubles take twice the bits that integers do, and later numbers must not see those again.
void test_mixed_widths() {
  const int round = 4 * 65536;
  unsigned *words = (unsigned *)malloc(3 * round * sizeof *words), next;
  curandGenerator_t plain = generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, 0, true);
  curandGenerator_t mixed = generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, 0, true);
  EXPECT(!curandGenerateUniformDouble(mixed, (double *)words, round) && !curandGenerate(mixed, &next, 1));
  EXPECT(!curandGenerate(plain, words, 3 * round) && next == words[2 * round]);
  free(words);
}

int main() {
  test_mixed_widths();

  // The first numbers are those of NVIDIA's cuRAND 10.3.
  test<curandState>(CURAND_RNG_PSEUDO_DEFAULT, 4096, 1, {0x20ce068e, 0x1.ab98bdedc0d1dp-2, 0.10585541});
  test<curandStateMRG32k3a_t>(CURAND_RNG_PSEUDO_MRG32K3A, 81920, 1, {0x12b9bb85, 0x1.2b9bb8549a218p-4, 2.12218694});
  test<curandStatePhilox4_32_10_t>(CURAND_RNG_PSEUDO_PHILOX4_32_10, 65536, 4, {0x6c55f916, 0x1.92b10a4d7e45ap-3, 1.72905802});

  curandDirectionVectors32_t *shorts;
  curandDirectionVectors64_t *longs;
  EXPECT(!curandGetDirectionVectors32(&shorts, CURAND_DIRECTION_VECTORS_32_JOEKUO6));
  EXPECT(!curandGetDirectionVectors64(&longs, CURAND_DIRECTION_VECTORS_64_JOEKUO6));
  test_points<curandStateSobol32_t>(CURAND_RNG_QUASI_SOBOL32, shorts);
  test_points<curandStateSobol64_t>(CURAND_RNG_QUASI_SOBOL64, longs);
  return finish();
}
