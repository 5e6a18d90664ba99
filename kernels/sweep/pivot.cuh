// Division by a pivot. A quotient that is a normal number is exact if it can
// be, and any is within an ulp. With a zero or infinite pivot all are NaN.

#ifndef SOLVENT_KERNELS_SWEEP_PIVOT_CUH_
#define SOLVENT_KERNELS_SWEEP_PIVOT_CUH_

#include <cmath>

#include "kernels/core/scaling.h"

namespace solvent::kernels::sweep {

// For a value far from the ends of the range. It holds the reciprocal as a sum
// that is a few bits longer than T, so that a quotient takes two operations
// where a Divisor's takes three.
template <typename T>
class ModeratePivot {
 public:
  ModeratePivot() = default;
  __device__ explicit ModeratePivot(T value) {
    if constexpr (sizeof(T) == sizeof(float)) {
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(high_) : "f"(value));
      low_ = high_ * fma(-value, high_, T{1});
    } else {
      asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(high_) : "d"(value));
      const T error = fma(-value, high_, T{1});  // Below 2^-19.
      low_ = high_ * fma(error, error, error);
    }
  }

  __device__ T Divide(T numerator) const {
    return fma(numerator, high_, numerator * low_);
  }

 private:
  T high_;
  T low_;
};

// For a value of any size. Both sides are first scaled by about
// 1 / sqrt(|value|), which takes the numerator out of range only if the
// quotient is.
template <typename T>
class Pivot {
 public:
  Pivot() = default;
  __device__ explicit Pivot(T value)
      : scale_(ScaleFor(value)), scaled_(value * scale_) {}

  __device__ T Divide(T numerator) const {
    return scaled_.Divide(numerator * scale_);
  }

 private:
  static __device__ T ScaleFor(T value) {
    using F = Format<T>;
    const int half = MagnitudeOf(value) >> (F::kFractionBits + 1);
    return F::PowerOfTwo(F::kBias / 2 - half);
  }

  T scale_;
  ModeratePivot<T> scaled_;
};

}  // namespace solvent::kernels::sweep

#endif  // SOLVENT_KERNELS_SWEEP_PIVOT_CUH_
