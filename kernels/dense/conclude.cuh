// For kernels that gather a system's findings from many blocks: each Reports
// what it saw, and ConcludeAll follows.

#ifndef SOLVENT_KERNELS_DENSE_CONCLUDE_CUH_
#define SOLVENT_KERNELS_DENSE_CONCLUDE_CUH_

#include <algorithm>
#include <cstdint>

#include "kernels/core/status.h"
#include "kernels/cuda/launch.cuh"
#include "kernels/dense/factors.h"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

__device__ __forceinline__ void Report(Findings* system, Findings findings) {
  if (findings != 0) atomicOr(system, findings);
}

// Splits a flat index into a system and one of its `per_system` pieces of work.
struct Piece {
  __device__ Piece(int64_t flat, int per_system)
      : flat(flat), system(flat / per_system), index(flat % per_system) {}

  int64_t flat;
  int64_t system;
  int index;
};

inline absl::Status ClearFindings(const CudaContext& context,
                                  Findings* findings, int64_t count) {
  return Check(
      cudaMemsetAsync(findings, 0, count * sizeof(Findings), context.stream),
      "clear the findings");
}

template <typename T>
__global__ void ConcludeKernel(const __grid_constant__ Systems<T> systems,
                               const FactorBatch<T> factors,
                               const Findings* reported, int threads_each) {
  const Piece piece(GlobalThread(), threads_each);
  if (piece.system >= systems.count()) return;
  const System<T> system = systems[piece.system];
  const Findings findings =
      reported[piece.system] |
      FindingsOf(factors.status(systems.matrix(piece.system)));
  if (piece.index == 0) *system.status = StatusByte(findings);
  if (!Failed(findings)) return;
  for (int64_t i = piece.index; i < systems.x_size(); i += threads_each)
    system.x[i] = NotANumber<T>();
}

// Writes each status, with its matrix's own taken in, and NaN over the x of
// each failed system.
template <typename T>
absl::Status ConcludeAll(const CudaContext& context, const Systems<T>& systems,
                         const FactorBatch<T>& factors,
                         const Findings* reported) {
  constexpr int kElementsEach = 64;
  const int threads_each = systems.x_size() / kElementsEach + 1;
  return Launch(context, ConcludeKernel<T>, systems.count() * threads_each,
                systems, factors, reported, threads_each);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_CONCLUDE_CUH_
