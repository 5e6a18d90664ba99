// The powers of two by which every solver scales a system that comes near the
// ends of its dtype's range. An ordinary system is left exactly as it is.
//
// 1. Rows of extreme size move towards a safe range, so that multipliers do not
//    underflow and growth does not overflow.
// 2. If subnormal entries remain, the whole matrix is lifted to make them
//    normal, so that the reciprocal of a pivot is finite.
// 3. Each right-hand side moves up if its x would be computed in subnormals,
//    and down if it is about to overflow.

#ifndef SOLVENT_KERNELS_CORE_SCALING_H_
#define SOLVENT_KERNELS_CORE_SCALING_H_

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"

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

// That of the greater part.
template <typename R>
SOLVENT_PORTABLE Magnitude MagnitudeOf(Complex<R> value) {
  return std::max(MagnitudeOf(value.re), MagnitudeOf(value.im));
}

// The format of a real number, or of a complex one's parts.
template <typename Scalar>
struct Format {
  using T = RealOf<Scalar>;

  static constexpr int kDigits = std::numeric_limits<T>::digits;
  static constexpr int kBias = std::numeric_limits<T>::max_exponent - 1;
  static constexpr int kFractionBits = (kDigits - 1) % 32;  // Of a Magnitude.
  // A row is extreme if its peak's exponent is further than this from zero.
  static constexpr int kSafeRange = (kBias + 1) / 4;
  // No scaled entry has a greater exponent. The rest is left for growth.
  static constexpr int kCeiling = kBias - (sizeof(T) == 4 ? 12 : 24);

  // -kBias for zero and subnormals; above kBias for infinity and NaN.
  static SOLVENT_PORTABLE int Exponent(Magnitude magnitude) {
    return static_cast<int>(magnitude >> kFractionBits) - kBias;
  }
  static SOLVENT_PORTABLE T PowerOfTwo(int exponent) {
    return FromBits((exponent + kBias) << kFractionBits, 0);
  }
  // The greatest value of that magnitude.
  static SOLVENT_PORTABLE T UpperBound(Magnitude magnitude) {
    return FromBits(magnitude, ~uint32_t{0});
  }

 private:
  static SOLVENT_PORTABLE T FromBits(uint32_t high, uint32_t low) {
    if constexpr (sizeof(T) == sizeof(high)) {
      return std::bit_cast<T>(high);
    } else {
      return std::bit_cast<T>(uint64_t{high} << 32 | low);
    }
  }
};

// One row of a matrix. Include its entries, then Settle, and then add the
// matrix's Lift to `shift`.
template <typename T>
struct RowScale {
  using F = Format<T>;

  SOLVENT_PORTABLE void Include(T value) {
    peak = std::max(peak, MagnitudeOf(value));
    floor = value == T{} ? floor : std::min(floor, MagnitudeOf(value));
  }

  // For a positive definite matrix, whose row and column both get `shift`. The
  // peak is then the diagonal entry, with the column's shift applied.
  static SOLVENT_PORTABLE RowScale OfDiagonal(RealOf<T> diagonal) {
    const int top = F::Exponent(MagnitudeOf(diagonal));
    const int shift = std::abs(top) > F::kSafeRange ? -top / 2 : 0;
    return {.peak = MagnitudeOf(diagonal * F::PowerOfTwo(shift)),
            .shift = shift};
  }

  // Whether the row asks for neither a shift nor a lift.
  SOLVENT_PORTABLE bool IsOrdinary() const {
    return -F::kSafeRange <= F::Exponent(peak) &&
           F::Exponent(peak) <= F::kSafeRange && F::Exponent(floor) > -F::kBias;
  }

  SOLVENT_PORTABLE void Settle() {
    const int top = F::Exponent(peak);
    if (top > F::kSafeRange) {
      // Down only as far as spares its smallest entry, unless it must.
      const int harmless =
          std::min(F::kDigits - F::kBias - F::Exponent(floor), 0);
      shift =
          std::min(std::max(F::kSafeRange - top, harmless), F::kCeiling - top);
    } else {
      shift = std::max(-F::kSafeRange - top, 0);
    }
  }

  SOLVENT_PORTABLE RealOf<T> factor() const { return F::PowerOfTwo(shift); }

  Magnitude peak = 0;               // Of the largest entry.
  Magnitude floor = ~Magnitude{0};  // Of the smallest that is not zero.
  int shift = 0;
};

// The shift of a whole matrix. Its fields combine across threads by maximum.
template <typename T>
struct Lift {
  using F = Format<T>;

  SOLVENT_PORTABLE void Include(const RowScale<T>& row) {
    if (F::Exponent(row.floor) == -F::kBias) {
      wanted = std::max(wanted, F::kDigits - std::max(row.shift, 0));
    }
    top = std::max(top, F::Exponent(row.peak) + row.shift);
  }

  SOLVENT_PORTABLE int shift() const {
    return std::min(wanted, F::kCeiling - top);
  }

  int wanted = 0;
  int top = 0;
};

// The shift of one right-hand side, beyond its rows' own; x gets its opposite.
// Its fields combine across threads by maximum.
template <typename T>
struct ColumnScale {
  using F = Format<T>;
  static constexpr int kNone = -4 * F::kBias;

  SOLVENT_PORTABLE void Include(T value, const RowScale<T>& row) {
    if (value == T{}) return;
    const int exponent = F::Exponent(MagnitudeOf(value));
    top = std::max(top, exponent + row.shift);
    solution = std::max(solution, exponent - F::Exponent(row.peak));
  }

  SOLVENT_PORTABLE int shift() const {
    const int lowest = F::kSafeRange + 2 * F::kDigits - F::kBias;
    return std::min(std::max(lowest - solution, 0), F::kCeiling - top);
  }

  int top = kNone;       // The greatest exponent, with the rows' shifts.
  int solution = kNone;  // Roughly the least that x's greatest can be.
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_SCALING_H_
