// A team of a few lanes, so that a warp can work on several small problems.
// kernels/core/team.h says what a team is.

#ifndef SOLVENT_KERNELS_DENSE_STORED_GROUP_TEAM_CUH_
#define SOLVENT_KERNELS_DENSE_STORED_GROUP_TEAM_CUH_

#include <cstdint>

#include "kernels/cuda/warp.cuh"

namespace solvent::kernels {

// The teams of a warp may take different branches.
class GroupTeam {
 public:
  static constexpr int kLanes = 8;

  __device__ int size() const { return kLanes; }
  __device__ int rank() const { return lane(); }
  __device__ int warps() const { return 1; }
  __device__ int warp() const { return 0; }
  __device__ int lane() const { return threadIdx.x % kLanes; }
  __device__ GroupTeam OwnWarp() const { return {}; }

  __device__ void Sync() { __syncwarp(members()); }

  // `combine` must be commutative.
  template <typename T, typename Combine>
  __device__ T Reduce(T value, Combine combine) {
    Sync();
#pragma unroll
    for (int distance = 1; distance < kLanes; distance *= 2) {
      value = combine(value, ShuffleWords(value, [&](uint32_t word) {
                        return __shfl_xor_sync(members(), word, distance);
                      }));
    }
    return value;
  }

 private:
  __device__ unsigned members() const {
    return ((1U << kLanes) - 1) << (threadIdx.x % kWarp - lane());
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_STORED_GROUP_TEAM_CUH_
