// Payne and Hanek's reduction of a huge double modulo pi / 2.
//
// Only a window of the bits of 2 / pi matters: earlier ones add whole turns, later ones too little.

// 2 / pi in binary, after one word of zeros.
static const ureal TWO_OVER_PI_BITS[] = {
    0x0000000000000000, 0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041,
    0xfe5163abdebbc561, 0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e,
    0xe88235f52ebb4484, 0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b,
    0x1ff897ffde05980f, 0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d,
    0x7527bac7ebe5f17b, 0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b6bab,
};

HELPER unsigned __int128 two_over_pi_word(unsigned first_bit) {
  const ureal *words = TWO_OVER_PI_BITS + first_bit / 64;
  return words[0] << first_bit % 64 | words[1] >> 1 >> (63 - first_bit % 64);
}

// For |x| >= 1.
RARE_HELPER Angle reduce_huge_angle(real x) {
  ureal bits = to_bits(fabs(x)), mantissa = (bits & MANTISSA_MASK) + (MANTISSA_MASK + 1);
  unsigned first = (unsigned)(bits >> MANTISSA_BITS) - (BIAS + MANTISSA_BITS) + 62;
  // |x| in turns, as a fraction of 128 bits. The top two are the quadrant.
  unsigned __int128 turns = (mantissa * two_over_pi_word(first) << 64) +
                            mantissa * two_over_pi_word(first + 64) +
                            (mantissa * two_over_pi_word(first + 128) >> 64);
  ureal high = (ureal)(turns >> 64), low = (ureal)turns, quadrant = ((high >> 61) + 1) >> 1;

  // The signed rest in half turns, from three pieces of 42 bits that each convert exactly.
  real top = R((long long)(high << 2) >> 22) * 0x1p-43;
  real middle = R((long long)(high << 44 >> 22 | low >> 42)) * 0x1p-85;
  Pair rest = ordered_sum(top, middle);
  rest = ordered_sum(rest.hi, fma(R((long long)(low << 22 >> 22)), 0x1p-127, rest.lo));

  real sign = is_infinite(x) ? NAN : copysign(1, x);
  Pair r = product(rest, PI);
  r = ordered_sum(r.hi * sign, r.lo * sign);
  return (Angle){r, x < 0 ? -quadrant : quadrant};
}
