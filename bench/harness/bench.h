/* What a benchmark case sees of the harness. A case is NAME.c (host side), NAME.cl and NAME.cu (kernels). */
#ifndef BENCH_H
#define BENCH_H

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Each case defines these three. */
void setup(void); /* Makes inputs, buffers and the host reference. Not timed. */
void run(void);   /* Enqueues the work. Timed, together with the finish() that follows. */
void check(void); /* Compares the device's output with the reference. Not timed. */

/* Picks a problem size: `small` applies under --small and when build time is measured, `large` under --gpu. */
int pick(int full, int small, int large);

/* Host data. Memory is zeroed and lives until exit; the random sequence is the same in every process. */
void *allocate(size_t bytes);
#define NEW(type, count) ((type *)allocate(sizeof(type) * (size_t)(count)))
uint32_t random_u32(void);
float *random_floats(size_t count, float low, float high);

/* Device buffers. */
typedef struct DeviceBuffer *Buffer;
Buffer input(const void *host, size_t bytes); /* Copied once; read-only to kernels. */
Buffer output(size_t bytes);                  /* Filled with junk before every round. */
Buffer inout(const void *host, size_t bytes); /* Restored from `host` before every run. */
/* Constant memory: a __constant argument in OpenCL, the __constant__ variable `name` in CUDA. Keep `host` alive. */
Buffer constant(const char *name, const void *host, size_t bytes);
void download(void *host, Buffer buffer, size_t bytes);

/* Launches. The range counts work-items and is rounded up to whole work-groups:
 *     LAUNCH("scale", D1(n), D1(256), MEM(data), FLOAT(2), INT(n));
 * A CUDA kernel has no parameter for a CONSTANT or a LOCAL; the latter sizes its extern __shared__ array. */
typedef struct { unsigned dims; size_t size[3]; } Range;
typedef enum { ARG_VALUE, ARG_CONSTANT, ARG_LOCAL } ArgKind;
typedef struct { ArgKind kind; size_t bytes; const void *value; } Arg;
#define D1(x) ((Range){1, {(x), 1, 1}})
#define D2(x, y) ((Range){2, {(x), (y), 1}})
#define D3(x, y, z) ((Range){3, {(x), (y), (z)}})
#define MEM(v) {ARG_VALUE, sizeof(Buffer), &(Buffer){v}}
#define INT(v) {ARG_VALUE, sizeof(int), &(int){v}}
#define FLOAT(v) {ARG_VALUE, sizeof(float), &(float){v}}
#define DOUBLE(v) {ARG_VALUE, sizeof(double), &(double){v}}
#define CONSTANT(v) {ARG_CONSTANT, sizeof(Buffer), &(Buffer){v}}
#define LOCAL(bytes) {ARG_LOCAL, (bytes), NULL}
#define LAUNCH(name, range, group, ...) \
    launch(name, range, group, (Arg[]){__VA_ARGS__}, sizeof((Arg[]){__VA_ARGS__}) / sizeof(Arg))
void launch(const char *name, Range range, Range group, const Arg *args, size_t count);
void finish(void);
int groups(int items, int group_size);

/* Checks. A failure reports the case as wrong and ends the process. */
void expect_ints(Buffer buffer, const void *want, size_t count); /* 32-bit words, exactly. */
void expect_floats(Buffer buffer, const float *want, size_t count, double absolute, double relative);
void wrong(const char *format, ...) __attribute__((noreturn, format(printf, 1, 2)));

#ifdef __cplusplus
}
#endif

#endif
