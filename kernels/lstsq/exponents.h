// Exact scaling by powers of two, over the whole range, subnormals included.

#ifndef SOLVENT_KERNELS_LSTSQ_EXPONENTS_H_
#define SOLVENT_KERNELS_LSTSQ_EXPONENTS_H_

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/core/scaling.h"

namespace solvent::kernels::lstsq {

inline constexpr int kLevelOfOne = 4096;

// kLevelOfOne plus the exponent of `value` times 2^`shift`. That is positive,
// and 0 stands for zero, so that levels combine by Greater.
template <typename W>
SOLVENT_PORTABLE int LevelOf(W value, int shift = 0) {
  using F = Format<double>;
  if (value == W{}) return 0;
  int exponent = F::Exponent(MagnitudeOf(value));
  if (exponent == -F::kBias) {
    exponent = F::Exponent(MagnitudeOf(value * F::PowerOfTwo(F::kDigits))) -
               F::kDigits;
  }
  return kLevelOfOne + exponent + shift;
}

// As Shifted, but one multiplication wherever that will do.
template <typename W>
SOLVENT_PORTABLE W Scaled(W value, int shift) {
  using F = Format<double>;
  return -F::kBias < shift && shift <= F::kBias ? value * F::PowerOfTwo(shift)
                                                : Shifted(value, shift);
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_EXPONENTS_H_
