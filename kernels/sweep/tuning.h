// The sweep's choices and rough costs. Only those of rows and solvers affect
// any bit.

#ifndef SOLVENT_KERNELS_SWEEP_TUNING_H_
#define SOLVENT_KERNELS_SWEEP_TUNING_H_

#include <cstdint>

#include "kernels/sweep/sweep.h"

namespace solvent::kernels::sweep {

// A row takes in more parameters until it has so many points.
inline constexpr int64_t kMinRowLength = 8;

// The points that the CPU solves side by side.
inline constexpr int kCpuLanes = 8;

// Up to this order a GPU's thread solves a system alone. Past it, a lane takes
// each row, and the columns are padded.
inline constexpr int kMaxThreadOrder = 8;

// From this order, a thread's points share the elimination of the equations
// that they have in common, if that is all but one.
inline constexpr int kMinSharedOrder = 3;

constexpr int LanesFor(int order) {
  return order <= kMaxThreadOrder ? 1 : order <= 16 ? 16 : 32;
}
constexpr int PaddedOrder(int order) {
  return order <= kMaxThreadOrder ? order : RoundUp(order, order <= 16 ? 4 : 8);
}

inline constexpr int kVisitThreads = 128;  // In a block.
// On a multiprocessor, which caps the registers.
constexpr int VisitBlocks(int element_bytes, int order) {
  const int entries = (order <= kMaxThreadOrder ? order : 1) * (order + 1);
  const int words = entries * element_bytes / 4;
  return words <= 12   ? 8
         : words <= 24 ? 5
         : words <= 42 ? 4
         : words <= 66 ? 3
                       : 2;
}

// Runs grow only once there are threads for several waves of a large GPU.
inline constexpr int64_t kBusyThreads = 1 << 19;
constexpr int64_t MaxRunLength(int order) {
  return order <= kMaxThreadOrder ? 256 : 64;
}
// With top > 1 a GPU visits the best runs twice, so they are kept to one in so
// many.
inline constexpr int64_t kRunsPerPlace = 8;

// Whether one block should find the best of so many entries.
constexpr bool SuitsBlock(int64_t entries) {
  return 256 <= entries && entries <= 1 << 15;
}

// A GPU's scratch for one round, beside what its selections take.
inline constexpr int64_t kRoundBytes = 48 << 20;
// The unit that ends a round does up to a round's work again.
inline constexpr double kRoundSeconds = 0.01;

// To solve one point, and to add `terms` parameters' terms to its system.
inline double SecondsPerPoint(const SweepPlan& plan, DeviceKind kind,
                              double terms) {
  if (kind == DeviceKind::kCpu) {
    const double n = plan.order;
    return 1e-8 + n * (n + 1) * (0.2e-9 * n + 0.5e-9 * terms);
  }
  const double n = PaddedOrder(plan.order);
  const double solve = plan.order <= kMaxThreadOrder ? 1.4e-13 : 2.6e-13;
  return 4e-12 + n * (n + 1) * (solve * n + 1.5e-13 * terms);
}

// The terms that a GPU adds for each point of a run, on average.
inline double TermsPerPoint(const SweepPlan& plan) {
  const PointGrid& grid = plan.grid;
  return grid.parameters - grid.slow_parameters +
         (grid.slow_parameters + 1.0) /
             static_cast<double>(std::min(grid.row_length, plan.runs.length));
}

}  // namespace solvent::kernels::sweep

#endif  // SOLVENT_KERNELS_SWEEP_TUNING_H_
