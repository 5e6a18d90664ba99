// A GPU's teams. kernels/core/team.h says what a team is. Blocks are whole
// warps.

#ifndef SOLVENT_KERNELS_CUDA_TEAMS_CUH_
#define SOLVENT_KERNELS_CUDA_TEAMS_CUH_

#include <cooperative_groups.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "kernels/core/team.h"
#include "kernels/cuda/context.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/cuda/warp.cuh"

namespace solvent::kernels {

class WarpTeam {
 public:
  static constexpr int kLanes = kWarp;

  __device__ int size() const { return kWarp; }
  __device__ int rank() const { return lane(); }
  __device__ int warps() const { return 1; }
  __device__ int warp() const { return 0; }
  __device__ int lane() const { return threadIdx.x % kWarp; }
  __device__ WarpTeam OwnWarp() const { return {}; }

  __device__ void Sync() { __syncwarp(); }

  template <typename T, typename Combine>
  __device__ T Reduce(T value, Combine combine) {
    Sync();
#pragma unroll
    for (int distance = kWarp / 2; distance > 0; distance /= 2) {
      value = combine(value, ShuffleDown(value, distance));
    }
    return GroupBroadcast<kWarp>(value, 0);
  }

  // A search for a pivot waits on this one, which takes two instructions.
  __device__ uint64_t Reduce(uint64_t value, Greater) {
    Sync();
    const uint32_t high = GroupMax<kWarp, uint32_t>(value >> 32);
    return uint64_t{high} << 32 |
           GroupMax<kWarp, uint32_t>(value >> 32 == high ? value : 0);
  }
};

// Where the parts of a team meet to reduce. Reductions take the two rows in
// turn, so that one barrier is enough for each.
template <int kParts>
struct Meeting {
  struct alignas(16) Slot {
    template <typename T>
    __device__ T& as() {
      static_assert(sizeof(T) <= sizeof(bytes));
      return *reinterpret_cast<T*>(bytes);
    }

    std::byte bytes[kMaxReducedBytes];
  };

  Slot slots[2][kParts];
};

// A kernel makes at most one, and passes it by reference.
class BlockTeam : public WarpTeam {
 public:
  static constexpr int kMaxWarps = 16;
  // What it takes of the block's shared memory.
  static constexpr int kSharedBytes = sizeof(Meeting<kMaxWarps>);

  __device__ int size() const { return blockDim.x; }
  __device__ int rank() const { return threadIdx.x; }
  __device__ int warps() const { return blockDim.x / kWarp; }
  __device__ int warp() const { return threadIdx.x / kWarp; }

  __device__ void Sync() { __syncthreads(); }

  template <typename T, typename Combine>
  __device__ T Reduce(T value, Combine combine) {
    auto& slots = meeting().slots[turn_ ^= 1];
    value = OwnWarp().Reduce(value, combine);
    if (lane() == 0) slots[warp()].as<T>() = value;
    Sync();
    if constexpr (std::is_same_v<T, uint64_t>) {
      return OwnWarp().Reduce(lane() < warps() ? slots[lane()].as<T>() : 0,
                              combine);
    }
    value = slots[0].as<T>();
    for (int i = 1; i < warps(); ++i) value = combine(value, slots[i].as<T>());
    return value;
  }

 private:
  static __device__ Meeting<kMaxWarps>& meeting() {
    __shared__ Meeting<kMaxWarps> meeting;
    return meeting;
  }

  int turn_ = 0;
};

// For one large problem. A Sync takes a microsecond or two. The kernel must be
// launched on WholeDevice, with __launch_bounds__(kThreads).
class GridTeam : public WarpTeam {
 public:
  static constexpr int kThreads = BlockTeam::kMaxWarps * kWarp;  // In a block.
  static constexpr int kMaxBlocks = kGridTeamBytes / sizeof(Meeting<1>);

  static Grid WholeDevice(const CudaContext& context) {
    return {.blocks = std::min(context.multiprocessors, +kMaxBlocks),
            .threads = kThreads,
            .cooperative = true};
  }

  // `scratch` is kGridTeamBytes of device memory.
  __device__ explicit GridTeam(void* scratch)
      : meeting_(*static_cast<Meeting<kMaxBlocks>*>(scratch)) {}

  __device__ int size() const { return gridDim.x * kThreads; }
  __device__ int rank() const { return warp() * kWarp + lane(); }
  __device__ int warps() const { return size() / kWarp; }
  // Neighbours are on different multiprocessors, so that a few warps' work is
  // spread too.
  __device__ int warp() const { return block_.warp() * gridDim.x + blockIdx.x; }

  __device__ BlockTeam& OwnBlock() { return block_; }

  __device__ void Sync() { cooperative_groups::this_grid().sync(); }

  template <typename T, typename Combine>
  __device__ T Reduce(T value, Combine combine) {
    auto& slots = meeting_.slots[turn_ ^= 1];
    value = block_.Reduce(value, combine);
    if (threadIdx.x == 0) slots[blockIdx.x].as<T>() = value;
    Sync();
    return block_.Reduce(
        threadIdx.x < gridDim.x ? slots[threadIdx.x].as<T>() : T{}, combine);
  }

 private:
  BlockTeam block_;
  Meeting<kMaxBlocks>& meeting_;
  int turn_ = 0;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_TEAMS_CUH_
