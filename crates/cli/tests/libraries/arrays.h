// Matrices for cuBLAS in managed memory, each beside the values that it must have in the end.
// They hold small integers, so that every order of addition gives the same result.
#pragma once

#include <cublas_v2.h>

#include <complex>
#include <cstring>
#include <functional>
#include <random>
#include <vector>

#include "../programs/expect.h"

typedef std::complex<double> Wide;

static std::mt19937 seeded(2024);
inline int pick(int least, int most) { return least + seeded() % (most - least + 1); }

template <class T> constexpr bool is_complex = std::is_same<T, float2>() || std::is_same<T, double2>();

template <class T> T narrow(Wide value) {
  if constexpr (is_complex<T>) return {decltype(T::x)(value.real()), decltype(T::x)(value.imag())};
  else return T(value.real());
}
template <class T> Wide widen(T value) {
  if constexpr (is_complex<T>) return {value.x, value.y};
  else return double(value);
}
template <class T> Wide any() { return widen(narrow<T>({double(pick(-2, 2)), double(pick(-2, 2))})); }

// A matrix as mathematics has it.
struct Dense {
  int rows, columns;
  std::vector<Wide> values;

  Dense(int rows, int columns, std::function<Wide(int, int)> at) : rows(rows), columns(columns) {
    for (int j = 0; j < columns; j++)
      for (int i = 0; i < rows; i++) values.push_back(at(i, j));
  }
  Wide operator()(int i, int j) const { return values[i + j * rows]; }
  Dense operator[](cublasOperation_t op) const {
    if (op == CUBLAS_OP_N) return *this;
    return {columns, rows, [&](int i, int j) { return op == CUBLAS_OP_C ? conj((*this)(j, i)) : (*this)(j, i); }};
  }
  Dense operator*(const Dense &b) const {
    return {rows, b.columns, [&](int i, int j) {
              Wide sum;
              for (int k = 0; k < columns; k++) sum += values[i + k * rows] * b.values[k + j * b.rows];
              return sum;
            }};
  }
  Dense operator*(Wide factor) const { return {rows, columns, [&](int i, int j) { return (*this)(i, j) * factor; }}; }
  Dense operator+(const Dense &b) const { return {rows, columns, [&](int i, int j) { return (*this)(i, j) + b(i, j); }}; }
};

enum Form { GENERAL, UNIT, SYMMETRIC, HERMITIAN };

template <class T> struct Array {
  int rows, columns, step;
  // Where an element is stored, or -1.
  std::function<int(int, int)> place;
  Form form = GENERAL;
  T *data;
  std::vector<Wide> expected;

  Array(int rows, int columns, int step, int size, decltype(place) place)
      : rows(rows), columns(columns), step(step), place(place), data(managed<T>(size + 1)) {
    for (int i = 0; i <= size; i++) expected.push_back(any<T>()), data[i] = narrow<T>(expected[i]);
  }
  Array(const Array &) = delete;
  ~Array() { cudaFree(data); }

  // With `op`, the sizes are those after the operation.
  static Array matrix(int rows, int columns, cublasOperation_t op = CUBLAS_OP_N) {
    if (op != CUBLAS_OP_N) std::swap(rows, columns);
    int ld = std::max(1, rows + pick(0, 2));
    return {rows, columns, ld, ld * columns, [=](int i, int j) { return i + j * ld; }};
  }
  static Array dense(int rows, int columns) {
    return {rows, columns, rows, rows * columns, [=](int i, int j) { return i + j * rows; }};
  }
  static Array vector(int n, int inc = pick(0, 2) ? pick(1, 3) : pick(-3, -1)) {
    return {n, 1, inc, n * abs(inc), [=](int i, int) { return (inc > 0 ? i : i + 1 - n) * inc; }};
  }
  static Array band(int rows, int columns, int below, int above) {
    int ld = below + above + pick(1, 2);
    auto place = [=](int i, int j) { return i - j > below || j - i > above ? -1 : above + i - j + j * ld; };
    return {rows, columns, ld, ld * columns, place};
  }
  static Array packed(int n, cublasFillMode_t uplo) {
    auto place = [=](int i, int j) { return i + (uplo ? j * (j + 1) : j * (2 * n - j - 1)) / 2; };
    return {n, n, 0, n * (n + 1) / 2, place};
  }
  void keep_triangle(cublasFillMode_t uplo, Form new_form) {
    form = new_form;
    place = [uplo, whole = place](int i, int j) { return (uplo ? i > j : i < j) ? -1 : whole(i, j); };
  }

  Dense operator*() const {
    return {rows, columns, [&](int i, int j) -> Wide {
              int at = place(i, j), mirror = form >= SYMMETRIC ? place(j, i) : -1;
              if (i == j && form == UNIT) return 1;
              if (i == j && form == HERMITIAN) return expected[at].real();
              if (at >= 0) return expected[at];
              return mirror < 0 ? 0 : form == HERMITIAN ? conj(expected[mirror]) : expected[mirror];
            }};
  }
  void expect(const Dense &values) {
    for (int j = 0; j < columns; j++)
      for (int i = 0; i < rows; i++)
        if (place(i, j) >= 0) expected[place(i, j)] = i == j && form == HERMITIAN ? values(i, j).real() : values(i, j);
  }
  void assign(const Dense &values) {
    expect(values);
    for (size_t i = 0; i < expected.size(); i++) data[i] = narrow<T>(expected[i]);
  }
  // Also sees that nothing between or after the elements has changed.
  bool becomes(const Dense &values, double tolerance = 0) {
    expect(values);
    bool is_right = cudaDeviceSynchronize() == cudaSuccess;
    for (size_t i = 0; i < expected.size(); i++)
      is_right &= abs(widen(data[i]) - widen(narrow<T>(expected[i]))) <= tolerance * (1 + abs(expected[i]));
    return is_right;
  }
};

// The two arguments that pass an array.
#define ARRAY(a) (a).data, (a).step
