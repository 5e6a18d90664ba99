// LU of one small matrix, held in the registers of a group of lanes.
//
// Lane l holds rows l, l + kLanes, ... Registers cannot be indexed at run time,
// so every loop over them is unrolled, and pivoting moves no row: each row only
// notes the step at which it was chosen. One pass through shared memory then
// puts the rows in that order, and substitution knows where each one is.

#ifndef SOLVENT_KERNELS_SOLVE_REGISTER_LU_CUH_
#define SOLVENT_KERNELS_SOLVE_REGISTER_LU_CUH_

#include <cstdint>

#include <cuda_pipeline.h>

#include "kernels/core/divisor.h"
#include "kernels/core/scaling.h"
#include "kernels/core/status.h"
#include "kernels/cuda/warp.cuh"

namespace solvent::kernels {

// All lanes of a warp call every method together.
template <typename T, int kOrder, int kLanes>
class RegisterLu {
  static constexpr int kPack = Pack<T>::kSize;
  static constexpr int kPacks = kOrder / kPack;
  static_assert(kOrder % kLanes == 0 && kOrder % kPack == 0 && kOrder <= 32);

 public:
  static constexpr int kRows = kOrder / kLanes;  // In each lane.

  // One warp's shared memory. The odd pitch keeps its lanes' rows in different
  // banks.
  struct Tile {
    Pack<T> rows[kRows * kWarp][kPacks | 1];
    T column[kRows * kWarp];
  };

  __device__ RegisterLu(Tile& tile, int order)
      : tile_(tile),
        order_(order),
        lane_(threadIdx.x % kLanes),
        group_start_(threadIdx.x % kWarp - lane_) {}

  // The row of the system that this lane holds in `slot`.
  __device__ int Row(int slot) const { return slot * kLanes + lane_; }

  // Reads, scales and factors the row-major `a`. Returns this lane's findings.
  __device__ Findings Factor(const T* a) {
    if (order_ == kOrder) {
      Stage(a);
    } else {
      StagePadded(a);
    }
    __pipeline_commit();
    __pipeline_wait_prior(0);
    __syncwarp();
    ReadRows();
    const Findings findings = ScaleRows();
    Eliminate();
    return findings | SortRows();
  }

  // Replaces this lane's rows of a right-hand side with those of its solution.
  __device__ void Solve(T (&y)[kRows]) {
    ColumnScale<T> column;
#pragma unroll
    for (int r = 0; r < kRows; ++r) column.Include(y[r], scale_[r]);
    column = {GroupMax<kLanes>(column.top), GroupMax<kLanes>(column.solution)};
    const int shift = column.shift();
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const int total = shift + scale_[r].shift;
      tile_.column[TileRow(step_[r])] =
          total == 0 ? y[r] : Shifted(y[r], total);
    }
    __syncwarp();
#pragma unroll
    for (int r = 0; r < kRows; ++r) y[r] = tile_.column[OwnTileRow(r)];
    __syncwarp();

    SubstituteForward(y);
    SubstituteBack(y);
    if (shift == 0) return;
#pragma unroll
    for (T& value : y) value = Shifted(value, -shift);
  }

 private:
  static constexpr int kUnchosen = -1;

  struct Pivot {
    int row;
    T multiplier[kRows];  // Zero for rows that have been chosen.
  };

  // Out of line, since only extreme systems come here.
  static __device__ __noinline__ T Shifted(T value, int shift) {
    return ldexp(value, shift);
  }

  __device__ int TileRow(unsigned row) const {
    return row / kLanes * kWarp + group_start_ + row % kLanes;
  }
  __device__ int OwnTileRow(int slot) const {
    return slot * kWarp + group_start_ + lane_;
  }
  __device__ T& At(int tile_row, unsigned column) const {
    return tile_.rows[tile_row][column / kPack].values[column % kPack];
  }

  // Copies `a` to the tile, with neighbouring lanes on neighbouring addresses.
  __device__ void Stage(const T* a) {
#pragma unroll
    for (int turn = 0; turn < kRows * kPacks; ++turn) {
      const unsigned pack = turn * kLanes + lane_;
      __pipeline_memcpy_async(
          &tile_.rows[TileRow(pack / kPacks)][pack % kPacks], a + pack * kPack,
          sizeof(Pack<T>));
    }
  }

  // The same, into a corner of the identity. Rows may lie at any alignment.
  __device__ void StagePadded(const T* a) {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (int p = 0; p < kPacks; ++p) tile_.rows[OwnTileRow(r)][p] = {};
      At(OwnTileRow(r), Row(r)) = 1;
    }
    __syncwarp();
#pragma unroll
    for (int row = 0; row < kOrder - 1; ++row) {
#pragma unroll
      for (int r = 0; r < kRows; ++r) {
        const int column = Row(r);
        if (row < order_ && column < order_) {
          __pipeline_memcpy_async(&At(TileRow(row), column),
                                  a + (row * order_ + column), sizeof(T));
        }
      }
    }
  }

  __device__ void ReadRows() {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (int p = 0; p < kPacks; ++p) {
        const Pack<T> pack = tile_.rows[OwnTileRow(r)][p];
#pragma unroll
        for (int i = 0; i < kPack; ++i) a_[r][p * kPack + i] = pack.values[i];
      }
    }
  }

  __device__ Findings ScaleRows() {
    // A quick screen first. A zero entry fails it too, at no risk to the
    // result.
    bool ordinary = true;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll
      for (const T value : a_[r]) {
        scale_[r].peak = max(scale_[r].peak, MagnitudeOf(value));
        scale_[r].floor = min(scale_[r].floor, MagnitudeOf(value));
      }
      ordinary &= scale_[r].IsOrdinary();
    }
    if (__all_sync(kAllLanes, ordinary)) return 0;

    Findings findings = 0;
    Lift<T> lift;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      scale_[r] = {};
