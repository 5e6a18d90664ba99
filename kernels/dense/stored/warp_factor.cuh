// A warp factors matrices of order up to 32 side by side in shared memory, with
// the arithmetic and the pivots of kernels/dense/eliminate.h, and so its bits.
//
// Each matrix has a group of lanes, and each lane keeps one row, which moves to
// its place only as it is stored.

#ifndef SOLVENT_KERNELS_DENSE_STORED_WARP_FACTOR_CUH_
#define SOLVENT_KERNELS_DENSE_STORED_WARP_FACTOR_CUH_

#include <cstddef>
#include <cstdint>
#include <functional>

#include "kernels/core/divisor.h"
#include "kernels/cuda/teams.cuh"
#include "kernels/dense/factors.h"
#include "kernels/dense/load.h"

namespace solvent::kernels {

template <typename T>
class WarpFactorer {
  static constexpr int kPitch = kWarp + 1;
  // Columns are updated this many at a time, past the last if need be.
  static constexpr int kInFlight = 4;

 public:
  // For each matrix: a power of two.
  static SOLVENT_PORTABLE int Lanes(int order) {
    int lanes = 1;
    while (lanes < order) lanes *= 2;
    return lanes;
  }
  static SOLVENT_PORTABLE int SharedBytes(int order) {
    constexpr int kRowBytes = sizeof(PivotRow);
    const int entry_bytes = sizeof(T) * kPitch * (order + kInFlight - 1);
    return (kWarp + 1 + entry_bytes / kRowBytes) * kRowBytes;
  }

  // For `count` row-major matrices `a`, as many as the lanes allow at most.
  __device__ WarpFactorer(Method method, const T* a, int order, int count,
                          std::byte* shared)
      : method_(method),
        a_(a),
        n_(order),
        lanes_(Lanes(order)),
        group_(threadIdx.x % kWarp / lanes_),
        row_(threadIdx.x & (lanes_ - 1)),
        count_(count),
        has_row_(group_ < count && row_ < order),
        rows_(reinterpret_cast<PivotRow*>(shared)),
        own_(FactorsOf(group_)) {}

  // The matrices are those of `batch` from `first` on.
  __device__ void Run(const FactorBatch<T>& batch, int64_t first) const {
    Findings findings = LoadAll();
    const int place = Eliminate();
    if (has_row_) {
      const Factors<T> kept = batch[first + group_];
      const PivotRow row = kept.rows[place] = own_.rows[row_];
      findings |= InspectPivot(method_, own_(row_, place), row.scale<T>(), n_);
#pragma unroll kInFlight
      for (int j = 0; j < n_; ++j) kept(place, j) = own_(row_, j);
    }
    findings = Reduce(findings, std::bit_or<>());
    if (group_ < count_ && row_ == 0)
      batch.status(first + group_) = StatusByte(findings);
  }

 private:
  __device__ Factors<T> FactorsOf(int group) const {
    return {reinterpret_cast<T*>(rows_ + kWarp) + group * lanes_,
            rows_ + group * lanes_, n_, kPitch};
  }

  // Over the caller's group.
  template <typename Combine>
  __device__ uint32_t Reduce(uint32_t value, Combine combine) const {
#pragma unroll 1
    for (int distance = 1; distance < lanes_; distance *= 2)
      value = combine(value, __shfl_xor_sync(kAllLanes, value, distance));
    return value;
  }

  // Does what Load does for a matrix that needs no shifts. Returns whether the
  // caller's row allows that.
  __device__ bool LoadOrdinary() const {
    if (has_row_) {
      const T* column = a_ + group_ * n_ * n_ + row_;
#pragma unroll kInFlight
      for (int i = 0; i < n_; ++i)
        own_(i, row_) = EntryToFactor(method_, column[i * n_], i, row_);
    }
    __syncwarp();
    RowScale<T> row;
    bool ordinary = true;
    if (has_row_) {
#pragma unroll kInFlight
      for (int j = 0; j < n_; ++j) row.Include(own_(row_, j));
      ordinary = row.IsOrdinary();
      if (method_ == Method::kCholesky)
        row = RowScale<T>::OfDiagonal(RealPart(own_(row_, row_)));
      own_.rows[row_] = {row_, row.peak, 0, 0};
    }
    if (method_ == Method::kEquilibratedLu) {
      const int highest = Format<T>::Exponent(Reduce(row.peak, Greater()));
      ordinary &= !has_row_ || highest - Format<T>::Exponent(row.peak) <=
                                   RowSummary<T>::kLikeRange;
    }
    return ordinary && row.shift == 0;
  }

  // The whole warp loads again each matrix that is not ordinary.
  __device__ Findings LoadAll() const {
    unsigned unusual = __ballot_sync(kAllLanes, !LoadOrdinary());
    __syncwarp();
    Findings findings = 0;
    WarpTeam warp;
    while (unusual != 0) {
      const int group = __shfl_sync(kAllLanes, group_, __ffs(unusual) - 1);
      const Findings found =
          Load(warp, method_, a_ + group * n_ * n_, FactorsOf(group));
      if (group == group_) findings = found;
      unusual &= __ballot_sync(kAllLanes, group != group_);
    }
    return findings;
  }

  // The largest entry to 15 bits, and of equals the first. It is a valid row
  // even among NaNs.
  __device__ int ChoosePivot(bool in_play, T entry) const {
    constexpr uint32_t kIndexBits = ~kPivotBits;
    constexpr uint32_t kInPlay = 0x80000000;
    const uint32_t size =
        in_play ? kInPlay | (MagnitudeOf(entry) & kPivotBits) : 0;
    return ~Reduce(size | (kIndexBits - row_), Greater()) & kIndexBits;
  }

  // Returns the place of the caller's row.
  __device__ int Eliminate() const {
    int place = 0;
    bool in_play = has_row_;
#pragma unroll 1
    for (int k = 0; k < n_; ++k) {
      const T entry = own_(row_, k);
      int pivot = k;
      __syncwarp();
      if (method_ != Method::kCholesky) {
        pivot = ChoosePivot(in_play, entry);
      } else {
        // Row k of U is column k, before that is divided.
        if (in_play)
          own_(k, row_) = row_ == k ? T{RealPart(entry)} : Conj(entry);
        __syncwarp();
      }
      if (row_ == pivot) place = k;
      in_play &= row_ != pivot;
      if (in_play) UpdateRow(k, pivot, entry);
    }
    __syncwarp();
    return place;
  }

  __device__ void UpdateRow(int k, int pivot, T entry) const {
    const T multiplier = Divisor<T>(own_(pivot, k)).Divide(entry);
    own_(row_, k) = multiplier;
#pragma unroll 1
    for (int left = k + 1; left < n_; left += kInFlight) {
      T updated[kInFlight];
#pragma unroll
      for (int j = 0; j < kInFlight; ++j) {
        updated[j] =
            MulAdd(-multiplier, own_(pivot, left + j), own_(row_, left + j));
      }
#pragma unroll
      for (int j = 0; j < kInFlight; ++j) own_(row_, left + j) = updated[j];
    }
  }

  const Method method_;
  const T* const a_;
  const int n_;
  const int lanes_;  // In a group.
  const int group_;
  const int row_;
  const int count_;
  const bool has_row_;
  PivotRow* const rows_;  // One for each lane. The entries follow.
  const Factors<T> own_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_STORED_WARP_FACTOR_CUH_
