// Solves and scores the points of one task.

#ifndef SOLVENT_KERNELS_SWEEP_POINTS_CUH_
#define SOLVENT_KERNELS_SWEEP_POINTS_CUH_

#include <algorithm>
#include <cstdint>

#include "kernels/cuda/warp.cuh"
#include "kernels/sweep/equation_solver.cuh"
#include "kernels/sweep/generator.cuh"
#include "kernels/sweep/tuning.h"
#include "kernels/sweep/visit.h"

namespace solvent::kernels::sweep {

// Lanes with nothing to do have no points, but must join their warp's shuffles.
struct Task {
  int64_t problem = 0;
  int64_t first = 0;
  int points = 0;
  int64_t x_row = 0;  // Of the first point.
};

template <typename T>
struct Findings {
  // Adds those of other points of the same task.
  __device__ void Include(const Findings& other) {
    counts += other.counts;
    const bool ties = other.objective == objective && other.best < best;
    if (isnan(objective) || other.objective < objective || ties) {
      objective = other.objective;
      best = other.best;
    }
  }

  T objective = NotANumber<T>();  // Of the best point.
  int best = 0;                   // From the task's first.
  // Two counts in one register: the feasible points, and above them the
  // singular. A warp's sum still fits.
  uint32_t counts = 0;
};
inline constexpr uint32_t kOneSingular = 1 << 16;
static_assert(MaxRunLength(1) * kWarp < kOneSingular);

// Some of a task's points.
class PointSet {
 public:
  __device__ void Add(int point) { words_[point / 32] |= 1U << point % 32; }
  __device__ bool Has(int point) const {
    return (words_[point / 32] >> point % 32 & 1) != 0;
  }

 private:
  uint32_t words_[CeilDiv(MaxRunLength(1), 32)] = {};
};

template <typename T, typename Solver>
class PointVisitor {
 public:
  __device__ PointVisitor(const Visit<T>& visit, const Task& task)
      : visit_(visit),
        task_(task),
        record_(visit.records + task.problem * visit.record_size) {}

  // Which solver gives a point its x depends on the problem and the point
  // alone, as its bits must.
  __device__ Findings<T> VisitAll() const {
    if constexpr (Solver::kLanes > 1 || kOrder < kMinSharedOrder) {
      return SolveEach([](int) { return true; });
    } else {
      const int equation = visit_.grid.HasOneFastParameter()
                               ? Shortcut::FindEquation(LastTerm())
                               : -1;
      Findings<T> findings;
      PointSet declined;
      if (equation >= 0 && SolveByRows(equation, findings, declined)) {
        return findings;
      }
      findings.Include(SolveEach(
          [&](int point) { return equation < 0 || declined.Has(point); }));
      return findings;
    }
  }

 private:
  static constexpr int kOrder = Solver::layout().columns;
  using Generator = RowGenerator<T, Solver>;
  using Shortcut = EquationSolver<T, kOrder>;

  __device__ const T* LastTerm() const {
    return Part(record_, Solver::layout().TermStart(visit_.grid.parameters));
  }

  // Returns whether no point was declined.
  __device__ bool SolveByRows(int equation, Findings<T>& findings,
                              PointSet& declined) const {
    Generator generator(visit_, record_);
    bool complete = true;
    for (int point = 0; point < task_.points;) {
      const int end = std::min<int64_t>(
          point + generator.Seek(task_.first + point), task_.points);
      Shortcut solver(generator.base(), LastTerm(), equation);
      for (; point < end; ++point, generator.Step()) {
        const T cost = generator.PointCost();
        if (solver.Solve(generator.LastValue())) {
          Score(solver, point, cost, /*active=*/true, findings);
        } else {
          declined.Add(point);
          complete = false;
        }
      }
    }
    return complete;
  }

  // `wanted` may leave points out only if a system has one lane.
  template <typename Wanted>
  __device__ Findings<T> SolveEach(Wanted wanted) const {
    Findings<T> findings;
    Generator generator(visit_, record_);
    int left = 0;  // In both the row and the task.
    for (int point = 0; Solver::Any(point < task_.points);
         ++point, --left, generator.Step()) {
      if (!wanted(point)) continue;
      const bool active = point < task_.points;
      if (left <= 0) {
        left = std::min<int64_t>(
            generator.Seek(task_.first + (active ? point : 0)),
            task_.points - point);
      }
      T system[Solver::kEntries];
      const T cost = generator.Make(system);
      const Solver solver(system, visit_.order);
      Score(solver, point, cost, active, findings);
      // After x is stored, or the compiler would keep the system for this.
      if (Solver::Any(solver.has_zero_pivot()) && IsFinite(generator) &&
          solver.has_zero_pivot() && active) {
        findings.counts += kOneSingular;
      }
    }
    return findings;
  }

  // Whether the generator's system is finite.
  static __device__ bool IsFinite(const Generator& generator) {
    T system[Solver::kEntries];
    generator.Make(system);
    T witness = 0;
#pragma unroll
    for (const T entry : system) witness = fma(entry, T{0}, witness);
    return Solver::All(witness == 0);
  }

  // For a point that comes after all those in `findings`.
  template <typename Solved>
  __device__ void Score(const Solved& solved, int point, T cost, bool active,
                        Findings<T>& findings) const {
    const auto vector = [this](RecordLayout::Vector which, int i) {
      return Part(record_, Solver::layout().VectorStart(which))[i];
    };
    T product = 0;
    bool within = true;
    solved.ForOwnX([&](int i, T x) {
      product = fma(vector(RecordLayout::kC, i), x, product);
      within &= vector(RecordLayout::kLower, i) <= x;
      within &= x <= vector(RecordLayout::kUpper, i);
    });
    const T objective = Solver::Sum(product) + cost;
    const bool feasible = Solver::All(within) && active;
    findings.counts += feasible;
    if (feasible && !isnan(objective) && !(objective >= findings.objective)) {
      findings.objective = objective;
      findings.best = point;
    }
    if (visit_.x != nullptr) {
      StoreX(solved, active, visit_.x + (task_.x_row + point) * visit_.order);
    }
  }

  template <typename Solved>
  static __device__ void StoreX(const Solved& solved, bool active, T* x) {
    bool finite = true;
    solved.ForOwnX([&](int, T value) { finite &= isfinite(value); });
    finite = Solver::All(finite);
    if (!active) return;
    solved.ForOwnX(
        [&](int i, T value) { x[i] = finite ? value : NotANumber<T>(); });
  }

  const Visit<T>& visit_;
  const Task& task_;
  const T* const record_;
};

}  // namespace solvent::kernels::sweep

#endif  // SOLVENT_KERNELS_SWEEP_POINTS_CUH_
