// Arguments for maths functions, and the error of a result.
#pragma once
#include <cstring>
#include <limits>
#include <random>
#include <vector>

#include "maths_references.h"

template <class T> struct Limits : std::numeric_limits<T> {};
template <class T> struct Sample { T x, y, result; };
struct Range {
  Range(double low = 0, double high = 0) : low(low), high(high) {}
  double low, high;
};

template <class T> std::vector<T> special_values() {
  std::vector<T> values;
  for (T v : {T(0), Limits<T>::denorm_min(), Limits<T>::min(), Limits<T>::epsilon(), T(0.25), T(0.5),
              T(1) - Limits<T>::epsilon() / 2, T(1), T(1) + Limits<T>::epsilon(), T(1.5), T(2), T(2.5),
              T(3), T(8), T(M_PI / 2), T(M_PI), 1 / Limits<T>::epsilon() + 1, Limits<T>::max(),
              // The double that is closest to a multiple of pi / 2, and the float.
              T(0x16ac5b262ca1ffp+797), T(0x1.f37c8ap+95),
              Limits<T>::infinity(), Limits<T>::quiet_NaN()})
    values.insert(values.end(), {v, -v});
  return values;
}

// Often even over the range. Otherwise of any magnitude, or where errors tend to grow: at or near
// an integer, near zero, or near a multiple of pi / 2.
template <class T> T draw(std::mt19937_64 &random, Range range) {
  auto unit = [&] { return std::ldexp(Real(random()), -64); };
  Real even = range.low + (range.high - range.low) * unit();
  Real nearby = std::ldexp(2 * unit() - 1, -int(random() % Limits<T>::digits));
  unsigned long long bits = random();
  T any;
  std::memcpy(&any, &bits, sizeof any);
  switch (random() % 10) {
    case 0: case 1: return any;
    case 2: return T(std::rint(even) + nearby);
    case 3: return T(nearby * even);
    case 4: return T(std::rint(even));
    case 5: return T(std::rint(1 / nearby) * M_PIl / 2);
    default: return T(even);
  }
}

template <class T> std::vector<Sample<T>> make_samples(Range x_range, Range y_range, size_t count) {
  std::vector<Sample<T>> samples;
  for (T x : special_values<T>())
    for (T y : y_range.low == y_range.high ? std::vector<T>{0} : special_values<T>())
      samples.push_back({x, y, 0});
  std::mt19937_64 random(1);
  while (samples.size() < count) samples.push_back({draw<T>(random, x_range), draw<T>(random, y_range), 0});
  return samples;
}

template <class T> double error_in_ulps(T got, Real want, bool exact) {
  Real value = got;
  if (std::isnan(want) || std::isnan(value)) return std::isnan(want) == std::isnan(value) ? 0 : INFINITY;
  if (want == 0 && got == 0) return std::signbit(want) == std::signbit(value) ? 0 : INFINITY;
  if (got == T(want) && (exact || std::isinf(value))) return 0;
  if (want == 0) return INFINITY;
  int exponent = std::max(std::ilogb(want) + 1, Limits<T>::min_exponent);
  if (std::isinf(value)) value = std::ldexp(Real(got > 0 ? 1 : -1), Limits<T>::max_exponent);
  return std::isinf(want) ? INFINITY : std::ldexp(std::fabs(value - want), Limits<T>::digits - exponent);
}
