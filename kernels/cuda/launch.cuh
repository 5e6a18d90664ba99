// Checked launches on one-dimensional grids.

#ifndef SOLVENT_KERNELS_CUDA_LAUNCH_CUH_
#define SOLVENT_KERNELS_CUDA_LAUNCH_CUH_

#include <cstddef>
#include <cstdint>
#include <limits>

#include <absl/status/status.h>

#include "kernels/core/errors.h"
#include "kernels/core/portable.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/context.h"

namespace solvent::kernels {

inline constexpr int kDefaultBlock = 256;

struct Grid {
  int64_t blocks = 0;
  int threads = kDefaultBlock;  // In each block.
  int64_t shared_bytes = 0;     // Dynamic, in each block.
  bool cooperative = false;     // Whether the blocks wait for each other.
  // Whether it may be launched while the kernel before it still runs, which
  // hides most of the gap between short ones. Both must call JoinChain.
  bool chained = false;
};

// A thread calls this before it touches device memory. It waits for the kernel
// before to finish, and lets the next one be launched.
__device__ __forceinline__ void JoinChain() {
#if __CUDA_ARCH__ >= 900
  cudaGridDependencySynchronize();
  cudaTriggerProgrammaticLaunchCompletion();
#endif
}

// Enqueues nothing for no blocks.
template <typename... Params, typename... Args>
absl::Status Launch(const CudaContext& context, void (*kernel)(Params...),
                    const Grid& grid, const Args&... args) {
  if (grid.blocks == 0) return absl::OkStatus();
  if (grid.blocks > std::numeric_limits<int32_t>::max()) {
    return Error(Reason::kLimitExceeded, "a launch of ", grid.blocks,
                 " blocks is more than a grid holds");
  }
  // Past 48 KiB, static memory included, a kernel must ask first.
  if (grid.shared_bytes > (32 << 10)) {
    SOLVENT_RETURN_IF_ERROR(
        Check(cudaFuncSetAttribute(kernel,
                                   cudaFuncAttributeMaxDynamicSharedMemorySize,
                                   static_cast<int>(grid.shared_bytes)),
              "reserve shared memory"));
  }
  cudaLaunchAttribute attribute{.id = cudaLaunchAttributeIgnore};
  if (grid.cooperative) {
    attribute.id = cudaLaunchAttributeCooperative;
    attribute.val.cooperative = 1;
  } else if (grid.chained) {
    cudaFuncAttributes compiled{};
    SOLVENT_RETURN_IF_ERROR(
        Check(cudaFuncGetAttributes(&compiled, kernel), "describe a kernel"));
    // Code for an older card does not wait, even when it runs on a newer one.
    if (compiled.ptxVersion >= 90) {
      attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
      attribute.val.programmaticStreamSerializationAllowed = 1;
    }
  }
  const cudaLaunchConfig_t config{
      .gridDim = static_cast<unsigned>(grid.blocks),
      .blockDim = static_cast<unsigned>(grid.threads),
      .dynamicSmemBytes = static_cast<size_t>(grid.shared_bytes),
      .stream = context.stream,
      .attrs = &attribute,
      .numAttrs = attribute.id == cudaLaunchAttributeIgnore ? 0U : 1U};
  return Check(cudaLaunchKernelEx(&config, kernel, args...), "launch a kernel");
}

// Enqueues at least `threads` threads, in whole blocks.
template <int kBlock = kDefaultBlock, typename... Params, typename... Args>
absl::Status Launch(const CudaContext& context, void (*kernel)(Params...),
                    int64_t threads, const Args&... args) {
  return Launch(context, kernel, Grid{CeilDiv(threads, kBlock), kBlock},
                args...);
}

// The block's dynamic shared memory.
__device__ __forceinline__ std::byte* SharedMemory() {
  extern __shared__ __align__(16) std::byte shared_memory[];
  return shared_memory;
}

__device__ __forceinline__ int64_t GlobalThread() {
  return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_LAUNCH_CUH_
