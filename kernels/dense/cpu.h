// Factors and substitution on the host: our own code for small orders, and
// LAPACK above them.

#ifndef SOLVENT_KERNELS_DENSE_CPU_H_
#define SOLVENT_KERNELS_DENSE_CPU_H_

#include <cstdint>

#include <absl/status/statusor.h>
#include <absl/types/span.h>

#include "kernels/core/span.h"
#include "kernels/core/status.h"
#include "kernels/dense/factors.h"
#include "kernels/dense/systems.h"

namespace solvent::kernels {

// Works in scratch, and so with no memory in `carver` only measures that.
template <typename T>
class CpuSolver {
 public:
  // For orders up to `order`, and up to `columns` right-hand sides at once.
  CpuSolver(int64_t order, int64_t columns, Carver& carver)
      : swaps_(carver.Take<int>(order)),
        shifts_(carver.Take<int>(columns)),
        rhs_(carver.Take<T>(order * columns)) {}

  absl::StatusOr<Findings> Factor(Method method, const T* a,
                                  const Factors<T>& factors);

  // Solves and concludes systems that share a matrix, of which `findings` are
  // known.
  absl::Status Solve(const Factors<T>& factors, Findings findings,
                     absl::Span<const System<T>> systems);

  // Both, for a system with a matrix of its own. `room` takes its factors.
  absl::Status FactorAndSolve(Method method, const System<T>& system,
                              const Factors<T>& room);

 private:
  absl::StatusOr<Findings> FactorWithLapack(Method method,
                                            const Factors<T>& factors);
  absl::Status SubstituteAll(const Factors<T>& factors, int columns);

  int* swaps_;   // LAPACK's row swaps, counted from 1.
  int* shifts_;  // Of each right-hand side.
  T* rhs_;       // Column-major.
};

// Scratch for the factors of one matrix.
template <typename T>
Factors<T> TakeFactors(int order, Carver& carver) {
  return {carver.Take<T>(int64_t{order} * order), carver.Take<PivotRow>(order),
          order, order};
}

}  // namespace solvent::kernels

#endif  // SOLVENT_KERNELS_DENSE_CPU_H_
