// Cooperation within a group: an aligned, power-of-two run of a warp's lanes.
// All 32 lanes must make each call together.

#ifndef SOLVENT_KERNELS_CUDA_WARP_CUH_
#define SOLVENT_KERNELS_CUDA_WARP_CUH_

#include <array>
#include <bit>
#include <cstdint>
#include <type_traits>

#include "kernels/core/scalar.h"

namespace solvent::kernels {

inline constexpr int kWarp = 32;
inline constexpr unsigned kAllLanes = 0xffffffff;

// The 16 bytes that one instruction can move.
template <typename T>
struct alignas(16) Pack {
  static constexpr int kSize = 16 / sizeof(T);
  T values[kSize];
};

// Applies `shuffle` to each 32-bit word of a struct.
template <typename T, typename Shuffle>
__device__ __forceinline__ T ShuffleWords(T value, Shuffle shuffle) {
  constexpr int kBytes = sizeof(T);
  // Not by memcpy, for which nvcc may go through local memory.
  auto words = std::bit_cast<std::array<uint32_t, kBytes / 4>>(value);
#pragma unroll
  for (uint32_t& word : words) word = shuffle(word);
  return std::bit_cast<T>(words);
}

// The value held by lane `source` of the caller's group.
template <int kLanes, typename T>
__device__ __forceinline__ T GroupBroadcast(T value, int source) {
  const auto shuffle = [source](auto word) {
    return __shfl_sync(kAllLanes, word, source, kLanes);
  };
  if constexpr (kLanes == 1) {
    return value;
  } else if constexpr (std::is_arithmetic_v<T>) {
    return shuffle(value);
  } else if constexpr (kIsComplex<T>) {
    return {shuffle(value.re), shuffle(value.im)};
  } else {
    return ShuffleWords(value, shuffle);
  }
}

template <int kLanes, typename Integer>
__device__ __forceinline__ Integer GroupMax(Integer value) {
#if __CUDA_ARCH__ >= 800
  if constexpr (kLanes == kWarp) {
    value = __reduce_max_sync(kAllLanes, value);
  } else
#endif
  {
#pragma unroll
    for (int distance = 1; distance < kLanes; distance *= 2) {
      value = max(value, __shfl_xor_sync(kAllLanes, value, distance));
    }
  }
  return value;
}

// The struct held by the lane `distance` above the caller.
template <typename T>
__device__ __forceinline__ T ShuffleDown(T value, int distance) {
  return ShuffleWords(value, [distance](uint32_t word) {
    return __shfl_down_sync(kAllLanes, word, distance);
  });
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_WARP_CUH_
