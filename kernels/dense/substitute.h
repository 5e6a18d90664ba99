// A team solves for one right-hand side with a factored matrix.

#ifndef SOLVENT_KERNELS_DENSE_SUBSTITUTE_H_
#define SOLVENT_KERNELS_DENSE_SUBSTITUTE_H_

#include <algorithm>
#include <cstdint>
#include <functional>

#include "kernels/core/divisor.h"
#include "kernels/core/scaling.h"
#include "kernels/core/status.h"
#include "kernels/core/team.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

// A vector whose elements lie `stride` apart.
template <typename T>
struct Strided {
  SOLVENT_PORTABLE T& operator[](int index) const {
    return data[index * stride];
  }

  T* data;
  int stride = 1;
};

// Solves in place with the lower triangle `entry(i, j)`, whose diagonal is
// taken as ones if `kUnit`. To save Syncs, every member solves each small block
// on the diagonal for itself. `y` must be visible before, and is so after.
template <bool kUnit, typename Team, typename Entry, typename Y>
SOLVENT_PORTABLE void SolveLower(Team& team, int n, Entry entry, Strided<Y> y) {
  constexpr int kBlock = Team::kLanes > 1 ? 8 : 1;
  for (int first = 0; first < n; first += kBlock) {
    Y known[kBlock] = {};
    SOLVENT_UNROLL
    for (int i = 0; i < kBlock; ++i) {
      // Rows past the end repeat the last, to no effect.
      const int row = std::min(first + i, n - 1);
      known[i] = y[row];
      SOLVENT_UNROLL
      for (int k = 0; k < i; ++k) {
        known[i] =
            MulAdd(-entry(row, std::min(first + k, n - 1)), known[k], known[i]);
      }
      if (!kUnit) known[i] = Divisor<Y>(entry(row, row)).Divide(known[i]);
    }
    team.Sync();
    SOLVENT_UNROLL
    for (int i = 0; i < kBlock; ++i) {
      if (team.rank() == 0 && first + i < n) y[first + i] = known[i];
    }
    for (int row = first + kBlock + team.rank(); row < n; row += team.size()) {
      Y value = y[row];
      SOLVENT_UNROLL
      for (int k = 0; k < kBlock; ++k)
        value = MulAdd(-entry(row, first + k), known[k], value);
      y[row] = value;
    }
    team.Sync();
  }
}

// The same for an upper triangle, which is a lower one read from its end.
template <bool kUnit, typename Team, typename Entry, typename Y>
SOLVENT_PORTABLE void SolveUpper(Team& team, int n, Entry entry, Strided<Y> y) {
  if (n == 0) return;
  SolveLower<kUnit>(
      team, n, [&](int i, int j) { return entry(n - 1 - i, n - 1 - j); },
      Strided<Y>{&y[n - 1], -y.stride});
}

// y = (L U)^-1 y, in Y's precision.
template <typename Team, typename T, typename Y>
SOLVENT_PORTABLE void Substitute(Team& team, const Factors<T>& factors,
                                 Strided<Y> y) {
  const auto entry = [&](int i, int j) { return Convert<Y>(factors(i, j)); };
  SolveLower<true>(team, factors.order, entry, y);
  SolveUpper<false>(team, factors.order, entry, y);
}

// y = (L U)^-H y.
template <typename Team, typename T, typename Y>
SOLVENT_PORTABLE void SubstituteAdjoint(Team& team, const Factors<T>& factors,
                                        Strided<Y> y) {
  const auto entry = [&](int i, int j) {
    return Conj(Convert<Y>(factors(j, i)));
  };
  SolveLower<false>(team, factors.order, entry, y);
  SolveUpper<true>(team, factors.order, entry, y);
}

// Copies a right-hand side to `y`, ordered and scaled as the factors' rows are,
// and returns its own shift. Adds to the caller's findings.
template <typename Team, typename T>
SOLVENT_PORTABLE int LoadColumn(Team& team, const Factors<T>& factors,
                                Strided<const T> b, Strided<T> y,
                                Findings& findings) {
  const int n = factors.order;
  ColumnScale<T> scale;
  for (int k = team.rank(); k < n; k += team.size()) {
    const PivotRow row = factors.rows[k].Clamped(n);
    const T value = y[k] = b[row.source];
    findings |= InspectInput<T>(MagnitudeOf(value));
    scale.Include(value, row.scale<T>());
  }
  const int shift =
      team.Reduce(scale,
                  [](ColumnScale<T> p, ColumnScale<T> q) {
                    return ColumnScale<T>{std::max(p.top, q.top),
                                          std::max(p.solution, q.solution)};
                  })
          .shift();
  for (int k = team.rank(); k < n; k += team.size()) {
    y[k] = Shifted(y[k], shift + factors.rows[k].Clamped(n).shift);
  }
  team.Sync();
  return shift;
}

// Element k of x, from that of a solved column with `shift`. Adding zero turns
// -0 into 0, the one thing in which our routines could differ.
template <typename T>
SOLVENT_PORTABLE T Unscaled(const Factors<T>& factors, int k, T value,
                            int shift) {
  return Shifted(value,
                 factors.rows[k].Clamped(factors.order).column_shift - shift) +
         T{};
}

// Returns the caller's own findings.
template <typename Team, typename T>
SOLVENT_PORTABLE Findings StoreColumn(Team& team, const Factors<T>& factors,
                                      Strided<T> y, int shift, Strided<T> x) {
  Findings findings = 0;
  for (int k = team.rank(); k < factors.order; k += team.size()) {
    const T value = x[k] = Unscaled(factors, k, y[k], shift);
    findings |= InspectResult(value);
  }
  return findings;
}

// Solves for one column of b, in the team's own vector `y`. Returns the
// caller's own findings.
template <typename Team, typename T>
SOLVENT_PORTABLE Findings SolveColumn(Team& team, const Factors<T>& factors,
                                      const System<T>& system, int column,
                                      Strided<T> y) {
  Findings findings = 0;
  const int shift = LoadColumn(
      team, factors, {system.b + column, system.columns}, y, findings);
  Substitute(team, factors, y);
  return findings | StoreColumn(team, factors, y, shift,
                                {system.x + column, system.columns});
}

// Writes the status, and NaN over x if the system failed. `findings` is the
// caller's own.
template <typename Team, typename T>
SOLVENT_PORTABLE void Conclude(Team& team, const System<T>& system,
                               Findings findings) {
  findings = team.Reduce(findings, std::bit_or<>());
  if (team.rank() == 0) *system.status = StatusByte(findings);
  if (!Failed(findings)) return;
  for (int64_t i = team.rank(); i < system.order * system.columns;
       i += team.size()) {
    system.x[i] = NotANumber<T>();
  }
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_SUBSTITUTE_H_
