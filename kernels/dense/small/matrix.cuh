// What SmallLu and SmallCholesky share: a group's view of its matrix in a tile,
// and the substitution once that holds L and U.
//
// Rows stay on their lines, and pivoting only changes their places in an order.
// The lane of rank l handles places l, l + kLanes, ..., each in a slot of its
// registers. Those cannot be indexed at run time, so every loop over them is
// unrolled. All lanes of a warp call every method together, though their
// groups' orders may differ.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_MATRIX_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_MATRIX_CUH_

#include "kernels/core/divisor.h"
#include "kernels/core/scaling.h"
#include "kernels/core/status.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/small/group.cuh"
#include "kernels/dense/small/tile.cuh"
#include "kernels/dense/small/tuning.h"

namespace solvent::kernels {

// Out of line, since only extreme systems come here.
template <typename T>
__device__ __noinline__ T RarelyShifted(T value, int shift) {
  return Shifted(value, shift);
}

template <typename T, Method kMethod, int kOrder, int kLanes>
class SmallMatrix {
 public:
  using Group = SystemGroup<kLanes>;
  using WarpTile = Tile<T, kOrder, Group::kPerWarp>;
  static constexpr int kSlots = kOrder / kLanes;
  static_assert(kOrder % kLanes == 0 && kOrder <= 32);

  __device__ SmallMatrix(WarpTile& tile, int order)
      : tile_(tile), order_(order) {
#pragma unroll
    for (int r = 0; r < kSlots; ++r) line_[r] = OwnLine(r);
  }

  // Replaces the right-hand side in the tile with its solution. Returns this
  // lane's findings.
  __device__ Findings Solve() {
    T y[kSlots][1];
    Magnitude peak = 0;
    ColumnScale<T> column;
#pragma unroll
    for (int r = 0; r < kSlots; ++r) {
      y[r][0] = tile_.Element(line_[r]);
      peak = max(peak, MagnitudeOf(y[r][0]));
      column.Include(y[r][0], ScaleOf(r));
    }
    const Findings findings = InspectInput<T>(peak);
    const int shift =
        ColumnScale<T>{Group::Max(column.top), Group::Max(column.solution)}
            .shift();
    const bool shifted = shifted_ || shift != 0;
    if (shifted) {
#pragma unroll
      for (int r = 0; r < kSlots; ++r)
        y[r][0] = RarelyShifted(y[r][0], shift + ScaleOf(r).shift);
    }
    __syncwarp();

    SubstituteForward<0, kOrder>(y);
    SubstituteBack(y);

    if (shifted) {
#pragma unroll
      for (int r = 0; r < kSlots; ++r) {
        const int own = kMethod == Method::kCholesky ? ScaleOf(r).shift : 0;
        y[r][0] = RarelyShifted(y[r][0], own - shift);
      }
    }
    peak = 0;
#pragma unroll
    for (int r = 0; r < kSlots; ++r) {
      peak = max(peak, MagnitudeOf(y[r][0]));
      tile_.Element(OwnLine(r)) = y[r][0] + T{};  // As Unscaled does.
    }
    return findings | (IsFinite<T>(peak) ? 0 : kOverflow);
  }

 protected:
  static constexpr int kPack = WarpTile::kPack;

  static __device__ int Place(int slot) {
    return slot * kLanes + Group::rank();
  }
  // That of the row which starts at the slot's place.
  static __device__ int OwnLine(int slot) {
    return slot * kWarp + threadIdx.x % kWarp;
  }

  // Whether to pass over the rest of a step for a row.
  static __device__ bool Skips(bool idle) {
    if constexpr (SkipsIdleRows<T>(kOrder)) {
      if (idle) return true;
      // Or the compiler does the step anyway, and then selects the results.
      asm volatile("");
    }
    return false;
  }

  __device__ RowScale<T> ScaleOf(int slot) const {
    return {.peak = scales_[slot].peak, .shift = scales_[slot].shift};
  }

