#ifndef SOLVENT_BENCH_BACKWARD_ERROR_H_
#define SOLVENT_BENCH_BACKWARD_ERROR_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

#include <absl/status/status.h>
#include <absl/strings/str_cat.h>

namespace solvent::bench {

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
      long double row_residual = b[i];
      double row_sum = 0;
      for (int j = 0; j < n; ++j) {
        row_residual -= static_cast<long double>(a[j]) * x[j];
        row_sum += std::fabs(a[j]);
      }
      finite = finite && std::isfinite(x[i]);
      residual = std::max<double>(residual, std::fabs(row_residual));
      a_norm = std::max(a_norm, row_sum);
      b_norm = std::max<double>(b_norm, std::fabs(b[i]));
      x_norm = std::max<double>(x_norm, std::fabs(x[i]));
    }
    const double error = residual / (a_norm * x_norm + b_norm);
    if (!finite || error > 4 * n * std::numeric_limits<T>::epsilon()) {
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
