// The dense solvers' measured choices. docs/performance.md says how to repeat
// them.

#ifndef SOLVENT_KERNELS_DENSE_TUNING_H_
#define SOLVENT_KERNELS_DENSE_TUNING_H_

#include <algorithm>
#include <cstdint>

#include "kernels/core/scalar.h"

namespace solvent::kernels {

// Up to this order a GPU solves within a warp, and the host without LAPACK.
inline constexpr int kMaxSmallOrder = 32;
// Up to this one a GPU solves with a block for each matrix: in its shared
// memory, if that is enough.
inline constexpr int kMaxBlockOrder = 160;

// A kernel that factors and solves takes a system's right-hand sides in turn.
// With more than this, it is faster to store the factors and share the work
// out.
constexpr int MaxFusedColumns(int order) {
  return order <= kMaxSmallOrder ? 8 : 32;
}

// In a block that works on one matrix.
constexpr int BlockThreads(int order) {
  return order <= 32 ? 32 : order <= 64 ? 64 : order <= 128 ? 256 : 512;
}

// The libraries work on scaled copies, made for this many systems at a time.
constexpr int64_t LibraryGroupSize(int64_t bytes_each, int64_t systems) {
  constexpr int64_t kGroupBytes = int64_t{256} << 20;
  return std::max<int64_t>(std::min(systems, kGroupBytes / bytes_each), 1);
}

// Every GPU has at least this for a block, so matrices that fit in it need no
// scratch for a library.
constexpr bool AlwaysFitsBlock(int64_t element_bytes, int64_t order) {
  constexpr int64_t kLeastSharedBytes = 64 << 10;
  return order <= kMaxBlockOrder &&
         element_bytes * order * order <= kLeastSharedBytes * 3 / 4;
}

// Whether one cuBLAS batch beats a cuSOLVER call for each system of a group.
// A small batch takes about as long whatever its size, and the break-even grows
// with the order: faster in float32.
constexpr bool PreferBatched(int64_t element_bytes, int64_t order,
                             int64_t systems) {
  return systems > 1 && systems * 80 >= order &&
         (element_bytes > 4 || systems * 27000 >= order * order);
}

// cuSOLVER states its workspace only to a handle, so the plan bounds it, at
// several times what CUDA 13.0 asks for.
constexpr int64_t SolverWorkspaceElements(int64_t order) {
  return order * order / 64 + 64 * order + 4096;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_TUNING_H_