  // The kWidth columns from `left` on, which is a multiple of kPack.
  template <int kWidth>
  __device__ void Read(unsigned left, T (&panel)[kSlots][kWidth]) const {
#pragma unroll
    for (int r = 0; r < kSlots; ++r) {
#pragma unroll
      for (int p = 0; p < kWidth / kPack; ++p) {
        const Pack<T> pack = tile_.PackAt(line_[r], left / kPack + p);
#pragma unroll
        for (int i = 0; i < kPack; ++i)
          panel[r][p * kPack + i] = pack.values[i];
      }
    }
  }

  template <int kWidth>
  __device__ void Write(unsigned left, const T (&panel)[kSlots][kWidth]) {
#pragma unroll
    for (int r = 0; r < kSlots; ++r) {
#pragma unroll
      for (int p = 0; p < kWidth / kPack; ++p) {
        Pack<T> pack;
#pragma unroll
        for (int i = 0; i < kPack; ++i)
          pack.values[i] = panel[r][p * kPack + i];
        tile_.PackAt(line_[r], left / kPack + p) = pack;
      }
    }
  }

  // Takes columns kBegin to kEnd of L from each column of `y`.
  template <int kBegin, int kEnd, int kWidth>
  __device__ void SubstituteForward(T (&y)[kSlots][kWidth]) const {
    Pack<T> lower[kSlots];
#pragma unroll
    for (int k = kBegin; k < kEnd - (kEnd == kOrder); ++k) {
      T known[kWidth];
#pragma unroll
      for (int j = 0; j < kWidth; ++j)
        known[j] = Group::Broadcast(y[k / kLanes][j], k % kLanes);
#pragma unroll
      for (int r = 0; r < kSlots; ++r) {
        if (r < (k + 1) / kLanes) continue;
        if (k % kPack == 0) lower[r] = tile_.PackAt(line_[r], k / kPack);
        const bool below = r > k / kLanes || Group::rank() > k % kLanes;
        if (r <= k / kLanes && Skips(!below)) continue;
        const T multiplier = below ? lower[r].values[k % kPack] : T{};
#pragma unroll
        for (int j = 0; j < kWidth; ++j)
          y[r][j] = MulAdd(multiplier, -known[j], y[r][j]);
      }
    }
  }

  // To end a factorisation, with the factors and the scales in the tile.
  // Returns this lane's findings.
  __device__ Findings InspectPivots() {
    Findings findings = 0;
#pragma unroll
    for (int r = 0; r < kSlots; ++r) {
      T pivot = tile_.At(line_[r], Place(r));
      if (kMethod == Method::kCholesky) pivot = T{RealPart(pivot)};
      diagonal_[r] = Divisor<T>(pivot);
      scales_[r] = tile_.scales[line_[r]];
      shifted_ |= scales_[r].shift != 0;
      const Findings found = InspectPivot(kMethod, pivot, ScaleOf(r), order_);
      findings |= Place(r) < order_ ? found : 0;
    }
    return findings;
  }

  WarpTile& tile_;
  const int order_;
  int line_[kSlots];  // Of the row that is now in each slot's place.

 private:
  __device__ void SubstituteBack(T (&y)[kSlots][1]) const {
    Pack<T> upper[kSlots];
#pragma unroll
    for (int k = kOrder - 1; k > 0; --k) {
      const int slot = k / kLanes;
      const T known =
          Group::Broadcast(diagonal_[slot].Divide(y[slot][0]), k % kLanes);
#pragma unroll
      for (int r = 0; r < kSlots; ++r) {
        if (r > (k - 1) / kLanes) continue;
        if (k % kPack == kPack - 1)
          upper[r] = tile_.PackAt(line_[r], k / kPack);
        if (r < slot || Group::rank() < k % kLanes)
          y[r][0] = MulAdd(-upper[r].values[k % kPack], known, y[r][0]);
      }
    }
#pragma unroll
    for (int r = 0; r < kSlots; ++r) y[r][0] = diagonal_[r].Divide(y[r][0]);
  }

  Divisor<T> diagonal_[kSlots];
  typename WarpTile::Scale scales_[kSlots];
  bool shifted_ = false;  // Whether any of those has a shift.
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_MATRIX_CUH_
