// A block factors, or solves, one system in its shared memory.

#ifndef SOLVENT_KERNELS_DENSE_BLOCK_CUH_
#define SOLVENT_KERNELS_DENSE_BLOCK_CUH_

#include <cstdint>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/dense/eliminate.h"
#include "kernels/dense/substitute.h"
#include "kernels/dense/systems.h"
#include "kernels/dense/tuning.h"

namespace solvent::kernels {

// The layout of that memory, for orders up to `order`.
template <typename T>
struct BlockRoom {
  static constexpr int kMaxThreads = BlockThreads(kMaxBlockOrder);

  // With an odd pitch, a row lies in different banks as a column does.
  SOLVENT_PORTABLE int pitch() const { return order | 1; }
  SOLVENT_PORTABLE int threads() const { return warps * kWarp; }
  int64_t bytes() const {
    return order * (sizeof(PivotRow) + sizeof(T) * (pitch() + warps));
  }

  static BlockRoom For(int order) {
    return {order, BlockThreads(order) / kWarp};
  }
  bool Fits(const CudaContext& context) const {
    return order <= kMaxBlockOrder &&
           bytes() + BlockTeam::kSharedBytes <= context.shared_bytes_per_block;
  }
  Grid GridOf(int64_t blocks) const { return {blocks, threads(), bytes()}; }

  __device__ Factors<T> factors(int own_order) const {
    auto* rows = reinterpret_cast<PivotRow*>(SharedMemory());
    return {reinterpret_cast<T*>(rows + order), rows, own_order, pitch()};
  }
  // A vector for each warp.
  __device__ Strided<T> column(int warp) const {
    return {factors(order).lu + order * (pitch() + warp)};
  }

  int order;
  int warps;
};

template <typename T>
__device__ __forceinline__ void SolveInBlock(BlockTeam& team, Method method,
                                             const System<T>& system,
                                             const BlockRoom<T>& room) {
  const Factors<T> factors = room.factors(system.order);
  Findings findings = Factor(team, method, system.a, factors);
  if (system.columns == 1) {
    findings |= SolveColumn(team, factors, system, 0, room.column(0));
  } else {
    WarpTeam warp = team.OwnWarp();
    for (int column = team.warp(); column < system.columns;
         column += team.warps()) {
      findings |=
          SolveColumn(warp, factors, system, column, room.column(team.warp()));
    }
  }
  Conclude(team, system, findings);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_BLOCK_CUH_
