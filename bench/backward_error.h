#ifndef SOLVENT_BENCH_BACKWARD_ERROR_H_
#define SOLVENT_BENCH_BACKWARD_ERROR_H_

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstdint>

#include <absl/status/status.h>
#include <absl/strings/str_cat.h>

#include "kernels/core/scalar.h"

namespace solvent::bench {

inline long double Widened(double value) { return value; }
template <typename R>
std::complex<long double> Widened(kernels::Complex<R> value) {
  return {value.re, value.im};
}

// Checks |b - Ax| <= 4 n eps (|A||x| + |b|), in the infinity norm, for each of
// `count` row-major systems with one right-hand side.
template <typename T>
absl::Status CheckSolutions(const T* a, const T* b, const T* x, int n,
                            int64_t count) {
  for (int64_t system = 0; system < count; ++system, b += n, x += n) {
    double residual = 0;
    double a_norm = 0;
    double b_norm = 0;
    double x_norm = 0;
    bool finite = true;
    for (int i = 0; i < n; ++i, a += n) {
      auto row_residual = Widened(b[i]);
      double row_sum = 0;
      for (int j = 0; j < n; ++j) {
        row_residual -= Widened(a[j]) * Widened(x[j]);
        row_sum += kernels::Abs(a[j]);
      }
      finite = finite && std::isfinite(kernels::Abs1(x[i]));
      residual = std::max<double>(residual, std::abs(row_residual));
      a_norm = std::max(a_norm, row_sum);
      b_norm = std::max<double>(b_norm, kernels::Abs(b[i]));
      x_norm = std::max<double>(x_norm, kernels::Abs(x[i]));
    }
    const double error = residual / (a_norm * x_norm + b_norm);
    if (!finite || error > 4 * n * kernels::kEpsilon<T>) {
      return absl::InternalError(
          absl::StrCat("system ", system, " is wrong: ",
                       finite ? absl::StrCat("its backward error is ", error)
                              : "x is not finite"));
    }
  }
  return absl::OkStatus();
}

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_BACKWARD_ERROR_H_
