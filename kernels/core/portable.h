// What code shared between the CPU and CUDA kernels needs.

#ifndef SOLVENT_KERNELS_CORE_PORTABLE_H_
#define SOLVENT_KERNELS_CORE_PORTABLE_H_

#include <cstdint>

#ifdef __CUDACC__
#define SOLVENT_PORTABLE __host__ __device__ __forceinline__
#else
#define SOLVENT_PORTABLE inline
#endif

// Unroll a loop over an array that a GPU is to keep in registers. Keep a rare
// or short one rolled where many instances would multiply the time to compile
// it.
#ifdef __CUDA_ARCH__
#define SOLVENT_UNROLL _Pragma("unroll")
#define SOLVENT_NO_UNROLL _Pragma("unroll 1")
#else
#define SOLVENT_UNROLL
#define SOLVENT_NO_UNROLL
#endif

namespace solvent::kernels {

SOLVENT_PORTABLE constexpr int64_t CeilDiv(int64_t value, int64_t divisor) {
  return (value + divisor - 1) / divisor;
}

SOLVENT_PORTABLE constexpr int64_t RoundUp(int64_t value, int64_t multiple) {
  return CeilDiv(value, multiple) * multiple;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CORE_PORTABLE_H_
