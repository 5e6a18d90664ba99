#include <cub/device/device_reduce.cuh>

#include "bench/device_tools.h"
#include "kernels/cuda/launch.cuh"

namespace solvent::bench {
namespace {

using kernels::CudaContext;

template <typename T>
__global__ void FillKernel(T* data, int64_t count, uint64_t seed) {
  const int64_t index = kernels::GlobalThread();
  if (index >= count) return;
  // SplitMix64.
  uint64_t bits = ((seed << 40) + index + 1) * 0x9e3779b97f4a7c15;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111eb;
  data[index] = static_cast<T>(static_cast<int64_t>(bits ^ bits >> 31) *
                               (std::is_integral_v<T> ? 0x1p-40 : 0x1p-63));
}

__global__ void SpinKernel(int64_t cycles) {
  const int64_t start = clock64();
  while (clock64() - start < cycles) continue;
}

}  // namespace

template <typename T>
absl::Status FillRandom(const CudaContext& context, T* data, int64_t count,
                        uint64_t seed) {
  return Launch(context, FillKernel<T>, count, data, count, seed);
}

absl::Status HoldUp(const CudaContext& context) {
  return Launch(context, SpinKernel, kernels::Grid{1, 1}, int64_t{100'000});
}

template <typename T>
absl::Status CubSum(const CudaContext& context, void* scratch,
                    size_t& scratch_bytes, const T* data, T* sum, int count) {
  return kernels::Check(cub::DeviceReduce::Sum(scratch, scratch_bytes, data,
                                               sum, count, context.stream),
                        "run CUB's sum");
}

template absl::Status FillRandom(const CudaContext&, float*, int64_t, uint64_t);
template absl::Status FillRandom(const CudaContext&, double*, int64_t,
                                 uint64_t);
template absl::Status FillRandom(const CudaContext&, int32_t*, int64_t,
                                 uint64_t);
template absl::Status FillRandom(const CudaContext&, int64_t*, int64_t,
                                 uint64_t);
template absl::Status CubSum(const CudaContext&, void*, size_t&, const float*,
                             float*, int);
template absl::Status CubSum(const CudaContext&, void*, size_t&, const double*,
                             double*, int);

}  // namespace solvent::bench
