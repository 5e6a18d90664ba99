// Householder QR and the products with its factors, for any team. Each function
// but Reflect expects the team in step, and leaves it so.

#ifndef SOLVENT_KERNELS_LSTSQ_HOUSEHOLDER_H_
#define SOLVENT_KERNELS_LSTSQ_HOUSEHOLDER_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <type_traits>

#include "kernels/core/divisor.h"
#include "kernels/core/portable.h"
#include "kernels/core/scalar.h"
#include "kernels/core/team.h"
#include "kernels/lstsq/form.h"

namespace solvent::kernels::lstsq {

template <typename W>
SOLVENT_PORTABLE double SquaredAbs(W value) {
  return RealPart(Conj(value) * value);
}

// Calls `work(crew, j)` for each j below `count`, each a pass over `length`
// rows. The crew is one warp or the whole team, whichever will finish sooner.
template <typename Team, typename Work>
SOLVENT_PORTABLE void ShareOut(Team& team, int count, int64_t length,
                               Work work) {
  auto warp = team.OwnWarp();
  if constexpr (!std::is_same_v<decltype(warp), Team>) {
    constexpr int kTurnsToMeet = 8;  // Roughly, in turns of a loop over rows.
    if (count * (length / team.size() + kTurnsToMeet) <
        CeilDiv(count, team.warps()) * (length / Team::kLanes)) {
      for (int j = 0; j < count; ++j) work(team, j);
      team.Sync();
      return;
    }
  }
  for (int j = team.warp(); j < count; j += team.warps()) work(warp, j);
  team.Sync();
}

template <typename W, int kCount>
struct Sums {
  SOLVENT_PORTABLE Sums operator+(Sums other) const {
    for (int j = 0; j < kCount; ++j) other.of[j] = of[j] + other.of[j];
    return other;
  }

  W of[kCount];
};

// Multiplies `count` neighbouring columns, at most kMost, by I - tau v v^H,
// where v is the k-th reflector, whose leading 1 is not stored.
template <int kMost, typename Team, typename W>
SOLVENT_PORTABLE void Reflect(Team& team, const Factors<W>& f, int k, W tau,
                              W* first, int count = kMost) {
  // Spare places repeat the last column, which keeps the loops free of tests.
  W* columns[kMost];
  for (int j = 0; j < kMost; ++j) {
    columns[j] = first + std::min(j, count - 1) * f.rows;
  }
  const W* v = f.column(k);
  const bool leads = team.rank() == 0;

  Sums<W, kMost> sums{};
  for (int64_t i = k + 1 + team.rank(); i < f.rows; i += team.size()) {
    const W weight = Conj(v[i]);
    for (int j = 0; j < kMost; ++j) {
      sums.of[j] = MulAdd(weight, columns[j][i], sums.of[j]);
    }
  }
  W heads[kMost];
  for (int j = 0; j < kMost; ++j) heads[j] = columns[j][k];
  sums = team.Reduce(sums, std::plus<>());
  for (int j = 0; j < kMost; ++j) {
    sums.of[j] = -(tau * (sums.of[j] + heads[j]));
    if (leads) columns[j][k] = heads[j] + sums.of[j];
  }

  for (int64_t i = k + 1 + team.rank(); i < f.rows; i += team.size()) {
    const W weight = v[i];
    W updated[kMost];  // No store until all are loaded: columns may repeat.
    for (int j = 0; j < kMost; ++j) {
      updated[j] = MulAdd(weight, sums.of[j], columns[j][i]);
    }
    for (int j = 0; j < kMost; ++j) columns[j][i] = updated[j];
  }
}

// What takes a column that begins with `alpha` to `beta` and zeros. Its v is
// the column over `head`. F is scaled, so a column's `squares` underflow only
// if the rank is low, and HasFullRank says so of whatever comes of that.
template <typename W>
struct Reflector {
  SOLVENT_PORTABLE Reflector(W alpha, double squares)
      : beta(-std::copysign(std::sqrt(squares), RealPart(alpha))),
        tau((Convert<W>(beta) - alpha) / beta),
        head(alpha - Convert<W>(beta)) {}

  double beta;
  W tau;
  W head;
};

// Replaces F with its factors.
template <typename Team, typename W>
SOLVENT_PORTABLE void Triangulate(Team& team, const Factors<W>& f) {
  constexpr int kGroup = 4;  // Columns that share a pass and a reduction.
  for (int k = 0; k < f.columns; ++k) {
    W* v = f.column(k);
    const W alpha = v[k];
    double squares = 0;
    for (int64_t i = k + team.rank(); i < f.rows; i += team.size()) {
      squares += SquaredAbs(v[i]);
    }
    const Reflector<W> reflector(alpha, team.Reduce(squares, std::plus<>()));
    const Divisor<W> head(reflector.head);
    for (int64_t i = k + 1 + team.rank(); i < f.rows; i += team.size()) {
      v[i] = head.Divide(v[i]);
    }
    if (team.rank() == 0) {
      v[k] = Convert<W>(reflector.beta);
      f.tau[k] = reflector.tau;
    }
    team.Sync();

    const int groups = (f.columns - k - 1 + kGroup - 1) / kGroup;
    ShareOut(team, groups, f.rows - k, [&](auto& crew, int group) {
      const int first = k + 1 + group * kGroup;
      Reflect<kGroup>(crew, f, k, Conj(reflector.tau), f.column(first),
                      f.columns - first);
    });
  }
}

// Multiplies a vector of `rows` elements by Q, or by Q^H.
template <typename Team, typename W>
SOLVENT_PORTABLE void ApplyQ(Team& team, const Factors<W>& f, bool adjoint,
                             W* vector) {
  for (int turn = 0; turn < f.columns; ++turn) {
    const int k = adjoint ? turn : f.columns - 1 - turn;
    Reflect<1>(team, f, k, adjoint ? Conj(f.tau[k]) : f.tau[k], vector);
    team.Sync();
  }
}

// Multiplies a vector of `columns` elements by the inverse of R. triangles.cuh
// has this and the next for a GPU's teams of warps.
template <typename Team, typename W>
SOLVENT_PORTABLE void DivideByR(Team& team, const Factors<W>& f, W* vector) {
  // Everyone reads element k, so it is overwritten only at the end.
  for (int k = f.columns - 1; k > 0; --k) {
    const W* column = f.column(k);
    const W solved = vector[k] / f.diagonal(k);
    for (int i = team.rank(); i < k; i += team.size()) {
      vector[i] = MulAdd(-solved, column[i], vector[i]);
    }
    team.Sync();
  }
  for (int i = team.rank(); i < f.columns; i += team.size()) {
    vector[i] = vector[i] / f.diagonal(i);
  }
  team.Sync();
}

// And by that of R^H.
template <typename Team, typename W>
SOLVENT_PORTABLE void DivideByAdjointR(Team& team, const Factors<W>& f,
                                       W* vector) {
  // Each element is read and written by one member alone.
  for (int k = 0; k < f.columns; ++k) {
    const W* column = f.column(k);
    const double diagonal = f.diagonal(k);
    W sum{};
    int i = team.rank();
    for (; i < k; i += team.size()) {
      sum = MulAdd(Conj(column[i]), vector[i], sum);
    }
    sum = team.Reduce(sum, std::plus<>());
    if (i == k) vector[k] = (vector[k] - sum) / diagonal;
  }
  team.Sync();
}

}  // namespace solvent::kernels::lstsq

#endif  // SOLVENT_KERNELS_LSTSQ_HOUSEHOLDER_H_
