// A factored matrix. Every method, on every device, leaves the same form:
//
//   a[source_k][j] 2^(shift_k + column_shift_j) = (L U)[k][j]
//
// with ones on L's diagonal. Cholesky moves no row, and its U is D L^H.

#ifndef SOLVENT_KERNELS_DENSE_FACTORS_H_
#define SOLVENT_KERNELS_DENSE_FACTORS_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/operation.h"
#include "kernels/core/portable.h"
#include "kernels/core/scaling.h"
#include "kernels/core/status.h"

namespace solvent::kernels {

enum class Method {
  kLu,
  kEquilibratedLu,  // Pivots as if rows of unlike sizes were alike.
  kCholesky,
};

// Our own LU compares pivots by these bits of their Magnitudes, which leaves it
// five for a row's index.
inline constexpr Magnitude kPivotBits = ~Magnitude{31};

// What goes with row k of the factors.
struct alignas(16) PivotRow {
  template <typename T>
  SOLVENT_PORTABLE RowScale<T> scale() const {
    return {.peak = peak, .shift = shift};
  }

  // Safe to use, even if a client made the row up.
  SOLVENT_PORTABLE PivotRow Clamped(int order) const {
    constexpr int kMost = 4 * Format<double>::kBias;
    const auto clamp = [](int value, int low, int high) {
      return value < low ? low : value > high ? high : value;
    };
    return {clamp(source, 0, order - 1), peak, clamp(shift, -kMost, kMost),
            clamp(column_shift, -kMost, kMost)};
  }

  int source;
  Magnitude peak;
  int shift;
  int column_shift;  // Of column k.
};

// L below the diagonal and U on and above it, column-major.
template <typename T>
struct Factors {
  SOLVENT_PORTABLE T& operator()(int row, int column) const {
    return lu[column * pitch + row];
  }

  T* lu;
  PivotRow* rows;
  int order;
  int pitch;
};

// The factors of the matrices from `first` on, laid end to end.
template <typename T>
struct FactorBatch {
  // Of the three arrays that the factor operation makes.
  static FactorBatch Of(absl::Span<const DeviceSpan> arrays, int order) {
    return {arrays[0].as<T>(), arrays[1].as<PivotRow>(),
            arrays[2].as<uint8_t>(), order};
  }

  SOLVENT_PORTABLE Factors<T> operator[](int64_t matrix) const {
    const int64_t row = (matrix - first) * order;
    return {lu + row * order, rows + row, order, order};
  }
  SOLVENT_PORTABLE uint8_t& status(int64_t matrix) const {
    return statuses[matrix - first];
  }

  T* lu;
  PivotRow* rows;
  uint8_t* statuses;
  int order;
  int64_t first = 0;
};

template <typename T>
SOLVENT_PORTABLE Findings InspectPivot(Method method, T pivot,
                                       const RowScale<T>& row, int order) {
  const bool allowed = method != Method::kCholesky || RealPart(pivot) > 0;
  return allowed ? InspectPivot(pivot, row, order) : kNonPositivePivot;
}

// Turns entry (i, j), below the diagonal, of a library's L L^H into those of
// L and U. The diagonal is to be squared afterwards.
template <typename T>
SOLVENT_PORTABLE void SplitCholesky(const Factors<T>& factors, int i, int j) {
  const RealOf<T> root = RealPart(factors(j, j));
  factors(j, i) = Conj(factors(i, j)) * root;
  factors(i, j) = factors(i, j) / root;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_FACTORS_H_
