// One number, and a pair. The default constructors do nothing, so that both can be `__shared__`.

#define __WL_MEMBER __host__ __device__ __attribute__((always_inline))

struct __align__(2) __WL_ONE {
  __WL_ONE() = default;
  __WL_MEMBER constexpr __WL_ONE(const __WL_ONE_RAW &__raw) : __x(__raw.x) {}
  __WL_MEMBER operator __WL_ONE_RAW() const { return {__x}; }
  __WL_MEMBER operator __WL_ONE_RAW() const volatile { return {__x}; }
  __WL_MEMBER __WL_ONE &operator=(const __WL_ONE_RAW &__raw) { return __x = __raw.x, *this; }
  __WL_MEMBER void operator=(const __WL_ONE_RAW &__raw) volatile { __x = __raw.x; }
#ifdef __WL_CONVERSIONS
#define __WL_FROM(T) \
  __WL_MEMBER __WL_ONE(T __value) : __x(__warploom::__narrow<__WL_FRACTION_BITS>(__warploom::__to_odd(__value))) {}
  __WL_FROM(float) __WL_FROM(double) __WL_FROM(int) __WL_FROM(unsigned) __WL_FROM(long) __WL_FROM(unsigned long)
  __WL_FROM(long long) __WL_FROM(unsigned long long)
#undef __WL_FROM
  __WL_MEMBER operator float() const { return __warploom::__widen<__WL_FRACTION_BITS>(__x); }
#endif

protected:
  unsigned short __x;
};

struct __align__(4) __WL_TWO {
  __WL_ONE x, y;

  __WL_TWO() = default;
  __WL_MEMBER constexpr __WL_TWO(const __WL_ONE &__low, const __WL_ONE &__high) : x(__low), y(__high) {}
  __WL_MEMBER constexpr __WL_TWO(const __WL_TWO_RAW &__raw) : x(__WL_ONE_RAW{__raw.x}), y(__WL_ONE_RAW{__raw.y}) {}
  __WL_MEMBER operator __WL_TWO_RAW() const { return __warploom::__same_bits<__WL_TWO_RAW>(*this); }
};

#undef __WL_MEMBER

namespace __warploom {
__WL_HOST_DEVICE unsigned short __bits_of(__WL_ONE __value) { return __same_bits<unsigned short>(__value); }
__WL_HOST_DEVICE unsigned __bits_of(__WL_TWO __value) { return __same_bits<unsigned>(__value); }
__WL_HOST_DEVICE float __wide(__WL_ONE __value) { return __widen<__WL_FRACTION_BITS>(__bits_of(__value)); }
} // namespace __warploom
