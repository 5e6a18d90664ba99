// Solves for one right-hand side, for any team. Both kinds of problem are the
// augmented system
//
//     [ I    F ] [ r ]   [ f ]
//     [ F^H  0 ] [ y ] = [ g ]
//
// If `a` is tall, f is b and g is 0: y is then x, and r its residual. If `a` is
// wide, f is 0 and g is b: r is then the x of least norm. Each vector here is
// such a pair, of `rows` and then `columns` elements.

#ifndef SOLVENT_KERNELS_LSTSQ_SOLVE_H_
#define SOLVENT_KERNELS_LSTSQ_SOLVE_H_

#include <algorithm>
#include <cstdint>
#include <functional>

#include <absl/status/status.h>

#include "kernels/core/errors.h"
#include "kernels/core/status.h"
#include "kernels/core/team.h"
#include "kernels/lstsq/arrays.h"
#include "kernels/lstsq/exponents.h"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/householder.h"
#include "kernels/lstsq/residual.h"

namespace solvent::kernels::lstsq {

// The exponent of a scaled b's largest entry. It is high, to spare the small
// entries, but leaves room for the square of a condition number.
inline constexpr int kSideExponent = 850;
inline constexpr int kMaxRefinements = 12;

// Makes [f; g] of b.
template <typename Team, typename W>
SOLVENT_PORTABLE LoadedSide LoadSide(Team& team, const Form& form,
                                     const Side<W>& side, W* vector) {
  const auto row_shift = [&](int64_t i) {
    return form.wide ? side.factors.shifts[i] : 0;
  };
  W* b = form.wide ? vector + form.rows : vector;
  W* zeros = form.wide ? vector : vector + form.rows;
  for (int64_t i = team.rank(); i < form.x_length(); i += team.size()) {
    zeros[i] = W{};
  }
  Findings findings = *side.factors.findings;
  int level = 0;
  for (int64_t i = team.rank(); i < form.b_length(); i += team.size()) {
    const W value = side.b.Read(i);
    findings |= InspectInput<W>(MagnitudeOf(value));
    level = std::max(level, LevelOf(value, row_shift(i)));
    b[i] = value;
  }
  const int shift = kLevelOfOne + kSideExponent - team.Reduce(level, Greater());
  for (int64_t i = team.rank(); i < form.b_length(); i += team.size()) {
    b[i] = Scaled(b[i], shift + row_shift(i));
  }
  return {team.Reduce(findings, std::bit_or<>()), shift};
}

// The same for SolveByLibrary, whose b and x both begin the vector.
template <typename Team, typename W>
SOLVENT_PORTABLE LoadedSide LoadPanelSide(Team& team, const Form& form,
                                          const Side<W>& side, W* vector) {
  const LoadedSide loaded = LoadSide(team, form, side, vector);
  for (int64_t i = team.rank(); form.wide && i < form.columns;
       i += team.size()) {
    vector[i] = vector[form.rows + i];
  }
  return loaded;
}

// `qr` is a LapackQr or a LibraryQr.
template <typename Qr, typename W>
absl::Status SolveByLibrary(const Qr& qr, const Form& form,
                            const Panel<W>& panel) {
  if (!form.wide) SOLVENT_RETURN_IF_ERROR(qr.ApplyQ(/*adjoint=*/true, panel));
  SOLVENT_RETURN_IF_ERROR(qr.DivideByR(/*adjoint=*/form.wide, panel));
  return form.wide ? qr.ApplyQ(/*adjoint=*/false, panel) : absl::OkStatus();
}

// Undoes the scaling of `x`, and writes it out. Each member returns its own
// findings.
template <typename Team, typename W>
SOLVENT_PORTABLE Findings StoreSide(Team& team, const Form& form,
                                    const Side<W>& side, int shift,
                                    const W* x) {
  Findings findings = 0;
  for (int64_t i = team.rank(); i < form.x_length(); i += team.size()) {
    const int column_shift = form.wide ? 0 : side.factors.shifts[i];
    findings |= side.x.Write(i, Scaled(x[i], column_shift - shift));
  }
  return findings;
}

// Turns [f; g] into [r; y]. It skips what only a half known to be zero, or an
// unwanted half, would need.
template <typename Team, typename W>
SOLVENT_PORTABLE void SolveAugmented(Team& team, const Form& form,
                                     const Factors<W>& factors, bool is_b,
                                     W* vector) {
  W* f = vector;
  W* g = vector + form.rows;
  if (!is_b || form.wide) DivideByAdjointR(team, factors, g);
  if (!is_b || !form.wide) ApplyQ(team, factors, /*adjoint=*/true, f);
  for (int i = team.rank(); i < factors.columns; i += team.size()) {
    const W in_range = g[i];
    g[i] = f[i] - in_range;
    f[i] = in_range;
  }
  team.Sync();
  if (form.refine || !form.wide) DivideByR(team, factors, g);
  if (form.refine || form.wide) ApplyQ(team, factors, /*adjoint=*/false, f);
}

template <typename Team, typename W>
SOLVENT_PORTABLE double PeakOf(Team& team, const W* vector, int64_t length) {
  double peak = 0;
  for (int64_t i = team.rank(); i < length; i += team.size()) {
    peak = std::max(peak, Abs1(vector[i]));
  }
  return team.Reduce(peak, Greater());
}

// `vectors` has room for form.vectors_size(). Each member returns its own
// findings, and x is undefined if any has some. Sync before reusing `vectors`.
template <typename Team, typename W>
SOLVENT_PORTABLE Findings SolveSide(Team& team, const Form& form,
                                    const Side<W>& side, W* vectors) {
  const int64_t length = form.rows + form.columns;
  const int64_t x_at = form.wide ? 0 : form.rows;
  W* step = vectors;
  W* solution = form.refine ? step + length : step;
  W* target = form.refine ? solution + length : step;

  const LoadedSide loaded = LoadSide(team, form, side, step);
  if (Failed(loaded.findings)) return loaded.findings;
  if (form.refine) {
    for (int64_t i = team.rank(); i < length; i += team.size()) {
      target[i] = step[i];
      solution[i] = W{};
    }
    team.Sync();
  }

  for (int round = 0;; ++round) {
    SolveAugmented(team, form, side.factors, round == 0, step);
    if (!form.refine) break;
    for (int64_t i = team.rank(); i < length; i += team.size()) {
      solution[i] = solution[i] + step[i];
    }
    team.Sync();
    const double change = PeakOf(team, step + x_at, form.x_length());
    const double size = PeakOf(team, solution + x_at, form.x_length());
    const bool settled = round > 0 && change <= kEpsilon<double> * size;
    if (settled || round == kMaxRefinements) break;
    FindResidual(team, side.factors, target, solution, step);
  }
  return StoreSide(team, form, side, loaded.shift, solution + x_at);
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_SOLVE_H_
