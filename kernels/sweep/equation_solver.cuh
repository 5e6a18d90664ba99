// One thread solves the systems of a row of the grid, if they differ in one
// equation alone. That goes last, and the others are eliminated once for all.
// So a pivot is the greatest entry of its equation, and unknowns change places
// instead of equations: the transpose of the usual partial pivoting, with the
// same bounds on growth and on the backward error.

#ifndef SOLVENT_KERNELS_SWEEP_EQUATION_SOLVER_CUH_
#define SOLVENT_KERNELS_SWEEP_EQUATION_SOLVER_CUH_

#include <cmath>
#include <cstdint>

#include "kernels/core/scaling.h"
#include "kernels/sweep/pivot.cuh"

namespace solvent::kernels::sweep {

template <typename T, int kOrder>
class EquationSolver {
 public:
  static constexpr int kEntries = kOrder * (kOrder + 1);  // Of a term.

  // The one equation that `term` changes, or else -1.
  static __device__ int FindEquation(const T* term) {
    uint32_t changing = 0;
#pragma unroll
    for (int i = 0; i < kOrder; ++i) {
      bool changes = false;
#pragma unroll
      for (int j = 0; j <= kOrder; ++j) changes |= term[j * kOrder + i] != 0;
      changing |= static_cast<uint32_t>(changes) << i;
    }
    return __popc(changing) == 1 ? __ffs(changing) - 1 : -1;
  }

  // For the systems `base` + t `term`.
  __device__ EquationSolver(const T (&base)[kEntries], const T* term,
                            int equation) {
    Load(base, equation);
#pragma unroll
    for (int k = 0; k < kLast; ++k) {
#pragma unroll
      for (int j = k + 1; j < kOrder; ++j) Contest(k, j);
      pivots_[k] = ModeratePivot<T>(rows_[k][k]);
      sound_ &= HasSoundPivot(rows_[k], k);
#pragma unroll
      for (int i = k + 1; i < kLast; ++i) Eliminate(rows_[i], k);
    }
#pragma unroll
    for (int j = 0; j <= kOrder; ++j) {
      slopes_[j] = term[(j < kOrder ? unknowns_[j] : j) * kOrder + equation];
    }
  }

  // Returns false, with no x, for a system that is near to singular, of extreme
  // scale or not finite. A ThreadSolver must then decide what it is.
  __device__ bool Solve(T t) {
    if (!sound_) return false;
    Row last;
#pragma unroll
    for (int j = 0; j <= kOrder; ++j) {
      last[j] = fma(t, slopes_[j], rows_[kLast][j]);
    }
#pragma unroll
    for (int k = 0; k < kLast; ++k) Eliminate(last, k);
    x_[kLast] = ModeratePivot<T>(last[kLast]).Divide(last[kOrder]);
#pragma unroll
    for (int k = kLast - 1; k >= 0; --k) {
      T rest = rows_[k][kOrder];
#pragma unroll
      for (int j = kLast; j > k; --j) rest = fma(-rows_[k][j], x_[j], rest);
      x_[k] = pivots_[k].Divide(rest);
    }
    // The first of x is made of all the others.
    return HasSoundPivot(last, kLast) && isfinite(x_[0]);
  }

  // As ThreadSolver's.
  template <typename Visit>
  __device__ void ForOwnX(Visit visit) const {
#pragma unroll
    for (int j = 0; j < kOrder; ++j) visit(unknowns_[j], x_[j]);
  }

 private:
  static constexpr int kLast = kOrder - 1;
  using Row = T[kOrder + 1];

  template <typename Value>
  static __device__ void SwapIf(bool swaps, Value& x, Value& y) {
    const Value old = x;
    x = swaps ? y : x;
    y = swaps ? old : y;
  }

  __device__ void Load(const T (&base)[kEntries], int equation) {
#pragma unroll
    for (int e = 0; e < kEntries; ++e) rows_[e % kOrder][e / kOrder] = base[e];
#pragma unroll
    for (int j = 0; j < kOrder; ++j) unknowns_[j] = j;
    if (equation == kLast) return;
#pragma unroll
    for (int i = 0; i < kLast; ++i) {
#pragma unroll
      for (int j = 0; j <= kOrder; ++j) {
        SwapIf(i == equation, rows_[i][j], rows_[kLast][j]);
      }
    }
  }

  // Of columns k and j, makes column k the better pivot for row k.
  __device__ void Contest(int k, int j) {
    const bool swaps = fabs(rows_[k][j]) > fabs(rows_[k][k]);
    SwapIf(swaps, unknowns_[k], unknowns_[j]);
#pragma unroll
    for (Row& row : rows_) SwapIf(swaps, row[k], row[j]);
  }

  // Leaves the multiplier in the place of the entry that it clears.
  __device__ void Eliminate(Row& row, int k) const {
    row[k] = pivots_[k].Divide(row[k]);
#pragma unroll
    for (int j = k + 1; j <= kOrder; ++j) {
      row[j] = fma(-row[k], rows_[k][j], row[j]);
    }
  }

  // Whether the pivot of `row`, the k-th, is moderate, and stands 10 bits above
  // the rounding errors of the rows that were subtracted to make it. Their
  // pivots stand for them, since their entries above this one may be noise too.
  __device__ bool HasSoundPivot(const Row& row, int k) const {
    using F = Format<T>;
    T subtracted = 0;
#pragma unroll
    for (int i = 0; i < k; ++i) {
      subtracted = fma(fabs(row[i]), fabs(rows_[i][i]), subtracted);
    }
    const T least = fma(subtracted, F::PowerOfTwo(10 - F::kDigits),
                        F::PowerOfTwo(-F::kSafeRange));
    return least <= fabs(row[k]) &&
           fabs(row[k]) <= F::PowerOfTwo(F::kSafeRange);
  }

  Row rows_[kOrder];      // The last is the changing equation, at t = 0.
  Row slopes_;            // What t multiplies in that.
  int unknowns_[kOrder];  // Of each column.
  ModeratePivot<T> pivots_[kLast];
  bool sound_ = true;  // Of those pivots.
  T x_[kOrder];
};

}  // namespace solvent::kernels::sweep

#endif  // SOLVENT_KERNELS_SWEEP_EQUATION_SOLVER_CUH_
