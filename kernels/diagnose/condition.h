// A team estimates the condition number of a factored matrix S = L U, with its
// rows divided by weights r and its columns by weights c. It works in float64,
// and in the order of the factors' rows, which the 1-norm does not feel.

#ifndef SOLVENT_KERNELS_DIAGNOSE_CONDITION_H_
#define SOLVENT_KERNELS_DIAGNOSE_CONDITION_H_

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <limits>

#include "kernels/core/span.h"
#include "kernels/core/team.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/load.h"
#include "kernels/dense/substitute.h"

namespace solvent::kernels {

// A matrix with no greater rcond is singular to working precision.
template <typename T>
inline constexpr double kLeastRcond = kEpsilon<T>;

// Of the whole matrix that `method` takes row-major `a` for.
template <typename T>
SOLVENT_PORTABLE DoubleOf<T> EntryOfMatrix(Method method, const T* a, int n,
                                           int i, int j) {
  const bool mirrored = method == Method::kCholesky && j > i;
  return Convert<DoubleOf<T>>(mirrored ? Conj(a[j * n + i])
                                       : EntryToFactor(method, a, n, i, j));
}

// The vectors that each team needs.
template <typename T>
struct ConditionScratch {
  // With a GPU's blocks taking matrices in turn, this many keep it busy.
  static int64_t Teams(int64_t order, int64_t matrices) {
    return std::min(matrices, std::min<int64_t>(4096, (1 << 21) / (order + 1)));
  }

  ConditionScratch(int64_t order, int64_t teams, Carver& carver)
      : weights(carver.Take<double>(2 * teams * order)),
        probes(carver.Take<DoubleOf<T>>(teams * order)) {}

  double* weights;
  DoubleOf<T>* probes;
};

template <typename Team, typename T>
class ConditionEstimator {
  using Y = DoubleOf<T>;

 public:
  // `index` is the team's, among those of `scratch`.
  SOLVENT_PORTABLE ConditionEstimator(Team& team, Method method, const T* a,
                                      const Factors<T>& factors,
                                      const ConditionScratch<T>& scratch,
                                      int64_t index)
      : team_(team),
        method_(method),
        a_(a),
        factors_(factors),
        n_(factors.order),
        r_(scratch.weights + 2 * index * n_),
        c_(r_ + n_),
        probe_(scratch.probes + index * n_) {}

  // Every member gets it. `findings` are those of the factorisation.
  SOLVENT_PORTABLE double Rcond(Findings findings) {
    if (Failed(findings))
      return findings == kZeroPivot ? 0 : NotANumber<double>();
    if (n_ == 0) return 1;
    Equilibrate();
    const double first = Estimate(/*trusted=*/RowsAreAlike());
    if (first * first > kEpsilon<T> || method_ == Method::kCholesky)
      return first;

    // A sparse matrix's scaling can survive equilibration. So a poor figure
    // gets a second opinion, which stands if it tells another story.
    constexpr double kMuchBetter = 100;
    WeighByInverse();
    const double second = Estimate(/*trusted=*/false);
    return second > kMuchBetter * first ? second : first;
  }

 private:
  static constexpr double kInfinity = std::numeric_limits<double>::infinity();

  template <typename Visit>
  SOLVENT_PORTABLE void ForOwn(Visit visit) const {
    for (int i = team_.rank(); i < n_; i += team_.size()) visit(i);
  }

  // |S| at (k, j).
  SOLVENT_PORTABLE double Scaled(int k, int j) const {
    return Abs(
        Shifted(EntryOfMatrix(method_, a_, n_, factors_.rows[k].source, j),
                factors_.rows[k].shift + factors_.rows[j].column_shift));
  }

  // Each sets the weights to the greatest `size(k, j)` of their row or column.
  template <typename Size>
  SOLVENT_PORTABLE void WeighRows(Size size) {
    auto warp = team_.OwnWarp();
    for (int k = team_.warp(); k < n_; k += team_.warps()) {
      double peak = 0;
      for (int j = team_.lane(); j < n_; j += Team::kLanes)
        peak = std::max(peak, size(k, j));
      peak = warp.Reduce(peak, Greater());
      if (team_.lane() == 0) r_[k] = peak;
    }
    team_.Sync();
  }
  template <typename Size>
  SOLVENT_PORTABLE void WeighColumns(Size size) {
    ForOwn([&](int j) {
      double peak = 0;
      for (int k = 0; k < n_; ++k) peak = std::max(peak, size(k, j));
      c_[j] = peak;
    });
    team_.Sync();
  }

  SOLVENT_PORTABLE void Equilibrate() {
    if (method_ == Method::kCholesky) {
      ForOwn([&](int k) { r_[k] = c_[k] = std::sqrt(Scaled(k, k)); });
      team_.Sync();
      return;
    }
    WeighRows([&](int k, int j) { return Scaled(k, j); });
    WeighColumns([&](int k, int j) { return Scaled(k, j) / r_[k]; });
  }

