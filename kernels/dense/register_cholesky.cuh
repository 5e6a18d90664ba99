// Cholesky in registers, in its root-free form L D L^H. Each step updates only
// the lower triangle, and leaves its row of D L^H above the diagonal.

#ifndef SOLVENT_KERNELS_DENSE_REGISTER_CHOLESKY_CUH_
#define SOLVENT_KERNELS_DENSE_REGISTER_CHOLESKY_CUH_

#include "kernels/core/status.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/load.h"
#include "kernels/dense/register_matrix.cuh"

namespace solvent::kernels {

template <typename T, int kOrder, int kLanes>
class RegisterCholesky : public RegisterMatrix<T, kOrder, kLanes> {
  using Base = RegisterMatrix<T, kOrder, kLanes>;
  using Base::a_, Base::diagonal_, Base::scale_, Base::order_, Base::steps_,
      Base::lane_;
  using Base::At, Base::OwnTileRow, Base::Scaled;

 public:
  using Base::Base, Base::kRows, Base::Row;

  // Reads, scales and factors the row-major `a`. Returns this lane's findings.
  __device__ Findings Factor(const T* a) {
    this->Load(a);
    ScaleTile(a);
    this->ReadRows();
    RealOf<T> pivots[kRows];
#pragma unroll
    for (RealOf<T>& pivot : pivots) pivot = 1;
#pragma unroll
    for (int k = 0; k < kOrder; ++k) {
      if (k >= steps_) break;
      Eliminate(k, pivots[k / kLanes]);
    }

    Findings findings = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      diagonal_[r] = Divisor<T>(T{pivots[r]});
      findings |=
          InspectPivot(Method::kCholesky, T{pivots[r]}, scale_[r], order_);
    }
    // Any entry that is not finite spoils a pivot, so only then is it sought.
    if (!Failed(GroupOr<kLanes>(findings))) return findings;
#pragma unroll 1
    for (int i = lane_; i < order_ * order_; i += kLanes) {
      findings |= InspectInput<T>(MagnitudeOf(
          EntryToFactor(Method::kCholesky, a, order_, i / order_, i % order_)));
    }
    return findings;
  }

  // Replaces this lane's rows of a right-hand side with those of its solution.
  __device__ void Solve(T (&y)[kRows]) {
    const int shift = this->ShiftOf(y);
#pragma unroll
    for (int r = 0; r < kRows; ++r)
      y[r] = Scaled(y[r], shift + scale_[r].shift);
    this->SubstituteForward(y);
    this->SubstituteBack(y);
#pragma unroll
    for (int r = 0; r < kRows; ++r)
      y[r] = Scaled(y[r], scale_[r].shift - shift);
  }

 private:
  __device__ void ScaleTile(const T* a) {
    int shifts = 0;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
      scale_[r] = RowScale<T>::OfDiagonal(RealPart(At(OwnTileRow(r), Row(r))));
      shifts |= scale_[r].shift;
    }
    if (__all_sync(kAllLanes, shifts == 0)) return;
#pragma unroll
    for (int r = 0; r < kRows; ++r) {
#pragma unroll 1
      for (int j = 0; j <= Row(r) && Row(r) < order_; ++j) {
        const int column_shift =
            RowScale<T>::OfDiagonal(RealPart(a[j * (order_ + 1)])).shift;
        T& entry = At(OwnTileRow(r), j);
        entry = Scaled(entry, scale_[r].shift + column_shift);
      }
    }
  }

  // Sets `own_pivot` in the lane that holds row k.
  __device__ void Eliminate(int k, RealOf<T>& own_pivot) {
    const int slot = k / kLanes;
    const bool owner = lane_ == k % kLanes;
    const RealOf<T> pivot = GroupBroadcast<kLanes>(RealPart(a_[slot][k]), k);
    own_pivot = owner ? pivot : own_pivot;

    const Divisor<T> divisor(T{pivot});
    T multiplier[kRows];  // Zero for rows that are finished.
#pragma unroll
    for (int r = slot; r < kRows; ++r) {
      const T quotient = divisor.Divide(a_[r][k]);
      multiplier[r] = Row(r) > k ? quotient : T{};
    }
#pragma unroll
    for (int j = k + 1; j < kOrder; ++j) {
      const T upper = Conj(GroupBroadcast<kLanes>(a_[j / kLanes][k], j));
#pragma unroll
      for (int r = j / kLanes; r < kRows; ++r) {
        a_[r][j] = MulAdd(-multiplier[r], upper, a_[r][j]);
      }
      a_[slot][j] = owner ? upper : a_[slot][j];
    }
#pragma unroll
    for (int r = slot; r < kRows; ++r)
      a_[r][k] = Row(r) > k ? multiplier[r] : a_[r][k];
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_REGISTER_CHOLESKY_CUH_
