#include <cstddef>
#include <cstdint>

#include "kernels/dense/block/solve.cuh"
#include "kernels/dense/stored/stored.h"
#include "kernels/dense/stored/warp_factor.cuh"

namespace solvent::kernels {
namespace {

// A block a matrix, which it factors in shared memory or else where the factors
// are to stay.
template <typename T, bool kInShared>
__global__ void __launch_bounds__(BlockRoom<T>::kMaxThreads,
                                  kInShared ? BlockRoom<T>::kMinBlocks : 1)
    FactorByBlocks(Method method, const T* a, int64_t first,
                   const FactorBatch<T> batch) {
  BlockTeam team;
  const int64_t matrix = first + blockIdx.x;
  const int n = batch.order;
  const BlockRoom<T> room{n};
  const Factors<T> made = kInShared ? room.factors(n) : batch[matrix];
  const Findings findings =
      FactorInBlock(team, method, a + matrix * n * n, made, room);
  if (team.rank() == 0) batch.status(matrix) = StatusByte(findings);
  if constexpr (kInShared) {
    const Factors<T> kept = batch[matrix];
    for (int j = team.warp(); j < n; j += team.warps()) {
      for (int i = team.lane(); i < n; i += kWarp) kept(i, j) = made(i, j);
    }
    if (team.rank() < n) kept.rows[team.rank()] = made.rows[team.rank()];
  }
}

constexpr int kWarps = 2;  // In a block of FactorByWarps.

// A warp for `each` matrices.
template <typename T>
__global__ void __launch_bounds__(kWarps* kWarp)
    FactorByWarps(Method method, const T* a, int64_t begin, int64_t end,
                  int each, const FactorBatch<T> batch) {
  const int64_t first = begin + GlobalThread() / kWarp * each;
  if (first >= end) return;
  const int n = batch.order;
  std::byte* shared =
      SharedMemory() + threadIdx.x / kWarp * WarpFactorer<T>::SharedBytes(n);
  WarpFactorer<T>(method, a + first * n * n, n, min(end - first, int64_t{each}),
                  shared)
      .Run(batch, first);
}

}  // namespace

template <typename T>
absl::Status EnqueueFactor(const CudaContext& context, Method method,
                           const T* a, UnitRange matrices,
                           const FactorBatch<T>& factors) {
  if (factors.order <= kWarp) {
    const int each = kWarp / WarpFactorer<T>::Lanes(factors.order);
    const Grid grid{
        CeilDiv(CeilDiv(matrices.size(), each), kWarps), kWarps * kWarp,
        int64_t{kWarps} * WarpFactorer<T>::SharedBytes(factors.order)};
    return Launch(context, FactorByWarps<T>, grid, method, a, matrices.begin,
                  matrices.end, each, factors);
  }
  const BlockRoom<T> room{factors.order};
  const bool fits = room.Fits(context);
  const Grid grid{matrices.size(), room.threads(),
                  fits ? room.bytes() : room.vector_bytes()};
  return Launch(context,
                fits ? FactorByBlocks<T, true> : FactorByBlocks<T, false>, grid,
                method, a, matrices.begin, factors);
}

template absl::Status EnqueueFactor(const CudaContext&, Method, const float*,
                                    UnitRange, const FactorBatch<float>&);
template absl::Status EnqueueFactor(const CudaContext&, Method, const double*,
                                    UnitRange, const FactorBatch<double>&);
template absl::Status EnqueueFactor(const CudaContext&, Method,
                                    const Complex<float>*, UnitRange,
                                    const FactorBatch<Complex<float>>&);
template absl::Status EnqueueFactor(const CudaContext&, Method,
                                    const Complex<double>*, UnitRange,
                                    const FactorBatch<Complex<double>>&);

}  // namespace solvent::kernels
