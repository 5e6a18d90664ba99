// A team copies a matrix to where it is to be factored, and scales it as
// kernels/core/scaling.h describes.

#ifndef SOLVENT_KERNELS_DENSE_LOAD_H_
#define SOLVENT_KERNELS_DENSE_LOAD_H_

#include <algorithm>
#include <functional>

#include "kernels/core/scaling.h"
#include "kernels/core/status.h"
#include "kernels/core/team.h"
#include "kernels/dense/factors.h"

namespace solvent::kernels {

// What `method` makes of entry (i, j). Cholesky takes nothing above the
// diagonal.
template <typename T>
SOLVENT_PORTABLE T EntryToFactor(Method method, T entry, int i, int j) {
  if (method != Method::kCholesky || j < i) return entry;
  return j == i ? T{RealPart(entry)} : T{};
}

// The same, from row-major `a`.
template <typename T>
SOLVENT_PORTABLE T EntryToFactor(Method method, const T* a, int n, int i,
                                 int j) {
  return EntryToFactor(method, a[i * n + j], i, j);
}

// What a matrix's rows have in common.
template <typename T>
struct RowSummary {
  using F = Format<T>;
  // Rows whose peaks are further apart than 2 to this power are unlike.
  static constexpr int kLikeRange = 5;

  SOLVENT_PORTABLE void Include(const RowScale<T>& row) {
    lift.Include(row);
    highest = std::max(highest, F::Exponent(row.peak) + row.shift);
    lowest = std::min(lowest, F::Exponent(row.peak) + row.shift);
    findings |= InspectInput<T>(row.peak);
  }

  static SOLVENT_PORTABLE RowSummary Merge(RowSummary x, RowSummary y) {
    return {{std::max(x.lift.wanted, y.lift.wanted),
             std::max(x.lift.top, y.lift.top)},
            std::max(x.highest, y.highest),
            std::min(x.lowest, y.lowest),
            x.findings | y.findings};
  }

  SOLVENT_PORTABLE bool AreAlike() const {
    return highest - lowest <= kLikeRange;
  }

  // The whole shift of a settled row. To equilibrate, rows only ever move up,
  // which loses nothing.
  SOLVENT_PORTABLE int ShiftOf(const PivotRow& row, bool equilibrate) const {
    const int shift = row.shift + lift.shift();
    if (!equilibrate) return shift;
    const int level = std::min(highest, +F::kSafeRange) + lift.shift();
    return std::max(shift, std::min(level - F::Exponent(row.peak), +F::kBias));
  }

