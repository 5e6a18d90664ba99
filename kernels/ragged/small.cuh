// Defines EnqueueSmallMembers. It has two files, so that the unrolled kernels
// compile in parallel.

#ifndef SOLVENT_KERNELS_RAGGED_SMALL_CUH_
#define SOLVENT_KERNELS_RAGGED_SMALL_CUH_

#include <algorithm>
#include <cstdint>
#include <tuple>

#include "kernels/cuda/launch.cuh"
#include "kernels/dense/register_lu.cuh"
#include "kernels/dense/register_solve.cuh"
#include "kernels/dense/tuning.h"
#include "kernels/ragged/small.h"

namespace solvent::kernels {

// The warps take the list in turn.
template <typename Tiling, typename T>
__global__ void __launch_bounds__(Tiling::kWarps* kWarp, Tiling::kBlocks)
    SmallMembersKernel(const Members<T> members, const MemberList list) {
  using Lu = RegisterLu<T, Tiling::kOrder, Tiling::kLanes>;
  __shared__ typename Lu::Tile tiles[Tiling::kWarps];
  const int count = *list.count;
  const int stride = gridDim.x * blockDim.x / Tiling::kLanes;
  for (int place = GlobalThread() / Tiling::kLanes;
       __any_sync(kAllLanes, place < count); place += stride) {
    const System<T> system = members[list.members[min(place, count - 1)]];
    Lu lu(tiles[threadIdx.x / kWarp], system.order,
          GroupMax<kWarp>(system.order));
    SolveInRegisters<Tiling::kLanes>(lu, system, place < count);
    __syncwarp();
  }
}

template <typename T, typename... Tilings>
absl::Status LaunchSmallMembers(const CudaContext& context,
                                const Members<T>& members,
                                const SortedMembers& sorted, int64_t most,
                                std::tuple<Tilings...>) {
  // More blocks than run at once, so that the device evens their work out.
  constexpr int64_t kWaves = 8;
  absl::Status status;
  int size_class = 0;
  const auto launch = [&]<typename Tiling>(Tiling) {
    constexpr int kThreads = Tiling::kWarps * kWarp;
    const int64_t blocks =
        std::min(CeilDiv(most * Tiling::kLanes, kThreads),
                 kWaves * Tiling::kBlocks * context.multiprocessors);
    status.Update(Launch(context, SmallMembersKernel<Tiling, T>,
                         Grid{blocks, kThreads}, members,
                         sorted.list(size_class++)));
  };
  (launch(Tilings()), ...);
  return status;
}

template <typename T>
absl::Status EnqueueSmallMembers(const CudaContext& context,
                                 const Members<T>& members,
                                 const SortedMembers& sorted, int64_t most) {
  return LaunchSmallMembers(context, members, sorted, most, RaggedTilings<T>());
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_RAGGED_SMALL_CUH_
