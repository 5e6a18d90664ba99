// LU by panels of columns, from the left. A panel comes to the registers, meets
// the L of the panels before it, is factored, and goes back. Only that
// factoring must search the slots for a row: between panels, the chosen rows
// take their final places, and fill whole slots that later steps leave out.
//
// Each entry meets the operations of kernels/dense/eliminate.h, in their order.

#ifndef SOLVENT_KERNELS_DENSE_SMALL_LU_CUH_
#define SOLVENT_KERNELS_DENSE_SMALL_LU_CUH_

#include <cstdint>
#include <limits>

#include "kernels/core/status.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/small/matrix.cuh"
#include "kernels/dense/small/screen.cuh"
#include "kernels/dense/small/tuning.h"

namespace solvent::kernels {

template <typename T, typename Tiling>
class SmallLu
    : public SmallMatrix<T, Method::kLu, Tiling::kOrder, Tiling::kLanes> {
  static constexpr int kOrder = Tiling::kOrder;
  static constexpr int kLanes = Tiling::kLanes;
  static constexpr int kWidth = Tiling::kWidth;
  using Base = SmallMatrix<T, Method::kLu, kOrder, kLanes>;
  using Base::tile_, Base::order_, Base::line_, Base::kPack, Base::kSlots,
      Base::OwnLine, Base::Place;
  static_assert(kOrder % kWidth == 0 && kWidth % kLanes == 0 &&
                kWidth % kPack == 0);

 public:
  using Base::Base, typename Base::Group;

  // Scales and factors the matrix in the tile. Returns this lane's findings.
  __device__ Findings Factor(const T*, bool padded) {
    const Findings findings = !padded && AreRowsPlain() ? 0 : ScaleRows();
#pragma unroll(UnrollsPanels<T>(kOrder) ? kOrder / kWidth : 1)
    for (int left = 0; left < kOrder; left += kWidth) {
      Panel panel;
      this->Read(left, panel);
      Advance<0>(left, panel);
    }
    return findings | this->InspectPivots();
  }

 private:
  using Panel = T[kSlots][kWidth];

  // The low bits of a row's tag hold its place: counted from the end while it
  // may be chosen, so that the first of equal pivots wins.
  static constexpr int kPlaceBits = ~kPivotBits;
  static constexpr int kSettled = std::numeric_limits<int>::min();

  template <typename Visit>
  __device__ void ForEntries(int line, Visit visit) const {
#pragma unroll
    for (int p = 0; p < kOrder / kPack; ++p) {
      const Pack<T> pack = tile_.PackAt(line, p);
#pragma unroll
      for (const T value : pack.values) visit(value);
    }
  }

  // Screens the whole warp's rows, and notes their peaks.
  __device__ bool AreRowsPlain() {
    RowScreen<T> rows[kSlots];
#pragma unroll
    for (int r = 0; r < kSlots; ++r)
      ForEntries(OwnLine(r), [&](T value) { rows[r].Include(value); });
    bool plain = true;
#pragma unroll
    for (int r = 0; r < kSlots; ++r) {
      tile_.scales[OwnLine(r)] = {rows[r].peak(), 0};
      plain &= rows[r].Passes();
    }
    return __all_sync(kAllLanes, plain);
  }

  __device__ Findings ScaleRows() {
    Findings findings = 0;
    Lift<T> lift;
    int shifts = 0;
#pragma unroll 1
    for (int r = 0; r < kSlots; ++r) {
      RowScale<T> row;
      ForEntries(OwnLine(r), [&](T value) { row.Include(value); });
      row.Settle();
      lift.Include(row);
      findings |= InspectInput<T>(row.peak);
      tile_.scales[OwnLine(r)] = {row.peak, row.shift};
      shifts |= row.shift;
    }
    lift = {Group::Max(lift.wanted), Group::Max(lift.top)};
    if (shifts == 0 && lift.shift() == 0) return findings;
#pragma unroll 1
    for (int r = 0; r < kSlots; ++r) {
      const auto factor =
          Format<T>::PowerOfTwo(tile_.scales[OwnLine(r)].shift += lift.shift());
#pragma unroll 1
      for (int j = 0; j < kOrder; ++j)
        tile_.At(OwnLine(r), j) = tile_.At(OwnLine(r), j) * factor;
    }
    return findings;
  }

  // Brings the panel at `left` through the steps from kFirst on. The panels
  // share this code, which keeps it in the instruction cache.
  template <int kFirst>
  __device__ void Advance(int left, Panel& panel) {
    if constexpr (kFirst + kWidth < kOrder) {
      if (left > kFirst) {
        this->template SubstituteForward<kFirst, kFirst + kWidth>(panel);
        return Advance<kFirst + kWidth>(left, panel);
      }
    }
    constexpr int kTop = kFirst / kLanes;  // The first slot still in play.
    int tags[kSlots];
#pragma unroll
    for (int r = kTop; r < kSlots; ++r) {
      tags[r] = Place(r) < order_ ? kPlaceBits - Place(r) : kSettled | Place(r);
    }
    uint32_t chosen = 0;
#pragma unroll
    for (int k = 0; k < kWidth; ++k) {
      if (kFirst + k == kOrder - 1) break;  // One row is left.
      chosen |= 1U << Eliminate<kFirst>(k, panel, tags);
    }
    this->Write(kFirst, panel);
    MoveRows<kFirst>(tags, chosen);
  }

  // Chooses the pivot of the panel's column k, settles its row, and takes that
  // from the unsettled rows. Returns the tag that it had. Even among NaNs it is
  // a valid row, if any is left.
  template <int kFirst>
  __device__ int Eliminate(int k, Panel& panel, int (&tags)[kSlots]) {
    constexpr int kTop = kFirst / kLanes;
    int keys[kSlots];
    int own_best = 0;
#pragma unroll
    for (int r = kTop; r < kSlots; ++r) {
      keys[r] = (MagnitudeOf(panel[r][k]) & kPivotBits) | tags[r];
      own_best = max(own_best, keys[r]);
    }
    const int best = Group::Max(own_best);
    // Every lane offers its own best row, and so need not wait for the winner.
    const auto offer = [&](int j) {
      T value = panel[kTop][j];
#pragma unroll
      for (int r = kTop + 1; r < kSlots; ++r) {
        const T other = panel[r][j];
        value = keys[r] == own_best ? other : value;
      }
      return value;
    };
    const Divisor<T> pivot(Group::Broadcast(offer(k), ~best));
    T upper[kWidth];
#pragma unroll
    for (int j = k + 1; j < kWidth; ++j)
      upper[j] = Group::Broadcast(offer(j), ~best);

    const int own_tag =
        own_best == best ? kSettled | (kFirst + k) : own_best & kPlaceBits;
#pragma unroll
    for (int r = kTop; r < kSlots; ++r) {
      tags[r] = keys[r] == own_best ? own_tag : tags[r];
      if (Base::Skips(tags[r] < 0)) continue;
      const T quotient = pivot.Divide(panel[r][k]);
      const T multiplier = tags[r] >= 0 ? quotient : T{};
      panel[r][k] = tags[r] >= 0 ? quotient : panel[r][k];
#pragma unroll
      for (int j = k + 1; j < kWidth; ++j)
        panel[r][j] = MulAdd(multiplier, -upper[j], panel[r][j]);
    }
    return best & kPlaceBits;
  }

  // Settled rows go to their places, and the others close up behind them in
  // the order that they had. `chosen` has a bit for the old tag of each pivot.
  template <int kFirst>
  __device__ void MoveRows(const int (&tags)[kSlots], uint32_t chosen) {
    __syncwarp();
#pragma unroll
    for (int r = kFirst / kLanes; r < kSlots; ++r) {
      const int unsettled = kFirst + kWidth == kOrder
                                ? kOrder - 1
                                : Place(r) + __popc(chosen << Place(r) << 1);
      const int place = tags[r] < 0 ? tags[r] & kPlaceBits : unsettled;
      tile_.moves[tile_.Line(Group::index(), place)] = line_[r];
    }
    __syncwarp();
#pragma unroll
    for (int r = kFirst / kLanes; r < kSlots; ++r)
      line_[r] = tile_.moves[OwnLine(r)];
  }
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SMALL_LU_CUH_
