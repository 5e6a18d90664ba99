// A warp, or a group of its lanes, solves for a few right-hand sides at once,
// with the arithmetic of kernels/dense/substitute.h, and so with its bits.

#ifndef SOLVENT_KERNELS_DENSE_BLOCK_SUBSTITUTE_CUH_
#define SOLVENT_KERNELS_DENSE_BLOCK_SUBSTITUTE_CUH_

#include <algorithm>
#include <cstddef>

#include "kernels/core/divisor.h"
#include "kernels/cuda/warp.cuh"
#include "kernels/dense/substitute.h"

namespace solvent::kernels {

// One row of several right-hand sides.
template <typename T, int kColumns>
struct alignas(std::min<size_t>(sizeof(T) * kColumns, 16)) Abreast {
  T values[kColumns];
};

// As SolveLower, a row for each lane at a time. Each lane takes from its row
// what is known already, and then the lanes pass their results on by shuffles.
template <int kLanes, bool kUnit, typename Entry, typename T, int kColumns>
__device__ __forceinline__ void SolveLowerInLanes(
    int n, Entry entry, Strided<Abreast<T, kColumns>> y) {
  constexpr int kInFlight = 8;  // Loads of entries.
  const int lane = threadIdx.x % kLanes;
  for (int top = 0; top < n; top += kLanes) {
    const int row = min(top + lane, n - 1);  // Lanes past the end repeat it.
    const Divisor<T> divisor(kUnit ? T{1} : entry(row, row));
    const auto finished = [&](T value) {
      return kUnit ? value : divisor.Divide(value);
    };
    Abreast<T, kColumns> own = y[row];
    T entries[kInFlight];
#pragma unroll 1
    for (int first = 0; first < top; first += kInFlight) {
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) entries[k] = entry(row, first + k);
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
        const Abreast<T, kColumns> known = y[first + k];
#pragma unroll
        for (int c = 0; c < kColumns; ++c)
          own.values[c] = MulAdd(-entries[k], known.values[c], own.values[c]);
      }
    }
#pragma unroll 1
    for (int first = 0; first < min(kLanes, n - 1 - top); first += kInFlight) {
#pragma unroll
      for (int k = 0; k < kInFlight; ++k)
        entries[k] = entry(row, min(top + first + k, n - 1));
#pragma unroll
      for (int k = 0; k < kInFlight; ++k) {
#pragma unroll
        for (T& value : own.values) {
          const T known = GroupBroadcast<kLanes>(finished(value), first + k);
          if (lane > first + k) value = MulAdd(-entries[k], known, value);
        }
      }
    }
#pragma unroll
    for (T& value : own.values) value = finished(value);
    __syncwarp();
    if (top + lane < n) y[row] = own;
    __syncwarp();
  }
}

// Solves for those of the columns `first`, `first + step`, ... that b has, at
// most kColumns. `vectors` is the team's own shared memory. All teams of a warp
// call it together, for one order. Returns the caller's own findings.
template <typename Team, typename T, int kColumns>
__device__ __forceinline__ Findings
SolveAbreast(Team team, const Factors<T>& factors, const System<T>& system,
             int first, int step, Abreast<T, kColumns>* vectors) {
  constexpr int kLanes = Team::kLanes;
  const int n = factors.order;
  if (n == 0) return 0;
  const auto vector = [&](int c) {
    return Strided<T>{&vectors->values[c], kColumns};
  };
  Findings findings = 0;
  int shift = 0;  // Lane c keeps that of vector c.
#pragma unroll 1
  for (int c = 0; c < kColumns && first + c * step < system.columns; ++c) {
    const int own =
        LoadColumn(team, factors, {system.b + first + c * step, system.columns},
                   vector(c), findings);
    if (team.lane() == c) shift = own;
  }
  using Rows = Strided<Abreast<T, kColumns>>;
  SolveLowerInLanes<kLanes, true>(n, factors, Rows{vectors});
  SolveLowerInLanes<kLanes, false>(
      n, [&](int i, int j) { return factors(n - 1 - i, n - 1 - j); },
      Rows{vectors + n - 1, -1});
#pragma unroll 1
  for (int c = 0; c < kColumns; ++c) {
    const int own = GroupBroadcast<kLanes>(shift, c);
    if (first + c * step >= system.columns) continue;
    findings |= StoreColumn(team, factors, vector(c), own,
                            {system.x + first + c * step, system.columns});
  }
  return findings;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_BLOCK_SUBSTITUTE_CUH_
