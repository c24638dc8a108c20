// A kernel checks itself: `TEST(name) { CHECK(condition); }`. run_checks.c runs each in two work-groups.
#pragma OPENCL EXTENSION cl_khr_fp16 : enable

// `memory` is zeroed scratch space. `report` holds the number of checks made, then a line that failed.
#define TEST_IN(name, x, y, z) \
  kernel __attribute__((reqd_work_group_size(x, y, z))) void name(global int *report, global int *memory)
#define TEST(name) TEST_IN(name, 1, 1, 1)

#define CHECK(condition)                    \
  do {                                      \
    atomic_inc(report);                     \
    if (!(condition)) report[1] = __LINE__; \
  } while (0)
#define CHECK_ALL(condition) CHECK(all(condition))
#define CHECK_NEAR(value, expected, tolerance) CHECK(fabs((value) - (expected)) <= (tolerance))

// A value that the compiler cannot see, so that the device computes with it.
#define HIDE(...)                                          \
  ({                                                       \
    volatile __typeof__(__VA_ARGS__) hidden = __VA_ARGS__; \
    hidden;                                                \
  })
