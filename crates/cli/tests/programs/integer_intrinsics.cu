// The integer and packed intrinsics, at their edges.
#include "expect.h"

__global__ void scalars() {
  const int zero = opaque(0), minusOne = opaque(-1), least = opaque(INT_MIN);
  EXPECT(__clz(zero) == 32 && __clzll(zero) == 64 && __clz(minusOne) == 0);
  EXPECT(__ffs(zero) == 0 && __ffs(least) == 32 && __ffsll(least * 4ll) == 34);
  EXPECT(__popc(minusOne) == 32 && __brev(least) == 1 && __brevll(zero + 1) == 1ull << 63);
  EXPECT(__byte_perm(opaque(0x83828180), 0x07060504, 0x8f41) == 0x80070481);
  EXPECT(__funnelshift_l(least, 1, 33) == 3 && __funnelshift_rc(least, 5, 33) == 5);
  EXPECT(__mul24(opaque(0x1ffffff), 3) == -3 && __umul24(opaque(0x1000002), 3) == 6);
  EXPECT(__mulhi(least, 2) == -1 && __umulhi(least, 2) == 1 && __umul64hi(minusOne, 2) == 1);
  EXPECT(__hadd(least, least) == INT_MIN && __hadd(minusOne, 0) == -1 && __rhadd(minusOne, 0) == 0);
  EXPECT(__uhadd(minusOne, 2) == 0x80000000 && __urhadd(minusOne, 2) == 0x80000001);
  EXPECT(__sad(minusOne, 1, 10) == 12 && __usad(minusOne, 1, 0) == 0xfffffffe);
  EXPECT(__dp4a(minusOne, 0x01020304, 100) == 90 && __dp4a(make_uchar4(255, 0, 0, 1), make_uchar4(2, 9, 9, 3), 0u) == 513);
  EXPECT(__dp2a_lo(opaque(0x0002ffff), 0x09090305, 0) == 1 && __dp2a_hi(opaque(0x00020001u), 0x03050909u, 0u) == 11);
}

__global__ void packed() {
  const unsigned a = opaque(0x807fff01), b = opaque(0x80010102);
  EXPECT(__vadd4(a, b) == 0x00800003 && __vaddss4(a, b) == 0x807f0003 && __vaddus4(a, b) == 0xff80ff03);
  EXPECT(__vsub2(a, b) == 0x007efdff && __vsubus4(a, b) == 0x007efe00 && __vsubss2(a, 0x7fff7fff) == 0x80008000);
  EXPECT(__vabs4(a) == 0x807f0101 && __vabsss4(a) == 0x7f7f0101);
  EXPECT(__vneg4(a) == 0x808101ff && __vnegss4(a) == 0x7f8101ff);
  EXPECT(__vavgu4(a, b) == 0x80408002 && __vhaddu4(a, b) == 0x80408001 && __vavgs4(a, 0) == 0xc040ff01);
  EXPECT(__vmins4(a, b) == 0x8001ff01 && __vmaxu4(a, b) == 0x807fff02);
  EXPECT(__vabsdiffs4(a, b) == 0x007e0201 && __vsads4(a, b) == 129 && __vsadu4(a, b) == 381);
  EXPECT(__vcmpeq4(a, b) == 0xff000000 && __vsetne4(a, b) == 0x00010101);
  EXPECT(__vcmpgts4(a, b) == 0x00ff0000 && __vcmpgtu4(a, b) == 0x00ffff00 && __vsetles2(a, b) == 0x00000001);
  bool high, low;
  EXPECT(__vimax3_s32(a, -5, -9) == -5 && __vimin3_u32(a, b, 7) == 7 && __vimin_s32_relu(a, 3) == 0);
  EXPECT(__viaddmax_s16x2(a, 0x00010001, b) == 0x80800102 && __viaddmin_s16x2_relu(b, 1, 0x00050200) == 0x00000103);
  EXPECT(__vibmax_s16x2(a, b, &high, &low) == 0x807f0102 && high && !low && __vibmin_u32(a, a, &low) == a && low);
}

int main() {
  scalars<<<1, 1>>>();
  packed<<<1, 1>>>();
  return finish();
}
