// Times an LU solve of any shape beside the vendor's, whole and in stages.

#ifndef SOLVENT_BENCH_SOLVE_SHAPE_H_
#define SOLVENT_BENCH_SOLVE_SHAPE_H_

#include <string_view>
#include <vector>

#include <absl/status/statusor.h>

#include "bench/gpu.h"
#include "kernels/core/array_spec.h"

namespace solvent::bench {

struct SolveShape {
  kernels::Dtype dtype;
  int order;
  int columns;
  int systems;
};

struct StageTimes {
  double ratio() const { return peer_seconds / ours_seconds; }

  SolveShape shape;
  std::string_view step;  // As in a job: solve, factor or solve_factored.
  double ours_seconds;
  double peer_seconds;
};

// The peer is cuBLAS's batched LU or, for one system, cuSOLVER's if that is
// faster. `factor` takes no right-hand side, so it is timed only for shapes
// with one. Of each solution, the last column of the last system is checked.
absl::StatusOr<std::vector<StageTimes>> TimeStages(Gpu& gpu,
                                                   const SolveShape& shape);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_SOLVE_SHAPE_H_
