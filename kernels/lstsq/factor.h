// What comes before and after a matrix's QR, for any team: making F, and
// judging its rank.

#ifndef SOLVENT_KERNELS_LSTSQ_FACTOR_H_
#define SOLVENT_KERNELS_LSTSQ_FACTOR_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>

#include "kernels/core/status.h"
#include "kernels/core/team.h"
#include "kernels/lstsq/arrays.h"
#include "kernels/lstsq/exponents.h"
#include "kernels/lstsq/form.h"
#include "kernels/lstsq/householder.h"

namespace solvent::kernels::lstsq {

// Makes F of `a`, with the largest entry of each column between 1 and 2.
template <typename Team, typename W>
SOLVENT_PORTABLE void LoadMatrix(Team& team, const Form& form, Elements<W> a,
                                 const Factors<W>& f) {
  // A few columns at a time, so that the transposition reads whole cache lines.
  constexpr int kStrip = 8;
  const int64_t pieces = CeilDiv(f.columns, kStrip) * f.rows;
  Findings findings = 0;
  for (int64_t piece = team.rank(); piece < pieces; piece += team.size()) {
    const int strip = piece < f.rows ? 0 : static_cast<int>(piece / f.rows);
    const int64_t i = piece - strip * f.rows;
    const int end = std::min((strip + 1) * kStrip, f.columns);
    for (int j = strip * kStrip; j < end; ++j) {
      const W value = a.Read(form.wide ? j * f.rows + i : i * f.columns + j);
      findings |= InspectInput<W>(MagnitudeOf(value));
      f.column(j)[i] = form.wide ? Conj(value) : value;
    }
  }
  findings = team.Reduce(findings, std::bit_or<>());
  if (team.rank() == 0) *f.findings = findings;

  ShareOut(team, f.columns, f.rows, [&](auto& crew, int j) {
    W* column = f.column(j);
    int level = 0;
    for (int64_t i = crew.rank(); i < f.rows; i += crew.size()) {
      level = std::max(level, LevelOf(column[i]));
    }
    const int shift = kLevelOfOne - crew.Reduce(level, Greater());
    double squares = 0;
    for (int64_t i = crew.rank(); i < f.rows; i += crew.size()) {
      const W value = Scaled(column[i], shift);
      column[i] = value;
      if (form.refine) f.original[j * f.rows + i] = value;
      squares += SquaredAbs(value);
    }
    squares = crew.Reduce(squares, std::plus<>());
    if (crew.rank() == 0) {
      f.shifts[j] = shift;
      f.norms[j] = std::sqrt(squares);
    }
  });
}

// The singular value below which columns of unit length count as dependent: the
// rounding of the data themselves, and that of the factorisation's long sums.
SOLVENT_PORTABLE double RankTolerance(const Form& form) {
  const double of_data = form.single ? kEpsilon<float> : kEpsilon<double>;
  return 4 * of_data + static_cast<double>(form.rows) * kEpsilon<double>;
}

// Between 1 and 2 in size, and with no pattern that a null vector would share.
SOLVENT_PORTABLE double Irregular(uint32_t index) {
  uint32_t bits = (index + 1) * 0x9e3779b9;
  bits = (bits ^ bits >> 15) * 0x85ebca6b;
  bits ^= bits >> 13;
  return ((bits & 1) != 0 ? -1 : 1) * (1 + bits * 0x1p-32);
}

// Whether the least singular value of S, which is R with columns of unit
// length, is above `tolerance`. By inverse iteration on S^H S, since R's
// diagonal can hide it. A NaN or an overflow on the way means that it is not.
template <typename Team, typename W>
SOLVENT_PORTABLE bool HasFullRank(Team& team, const Factors<W>& f,
                                  double tolerance) {
  constexpr int kMaxRounds = 4;
  double first = 0;
  double last = 0;
  for (int round = 0; f.columns > 0; ++round) {
    // A round multiplies by tolerance^2 / (S^H S). That shrinks the probe along
    // every singular vector but those that are sought.
    double squares = 0;
    for (int j = team.rank(); j < f.columns; j += team.size()) {
      const W value = round == 0
                          ? Convert<W>(Irregular(j))
                          : f.probe[j] * (f.norms[j] * tolerance * tolerance);
      squares += SquaredAbs(value);
      f.probe[j] = value * f.norms[j];
    }
    squares = team.Reduce(squares, std::plus<>());
    if (round == 0) {
      first = squares;
    } else if (!(squares < last)) {
      return false;
    }
    last = squares;
    if (round == kMaxRounds || last < first * SquaredAbs(kEpsilon<double>)) {
      break;
    }
    DivideByAdjointR(team, f, f.probe);
    DivideByR(team, f, f.probe);
  }
  return true;
}

template <typename Team, typename W>
SOLVENT_PORTABLE void JudgeRank(Team& team, const Form& form,
                                const Factors<W>& f) {
  const bool full = HasFullRank(team, f, RankTolerance(form));
  if (!full && team.rank() == 0) *f.findings |= kLowRank;
  team.Sync();
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_FACTOR_H_
