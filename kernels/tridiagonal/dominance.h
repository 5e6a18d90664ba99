// What diagonal dominance tells of a system: that it needs no pivoting, or that
// it is singular.
//
// A line is a row or a column. It is balanced if its diagonal entry is as large
// as the other two together, to within rounding. A matrix whose rows are all
// dominant or balanced is singular only if it has a run of balanced rows that
// is cut off from the rest at both ends, as the Neumann Laplacian is. The same
// holds for columns.

#ifndef SOLVENT_KERNELS_TRIDIAGONAL_DOMINANCE_H_
#define SOLVENT_KERNELS_TRIDIAGONAL_DOMINANCE_H_

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/core/scaling.h"
#include "kernels/tridiagonal/systems.h"

namespace solvent::kernels::tridiagonal {

// Relative to the diagonal entry.
template <typename T>
inline constexpr RealOf<T> kBalanceTolerance = 4 * kEpsilon<T>;

// What was noticed about some rows. Bits, so that they combine in any order.
using Traits = uint32_t;
// These three are of rows, and shifted by kColumnShift they are of columns.
inline constexpr Traits kNotDominant = 1;
inline constexpr Traits kOpensRun = 2;   // Balanced, with zero before it.
inline constexpr Traits kClosesRun = 4;  // Balanced, with zero after it.
inline constexpr int kColumnShift = 3;
inline constexpr Traits kUnsafe = 64;  // An extreme diagonal, or a poor pivot.
inline constexpr Traits kNonzeroRhs = 128;
inline constexpr Traits kSizableRhs = 256;  // Far enough from underflow.

// Whether elimination without pivoting or scaling has served a system with
// these traits, provided that x came out finite.
SOLVENT_PORTABLE bool NeedsNoPivoting(Traits traits) {
  const auto proves = [](Traits lines) {
    return (lines & kNotDominant) == 0 &&
           ((lines & kOpensRun) == 0 || (lines & kClosesRun) == 0);
  };
  return (proves(traits) || proves(traits >> kColumnShift)) &&
         (traits & kUnsafe) == 0 &&
         ((traits & kNonzeroRhs) == 0 || (traits & kSizableRhs) != 0);
}

// Abs, for values whose squares are representable. Beside a diagonal that is
// not kUnsafe, any other is either negligible or breaks dominance.
template <typename T>
SOLVENT_PORTABLE RealOf<T> QuickAbs(T value) {
  if constexpr (kIsComplex<T>) {
    return std::sqrt(MulAdd(value.re, value.re, value.im * value.im));
  } else {
    return Abs(value);
  }
}

// Of a line whose entries have these absolute values. NaN is not dominant.
template <typename R>
SOLVENT_PORTABLE Traits LineTraits(R before, R diag, R after) {
  const R slack = diag - before - after;
  const R tolerance = diag * kBalanceTolerance<R>;
  if (slack > tolerance) return 0;
  return (slack >= -tolerance ? 0 : kNotDominant) |
         (before == 0 ? kOpensRun : 0) | (after == 0 ? kClosesRun : 0);
}

template <typename T>
SOLVENT_PORTABLE Traits RangeTraits(const Row<T>& row) {
  // A quotient of two such numbers leaves room for the dtype's digits.
  constexpr int kRange = Format<T>::kSafeRange * 3 / 2;
  const int diag = Format<T>::Exponent(MagnitudeOf(row.diag));
  const int rhs = Format<T>::Exponent(MagnitudeOf(row.rhs));
  return (diag < -kRange || diag > kRange ? kUnsafe : 0) |
         (row.rhs == T{} ? 0 : kNonzeroRhs) | (rhs < -kRange ? 0 : kSizableRhs);
}

// `value` over its absolute value.
template <typename T>
SOLVENT_PORTABLE T Phase(T value) {
  if constexpr (kIsComplex<T>) {
    return value / Abs(value);
  } else {
    return std::copysign(T{1}, value);
  }
}

// Whether the rows from `first`, whose lower entry is zero, are a cut-off run
// of balanced rows with signs that give it a null vector.
template <typename T>
SOLVENT_PORTABLE bool OpensSingularRun(const System<T>& system, int64_t first) {
  T lower{};
  for (int64_t i = first;; ++i) {
    const T diag = system.diag[i];
    const T upper = system.UpperOf(i);
    const RealOf<T> size = Abs(diag);
    if (!(Abs(size - Abs(lower) - Abs(upper)) <= size * kBalanceTolerance<T>)) {
      return false;
    }
    if (upper == T{}) return true;

    // Both rows must ask for the same ratio of x[i + 1] to x[i].
    lower = system.lower[i];
    const T mismatch =
        Phase(upper) * Phase(lower) - Phase(diag) * Phase(system.diag[i + 1]);
    if (lower == T{} || !(Abs1(mismatch) <= 2 * kBalanceTolerance<T>)) {
      return false;
    }
  }
}

// Whether such a run of rows or of columns opens at `first`, `first` + `step`
// and so on. Rounding can hide one from any test of the pivots.
template <typename T>
SOLVENT_PORTABLE bool HasSingularRun(const System<T>& system, int64_t first,
                                     int step) {
  const System<T> transposed = system.Transposed();
  bool found = false;
  for (int64_t i = first; i < system.order; i += step) {
    const bool opens_rows = system.LowerOf(i) == T{};
    const bool opens_columns = transposed.LowerOf(i) == T{};
    if (opens_rows) found |= OpensSingularRun(system, i);
    if (opens_columns) found |= OpensSingularRun(transposed, i);
  }
  return found;
}

}  // namespace solvent::kernels::tridiagonal

#endif  // SOLVENT_KERNELS_TRIDIAGONAL_DOMINANCE_H_
