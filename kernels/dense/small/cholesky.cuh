// Cholesky in registers, in its root-free form L D L^H. Each step updates only
// the lower triangle, and leaves its row of D L^H above the diagonal.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_CHOLESKY_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_CHOLESKY_CUH_

#include "kernels/core/status.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/load.h"
#include "kernels/dense/small/matrix.cuh"

namespace solvent::kernels {

template <typename T, typename Tiling>
class SmallCholesky
    : public SmallMatrix<T, Method::kCholesky, Tiling::kOrder, Tiling::kLanes> {
  static constexpr int kOrder = Tiling::kOrder;
  static constexpr int kLanes = Tiling::kLanes;
  using Base = SmallMatrix<T, Method::kCholesky, kOrder, kLanes>;
  using Base::tile_, Base::order_, Base::kSlots, Base::OwnLine, Base::Place;
  static_assert(Tiling::kWidth == kOrder);

 public:
  using Base::Base, typename Base::Group;

  // Scales and factors the copy of row-major `a` in the tile. Returns this
  // lane's findings.
  __device__ Findings Factor(const T* a, bool) {
    Scale(a);
    T rows[kSlots][kOrder];
    this->Read(0, rows);
    const int steps = GroupMax<kWarp>(order_);
#pragma unroll
    for (int k = 0; k < kOrder - 1; ++k) {
      if (k >= steps) break;
      Eliminate(k, rows);
    }
    this->Write(0, rows);

    Findings findings = this->InspectPivots();
    // Any entry that is not finite spoils a pivot, so only then is it sought.
    if (!Failed(Group::Or(findings))) return findings;
#pragma unroll 1
    for (int i = Group::rank(); i < order_ * order_; i += kLanes) {
      findings |= InspectInput<T>(MagnitudeOf(
          EntryToFactor(Method::kCholesky, a, order_, i / order_, i % order_)));
    }
    return findings;
  }

 private:
  __device__ void Scale(const T* a) {
    int shifts = 0;
#pragma unroll
    for (int r = 0; r < kSlots; ++r) {
      const auto row =
          RowScale<T>::OfDiagonal(RealPart(tile_.At(OwnLine(r), Place(r))));
      tile_.scales[OwnLine(r)] = {row.peak, row.shift};
      shifts |= row.shift;
    }
    if (__all_sync(kAllLanes, shifts == 0)) return;
#pragma unroll 1
    for (int r = 0; r < kSlots; ++r) {
#pragma unroll 1
      for (int j = 0; j <= Place(r) && Place(r) < order_; ++j) {
        const int column_shift =
            RowScale<T>::OfDiagonal(RealPart(a[j * (order_ + 1)])).shift;
        T& entry = tile_.At(OwnLine(r), j);
        entry =
            RarelyShifted(entry, tile_.scales[OwnLine(r)].shift + column_shift);
      }
    }
  }

  static __device__ void Eliminate(int k, T (&a)[kSlots][kOrder]) {
    const int slot = k / kLanes;
    const bool owner = Group::rank() == k % kLanes;
    const Divisor<T> pivot(
        T{Group::Broadcast(RealPart(a[slot][k]), k % kLanes)});
    T multiplier[kSlots];  // Zero for rows that are finished.
#pragma unroll
    for (int r = slot; r < kSlots; ++r) {
      const T quotient = pivot.Divide(a[r][k]);
      multiplier[r] = r > slot || Place(r) > k ? quotient : T{};
    }
#pragma unroll
    for (int j = k + 1; j < kOrder; ++j) {
      const T upper = Conj(Group::Broadcast(a[j / kLanes][k], j % kLanes));
#pragma unroll
      for (int r = j / kLanes; r < kSlots; ++r) {
        a[r][j] = MulAdd(multiplier[r], -upper, a[r][j]);
      }
      a[slot][j] = owner ? upper : a[slot][j];
    }
#pragma unroll
    for (int r = slot; r < kSlots; ++r)
      a[r][k] = r > slot || Place(r) > k ? multiplier[r] : a[r][k];
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_CHOLESKY_CUH_
