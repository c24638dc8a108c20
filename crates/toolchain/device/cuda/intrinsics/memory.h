// Address spaces, and loads and stores with cache hints.
#pragma once

#define __WL_SPACE(Name, name, builtin, number)                                                    \
  __WL_DEVICE unsigned __is##Name(const void *__p) { return __nvvm_isspacep_##builtin(__p); }      \
  __WL_DEVICE size_t __cvta_generic_to_##name(const void *__p) {                                   \
    return (size_t)(const void __attribute__((address_space(number))) *)__p;                       \
  }                                                                                                \
  __WL_DEVICE void *__cvta_##name##_to_generic(size_t __address) {                                 \
    return (void *)(void __attribute__((address_space(number))) *)__address;                       \
  }
__WL_SPACE(Global, global, global, 1)
__WL_SPACE(Shared, shared, shared, 3)
__WL_SPACE(Constant, constant, const, 4)
__WL_SPACE(Local, local, local, 5)
#undef __WL_SPACE

namespace __warploom {
// The type that moves an object of this size in one access, and its read-only load.
template <size_t> struct __word;
#define __WL_WORD(bytes, T, suffix)                                                              \
  template <> struct __word<bytes> {                                                             \
    typedef T __type;                                                                            \
    __WL_DEVICE __type __read_only(const void *__p) { return __nvvm_ldg_##suffix((const __type *)__p); } \
  };
typedef int __four_ints __attribute__((ext_vector_type(4)));
__WL_WORD(1, char, c)
__WL_WORD(2, short, s)
__WL_WORD(4, int, i)
__WL_WORD(8, long long, ll)
__WL_WORD(16, __four_ints, i4)
#undef __WL_WORD

template <class _T> using __word_of = typename __word<sizeof(_T)>::__type;
// Keeps an argument out of template deduction, so that it converts as for a plain function.
template <class _T> struct __exactly { typedef _T __type; };
} // namespace __warploom

// Plain overloads, since programs add a template of their own for other types.
#define __WL_LDG(T) \
  __WL_DEVICE T __ldg(const T *__p) { return __builtin_bit_cast(T, __warploom::__word<sizeof(T)>::__read_only(__p)); }
#define __WL_LDG_FAMILY(name, T) __WL_LDG(T) __WL_LDG(name##2)
__WL_VECTOR_FAMILIES(__WL_LDG_FAMILY)
__WL_LDG(char) __WL_LDG(char4) __WL_LDG(uchar4) __WL_LDG(short4) __WL_LDG(ushort4)
__WL_LDG(int4) __WL_LDG(uint4) __WL_LDG(float4)
#undef __WL_LDG_FAMILY
#undef __WL_LDG

// A hint that bypasses a GPU's first cache lets blocks talk to each other, so its access is volatile.
// The other hints change no result.
#define __WL_LOAD(name, qualifier)                                                           \
  template <class _T> __WL_DEVICE _T name(const _T *__p) {                                   \
    __warploom::__word_of<_T> __bits = *(const qualifier __warploom::__word_of<_T> *)__p;    \
    return __builtin_bit_cast(_T, __bits);                                                   \
  }
#define __WL_STORE(name, qualifier)                                                                \
  template <class _T> __WL_DEVICE void name(_T *__p, typename __warploom::__exactly<_T>::__type __value) { \
    *(qualifier __warploom::__word_of<_T> *)__p = __builtin_bit_cast(__warploom::__word_of<_T>, __value);  \
  }
__WL_LOAD(__ldca, ) __WL_LOAD(__ldcs, ) __WL_LOAD(__ldlu, ) __WL_LOAD(__ldcg, volatile) __WL_LOAD(__ldcv, volatile)
__WL_STORE(__stwb, ) __WL_STORE(__stcs, ) __WL_STORE(__stcg, volatile) __WL_STORE(__stwt, volatile)
#undef __WL_STORE
#undef __WL_LOAD
