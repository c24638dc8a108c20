// Relational functions. Like the operators, they give 1 for a true scalar and -1 for a true component.
#include "builtin.h"

#define LEAST_NORMAL_half HALF_MIN
#define LEAST_NORMAL_float FLT_MIN
#define LEAST_NORMAL_double DBL_MIN

// V is the type of the arguments, T that of their components, I the integers of V's shape, and R the result.
#define TESTS(R, V, T, I)                                                         \
  BUILTIN R isequal(V x, V y) { return x == y; }                                  \
  BUILTIN R isnotequal(V x, V y) { return x != y; }                               \
  BUILTIN R isgreater(V x, V y) { return x > y; }                                 \
  BUILTIN R isgreaterequal(V x, V y) { return x >= y; }                           \
  BUILTIN R isless(V x, V y) { return x < y; }                                    \
  BUILTIN R islessequal(V x, V y) { return x <= y; }                              \
  BUILTIN R islessgreater(V x, V y) { return (x < y) | (x > y); }                 \
  BUILTIN R isordered(V x, V y) { return (x == x) & (y == y); }                   \
  BUILTIN R isunordered(V x, V y) { return (x != x) | (y != y); }                 \
  BUILTIN R isnan(V x) { return x != x; }                                         \
  BUILTIN R isinf(V x) { return FABS(x) == (T)INFINITY; }                         \
  BUILTIN R isfinite(V x) { return FABS(x) < (T)INFINITY; }                       \
  BUILTIN R isnormal(V x) { return isfinite(x) & (FABS(x) >= LEAST_NORMAL_##T); } \
  BUILTIN R signbit(V x) { return AS(I, x) < (I)0; }
#define VECTOR_TESTS(N, T) TESTS(JOIN(SIGNED(T), N), T##N, T, JOIN(SIGNED(T), N))
#define REAL_TESTS(T, ...) TESTS(int, T, T, SIGNED(T)) EACH_VECTOR_WIDTH(VECTOR_TESTS, T)
EACH_REAL(REAL_TESTS)

#define VECTOR_ANY_ALL(N, T)                                     \
  BUILTIN int any(T##N x) { return __builtin_reduce_or(x) < 0; } \
  BUILTIN int all(T##N x) { return __builtin_reduce_and(x) < 0; }
#define ANY_ALL(T, ...)                  \
  BUILTIN int any(T x) { return x < 0; } \
  BUILTIN int all(T x) { return x < 0; } \
  EACH_VECTOR_WIDTH(VECTOR_ANY_ALL, T)
EACH_SIGNED(ANY_ALL)

// As `select` must, `?:` tests a scalar against zero and a component by its highest bit.
#define SELECTIONS(V, I, U)                                          \
  BUILTIN V select(V a, V b, I c) { return c ? b : a; }              \
  BUILTIN V select(V a, V b, U c) { return select(a, b, AS(I, c)); } \
  BUILTIN V bitselect(V a, V b, V c) { return AS(V, (U)((AS(U, a) & ~AS(U, c)) | (AS(U, b) & AS(U, c)))); }
#define SELECTIONS_OF_WIDTH(N, T) SELECTIONS(T##N, JOIN(SIGNED(T), N), JOIN(UNSIGNED(T), N))
#define SELECTIONS_OF_TYPE(T, ...) EACH_WIDTH(SELECTIONS_OF_WIDTH, T)
EACH_TYPE(SELECTIONS_OF_TYPE)
