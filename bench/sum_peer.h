#ifndef SOLVENT_BENCH_SUM_PEER_H_
#define SOLVENT_BENCH_SUM_PEER_H_

#include <cstddef>

#include <absl/status/statusor.h>

#include "bench/device_tools.h"
#include "bench/gpu.h"
#include "kernels/core/errors.h"

namespace solvent::bench {

// The seconds that cub::DeviceReduce::Sum takes over `x`.
template <typename T>
absl::StatusOr<double> TimeCubSum(Gpu& gpu, kernels::DeviceSpan x) {
  const auto count = static_cast<int>(x.size / sizeof(T));
  size_t bytes = 0;
  SOLVENT_RETURN_IF_ERROR(
      CubSum<T>(gpu.context(), nullptr, bytes, x.as<T>(), nullptr, count));
  SOLVENT_ASSIGN_OR_RETURN(const kernels::DeviceSpan scratch,
                           gpu.Allocate(bytes));
  SOLVENT_ASSIGN_OR_RETURN(const kernels::DeviceSpan sum,
                           gpu.Allocate(sizeof(T)));
  return gpu.Time([&] {
    return CubSum<T>(gpu.context(), scratch.data, bytes, x.as<T>(), sum.as<T>(),
                     count);
  });
}

}  // namespace solvent::bench

#endif  // SOLVENT_BENCH_SUM_PEER_H_
