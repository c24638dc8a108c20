/* Prints the best time of cublasSgemm. Its arguments are those of numpy_sgemm.py. */
#include <cublas_v2.h>

#include <algorithm>
#include <random>
#include <vector>

static double now(clockid_t clock) {
    timespec time;
    clock_gettime(clock, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

int main(int, char **arguments) {
    const int side = atoi(arguments[1]), count = side * side;
    const clockid_t clock = strcmp(arguments[2], "cpu") ? CLOCK_MONOTONIC : CLOCK_PROCESS_CPUTIME_ID;
    const float one = 1, zero = 0;
    std::vector<float> host(3 * count);
    std::generate(host.begin(), host.end(), [random = std::minstd_rand()]() mutable { return random() % 8; });

    float *a;
    cublasHandle_t handle;
    if (cublasCreate(&handle) || cudaMalloc(&a, 3 * count * sizeof *a)) return 1;
    if (cublasSetVector(2 * count, sizeof *a, host.data(), 1, a, 1)) return 1;
    float *b = a + count, *c = b + count;
    double best = INFINITY;
    for (int run = 0; run < atoi(arguments[3]); run++) {
        const double start = now(clock);
        if (cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, side, side, side, &one, a, side, b, side, &zero, c, side)) return 1;
        if (cudaDeviceSynchronize()) return 1;
        best = std::min(best, now(clock) - start);
    }

    /* Sums of small integers are exact. */
    cublasGetVector(count, sizeof *c, c, 1, &host[2 * count], 1);
    for (int place = 0; place < count; place += side + 1) {
        float sum = 0;
        for (int k = 0; k < side; k++) sum += host[place % side + k * side] * host[count + k + place / side * side];
        if (sum != host[2 * count + place]) return fputs("wrong result\n", stderr), 1;
    }
    printf("%.9f\n", best);
}
