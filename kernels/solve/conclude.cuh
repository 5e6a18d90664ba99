#ifndef SOLVENT_KERNELS_SOLVE_CONCLUDE_CUH_
#define SOLVENT_KERNELS_SOLVE_CONCLUDE_CUH_

#include <algorithm>
#include <cstdint>
#include <limits>

#include "kernels/core/status.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/solve/systems.h"

namespace solvent::kernels {

// For solvers that gather a system's findings from many blocks: each Reports
// what it saw, and Conclude follows.

__device__ __forceinline__ void Report(Findings* system, Findings findings) {
  if (findings != 0) atomicOr(system, findings);
}

template <typename T>
__global__ void ConcludeKernel(const __grid_constant__ Systems<T> systems,
                               const Findings* findings, int threads_each) {
  const int64_t system = GlobalThread() / threads_each;
  const int element = GlobalThread() % threads_each;
  if (system >= systems.count()) return;
  if (element == 0) systems.status(system) = StatusByte(findings[system]);
  if (Failed(findings[system]) && element < systems.x_size()) {
    systems.x(system)[element] = std::numeric_limits<T>::quiet_NaN();
  }
}

// Writes each status, and NaN over the x of each failed system.
template <typename T>
absl::Status Conclude(const CudaContext& context, const Systems<T>& systems,
                      const Findings* findings) {
  const int threads_each = std::max(systems.x_size(), 1);
  return Launch(context, ConcludeKernel<T>, systems.count() * threads_each,
                systems, findings, threads_each);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_CONCLUDE_CUH_
