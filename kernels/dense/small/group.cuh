// The lanes of a warp that share one system.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_GROUP_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_GROUP_CUH_

#include <cstdint>

#include "kernels/cuda/warp.cuh"

namespace solvent::kernels {

// Neighbouring lanes belong to different groups. Shared memory serves
// neighbours together, and Tile keeps different groups in different banks, so
// each lane can reach any row of its system at full speed.
//
// All 32 lanes must make each call together.
template <int kLanes>
struct SystemGroup {
  static constexpr int kPerWarp = kWarp / kLanes;

  static __device__ int index() { return threadIdx.x % kPerWarp; }
  static __device__ int rank() { return threadIdx.x % kWarp / kPerWarp; }

  // The value held by the member whose rank is `row` modulo kLanes.
  template <typename T>
  static __device__ T Broadcast(T value, uint32_t row) {
    if constexpr (kLanes == 1) return value;
    return GroupBroadcast<kWarp>(value, row * kPerWarp + index());
  }

  static __device__ int Max(int value) {
#pragma unroll
    for (int distance = kPerWarp; distance < kWarp; distance *= 2) {
      value = max(value, __shfl_xor_sync(kAllLanes, value, distance));
    }
    return value;
  }

  static __device__ uint32_t Or(uint32_t bits) {
#pragma unroll
    for (int distance = kPerWarp; distance < kWarp; distance *= 2) {
      bits |= __shfl_xor_sync(kAllLanes, bits, distance);
    }
    return bits;
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_GROUP_CUH_
