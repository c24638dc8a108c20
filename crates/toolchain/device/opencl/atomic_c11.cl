// The atomic functions of OpenCL C 2.0 and later. Every scope is served as the widest one.
#include "builtin.h"

#define SEQ_CST memory_order_seq_cst

// Defines the three forms of a function from its body, which may use `order`.
#define FORMS(R, name, parameters, arguments, body)                                      \
  BUILTIN R name##_explicit(UNWRAP parameters, memory_order order) body                  \
  BUILTIN R name##_explicit(UNWRAP parameters, memory_order order, memory_scope scope) { \
    return name##_explicit(UNWRAP arguments, order);                                     \
  }                                                                                      \
  BUILTIN R name parameters { return name##_explicit(UNWRAP arguments, SEQ_CST); }
#define UNWRAP(...) __VA_ARGS__

// Every operation works on the integer I that has the size of T. LLVM would leave a volatile address generic.
#define BITS_AT(p, I) ((I *)p)

// LLVM drops the order of a read-modify-write on its way to PTX, so fences give it.
HELPER void fence_before(memory_order order) {
  if (order == SEQ_CST) __atomic_thread_fence(__ATOMIC_SEQ_CST);
  if (order == memory_order_release || order == memory_order_acq_rel) __atomic_thread_fence(__ATOMIC_ACQ_REL);
}
HELPER void fence_after(memory_order order) {
  if (order != memory_order_relaxed && order != memory_order_release) __atomic_thread_fence(__ATOMIC_ACQ_REL);
}

#define UPDATE(name, T, I, Operand, operation)                    \
  FORMS(T, name, (volatile atomic_##T *p, Operand x), (p, x), {   \
    fence_before(order);                                          \
    I old = operation(BITS_AT(p, I), AS(I, x), __ATOMIC_RELAXED); \
    fence_after(order);                                           \
    return AS(T, old);                                            \
  })

#define COMPARE_EXCHANGE(name, T, I)                                                                     \
  BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order success,           \
                               memory_order failure) {                                                   \
    return __atomic_compare_exchange_n(BITS_AT(p, I), (I *)expected, AS(I, x), false, success, failure); \
  }                                                                                                      \
  BUILTIN bool name##_explicit(volatile atomic_##T *p, T *expected, T x, memory_order success,           \
                               memory_order failure, memory_scope scope) {                               \
    return name##_explicit(p, expected, x, success, failure);                                            \
  }                                                                                                      \
  BUILTIN bool name(volatile atomic_##T *p, T *expected, T x) {                                          \
    return name##_explicit(p, expected, x, SEQ_CST, SEQ_CST);                                            \
  }

#define ACCESSES(T, I)                                                                                           \
  BUILTIN void atomic_init(volatile atomic_##T *p, T x) { *(volatile T *)p = x; }                                \
  FORMS(T, atomic_load, (volatile atomic_##T *p), (p), { return AS(T, __atomic_load_n(BITS_AT(p, I), order)); }) \
  FORMS(void, atomic_store, (volatile atomic_##T *p, T x), (p, x),                                               \
        { __atomic_store_n(BITS_AT(p, I), AS(I, x), order); })                                                   \
  UPDATE(atomic_exchange, T, I, T, __atomic_exchange_n)                                                          \
  COMPARE_EXCHANGE(atomic_compare_exchange_strong, T, I)                                                         \
  COMPARE_EXCHANGE(atomic_compare_exchange_weak, T, I)

#define INTEGER_ATOMICS(T)                              \
  ACCESSES(T, T)                                        \
  UPDATE(atomic_fetch_add, T, T, T, __atomic_fetch_add) \
  UPDATE(atomic_fetch_sub, T, T, T, __atomic_fetch_sub) \
  UPDATE(atomic_fetch_and, T, T, T, __atomic_fetch_and) \
  UPDATE(atomic_fetch_or, T, T, T, __atomic_fetch_or)   \
  UPDATE(atomic_fetch_xor, T, T, T, __atomic_fetch_xor) \
  UPDATE(atomic_fetch_min, T, T, T, __atomic_fetch_min) \
  UPDATE(atomic_fetch_max, T, T, T, __atomic_fetch_max)

INTEGER_ATOMICS(int)
INTEGER_ATOMICS(uint)
INTEGER_ATOMICS(long)
INTEGER_ATOMICS(ulong)
ACCESSES(float, int)
ACCESSES(double, long)

// An atomic_uintptr_t moves by a ptrdiff_t.
UPDATE(atomic_fetch_add, ulong, ulong, long, __atomic_fetch_add)
UPDATE(atomic_fetch_sub, ulong, ulong, long, __atomic_fetch_sub)

FORMS(bool, atomic_flag_test_and_set, (volatile atomic_flag *p), (p), { return atomic_exchange_explicit(p, 1, order); })
FORMS(void, atomic_flag_clear, (volatile atomic_flag *p), (p), { atomic_store_explicit(p, 0, order); })
