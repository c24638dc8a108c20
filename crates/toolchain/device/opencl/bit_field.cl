// Bit fields and reversal.
#include "builtin.h"

#define VECTOR_EXTRACT(N, R, name, T) \
  BUILTIN JOIN(R, N) name(T##N base, uint offset, uint count) COMPONENTS(R, N, name(base[i], offset, count))

// The field is moved to the top, so that the way down extends it as R asks.
#define EXTRACT(R, name, T)                                                                            \
  BUILTIN R name(T base, uint offset, uint count) {                                                    \
    return count == 0 ? 0 : (R)((UNSIGNED(T))base << (BITS(T) - offset - count)) >> (BITS(T) - count); \
  }                                                                                                    \
  EACH_VECTOR_WIDTH(VECTOR_EXTRACT, R, name, T)

#define VECTOR_INSERT(N, T)                                                    \
  BUILTIN T##N bitfield_insert(T##N base, T##N field, uint offset, uint count) \
      COMPONENTS(T, N, bitfield_insert(base[i], field[i], offset, count))

#define BIT_FIELDS(T, ...)                                                   \
  EXTRACT(SIGNED(T), bitfield_extract_signed, T)                             \
  EXTRACT(UNSIGNED(T), bitfield_extract_unsigned, T)                         \
  BUILTIN T bitfield_insert(T base, T field, uint offset, uint count) {      \
    UNSIGNED(T) mask = bitfield_extract_unsigned((T)-1, 0, count) << offset; \
    return (base & ~mask) | ((UNSIGNED(T))field << offset & mask);           \
  }                                                                          \
  EACH_VECTOR_WIDTH(VECTOR_INSERT, T)                                        \
  DEFINE_1(T, bit_reverse, T, __builtin_elementwise_bitreverse(x))
EACH_INTEGER(BIT_FIELDS)
