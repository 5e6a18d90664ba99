// A block factors, or solves, one system in its shared memory.

#ifndef SOLVENT_KERNELS_DENSE_BLOCK_SOLVE_CUH_
#define SOLVENT_KERNELS_DENSE_BLOCK_SOLVE_CUH_

#include <cstdint>

#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/teams.cuh"
#include "kernels/dense/block/eliminate.cuh"
#include "kernels/dense/block/substitute.cuh"
#include "kernels/dense/block/tuning.h"
#include "kernels/dense/eliminate.h"
#include "kernels/dense/systems.h"
#include "kernels/dense/tuning.h"

namespace solvent::kernels {

// The layout of that memory, for orders up to `order`.
template <typename T>
struct BlockRoom {
  // A kernel's launch bounds.
  static constexpr int kMaxThreads = kMaxBlockWarps * kWarp;
  static constexpr int kMinBlocks = BlocksOfMostWarps(sizeof(T));

  // With an odd pitch, a row lies in different banks as a column does.
  SOLVENT_PORTABLE int pitch() const { return order | 1; }
  int threads() const { return BlockWarps(order) * kWarp; }
  int64_t vector_bytes() const { return sizeof(T) * kBlockPanel * order; }
  int64_t bytes() const {
    return vector_bytes() + order * (sizeof(PivotRow) + sizeof(T) * pitch());
  }

  bool Fits(const CudaContext& context) const {
    constexpr int kStaticBytes =
        BlockTeam::kSharedBytes + sizeof(typename BlockElimination<T>::Board);
    return order <= kMaxBlockOrder &&
           bytes() + kStaticBytes <= context.shared_bytes_per_block;
  }
  Grid GridOf(int64_t blocks) const { return {blocks, threads(), bytes()}; }

  // There are kBlockPanel of them: for the elimination, and then one a warp.
  __device__ T* vector(int index) const {
    return reinterpret_cast<T*>(SharedMemory()) + index * order;
  }
  __device__ Factors<T> factors(int own_order) const {
    auto* rows = reinterpret_cast<PivotRow*>(vector(kBlockPanel));
    return {reinterpret_cast<T*>(rows + order), rows, own_order, pitch()};
  }

  int order;
};

// As Factor. It needs only the room's vectors: `factors` may lie anywhere.
template <typename T>
__device__ __forceinline__ Findings FactorInBlock(BlockTeam& team,
                                                  Method method, const T* a,
                                                  const Factors<T>& factors,
                                                  const BlockRoom<T>& room) {
  const Findings findings = Load(team, method, a, factors);
  if (Failed(findings)) return findings;
  BlockElimination<T>(method, factors, room.vector(0)).Run();
  return InspectPivots(team, method, factors);
}

template <typename T>
__device__ __forceinline__ void SolveInBlock(BlockTeam& team, Method method,
                                             const System<T>& system,
                                             const BlockRoom<T>& room) {
  const Factors<T> factors = room.factors(system.order);
  Findings findings = FactorInBlock(team, method, system.a, factors, room);
  const int solvers = min(team.warps(), kBlockPanel);
  for (int column = team.warp();
       team.warp() < solvers && column < system.columns; column += solvers) {
    findings |= SolveAbreast(
        team.OwnWarp(), factors, system, column, 1,
        reinterpret_cast<Abreast<T, 1>*>(room.vector(team.warp())));
  }
  Conclude(team, system, findings);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_BLOCK_SOLVE_CUH_
