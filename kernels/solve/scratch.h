// The scratch layouts of the solvers, shared with the plan that sizes them.

#ifndef SOLVENT_KERNELS_SOLVE_SCRATCH_H_
#define SOLVENT_KERNELS_SOLVE_SCRATCH_H_

#include <cstdint>

#include "kernels/core/scaling.h"
#include "kernels/core/span.h"
#include "kernels/core/status.h"
#include "kernels/solve/solve.h"
#include "kernels/solve/tuning.h"

namespace solvent::kernels {

// Scaled column-major copies of `systems` systems, and what goes with them.
template <typename T>
struct ScaledCopies {
  ScaledCopies(const SolvePlan& plan, int64_t systems, Carver& carver)
      : lu(carver.Take<T>(systems * plan.order * plan.order)),
        rhs(carver.Take<T>(systems * plan.order * plan.columns)),
        rows(carver.Take<RowScale<T>>(systems * plan.order)),
        pivots(carver.Take<int>(systems * plan.order)),
        shifts(carver.Take<int>(systems * plan.columns)) {}

  T* lu;
  T* rhs;
  RowScale<T>* rows;
  int* pivots;  // LAPACK's row swaps, counted from 1.
  int* shifts;  // Of each right-hand side.
};

// What cuBLAS and cuSOLVER need for one group of systems.
template <typename T>
struct LibraryScratch : ScaledCopies<T> {
  static int64_t GroupSize(const SolvePlan& plan) {
    return LibraryGroupSize(sizeof(T), plan.order, plan.columns, plan.units);
  }

  LibraryScratch(const SolvePlan& plan, Carver& carver)
      : ScaledCopies<T>(plan, GroupSize(plan), carver),
        findings(carver.Take<Findings>(GroupSize(plan))),
        raw_pivots(carver.Take<int>(GroupSize(plan) * plan.order)),
        info(carver.Take<int>(GroupSize(plan))),
        lu_pointers(carver.Take<T*>(GroupSize(plan))),
        rhs_pointers(carver.Take<T*>(GroupSize(plan))),
        workspace(carver.Take<T>(SolverWorkspaceElements(plan.order))) {}

  Findings* findings;
  int* raw_pivots;  // As the library left them, before they are checked.
  int* info;        // Required, but the factors' diagonal says more.
  T** lu_pointers;
  T** rhs_pointers;
  T* workspace;
};

// The fused kernel needs scratch only when groups share a system.
inline Findings* SharedFindings(const SolvePlan& plan, Carver& carver) {
  return plan.columns > kColumnsPerGroup ? carver.Take<Findings>(plan.units)
                                         : nullptr;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_SCRATCH_H_