  Lift<T> lift;
  int highest = -F::kBias;
  int lowest = F::kBias;
  Findings findings = 0;
};

// Whether to equilibrate rows that are unlike. In a sparse matrix, scaled
// columns make them so too; pivoting does not feel those, and equilibrating
// would mislead it. So there the evidence must be plain: evening the rows evens
// every column, while evening the columns leaves many rows small.
//
// Borrows the column shifts of `rows`, and leaves them zero.
template <typename Team, typename T>
SOLVENT_PORTABLE bool RowsAreToBlame(Team& team, const T* a, int n,
                                     PivotRow* rows) {
  using F = Format<T>;
  constexpr int kLike = RowSummary<T>::kLikeRange;
  const auto exponent = [&](int i, int j) {
    return F::Exponent(MagnitudeOf(a[i * n + j]));
  };
  int zeros = 0;
  int small_columns = 0;
  for (int j = team.rank(); j < n; j += team.size()) {
    int top = -F::kBias;
    bool small = true;
    for (int i = 0; i < n; ++i) {
      top = std::max(top, exponent(i, j));
      small &= exponent(i, j) < F::Exponent(rows[i].peak) - kLike;
      zeros += a[i * n + j] == T{};
    }
    small_columns += small;
    rows[j].column_shift = -top;
  }
  team.Sync();
  int small_rows = 0;
  for (int i = team.rank(); i < n; i += team.size()) {
    int j = 0;
    while (j < n && exponent(i, j) + rows[j].column_shift < -kLike) ++j;
    small_rows += j == n;
  }
  const auto total = [&](int own) { return team.Reduce(own, std::plus<>()); };
  const bool plain = total(small_columns) == 0 && 4 * total(small_rows) >= n;
  const bool dense = total(zeros) == 0;
  for (int j = team.rank(); j < n; j += team.size()) rows[j].column_shift = 0;
  return plain || dense;
}

// Fills `rows`, in the matrix's own order. `measure(i)` is the RowScale of the
// entries of row i, not yet settled. Every member gets the findings, and knows
// the rows whose index is its rank modulo the team's size.
template <typename Team, typename T, typename Measure>
SOLVENT_PORTABLE Findings ChooseShifts(Team& team, Method method, const T* a,
                                       int n, PivotRow* rows, Measure measure) {
  RowSummary<T> summary;
  for (int i = team.rank(); i < n; i += team.size()) {
    RowScale<T> row = measure(i);
    row.Settle();
    summary.Include(row);
    rows[i] = {i, row.peak, row.shift, 0};
  }
  summary = team.Reduce(
      summary, [](auto x, auto y) { return RowSummary<T>::Merge(x, y); });
  const bool equilibrate = method == Method::kEquilibratedLu &&
                           !summary.AreAlike() &&
                           RowsAreToBlame(team, a, n, rows);
  for (int i = team.rank(); i < n; i += team.size()) {
    if (method == Method::kCholesky) {
      const auto row = RowScale<T>::OfDiagonal(RealPart(a[i * (n + 1)]));
      rows[i] = {i, row.peak, row.shift, row.shift};
    } else {
      rows[i].shift = summary.ShiftOf(rows[i], equilibrate);
    }
  }
  return summary.findings;
}

template <typename Team, typename T>
SOLVENT_PORTABLE void CopyMatrix(Team& team, Method method, const T* a,
                                 const Factors<T>& factors) {
  constexpr int kInFlight = 16;  // Loads, for each member.
  const int n = factors.order;
  for (int top = team.warp() * kInFlight; top < n;
       top += team.warps() * kInFlight) {
    for (int j = team.lane(); j < n; j += Team::kLanes) {
      T values[kInFlight];
      SOLVENT_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        values[i] = top + i < n ? a[(top + i) * n + j] : T{};
      }
      SOLVENT_UNROLL
      for (int i = 0; i < kInFlight; ++i) {
        if (top + i < n)
          factors(top + i, j) = EntryToFactor(method, values[i], top + i, j);
      }
    }
  }
  team.Sync();
}

// The host needs no loads in flight, but a transposition that stays in cache.
template <typename T>
SOLVENT_PORTABLE void CopyMatrix(SoloTeam&, Method method, const T* a,
                                 const Factors<T>& factors) {
  constexpr int kRows = 32;
  const int n = factors.order;
  for (int top = 0; top < n; top += kRows) {
    for (int j = 0; j < n; ++j) {
      for (int i = top; i < std::min(top + kRows, n); ++i) {
        factors(i, j) = EntryToFactor(method, a, n, i, j);
      }
    }
  }
}

// Every member gets the findings, and sees all that was written.
template <typename Team, typename T>
SOLVENT_PORTABLE Findings Load(Team& team, Method method, const T* a,
                               const Factors<T>& factors) {
  const int n = factors.order;
  CopyMatrix(team, method, a, factors);
  const Findings findings =
      ChooseShifts(team, method, a, n, factors.rows, [&](int i) {
        RowScale<T> row;
        for (int j = 0; j < n; ++j) {
          // Neighbouring members want the copy's layout, and one alone a's.
          row.Include(Team::kLanes > 1 ? factors(i, j)
                                       : EntryToFactor(method, a, n, i, j));
        }
        return row;
      });

  Findings shifted = 0;
  for (int i = team.rank(); i < n; i += team.size())
    shifted |= factors.rows[i].shift;
  if (team.Reduce(shifted, std::bit_or<>()) == 0) return findings;
  for (int j = team.warp(); j < n; j += team.warps()) {
    for (int i = team.lane(); i < n; i += Team::kLanes) {
      factors(i, j) = Shifted(
          factors(i, j), factors.rows[i].shift + factors.rows[j].column_shift);
    }
  }
  team.Sync();
  return findings;
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_LOAD_H_
