#include "kernels/cuda/launch.cuh"
#include "kernels/tridiagonal/cuda.h"
#include "kernels/tridiagonal/pivoting.h"

namespace solvent::kernels::tridiagonal {
namespace {

constexpr int kBlock = 128;

// With its order known, a system stays in registers.
template <typename T, int kOrder>
__global__ void __launch_bounds__(kBlock)
    SolveShort(const __grid_constant__ Systems<T> systems) {
  const int64_t i = GlobalThread();
  if (i >= systems.count()) return;
  System<T> system = systems[i];
  system.order = kOrder;
  Row<T> rows[kOrder];
  systems.status(i) = StatusByte(SolveAlone(system, rows));
}

template <typename T, int kOrder = kMaxShortOrder>
auto KernelFor(int64_t order) {
  if constexpr (kOrder > 1) {
    if (order < kOrder) return KernelFor<T, kOrder - 1>(order);
  }
  return &SolveShort<T, kOrder>;
}

}  // namespace

template <typename T>
absl::Status EnqueueShort(const CudaContext& context,
                          const Systems<T>& systems) {
  return Launch<kBlock>(context, KernelFor<T>(systems.order()), systems.count(),
                        systems);
}

#define SOLVENT_INSTANTIATE(T) \
  template absl::Status EnqueueShort(const CudaContext&, const Systems<T>&)
SOLVENT_INSTANTIATE(float);
SOLVENT_INSTANTIATE(double);
SOLVENT_INSTANTIATE(Complex<float>);
SOLVENT_INSTANTIATE(Complex<double>);

}  // namespace solvent::kernels::tridiagonal
