// Checked launches on one-dimensional grids.

#ifndef SOLVENT_KERNELS_CUDA_LAUNCH_CUH_
#define SOLVENT_KERNELS_CUDA_LAUNCH_CUH_

#include <cstdint>
#include <limits>

#include <absl/status/status.h>

#include "kernels/core/errors.h"
#include "kernels/core/portable.h"
#include "kernels/cuda/check.h"
#include "kernels/cuda/context.h"

namespace solvent::kernels {

inline constexpr int kDefaultBlock = 256;

// Enqueues at least `threads` threads, in whole blocks; nothing for zero.
template <int kBlock = kDefaultBlock, typename... Params, typename... Args>
absl::Status Launch(const CudaContext& context, void (*kernel)(Params...),
                    int64_t threads, const Args&... args) {
  const int64_t blocks = CeilDiv(threads, kBlock);
  if (blocks == 0) return absl::OkStatus();
  if (blocks > std::numeric_limits<int32_t>::max()) {
    return Error(Reason::kLimitExceeded, "a launch of ", blocks,
                 " blocks is more than a grid holds");
  }
  const cudaLaunchConfig_t config{.gridDim = static_cast<unsigned>(blocks),
                                  .blockDim = kBlock,
                                  .stream = context.stream};
  return Check(cudaLaunchKernelEx(&config, kernel, args...), "launch a kernel");
}

__device__ __forceinline__ int64_t GlobalThread() {
  return int64_t{blockIdx.x} * blockDim.x + threadIdx.x;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_CUDA_LAUNCH_CUH_
