// Division by a pivot.

#ifndef SOLVENT_KERNELS_CORE_DIVISOR_H_
#define SOLVENT_KERNELS_CORE_DIVISOR_H_

#include <algorithm>
#include <cmath>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"

namespace solvent::kernels {

// Divides many values by one number, which like its reciprocal must be normal.
// On a GPU that takes three operations each. A real quotient is exact whenever
// it is representable, and within an ulp otherwise.
template <typename T>
class Divisor {
 public:
  Divisor() = default;
  SOLVENT_PORTABLE explicit Divisor(T value)
      : value_(value), inverse_(Reciprocal(value)) {}

  SOLVENT_PORTABLE T Divide(T numerator) const {
#ifndef __CUDA_ARCH__
    if constexpr (!kIsComplex<T>) return numerator / value_;
#endif
    const T estimate = numerator * inverse_;
    return MulAdd(MulAdd(-estimate, value_, numerator), inverse_, estimate);
  }

 private:
  template <typename R>
  static SOLVENT_PORTABLE R Reciprocal(R value) {
#ifdef __CUDA_ARCH__
    R inverse;
    if constexpr (sizeof(R) == sizeof(float)) {
      asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(value));
      return inverse;
    } else {
      asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(inverse) : "d"(value));
      const R error = fma(-value, inverse, R{1});
      return fma(inverse, fma(error, error, error), inverse);
    }
#else
    return 1 / value;
#endif
  }

  // The square of `value` need not be representable.
  template <typename R>
  static SOLVENT_PORTABLE Complex<R> Reciprocal(Complex<R> value) {
    const R scale =
        Reciprocal(std::max(std::fabs(value.re), std::fabs(value.im)));
    const Complex<R> unit = value * scale;
    return Conj(unit) *
           (Reciprocal(MulAdd(unit.re, unit.re, unit.im * unit.im)) * scale);
  }

  T value_;
  T inverse_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_DIVISOR_H_
