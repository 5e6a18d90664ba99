// How every solver arrives at a system's status.

#ifndef SOLVENT_KERNELS_CORE_STATUS_H_
#define SOLVENT_KERNELS_CORE_STATUS_H_

#include <cstdint>

#include "kernels/core/portable.h"
#include "kernels/core/scaling.h"

namespace solvent::kernels {

// The values are those on the wire.
enum class SystemStatus : uint8_t {
  kOk = 0,
  kNearSingular = 1,
  kSingular = 2,
  kNotPositiveDefinite = 3,
  kRankDeficient = 4,
  kNonFinite = 5,
};

// What was noticed about a system. Bits, so that they combine in any order.
using Findings = uint32_t;
inline constexpr Findings kSmallPivot = 1;
inline constexpr Findings kOverflow = 2;
inline constexpr Findings kZeroPivot = 4;
inline constexpr Findings kNonFiniteInput = 8;
inline constexpr Findings kNonPositivePivot = 16;
inline constexpr Findings kLowRank = 32;

template <typename T>
SOLVENT_PORTABLE bool IsFinite(Magnitude magnitude) {
  return Format<T>::Exponent(magnitude) <= Format<T>::kBias;
}

template <typename T>
SOLVENT_PORTABLE Findings InspectInput(Magnitude magnitude) {
  return IsFinite<T>(magnitude) ? 0 : kNonFiniteInput;
}

template <typename T>
SOLVENT_PORTABLE Findings InspectResult(T value) {
  return IsFinite<T>(MagnitudeOf(value)) ? 0 : kOverflow;
}

// `pivot` is scaled, and came from `row`.
template <typename T>
SOLVENT_PORTABLE Findings InspectPivot(T pivot, const RowScale<T>& row,
                                       int order) {
  // Solvers use a pivot's reciprocal, so both must be normal. After scaling, a
  // subnormal pivot is so far below its row that it counts as zero.
  const int exponent = Format<T>::Exponent(MagnitudeOf(pivot));
  const RealOf<T> noise = Format<T>::UpperBound(row.peak) * row.factor() *
                          (static_cast<RealOf<T>>(order) * kEpsilon<T>);
  // With no branch, a GPU's lanes stay together.
  Findings findings = Abs1(pivot) <= noise ? kSmallPivot : 0;
  if (exponent == -Format<T>::kBias) findings = kZeroPivot;
  if (exponent >= Format<T>::kBias - 1) findings = kOverflow;
  return findings;
}

// Whether x is to be NaN.
SOLVENT_PORTABLE bool Failed(Findings findings) {
  return (findings & ~kSmallPivot) != 0;
}

SOLVENT_PORTABLE uint8_t StatusByte(Findings findings) {
  // A bad pivot explains the infinities that follow it, so it comes first.
  const SystemStatus status =
      (findings & kNonFiniteInput) != 0     ? SystemStatus::kNonFinite
      : (findings & kNonPositivePivot) != 0 ? SystemStatus::kNotPositiveDefinite
      : (findings & kLowRank) != 0          ? SystemStatus::kRankDeficient
      : (findings & kZeroPivot) != 0        ? SystemStatus::kSingular
      : (findings & kOverflow) != 0         ? SystemStatus::kNonFinite
      : (findings & kSmallPivot) != 0       ? SystemStatus::kNearSingular
                                            : SystemStatus::kOk;
  return static_cast<uint8_t>(status);
}

// Findings that give that status.
SOLVENT_PORTABLE Findings FindingsOf(uint8_t status) {
  switch (static_cast<SystemStatus>(status)) {
    case SystemStatus::kOk:
      return 0;
    case SystemStatus::kNearSingular:
      return kSmallPivot;
    case SystemStatus::kSingular:
      return kZeroPivot;
    case SystemStatus::kNotPositiveDefinite:
      return kNonPositivePivot;
    case SystemStatus::kRankDeficient:
      return kLowRank;
    default:
      return kNonFiniteInput;
  }
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_STATUS_H_
