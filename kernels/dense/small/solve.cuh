// Defines EnqueueSmall. It has a file for each dtype, so that the unrolled
// kernels compile in parallel.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_SOLVE_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_SOLVE_CUH_

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "kernels/cuda/launch.cuh"
#include "kernels/dense/small/cholesky.cuh"
#include "kernels/dense/small/kernel.cuh"
#include "kernels/dense/small/lu.cuh"
#include "kernels/dense/small/solve.h"
#include "kernels/dense/small/tuning.h"

namespace solvent::kernels {

// Launches the first of the tilings that holds the systems.
template <template <typename, typename> class Matrix, typename T,
          typename Tiling, typename... Larger>
absl::Status LaunchSmall(const CudaContext& context, const SmallBatch<T>& batch,
                         std::tuple<Tiling, Larger...>) {
  if constexpr (sizeof...(Larger) > 0) {
    if (batch.max_order() > Tiling::kOrder)
      return LaunchSmall<Matrix>(context, batch, std::tuple<Larger...>());
  }
  int64_t blocks = CeilDiv(batch.most() * Tiling::kLanes, kWarp);
  if (batch.ragged())
    blocks = std::min(blocks, kRaggedBlocks * context.multiprocessors);
  using Solver = Matrix<T, Tiling>;
  return Launch(context, SmallSolveKernel<Solver, Tiling::kBlocks, T>,
                Grid{blocks, kWarp, kDynamicBytes<typename Solver::WarpTile>},
                batch);
}

template <typename T>
absl::Status EnqueueSmall(const CudaContext& context, Method method,
                          const SmallBatch<T>& batch) {
  return method == Method::kCholesky
             ? LaunchSmall<SmallCholesky>(context, batch, CholeskyTilings<T>())
             : LaunchSmall<SmallLu>(context, batch, LuTilings<T>());
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_SOLVE_CUH_
