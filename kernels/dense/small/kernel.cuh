// A warp solves a few small systems: it reads a and b once, writes x and the
// statuses, and keeps the factors in shared memory.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_KERNEL_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_KERNEL_CUH_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "kernels/core/status.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"
#include "kernels/dense/small/batch.h"

namespace solvent::kernels {

// `Matrix` is a SmallLu or a SmallCholesky.
template <typename Matrix, typename T>
__device__ __forceinline__ void SolveInWarp(typename Matrix::WarpTile& tile,
                                            const System<T>& system,
                                            bool whole) {
  using Group = Matrix::Group;
  tile.Load(system, whole);
  Matrix matrix(tile, system.order);
  Findings findings = matrix.Factor(system.a, /*padded=*/!whole);
  for (int column = 0; column < system.columns; ++column) {
    if (column > 0) tile.LoadColumn(system, column, whole);
    findings |= matrix.Solve();
    tile.Store(system, column, whole);
  }

  findings = Group::Or(findings);
  if (Group::rank() == 0 && system.status != nullptr)
    *system.status = StatusByte(findings);
  __syncwarp();
  const int spoiled = Failed(findings) ? system.order * system.columns : 0;
#pragma unroll 1
  for (int i = Group::rank(); __any_sync(kAllLanes, i < spoiled);
       i += kWarp / Group::kPerWarp) {
    if (i < spoiled) system.x[i] = NotANumber<T>();
  }
}

// Only the data centre's GPUs hold more than 16 blocks on a multiprocessor.
constexpr int ResidentBlocks(int wanted) {
#if __CUDA_ARCH__ == 800 || __CUDA_ARCH__ == 900 || __CUDA_ARCH__ / 100 == 10
  return wanted;
#else
  return std::min(wanted, 16);
#endif
}

// Static shared memory makes the faster code, but holds only 48 KiB.
template <typename Tile>
inline constexpr int kDynamicBytes = sizeof(Tile) > (48 << 10) ? sizeof(Tile)
                                                               : 0;

template <typename Tile>
__device__ __forceinline__ Tile& SharedTile() {
  if constexpr (kDynamicBytes<Tile> > 0) {
    extern __shared__ __align__(alignof(Tile)) std::byte large_tile[];
    return *reinterpret_cast<Tile*>(large_tile);
  } else {
    __shared__ Tile tile;
    return tile;
  }
}

// A block is one warp, and the blocks take the batch in turn.
template <typename Matrix, int kBlocks, typename T>
__global__ void __launch_bounds__(kWarp, ResidentBlocks(kBlocks))
    SmallSolveKernel(const __grid_constant__ SmallBatch<T> batch) {
  using Group = Matrix::Group;
  auto& tile = SharedTile<typename Matrix::WarpTile>();
  const int64_t count = batch.count();
#pragma unroll 1
  for (int64_t first = int64_t{blockIdx.x} * Group::kPerWarp;
       __all_sync(kAllLanes, first < count);
       first += int64_t{gridDim.x} * Group::kPerWarp) {
    // A group with no system of its own joins in with an empty one.
    const int64_t index = first + Group::index();
    System<T> system = batch[std::min(index, count - 1)];
    if (index >= count) system.order = 0, system.status = nullptr;
    system.columns = batch.columns();
    // The vote tells the compiler that the warp stays together.
    const bool whole = __all_sync(
        kAllLanes, batch.IsPacked(Matrix::WarpTile::kOrder) && index < count);
    SolveInWarp<Matrix>(tile, system, whole);
  }
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_KERNEL_CUH_
