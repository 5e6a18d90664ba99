// The measured choices for stored factors. None changes a result's bits.

#ifndef SOLVENT_KERNELS_DENSE_STORED_TUNING_H_
#define SOLVENT_KERNELS_DENSE_STORED_TUNING_H_

#include <algorithm>
#include <cstdint>

namespace solvent::kernels {

// How many right-hand sides a group solves for with each load of the factors.
constexpr int ColumnsAbreast(int element_bytes) {
  return element_bytes <= 8 ? 4 : 2;
}

// Who solves for a right-hand side. A warp is soonest done, and the smaller
// teams waste fewer lanes. Threads need neighbours that read the same matrix.
enum class Solver { kThread, kGroup, kWarp };
constexpr Solver ChooseSolver(int order, int columns, int64_t systems,
                              int64_t matrices) {
  const int64_t all_columns = systems * columns;
  if (all_columns < 128 * int64_t{std::max(order, 32)}) return Solver::kWarp;
  const bool few = columns < 4;
  const bool shared = all_columns >= 8 * matrices;
  if (order <= (!shared ? 6 : few ? 32 : 12)) return Solver::kThread;
  return order <= (few ? 16 : 12 * int64_t{columns}) ? Solver::kGroup
                                                     : Solver::kWarp;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_STORED_TUNING_H_
