// A block factors a loaded matrix of up to kMaxBlockOrder, with the arithmetic
// and the pivots of kernels/dense/eliminate.h, and so with its bits.
//
// The first warps have a thread for each row, and factor a panel in registers.
// Meanwhile the other warps take the panel before it from the columns beyond.
// Then a thread for each column makes the panel's swaps, and its rows of U.

#ifndef SOLVENT_KERNELS_DENSE_BLOCK_ELIMINATE_CUH_
#define SOLVENT_KERNELS_DENSE_BLOCK_ELIMINATE_CUH_

#include <cstdint>

#include <cuda_awbarrier_primitives.h>

#include "kernels/core/divisor.h"
#include "kernels/cuda/warp.cuh"
#include "kernels/dense/factors.h"
#include "kernels/dense/tuning.h"

namespace solvent::kernels {

inline constexpr int kBlockPanel = 8;

template <typename T>
class BlockElimination {
  static constexpr int kPanel = kBlockPanel;
  static constexpr int kPack = Pack<T>::kSize;
  static constexpr int kMaxRowWarps = CeilDiv(kMaxBlockOrder, kWarp);

  // A warp's best pivot.
  struct alignas(16) Offer {
    T row[kPanel];
    Divisor<T> divisor;
    int place;
  };
  // Steps take two of these in turn, so that one barrier is enough for each.
  struct Election {
    Offer offers[kMaxRowWarps];
    uint32_t keys[kMaxRowWarps];
  };

 public:
  // In the block's shared memory.
  struct Board {
    Election elections[2];
    int swaps[kPanel];  // The place that each of the panel's pivots came from.
    __mbarrier_t row_barrier;
  };

  // The block has at least one warp more than the rows need. `upper` is shared
  // memory for kPanel rows.
  __device__ BlockElimination(Method method, const Factors<T>& factors,
                              T* upper)
      : cholesky_(method == Method::kCholesky),
        a_(factors),
        n_(factors.order),
        upper_(reinterpret_cast<Pack<T>*>(upper)),
        row_warps_((n_ + kWarp - 1) / kWarp),
        place_(rank() < n_ ? rank() : -1) {}

  // The matrix must be visible before, and the factors are so after.
  __device__ void Run() {
    if (row_warps_ <= rank() && rank() < kMaxRowWarps) {
      for (Election& election : board().elections) election.keys[rank()] = 0;
    }
    if (rank() == 0) __mbarrier_init(&board().row_barrier, row_warps_ * kWarp);
    __syncthreads();
    for (int panel = 0; panel < n_; panel += kPanel) {
      if (warp() < row_warps_) {
        FactorPanel(panel);
      } else if (panel > 0) {
        UpdateBeyond(panel);
      }
      __syncthreads();
      if (rank() < n_ && rank() / kPanel != panel / kPanel)
        FinishColumn(panel, rank());
      __syncthreads();
    }
    const PivotRow row = rank() < n_ ? a_.rows[rank()] : PivotRow{};
    __syncthreads();
    if (rank() < n_) a_.rows[place_] = row;
    if (rank() == 0) __mbarrier_inval(&board().row_barrier);
    __syncthreads();
  }

 private:
  static __device__ int rank() { return threadIdx.x; }
  static __device__ int warp() { return threadIdx.x / kWarp; }
  static __device__ int lane() { return threadIdx.x % kWarp; }
  static __device__ Board& board() {
    __shared__ Board board;
    return board;
  }

  // A named barrier (bar.sync 1) solves 6% faster, but after one racecheck
  // reports accesses that a __syncthreads lies between.
  static __device__ void SyncRowWarps() {
    __mbarrier_t* barrier = &board().row_barrier;
    const __mbarrier_token_t token = __mbarrier_arrive(barrier);
    while (!__mbarrier_test_wait(barrier, token)) continue;
  }

  // Takes the last finished panel from entries of `column`, in rows whose
  // multipliers are `lower`.
  template <int kRows>
  __device__ void Update(const T (&lower)[kRows][kPanel], int column,
                         T (&entries)[kRows]) const {
#pragma unroll
    for (int p = 0; p < kPanel / kPack; ++p) {
      const Pack<T> upper = upper_[p * n_ + column];
#pragma unroll
      for (int k = 0; k < kPack; ++k) {
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
          entries[r] =
              MulAdd(-lower[r][p * kPack + k], upper.values[k], entries[r]);
        }
      }
    }
  }

  // This thread's row of the panel, up to date. Columns past the end repeat the
  // last, to no effect.
  __device__ void ReadRow(int panel, T (&row)[kPanel]) const {
#pragma unroll
    for (int j = 0; j < kPanel; ++j)
      row[j] = a_(place_, min(panel + j, n_ - 1));
    if (panel == 0) return;
    T lower[1][kPanel];
#pragma unroll
    for (int k = 0; k < kPanel; ++k)
      lower[0][k] = a_(place_, panel - kPanel + k);
#pragma unroll
    for (int j = 0; j < kPanel; ++j) {
      T entry[] = {row[j]};
      Update(lower, min(panel + j, n_ - 1), entry);
      row[j] = entry[0];
    }
  }

