// Compares the routines of levels 1 to 3 with their definitions, on random sizes, strides and modes.
#include "arrays.h"

cublasHandle_t handle;

template <class T, class S, class D, class C, class Z> auto of_type(S s, D d, C c, Z z) {
  if constexpr (std::is_same<T, float>()) return s;
  else if constexpr (std::is_same<T, double>()) return d;
  else if constexpr (std::is_same<T, float2>()) return c;
  else return z;
}
#define CALL4(s, d, c, z, ...) EXPECT(!of_type<T>(cublas##s, cublas##d, cublas##c, cublas##z)(handle, __VA_ARGS__))
#define CALL2(real, complex, ...) CALL4(S##real, D##real, C##complex, Z##complex, __VA_ARGS__)
#define CALL(name, ...) CALL2(name, name, __VA_ARGS__)

template <class T> struct Trial {
  typedef Array<T> A;
  typedef decltype(of_type<T>(0.f, 0., 0.f, 0.)) Real;

  int most, m = pick(0, most), n = pick(0, most), k = pick(0, most), width = pick(0, 3);
  Wide alpha = any<T>(), beta = any<T>();
  T a_ = narrow<T>(alpha), b_ = narrow<T>(beta);
  Real real_a = alpha.real(), real_b = beta.real();
  cublasOperation_t op = cublasOperation_t(pick(0, 2)), op2 = cublasOperation_t(pick(0, 2));
  cublasFillMode_t uplo = cublasFillMode_t(pick(0, 1));
  cublasSideMode_t side = cublasSideMode_t(pick(0, 1));
  cublasDiagType_t diag = cublasDiagType_t(pick(0, 1));
  // Hermitian, for a complex type.
  Form mirrored = is_complex<T> ? HERMITIAN : SYMMETRIC;

  Dense sided(const Dense &square, const Dense &other) { return side ? other * square : square * other; }

  // Stored whole, as a band, or packed.
  A square(int storage) {
    if (storage == 1) return A::band(n, n, uplo ? 0 : width, uplo ? width : 0);
    return storage == 0 ? A::matrix(n, n) : A::packed(n, uplo);
  }

  // Substitution stays exact with a diagonal of 1 or -2.
  void make_triangular(A &a) {
    a.keep_triangle(uplo, GENERAL);
    Dense values = *a;
    a.assign({a.rows, a.rows, [&](int i, int j) { return i == j ? Wide(i % 2 ? 1 : -2) : values(i, j); }});
    a.form = diag ? UNIT : GENERAL;
  }

  void reductions() {
    A x = A::vector(n, pick(1, 3)), y = A::vector(n);
    T dot;
    Real sum, norm;
    int largest, least, first_largest = 0, first_least = 0;
    CALL2(dot, dotc, n, ARRAY(x), ARRAY(y), &dot);
    EXPECT(widen(dot) == ((*x)[CUBLAS_OP_C] * *y)(0, 0));
    CALL2(dot, dotu, n, ARRAY(y), ARRAY(x), &dot);
    EXPECT(widen(dot) == ((*y)[CUBLAS_OP_T] * *x)(0, 0));
    CALL4(Snrm2, Dnrm2, Scnrm2, Dznrm2, n, ARRAY(x), &norm);
    EXPECT(fabs(norm - sqrt(((*x)[CUBLAS_OP_C] * *x)(0, 0).real())) <= 1e-6 * norm);
    CALL4(Sasum, Dasum, Scasum, Dzasum, n, ARRAY(x), &sum);
    CALL4(Isamax, Idamax, Icamax, Izamax, n, ARRAY(x), &largest);
    CALL4(Isamin, Idamin, Icamin, Izamin, n, ARRAY(x), &least);
    auto size = [values = *x](int i) { return fabs(values(i, 0).real()) + fabs(values(i, 0).imag()); };
    for (int i = 0; i < n; i++) {
      sum -= size(i);
      if (size(i) > size(first_largest)) first_largest = i;
      if (size(i) < size(first_least)) first_least = i;
    }
    EXPECT(sum == 0 && largest == first_largest + !!n && least == first_least + !!n);
  }

  void vectors() {
    A x = A::vector(n), y = A::vector(n), z = A::vector(n, pick(1, 3));
    CALL(axpy, n, &a_, ARRAY(x), ARRAY(y));
    EXPECT(y.becomes(*x * alpha + *y));
    CALL(scal, n, &a_, ARRAY(z));
    CALL4(Sscal, Dscal, Csscal, Zdscal, n, &real_b, ARRAY(z));
    EXPECT(z.becomes(*z * alpha * real_b));
    Dense old_x = *x, old_y = *y;
    CALL(swap, n, ARRAY(x), ARRAY(y));
    EXPECT(x.becomes(old_y) & y.becomes(old_x));
    CALL(rot, n, ARRAY(y), ARRAY(x), &real_a, &b_);
    EXPECT(y.becomes(old_x * real_a + old_y * beta) & x.becomes(old_y * real_a + old_x * -conj(beta)));
    CALL(copy, n, ARRAY(x), ARRAY(z));
    EXPECT(z.becomes(*x));
  }

  void general_by_vector() {
    A a = A::matrix(m, n), band = A::band(m, n, width, k % 5), x = A::vector(op ? m : n), y = A::vector(op ? n : m);
    CALL(gemv, op, m, n, &a_, ARRAY(a), ARRAY(x), &b_, ARRAY(y));
    EXPECT(y.becomes(m && n ? (*a)[op] * *x * alpha + *y * beta : *y));
    CALL(gbmv, op, m, n, width, k % 5, &a_, ARRAY(band), ARRAY(x), &b_, ARRAY(y));
    EXPECT(y.becomes(m && n ? (*band)[op] * *x * alpha + *y * beta : *y));
    A u = A::vector(m), v = A::vector(n);
    CALL2(ger, gerc, m, n, &a_, ARRAY(u), ARRAY(v), ARRAY(a));
    CALL2(ger, geru, m, n, &b_, ARRAY(u), ARRAY(v), ARRAY(a));
    EXPECT(a.becomes(*u * (*v)[CUBLAS_OP_C] * alpha + *u * (*v)[CUBLAS_OP_T] * beta + *a));
  }

  void mirrored_by_vector(int storage) {
    A a = square(storage), x = A::vector(n), y = A::vector(n);
    a.keep_triangle(uplo, mirrored);
    if (storage == 0) CALL2(symv, hemv, uplo, n, &a_, ARRAY(a), ARRAY(x), &b_, ARRAY(y));
    if (storage == 1) CALL2(sbmv, hbmv, uplo, n, width, &a_, ARRAY(a), ARRAY(x), &b_, ARRAY(y));
    if (storage == 2) CALL2(spmv, hpmv, uplo, n, &a_, a.data, ARRAY(x), &b_, ARRAY(y));
    EXPECT(y.becomes(*a * *x * alpha + *y * beta));
    if (storage == 1 || real_b == 0) return;
    if (storage == 0) CALL2(syr, her, uplo, n, &real_b, ARRAY(x), ARRAY(a));
    if (storage == 0) CALL2(syr2, her2, uplo, n, &a_, ARRAY(x), ARRAY(y), ARRAY(a));
    if (storage == 2) CALL2(spr, hpr, uplo, n, &real_b, ARRAY(x), a.data);
    if (storage == 2) CALL2(spr2, hpr2, uplo, n, &a_, ARRAY(x), ARRAY(y), a.data);
    Dense outer = *x * (*y)[CUBLAS_OP_C] * alpha;
    EXPECT(a.becomes(*a + *x * (*x)[CUBLAS_OP_C] * real_b + outer + outer[CUBLAS_OP_C]));
  }

  void triangular_by_vector(int storage) {
    A a = square(storage), x = A::vector(n);
    make_triangular(a);
    Dense before = *x;
    if (storage == 0) CALL(trmv, uplo, op, diag, n, ARRAY(a), ARRAY(x));
    if (storage == 1) CALL(tbmv, uplo, op, diag, n, width, ARRAY(a), ARRAY(x));
    if (storage == 2) CALL(tpmv, uplo, op, diag, n, a.data, ARRAY(x));
    EXPECT(x.becomes((*a)[op] * before));
    if (storage == 0) CALL(trsv, uplo, op, diag, n, ARRAY(a), ARRAY(x));
    if (storage == 1) CALL(tbsv, uplo, op, diag, n, width, ARRAY(a), ARRAY(x));
    if (storage == 2) CALL(tpsv, uplo, op, diag, n, a.data, ARRAY(x));
    EXPECT(x.becomes(before));
  }

  void general_matrices() {
    A a = A::matrix(m, k, op), b = A::matrix(k, n, op2), c = A::matrix(m, n), d = A::matrix(m, n, op2);
    CALL(gemm, op, op2, m, n, k, &a_, ARRAY(a), ARRAY(b), &b_, ARRAY(c));
    EXPECT(c.becomes((*a)[op] * (*b)[op2] * alpha + *c * beta));
    CALL(geam, CUBLAS_OP_N, op2, m, n, &a_, ARRAY(c), &b_, ARRAY(d), ARRAY(c));
    EXPECT(c.becomes(*c * alpha + (*d)[op2] * beta));
    A x = A::vector(side ? n : m);
    CALL(dgmm, side, m, n, ARRAY(c), ARRAY(x), ARRAY(c));
    EXPECT(c.becomes(sided({x.rows, x.rows, [values = *x](int i, int j) { return i == j ? values(i, 0) : 0; }}, *c)));
  }

  void square_by_matrix() {
    int order = side ? n : m;
    A a = A::matrix(order, order), b = A::matrix(m, n), c = A::matrix(m, n);
    a.keep_triangle(uplo, mirrored);
    CALL2(symm, hemm, side, uplo, m, n, &a_, ARRAY(a), ARRAY(b), &b_, ARRAY(c));
    EXPECT(c.becomes(sided(*a, *b) * alpha + *c * beta));
    make_triangular(a);
    Dense before = *b;
    CALL(trmm, side, uplo, op, diag, m, n, &b_, ARRAY(a), ARRAY(b), ARRAY(b));
    EXPECT(b.becomes(sided((*a)[op], before) * beta));
    CALL(trsm, side, uplo, op, diag, m, n, &a_, ARRAY(a), ARRAY(b));
    EXPECT(b.becomes(before * alpha * beta));
  }

  void updates() {
    cublasOperation_t mirror = is_complex<T> ? CUBLAS_OP_C : CUBLAS_OP_T, trans = op ? mirror : op;
    A a = A::matrix(n, k, op), b = A::matrix(n, k, op), c = A::matrix(n, n);
    c.keep_triangle(uplo, SYMMETRIC);
    cublasOperation_t plain = op ? CUBLAS_OP_T : op;
    CALL(syrk, uplo, plain, n, k, &a_, ARRAY(a), &b_, ARRAY(c));
    EXPECT(c.becomes((*a)[plain] * (*a)[plain][CUBLAS_OP_T] * alpha + *c * beta));
    c.form = mirrored;
    c.assign(*c);
    CALL2(syrk, herk, uplo, trans, n, k, &real_a, ARRAY(b), &real_b, ARRAY(c));
    EXPECT(c.becomes((*b)[trans] * (*b)[trans][mirror] * real_a + *c * real_b));
    CALL2(syr2k, her2k, uplo, trans, n, k, &a_, ARRAY(a), ARRAY(b), &real_b, ARRAY(c));
    Dense half = (*a)[trans] * (*b)[trans][mirror] * alpha;
    EXPECT(c.becomes(half + half[mirror] + *c * real_b));
  }

  void factorisations() {
    if (!n || !k) return;
    A a = A::matrix(n, n), b = A::matrix(n, k), inverse = A::matrix(n, n), again = A::matrix(n, n);
    // A large entry in each column keeps it well conditioned, and away from the diagonal forces exchanges.
    Dense identity(n, n, [](int i, int j) { return i == j; }), x = *b;
    Dense matrix = *a + Dense(n, n, [&](int i, int j) { return i == (j + width) % n ? 4 * n : 0; });
    a.assign(matrix), b.assign(matrix[op] * x);
    T **lists = managed<T *>(4);
    lists[0] = a.data, lists[1] = b.data, lists[2] = inverse.data, lists[3] = again.data;
    int *pivots = managed<int>(n), *info = managed<int>(3), valid = -1;
    if (n <= 32) CALL(matinvBatched, n, lists, a.step, lists + 3, again.step, info, 1);
    CALL(getrfBatched, n, lists, a.step, pivots, info + 1, 1);
    CALL(getriBatched, n, lists, a.step, pivots, lists + 2, inverse.step, info + 2, 1);
    CALL(getrsBatched, op, n, k, lists, a.step, pivots, lists + 1, b.step, &valid, 1);
    EXPECT(b.becomes(x, 1e-5) && !valid && !info[0] && !info[1] && !info[2]);
    Dense found(n, n, [&](int i, int j) { return widen(inverse.data[inverse.place(i, j)]); });
    for (Wide error : (matrix * found + identity * -1.0).values) EXPECT(abs(error) < 1e-5);
    if (n <= 32) EXPECT(again.becomes(found, 1e-5));
    cudaFree(lists), cudaFree(pivots), cudaFree(info);
  }

  void all() {
    reductions(), vectors(), general_by_vector();
    for (int storage = 0; storage < 3; storage++) mirrored_by_vector(storage), triangular_by_vector(storage);
    general_matrices(), square_by_matrix(), updates(), factorisations();
  }
};

template <class T> void trials() {
  for (int i = 0; i < 30; i++) Trial<T>{i < 25 ? 5 : 70}.all();
}

int main() {
  EXPECT(!cublasCreate(&handle));
  trials<float>(), trials<double>(), trials<cuComplex>(), trials<cuDoubleComplex>();
  // Past the sizes at which the work is cut into runs, tiles and shares.
  Trial<float>{0, 0, 40000}.reductions(), Trial<float>{0, 0, 40000}.vectors();
  Trial<float>{0, 600, 530, 1}.general_by_vector(), Trial<float>{0, 1100, 40, 30}.general_matrices();
  Trial<double>{0, 0, 300, 3}.updates(), Trial<double>{0, 0, 600}.triangular_by_vector(2);
  return cublasDestroy(handle);
}
