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

// Of row-major `a`. Cholesky reads nothing above the diagonal.
template <typename T>
SOLVENT_PORTABLE T EntryToFactor(Method method, const T* a, int n, int i,
                                 int j) {
  if (method != Method::kCholesky || j < i) return a[i * n + j];
  return j == i ? T{RealPart(a[i * n + j])} : T{};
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

// Whether the rows of `a` are unlike only because it is sparse and its columns
// are. Pivoting does not feel the columns' scales, and equilibrating such rows
// would mislead it. Borrows the column shifts of `rows`, and leaves them zero.
template <typename Team, typename T>
SOLVENT_PORTABLE bool ColumnsExplainRows(Team& team, const T* a, int n,
                                         PivotRow* rows) {
  constexpr Findings kSparse = 1;
  constexpr Findings kStillSmall = 2;
  const auto exponent = [&](int i, int j) {
    return Format<T>::Exponent(MagnitudeOf(a[i * n + j]));
  };
  Findings seen = 0;
  for (int j = team.rank(); j < n; j += team.size()) {
    int top = -Format<T>::kBias;
    for (int i = 0; i < n; ++i) {
      top = std::max(top, exponent(i, j));
      if (a[i * n + j] == T{}) seen = kSparse;
    }
    rows[j].column_shift = -top;
  }
  team.Sync();
  for (int i = team.rank(); i < n; i += team.size()) {
    int j = 0;
    while (j < n &&
           exponent(i, j) + rows[j].column_shift < -RowSummary<T>::kLikeRange)
      ++j;
    if (j == n) seen |= kStillSmall;
  }
  seen = team.Reduce(seen, std::bit_or<>());
  for (int j = team.rank(); j < n; j += team.size()) rows[j].column_shift = 0;
  return seen == kSparse;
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
                           !ColumnsExplainRows(team, a, n, rows);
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
  constexpr int kInFlight = 4;  // Loads, for each member.
  const unsigned n = factors.order;
  for (unsigned first = team.rank(); first < n * n;
       first += kInFlight * team.size()) {
    T values[kInFlight] = {};
    SOLVENT_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn) {
      const unsigned index = first + turn * team.size();
      if (index < n * n)
        values[turn] = EntryToFactor(method, a, n, index / n, index % n);
    }
    SOLVENT_UNROLL
    for (int turn = 0; turn < kInFlight; ++turn) {
      const unsigned index = first + turn * team.size();
      if (index < n * n) factors(index / n, index % n) = values[turn];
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
