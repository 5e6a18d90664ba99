// LU in registers. Pivoting moves no row: each row only notes the step at which
// it was chosen. One pass through shared memory then puts the rows in that
// order, and substitution knows where each one is.

#ifndef SOLVENT_KERNELS_DENSE_REGISTER_LU_CUH_
#define SOLVENT_KERNELS_DENSE_REGISTER_LU_CUH_

#include <cstdint>

#include "kernels/core/status.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/register_matrix.cuh"

namespace solvent::kernels {

template <typename T, int kOrder, int kLanes>
class RegisterLu : public RegisterMatrix<T, kOrder, kLanes> {
  using Base = RegisterMatrix<T, kOrder, kLanes>;
  using Base::a_, Base::diagonal_, Base::scale_, Base::tile_, Base::order_,
      Base::steps_;
  using Base::At, Base::OwnTileRow, Base::Scaled, Base::ReadRows, Base::TileRow,
      Base::kPack, Base::kPacks;

 public:
  using Base::Base, Base::kRows, Base::Row;

  // Reads, scales and factors the row-major `a`. Returns this lane's findings.
  __device__ Findings Factor(const T* a) {
    this->Load(a);
    ReadRows();
    const Findings findings = ScaleRows();
    Eliminate();
    return findings | SortRows();
  }

  // Replaces this lane's rows of a right-hand side with those of its solution.
  __device__ void Solve(T (&y)[kRows]) {
    const int shift = this->ShiftOf(y);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      tile_.column[TileRow(step_[r])] = Scaled(y[r], shift + scale_[r].shift);
    }
    __syncwarp();
#pragma unroll
    for (int r = 0; r < kRows; ++r) y[r] = tile_.column[OwnTileRow(r)];
    __syncwarp();

    this->SubstituteForward(y);
    this->SubstituteBack(y);
    if (shift == 0) return;
#pragma unroll
    for (T& value : y) value = RarelyShifted(value, -shift);
  }

 private:
  static constexpr int kUnchosen = -1;

  struct Pivot {
    int row;
    T multiplier[kRows];  // Zero for rows that have been chosen.
  };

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
      for (T& value : a_[r]) value = value * scale_[r].factor();
    }
    return findings;
  }

  // The unchosen row with the largest entry in column k, to 15 bits, and the
  // first of equals. It is a valid row even among NaNs, and 31 if none is
  // left.
  __device__ int ChoosePivot(int k) const {
    constexpr uint32_t kRowBits = ~kPivotBits;
    uint32_t best = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      const uint32_t tag = 0x80000000 | (kRowBits - Row(r));
      const uint32_t key = (MagnitudeOf(a_[r][k]) & kPivotBits) | tag;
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
      pivot.multiplier[r] = below ? quotient : T{};
      a_[r][k] = below ? quotient : a_[r][k];
    }
    return pivot;
  }

  __device__ void UpdateColumn(const Pivot& pivot, int column) {
    const T upper = Fetch(pivot.row, column);
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      a_[r][column] = MulAdd(-pivot.multiplier[r], upper, a_[r][column]);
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
      if (k >= steps_) break;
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

  int step_[kRows];  // In the order of the system's own rows.
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_REGISTER_LU_CUH_
