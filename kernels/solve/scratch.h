// The solver's scratch layouts, shared with the plan that sizes them.

#ifndef SOLVENT_KERNELS_SOLVE_SCRATCH_H_
#define SOLVENT_KERNELS_SOLVE_SCRATCH_H_

#include <cstdint>

#include "kernels/core/span.h"
#include "kernels/dense/cpu.h"
#include "kernels/dense/library.h"
#include "kernels/dense/tuning.h"
#include "kernels/solve/solve.h"

namespace solvent::kernels {

template <typename T>
struct CpuSolveScratch {
  CpuSolveScratch(const SolvePlan& plan, Carver& carver)
      : factors(TakeFactors<T>(plan.order, carver)),
        solver(plan.order, plan.columns, carver) {}

  Factors<T> factors;
  CpuSolver<T> solver;
};

// For one group of systems.
template <typename T>
struct GroupSolveScratch {
  GroupSolveScratch(const SolvePlan& plan, Carver& carver)
      : group(LibraryGroupSize(
            sizeof(T) * plan.order * (int64_t{plan.order} + plan.columns),
            plan.units)),
        factors{carver.Take<T>(group * plan.order * plan.order),
                carver.Take<PivotRow>(group * plan.order),
                carver.Take<uint8_t>(group), plan.order},
        factorer(plan.order, group, carver),
        substituter(plan.order, plan.columns, group, carver) {}

  int64_t group;
  FactorBatch<T> factors;
  LibraryFactorer<T> factorer;
  LibrarySubstituter<T> substituter;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_SCRATCH_H_
