// How much is worked on at a time, and so how much scratch the plans reserve.

#ifndef SOLVENT_KERNELS_FACTOR_GROUPS_H_
#define SOLVENT_KERNELS_FACTOR_GROUPS_H_

#include <algorithm>
#include <cstdint>

#include "kernels/dense/tuning.h"
#include "kernels/factor/factor.h"

namespace solvent::kernels {

// Of matrices, for a library.
inline int64_t LibraryGroupOf(const FactorPlan& plan) {
  return LibraryGroupSize(SizeOf(plan.dtype) * plan.order * plan.order,
                          plan.units);
}

// Of systems, for a library.
inline int64_t LibraryGroupOf(const SolveFactoredPlan& plan) {
  return LibraryGroupSize(
      SizeOf(plan.dtype) * plan.order * std::max(plan.columns, 1), plan.units);
}

// Of systems that share a matrix, so that LAPACK reads it once for them all.
inline constexpr int kCpuGroupColumns = 128;
inline int CpuGroupOf(const SolveFactoredPlan& plan) {
  return std::max(kCpuGroupColumns / std::max(plan.columns, 1), 1);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_FACTOR_GROUPS_H_