  // The best 1 / c is the Perron vector of |S^-1| |S| (Bauer, 1963). This steps
  // towards it, with a solve for scattered signs in place of each product.
  SOLVENT_PORTABLE void WeighByInverse() {
    constexpr int kSteps = 2;
    for (int step = 0; step < kSteps; ++step) {
      ApplyInverse([&](int k) { return std::cos((k + 1.0) * (k + 1 + step)); });
      ForOwn([&](int j) { c_[j] = std::fmin(c_[j], 1 / Abs(probe_[j])); });
      team_.Sync();
      WeighRows([&](int k, int j) { return Scaled(k, j) / c_[j]; });
    }
    WeighColumns([&](int k, int j) { return Scaled(k, j) / r_[k]; });
  }

  // Whether the pivots were chosen much as they would be with the rows
  // weighted.
  SOLVENT_PORTABLE bool RowsAreAlike() {
    double greatest = 0;
    ForOwn([&](int k) { greatest = std::max(greatest, r_[k]); });
    greatest = team_.Reduce(greatest, Greater());
    int small = 0;
    ForOwn([&](int k) {
      small += r_[k] * (2 << RowSummary<T>::kLikeRange) < greatest;
    });
    return method_ == Method::kCholesky ||
           team_.Reduce(small, std::plus<>()) == 0;
  }

  // Under weights that the pivots were not chosen for, the factors' rounding
  // errors may be large enough to hide a singularity. Unless the factors are
  // `trusted`, the estimate is then made with their norm in place of the
  // matrix's.
  SOLVENT_PORTABLE double Estimate(bool trusted) {
    const double inverse_norm = InverseNorm();
    double rcond = 1 / (Norm() * inverse_norm);
    if (!trusted) {
      const double least = 1 / (NormOfFactors() * inverse_norm);
      if (!(least > kLeastRcond<T>)) rcond = least;
    }
    return rcond > 0 ? std::min(rcond, 1.0) : 0;
  }

  // The greatest `sum(j)` / c_j. NaN counts as infinite.
  template <typename Sum>
  SOLVENT_PORTABLE double GreatestColumn(Sum sum) {
    double greatest = 0;
    ForOwn([&](int j) {
      greatest = std::max(greatest, OrInfinity(sum(j) / c_[j]));
    });
    return team_.Reduce(greatest, Greater());
  }
  static SOLVENT_PORTABLE double OrInfinity(double value) {
    return value < kInfinity ? value : kInfinity;
  }

  SOLVENT_PORTABLE double Norm() {
    return GreatestColumn([&](int j) {
      double sum = 0;
      for (int k = 0; k < n_; ++k) sum += Scaled(k, j) / r_[k];
      return sum;
    });
  }

  // Of |L| |U|, weighted.
  SOLVENT_PORTABLE double NormOfFactors() {
    ForOwn([&](int j) {
      double sum = 1 / r_[j];
      for (int k = j + 1; k < n_; ++k) sum += Abs(factors_(k, j)) / r_[k];
      probe_[j] = Y{sum};
    });
    team_.Sync();
    return GreatestColumn([&](int j) {
      double sum = 0;
      for (int k = 0; k <= j; ++k)
        sum += RealPart(probe_[k]) * Abs(factors_(k, j));
      return sum;
    });
  }

  // Makes the probe the weighted inverse times `vector`, and returns its norm.
  template <typename Vector>
  SOLVENT_PORTABLE double ApplyInverse(Vector vector) {
    ForOwn([&](int k) { probe_[k] = Y{vector(k) * r_[k]}; });
    team_.Sync();
    Substitute(team_, factors_, Strided<Y>{probe_});
    double norm = 0;
    ForOwn([&](int j) { norm += Abs(probe_[j]) * c_[j]; });
    return OrInfinity(team_.Reduce(norm, std::plus<>()));
  }

  // The column of the inverse towards which the probe's norm grows fastest.
  SOLVENT_PORTABLE int SteepestColumn() {
    ForOwn([&](int j) {
      const double size = Abs(probe_[j]);
      probe_[j] = (size > 0 ? probe_[j] / size : Y{1}) * c_[j];
    });
    team_.Sync();
    SubstituteAdjoint(team_, factors_, Strided<Y>{probe_});
    uint64_t best = 0;
    ForOwn([&](int k) {
      best = std::max(best,
                      uint64_t{MagnitudeOf(Abs(probe_[k]) * r_[k])} << 32 | k);
    });
    return static_cast<uint16_t>(team_.Reduce(best, Greater()));
  }

  // Hager's method with Higham's safeguard, as in LAPACK: never too high, and
  // seldom too low by a factor of 3.
  SOLVENT_PORTABLE double InverseNorm() {
    constexpr int kMaxRounds = 5;
    double estimate = 0;
    for (int round = 0, column = -1; round < kMaxRounds; ++round) {
      const double norm = ApplyInverse([&](int k) {
        return column < 0 ? 1.0 / n_ : k == column ? 1.0 : 0.0;
      });
      if (norm <= estimate) break;
      estimate = norm;
      const int next = SteepestColumn();
      if (next == column) break;
      column = next;
    }
    const double alternating = ApplyInverse([&](int k) {
      return (k % 2 == 0 ? 1.0 : -1.0) * (n_ + k) / (1.5 * n_ * n_);
    });
    return std::max(estimate, alternating);
  }

  Team& team_;
  const Method method_;
  const T* const a_;
  const Factors<T> factors_;
  const int n_;
  double* const r_;
  double* const c_;
  Y* const probe_;
};

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DIAGNOSE_CONDITION_H_
