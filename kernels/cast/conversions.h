// Which conversions there are, and which of them can fail.

#ifndef SOLVENT_KERNELS_CAST_CONVERSIONS_H_
#define SOLVENT_KERNELS_CAST_CONVERSIONS_H_

#include <cstdint>
#include <type_traits>
#include <utility>

#include <absl/status/status.h>

#include "kernels/cast/cast.h"
#include "kernels/core/portable.h"
#include "kernels/core/refusal.h"
#include "kernels/core/scalar.h"

namespace solvent::kernels {

// Integers, real numbers and complex numbers. No cast goes down this order.
template <typename T>
inline constexpr int kNumberKind = kIsComplex<T> ? 2 : !std::is_integral_v<T>;

template <typename From, typename To>
inline constexpr bool kMayNotFit =
    std::is_integral_v<To> && sizeof(To) < sizeof(From);

template <typename To, typename From>
SOLVENT_PORTABLE bool Fits(From value) {
  if constexpr (kMayNotFit<From, To>) {
    return std::in_range<To>(value);
  } else {
    return true;
  }
}

SOLVENT_PORTABLE Refusal Misfit(int64_t index, int64_t value, Dtype to) {
  return {Refusal::Kind::kElementDoesNotFit, index, value,
          static_cast<int64_t>(to)};
}

// Calls `visit` with a value of the plan's old type and one of its new type.
template <typename Visit>
absl::Status WithConversion(const CastPlan& plan, Visit visit) {
  return WithType(plan.from, [&]<typename From>(From from) {
    return WithType(plan.to, [&]<typename To>(To to) -> absl::Status {
      if constexpr (kNumberKind<From> <= kNumberKind<To>) {
        return visit(from, to);
      } else {
        return absl::InternalError("PlanCast allows no such conversion");
      }
    });
  });
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CAST_CONVERSIONS_H_
