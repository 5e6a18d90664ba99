// A GPU's scratch, for systems too long for one thread each.

#ifndef SOLVENT_KERNELS_TRIDIAGONAL_SCRATCH_H_
#define SOLVENT_KERNELS_TRIDIAGONAL_SCRATCH_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/span.h"
#include "kernels/tridiagonal/tiles.h"
#include "kernels/tridiagonal/tridiagonal.h"

namespace solvent::kernels::tridiagonal {

// Up to this order a thread solves a whole system, pivoting as it goes.
inline constexpr int kMaxShortOrder = 8;

template <typename T>
struct Scratch {
  Scratch(const TridiagonalPlan& plan, Carver& carver)
      : attempt{Tiling<T>(plan.order)}, workspaces(Workspaces(plan)) {
    attempt.outer_trees =
        carver.Take<Chunk<T>>(plan.units * attempt.tiling.outer_chunks);
    attempt.declined = carver.Take<uint8_t>(plan.units);
    factors = carver.Take<Row<T>>(workspaces * plan.order);
  }

  // As many as fit in 256 MiB or in the size of x, and can be kept busy.
  static int64_t Workspaces(const TridiagonalPlan& plan) {
    const int64_t bytes = plan.order * sizeof(Row<T>);
    const int64_t affordable =
        std::max((256 << 20) / bytes, CeilDiv(plan.units, 4));
    return std::min({affordable, plan.units, int64_t{1} << 14});
  }

  Attempt<T> attempt;
  int64_t workspaces;         // How many systems can be pivoted at once.
  Row<T>* factors = nullptr;  // The U of each.
};

}  // namespace solvent::kernels::tridiagonal

#endif  // SOLVENT_KERNELS_TRIDIAGONAL_SCRATCH_H_
