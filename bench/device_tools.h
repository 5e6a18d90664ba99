// The benchmarks' own CUDA code. Each call only enqueues.

#ifndef SOLVENT_BENCH_DEVICE_TOOLS_H_
#define SOLVENT_BENCH_DEVICE_TOOLS_H_

#include <cstddef>
#include <cstdint>

#include <absl/status/status.h>

#include "kernels/cuda/context.h"

namespace solvent::bench {

// Uniform in [-1, 1), or for integers 2^23 times that, as a function of the
// seed and the position.
template <typename T>
absl::Status FillRandom(const kernels::CudaContext& context, T* data,
                        int64_t count, uint64_t seed);

// Keeps the device busy while the host enqueues what follows, so that the time
// of a short kernel leaves out the host's.
absl::Status HoldUp(const kernels::CudaContext& context);

// cub::DeviceReduce::Sum. With null scratch, it only sets `scratch_bytes`.
template <typename T>
absl::Status CubSum(const kernels::CudaContext& context, void* scratch,
                    size_t& scratch_bytes, const T* data, T* sum, int count);

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_DEVICE_TOOLS_H_
