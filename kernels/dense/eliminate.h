// A team factors a loaded matrix in place, a panel of columns at a time.
//
// Each entry meets the same operations in the same order whatever the team, and
// as in small/, block/ and stored/, so that all of them give the same bits.

#ifndef SOLVENT_KERNELS_DENSE_ELIMINATE_H_
#define SOLVENT_KERNELS_DENSE_ELIMINATE_H_

#include <algorithm>
#include <cstdint>
#include <functional>
#include <utility>

#include "kernels/core/divisor.h"
#include "kernels/core/team.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/load.h"

namespace solvent::kernels {

template <typename Team, typename T>
class Elimination {
 public:
  SOLVENT_PORTABLE Elimination(Team& team, Method method,
                               const Factors<T>& factors)
      : team_(team),
        cholesky_(method == Method::kCholesky),
        a_(factors),
        n_(factors.order) {}

  SOLVENT_PORTABLE void Run() {
    for (int panel = 0; panel < n_; panel += kPanel) {
      const int end = std::min(panel + kPanel, n_);
      for (int k = panel; k < end; ++k) {
        cholesky_ ? MirrorColumn(k) : SwapRows(k, ChoosePivot(k));
        team_.Sync();
        UpdatePanel(k, end);
      }
      team_.Sync();
      if (end == n_) break;
      if (!cholesky_) {
        FinishPanelRows(panel);
        team_.Sync();
      }
      UpdateRest(panel);
      team_.Sync();
    }
  }

 private:
  // On a GPU, as many entries of a row as are worth holding in registers. The
  // host gains nothing from panels at the orders that it brings here.
  static constexpr int kPanel = Team::kLanes > 1 ? 8 : 1;

  // Within a panel each row has one owner, who needs no Sync to read it.
  template <typename Visit>
  SOLVENT_PORTABLE void ForOwnRows(int first, Visit visit) const {
    int i = team_.rank();
    if constexpr (Team::kLanes == 1) i = first;
    for (; i < n_; i += team_.size()) {
      if (i >= first) visit(i);
    }
  }

  // The largest entry to 15 bits, and of equals the first in the matrix as it
  // came. It is a valid row even among NaNs. Orders are below 2^16.
  SOLVENT_PORTABLE int ChoosePivot(int k) {
    uint64_t best = 0;
    ForOwnRows(k, [&](int i) {
      const uint64_t size = MagnitudeOf(a_(i, k)) & kPivotBits;
      const uint32_t tag = ~static_cast<uint32_t>(a_.rows[i].source) << 16 | i;
      best = std::max(best, size << 32 | tag);
    });
    return static_cast<uint16_t>(team_.Reduce(best, Greater()));
  }

  SOLVENT_PORTABLE void SwapRows(int k, int pivot) {
    if (pivot == k) return;
    for (int j = team_.rank(); j < n_; j += team_.size())
      std::swap(a_(k, j), a_(pivot, j));
    if (team_.rank() == 0) std::swap(a_.rows[k], a_.rows[pivot]);
  }

  // Cholesky's row k of U is its column k, before that is divided.
  SOLVENT_PORTABLE void MirrorColumn(int k) {
    ForOwnRows(k, [&](int i) {
      a_(k, i) = i == k ? T{RealPart(a_(k, k))} : Conj(a_(i, k));
    });
  }

  // Makes column k of L, and takes it from the panel's later columns.
  SOLVENT_PORTABLE void UpdatePanel(int k, int end) {
    ForOwnRows(k + 1, [&](int i) {
      const T multiplier = Divisor<T>(a_(k, k)).Divide(a_(i, k));
      const int count = (cholesky_ ? std::min(end, i + 1) : end) - k;
      T updated[kPanel] = {multiplier};
      SOLVENT_UNROLL
      for (int j = 1; j < kPanel; ++j) {
        if (j < count)
          updated[j] = MulAdd(-multiplier, a_(k, k + j), a_(i, k + j));
      }
      SOLVENT_UNROLL
      for (int j = 0; j < kPanel; ++j) {
        if (j < count) a_(i, k + j) = updated[j];
      }
    });
  }

  // Makes the panel's rows of U, to its right.
  SOLVENT_PORTABLE void FinishPanelRows(int panel) {
    for (int j = panel + kPanel + team_.rank(); j < n_; j += team_.size()) {
      T upper[kPanel];
      SOLVENT_UNROLL
      for (int i = 0; i < kPanel; ++i) {
        upper[i] = a_(panel + i, j);
        SOLVENT_UNROLL
        for (int k = 0; k < i; ++k) {
          upper[i] = MulAdd(-a_(panel + i, panel + k), upper[k], upper[i]);
        }
      }
      SOLVENT_UNROLL
      for (int i = 1; i < kPanel; ++i) a_(panel + i, j) = upper[i];
    }
  }

  // Takes the panel from all that lies below and to its right: a warp a tile,
  // and a lane a row of that.
  SOLVENT_PORTABLE void UpdateRest(int panel) {
    const int first = panel + kPanel;
    if constexpr (Team::kLanes == 1) {
      for (int j = first; j < n_; ++j) {
        for (int i = cholesky_ ? j : first; i < n_; ++i)
          UpdateTileRow(panel, i, j);
      }
      return;
    }
    const int down = (n_ - first + Team::kLanes - 1) / Team::kLanes;
    const int across = (n_ - first + kPanel - 1) / kPanel;
    for (int tile = team_.warp(); tile < down * across; tile += team_.warps()) {
      const int i = first + tile % down * Team::kLanes + team_.lane();
      const int left = first + tile / down * kPanel;
      if (i < n_ && (!cholesky_ || left <= i)) UpdateTileRow(panel, i, left);
    }
  }

  SOLVENT_PORTABLE void UpdateTileRow(int panel, int i, int left) {
    T lower[kPanel];
    SOLVENT_UNROLL
    for (int k = 0; k < kPanel; ++k) lower[k] = -a_(i, panel + k);
    T updated[kPanel];
    SOLVENT_UNROLL
    for (int j = 0; j < kPanel; ++j) {
      const T* column = &a_(0, kPanel == 1 ? left : std::min(left + j, n_ - 1));
      updated[j] = column[i];
      SOLVENT_UNROLL
      for (int k = 0; k < kPanel; ++k) {
        updated[j] = MulAdd(lower[k], column[panel + k], updated[j]);
      }
    }
    SOLVENT_UNROLL
    for (int j = 0; j < kPanel; ++j) {
      if (kPanel == 1 || left + j < n_) a_(i, left + j) = updated[j];
    }
  }

  Team& team_;
  const bool cholesky_;
  const Factors<T> a_;
  const int n_;
};

// Every member gets the findings.
template <typename Team, typename T>
SOLVENT_PORTABLE Findings InspectPivots(Team& team, Method method,
                                        const Factors<T>& factors) {
  Findings findings = 0;
  for (int k = team.rank(); k < factors.order; k += team.size()) {
    findings |=
        InspectPivot(method, factors(k, k), factors.rows[k].template scale<T>(),
                     factors.order);
  }
  return team.Reduce(findings, std::bit_or<>());
}

// Factors row-major `a`. Every member gets the findings, and sees the factors.
template <typename Team, typename T>
SOLVENT_PORTABLE Findings Factor(Team& team, Method method, const T* a,
                                 const Factors<T>& factors) {
  const Findings findings = Load(team, method, a, factors);
  if (Failed(findings)) return findings;
  Elimination<Team, T>(team, method, factors).Run();
  return InspectPivots(team, method, factors);
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_ELIMINATE_H_
