// The powers of two by which every solver scales a system, so that nothing
// overflows or underflows between representable data and a representable x.
//
// Rows of extreme size are brought to the edge of a safe range. Then the whole
// matrix is lifted until subnormal entries are normal, which makes the
// reciprocal of any pivot safe. For an ordinary system the factor is uniform
// and exact, so it changes neither the pivots nor a bit of x.

#ifndef SOLVENT_KERNELS_SOLVE_SCALING_H_
#define SOLVENT_KERNELS_SOLVE_SCALING_H_

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <limits>

#include "kernels/core/portable.h"

namespace solvent::kernels {

// The top 32 bits of |value|. It orders as |value| does, with NaN greatest.
using Magnitude = uint32_t;

SOLVENT_PORTABLE Magnitude MagnitudeOf(float value) {
  return std::bit_cast<uint32_t>(value) & 0x7fffffff;
}
SOLVENT_PORTABLE Magnitude MagnitudeOf(double value) {
  return static_cast<uint32_t>(std::bit_cast<uint64_t>(value) >> 32) &
         0x7fffffff;
}

template <typename T>
class Scaling {
  static constexpr int kDigits = std::numeric_limits<T>::digits;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr int kFractionBits = (kDigits - 1) % 32;  // Of a Magnitude.
  // A row is extreme if its peak's exponent is further than this from zero.
  static constexpr int kSafeRange = (kBias + 1) / 4;
  // Kept free below overflow for growth during substitution.
  static constexpr int kHeadroom = kDigits / 2;

 public:
  // Below the exponent of anything but zero.
  static constexpr int kNoExponent = -4 * kBias;

  // A row's `peak` is the Magnitude of its largest entry.
  static SOLVENT_PORTABLE int RowShift(Magnitude peak) {
    return ScaledExponent(peak) - Exponent(peak);
  }
  static SOLVENT_PORTABLE T RowFactor(Magnitude peak) {
    return FromBits((RowShift(peak) + kBias) << kFractionBits, 0);
  }
  // The row's largest entry after scaling, rounded up.
  static SOLVENT_PORTABLE T ScaledPeak(Magnitude peak) {
    return FromBits(peak, ~uint32_t{0}) * RowFactor(peak);
  }

  // Roughly the exponent that one equation forces on x.
  static SOLVENT_PORTABLE int SolutionExponent(T b, Magnitude peak) {
    return b == 0 ? kNoExponent : Exponent(MagnitudeOf(b)) - Exponent(peak);
  }

  // The further shift for one right-hand side, given the greatest
  // SolutionExponent and the greatest peak of its rows. Zero unless x, or its
  // products with the matrix, would come near the ends of the range.
  static SOLVENT_PORTABLE int ColumnShift(int exponent, Magnitude matrix_peak) {
    const int lowest = kSafeRange + 2 * kDigits - kBias;
    const int highest = kBias - kHeadroom - ScaledExponent(matrix_peak);
    return Clamp(exponent, lowest, highest) - exponent;
  }

  static SOLVENT_PORTABLE bool IsFinite(Magnitude magnitude) {
    return Exponent(magnitude) <= kBias;
  }
  static SOLVENT_PORTABLE bool IsBelowNormal(Magnitude magnitude) {
    return Exponent(magnitude) == -kBias;
  }

 private:
  static SOLVENT_PORTABLE int Clamp(int value, int low, int high) {
    return std::min(std::max(value, low), high);
  }
  static SOLVENT_PORTABLE int Exponent(Magnitude magnitude) {
    return static_cast<int>(magnitude >> kFractionBits) - kBias;
  }
  static SOLVENT_PORTABLE int ScaledExponent(Magnitude peak) {
    return Clamp(Exponent(peak), -kSafeRange, kSafeRange) + kDigits;
  }
  static SOLVENT_PORTABLE T FromBits(uint32_t high, uint32_t low) {
    if constexpr (sizeof(T) == sizeof(high)) {
      return std::bit_cast<T>(high);
    } else {
      return std::bit_cast<T>(uint64_t{high} << 32 | low);
    }
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_SCALING_H_
