// The warp matrix functions for 4-bit integers and bits. A lane has one word of each factor.
#pragma once

namespace nvcuda {
namespace wmma {
namespace experimental {
namespace precision {
struct u4;
struct s4;
struct b1;
} // namespace precision
enum bmmaBitOp { bmmaBitOpXOR = 1, bmmaBitOpAND = 2 };
enum bmmaAccumulateOp { bmmaAccumulateOpPOPC = 1 };
} // namespace experimental

#define __WL_FACTOR(Use, Layout, name, depth) fragment<Use, 8, 8, depth, experimental::precision::name, Layout>
#define __WL_PACKED(Use, Layout, name, depth, Word)                                                         \
  template <> struct __WL_FACTOR(Use, Layout, name, depth) {                                                \
    typedef experimental::precision::name element_type;                                                     \
    typedef Word storage_element_type;                                                                      \
    enum { num_elements = depth / 4, num_storage_elements = 1 };                                            \
    Word x[1];                                                                                              \
  };                                                                                                        \
  __WL_DEVICE void load_matrix_sync(__WL_FACTOR(Use, Layout, name, depth) &__to, const void *__from,        \
                                    unsigned __stride) {                                                    \
    const unsigned __lane = __nvvm_read_ptx_sreg_laneid();                                                  \
    __syncwarp();                                                                                           \
    __to.x[0] = ((const Word *)__from)[size_t(__lane / 4) * (__stride / __to.num_elements) + __lane % 4];   \
    __syncwarp();                                                                                           \
  }                                                                                                         \
  __WL_DEVICE void fill_fragment(__WL_FACTOR(Use, Layout, name, depth) &__to, Word __value) {               \
    constexpr unsigned __mask = (1u << 128 / depth) - 1;                                                    \
    __to.x[0] = (__value & __mask) * (~0u / __mask);                                                        \
  }
#define __WL_FACTORS(...) __WL_PACKED(matrix_a, row_major, __VA_ARGS__) __WL_PACKED(matrix_b, col_major, __VA_ARGS__)
#define __WL_OPERANDS(name, depth)                                                                          \
  fragment<accumulator, 8, 8, depth, int> &__d, const __WL_FACTOR(matrix_a, row_major, name, depth) &__a,   \
      const __WL_FACTOR(matrix_b, col_major, name, depth) &__b, const fragment<accumulator, 8, 8, depth, int> &__c
#define __WL_PRODUCT(form)                                                   \
  asm volatile("mma.sync.aligned." form " {%0,%1}, {%2}, {%3}, {%4,%5};"     \
               : "=r"(__d.x[0]), "=r"(__d.x[1]) : "r"(__a.x[0]), "r"(__b.x[0]), "r"(__c.x[0]), "r"(__c.x[1]))
#define __WL_NIBBLES(name, Word)                                                             \
  __WL_FACTORS(name, 32, Word)                                                               \
  __WL_DEVICE void mma_sync(__WL_OPERANDS(name, 32), bool __saturates = false) {             \
    if (__saturates) __WL_PRODUCT("m8n8k32.row.col.satfinite.s32." #name "." #name ".s32");  \
    else __WL_PRODUCT("m8n8k32.row.col.s32." #name "." #name ".s32");                        \
  }
__WL_NIBBLES(s4, int)
__WL_NIBBLES(u4, unsigned)
__WL_FACTORS(b1, 128, unsigned)

__WL_DEVICE void bmma_sync(__WL_OPERANDS(b1, 128), experimental::bmmaBitOp __operation = experimental::bmmaBitOpXOR,
                           experimental::bmmaAccumulateOp = experimental::bmmaAccumulateOpPOPC) {
  if (__operation == experimental::bmmaBitOpXOR) __WL_PRODUCT("m8n8k128.row.col.s32.b1.b1.s32.xor.popc");
  else __WL_PRODUCT("m8n8k128.row.col.s32.b1.b1.s32.and.popc");
}
#undef __WL_NIBBLES
#undef __WL_PRODUCT
#undef __WL_OPERANDS
#undef __WL_FACTORS
#undef __WL_PACKED
#undef __WL_FACTOR
} // namespace wmma
} // namespace nvcuda