#pragma unroll
      for (const T value : a_[r]) scale_[r].Include(value);
      scale_[r].Settle();
      lift.Include(scale_[r]);
      findings |= InspectInput<T>(scale_[r].peak);
    }
    lift = {GroupMax<kLanes>(lift.wanted), GroupMax<kLanes>(lift.top)};
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      scale_[r].shift += lift.shift();
#pragma unroll
      for (T& value : a_[r]) value *= scale_[r].factor();
    }
    return findings;
  }

  // The unchosen row with the largest entry in column k, to 15 bits, and the
  // first of equals. It is a valid row even among NaNs, and 31 if none is
  // left.
  __device__ int ChoosePivot(int k) const {
    constexpr uint32_t kRowBits = 31;
    uint32_t best = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const uint32_t tag = 0x80000000 | (kRowBits - Row(r));
      const uint32_t key = (MagnitudeOf(a_[r][k]) & ~kRowBits) | tag;
      best = max(best, step_[r] == kUnchosen ? key : 0);
    }
    return ~GroupMax<kLanes>(best) & kRowBits;
  }

  // Entry (row, column), for every lane of the group.
  __device__ T Fetch(unsigned row, int column) const {
    T value = a_[0][column];
#pragma unroll
    for (int r = 1; r < kRows; ++r) {
      const T candidate = a_[r][column];
      value = row / kLanes == r ? candidate : value;
    }
    return GroupBroadcast<kLanes>(value, row);
  }

  // Takes step k's pivot row out of play, and stores column k's multipliers.
  __device__ Pivot BeginStep(int k) {
    Pivot pivot{.row = ChoosePivot(k)};
    const Divisor<T> divisor(Fetch(pivot.row, k));
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      if (Row(r) == pivot.row) step_[r] = k;
      const bool below = step_[r] == kUnchosen;
      const T quotient = divisor.Divide(a_[r][k]);
      pivot.multiplier[r] = below ? quotient : T{0};
      a_[r][k] = below ? quotient : a_[r][k];
    }
    return pivot;
  }

  __device__ void UpdateColumn(const Pivot& pivot, int column) {
    const T upper = Fetch(pivot.row, column);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      a_[r][column] = fma(-pivot.multiplier[r], upper, a_[r][column]);
    }
  }

  __device__ void Eliminate() {
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      step_[r] = Row(r) < order_ ? kUnchosen : Row(r);
    }
    Pivot pivot = BeginStep(0);
#pragma unroll
    for (int k = 1; k < kOrder; ++k) {
      // Besides skipping the padding, the branch keeps the compiler from
      // mingling the steps, which costs it registers.
      if (k >= order_) break;
      // The search for the next pivot overlaps the rest of this step's updates.
      UpdateColumn(pivot, k);
      if (k == kOrder - 1) break;
      const Pivot next = BeginStep(k);
#pragma unroll
      for (int j = k + 1; j < kOrder; ++j) UpdateColumn(pivot, j);
      pivot = next;
    }
#pragma unroll
    for (int& step : step_) step = step == kUnchosen ? kOrder - 1 : step;
  }

  // Moves each row to the place of its step, and inspects the pivots.
  __device__ Findings SortRows() {
    Findings findings = 0;
    __syncwarp();
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const int target = TileRow(step_[r]);
#pragma unroll
      for (int p = 0; p < kPacks; ++p) {
        Pack<T> pack;
#pragma unroll
        for (int i = 0; i < kPack; ++i) pack.values[i] = a_[r][p * kPack + i];
        tile_.rows[target][p] = pack;
      }
      findings |= InspectPivot(At(target, step_[r]), scale_[r], order_);
    }
    __syncwarp();
    ReadRows();
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      diagonal_[r] = Divisor<T>(At(OwnTileRow(r), Row(r)));
    }
    return findings;
  }

  __device__ void SubstituteForward(T (&y)[kRows]) const {
#pragma unroll
    for (int k = 0; k < kOrder - 1; ++k) {
      const T known = GroupBroadcast<kLanes>(y[k / kLanes], k);
#pragma unroll
      for (int r = k / kLanes; r < kRows; ++r) {
        if (r > k / kLanes || lane_ > k % kLanes) {
          y[r] = fma(-a_[r][k], known, y[r]);
        }
      }
    }
  }

  __device__ void SubstituteBack(T (&y)[kRows]) const {
#pragma unroll
    for (int k = kOrder - 1; k > 0; --k) {
      const int slot = k / kLanes;
      const T known =
          GroupBroadcast<kLanes>(diagonal_[slot].Divide(y[slot]), k);
#pragma unroll
      for (int r = 0; r <= slot; ++r) {
        if (r < slot || lane_ < k % kLanes) y[r] = fma(-a_[r][k], known, y[r]);
      }
    }
#pragma unroll
    for (int r = 0; r < kRows; ++r) y[r] = diagonal_[r].Divide(y[r]);
  }

  Tile& tile_;
  const int order_;
  const int lane_;
  const int group_start_;

  T a_[kRows][kOrder];
  Divisor<T> diagonal_[kRows];
  // These stay in the order of the system's own rows.
  int step_[kRows];
  RowScale<T> scale_[kRows];
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_SOLVE_REGISTER_LU_CUH_
