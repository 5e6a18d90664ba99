// Defines EnqueueFused. It has a file for each dtype, so that the unrolled
// kernels compile in parallel.

#ifndef SOLVENT_KERNELS_SOLVE_FUSED_CUH_
#define SOLVENT_KERNELS_SOLVE_FUSED_CUH_

#include <cstdint>
#include <tuple>

#include "kernels/cuda/launch.cuh"
#include "kernels/dense/register_cholesky.cuh"
#include "kernels/dense/register_lu.cuh"
#include "kernels/dense/register_solve.cuh"
#include "kernels/dense/tuning.h"
#include "kernels/solve/fused.h"

namespace solvent::kernels {

template <typename Matrix, typename Tiling, typename T>
__global__ void __launch_bounds__(Tiling::kWarps* kWarp, Tiling::kBlocks)
    FusedSolveKernel(const __grid_constant__ Systems<T> systems) {
  __shared__ typename Matrix::Tile tiles[Tiling::kWarps];
  Matrix matrix(tiles[threadIdx.x / kWarp], systems.order(), systems.order());
  const int64_t index = GlobalThread() / Tiling::kLanes;
  const bool active = index < systems.count();
  SolveInRegisters<Tiling::kLanes>(
      matrix, systems[active ? index : systems.count() - 1], active);
}

// Launches the first of the tilings that holds the systems.
template <template <typename, int, int> class Matrix, typename T,
          typename Tiling, typename... Larger>
absl::Status LaunchFused(const CudaContext& context, const Systems<T>& systems,
                         std::tuple<Tiling, Larger...>) {
  if constexpr (sizeof...(Larger) > 0) {
    if (systems.order() > Tiling::kOrder) {
      return LaunchFused<Matrix>(context, systems, std::tuple<Larger...>());
    }
  }
  return Launch<Tiling::kWarps * kWarp>(
      context,
      FusedSolveKernel<Matrix<T, Tiling::kOrder, Tiling::kLanes>, Tiling, T>,
      systems.count() * Tiling::kLanes, systems);
}

template <typename T>
absl::Status EnqueueFused(const CudaContext& context, Method method,
                          const Systems<T>& systems) {
  return method == Method::kCholesky
             ? LaunchFused<RegisterCholesky>(context, systems,
                                             CoarseTilings<T>())
             : LaunchFused<RegisterLu>(context, systems, LuTilings<T>());
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_FUSED_CUH_