  // The largest entry of the panel's column j, to 15 bits, and of equals the
  // first in the matrix as it came: threads keep their rows, so that is the
  // first thread. It is a valid row even among NaNs.
  __device__ const Offer& ChoosePivot(int panel, int j,
                                      const T (&row)[kPanel]) const {
    constexpr uint32_t kIndexBits = ~kPivotBits;
    constexpr uint32_t kInPlay = 0x80000000;
    Election& election = board().elections[j % 2];
    const Divisor<T> divisor(row[j]);  // While the search is under way.
    const uint32_t size =
        place_ >= panel + j ? kInPlay | (MagnitudeOf(row[j]) & kPivotBits) : 0;
    const uint32_t key = size | (kIndexBits - lane());
    if (GroupMax<kWarp>(key) == key) {
      Offer& offer = election.offers[warp()];
#pragma unroll
      for (int i = j + 1; i < kPanel; ++i) offer.row[i] = row[i];
      offer.divisor = divisor;
      offer.place = place_;
      election.keys[warp()] = size | (kIndexBits - warp());
    }
    SyncRowWarps();
    uint32_t best = 0;
#pragma unroll
    for (const uint32_t offered : election.keys) best = max(best, offered);
    return election.offers[~best & kIndexBits];
  }

  // Cholesky's row k of U is its column k, before that is divided.
  __device__ const Offer& MirrorColumn(int panel, int j, T& entry) const {
    Offer& offer = board().elections[j % 2].offers[0];
    const int k = panel + j;
    if (place_ == k) {
      entry = T{RealPart(entry)};
      offer.divisor = Divisor<T>(entry);
      offer.place = k;
    } else if (k < place_ && place_ < panel + kPanel) {
      offer.row[place_ - panel] = Conj(entry);
    }
    SyncRowWarps();
    if (place_ > k) a_(k, place_) = Conj(entry);
    return offer;
  }

  __device__ void FactorPanel(int panel) {
    const bool in_play = place_ >= panel;
    T row[kPanel] = {};
    if (in_play) ReadRow(panel, row);
#pragma unroll
    for (int j = 0; j < kPanel; ++j) {
      const int k = panel + j;
      if (k >= n_) break;
      const Offer pivot = cholesky_ ? MirrorColumn(panel, j, row[j])
                                    : ChoosePivot(panel, j, row);
      if (rank() == 0) board().swaps[j] = pivot.place;
      place_ = place_ == pivot.place ? k : place_ == k ? pivot.place : place_;
      if (place_ <= k) continue;
      row[j] = pivot.divisor.Divide(row[j]);
#pragma unroll
      for (int i = j + 1; i < kPanel; ++i)
        row[i] = MulAdd(-row[j], pivot.row[i], row[i]);
    }
    const int end = !in_play ? 0 : cholesky_ ? place_ + 1 : n_;
#pragma unroll
    for (int j = 0; j < kPanel; ++j) {
      if (panel + j < end) a_(place_, panel + j) = row[j];
    }
  }

  // Takes the panel before `panel` from the columns after it. The warps share
  // out the columns, and a lane has two rows for each load of U.
  __device__ void UpdateBeyond(int panel) const {
    constexpr int kRows = 2;
    const int left = panel + kPanel + warp() - row_warps_;
    const int warps = blockDim.x / kWarp - row_warps_;
    if (left >= n_) return;
    for (int top = cholesky_ ? panel + kPanel : panel; top < n_;
         top += kRows * kWarp) {
      const int i = top + lane();
      T lower[kRows][kPanel] = {};
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
#pragma unroll
        for (int k = 0; k < kPanel; ++k) {
          if (i + r * kWarp < n_)
            lower[r][k] = a_(i + r * kWarp, panel - kPanel + k);
        }
      }
      const int end = cholesky_ ? min(n_, top + kRows * kWarp) : n_;
#pragma unroll 1
      for (int j = left; j < end; j += warps) {
        T entries[kRows] = {};
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
          if (i + r * kWarp < n_) entries[r] = a_(i + r * kWarp, j);
        }
        Update(lower, j, entries);
#pragma unroll
        for (int r = 0; r < kRows; ++r) {
          if (i + r * kWarp < n_) a_(i + r * kWarp, j) = entries[r];
        }
      }
    }
  }

  // For a column outside the panel.
  __device__ void FinishColumn(int panel, int j) const {
    int swaps[kPanel];
#pragma unroll
    for (int i = 0; i < kPanel; ++i) swaps[i] = board().swaps[i];
    T column[kPanel] = {};
#pragma unroll
    for (int i = 0; i < kPanel; ++i) {
      if (panel + i >= n_) break;
      column[i] = a_(swaps[i], j);
      a_(swaps[i], j) = a_(panel + i, j);
    }
    if (j > panel) {
      if (!cholesky_) {
#pragma unroll
        for (int k = 0; k < kPanel; ++k) {
#pragma unroll
          for (int i = k + 1; i < kPanel; ++i)
            column[i] = MulAdd(-a_(panel + i, panel + k), column[k], column[i]);
        }
      }
#pragma unroll
      for (int p = 0; p < kPanel / kPack; ++p) {
        Pack<T> pack;
#pragma unroll
        for (int k = 0; k < kPack; ++k) pack.values[k] = column[p * kPack + k];
        upper_[p * n_ + j] = pack;
      }
    }
#pragma unroll
    for (int i = 0; i < kPanel; ++i) {
      if (panel + i < n_) a_(panel + i, j) = column[i];
    }
  }

  const bool cholesky_;
  const Factors<T> a_;
  const int n_;
  Pack<T>* const upper_;  // A copy of the last finished panel's rows of U.
  const int row_warps_;
  int place_;  // Where this thread's row now lies; -1 if it has none.
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_BLOCK_ELIMINATE_CUH_
