// Warp matrix functions. A fragment is a row or a column of the tiles that PTX's `mma` instruction multiplies.
#ifndef __CUDA_MMA_H__
#define __CUDA_MMA_H__

#include "cuda_bf16.h"

#if defined(__cplusplus) && defined(__CUDA__)
namespace nvcuda {
namespace wmma {
struct matrix_a;
struct matrix_b;
struct accumulator;
struct row_major;
struct col_major;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}

namespace __detail {
template <class _T> struct __stored { typedef _T __type; };
template <> struct __stored<precision::tf32> { typedef float __type; };
template <class _A, class _B> struct __same { static constexpr bool __value = false; };
template <class _A> struct __same<_A, _A> { static constexpr bool __value = true; };

struct __place { unsigned __row, __column; };

// How a matrix is spread over a warp. Each quad of lanes has a row, or a column of B, and each lane a run of it.
template <class _Use, int _M, int _N, int _K, class _T> struct __spread {
  static constexpr bool __is_a = __same<_Use, matrix_a>::__value, __is_b = __same<_Use, matrix_b>::__value;
  static constexpr int __run = !__is_a && !__is_b ? 2 : sizeof(_T) < 4 ? 4 / sizeof(_T) : 1;
  // The bands of 8 rows in a tile.
  static constexpr int __bands = __is_b || _M == 8 ? 1 : 2;
  static constexpr int __per_tile = __bands * (__is_a || __is_b ? _K / 4 : 2);
  static constexpr int __count = (__is_a ? _M * _K : __is_b ? _K * _N : _M * _N) / warpSize;

  __WL_DEVICE __place __of(int __element) {
    const unsigned __lane = __nvvm_read_ptx_sreg_laneid(), __tile = __element / __per_tile;
    const unsigned __register = __element % __per_tile / __run, __across = __register % __bands * 8 + __lane / 4;
    const unsigned __along = (__register / __bands * 4 + __lane % 4) * __run + __element % __run;
    if (__is_a) return {__tile * 16 + __across, __along};
    if (__is_b) return {__along, __tile * 8 + __across};
    return {__tile / (_N / 8) * 16 + __across, __tile % (_N / 8) * 8 + __along};
  }

  __WL_DEVICE size_t __offset(int __element, unsigned __stride, bool __by_rows) {
    const __place __at = __of(__element % __count);
    return __by_rows ? size_t(__at.__row) * __stride + __at.__column : size_t(__at.__column) * __stride + __at.__row;
  }
};

// `__sum += __a * __b` for one tile. The arguments are the registers of the instruction.
#define __WL_SUM4(reg) "+" reg(__sum[0]), "+" reg(__sum[1]), "+" reg(__sum[2]), "+" reg(__sum[3])
#define __WL_FACTORS "r"(__a[0]), "r"(__a[1]), "r"(__a[2]), "r"(__a[3]), "r"(__b[0]), "r"(__b[1])
#define __WL_FLOAT_TILE(T, shape, type)                                                                 \
  __WL_DEVICE void __tile(const T *, float *__sum, const unsigned *__a, const unsigned *__b, bool) {    \
    asm volatile("mma.sync.aligned." shape ".row.col.f32." type "." type ".f32 "                        \
                 "{%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};" : __WL_SUM4("f") : __WL_FACTORS); \
  }
#define __WL_BYTES(options, type)                                                                       \
  asm volatile("mma.sync.aligned.m16n8k16.row.col" options ".s32." type "." type ".s32 "                \
               "{%0,%1,%2,%3}, {%4,%5}, {%6}, {%0,%1,%2,%3};" : __WL_SUM4("r") : "r"(__a[0]), "r"(__a[1]), "r"(__b[0]))
#define __WL_BYTE_TILE(T, type)                                                                         \
  __WL_DEVICE void __tile(const T *, int *__sum, const unsigned *__a, const unsigned *__b, bool __saturates) { \
    if (__saturates) __WL_BYTES(".satfinite", type);                                                    \
    else __WL_BYTES("", type);                                                                          \
  }
__WL_FLOAT_TILE(__half, "m16n8k16", "f16")
__WL_FLOAT_TILE(__nv_bfloat16, "m16n8k16", "bf16")
__WL_FLOAT_TILE(precision::tf32, "m16n8k8", "tf32")
__WL_BYTE_TILE(signed char, "s8")
__WL_BYTE_TILE(unsigned char, "u8")
#undef __WL_BYTE_TILE
#undef __WL_BYTES
#undef __WL_FLOAT_TILE
#undef __WL_FACTORS
#undef __WL_SUM4

// Sums of halves are formed as floats.
template <class _T> __WL_DEVICE _T __widened(_T __value) { return __value; }
__WL_DEVICE float __widened(__half __value) { return __half2float(__value); }
template <class _T, class _From> __WL_DEVICE void __assign(_T &__to, _From __from) { __to = __from; }
template <class _From> __WL_DEVICE void __assign(__half &__to, _From __from) { __to = __float2half(__widened(__from)); }

template <class _T> __WL_DEVICE unsigned __register(const _T *__elements) {
  unsigned __bits;
  __builtin_memcpy(&__bits, (const void *)__elements, sizeof __bits);
  return __bits;
}
} // namespace __detail

template <class _Use, int _M, int _N, int _K, class _T, class _Layout = void> struct fragment {
  typedef _T element_type;
  typedef typename __detail::__stored<_T>::__type storage_element_type;
  typedef __detail::__spread<_Use, _M, _N, _K, storage_element_type> __spread;
  static_assert((_K == 16 && _M * _N == 256 && _M >= 8 && _N >= 8) || (_M == 16 && _N == 16 && _K == 8) ||
                    (_M == 8 && _N == 8 && (_K == 4 || _K == 32 || _K == 128)), "no fragment has this shape");

  // As on a GPU, a factor of halves repeats its elements up to 16.
  static constexpr bool __repeats = __detail::__same<_T, __half>::__value && (__spread::__is_a || __spread::__is_b);
  enum { num_elements = __repeats ? 16 : __spread::__count, num_storage_elements = num_elements };
  __align__(4) __align__(sizeof(storage_element_type)) storage_element_type x[num_elements];
};

#define __WL_SHAPE int _M, int _N, int _K
#define __WL_EACH(index, count) _Pragma("unroll") for (int index = 0; index < (count); index++)

template <class _Use, __WL_SHAPE, class _T, class _Layout, class _Value>
__WL_DEVICE void fill_fragment(fragment<_Use, _M, _N, _K, _T, _Layout> &__to, const _Value &__value) {
  __WL_EACH(__i, int(sizeof __to.x / sizeof *__to.x)) __detail::__assign(__to.x[__i], __value);
}

// A lane reads what other lanes have written, so each of these is a meeting of the warp.
template <class _Use, __WL_SHAPE, class _T, class _Layout>
__WL_DEVICE void load_matrix_sync(fragment<_Use, _M, _N, _K, _T, _Layout> &__to, const typename __detail::__stored<_T>::__type *__from,
                                  unsigned __stride,
                                  layout_t __layout = __detail::__same<_Layout, col_major>::__value ? mem_col_major : mem_row_major) {
  typedef typename fragment<_Use, _M, _N, _K, _T, _Layout>::__spread __spread;
  __syncwarp();
  __WL_EACH(__i, int(sizeof __to.x / sizeof *__to.x)) __to.x[__i] = __from[__spread::__offset(__i, __stride, __layout == mem_row_major)];
  __syncwarp();
}

template <__WL_SHAPE, class _T>
__WL_DEVICE void store_matrix_sync(_T *__to, const fragment<accumulator, _M, _N, _K, _T> &__from, unsigned __stride, layout_t __layout) {
  typedef typename fragment<accumulator, _M, _N, _K, _T>::__spread __spread;
  __syncwarp();
  __WL_EACH(__i, __spread::__count) __to[__spread::__offset(__i, __stride, __layout == mem_row_major)] = __from.x[__i];
  __syncwarp();
}

template <__WL_SHAPE, class _D, class _T, class _LayoutA, class _LayoutB, class _C>
__WL_DEVICE void mma_sync(fragment<accumulator, _M, _N, _K, _D> &__d, const fragment<matrix_a, _M, _N, _K, _T, _LayoutA> &__a,
                          const fragment<matrix_b, _M, _N, _K, _T, _LayoutB> &__b, const fragment<accumulator, _M, _N, _K, _C> &__c,
                          bool __saturates = false) {
  // A matrix of 8 rows is the upper half of a tile.
  constexpr int __bands = _M == 8 ? 1 : 2, __run = 4 / sizeof __a.x[0], __runs = _K / 4 / __run;
  __WL_EACH(__tile, _M * _N / warpSize / (2 * __bands)) {
    unsigned __left[4] = {}, __right[2] = {};
    decltype(__detail::__widened(__c.x[0])) __sum[4] = {};
    __WL_EACH(__r, __runs) {
      __right[__r] = __detail::__register(__b.x + (__tile % (_N / 8) * __runs + __r) * __run);
      __WL_EACH(__band, __bands)
        __left[2 * __r + __band] = __detail::__register(__a.x + ((__tile / (_N / 8) * __runs + __r) * __bands + __band) * __run);
    }
    __WL_EACH(__i, 2 * __bands) __sum[__i] = __detail::__widened(__c.x[__tile * 2 * __bands + __i]);
    __detail::__tile((const _T *)nullptr, __sum, __left, __right, __saturates);
    __WL_EACH(__i, 2 * __bands) __detail::__assign(__d.x[__tile * 2 * __bands + __i], __sum[__i]);
  }
}

template <class _LayoutA, class _LayoutB>
__WL_DEVICE void mma_sync(fragment<accumulator, 8, 8, 4, double> &__d, const fragment<matrix_a, 8, 8, 4, double, _LayoutA> &__a,
                          const fragment<matrix_b, 8, 8, 4, double, _LayoutB> &__b, const fragment<accumulator, 8, 8, 4, double> &__c,
                          bool = false) {
  asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0,%1}, {%2}, {%3}, {%4,%5};"
               : "=d"(__d.x[0]), "=d"(__d.x[1]) : "d"(__a.x[0]), "d"(__b.x[0]), "d"(__c.x[0]), "d"(__c.x[1]));
}

#undef __WL_EACH
#undef __WL_SHAPE

__WL_DEVICE float __float_to_tf32(float __value) {
  unsigned __bits;
  asm("cvt.rna.tf32.f32 %0, %1;" : "=r"(__bits) : "f"(__value));
  return __builtin_bit_cast(float, __bits);
}
} // namespace wmma
} // namespace nvcuda

#include "mma_sub_byte.h"
#endif

#endif
