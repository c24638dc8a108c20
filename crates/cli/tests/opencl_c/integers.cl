#include "self_check.h"

// Every pair of 8-bit values, against arithmetic in a wider type.
#define EXHAUSTIVE(T, least, greatest)                                         \
  TEST_IN(every_##T, 128, 1, 1) {                                              \
    const int a = least + get_global_id(0) - get_global_offset(0);             \
    int right = 1;                                                             \
    for (int b = least; b <= greatest; b++) {                                  \
      const T x = a, y = b;                                                    \
      right &= abs_diff(x, y) == (a > b ? a - b : b - a);                      \
      right &= add_sat(x, y) == clamp(a + b, least, greatest);                 \
      right &= sub_sat(x, y) == clamp(a - b, least, greatest);                 \
      right &= hadd(x, y) == (a + b) >> 1 && rhadd(x, y) == (a + b + 1) >> 1;  \
      right &= mul_hi(x, y) == a * b >> 8;                                     \
      right &= mad_hi(x, y, x) == (T)((a * b >> 8) + a);                       \
      right &= mad_sat(x, y, y) == clamp(a * b + b, least, greatest);          \
      right &= rotate(x, y) == (T)((uchar)a * 0x101 << (b & 7) >> 8);          \
      right &= upsample(x, (uchar)y) == a * 256 + (uchar)b;                    \
    }                                                                          \
    CHECK(right);                                                              \
    CHECK(abs((T)a) == (a < 0 ? -a : a));                                      \
    CHECK(clz((T)a) == clz((uint)(uchar)a) - 24 && ctz((T)a) == ctz(a | 256)); \
    CHECK(popcount((T)a) == popcount(a & 255));                                \
  }
EXHAUSTIVE(char, -128, 127)
EXHAUSTIVE(uchar, 0, 255)

TEST(limits_of_wide_types) {
  const long least = HIDE(LONG_MIN), greatest = HIDE(LONG_MAX);
  const ulong ones = HIDE(ULONG_MAX);
  CHECK(abs(least) == 1ul << 63 && abs_diff(least, greatest) == ULONG_MAX);
  CHECK(add_sat(least, least) == LONG_MIN && sub_sat(greatest, least) == LONG_MAX && add_sat(ones, 1ul) == ULONG_MAX);
  CHECK(hadd(ones, ones) == ULONG_MAX && rhadd(least, greatest) == 0 && hadd(least, greatest) == -1);
  CHECK(mul_hi(ones, ones) == ULONG_MAX - 1 && mul_hi(least, greatest) == -(1l << 62));
  CHECK(mad_sat(least, -1l, -1l) == LONG_MAX && mad_sat(least, -1l, -2l) == LONG_MAX - 1);
  CHECK(mad_sat(least, greatest, greatest) == LONG_MIN && mad_sat(ones, 1ul, 1ul) == ULONG_MAX);
  CHECK(clz(HIDE(0ul)) == 64 && ctz(HIDE(0)) == 32 && ctz(least) == 63 && popcount(ones) == 64);
  CHECK(rotate(least, HIDE(65l)) == 1 && rotate(HIDE(1u), HIDE(-1u)) == 1u << 31);
  CHECK(upsample(HIDE(-1), HIDE(2u)) == -0xfffffffel && mad24(HIDE(-3), HIDE(1 << 22), 5) == 5 - (3 << 22));
}

TEST(vectors) {
  CHECK_ALL(abs(HIDE((short3)(-1, 2, SHRT_MIN))) == (ushort3)(1, 2, 32768));
  CHECK_ALL(clamp(HIDE((char4)(-9, 0, 5, 100)), (char)-1, (char)7) == (char4)(-1, 0, 5, 7));
  CHECK_ALL(max(HIDE((uint2)(1, UINT_MAX)), 4u) == (uint2)(4, UINT_MAX));
  CHECK_ALL(add_sat(HIDE((uchar16)((uchar8)250, (uchar8)1)), (uchar16)10) == (uchar16)((uchar8)255, (uchar8)11));
}

TEST(bit_fields) {
  CHECK(bitfield_extract_signed(HIDE(0xabcdu), 8, 8) == -0x55 && bitfield_extract_unsigned(HIDE(-1l), 4, 60) == -1ul >> 4);
  CHECK_ALL(bitfield_extract_signed(HIDE((uchar2)(0x60, 0x20)), 5, 2) == (char2)(-1, 1));
  CHECK(bitfield_extract_signed(HIDE(-1), 32, HIDE(0)) == 0 && bitfield_insert(HIDE(5), -1, 32, HIDE(0)) == 5);
  CHECK_ALL(bitfield_insert(HIDE((short2)(-1, 0)), (short2)0x1a5, 4, 8) == (short2)((short)0xfa5f, 0x0a50));
  CHECK(bitfield_insert(HIDE(1ul), 6ul, 0, HIDE(64)) == 6 && bit_reverse(HIDE((uchar)0x13)) == 0xc8);
}

TEST(dot_products) {
  CHECK(dot(HIDE((uchar4)255), (uchar4)255) == 260100 && dot(HIDE((char4)(-128, 2, 0, 1)), (uchar4)255) == -31875);
  CHECK(dot_4x8packed_us_int(HIDE(0xff02u), 0xfe03) == -504 && dot_acc_sat(HIDE((char4)-9), (char4)9, INT_MIN) == INT_MIN);
  CHECK(dot_acc_sat_4x8packed_uu_uint(HIDE(2u), 3, UINT_MAX - 7) == UINT_MAX - 1);
}

TEST(division_by_zero_goes_on) {
  memory[0] = HIDE(7) / HIDE(0) + HIDE(INT_MIN) % HIDE(-1) + HIDE(LONG_MIN) / HIDE(-1l) + HIDE(1ul) % HIDE(0ul);
  CHECK(HIDE(7) / HIDE(-2) == -3);
}
